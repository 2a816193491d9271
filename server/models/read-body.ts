import { StringDecoder } from 'node:string_decoder';
import { setImmediate as nextTurnOfLoop } from 'node:timers/promises';
import { createParser } from 'eventsource-parser';
import { ProviderFailure } from './failure.js';
import { Runaway } from './replies/limits.js';

/** A stream spends a few hundred bytes on each token. */
const MAX_STREAM_BYTES = 64 * 1024 * 1024;
/** Of anything that is parsed in one go: an event, a line or a whole response. */
export const MAX_PARSED_CHARS = 2 * 1024 * 1024;
const SLICE_BYTES = 8 * 1024;
const BUSY_MS = 10;

export type Feed = (text: string) => void;

/**
 * Hands over a response's text as it arrives, and lets other work in between however fast that is. Each piece restarts
 * `watchdog`, the timer that gives up on silence.
 */
export async function readBody(response: Response, feed: Feed, watchdog?: NodeJS.Timeout): Promise<void> {
  const decoder = new StringDecoder();
  let bytes = 0;
  let busyMs = 0;
  for await (const chunk of response.body ?? []) {
    watchdog?.refresh();
    bytes += chunk.length;
    if (bytes > MAX_STREAM_BYTES) throw new Runaway();
    for (let start = 0; start < chunk.length; start += SLICE_BYTES) {
      const began = performance.now();
      feed(decoder.write(chunk.subarray(start, start + SLICE_BYTES)));
      busyMs += performance.now() - began;
      if (busyMs < BUSY_MS) continue;
      busyMs = 0;
      await nextTurnOfLoop();
    }
  }
}

export async function readWhole(
  response: Response,
  { watchdog, maxChars = MAX_PARSED_CHARS }: { watchdog?: NodeJS.Timeout; maxChars?: number } = {},
): Promise<string> {
  let whole = '';
  const feed: Feed = (text) => {
    whole += text;
    if (whole.length > maxChars) throw new ProviderFailure('its response is too large', { retryable: false });
  };
  await readBody(response, feed, watchdog);
  return whole;
}

/** Reads server-sent events. */
export function eventFeed(onData: (data: string) => void): Feed {
  return createParser({
    maxBufferSize: MAX_PARSED_CHARS,
    onEvent: ({ data }) => data && onData(data),
    onError: ({ type }) => {
      if (type === 'max-buffer-size-exceeded') throw new Runaway();
    },
  }).feed;
}

/** Reads whole lines, and skips blank ones. */
export function lineFeed(onLine: (line: string) => void): Feed {
  let open = '';
  return (text) => {
    const [first = '', ...others] = text.split('\n');
    const lines = [open + first, ...others];
    open = lines.pop() ?? '';
    if (open.length > MAX_PARSED_CHARS) throw new Runaway();
    for (const line of lines) if (line.trim()) onLine(line);
  };
}
