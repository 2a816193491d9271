import type { z } from 'zod';
import { FoyerError, type Problem } from '../../../shared/errors.js';

const MAX_PROBLEMS = 10;

/** Parses what a caller gave to `name`, or throws `invalid_request` with what is wrong, and none of the values. */
export function parseInput<Value>(name: string, schema: z.ZodType<Value>, input: unknown): Value {
  const { data, error } = schema.safeParse(input);
  if (!error) return data;
  const problems = error.issues.flatMap((issue) => problemsOf(issue, [])).slice(0, MAX_PROBLEMS);
  const listed = problems.map(({ path, message }) => (path ? `"${path}": ${message}` : message)).join('; ');
  throw new FoyerError('invalid_request', `${name}: ${listed}.`, { problems });
}

/** Of a union's branches, only the one that has the input's type says anything useful. */
function problemsOf(issue: z.core.$ZodIssue, parent: PropertyKey[]): Problem[] {
  const path = [...parent, ...issue.path];
  const isMismatch = (inner: z.core.$ZodIssue): boolean =>
    inner.path.length === 0 && (inner.code === 'invalid_type' || inner.code === 'invalid_value');
  const branch = issue.code === 'invalid_union' ? issue.errors.find((inner) => !inner.some(isMismatch)) : undefined;
  return branch?.flatMap((inner) => problemsOf(inner, path)) ?? [{ path: path.join('.'), message: issue.message }];
}
