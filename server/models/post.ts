import { stringifyExact } from '../../shared/long-numbers.js';
import type { Endpoint } from './endpoints.js';
import { connectionFailure, httpFailure, ProviderFailure, silence } from './failure.js';
import { modelFetch } from './model-fetch.js';
import { type Feed, readBody, readWhole } from './read-body.js';
import { errorMessage } from './wire/json.js';

export interface Post {
  path: string;
  body: unknown;
  signal: AbortSignal;
  /** Gets a stream piece by piece. A response that is plain JSON is returned whole. */
  feed?: Feed;
  /** Of a response that is returned whole. */
  maxChars?: number;
}

/** Throws only `ProviderFailure`. */
export async function post(endpoint: Endpoint, { path, body, signal, feed, maxChars }: Post): Promise<string> {
  const url = new URL(endpoint.baseUrl);
  url.pathname = url.pathname.replace(/\/$/, '') + path;
  const call = new AbortController();
  const abort = (): void => call.abort();
  const watchdog = setTimeout(abort, endpoint.stallMs);
  signal.addEventListener('abort', abort, { once: true });
  try {
    signal.throwIfAborted();
    const response = await (endpoint.fetch ?? modelFetch)(url, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        ...(endpoint.apiKey && { authorization: `Bearer ${endpoint.apiKey}` }),
      },
      // What a provider wants back, such as its reasoning, may hold long numbers.
      body: stringifyExact(body),
      signal: call.signal,
    });
    const { ok, status, headers } = response;
    if (!ok) throw httpFailure(status, errorMessage(await readWhole(response, { watchdog })), headers);
    if (!feed || headers.get('content-type')?.includes('application/json')) {
      return await readWhole(response, { watchdog, maxChars });
    }
    await readBody(response, feed, watchdog);
    return '';
  } catch (error) {
    if (error instanceof ProviderFailure) throw error;
    throw call.signal.aborted ? silence(endpoint) : connectionFailure(error);
  } finally {
    clearTimeout(watchdog);
    signal.removeEventListener('abort', abort);
  }
}
