import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { FoyerError, messageOf } from '../../../shared/errors.js';
import { withinTime } from '../../platform/within-time.js';
import { MAX_DOCUMENT_BYTES } from '../limits.js';
import { type FileToRead, type Format, formatOf, MEDIA_TYPES, unreadable } from '../reading/reading.js';

export const DOWNLOAD_TIMEOUT_MS = 60_000;
/** The `cause` of a download that took too long. */
export const TIMED_OUT = 'timeout';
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
  /** Request headers that ask whether it has changed, if its server gave the means. */
  validators?: Record<string, string>;
}

export type Download = (url: string) => Promise<Downloaded>;

/** Its answer has no `bytes` if the file is as it was when it came with these `validators`. */
export type ConditionalDownload = (
  url: string,
  validators?: Downloaded['validators'],
) => Promise<Downloaded | { url: string; bytes?: undefined }>;

/** What it returns throws `not_found` for 404 and 410, and `invalid_document` for any other failure. A status is the `cause`. */
export function downloader(send: typeof fetch, stop?: AbortSignal): Download {
  return (url) => attempt(stop, async (signal) => received(url, await send(url, { signal, headers: HEADERS })));
}

/** It throws as `downloader`'s does. */
export function conditionalDownloader(send: typeof fetch, stop?: AbortSignal): ConditionalDownload {
  return (url, validators) =>
    attempt(stop, async (signal) => {
      const response = await send(url, { signal, headers: { ...HEADERS, ...validators } });
      return validators && response.status === 304 ? { url: response.url || url } : received(url, response);
    });
}

function attempt<Result>(
  stop: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  return withinTime(stop, DOWNLOAD_TIMEOUT_MS, async (signal) => {
    try {
      return await work(signal);
    } catch (error) {
      stop?.throwIfAborted();
      if (signal.aborted)
        throw new FoyerError('invalid_document', 'The server took over a minute to send it.', { cause: TIMED_OUT });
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
  return {
    url,
    bytes,
    format,
    charset: /charset\s*=\s*["']?([\w:.-]+)/.exec(type)?.[1],
    validators: validatorsOf(headers),
  };
}

function validatorsOf(headers: Headers): Downloaded['validators'] {
  const [tag, modified] = [headers.get('etag'), headers.get('last-modified')];
  // Dates count whole seconds, so a file that was sent in the second of its change may change again unseen.
  const isSettled = modified && Date.parse(modified) < Date.parse(headers.get('date') ?? new Date().toUTCString());
  if (!tag && !isSettled) return undefined;
  return { ...(tag && { 'If-None-Match': tag }), ...(isSettled && { 'If-Modified-Since': modified }) };
}

/** For a `sitemap.xml.gz`, which is sent as it is stored. */
async function unzipped(bytes: Buffer): Promise<Buffer> {
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return bytes;
  return promisify(gunzip)(bytes, { maxOutputLength: MAX_DOCUMENT_BYTES }).catch((error: unknown) => {
    throw unreadable(error instanceof RangeError ? TOO_LARGE : 'It is a corrupt archive.');
  });
}
