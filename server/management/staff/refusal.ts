import { type ErrorCode, FoyerError } from '../../../shared/errors.js';

/** A refusal that a form shows beside one field. */
export function refusalOf(field: string, message: string, code: ErrorCode = 'invalid_request'): FoyerError {
  return new FoyerError(code, message, { problems: [{ path: field, message }] });
}
