import type { JsonSchema } from '../../../shared/json.js';
import { stringifyExact } from '../../../shared/long-numbers.js';
import { readExact } from './json.js';
import { flatten, type PlainSchema } from './plain-schema.js';
import { everyPart, restoreEnumCase, writeSchema } from './write-schema.js';

/** A request for structured output, in the forms that providers need. */
export interface WireOutput {
  /** Absent when the strict subset cannot say it: recursion, free-form objects, untyped values. */
  strict?: JsonSchema;
  /** No property is optional, which OpenAI's strict mode needs. */
  allRequired: boolean;
  /** For the system prompt, where the provider will not enforce the schema or does not show it to the model. */
  instruction: string;
  /** Takes the JSON out of a code fence or a sentence. Text that holds none comes back as it is. */
  read(text: string): string;
}

const converted = new WeakMap<JsonSchema, WireOutput>();

export function wireOutput(real: JsonSchema): WireOutput {
  const known = converted.get(real);
  if (known) return known;
  const { schema, cut } = flatten(real);
  const expressible = !cut && schema.type === 'object' && !schema.anyOf && everyPart(schema, isClosed);
  const output: WireOutput = {
    strict: expressible ? writeSchema(schema, 'strict') : undefined,
    allRequired: everyPart(schema, ({ properties = {}, required = [] }) =>
      Object.keys(properties).every((name) => required.includes(name)),
    ),
    instruction: `Answer with JSON only, to this JSON Schema:\n${JSON.stringify(real)}`,
    read: (text) => read(text, schema),
  };
  converted.set(real, output);
  return output;
}

/** With the instruction for `output`, if there is one to give. */
export function systemPrompt(system: string, output: WireOutput | undefined): string {
  return [system, output?.instruction].join('\n\n').trim().toWellFormed();
}

function isClosed({ type, anyOf, properties, additionalProperties, items }: PlainSchema): boolean {
  if (anyOf) return true;
  if (type === 'object') return properties !== undefined && !additionalProperties;
  return type === 'array' ? items !== undefined : type !== undefined;
}

function read(text: string, schema: PlainSchema): string {
  const answer = text.trimStart().startsWith('<think>') ? text.slice(text.indexOf('</think>') + 1) : text;
  const [open, close] = schema.type === 'array' ? ['[', ']'] : ['{', '}'];
  const value = readExact(text) ?? readExact(answer.slice(answer.indexOf(open), answer.lastIndexOf(close) + 1));
  return value === undefined ? text : stringifyExact(restoreEnumCase(value, schema));
}
