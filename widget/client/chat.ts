import type { CardAnswer, CardStatus } from '../../shared/cards.js';
import { FoyerError } from '../../shared/errors.js';
import type { ConnectFailure, Handoff, ListedConversation, Responses } from '../../shared/events.js';
import type { Feedback, FilePart, Message } from '../../shared/messages.js';
import type { PageContext, PageOffer, Request, RequestName } from '../../shared/requests.js';
import type { Session, TokenSource, UserAgent } from '../../shared/session.js';
import { Emitter } from './emitter.js';
import { Follower, type Place, type Target } from './follower.js';
import { type ConnectionStatus, Link } from './link.js';
import { type LetterStore, Outbox } from './outbox.js';
import { addTool, type PageTool } from './page-tool.js';
import { postFile } from './post-file.js';
import { randomId } from './random-id.js';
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

export interface SendOptions {
  /** Sending one id twice stores one message. Default: a random one. */
  id?: string;
  /** In a browser, `timeZone` and `locale` default to the browser's. */
  context?: PageContext;
  /** From `upload`. */
  files?: FilePart[];
}

/** Outside a browser, the process's own zone and language say nothing about the customer. */
function localised(context: PageContext | undefined): PageContext | undefined {
  if (typeof document === 'undefined') return context;
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  return { timeZone, locale: navigator.language.slice(0, 35), ...context };
}

export interface ChatEvents {
  /** Anything that a property of the chat shows has changed. */
  change: Chat;
  error: FoyerError;
  'connect:failed': ConnectFailure;
}

const UPLOAD_ATTEMPTS = 3;

type InConversation = {
  [Name in RequestName]: Request<Name> extends { conversationId: string } ? Name : never;
}[RequestName];

/** One user's chat with one tenant. It connects in the background, and its methods wait while it is offline. */
export class Chat extends Emitter<ChatEvents> {
  /** @internal */
  readonly tools = new Set<PageTool>();
  /** Set by whoever knows the page. @internal */
  runner?: Promise<{ offer(): Promise<PageOffer | undefined> } | undefined>;
  readonly #url: string;
  readonly #link: Link;
  readonly #follower: Follower;
  readonly #outbox: Outbox;
  readonly #typing: Typing;
  /** Goes up when one user gives way to another. */
  #person = 0;
  /** Goes up when another conversation is asked for. */
  #openings = 0;

