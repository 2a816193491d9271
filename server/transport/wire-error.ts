import type { Logger } from 'pino';
import { type ErrorCode, errorToWire, FoyerError, type WireError } from '../../shared/errors.js';
import { isDatabaseUnavailable } from '../platform/database/errors.js';

const HTTP_STATUS: Partial<Record<ErrorCode, number>> = {
  invalid_token: 401,
  token_expired: 401,
  sign_in_required: 401,
  origin_not_allowed: 403,
  forbidden: 403,
  unknown_tenant: 404,
  not_found: 404,
  conflict: 409,
  too_large: 413,
  rate_limited: 429,
  internal: 500,
  model_failed: 502,
  unreachable: 502,
  database_unavailable: 503,
  closed: 503,
};

/** What a client is told about a failure. The cause of an unexpected one goes to the log alone. */
export function toWireError(error: unknown, log: Logger): WireError {
  if (error instanceof FoyerError) return errorToWire(error);
  if (isDatabaseUnavailable(error)) {
    log.warn({ err: error }, 'MongoDB is unavailable');
    return {
      code: 'database_unavailable',
      message: 'The chat cannot reach its database at the moment. Try again shortly.',
    };
  }
  log.error({ err: error }, 'A request failed');
  return { code: 'internal', message: 'Something went wrong on the server. Its log has the cause.' };
}

export function httpStatusOf({ code }: WireError): number {
  return HTTP_STATUS[code] ?? 400;
}
