import { createHash } from 'node:crypto';
import { isRecord } from '../../../shared/json.js';

/** A short name for a JSON value that does not depend on the order of its keys. */
export function fingerprint(value: unknown): string {
  const canonical = JSON.stringify(value, (_key, inner: unknown) =>
    isRecord(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1))) : inner,
  );
  return createHash('sha256').update(canonical).digest('base64url').slice(0, 27);
}
