import { createServer } from 'node:http';
import Router from '@koa/router';
import Koa from 'koa';
import type { Logger } from 'pino';
import { Server } from 'socket.io';
import { Mounts } from './mounts.js';
import { Relay, type SocketAdapter } from './relay.js';
import type { ChatServer } from './socket.js';
import { Viewers } from './viewers.js';
import { httpStatusOf, toWireError } from './wire-error.js';

/** Koa and Socket.IO, joined and not yet listening. Routes and socket handlers are added to it. */
export class Transport {
  readonly router = new Router();
  readonly io: ChatServer;
  readonly mounts: Mounts;
  readonly relay: Relay;
  readonly viewers: Viewers;
  readonly #app = new Koa();
  #handle: ReturnType<Koa['callback']> | undefined;

  constructor({ publicUrl, adapter, log }: { publicUrl?: string; adapter?: SocketAdapter; log: Logger }) {
    this.#app.on('error', (error: unknown) => log.debug({ err: error }, 'A response was cut short'));
    this.#app.use(async (context, next) => {
      context.set('X-Content-Type-Options', 'nosniff');
      await next().catch((cause: unknown) => {
        const error = toWireError(cause, log);
        context.status = httpStatusOf(error);
        context.body = { error };
      });
    });
    this.#app.use(this.router.routes());
    const inner = createServer((request, response) => {
      this.#handle ??= this.#app.callback();
      void this.#handle(request, response);
    });
    // Any origin may open a connection, so that one which its tenant does not allow can be told why.
    this.io = new Server(inner, {
      serveClient: false,
      cors: { origin: true },
      connectTimeout: 20_000,
      ...(adapter && { adapter }),
    });
    this.mounts = new Mounts(inner, (method, path) => this.router.match(path, method).route, publicUrl);
    this.relay = new Relay(adapter && this.io, log);
    this.viewers = new Viewers(this.io, this.relay);
  }

  async close(): Promise<void> {
    const closing = this.mounts.close();
    await this.io.close();
    await closing;
  }
}
