import { errorFromWire, FoyerError, type WireError } from '../../shared/errors.js';
import type { FilePart } from '../../shared/messages.js';

const FAILED = 'The file could not be sent.';

/** Sends a file's bytes to the address that its ticket names. */
export async function postFile(address: string, file: Blob, name: string): Promise<FilePart> {
  const url = new URL(address);
  url.searchParams.set('name', name);
  const response = await fetch(url, { method: 'POST', body: file }).catch((cause: unknown) => {
    throw new FoyerError('unreachable', FAILED, { cause });
  });
  // A proxy may refuse the upload with a page of its own.
  const body: FilePart & { error?: WireError } = await response.json().catch(() => ({}));
  if (response.ok) return body;
  throw errorFromWire(body.error ?? { code: response.status === 413 ? 'too_large' : 'unreachable', message: FAILED });
}
