import type { Json } from '../../../shared/json.js';
import { evaluate, type Variables } from './language/evaluate.js';
import { parse } from './language/syntax.js';
import { kindOf, plain } from './language/values.js';

const MAX_CHARS = 64_000;

/** An expression's value as a tool's argument. A timestamp becomes ISO 8601 text. */
export function evaluateJson(source: string | number | boolean, variables: Variables): Json {
  let room = MAX_CHARS;
  const write = (key: string, value: unknown): unknown => {
    room -= key.length + (typeof value === 'string' ? value.length : 4);
    if (room < 0) throw new Error(`${source}: is too large for an argument`);
    if (kindOf(value) === 'optional') throw new Error(`${source}: is optional. Add .orValue(…)`);
    return kindOf(value) === 'duration' ? String(value) : plain(value);
  };
  return JSON.parse(JSON.stringify(evaluate(parse(source), variables), write));
}
