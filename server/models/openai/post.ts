import type { Endpoint } from '../endpoints.js';
import { connectionFailure, httpFailure, ProviderFailure, transientFailure } from '../failure.js';
import { errorMessage } from './completion.js';

const MAX_RESPONSE_BYTES = 64 * 1024 * 1024;

export interface Post {
  path: string;
  body: unknown;
  signal: AbortSignal;
  stallMs: number;
  /** Gets an event stream piece by piece. Any other successful response is returned whole. */
  onEvents?(text: string): void;
}

/** Throws only `ProviderFailure`. */
export async function post(endpoint: Endpoint, { path, body, signal, stallMs, onEvents }: Post): Promise<string> {
  const url = new URL(endpoint.baseUrl);
  url.pathname += path;
  const call = new AbortController();
  const abort = (): void => call.abort();
  const watchdog = setTimeout(abort, stallMs);
  signal.addEventListener('abort', abort, { once: true });
  try {
    const response = await fetch(url, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        ...(endpoint.apiKey && { authorization: `Bearer ${endpoint.apiKey}` }),
      },
      body: JSON.stringify(body),
      redirect: 'manual',
      signal: call.signal,
    });
    const streamed = response.ok && !response.headers.get('content-type')?.includes('application/json');
    const decoder = new TextDecoder();
    let whole = '';
    let bytes = 0;
    for await (const chunk of response.body ?? []) {
      watchdog.refresh();
      bytes += chunk.length;
      if (bytes > MAX_RESPONSE_BYTES) throw new ProviderFailure('its response has no end', { retryable: false });
      const text = decoder.decode(chunk, { stream: true });
      if (streamed && onEvents) onEvents(text);
      else whole += text;
    }
    if (!response.ok) throw httpFailure(response.status, errorMessage(whole), response.headers);
    return whole;
  } catch (error) {
    if (error instanceof ProviderFailure) throw error;
    throw call.signal.aborted ? transientFailure('it went silent') : connectionFailure(error);
  } finally {
    clearTimeout(watchdog);
    signal.removeEventListener('abort', abort);
  }
}
