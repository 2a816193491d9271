import type { CardStatus } from './cards.js';
import type { WireError } from './errors.js';
import type { Message } from './messages.js';
import type { Session, UserAgent } from './session.js';

export interface Handoff {
  /** `missed`: nobody came in time, so the assistant is back and the customer may leave a message or an address. */
  status: 'requested' | 'active' | 'missed';
  operator?: string;
  email?: string;
  /** With `missed`: it is outside office hours. */
  closed?: true;
  /** With `closed`: when the team is next in, in ISO 8601. */
  backAt?: string;
  /** With `missed`: the customer has left a message for staff. */
  messageLeft?: true;
}

/** A member of staff has begun or stopped writing a reply. Not stored. */
export interface StaffTyping {
  conversationId: string;
  name: string;
  typing: boolean;
}

/** One stored change. Changes are numbered without gaps, and carry whole messages. */
export interface Change {
  conversationId: string;
  seq: number;
  messages: Message[];
  /** A turn is running or queued. */
  busy: boolean;
  handoff?: Handoff;
  /** How many of staff's messages and decisions the user has not seen, on any device. Absent for none. */
  unread?: number;
}

export interface Snapshot extends Change {
  /** `messages` is the latest page and replaces what the client has; otherwise it is what changed since `after`. */
  reset: boolean;
  hasOlder: boolean;
}

/** The reply being written, as it stands. Not stored. */
export interface Draft {
  conversationId: string;
  message: Message;
}

/** More text for a part of a draft. `offset` is the length of the text before it. Not stored. */
export interface Delta {
  conversationId: string;
  messageId: string;
  partId: string;
  offset: number;
  text: string;
}

export interface ListedConversation {
  id: string;
  title: string;
  /** ISO 8601. */
  updatedAt: string;
  /** How many of staff's messages and decisions the user has not seen. Absent for none. */
  unread?: number;
}

/** The answer of `POST /tenants/:tenant/unread`. */
export interface Unread {
  /** Those with messages or decisions from staff that the user has not seen, the newest first. `seq` brought the last one. */
  conversations: { id: string; count: number; seq: number }[];
  /** The last one of the first. */
  latest?: Pick<Message, 'id' | 'author' | 'parts'>;
  /** Something is unread or with staff, so it is worth asking again. */
  awaited: boolean;
}

/** The server's sign-in window for a connect card ended without a connection. */
export interface ConnectFailure {
  conversationId: string;
  cardId: string;
  reason: 'denied' | 'failed';
}

export interface Responses {
  'conversation:open': Snapshot;
  'conversation:older': { messages: Message[]; hasOlder: boolean };
  'conversation:list': { conversations: ListedConversation[]; next?: string };
  'conversation:delete': null;
  'conversation:read': null;
  'message:send': { seq: number };
  'message:feedback': { seq: number };
  /** `status` is the card's first answer, which may not be this one. */
  'card:answer': { seq: number; status: CardStatus };
  /** Single use. Post it as the form field `ticket` to `path`, under the server's address, in a new window. */
  'card:ticket': { path: string; ticket: string };
  /** Only the page load that is `granted` may run the call. */
  'page:take': { granted: boolean };
  'page:answer': { seq: number };
  /** Absent where the chat cannot go along. */
  'page:pass': { pass?: string };
  'turn:stop': { seq: number };
  'turn:retry': { seq: number };
  /** A short-lived path under the server's address: GET it for `fileId`, or with no `fileId` POST a file to it. */
  'file:ticket': { path: string };
  'agent:list': { agents: UserAgent[] };
  'agent:disconnect': null;
  'agent:uninstall': null;
  'handoff:request': { seq: number };
  'handoff:cancel': { seq: number };
  'handoff:email': { seq: number };
  'handoff:message': { seq: number };
  typing: null;
}

export type Reply<Result> = { ok: true; result: Result } | { ok: false; error: WireError };

export interface ServerEvents {
  session: (session: Session) => void;
  change: (change: Change) => void;
  draft: (draft: Draft) => void;
  delta: (delta: Delta) => void;
  /** The conversation has reached this number by a change that was not sent here: ask for the rest. */
  behind: (event: { conversationId: string; seq: number }) => void;
  deleted: (event: { conversationId: string }) => void;
  typing: (event: StaffTyping) => void;
  'connect:failed': (failure: ConnectFailure) => void;
  /** Why the server is about to close this socket, or what was wrong with an event that asked for no reply. */
  problem: (error: WireError) => void;
}
