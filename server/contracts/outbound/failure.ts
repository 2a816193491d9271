import { type ErrorCode, FoyerError } from '../../../shared/errors.js';

/** A request that Foyer refused, cut off or could not complete. The message names a host, never a path or a query. */
export class OutboundError extends FoyerError {
  /** False only when no byte of the request can have reached the server. */
  readonly sent: boolean;

  constructor(code: ErrorCode, message: string, { sent, cause }: { sent: boolean; cause?: unknown }) {
    super(code, message, { cause });
    this.sent = sent;
  }
}

/** Whether the request certainly never reached its server. Looks through the errors that libraries wrap around ours. */
export function neverSent(error: unknown): boolean {
  let current = error;
  for (let depth = 0; depth < 10 && current instanceof Error; depth++) {
    if (current instanceof OutboundError) return !current.sent;
    current = current.cause;
  }
  return false;
}
