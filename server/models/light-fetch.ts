import { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { request } from 'undici';

/** The only ones that the providers read. */
const KEPT_HEADERS = ['content-type', 'retry-after'];

/** A successful response whose body is still a Node stream. */
export class StreamedResponse extends Response {
  readonly #stream: Readable;

  constructor(stream: Readable, init: ResponseInit) {
    super(null, init);
    // A failure before `each` is reported there.
    this.#stream = stream.on('error', () => {});
  }

  /** Hands over each chunk with no promise between, as there is one for every token. If `take` throws, the rest is dropped. */
  each(take: (chunk: Uint8Array) => void): Promise<void> {
    const stream = this.#stream;
    stream.on('data', (chunk: Uint8Array) => {
      try {
        if (!stream.destroyed) take(chunk);
      } catch (error) {
        stream.destroy(error instanceof Error ? error : undefined);
      }
    });
    return finished(stream);
  }
}

/**
 * As much of `fetch` as a model call needs: a POST of text that follows no redirect. `fetch` itself, with its web
 * streams, costs a tenth of a turn's CPU. Like `fetch`, this goes through the process's global dispatcher.
 */
export const lightFetch: typeof fetch = async (url, init = {}) => {
  const answer = await request(String(url), {
    method: 'POST',
    headers: { ...Object.fromEntries(new Headers(init.headers)), 'accept-encoding': 'identity' },
    body: String(init.body),
    signal: init.signal,
  });
  const status = answer.statusCode;
  const headers = new Headers();
  for (const name of KEPT_HEADERS) if (name in answer.headers) headers.set(name, `${answer.headers[name]}`);
  if (status < 300) return new StreamedResponse(answer.body, { status, headers });
  // Node's types and the DOM's describe the same class.
  return new Response(Readable.toWeb(answer.body) as ReadableStream, { status, headers });
};
