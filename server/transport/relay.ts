import type { ChangeStream, Db } from 'mongodb';
import type { Logger } from 'pino';
import type { ServerOptions } from 'socket.io';
import type { Typist } from '../../shared/admin/inbox.js';
import type { ConnectFailure, Delta, Draft } from '../../shared/events.js';
import type { ChatServer } from './socket.js';

const NOTICE_LIFE_SECONDS = 60;
const HELLO_GAP_MS = 2000;
/** A new process takes it that there are others, until it has had time to hear from them. */
const FIRST_LISTEN_MS = 5000;
/** Long, so that processes do not forget each other over an outage. */
const SILENCE_MS = 10 * 60_000;

export type SocketAdapter = ServerOptions['adapter'];

/** What one process tells the others. Any of it may be lost: each has a slower way to the same end. */
export type Notice =
  /** This process is running. */
  | { type: 'hello' }
  | { type: 'changed'; conversationId: string; seq: number }
  | { type: 'deleted'; conversationId: string }
  /** Someone on this process is looking at a reply that is being written elsewhere. */
  | { type: 'watching'; conversationId: string }
  | { type: 'draft'; draft: Draft; userId: string }
  | { type: 'delta'; delta: Delta; userId: string }
  | { type: 'connect:failed'; failure: ConnectFailure }
  /** A conversation that may need staff has changed. */
  | { type: 'inbox'; tenant: string; conversationId: string }
  | { type: 'typing'; typist: Typist; userId: string }
  | { type: 'dismissed'; tenant: string; userId?: string };

export async function mongoAdapter(db: Db): Promise<SocketAdapter> {
  const { createAdapter } = await import('@socket.io/mongo-adapter');
  const notices = db.collection('socket_notices');
  await notices.createIndex({ createdAt: 1 }, { expireAfterSeconds: NOTICE_LIFE_SECONDS });
  // After a failover the adapter opens a new change stream while the driver resumes the old, and would keep both for good.
  const watch = notices.watch.bind(notices);
  let stream: ChangeStream | undefined;
  const watchOnce: typeof watch = (...args) => {
    stream
      ?.removeAllListeners('change')
      .close()
      .catch(() => {});
    stream = watch(...args);
    // The same stream as `watch` gives, whose type depends on the call.
    return stream as never;
  };
  notices.watch = watchOnce;
  return createAdapter(notices, { addCreatedAtField: true });
}

/** Carries notices between processes over the Socket.IO adapter. A process that is alone sends nothing but its hellos. */
export class Relay {
  readonly #io: ChatServer | undefined;
  readonly #log: Logger;
  #sharedUntil = 0;

  constructor(io: ChatServer | undefined, log: Logger) {
    this.#io = io;
    this.#log = log;
    if (!io) return;
    this.#sharedUntil = Date.now() + FIRST_LISTEN_MS;
    io.on('notice', () => {
      this.#sharedUntil = Date.now() + SILENCE_MS;
    });
    const hello = (): void => this.#send({ type: 'hello' });
    const timer = setInterval(hello, HELLO_GAP_MS).unref();
    io.httpServer.once('close', () => clearInterval(timer));
    hello();
  }

  /** Another process may be running. */
  get isShared(): boolean {
    return Date.now() < this.#sharedUntil;
  }

  tell(notice: Notice): void {
    if (this.isShared) this.#send(notice);
  }

  onNotice(listener: (notice: Notice) => void): void {
    this.#io?.on('notice', (json) => listener(JSON.parse(json)));
  }

  #send(notice: Notice): void {
    const warn = (error: unknown): void => this.#log.debug({ err: error }, 'A notice to other processes was lost');
    try {
      // Adapters differ in whether they return a promise.
      Promise.resolve(this.#io?.of('/').adapter.serverSideEmit(['notice', JSON.stringify(notice)])).catch(warn);
    } catch (error) {
      warn(error);
    }
  }
}
