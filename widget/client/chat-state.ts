import { FoyerError } from '../../shared/errors.js';
import type { ConnectFailure, Handoff, Responses } from '../../shared/events.js';
import type { Message } from '../../shared/messages.js';
import type { PageOffer, Request, RequestName } from '../../shared/requests.js';
import type { Session, TokenSource } from '../../shared/session.js';
import { Emitter } from './emitter.js';
import { Follower, type Place, type Target } from './follower.js';
import { type ConnectionStatus, Link } from './link.js';
import { type LetterStore, Outbox } from './outbox.js';
import { Typing } from './typing.js';

export interface ChatOptions extends Target {
  /** The server's address, with its path prefix if it has one. */
  url: string;
  tenant: string;
  /** A signed user's token, or `chat.token` from an earlier visit. Default: a new anonymous visitor. */
  token?: TokenSource;
  /** A kept visitor's token. With `token`, that visitor's conversations move to the user; alone, it is used if still good. */
  anonymousToken?: string;
}

/** What a chat reports. `Source` is the chat itself. */
export interface EventsOf<Source> {
  /** Anything that a property of the chat shows has changed. */
  change: Source;
  error: FoyerError;
  'connect:failed': ConnectFailure;
}

type InConversation = {
  [Name in RequestName]: Request<Name> extends { conversationId: string } ? Name : never;
}[RequestName];

/** The half of a `Chat` that shows the connection and the open conversation, and keeps them up to date. */
export abstract class ChatState<Source> extends Emitter<EventsOf<Source>> {
  /** Set by whoever knows the page. @internal */
  runner?: Promise<{ offer(): Promise<PageOffer | undefined> } | undefined>;
  readonly #url: string;
  /** @internal */
  readonly link: Link;
  /** @internal */
  protected readonly follower: Follower;
  /** @internal */
  protected readonly outbox: Outbox;
  /** @internal */
  protected readonly typists: Typing;
  /** Goes up when one user gives way to another. */
  #person = 0;

  /** @internal */
  constructor(options: ChatOptions, letters?: LetterStore) {
    super();
    this.#url = options.url.replace(/\/+$/, '');
    const changed = (): void => {
      this.outbox.update();
      this.changed();
    };
    this.link = new Link(options, {
      admitted: (moved) => {
        // A visitor's empty conversation gives way to the user's latest.
        if (moved && this.conversationId && this.messages.length === 0) this.follower.follow({});
        else this.follower.sync();
        this.outbox.reload();
      },
      left: (reason) => {
        this.#person++;
        this.outbox.abandon(reason);
        this.follower.follow({});
      },
      connectionChanged: changed,
      failed: (error) => this.emit('error', error),
    });
    this.follower = new Follower(this.link, options, (error) => {
      if (error) this.emit('error', error);
      changed();
    });
    const host = {
      ready: () => this.ready(),
      page: () => this.#page(),
      reach: (conversationId: string, seq: number) => this.#reach(conversationId, seq),
      changed: () => this.changed(),
    };
    this.outbox = new Outbox(this.link, this.follower, host, letters);
    this.typists = new Typing(this.link, this.follower, host.changed);
    this.link.socket.on('connect:failed', (failure) => this.emit('connect:failed', failure));
  }

  get messages(): Message[] {
    return this.follower.transcript.messages;
  }
  /** A message is on its way, or a turn is running or queued. */
  get busy(): boolean {
    return this.follower.transcript.busy || this.follower.transcript.sending;
  }
  get hasOlder(): boolean {
    return this.follower.transcript.hasOlder;
  }
  get handoff(): Handoff | undefined {
    return this.follower.transcript.handoff;
  }
  /** The name of the member of staff who is writing a reply. */
  get staffTyping(): string | undefined {
    return this.typists.staff;
  }
  /** How many of staff's messages and decisions in this conversation have come since the last `markRead`, on any device. */
  get unread(): number {
    return this.follower.transcript.unread;
  }
  /** Empty until the conversation has loaded. */
  get conversationId(): string {
    return this.follower.conversationId ?? '';
  }
  /** Where a message would go now. Unlike `conversationId`, it is known offline. @internal */
  get place(): Place {
    return this.follower.place;
  }
  get connection(): ConnectionStatus {
    return this.link.connection;
  }
  /** Why the chat is offline or closed. */
  get error(): FoyerError | undefined {
    return this.link.error;
  }
  get session(): Session | undefined {
    return this.link.session;
  }
  get token(): string | undefined {
    return this.link.token;
  }

  /** Resolves once connected and up to date. */
  ready(): Promise<void> {
    return this.#until(() => true);
  }

  /** Resolves once the turn has ended, or waits on a card. */
  idle(): Promise<void> {
    return this.#until(() => !this.busy);
  }

  close(): void {
    this.follower.stop();
    this.link.close();
  }

  /** @internal */
  protected abstract changed(): void;

  /** Makes a request about the open conversation, and resolves when `messages` shows what it changed. @internal */
  protected async ask<Name extends InConversation>(
    name: Name,
    request: Omit<Request<Name>, 'conversationId'>,
    asked = this.place.conversationId,
  ): Promise<Responses[Name]> {
    const person = this.#person;
    if (!this.conversationId) await this.ready();
    const conversationId = asked || this.conversationId;
    const page = await this.#page(person, /^(card:answer|turn:retry)$/.test(name));
    // Putting back the one key that was left out gives the whole request.
    const result = await this.link.request(name, { ...request, conversationId, page } as Request<Name>);
    if (result && 'seq' in result) await this.#reach(conversationId, result.seq);
    return result;
  }

  /** What goes with a request by which the customer acts. It throws if `person` has left meanwhile. */
  async #page(person = this.#person, acts = true): Promise<PageOffer | undefined> {
    const page = acts ? await (await this.runner)?.offer() : undefined;
    if (person !== this.#person) throw new FoyerError('closed', 'Another user has taken over this chat.');
    return page;
  }

  async #reach(conversationId: string, seq: number): Promise<void> {
    const reached = (): boolean => conversationId !== this.conversationId || this.follower.transcript.seq >= seq;
    if (reached()) return;
    if (!this.follower.syncing) this.follower.sync();
    // The change is stored even if this chat closes before it hears of it.
    await this.#until(reached).catch(() => {});
  }

  #until(holds: () => boolean): Promise<void> {
    return new Promise((resolve, reject) => {
      const check = (): void => {
        if (this.connection === 'closed') reject(this.error);
        else if (this.connection === 'online' && !this.follower.syncing && holds()) resolve();
        else return;
        this.off('change', check);
      };
      this.on('change', check);
      check();
    });
  }

  /** @internal */
  protected address(path: string): string {
    return `${this.#url}/${path.replace(/^\//, '')}`;
  }
}
