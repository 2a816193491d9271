import { isRecord } from './json.js';

export interface Difference {
  path: string[];
  before?: unknown;
  after?: unknown;
}

/** Where two documents differ. A list counts as one value. */
export function differences(before: unknown, after: unknown, path: string[] = []): Difference[] {
  if (!isRecord(before) || !isRecord(after)) {
    return JSON.stringify(before) === JSON.stringify(after) ? [] : [{ path, before, after }];
  }
  const [was, now] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  return [...new Set([...was.keys(), ...now.keys()])].flatMap((key) =>
    differences(was.get(key), now.get(key), [...path, key]),
  );
}
