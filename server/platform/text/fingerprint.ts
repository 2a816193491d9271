import { createHash } from 'node:crypto';
import { canonicalJson } from '../../../shared/json.js';

/** A short name for a JSON value that does not depend on the order of its keys. */
export function fingerprint(value: unknown): string {
  return createHash('sha256').update(canonicalJson(value)).digest('base64url').slice(0, 27);
}
