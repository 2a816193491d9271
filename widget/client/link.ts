import { Manager, type Socket } from 'socket.io-client';
import { errorFromWire, FoyerError, messageOf, type WireError } from '../../shared/errors.js';
import type { Reply, Responses, ServerEvents } from '../../shared/events.js';
import { MAX_EVENT_BYTES } from '../../shared/limits.js';
import type { Handshake, Request, RequestName } from '../../shared/requests.js';
import type { Session, TokenSource } from '../../shared/session.js';
import { userOf } from './claims.js';

/** `closed` does not mend itself: the server refused this client, or `close` was called. */
export type ConnectionStatus = 'connecting' | 'online' | 'offline' | 'closed';

export interface LinkListener {
  /** `moved`: the visitor has signed in, and their conversations have come with them. */
  admitted(moved: boolean): void;
  /** Nothing of the last user may be shown or sent from now on. */
  left(reason: FoyerError): void;
  connectionChanged(): void;
  failed(error: FoyerError): void;
}

interface Waiting {
  send(): void;
  reject(error: FoyerError): void;
}

const PASSING_CODES = ['database_unavailable', 'rate_limited', 'internal', 'closed'];
const MAX_BACKOFF_MS = 15_000;
const WEBSOCKET_PATIENCE_MS = 5000;
const POLLING_PATIENCE_MS = 20_000;

