import type { CardAnswer, CardStatus } from '../../shared/cards.js';
import { FoyerError } from '../../shared/errors.js';
import type { ListedConversation } from '../../shared/events.js';
import type { Feedback, FilePart } from '../../shared/messages.js';
import type { PageContext } from '../../shared/requests.js';
import type { TokenSource, UserAgent } from '../../shared/session.js';
import { ChatState, type EventsOf } from './chat-state.js';
import type { Target } from './follower.js';
import { addTool, type PageTool } from './page-tool.js';
import { postFile } from './post-file.js';
import { randomId } from './random-id.js';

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

export type ChatEvents = EventsOf<Chat>;

const UPLOAD_ATTEMPTS = 3;

/** One user's chat with one tenant. It connects in the background, and its methods wait while it is offline. */
export class Chat extends ChatState<Chat> {
  /** @internal */
  readonly tools = new Set<PageTool>();
  /** Goes up when another conversation is asked for. */
  #openings = 0;

  /** Supplies the function of one of the tenant's `page_tools`. Returns a function that takes it away again. */
  tool<Arguments>(tool: PageTool<Arguments>): () => void {
    return addTool(this.tools, tool);
  }

  /** Resolves once stored. If the server refuses it, the message stays in `messages` as `unsent`. */
  send(text: string, { id = randomId(), context, files = [] }: SendOptions = {}): Promise<void> {
    return this.outbox.post({ id, text, context: localised(context), files });
  }

  /** Presses a follow-up button of an `actions` part. */
  async act(messageId: string, partId: string, index: number, context?: PageContext): Promise<void> {
    const part = this.messages.find(({ id }) => id === messageId)?.parts.find(({ id }) => id === partId);
    const action = part?.type === 'actions' ? part.actions[index] : undefined;
    if (!action) throw new FoyerError('not_found', 'There is no such action in this conversation.');
    if ('message' in action) return this.send(action.message, { context });
    const pressed = { messageId, partId, index };
    return this.outbox.post({
      id: randomId(),
      text: action.label,
      context: localised(context),
      action: pressed,
      files: [],
    });
  }

  /** Tries an `unsent` message again. */
  resend(messageId: string): Promise<void> {
    return this.outbox.resend(messageId);
  }

  /** Forgets an `unsent` message. */
  discard(messageId: string): void {
    this.outbox.discard(messageId);
    this.changed();
  }

  /** Takes up what another chat has put in the store of unsent messages that they share. */
  refresh(): void {
    this.outbox.reload();
    this.changed();
  }

  /** Resolves, once stored, to the card's status. A card keeps its first answer. */
  async answer(cardId: string, { accept, values }: CardAnswer): Promise<CardStatus> {
    return (await this.ask('card:answer', { cardId, accept, values })).status;
  }

  /** For an `oauth2` connect card: post `ticket` as a form field to `url`, in a new window. */
  async connectTicket(cardId: string): Promise<{ url: string; ticket: string }> {
    const { path, ticket } = await this.ask('card:ticket', { cardId });
    return { url: this.address(path), ticket };
  }

  async stop(): Promise<void> {
    // The request may be sent again after a reconnect, when the next reply has begun.
    const working = this.messages.findLast(({ status }) => status === 'working');
    await this.ask('turn:stop', { upTo: working?.position });
  }

  /** Runs the failed steps of a reply again. Default: the last reply. */
  async retry(messageId = this.messages.at(-1)?.id ?? ''): Promise<void> {
    await this.ask('turn:retry', { messageId });
  }

  /** A rating with no `comment` keeps the earlier comment, and an empty one removes it. `null` removes both. */
  async feedback(messageId: string, feedback: Feedback | null): Promise<void> {
    await this.ask('message:feedback', { messageId, feedback });
  }

  async upload(file: Blob, name: string): Promise<FilePart> {
    const { conversationId } = this.place;
    for (let attempt = 1; ; attempt++) {
      // Asking for a ticket waits out a lost connection.
      const { path } = await this.ask('file:ticket', {}, conversationId);
      try {
        return await postFile(this.address(path), file, name);
      } catch (error) {
        if ((error as FoyerError).code !== 'unreachable' || attempt === UPLOAD_ATTEMPTS) throw error;
      }
    }
  }

  /** A short-lived address from which an attachment downloads. */
  async fileUrl(fileId: string): Promise<string> {
    return this.address((await this.ask('file:ticket', { fileId })).path);
  }

  async requestHandoff(): Promise<void> {
    await this.ask('handoff:request', {});
  }

  /** Stops waiting for a person. The assistant then answers what was written meanwhile. */
  async cancelHandoff(): Promise<void> {
    await this.ask('handoff:cancel', {});
  }

  /** Tells staff, during a hand-off, whether the user is writing. It may be called at every key. */
  typing(typing: boolean): void {
    this.typists.tell(typing);
  }

  /** Leaves a message for staff after a hand-off was missed. The assistant does not answer it. */
  async leaveMessage(text: string, { email }: { email?: string } = {}): Promise<void> {
    await this.ask('handoff:message', { id: randomId(), text, email });
  }

  async leaveEmail(email: string): Promise<void> {
    await this.ask('handoff:email', { email });
  }

  /** The user has seen what `messages` holds. */
  async markRead(): Promise<void> {
    const { transcript } = this.follower;
    if (!transcript.unread) return;
    transcript.unread = 0;
    await this.ask('conversation:read', { seq: transcript.seq });
    this.changed();
  }

  async loadOlder(): Promise<void> {
    const { transcript } = this.follower;
    const before = transcript.messages[0]?.position;
    if (!transcript.hasOlder || before === undefined) return;
    const { messages, hasOlder } = await this.ask('conversation:older', { before });
    transcript.applyOlder(messages, hasOlder);
    this.changed();
  }

  /** The newest first. `after` is the `next` of the page before. */
  conversations(after?: string): Promise<{ conversations: ListedConversation[]; next?: string }> {
    return this.link.request('conversation:list', { after });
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
    await this.link.request('conversation:delete', { conversationId });
    await this.ready();
  }

  async agents(): Promise<UserAgent[]> {
    return (await this.link.request('agent:list', {})).agents;
  }

  async disconnectAgent(agentId: string): Promise<void> {
    await this.link.request('agent:disconnect', { agentId });
  }

  async uninstallAgent(agentId: string): Promise<void> {
    await this.link.request('agent:uninstall', { agentId });
  }

  /** Signs in. An anonymous visitor's conversations move to the user; another user's are left behind. */
  identify(token: TokenSource): Promise<void> {
    this.link.identify(token);
    return this.ready();
  }

  /** Goes on as a new anonymous visitor. */
  logout(): Promise<void> {
    this.link.identify(undefined);
    return this.ready();
  }

  /** @internal */
  protected changed(): void {
    this.emit('change', this);
  }

  #go(target: Target): number {
    this.outbox.leave();
    this.follower.follow(target);
    return ++this.#openings;
  }
}
