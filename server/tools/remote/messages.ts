import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { runBySize } from '../../platform/offload/offload.js';
import { pacer } from '../../platform/offload/pace.js';
import type { Job, Lane } from '../../platform/offload/process-pool.js';
import type { ToolCall } from '../contracts/adapter.js';

/** A line that is no event's costs the parser an error, and this many bytes hold few enough of them. */
const SLICE_BYTES = 4096;

/** Who reads a partner's answer: a call, or else a discovery. */
export interface Reader extends Lane {
  /** For `abridge`. Absent outside a call. */
  wanted?: string;
}

/** One JSON message of a protocol. */
export interface Arrival extends Pick<Reader, 'wanted'> {
  json: string | Uint8Array;
}

interface Reading {
  job: Job<Arrival, string>;
  reader(): Reader;
  /** The request's own. Once it aborts, what has arrived is not read either. */
  signal?: AbortSignal | null;
  /** Told of the body's own bytes as they arrive. */
  onBytes?(bytes: number): void;
}

export function readerOf({ tenant, tool, signal }: Pick<ToolCall, 'tenant' | 'tool' | 'signal'>): Reader {
  return { tenant, signal, wanted: JSON.stringify(tool.output_hints ?? {}) };
}

/** JSON is UTF-8, whatever its label says. */
export function jsonText(json: string | Uint8Array): string {
  return typeof json === 'string' ? json : new TextDecoder().decode(json);
}

/**
 * The protocol libraries parse whatever arrives at once, on this thread, and round long numbers. This gives them the
 * same response with each message rewritten by `job`, and a stream's events a few to a lap of the event loop.
 */
export function withMessagesRead(response: Response, { job, reader, signal, onBytes }: Reading): Response {
  const { body, status, headers } = response;
  if (!response.ok || !body) return response;
  const rewrite = (json: Arrival['json']): Promise<string> =>
    runBySize(job, { json, wanted: reader().wanted }, json.length, reader());
  const source = body.getReader();
  const texts = headers.get('content-type')?.includes('text/event-stream')
    ? eventsOf(readAhead(source, onBytes), rewrite, pacer(reader().tenant))
    : messageOf(readAhead(source), rewrite);
  const rewritten = new ReadableStream<Uint8Array>(
    {
      async pull(controller): Promise<void> {
        signal?.throwIfAborted();
        const { done, value } = await texts.next();
        if (done) controller.close();
        else controller.enqueue(Buffer.from(value));
      },
      cancel: (reason) => source.cancel(reason),
    },
    { highWaterMark: 0 },
  );
  return new Response(rewritten, { status, headers });
}

/** A body that is cut loses what has not been read from it, so it is read as fast as it comes. */
async function* readAhead(
  source: ReadableStreamDefaultReader<Uint8Array>,
  onBytes?: Reading['onBytes'],
): AsyncGenerator<Uint8Array> {
  const reads: Promise<ReadableStreamReadResult<Uint8Array>>[] = [];
  const readNext = (): void => {
    const read = source.read();
    reads.push(read);
    read.then(
      ({ done, value }) => {
        if (done) return;
        onBytes?.(value.length);
        readNext();
      },
      () => {},
    );
  };
  readNext();
  for (let read = await reads.shift(); read && !read.done; read = await reads.shift()) yield read.value;
}

async function* messageOf(
  chunks: AsyncIterable<Uint8Array>,
  rewrite: (json: Uint8Array) => Promise<string>,
): AsyncGenerator<string> {
  const all: Uint8Array[] = [];
  for await (const chunk of chunks) all.push(chunk);
  yield await rewrite(Buffer.concat(all));
}

async function* eventsOf(
  chunks: AsyncIterable<Uint8Array>,
  rewrite: (json: string) => Promise<string>,
  pace: () => Promise<void>,
): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  const parsed: (EventSourceMessage | number)[] = [];
  const parser = createParser({ onEvent: (event) => parsed.push(event), onRetry: (ms) => parsed.push(ms) });
  async function* flush(): AsyncGenerator<string> {
    for (const next of parsed.splice(0)) {
      await pace();
      yield typeof next === 'number' ? `retry: ${next}\n\n` : written({ ...next, data: await rewrite(next.data) });
    }
  }
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length; at += SLICE_BYTES) {
      await pace();
      parser.feed(decoder.decode(chunk.subarray(at, at + SLICE_BYTES), { stream: true }));
      yield* flush();
    }
  }
  // Some servers leave the blank line off their last event. Its id is dropped, since it may just as well be cut short.
  parser.feed('\n\n');
  for (const next of parsed) if (typeof next !== 'number') next.id = undefined;
  yield* flush();
}

function written({ id, event, data }: EventSourceMessage): string {
  const head = (id === undefined ? '' : `id: ${id}\n`) + (event ? `event: ${event}\n` : '');
  return `${head}data: ${data.replaceAll('\n', ' ')}\n\n`;
}
