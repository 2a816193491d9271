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

export function forbidden(host: string, kind: string): OutboundError {
  const message = `${host} is a ${kind} address, which Foyer does not call unless it is listed in allowHosts.`;
  return new OutboundError('forbidden', message, { sent: false });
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
