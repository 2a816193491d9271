import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';

export type Reply =
  | string
  | {
      text?: string;
      json?: unknown;
      /** Names and keys as they are on the wire. A string for `arguments` is sent as it is, valid or not. */
      calls?: { name: string; arguments?: object | string; id?: string }[];
      /** The provider's own word. Default: the usual one for what the reply holds. */
      stop?: string;
      /** Answer with this HTTP error in place of a reply. */
      status?: number;
      message?: string;
      retryAfter?: number;
      headers?: Record<string, string>;
      /** Sent after the text: an error event, a clean close, a cut connection, silence, or bytes that are not JSON. */
      fault?: 'overloaded' | 'close' | 'cut' | 'stall' | 'garbage';
      /** The stream waits for this after the text. */
      hold?: Promise<unknown>;
      delayMs?: number;
      tokenDelayMs?: number;
      /** For OpenAI-compatible stand-ins: these deltas, in place of those for `calls`. */
      deltas?: object[];
      /** For chat completions: whole deltas that come before the text. */
      before?: object[];
      usage?: object;
      /** These bytes, in place of the dialect's frames. They may never end. */
      frames?: Iterable<string>;
    };

/** A request, with the same summary whatever the provider, so that one script can drive every stand-in. */
export interface Seen {
  path: string;
  headers: Record<string, string | string[] | undefined>;
  // biome-ignore lint/suspicious/noExplicitAny: tests read any part of a provider's format
  body: any;
  structured: boolean;
  system: string;
  tools: string[];
  /** The user's last words. */
  said: string;
  /** The tool results that end the request. */
  results: string[];
  /** Resolves when the response has ended or the client has gone. */
  closed: Promise<unknown>;
}

export type Script = (seen: Seen) => Reply | Promise<Reply>;
export type StandIn = Awaited<ReturnType<typeof startStandIn>>;

/** Marks the place in a dialect's frames where `hold` and `fault` apply. */
export const AFTER_TEXT = Symbol('after text');

export function pieces(text: string): string[] {
  return text.match(/\s*\S+|\s+/g) ?? [];
}

export function argumentsOf(call): string {
  return typeof call.arguments === 'string' ? call.arguments : JSON.stringify(call.arguments ?? {});
}

/**
 * A provider on loopback. A dialect has `base`, `check`, `summary`, `frames`, `error`, `overloaded` and `other`. Those
 * in its `paths` serve one path each.
 */
export async function startStandIn(main, initial: Script = () => 'Hello.') {
  const apiKey = 'sk-stand-in-0123456789';
  const requests: Seen[] = [];
  const violations: string[] = [];
  const queued: Reply[] = [];
  const arrivals = new EventEmitter();
  let script = initial;

  async function handle(request, response) {
    const dialect = { ...main, ...main.paths?.[request.url] };
    const fail = (status, message, retryAfter?, headers?) => {
      response.writeHead(status, {
        'content-type': 'application/json',
        ...(retryAfter !== undefined && { 'retry-after': retryAfter }),
        ...headers,
      });
      response.end(JSON.stringify(dialect.error(status, message)));
    };
    const closed = once(response, 'close');
    const text = Buffer.concat(await request.toArray()).toString();
    const { headers, url: path } = request;
    let seen = { path, headers, closed };
    let violation;
    try {
      seen = { ...seen, body: JSON.parse(text) };
      if (/(?<!\\)\\ud[89a-f]/i.test(text)) throw new Error('The body holds a lone surrogate');
      dialect.check(seen);
      Object.assign(seen, dialect.summary(seen.body));
    } catch (error) {
      violation = error.message;
    }
    requests.push(seen);
    arrivals.emit('request');
    if (!dialect.keyless && headers.authorization !== `Bearer ${apiKey}`) {
      return fail(401, `Incorrect API key provided: ${headers.authorization?.slice(7, 19)}***`);
    }
    if (violation) {
      violations.push(violation);
      return fail(400, violation);
    }

    const other = dialect.other?.(seen);
    const given = queued.shift() ?? (other ? {} : await script(seen));
    const reply = typeof given === 'string' ? { text: given } : given;
    if (reply.delayMs) await sleep(reply.delayMs);
    if (reply.status) return fail(reply.status, reply.message ?? 'Scripted failure', reply.retryAfter, reply.headers);
    if (other) {
      return response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(reply.json ?? other));
    }
    response.writeHead(200, { 'content-type': dialect.type ?? 'text/event-stream' });
    if (reply.frames) return pipeline(reply.frames, response).catch(() => {});
    const words = reply.json === undefined ? (reply.text ?? '') : JSON.stringify(reply.json);
    for (const frame of dialect.frames(seen.body, { ...reply, text: words, calls: reply.calls ?? [] })) {
      if (response.destroyed) return;
      if (frame !== AFTER_TEXT) {
        response.write(frame);
        if (reply.tokenDelayMs) await sleep(reply.tokenDelayMs);
        continue;
      }
      if (reply.hold) await reply.hold;
      if (reply.fault === 'stall') return;
      if (reply.fault === 'cut') return response.write('\n', () => response.destroy());
      if (reply.fault) {
        const garbage = 'event: content_block_delta\ndata: {"half\n\n';
        return response.end({ overloaded: dialect.overloaded, garbage, close: '' }[reply.fault]);
      }
    }
    response.end();
  }

  const server = createServer((request, response) => {
    handle(request, response).catch((error) => {
      violations.push(`The stand-in's script failed: ${error.stack}`);
      response.destroy();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}${main.base}`;

  return {
    url,
    apiKey,
    /** For `providers: { anthropic: standIn.provider }`. */
    provider: { apiKey, baseUrl: url },
    requests,
    /** Why each 400 was given. A test expects this to stay empty. */
    violations,
    script(next: Script) {
      script = next;
    },
    /** Answers the next requests with these, before the script is asked again. */
    queue(...replies: Reply[]) {
      queued.push(...replies);
    },
    async received(count: number) {
      while (requests.length < count) await once(arrivals, 'request');
      return requests[count - 1];
    },
    reset() {
      requests.length = violations.length = queued.length = 0;
      script = initial;
    },
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
