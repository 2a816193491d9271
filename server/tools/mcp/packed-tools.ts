import type { Json } from '../../../shared/json.js';
import { withExactChoices } from '../remote/exact-choices.js';
import { checkExtent } from '../remote/extent.js';

/** A server that sent such a string as a tool would only be listing its tools another way. */
const PACKED = 'packed:';

/** A page of tools as one string with nothing to escape, which is cheap to pass through a library and on to another process. */
export function packTools(tools: Json[]): string[] {
  checkExtent(tools, 'The list of tools');
  return [PACKED + Buffer.from(JSON.stringify(withExactChoices(tools))).toString('base64')];
}

export function unpackTools(entries: unknown[]): unknown[] {
  return entries.flatMap((entry) =>
    typeof entry === 'string' && entry.startsWith(PACKED)
      ? JSON.parse(Buffer.from(entry.slice(PACKED.length), 'base64').toString())
      : [entry],
  );
}
