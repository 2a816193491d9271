import type { Problem } from '../../shared/errors.js';
import { isJsonObject, type Json } from '../../shared/json.js';
import type { Validator } from '../schemas/validator.js';

const isRounded = (value: number): boolean => Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) <= 2 ** 64;

/**
 * For a remote agent, whose ids may have 64 bits. A number that long has been rounded, perhaps to another record's id,
 * so it is refused, and a string of its digits is taken where the schema wants an integer.
 */
export function exactAboutIntegers(validate: Validator): (args: Json) => Problem[] {
  return (args) => {
    const rounded: Problem[] = [];
    const problems = validate(args);
    const asNumbers = mapLeaves(args, [], (leaf, path) => {
      if (typeof leaf === 'number' && isRounded(leaf))
        rounded.push({ path, message: 'is too long for a number; give its exact digits as a string' });
      const isLong = typeof leaf === 'string' && /^-?\d{16,20}$/.test(leaf) && isRounded(Number(leaf));
      return isLong && problems.some((problem) => problem.path === path) ? Number(leaf) : leaf;
    });
    return [...rounded, ...(problems.length > 0 ? validate(asNumbers) : [])];
  };
}

function mapLeaves(value: Json, at: (string | number)[], change: (leaf: Json, path: string) => Json): Json {
  if (Array.isArray(value)) return value.map((item, index) => mapLeaves(item, [...at, index], change));
  if (!isJsonObject(value)) return change(value, at.join('.'));
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, mapLeaves(inner, [...at, key], change)]));
}
