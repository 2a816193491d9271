import type { Logger } from 'pino';
import type { z } from 'zod';
import { errorToWire, FoyerError } from '../../shared/errors.js';
import type { Reply } from '../../shared/events.js';
import { type RequestName, requestSchemas } from '../../shared/requests.js';
import { tokenExpired } from '../platform/identity/identity.js';
import type { RateLimits } from '../tenants/limits/rate-limits.js';
import type { Handlers } from './handlers.js';
import { parseEvent } from './parse-event.js';
import type { ChatServer, ChatSocket, SocketState } from './socket.js';
import { toWireError } from './wire-error.js';

const MAX_WAITING_REQUESTS = 100;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

interface SocketServices {
  admit(socket: ChatSocket): Promise<SocketState>;
  handlers: Handlers;
  limits: Pick<RateLimits, 'admitRequest'>;
  leave(socket: ChatSocket): void;
  log: Logger;
}

/** Admits sockets, and answers each one's requests in the order that they came. */
export function serveSockets(io: ChatServer, services: SocketServices): void {
  io.use((socket, next) => {
    services.admit(socket).then(
      (state) => {
        socket.data = state;
        // The site's token has done its work, and is not kept.
        socket.handshake.auth = {};
        next();
      },
      (error: unknown) => {
        const data = toWireError(error, services.log);
        next(Object.assign(new Error(data.message), { data }));
      },
    );
  });

  io.on('connection', (socket) => {
    const { session, expiresAt } = socket.data;
    if (session) socket.emit('session', session);
    socket.data.session = undefined;

    const expire = (): void => {
      socket.emit('problem', errorToWire(tokenExpired()));
      socket.disconnect(true);
    };
    const lifeMs = (expiresAt ?? Number.POSITIVE_INFINITY) - Date.now();
    const expiry = lifeMs < LONGEST_TIMER_MS ? setTimeout(expire, lifeMs).unref() : undefined;
    socket.on('disconnect', () => {
      clearTimeout(expiry);
      services.leave(socket);
    });

    let last: Promise<void> | undefined;
    let waiting = 0;
    socket.onAny((name: unknown, ...args: unknown[]) => {
      const acknowledge = args.at(-1);
      const respond = (reply: Reply<unknown>): void => {
        if (typeof acknowledge === 'function') acknowledge(reply);
        else if (!reply.ok) socket.emit('problem', reply.error);
      };
      if (waiting >= MAX_WAITING_REQUESTS) {
        respond({
          ok: false,
          error: { code: 'rate_limited', message: 'Too many requests are waiting on this connection.' },
        });
        return;
      }
      waiting++;
      last = (last ?? Promise.resolve())
        .then(() => handle(services, socket, String(name), typeof args[0] === 'function' ? undefined : args[0]))
        .then(
          (result) => respond({ ok: true, result }),
          (error: unknown) => respond({ ok: false, error: toWireError(error, services.log) }),
        )
        .finally(() => waiting--);
    });
  });
}

async function handle(
  { handlers, limits }: SocketServices,
  socket: ChatSocket,
  name: string,
  payload: unknown,
): Promise<unknown> {
  limits.admitRequest(socket.data.caller, socket.data.limits);
  if (!isRequestName(name)) {
    throw new FoyerError(
      'invalid_request',
      `There is no event "${name.slice(0, 64)}". The events are: ${Object.keys(requestSchemas).join(', ')}.`,
    );
  }
  const schema: z.ZodType = requestSchemas[name];
  // One name picks both the schema and the handler, which TypeScript cannot follow.
  return handlers[name](parseEvent(name, schema, payload) as never, socket.data.caller, socket);
}

function isRequestName(name: string): name is RequestName {
  return Object.hasOwn(requestSchemas, name);
}
