import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { FoyerError, messageOf } from '../../../shared/errors.js';
import { withinTime } from '../../platform/within-time.js';
import { MAX_DOCUMENT_BYTES } from '../limits.js';
import { type FileToRead, type Format, formatOf, MEDIA_TYPES, unreadable } from '../reading/reading.js';

const TIMEOUT_MS = 60_000;
const TOO_LARGE = 'It is over the limit of 50 MB.';
/** Some servers choose by `Accept` between a page and its data. */
const HEADERS = { 'User-Agent': 'Foyer ingest', Accept: 'text/html, application/xhtml+xml, */*;q=0.8' };
const FORMATS = new Map<string | undefined, Format>([
  ['text/html', 'html'],
  ['application/xhtml+xml', 'html'],
  ['text/markdown', 'markdown'],
  ['text/csv', 'csv'],
  ['text/tab-separated-values', 'csv'],
  ...(['pdf', 'docx', 'xlsx'] as const).map((format) => [MEDIA_TYPES[format], format] as const),
]);

export interface Downloaded extends FileToRead {
  /** After redirects. */
  url: string;
}

export type Download = (url: string) => Promise<Downloaded>;

/** What it returns throws `not_found` for 404 and 410, and `invalid_document` for any other failure. A status is the `cause`. */
export function downloader(send: typeof fetch, stop?: AbortSignal): Download {
  return (url) =>
    withinTime(stop, TIMEOUT_MS, async (signal) => {
      try {
        return await received(url, await send(url, { signal, headers: HEADERS }));
      } catch (error) {
        stop?.throwIfAborted();
        if (signal.aborted) throw unreadable('The server took over a minute to send it.');
        if (error instanceof FoyerError && ['not_found', 'invalid_document'].includes(error.code)) throw error;
        if (error instanceof FoyerError) throw unreadable(error.message);
        throw unreadable(`It could not be fetched: ${messageOf((error instanceof Error && error.cause) || error)}.`);
      }
    });
}

async function received(asked: string, response: Response): Promise<Downloaded> {
  const { status, headers } = response;
  const isTooLarge = Number(headers.get('content-length')) > MAX_DOCUMENT_BYTES;
  if (!response.ok || isTooLarge) response.body?.cancel().catch(() => {});
  if (!response.ok) {
    const code = status === 404 || status === 410 ? 'not_found' : 'invalid_document';
    throw new FoyerError(code, `The server answered ${status}.`, { cause: status });
  }
  if (isTooLarge) throw unreadable(TOO_LARGE);
  const parts: Uint8Array[] = [];
  let size = 0;
  for await (const part of response.body ?? []) {
    size += part.length;
    if (size > MAX_DOCUMENT_BYTES) throw unreadable(TOO_LARGE);
    parts.push(part);
  }

  const url = response.url || asked;
  const type = (headers.get('content-type') ?? '').toLowerCase();
  const mediaType = type.split(';')[0]?.trim() ?? '';
  const savedAs = /filename\*?=.*(\.\w+)/i.exec(headers.get('content-disposition') ?? '')?.[1];
  const named = formatOf(savedAs ?? new URL(url).pathname);
  const unnamed = mediaType === 'text/plain' ? 'text' : undefined;
  const bytes = await unzipped(Buffer.concat(parts));
  const isPage =
    mediaType === '' && /^\s*<(!doctype html|html|head|body|title|h1|p|div)\b/i.test(bytes.toString('latin1', 0, 512));
  const format = FORMATS.get(mediaType) ?? named ?? (isPage ? 'html' : unnamed);
  return { url, bytes, format, charset: /charset\s*=\s*["']?([\w:.-]+)/.exec(type)?.[1] };
}

/** For a `sitemap.xml.gz`, which is sent as it is stored. */
async function unzipped(bytes: Buffer): Promise<Buffer> {
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return bytes;
  return promisify(gunzip)(bytes, { maxOutputLength: MAX_DOCUMENT_BYTES }).catch((error: unknown) => {
    throw unreadable(error instanceof RangeError ? TOO_LARGE : 'It is a corrupt archive.');
  });
}