/** The socket: who it speaks for, when it reconnects, and requests that outlive a cut connection. */
export class Link {
  readonly socket: Socket<ServerEvents, Record<string, (...args: never[]) => void>>;
  connection: ConnectionStatus = 'connecting';
  session: Session | undefined;
  error: FoyerError | undefined;
  token: string | undefined;
  #source: TokenSource | undefined;
  #anonymousToken: string | undefined;
  /** Only the widget has one, since its chats share a visitor. */
  #nextVisitor: string | undefined;
  /** The signed user that the last token named. */
  #user = '';
  readonly #listener: LinkListener;
  readonly #waiting = new Set<Waiting>();
  #attempts = 0;
  #identity = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    options: { url: string; tenant: string; token?: TokenSource; anonymousToken?: string; nextVisitor?: string },
    listener: LinkListener,
  ) {
    const url = new URL(options.url);
    this.#source = options.token;
    if (typeof options.token === 'string') this.#name(options.token);
    this.#anonymousToken = options.anonymousToken;
    this.#nextVisitor = options.nextVisitor;
    this.#listener = listener;
    const manager = new Manager(url.origin, {
      path: `${url.pathname.replace(/\/+$/, '')}/socket.io`,
      transports: ['websocket', 'polling'],
      tryAllTransports: true,
      timeout: WEBSOCKET_PATIENCE_MS,
      reconnectionDelay: 400,
    });
    this.socket = manager.socket('/', { auth: (send) => void this.#introduce(options.tenant, send) });
    this.socket.on('session', (session) => this.#admit(session));
    this.socket.on('problem', (problem) => {
      this.error = errorFromWire(problem);
    });
    this.socket.on('connect_error', (error: Error & { data?: WireError }) => {
      this.#chooseTransport(error.message === 'timeout');
      const unreachable = `Cannot reach Foyer at ${options.url} (${error.message}). Check the address and that the server is running.`;
      this.error = error.data?.code ? errorFromWire(error.data) : new FoyerError('unreachable', unreachable);
      if (this.socket.active) this.#set('offline');
      else if (PASSING_CODES.includes(this.error.code) || !error.data) this.#retry();
      else this.#refuse(this.error);
    });
    this.socket.on('disconnect', (reason) => {
      this.#chooseTransport(false);
      // The next connection may be someone else's. What is still wanted is sent again from here.
      this.socket.sendBuffer = [];
      if (reason === 'io client disconnect') return;
      if (this.socket.active) this.#set('offline');
      else if (this.error?.code === 'token_expired' && typeof this.#source === 'string') this.#refuse(this.error);
      else this.#retry();
    });
  }

  /** Every request is safe to repeat, so one that has no reply yet is sent again on the next connection. */
  request<Name extends RequestName>(name: Name, request: Request<Name>): Promise<Responses[Name]> {
    return new Promise((resolve, reject) => {
      if (this.connection === 'closed') throw this.error;
      if (JSON.stringify(request).length > MAX_EVENT_BYTES)
        throw new FoyerError('too_large', 'That is too long to send.');
      const settle = (reply: Reply<Responses[Name]>): void => {
        if (!this.#waiting.delete(waiting)) return;
        if (reply.ok) resolve(reply.result);
        else reject(errorFromWire(reply.error));
      };
      // Socket.IO's types cannot follow a generic event name.
      const waiting: Waiting = {
        reject,
        send: () => this.socket.emit<string>(name, request as never, settle as never),
      };
      this.#waiting.add(waiting);
      if (this.connection === 'online') waiting.send();
    });
  }

  /** Reconnects as someone else, or, with no token, as a new anonymous visitor. */
  identify(source: TokenSource | undefined): void {
    this.#source = source;
    this.#identity++;
    this.error = undefined;
    clearTimeout(this.#timer);
    this.socket.disconnect();
    this.connection = 'connecting';
    if (!source) this.#forget();
    else if (typeof source === 'string') this.#name(source);
    this.#listener.connectionChanged();
    this.socket.connect();
  }

  close(): void {
    this.error = new FoyerError('closed', 'This chat was closed.');
    this.#shut(this.error);
  }

  async #introduce(tenant: string, send: (handshake: Handshake) => void): Promise<void> {
    const identity = this.#identity;
    try {
      const token = typeof this.#source === 'function' ? await this.#source() : this.#source;
      if (identity !== this.#identity) return;
      if (token) this.#name(token);
      this.token = token ?? this.#anonymousToken;
      send({ tenant, token, anonymousToken: this.#anonymousToken, nextVisitor: this.#nextVisitor });
    } catch (cause) {
      if (identity !== this.#identity || this.connection === 'closed') return;
      this.error = new FoyerError('invalid_token', `The function that gives the token failed: ${messageOf(cause)}`, {
        cause,
      });
      this.#listener.failed(this.error);
      this.socket.disconnect();
      this.#retry();
    }
  }

  /** A change of user takes effect at once, since the server may be out of reach for a long time. */
  #name(token: string): void {
    const user = userOf(token);
    if (!user || user.startsWith('anon:')) return;
    if (this.#user && user !== this.#user) this.#forget();
    this.#user = user;
  }

  #forget(): void {
    this.session = this.token = this.#anonymousToken = this.#nextVisitor = undefined;
    this.#user = '';
    this.socket.sendBuffer = [];
    this.#leave();
  }

  #leave(): void {
    const reason = new FoyerError('closed', 'Another user has taken over this chat.');
    this.#rejectAll(reason);
    this.#listener.left(reason);
  }

  #admit(session: Session): void {
    const before = this.session?.user;
    const moved = before?.signedIn === false && session.user.signedIn;
    if (before && !moved && before.id !== session.user.id) this.#leave();
    if (session.token) {
      this.token = session.token;
      if (typeof this.#source === 'string') this.#source = undefined;
    }
    this.#anonymousToken = session.token;
    this.session = session;
    this.error = undefined;
    this.#attempts = 0;
    const unanswered = [...this.#waiting];
    this.connection = 'online';
    this.#listener.admitted(moved);
    for (const waiting of unanswered) waiting.send();
    this.#listener.connectionChanged();
  }

  /** Some proxies neither pass a WebSocket nor refuse it. After such a silence, one attempt polls. */
  #chooseTransport(timedOut: boolean): void {
    const manager = this.socket.io;
    const polls = timedOut && manager.timeout() === WEBSOCKET_PATIENCE_MS;
    manager.opts.transports = polls ? ['polling'] : ['websocket', 'polling'];
    manager.timeout(polls ? POLLING_PATIENCE_MS : WEBSOCKET_PATIENCE_MS);
  }

  #retry(): void {
    this.#set('offline');
    const delay = Math.min(MAX_BACKOFF_MS, 200 * 2 ** this.#attempts++) * (0.5 + Math.random() / 2);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.socket.connect(), delay);
  }

  #refuse(error: FoyerError): void {
    this.#shut(error);
    this.#listener.failed(error);
  }

  #shut(error: FoyerError): void {
    clearTimeout(this.#timer);
    this.#identity++;
    this.socket.disconnect();
    this.#rejectAll(error);
    this.#set('closed');
  }

  #rejectAll(error: FoyerError): void {
    for (const waiting of this.#waiting) waiting.reject(error);
    this.#waiting.clear();
  }

  #set(connection: ConnectionStatus): void {
    this.connection = connection;
    this.#listener.connectionChanged();
  }
}
