import { stringifyExact } from '../../../shared/long-numbers.js';
import { checkExtent } from '../remote/extent.js';

/** A server that sent such a string as a tool would only be listing its tools another way. */
const PACKED = '\ufdd1';

/** A long page of tools as one string, which costs nothing to pass through a library and on to another process. */
export function packTools(tools: unknown[]): string[] {
  checkExtent(tools, 'The list of tools');
  return [PACKED + stringifyExact(tools)];
}

export function unpackTools(entries: unknown[]): unknown[] {
  return entries.flatMap((entry) =>
    typeof entry === 'string' && entry.startsWith(PACKED) ? JSON.parse(entry.slice(1)) : [entry],
  );
}
