import { FoyerError } from '../../shared/errors.js';
import { Chat, type SendOptions } from '../client/chat.js';
import { randomId } from '../client/random-id.js';
import { storageKey } from '../loader/tenure.js';
import { Desk } from './desk.js';
import { Memory } from './memory.js';
import { Pigeonhole } from './pigeonhole.js';
import { type Presence, presenceOf, UNKNOWN } from './presence.js';
import { recorderOf } from './recorder.js';
import { type Stance, stanceIn } from './stance.js';

/** How long a page whose user was signed in gets to say so again, before the chat goes on as a visitor. */
const IDENTIFY_GRACE_MS = 1500;
/** How long the tab in which a message was written has to send it, before this one does. */
const WRITER_FIRST_MS = 1500;

export interface VisitListener {
  changed(): void;
  /** Someone else has the chat now, or after a logout nobody. */
  switched(): void;
  failed(error: FoyerError): void;
}

/** One chat on the page, for whoever is present. Each person gets a `Chat` of their own, so nothing carries over. */
export class Visit {
  chat: Chat | undefined;
  memory: Memory;
  readonly presence: Presence;
  readonly tab: Stance;
  readonly pigeonhole: Pigeonhole = new Pigeonhole(
    this,
    (awaited) => {
      if (!this.#user) return this.memory.browser.read().anonymousToken;
      return this.presence.recentToken || (awaited ? this.presence.token() : '');
    },
    () => this.listener.changed(),
  );
  #user = '';
  #source: Presence['source'];
  /** The token of the visitor who was chatting when the user last signed in. */
  #visitor = '';
  #wanted = false;
  /** This browser had no visitor when this person came. */
  #wasNew = false;
  /** The customer is leaving the open conversation. */
  #leaving = false;
  #grace: Promise<void> | undefined;
  #endGrace: (() => void) | undefined;
  #unlisten: (() => void)[] = [];
  readonly #life = new AbortController();

  constructor(
    readonly server: string,
    readonly tenant: string,
    private readonly seat: string,
    private readonly listener: VisitListener,
  ) {
    const presence = presenceOf(storageKey(server, tenant));
    presence.check();
    this.presence = presence;
    this.tab = stanceIn(presence.key);
    this.memory = new Memory(presence, seat);
    this.#take();
    presence.listeners.add(this.#follow);
    addEventListener('storage', ({ key }) => this.#stored(key), this.#life);
    const returned = (): void => {
      void this.pigeonhole.check();
      listener.changed();
    };
    addEventListener('visibilitychange', returned, this.#life);
    void this.pigeonhole.check();
    const { place, draft } = this.memory.userDesk;
    if (!presence.user && (place.read().conversationId || draft)) {
      this.#grace = new Promise<void>((resolve) => {
        this.#endGrace = () => {
          this.#grace = undefined;
          resolve();
        };
        setTimeout(this.#endGrace, IDENTIFY_GRACE_MS);
      });
    }
  }

  /** Until the server names an unknown user, what they type is kept as a visitor's, and the last user's desk is left alone. */
  get #known(): string {
    return this.#user === UNKNOWN ? '' : this.#user;
  }

  get desk(): Desk {
    return this.#known ? this.memory.userDesk : this.memory.visitorDesk;
  }

  /** A message waits to be sent, or a reply may be waiting, so it is worth connecting while closed. */
  get hasBusiness(): boolean {
    const { listenUntil, user, anonymousToken } = this.memory.browser.read();
    // A visitor's conversations move only at a connection, and after a logout it would be too late.
    if (this.#known && anonymousToken && listenUntil) return true;
    const letters = [this.desk, this.memory.visitorDesk].flatMap((desk) => desk.letters.values());
    return (listenUntil > Date.now() && user === this.#user) || letters.some(({ refused }) => !refused);
  }

  /** A visitor with no token has no conversation to wait for. */
  get isNewcomer(): boolean {
    return !this.#user && !this.presence.pending && !this.#grace && this.#wasNew;
  }

  /** Nothing is connected before the first call. It rejects if whoever asked has left before the chat is there. */
  async connect(): Promise<Chat> {
    const { presence } = this;
    const { turn } = presence;
    this.#wanted = true;
    presence.check();
    // A function that never answers must not hold up the person who comes after.
    for (let wait = presence.pending ?? this.#grace; wait; wait = presence.pending ?? this.#grace)
      await presence.changeOr(wait);
    if (this.#life.signal.aborted || turn < presence.since) throw new FoyerError('closed', 'This chat was closed.');
    presence.begin();
    return this.chat ?? this.#open();
  }

  /** Connects in the background, for whoever is there by then. */
  wake(): void {
    this.connect().catch(() => {});
  }

  /** Starts again after the server refused this client. */
  reconnect(): void {
    this.#close();
    this.wake();
  }

  /** The message is kept from this moment, though the page may not yet know who wrote it. */
  async send(text: string, { context, files = [] }: SendOptions): Promise<void> {
    const { presence } = this;
    const { turn } = presence;
    const id = randomId();
    const { letters } = this.memory.visitorDesk;
    const waits = !this.chat || presence.pending;
    const place = this.chat?.place ?? { conversationId: '' };
    if (waits) letters.set(id, { id, text, context, files, ...place, writtenAt: Date.now() });
    const chat = await this.connect();
    if (waits) letters.delete(id);
    const { memory } = this;
    const unnamed = this.#user === UNKNOWN;
    try {
      await chat.send(text, { id, context, files });
    } catch (error) {
      // Its writer has turned out not to be the last user, whose things have been removed.
      if (unnamed && memory !== this.memory && turn >= presence.since) return this.send(text, { context });
      // A chat that the server has closed leaves its messages for the next.
      if (chat.connection !== 'closed') throw error;
    }
  }

  /** Goes to a conversation, or to a new one. Each keeps its own draft. */
  async open(conversationId?: string): Promise<void> {
    const chat = await this.connect();
    this.#leaving = true;
    const opened = conversationId ? chat.open(conversationId) : chat.newConversation();
    this.#leaving = false;
    await opened;
  }

  async erase(conversationId: string): Promise<void> {
    const chat = await this.connect();
    const { desk } = this;
    const wasOpen = conversationId === chat.conversationId;
    await chat.deleteConversation(conversationId);
    desk.forget(conversationId);
    this.pigeonhole.take(conversationId);
    // The draft has followed the customer into the next conversation.
    if (wasOpen) desk.draft = '';
  }

  /** Puts a refused message back in the composer. */
  edit(messageId: string): void {
    const letter = this.desk.letters.get(messageId);
    if (letter?.refused) this.desk.takeBack(letter);
    this.chat?.discard(messageId);
  }

  end(): void {
    this.#life.abort();
    this.pigeonhole.empty();
    this.presence.listeners.delete(this.#follow);
    this.#close();
  }

  #take(): void {
    const { user, source } = this.presence;
    this.#user = user;
    this.#source = source;
    const { anonymousToken } = this.memory.browser.read();
    this.#visitor = user && anonymousToken;
    this.#wasNew = !anonymousToken;
    const { visitorDesk, userDesk } = this.memory;
    Desk.openEarlier?.(this.presence.key, '', visitorDesk);
    if (!this.#known) return;
    Desk.openEarlier?.(this.presence.key, user, userDesk);
    visitorDesk.moveTo(userDesk);
  }

  readonly #follow = (): void => {
    const { scope, user, source, borrowed } = this.presence;
    const [before, visitor, renewed] = [this.#user, this.#visitor, source !== this.#source];
    const ended = scope !== this.memory.scope;
    const left = ended || (user !== before && (!!this.#known || !user));
    if (ended || user !== before) this.#close();
    if (ended) this.memory = new Memory(this.presence, this.seat);
    if (ended || user) this.#endGrace?.();
    this.#take();
    if (ended || user !== before) {
      this.pigeonhole.empty();
      void this.pigeonhole.check();
    }
    const refused = this.chat?.connection === 'closed';
    if ((this.#visitor && this.#visitor !== visitor) || (renewed && refused)) this.#close();
    else if (renewed && !borrowed) this.chat?.identify(this.presence.token).catch(() => {});
    this.chat?.refresh();
    if (this.#wanted) this.wake();
    if (left) this.listener.switched();
    this.listener.changed();
  };

  #stored(key: string | null): void {
    if (!key?.startsWith(this.desk.letters.prefix)) return;
    setTimeout(() => (this.chat ? this.chat.refresh() : this.listener.changed()), WRITER_FIRST_MS);
  }

  #open(): Chat {
    const { presence, memory, desk } = this;
    const { seed } = presence.tenure;
    memory.stamp(seed);
    const visitor = this.#user ? this.#visitor : memory.visitorToken(seed);
    const options = {
      url: this.server,
      tenant: this.tenant,
      token: this.#user ? presence.token : undefined,
      anonymousToken: visitor || undefined,
      nextVisitor: memory.seedAfter(seed, 1),
      ...desk.resume(),
    };
    const chat = new Chat(options, desk.letters);
    this.chat = chat;
    const record = recorderOf(chat, { memory, desk, pigeonhole: this.pigeonhole, visitor, user: this.#known });
    const changed = (): void => {
      record(this.#leaving);
      this.listener.changed();
    };
    this.#unlisten = [chat.on('change', changed), chat.on('error', (error) => this.listener.failed(error))];
    changed();
    return chat;
  }

  #close(): void {
    for (const unlisten of this.#unlisten.splice(0)) unlisten();
    this.chat?.close();
    this.chat = undefined;
  }
}
