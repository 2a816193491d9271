export type ErrorCode =
  | 'invalid_request'
  | 'invalid_config'
  | 'invalid_contract'
  | 'invalid_document'
  | 'invalid_answer'
  | 'invalid_token'
  | 'token_expired'
  | 'sign_in_required'
  | 'origin_not_allowed'
  | 'unknown_tenant'
  | 'not_found'
  | 'forbidden'
  | 'conflict'
  | 'too_large'
  | 'rate_limited'
  | 'budget_exceeded'
  | 'blocked'
  | 'model_failed'
  | 'database_unavailable'
  | 'unreachable'
  | 'closed'
  | 'internal';

/** One thing wrong with an input. `path` is dotted, such as `agents.billing.tools.0`. */
export interface Problem {
  path: string;
  message: string;
}

/** An error as it crosses a socket or an HTTP response. */
export interface WireError {
  code: ErrorCode;
  message: string;
  problems?: Problem[];
}

/** Every error that Foyer raises on purpose. `code` is stable; `message` may be reworded. */
export class FoyerError extends Error {
  override readonly name = 'FoyerError';
  readonly code: ErrorCode;
  readonly problems: Problem[];

  constructor(code: ErrorCode, message: string, options: { problems?: Problem[]; cause?: unknown } = {}) {
    super(message, options);
    this.code = code;
    this.problems = options.problems ?? [];
  }
}

export function errorFromWire({ code, message, problems }: WireError): FoyerError {
  return new FoyerError(code, message, { problems });
}

export function errorToWire({ code, message, problems }: FoyerError): WireError {
  return problems.length > 0 ? { code, message, problems } : { code, message };
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
