import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { withBareNumbers } from '../../../shared/long-numbers.js';
import { pace } from '../../platform/offload/pace.js';
import type { Outbound } from '../../platform/outbound/outbound.js';
import type { Credential } from '../contracts/adapter.js';
import { HttpFailure } from '../remote/failure.js';
import { type Reader, withMessagesRead } from '../remote/messages.js';
import { CALL_TIMEOUT_MS } from '../remote/running-calls.js';
import { startOfBody } from '../remote/start-of-body.js';
import { READ_MESSAGE } from './read-message.js';
import { watchBody } from './watch-body.js';

const NOTICE_TIMEOUT_MS = 10_000;
const RESPONSE_BYTES = 16 * 1024 * 1024;
const LISTEN_GRACE_MS = 500;
const MAX_LISTENS = 5;
/** Each takes a socket, and a server can ask for any number of replies in one stream. */
const MAX_OPEN_NOTICES = 50;

export interface ExchangeOptions {
  signal: AbortSignal;
  timeout: number;
  onresumptiontoken(eventId: string): void;
}

interface Exchange {
  /** Why its last HTTP request failed. */
  fault?: unknown;
  lastEventId?: string;
  /** Its answer is in, so the end of its stream is no loss. */
  answered?: boolean;
  lose(reason: unknown): void;
}

/**
 * The HTTP under one MCP session, which carries one exchange at a time. The libraries wait out their whole time limit
 * for a stream that has already closed, and hide why a request failed; the line sees both.
 */
export class Line {
  credential: Credential | undefined;
  /** The call that the line carries, once there is one. Where there is no tenant, servers take turns as tenants do. */
  reader: Reader;
  /** Legacy SSE: every answer arrives on the one stream that the session opens. */
  singleStream = false;
  readonly url: URL;
  readonly #outbound: Outbound;
  readonly #openedAt = Date.now();
  readonly #notices = new Set<Promise<unknown>>();
  #exchange: Exchange | undefined;
  #listening: Promise<unknown> | undefined;
  #listens = 0;
  #listenedBytes = 0;
  #broken = false;

  constructor(outbound: Outbound, url: string, credential: Credential | undefined, tenant = url) {
    this.#outbound = outbound;
    this.url = new URL(url);
    this.credential = credential;
    this.reader = { tenant };
  }

  /** False once its standing stream has failed, or has too little time or room left for another call. */
  get sound(): boolean {
    return !this.#broken && this.#listenedBytes < RESPONSE_BYTES && Date.now() - this.#openedAt < CALL_TIMEOUT_MS;
  }

  /** Runs one library request. Rejects as soon as its answer cannot come, with the HTTP failure where there was one. */
  async exchange<Result>(signal: AbortSignal, run: (options: ExchangeOptions) => Promise<Result>): Promise<Result> {
    signal.throwIfAborted();
    const over = new AbortController();
    const exchange: Exchange = { lose: (reason) => over.abort(reason) };
    const stop = (): void => over.abort(signal.reason);
    const lost = new Promise<never>((_, reject) => {
      over.signal.addEventListener('abort', () => reject(over.signal.reason));
    });
    signal.addEventListener('abort', stop);
    this.#exchange = exchange;
    try {
      const onresumptiontoken = (eventId: string): void => {
        exchange.lastEventId = eventId;
      };
      return await Promise.race([lost, run({ signal: over.signal, timeout: CALL_TIMEOUT_MS, onresumptiontoken })]);
    } catch (error) {
      throw exchange.fault ?? error;
    } finally {
      signal.removeEventListener('abort', stop);
      exchange.answered = true;
      this.#exchange = undefined;
    }
  }

  /** Some servers put their questions on the standing stream, and drop them if it is not open yet. */
  async listening(): Promise<void> {
    await nextTurn();
    await Promise.race([this.#listening, sleep(LISTEN_GRACE_MS, undefined, { ref: false })]);
  }

  /** Resolves once notices on their way, such as a cancellation, have arrived. */
  async drained(): Promise<void> {
    await nextTurn();
    await Promise.allSettled(this.#notices);
  }

  readonly fetch = (url: string | URL, init: RequestInit = {}): Promise<Response> => {
    const exchange = this.#exchange;
    if ((init.method ?? 'GET') !== 'GET') {
      const kind = kindOf(init.body);
      // A handshake goes on after its answer, with the notice `initialized`.
      if (exchange && kind === 'notice') exchange.answered = true;
      if (!exchange || kind === 'notice') return this.#notify(url, init);
      return kind === 'request' ? this.#request(exchange, url, init) : this.#reply(exchange, url, init);
    }
    if (exchange && new Headers(init.headers).get('last-event-id') === exchange.lastEventId) {
      return this.#resume(exchange, url, init);
    }
    const listening = this.#listen(url, init);
    this.#listening = listening.catch(() => undefined);
    return listening;
  };

  async #request(exchange: Exchange, url: string | URL, init: RequestInit): Promise<Response> {
    exchange.fault = undefined;
    const response = await this.#send(url, init, CALL_TIMEOUT_MS).catch((error: unknown) => {
      // Under legacy SSE an error can arrive first, on the stream. The library then calls this request off.
      if (!init.signal?.aborted) exchange.fault = error;
      throw error;
    });
    if (!response.ok) {
      const body = await startOfBody(response).catch(() => '');
      exchange.fault = new HttpFailure(response, body);
      return new Response(body || null, { status: response.status, headers: withoutLocation(response.headers) });
    }
    if (this.singleStream) return response;
    if (response.status === 202 || !response.body) {
      exchange.lose(new Error('the server accepted the request and sent no answer'));
    }
    return this.#watchAnswer(exchange, response);
  }

