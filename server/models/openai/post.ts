import type { Endpoint } from '../endpoints.js';
import { connectionFailure, httpFailure, ProviderFailure, transientFailure } from '../failure.js';
import { lightFetch } from '../light-fetch.js';
import { readBody } from '../read-body.js';
import { errorMessage } from './completion.js';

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
    const response = await (endpoint.fetch ?? lightFetch)(url, {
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
    let whole = '';
    await readBody(response, watchdog, (text) => {
      if (streamed && onEvents) onEvents(text);
      else whole += text;
    });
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
