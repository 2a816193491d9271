import type { Db } from 'mongodb';
import type { Logger } from 'pino';
import type { ServerOptions } from 'socket.io';
import type { ConnectFailure, Delta, Draft } from '../../shared/events.js';
import type { ChatServer } from './socket.js';

const NOTICE_LIFE_SECONDS = 60;

export type SocketAdapter = ServerOptions['adapter'];

/** What one process tells the others. Any of it may be lost: each has a slower way to the same end. */
export type Notice =
  | { type: 'changed'; conversationId: string; seq: number }
  | { type: 'deleted'; conversationId: string }
  /** Someone on this process is looking at a reply that is being written elsewhere. */
  | { type: 'watching'; conversationId: string }
  | { type: 'draft'; draft: Draft }
  | { type: 'delta'; delta: Delta }
  | { type: 'connect:failed'; failure: ConnectFailure }
  | { type: 'dismissed'; tenant: string; userId?: string };

export async function mongoAdapter(db: Db): Promise<SocketAdapter> {
  const { createAdapter } = await import('@socket.io/mongo-adapter');
  const notices = db.collection('socket_notices');
  await notices.createIndex({ createdAt: 1 }, { expireAfterSeconds: NOTICE_LIFE_SECONDS });
  return createAdapter(notices, { addCreatedAtField: true });
}

/** Carries notices between processes over the Socket.IO adapter. With no adapter there are no others to tell. */
export class Relay {
  readonly #io: ChatServer | undefined;
  readonly #log: Logger;

  constructor(io: ChatServer | undefined, log: Logger) {
    this.#io = io;
    this.#log = log;
  }

  get isShared(): boolean {
    return this.#io !== undefined;
  }

  tell(notice: Notice): void {
    const warn = (error: unknown): void => this.#log.debug({ err: error }, 'A notice to other processes was lost');
    try {
      // Adapters differ in whether they return a promise.
      Promise.resolve(this.#io?.of('/').adapter.serverSideEmit(['notice', JSON.stringify(notice)])).catch(warn);
    } catch (error) {
      warn(error);
    }
  }

  onNotice(listener: (notice: Notice) => void): void {
    this.#io?.on('notice', (json) => listener(JSON.parse(json)));
  }
}
