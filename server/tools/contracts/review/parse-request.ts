import type { z } from 'zod';
import { FoyerError } from '../../../../shared/errors.js';

/** Throws `invalid_request`, with every problem and none of the values. */
export function parseRequest<Shape>(what: string, schema: z.ZodType<Shape>, input: unknown): Shape {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.flatMap((issue) => problemsOf(issue, []));
  const lines = problems.map(({ path, message }) => (path ? `${path}: ${message}` : message));
  throw new FoyerError('invalid_request', `Cannot ${what}: ${lines.join('; ')}`, { problems });
}

/** Of a union's branches, only the one that has the input's type says anything useful. */
function problemsOf(issue: z.core.$ZodIssue, parent: PropertyKey[]): { path: string; message: string }[] {
  const path = [...parent, ...issue.path];
  const isMismatch = (inner: z.core.$ZodIssue): boolean =>
    inner.path.length === 0 && (inner.code === 'invalid_type' || inner.code === 'invalid_value');
  const branch = issue.code === 'invalid_union' ? issue.errors.find((inner) => !inner.some(isMismatch)) : undefined;
  return branch?.flatMap((inner) => problemsOf(inner, path)) ?? [{ path: path.join('.'), message: issue.message }];
}
