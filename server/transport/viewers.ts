import type { Typist } from '../../shared/admin/inbox.js';
import type { ConnectFailure, Delta, Draft } from '../../shared/events.js';
import type { Audience } from '../assistant/turns/turn-run.js';
import { changeOf, isBusy } from '../conversations/conversation.js';
import type { Commit } from '../conversations/conversations.js';
import type { LastChanges } from '../conversations/reading.js';
import type { Notice, Relay } from './relay.js';
import type { ChatServer, ChatSocket } from './socket.js';

interface Room {
  sockets: Set<ChatSocket>;
  /** The last change that its sockets have been told of, and whether more are expected. */
  seq: number;
  busy: boolean;
}

/** The owner of the turns that run on this process. */
interface Runner {
  refresh(conversationId: string): Promise<void>;
  publish(conversationId: string): boolean;
}

/** Who is following which conversation, here and on other processes, and what each of them is sent. */
export class Viewers implements Audience {
  readonly #io: ChatServer;
  readonly #relay: Relay;
  readonly #rooms = new Map<string, Room>();
  /** Conversations whose running reply has a viewer on another process. Only these drafts cross the adapter. */
  readonly #watched = new Set<string>();
  readonly #listeners: ((notice: Notice) => void)[] = [];
  #runner: Runner | undefined;

