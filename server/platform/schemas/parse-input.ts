import type { z } from 'zod';
import { FoyerError } from '../../../shared/errors.js';

const MAX_PROBLEMS = 10;

/** Parses what a caller gave to `name`, or throws `invalid_request` with what is wrong. */
export function parseInput<Value>(name: string, schema: z.ZodType<Value>, input: unknown): Value {
  const { data, error } = schema.safeParse(input);
  if (!error) return data;
  const problems = error.issues.slice(0, MAX_PROBLEMS).map(({ path, message }) => ({ path: path.join('.'), message }));
  const listed = problems.map(({ path, message }) => (path ? `"${path}": ${message}` : message)).join('; ');
  throw new FoyerError('invalid_request', `${name}: ${listed}.`, { problems });
}
