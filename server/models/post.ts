import { stringifyExact } from '../../shared/long-numbers.js';
import { withinTime } from '../platform/within-time.js';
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
  return withWatchdog(endpoint, signal, async (limited, watchdog) => {
    const response = await (endpoint.fetch ?? modelFetch)(url, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        ...(endpoint.apiKey && { authorization: `Bearer ${endpoint.apiKey}` }),
      },
      // What a provider wants back, such as its reasoning, may hold long numbers.
      body: stringifyExact(body),
      signal: limited,
    });
    const { ok, status, headers } = response;
    if (!ok) throw httpFailure(status, errorMessage(await readWhole(response, { watchdog })), headers);
    if (!feed || headers.get('content-type')?.includes('application/json')) {
      return await readWhole(response, { watchdog, maxChars });
    }
    await readBody(response, feed, watchdog);
    return '';
  }).catch((error: unknown) => {
    throw error instanceof ProviderFailure ? error : connectionFailure(error);
  });
}

/** Gives up once the provider has been silent for too long. `work` refreshes the watchdog as it hears more. */
export function withWatchdog<Result>(
  endpoint: Endpoint,
  signal: AbortSignal,
  work: (signal: AbortSignal, watchdog: NodeJS.Timeout) => Promise<Result>,
): Promise<Result> {
  return withinTime(signal, endpoint.stallMs, (limited, watchdog) =>
    work(limited, watchdog).catch((error: unknown) => {
      throw limited.aborted ? silence(endpoint) : error;
    }),
  );
}
