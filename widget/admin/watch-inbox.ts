import type { Socket } from 'socket.io-client';
import type { InboxEvent, InboxWatch } from '../../shared/admin/inbox.js';
import { type EventsFromStaff, type EventsToStaff, INBOX_NAMESPACE } from '../../shared/admin/inbox-socket.js';
import { errorToWire, FoyerError, type WireError } from '../../shared/errors.js';

const LONGEST_WAIT_MS = 5000;
const FINAL: WireError['code'][] = ['invalid_token', 'forbidden'];

/** Keeps a socket to the live inbox open. Each connection takes a new ticket, and begins with a snapshot. */
export function watchInbox(
  url: string,
  ticket: () => Promise<string>,
  listener: (event: InboxEvent) => unknown,
): InboxWatch {
  const { origin, pathname } = new URL(url);
  let socket: Socket<EventsToStaff, EventsFromStaff> | undefined;
  let followed: string | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let failures = 0;
  let transports = ['websocket', 'polling'];
  let isClosed = false;

  const hangUp = (): void => {
    clearTimeout(timer);
    socket?.off().disconnect();
  };
  const close = (): void => {
    isClosed = true;
    hangUp();
  };
  const end = (error: WireError): void => {
    close();
    listener({ type: 'closed', error });
  };
  /** The first try is at once, since a change of roles closes the socket too. */
  const retry = (): void => {
    hangUp();
    const waitMs = Math.min(250 * (2 ** failures++ - 1), LONGEST_WAIT_MS);
    timer = setTimeout(connect, waitMs * (0.5 + Math.random() / 2));
    if (failures === 1) listener({ type: 'offline' });
  };

  async function connect(): Promise<void> {
    try {
      const [{ io }, given] = await Promise.all([import('socket.io-client'), ticket()]);
      if (isClosed) return;
      socket = io(origin + INBOX_NAMESPACE, {
        path: `${pathname.replace(/\/+$/, '')}/socket.io`,
        auth: { ticket: given },
        transports,
        tryAllTransports: true,
        reconnection: false,
        forceNew: true,
      });
    } catch (error) {
      if (isClosed) return;
      return error instanceof FoyerError && FINAL.includes(error.code) ? end(errorToWire(error)) : retry();
    }
    socket.on('connect', () => {
      failures = 0;
      if (followed) socket?.emit('follow', followed);
    });
    socket.on('inbox', listener);
    socket.on('disconnect', retry);
    socket.on('connect_error', ({ data }: Error & { data?: WireError }) => {
      if (data?.code !== 'origin_not_allowed') return retry();
      if (transports[0] === 'polling') return end(data);
      // Behind a proxy, Foyer may not know its own address. In a GET a browser names the origin only if it is another.
      transports = ['polling', 'websocket'];
      retry();
    });
  }

  void connect();
  return {
    follow: (conversationId) => {
      followed = conversationId;
      if (socket?.connected) socket.emit('follow', conversationId);
    },
    close,
  };
}