  /** @internal */
  constructor(options: ChatOptions, letters?: LetterStore) {
    super();
    this.#url = options.url.replace(/\/+$/, '');
    const changed = (): void => {
      this.#outbox.update();
      this.emit('change', this);
    };
    this.#link = new Link(options, {
      admitted: (moved) => {
        // A visitor's empty conversation gives way to the user's latest.
        if (moved && this.conversationId && this.messages.length === 0) this.#follower.follow({});
        else this.#follower.sync();
        this.#outbox.reload();
      },
      left: (reason) => {
        this.#person++;
        this.#outbox.abandon(reason);
        this.#follower.follow({});
      },
      connectionChanged: changed,
      failed: (error) => this.emit('error', error),
    });
    this.#follower = new Follower(this.#link, options, (error) => {
      if (error) this.emit('error', error);
      changed();
    });
    const host = {
      ready: () => this.ready(),
      page: () => this.#page(),
      reach: (conversationId: string, seq: number) => this.#reach(conversationId, seq),
      changed: () => this.emit('change', this),
    };
    this.#outbox = new Outbox(this.#link, this.#follower, host, letters);
    this.#typing = new Typing(this.#link, this.#follower, host.changed);
    this.#link.socket.on('connect:failed', (failure) => this.emit('connect:failed', failure));
  }

  get messages(): Message[] {
    return this.#follower.transcript.messages;
  }
  /** A message is on its way, or a turn is running or queued. */
  get busy(): boolean {
    return this.#follower.transcript.busy || this.#follower.transcript.sending;
  }
  get hasOlder(): boolean {
    return this.#follower.transcript.hasOlder;
  }
  get handoff(): Handoff | undefined {
    return this.#follower.transcript.handoff;
  }
  /** The name of the member of staff who is writing a reply. */
  get staffTyping(): string | undefined {
    return this.#typing.staff;
  }
  /** How many of staff's messages and decisions in this conversation have come since the last `markRead`, on any device. */
  get unread(): number {
    return this.#follower.transcript.unread;
  }
  /** Empty until the conversation has loaded. */
  get conversationId(): string {
    return this.#follower.conversationId ?? '';
  }
  /** Where a message would go now. Unlike `conversationId`, it is known offline. @internal */
  get place(): Place {
    return this.#follower.place;
  }
  get connection(): ConnectionStatus {
    return this.#link.connection;
  }
  /** Why the chat is offline or closed. */
  get error(): FoyerError | undefined {
    return this.#link.error;
  }
  get session(): Session | undefined {
    return this.#link.session;
  }
  get token(): string | undefined {
    return this.#link.token;
  }

  /** @internal */
  get link(): Link {
    return this.#link;
  }

  /** Supplies the function of one of the tenant's `page_tools`. Returns a function that takes it away again. */
  tool<Arguments>(tool: PageTool<Arguments>): () => void {
    return addTool(this.tools, tool);
  }

  /** Resolves once connected and up to date. */
  ready(): Promise<void> {
    return this.#until(() => true);
  }

  /** Resolves once the turn has ended, or waits on a card. */
  idle(): Promise<void> {
    return this.#until(() => !this.busy);
  }

  /** Resolves once stored. If the server refuses it, the message stays in `messages` as `unsent`. */
  send(text: string, { id = randomId(), context, files = [] }: SendOptions = {}): Promise<void> {
    return this.#outbox.post({ id, text, context: localised(context), files });
  }

  /** Presses a follow-up button of an `actions` part. */
  async act(messageId: string, partId: string, index: number, context?: PageContext): Promise<void> {
    const part = this.messages.find(({ id }) => id === messageId)?.parts.find(({ id }) => id === partId);
    const action = part?.type === 'actions' ? part.actions[index] : undefined;
    if (!action) throw new FoyerError('not_found', 'There is no such action in this conversation.');
    if ('message' in action) return this.send(action.message, { context });
    const pressed = { messageId, partId, index };
    return this.#outbox.post({
      id: randomId(),
      text: action.label,
      context: localised(context),
      action: pressed,
      files: [],
    });
  }

  /** Tries an `unsent` message again. */
  resend(messageId: string): Promise<void> {
    return this.#outbox.resend(messageId);
  }

  /** Forgets an `unsent` message. */
  discard(messageId: string): void {
    this.#outbox.discard(messageId);
    this.emit('change', this);
  }

  /** Takes up what another chat has put in the store of unsent messages that they share. */
  refresh(): void {
    this.#outbox.reload();
    this.emit('change', this);
  }

  /** Resolves, once stored, to the card's status. A card keeps its first answer. */
  async answer(cardId: string, { accept, values }: CardAnswer): Promise<CardStatus> {
    return (await this.#ask('card:answer', { cardId, accept, values })).status;
  }

  /** For an `oauth2` connect card: post `ticket` as a form field to `url`, in a new window. */
  async connectTicket(cardId: string): Promise<{ url: string; ticket: string }> {
    const { path, ticket } = await this.#ask('card:ticket', { cardId });
    return { url: this.#address(path), ticket };
  }

  async stop(): Promise<void> {
    // The request may be sent again after a reconnect, when the next reply has begun.
    const working = this.messages.findLast(({ status }) => status === 'working');
    await this.#ask('turn:stop', { upTo: working?.position });
  }

  /** Runs the failed steps of a reply again. Default: the last reply. */
  async retry(messageId = this.messages.at(-1)?.id ?? ''): Promise<void> {
    await this.#ask('turn:retry', { messageId });
  }

  /** A rating with no `comment` keeps the earlier comment, and an empty one removes it. `null` removes both. */
  async feedback(messageId: string, feedback: Feedback | null): Promise<void> {
    await this.#ask('message:feedback', { messageId, feedback });
  }

  async upload(file: Blob, name: string): Promise<FilePart> {
    const { conversationId } = this.place;
    for (let attempt = 1; ; attempt++) {
      // Asking for a ticket waits out a lost connection.
      const { path } = await this.#ask('file:ticket', {}, conversationId);
      try {
        return await postFile(this.#address(path), file, name);
      } catch (error) {
        if ((error as FoyerError).code !== 'unreachable' || attempt === UPLOAD_ATTEMPTS) throw error;
      }
    }
  }

  /** A short-lived address from which an attachment downloads. */
  async fileUrl(fileId: string): Promise<string> {
    return this.#address((await this.#ask('file:ticket', { fileId })).path);
  }

  async requestHandoff(): Promise<void> {
    await this.#ask('handoff:request', {});
  }

  /** Stops waiting for a person. The assistant then answers what was written meanwhile. */
  async cancelHandoff(): Promise<void> {
    await this.#ask('handoff:cancel', {});
  }

  /** Tells staff, during a hand-off, whether the user is writing. It may be called at every key. */
  typing(typing: boolean): void {
    this.#typing.tell(typing);
  }

  /** Leaves a message for staff after a hand-off was missed. The assistant does not answer it. */
  async leaveMessage(text: string, { email }: { email?: string } = {}): Promise<void> {
    await this.#ask('handoff:message', { id: randomId(), text, email });
  }

  async leaveEmail(email: string): Promise<void> {
    await this.#ask('handoff:email', { email });
  }

  /** The user has seen what `messages` holds. */
  async markRead(): Promise<void> {
    const { transcript } = this.#follower;
    if (!transcript.unread) return;
    transcript.unread = 0;
    await this.#ask('conversation:read', { seq: transcript.seq });
    this.emit('change', this);
  }

  async loadOlder(): Promise<void> {
    const { transcript } = this.#follower;
    const before = transcript.messages[0]?.position;
    if (!transcript.hasOlder || before === undefined) return;
    const { messages, hasOlder } = await this.#ask('conversation:older', { before });
    transcript.applyOlder(messages, hasOlder);
    this.emit('change', this);
  }

  /** The newest first. `after` is the `next` of the page before. */
  conversations(after?: string): Promise<{ conversations: ListedConversation[]; next?: string }> {
    return this.#link.request('conversation:list', { after });
  }

  async open(conversationId: string): Promise<void> {
    const opening = this.#go({ conversationId });
    await this.ready();
    if (opening === this.#openings && this.conversationId !== conversationId)
      throw new FoyerError('not_found', 'There is no such conversation.');
  }

  newConversation(): Promise<void> {
    this.#go({ fresh: true });
    return this.ready();
  }

  async deleteConversation(conversationId: string): Promise<void> {
    await this.#link.request('conversation:delete', { conversationId });
    await this.ready();
  }

  async agents(): Promise<UserAgent[]> {
    return (await this.#link.request('agent:list', {})).agents;
  }

  async disconnectAgent(agentId: string): Promise<void> {
    await this.#link.request('agent:disconnect', { agentId });
  }

  async uninstallAgent(agentId: string): Promise<void> {
    await this.#link.request('agent:uninstall', { agentId });
  }

  /** Signs in. An anonymous visitor's conversations move to the user; another user's are left behind. */
  identify(token: TokenSource): Promise<void> {
    this.#link.identify(token);
    return this.ready();
  }

  /** Goes on as a new anonymous visitor. */
  logout(): Promise<void> {
    this.#link.identify(undefined);
    return this.ready();
  }

  close(): void {
    this.#follower.stop();
    this.#link.close();
  }

  #go(target: Target): number {
    this.#outbox.leave();
    this.#follower.follow(target);
    return ++this.#openings;
  }

  /** Makes a request about the open conversation, and resolves when `messages` shows what it changed. */
  async #ask<Name extends InConversation>(
    name: Name,
    request: Omit<Request<Name>, 'conversationId'>,
    asked = this.place.conversationId,
  ): Promise<Responses[Name]> {
    const person = this.#person;
    if (!this.conversationId) await this.ready();
    const conversationId = asked || this.conversationId;
    const page = await this.#page(person, /^(card:answer|turn:retry)$/.test(name));
    // Putting back the one key that was left out gives the whole request.
    const result = await this.#link.request(name, { ...request, conversationId, page } as Request<Name>);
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
    const reached = (): boolean => conversationId !== this.conversationId || this.#follower.transcript.seq >= seq;
    if (reached()) return;
    if (!this.#follower.syncing) this.#follower.sync();
    // The change is stored even if this chat closes before it hears of it.
    await this.#until(reached).catch(() => {});
  }

  #until(holds: () => boolean): Promise<void> {
    return new Promise((resolve, reject) => {
      const check = (): void => {
        if (this.connection === 'closed') reject(this.error);
        else if (this.connection === 'online' && !this.#follower.syncing && holds()) resolve();
        else return;
        this.off('change', check);
      };
      this.on('change', check);
      check();
    });
  }

  #address(path: string): string {
    return `${this.#url}/${path.replace(/^\//, '')}`;
  }
}
