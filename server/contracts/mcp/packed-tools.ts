import type { Json } from '../../../shared/json.js';
import { withExactChoices } from '../remote/exact-choices.js';
import { checkExtent } from '../remote/extent.js';

/** A server that sent such a string as a tool would only be listing its tools another way. */
const PACKED = '\ufdd1';

/** A page of tools as one string, which costs nothing to pass through a library and on to another process. */
export function packTools(tools: Json[]): string[] {
  checkExtent(tools, 'The list of tools');
  return [PACKED + JSON.stringify(withExactChoices(tools))];
}

export function unpackTools(entries: unknown[]): unknown[] {
  return entries.flatMap((entry) =>
    typeof entry === 'string' && entry.startsWith(PACKED) ? JSON.parse(entry.slice(1)) : [entry],
  );
}
