import { FoyerError } from '../../shared/errors.js';
import { isRecord } from '../../shared/json.js';

const MAX_DETAIL_CHARS = 2000;

/** One attempt at a provider went wrong. It carries no `cause`, since a client's own error may hold the key. */
export class ProviderFailure extends Error {
  override readonly name = 'ProviderFailure';
  readonly retryable: boolean;
  readonly status?: number;
  readonly retryAfterMs?: number;
  readonly #detail: string;

  constructor(
    message: string,
    options: { retryable: boolean; status?: number; retryAfterMs?: number; detail?: string },
  ) {
    super(message);
    this.retryable = options.retryable;
    this.status = options.status;
    this.retryAfterMs = options.retryAfterMs;
    this.#detail = options.detail ?? message;
  }

  /** The provider's own words, which may quote the key: for deciding what to try next, and never for showing. */
  get detail(): string {
    return this.#detail;
  }
}

export function transientFailure(message: string): ProviderFailure {
  return new ProviderFailure(message, { retryable: true });
}

export function silence({ stallMs }: { stallMs: number }): ProviderFailure {
  return transientFailure(`it went silent for ${stallMs / 1000} s. If it needs longer, raise its stall_seconds`);
}

export function endedEarly(): ProviderFailure {
  return transientFailure('the stream ended before the reply did');
}

export function notJson(): ProviderFailure {
  return transientFailure('its stream was not JSON');
}

export function httpFailure(status: number, words: string, headers?: Headers): ProviderFailure {
  const detail = words.slice(0, MAX_DETAIL_CHARS);
  // What providers say about a wrong key quotes part of it.
  const said = status === 401 ? 'the API key was refused' : detail;
  const advice = headers?.get('x-should-retry');
  return new ProviderFailure(said ? `HTTP ${status}: ${said}` : `HTTP ${status}`, {
    retryable: advice === 'true' || (advice !== 'false' && (status >= 500 || [408, 409, 429].includes(status))),
    status,
    retryAfterMs: Number(headers?.get('retry-after-ms')) || retryAfterMs(headers?.get('retry-after')),
    detail,
  });
}

/** The provider objects to something in the request. */
export function isRefusal(error: unknown): error is ProviderFailure {
  return error instanceof ProviderFailure && [400, 422].includes(error.status ?? 0);
}

/** Names only the system's error code: the message may quote a URL with a password in it. */
export function connectionFailure(error: unknown): ProviderFailure {
  let code = '';
  for (let link = error, depth = 0; isRecord(link) && depth < 5; link = link.cause, depth++) {
    if (link.code === 'forbidden')
      return new ProviderFailure('its host is private, and has not been granted to this tenant', { retryable: false });
    // Foyer's own words, which say when it was the proxy that failed.
    if (link instanceof FoyerError)
      return new ProviderFailure(link.message, { retryable: link.code === 'unreachable' });
    if (typeof link.code === 'string') code = ` (${link.code})`;
  }
  return transientFailure(`the connection failed${code}`);
}

function retryAfterMs(header: string | null | undefined): number | undefined {
  if (!header) return undefined;
  const ms = Number.isNaN(Number(header)) ? Date.parse(header) - Date.now() : Number(header) * 1000;
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}