  constructor(io: ChatServer, relay: Relay) {
    this.#io = io;
    this.#relay = relay;
    relay.onNotice((notice) => this.#hear(notice));
  }

  serve(runner: Runner): void {
    this.#runner = runner;
  }

  /** Hears what is announced here, and what other processes tell. */
  onNotice(listener: (notice: Notice) => void): void {
    this.#listeners.push(listener);
  }

  follow(socket: ChatSocket, conversationId: string): void {
    this.leave(socket);
    if (socket.disconnected) return;
    const room = this.#rooms.get(conversationId) ?? { sockets: new Set(), seq: 0, busy: false };
    this.#rooms.set(conversationId, room);
    room.sockets.add(socket);
    socket.data.conversationId = conversationId;
  }

  /** A socket has its snapshot. If a reply is being written, here or elsewhere, it gets the draft next. */
  caughtUp(conversationId: string, seq: number, busy: boolean): void {
    const room = this.#rooms.get(conversationId);
    this.#behind(conversationId, seq);
    // If the snapshot was older than what the room knows, the next check tells its socket so.
    if (room) Object.assign(room, { seq, busy: busy || seq < room.seq });
    if (busy && !this.#runner?.publish(conversationId)) this.#relay.tell({ type: 'watching', conversationId });
  }

  /** By a socket of this process. */
  isFollowed(conversationId: string): boolean {
    return this.#rooms.has(conversationId);
  }

  leave(socket: ChatSocket): void {
    const { conversationId = '' } = socket.data;
    const room = this.#rooms.get(conversationId);
    room?.sockets.delete(socket);
    if (room?.sockets.size === 0) this.#rooms.delete(conversationId);
    socket.data.conversationId = undefined;
  }

  committed({ conversation, changed }: Commit): void {
    if (!changed) return;
    const { id, seq, lease } = conversation;
    const room = this.#rooms.get(id);
    const change = changeOf(conversation, changed);
    for (const socket of this.#socketsOf(id, conversation.userId)) socket.emit('change', change);
    if (room) Object.assign(room, { seq, busy: isBusy(conversation) });
    this.#relay.tell({ type: 'changed', conversationId: id, seq });
    if (!lease) this.#watched.delete(id);
    // The write may have fed a turn that another process owns. Its own lease is known here only after the write.
    else if (room && this.#relay.isShared)
      setImmediate(() => this.#runner?.publish(id) || this.#relay.tell({ type: 'watching', conversationId: id }));
  }

  draft(draft: Draft, userId: string): void {
    for (const socket of this.#socketsOf(draft.conversationId, userId)) socket.emit('draft', draft);
    if (this.#watched.has(draft.conversationId)) this.#relay.tell({ type: 'draft', draft, userId });
  }

  delta(delta: Delta, userId: string): void {
    for (const socket of this.#socketsOf(delta.conversationId, userId)) socket.emit('delta', delta);
    if (this.#watched.has(delta.conversationId)) this.#relay.tell({ type: 'delta', delta, userId });
  }

  /** Acts on a notice here and on every other process. */
  announce(notice: Extract<Notice, { type: 'deleted' | 'connect:failed' | 'dismissed' | 'typing' | 'inbox' }>): void {
    this.#hear(notice);
    this.#relay.tell(notice);
  }

  /** Finds changes that no notice told of, as when their writer died. `busyOnly` looks only where one is expected. */
  async reconcile(lastChanges: (ids: string[]) => Promise<LastChanges>, busyOnly: boolean): Promise<void> {
    const ids = [...this.#rooms].flatMap(([id, { busy }]) => (busy || !busyOnly ? [id] : []));
    if (ids.length === 0) return;
    const latest = await lastChanges(ids);
    for (const conversationId of ids) {
      const stored = latest.get(conversationId);
      if (!stored) {
        this.#hear({ type: 'deleted', conversationId });
        continue;
      }
      // Such a socket is a visitor's who has signed in elsewhere.
      for (const socket of this.#socketsOf(conversationId)) {
        if (socket.data.caller.user.id !== stored.userId) socket.disconnect(true);
      }
      this.#behind(conversationId, stored.seq);
    }
  }

  #hear(notice: Notice): void {
    for (const listener of this.#listeners) listener(notice);
    if (notice.type === 'changed') {
      this.#behind(notice.conversationId, notice.seq);
      void this.#runner?.refresh(notice.conversationId);
    } else if (notice.type === 'deleted') {
      const { conversationId } = notice;
      for (const socket of this.#socketsOf(conversationId)) {
        socket.emit('deleted', { conversationId });
        this.leave(socket);
      }
      this.#watched.delete(conversationId);
      void this.#runner?.refresh(conversationId);
    } else if (notice.type === 'watching') {
      this.#watched.add(notice.conversationId);
      if (!this.#runner?.publish(notice.conversationId)) this.#watched.delete(notice.conversationId);
    } else if (notice.type === 'draft') {
      for (const socket of this.#socketsOf(notice.draft.conversationId, notice.userId))
        socket.emit('draft', notice.draft);
    } else if (notice.type === 'delta') {
      for (const socket of this.#socketsOf(notice.delta.conversationId, notice.userId))
        socket.emit('delta', notice.delta);
    } else if (notice.type === 'connect:failed') this.#connectFailed(notice.failure);
    else if (notice.type === 'typing') this.#typing(notice.typist, notice.userId);
    else if (notice.type === 'dismissed') this.#dismiss(notice.tenant, notice.userId);
  }

  #behind(conversationId: string, seq: number): void {
    const room = this.#rooms.get(conversationId);
    if (!room || seq <= room.seq) return;
    room.seq = seq;
    for (const socket of room.sockets) socket.emit('behind', { conversationId, seq });
  }

  #typing({ conversationId, role, name = '', typing, note }: Typist, userId: string): void {
    if (role !== 'operator' || note) return;
    for (const socket of this.#socketsOf(conversationId, userId))
      socket.emit('typing', { conversationId, name, typing });
  }

  #connectFailed(failure: ConnectFailure): void {
    for (const socket of this.#socketsOf(failure.conversationId)) socket.emit('connect:failed', failure);
  }

  /** Closes the sockets of one user, or of a whole tenant. Each client then asks to be admitted again. */
  #dismiss(tenant: string, userId: string | undefined): void {
    for (const socket of [...this.#io.of('/').sockets.values()]) {
      const { caller } = socket.data;
      if (caller.tenant === tenant && (userId === undefined || caller.user.id === userId)) socket.disconnect(true);
    }
  }

  /** Content goes only to `userId`: a conversation can pass to another user while a socket follows it. */
  #socketsOf(conversationId: string, userId?: string): ChatSocket[] {
    const sockets = [...(this.#rooms.get(conversationId)?.sockets ?? [])];
    return sockets.filter(({ data }) => userId === undefined || data.caller.user.id === userId);
  }
}
