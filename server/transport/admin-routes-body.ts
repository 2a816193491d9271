import type { IncomingMessage } from 'node:http';
import { FoyerError } from '../../shared/errors.js';

const DRAIN_MS = 5000;
/** Deeper than any real document, and shallow enough for everything that walks one. */
const MAX_DEPTH = 200;

/** Undefined when there is no body. Stops reading at the first byte over the limit. */
export async function readJson(request: IncomingMessage, maxBytes: number): Promise<unknown> {
  const tooLarge = (): FoyerError => new FoyerError('too_large', `The body is over the limit of ${maxBytes} bytes.`);
  if (Number(request.headers['content-length']) > maxBytes) throw tooLarge();
  const parts: Buffer[] = [];
  let size = 0;
  for await (const part of request.iterator({ destroyOnReturn: false })) {
    size += part.length;
    if (size > maxBytes) throw tooLarge();
    parts.push(part);
  }
  if (size === 0) return undefined;
  const body = parse(Buffer.concat(parts));
  let level = [body];
  for (let depth = 0; level.length > 0; depth++) {
    if (depth > MAX_DEPTH) throw new FoyerError('invalid_request', `The body is nested more than ${MAX_DEPTH} deep.`);
    level = level.flatMap((value) => (typeof value === 'object' && value !== null ? Object.values(value) : []));
  }
  return body;
}

/** A client reads a refusal only once it has sent its body, so the rest is thrown away for a moment before the cut. */
export function discardRest(request: IncomingMessage): void {
  request.resume();
  if (request.complete) return;
  const timer = setTimeout(() => request.destroy(), DRAIN_MS).unref();
  request.once('end', () => clearTimeout(timer));
}

function parse(bytes: Buffer): unknown {
  try {
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch {
    // The parser's own message would quote the body, which may hold a key.
    throw new FoyerError('invalid_request', 'The body is not JSON in UTF-8.');
  }
}
