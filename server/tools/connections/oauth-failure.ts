/** Stands for a refusal that came with no usable code. */
export const UNKNOWN_ERROR = 'unknown_error';

/** A request to an authorization server failed. `error` is its OAuth error code, where it refused. Never holds a token. */
export class OAuthFailure extends Error {
  readonly error?: string;

  constructor(message: string, error?: string) {
    super(message);
    this.error = error;
  }
}

/** A server's error code, fit for a log. */
export function safeCode(code: unknown): string {
  return typeof code === 'string' && /^[a-z_]{1,40}$/i.test(code) ? code.toLowerCase() : UNKNOWN_ERROR;
}
