import { pipeline, type Readable, type Transform } from 'node:stream';
import { createBrotliDecompress, createGunzip, createInflate } from 'node:zlib';

const DECODERS = new Map<string, () => Transform>([
  ['gzip', createGunzip],
  ['x-gzip', createGunzip],
  ['deflate', createInflate],
  ['br', createBrotliDecompress],
]);

export interface BodyLimits {
  maxBytes: number;
  tooLarge(): Error;
  /** Turns a failure of the stream into the error that the reader gets. */
  explain(error: unknown): unknown;
  /** Called when the body has ended, failed or been cancelled. */
  finished(): void;
}

/** The decoded body as a stream, which fails once more than `maxBytes` have come out of it. */
export function limitedBody(raw: Readable, encoding: string | null, limits: BodyLimits): ReadableStream<Uint8Array> {
  const decoder = DECODERS.get(encoding?.trim().toLowerCase() ?? '');
  // Errors reach the reader through the iterator below.
  const decoded = decoder ? pipeline(raw, decoder(), () => {}) : raw;
  const chunks: AsyncIterator<Buffer> = decoded[Symbol.asyncIterator]();
  let size = 0;
  const stop = (): void => {
    decoded.destroy();
    raw.destroy();
    limits.finished();
  };
  return new ReadableStream<Uint8Array>({
    async pull(controller): Promise<void> {
      try {
        const next = await chunks.next();
        if (next.done) {
          limits.finished();
          return controller.close();
        }
        size += next.value.length;
        if (size > limits.maxBytes) throw limits.tooLarge();
        controller.enqueue(new Uint8Array(next.value));
      } catch (error) {
        stop();
        controller.error(limits.explain(error));
      }
    },
    cancel: stop,
  });
}
