import type { IncomingHttpHeaders } from 'node:http';
import type { Logger } from 'pino';
import type { Namespace } from 'socket.io';
import type { Principal } from '../../shared/admin/access.js';
import { type EventsFromStaff, type EventsToStaff, INBOX_NAMESPACE } from '../../shared/admin/inbox-socket.js';
import { may } from '../../shared/admin/roles.js';
import { FoyerError } from '../../shared/errors.js';
import type { Sessions } from '../management/admin/sessions.js';
import type { Reach } from '../management/inbox/entries.js';
import type { InboxFeed } from '../management/inbox/feed.js';
import type { ChatServer } from './socket.js';
import { toWireError } from './wire-error.js';

const MAX_ID_CHARS = 200;

interface InboxSocketServices {
  sessions: Pick<Sessions, 'follow'>;
  feed: Pick<InboxFeed, 'watch'>;
  isOwnOrigin(origin: string): boolean;
  log: Logger;
}

type InboxNamespace = Namespace<EventsFromStaff, EventsToStaff, object, { reach: Reach; stop(): void }>;

/** The live inbox. It only tells: whatever staff do goes through the admin API, and its roles. */
export function serveInboxSockets(io: ChatServer, { sessions, feed, isOwnOrigin, log }: InboxSocketServices): void {
  // A server's type names one set of events for all of its namespaces.
  const namespace = io.of(INBOX_NAMESPACE) as unknown as InboxNamespace;

  namespace.use(async (socket, next) => {
    try {
      checkOrigin(socket.handshake.headers, isOwnOrigin);
      // Closing the connection also stops a socket that has yet to be admitted.
      const cut = (): void => void (socket.connected ? socket.disconnect(true) : socket.conn.close());
      const { principal, stop } = await sessions.follow(socket.handshake.auth.ticket, cut);
      socket.data = { reach: reachOf(principal), stop };
      if (socket.conn.readyState === 'open') socket.conn.once('close', stop);
      else stop();
      next();
    } catch (error) {
      const data = toWireError(error, log);
      next(Object.assign(new Error(data.message), { data }));
    }
  });

  namespace.on('connection', (socket) => {
    const watch = feed.watch(socket.data.reach, (event) => socket.emit('inbox', event));
    socket.on('follow', (id) => watch.follow(typeof id === 'string' && id.length <= MAX_ID_CHARS ? id : undefined));
    socket.on('disconnect', () => {
      watch.close();
      socket.data.stop();
    });
  });
}

function reachOf(principal: Principal): Reach {
  if (principal.scope === 'admin') return 'all';
  const tenants = principal.scope === 'tenant' ? [principal.tenant] : Object.keys(principal.roles);
  return tenants.filter((tenant) => may(principal, 'tenant.inbox.list', tenant));
}

/** A program sends no origin. A page must be one that Foyer served, since CORS does not guard a WebSocket. */
function checkOrigin(headers: IncomingHttpHeaders, isOwnOrigin: (origin: string) => boolean): void {
  const { origin } = headers;
  if (origin === undefined || isOwnOrigin(origin)) return;
  if (URL.canParse(origin) && new URL(origin).host === headers.host) return;
  throw new FoyerError(
    'origin_not_allowed',
    `The live inbox serves only Foyer's own pages, and not ${origin}. If that is Foyer's address, set "publicUrl" to it.`,
  );
}
