import type { z } from 'zod';
import { FoyerError } from '../../shared/errors.js';
import { MAX_EVENT_BYTES } from '../../shared/limits.js';
import { parseInput } from '../platform/schemas/parse-input.js';

const MAX_DEPTH = 24;

/** Checks a payload from a socket: first that it is small, shallow JSON, and only then its shape. */
export function parseEvent<Value>(name: string, schema: z.ZodType<Value>, payload: unknown): Value {
  assertPlain(name, payload, 0);
  if (Buffer.byteLength(JSON.stringify(payload) ?? '') > MAX_EVENT_BYTES) {
    throw new FoyerError('too_large', `${name}: an event holds at most ${MAX_EVENT_BYTES} bytes.`);
  }
  return parseInput(name, schema, payload);
}

function assertPlain(name: string, value: unknown, depth: number): void {
  if (typeof value !== 'object' || value === null) return;
  if (depth > MAX_DEPTH)
    throw new FoyerError('invalid_request', `${name}: values may be nested at most ${MAX_DEPTH} deep.`);
  if (ArrayBuffer.isView(value))
    throw new FoyerError('invalid_request', `${name}: an event holds only JSON, not bytes.`);
  if (Object.hasOwn(value, '__proto__'))
    throw new FoyerError('invalid_request', `${name}: "__proto__" cannot be a key.`);
  for (const inner of Object.values(value)) assertPlain(name, inner, depth + 1);
}
