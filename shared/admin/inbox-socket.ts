import type { InboxEvent } from './inbox.js';

/** The Socket.IO namespace of the live inbox. Its handshake is `{ ticket }`, from `session.ticket`. */
export const INBOX_NAMESPACE = '/inbox';

export interface EventsToStaff {
  inbox: (event: InboxEvent) => void;
}

export interface EventsFromStaff {
  follow: (conversationId: unknown) => void;
}