  /** Answers the server's question. If that does not arrive, the server waits, and so would the exchange. */
  async #reply(exchange: Exchange, url: string | URL, init: RequestInit): Promise<Response> {
    let response: Response | undefined;
    try {
      response = await this.#notify(url, init);
      return response;
    } finally {
      if (!response?.ok) exchange.lose(new Error("the answer to the server's question could not be delivered"));
    }
  }

  /** Picks up a broken stream where it stopped. The request itself is not sent again. */
  async #resume(exchange: Exchange, url: string | URL, init: RequestInit): Promise<Response> {
    const response = await this.#send(url, init, CALL_TIMEOUT_MS).catch(() => undefined);
    if (response?.ok) return this.#watchAnswer(exchange, response);
    await response?.body?.cancel();
    exchange.lose(new Error('the stream closed before the result, and could not be resumed'));
    return noStream();
  }

  #watchAnswer(exchange: Exchange, response: Response): Response {
    if (!response.headers.get('content-type')?.includes('text/event-stream')) return response;
    const startedAt = exchange.lastEventId;
    return watchBody(response, {
      onEnd: (cause) => {
        const resumable = exchange.lastEventId !== startedAt;
        if (!resumable && !exchange.answered)
          exchange.lose(new Error('the stream closed before the result', { cause }));
      },
    });
  }

  async #listen(url: string | URL, init: RequestInit): Promise<Response> {
    // The libraries reopen this stream for ever. Under legacy SSE that would be a new session with no handshake.
    if (++this.#listens > (this.singleStream ? 1 : MAX_LISTENS)) {
      this.#broken = true;
      return noStream();
    }
    const sending = this.#send(url, init, 2 * CALL_TIMEOUT_MS, 2 * RESPONSE_BYTES);
    if (!this.singleStream) return sending;
    try {
      const response = await sending;
      if (!response.ok) throw await HttpFailure.read(response);
      return watchBody(response, {
        onEnd: (cause) => this.#break(new Error('the stream closed before the result', { cause })),
      });
    } catch (error) {
      this.#break(error);
      return noStream();
    }
  }

  #break(reason: unknown): void {
    this.#broken = true;
    this.#exchange?.lose(reason);
  }

  #notify(url: string | URL, init: RequestInit): Promise<Response> {
    if (this.#notices.size >= MAX_OPEN_NOTICES) return Promise.reject(new Error('the server asks too much at once'));
    const sending = this.#send(url, init, NOTICE_TIMEOUT_MS).finally(() => this.#notices.delete(sending));
    this.#notices.add(sending);
    return sending;
  }

  async #send(url: string | URL, init: RequestInit, timeoutMs: number, maxBytes = RESPONSE_BYTES): Promise<Response> {
    const { method, headers, signal } = init;
    const body = typeof init.body === 'string' ? withBareNumbers(init.body) : init.body;
    const { credential } = this;
    // Opening a session takes four requests, and a model may ask for many calls at once.
    await pace(this.reader.tenant);
    const response = await this.#outbound.fetch(url, {
      method,
      headers,
      body,
      signal,
      timeoutMs,
      maxBytes,
      credential,
    });
    const onBytes = (bytes: number): void => {
      if (this.singleStream) this.#listenedBytes += bytes;
    };
    return withMessagesRead(response, { job: READ_MESSAGE, reader: () => this.reader, signal, onBytes });
  }
}

function kindOf(body: RequestInit['body']): 'request' | 'reply' | 'notice' {
  const message: object = typeof body === 'string' ? JSON.parse(body) : {};
  if (!('id' in message)) return 'notice';
  return 'method' in message ? 'request' : 'reply';
}

/** The answer that makes the libraries stop asking for a stream. */
function noStream(): Response {
  return new Response(null, { status: 405 });
}

/** Redirects that are safe have been followed already; the libraries must not follow the rest. */
function withoutLocation(headers: Headers): Headers {
  return new Headers([...headers].filter(([name]) => name !== 'location'));
}
