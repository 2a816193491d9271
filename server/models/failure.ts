import { isRecord } from '../../shared/json.js';

/** One attempt at a provider went wrong. It carries no `cause`, since a client's own error may hold the key. */
export class ProviderFailure extends Error {
  override readonly name = 'ProviderFailure';
  readonly retryable: boolean;
  readonly status?: number;
  readonly retryAfterMs?: number;

  constructor(message: string, options: { retryable: boolean; status?: number; retryAfterMs?: number }) {
    super(message);
    this.retryable = options.retryable;
    this.status = options.status;
    this.retryAfterMs = options.retryAfterMs;
  }
}

export function transientFailure(message: string): ProviderFailure {
  return new ProviderFailure(message, { retryable: true });
}

export function httpFailure(status: number, detail: string, headers?: Headers): ProviderFailure {
  // What providers say about a wrong key quotes part of it.
  const said = status === 401 ? 'the API key was refused' : detail;
  return new ProviderFailure(said ? `HTTP ${status}: ${said}` : `HTTP ${status}`, {
    retryable: status >= 500 || [408, 409, 429].includes(status),
    status,
    retryAfterMs: retryAfterMs(headers?.get('retry-after')),
  });
}

/** Names only the system's error code: the message may quote a URL with a password in it. */
export function connectionFailure(error: unknown): ProviderFailure {
  let code = '';
  for (let link = error, depth = 0; isRecord(link) && depth < 5; link = link.cause, depth++) {
    if (link.code === 'forbidden')
      return new ProviderFailure('its host is private, and has not been granted to this tenant', { retryable: false });
    if (typeof link.code === 'string') code = ` (${link.code})`;
  }
  return transientFailure(`the connection failed${code}`);
}

function retryAfterMs(header: string | null | undefined): number | undefined {
  if (!header) return undefined;
  const ms = Number.isNaN(Number(header)) ? Date.parse(header) - Date.now() : Number(header) * 1000;
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}
