import type { ConversationDetail, ConversationsApi, Message } from 'foyer-chat/admin';
import { html, nothing, type ReactiveControllerHost, type TemplateResult } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import { approvalId } from '../../../shared/admin/approval-id.js';
import type { CardPart } from '../../../shared/cards.js';
import { messageOf } from '../../../shared/errors.js';
import type { FilePart } from '../../../shared/messages.js';
import { currentRoute, href } from '../shell/route.js';
import { Action, failedWith } from '../ui/action.js';
import { Conflict } from '../ui/conflict.js';
import { download } from '../ui/download.js';
import { clock } from '../ui/format.js';
import { badge, button } from '../ui/pieces.js';
import { Resource } from '../ui/resource.js';
import { failure } from '../ui/states.js';
import { toast } from '../ui/toast.js';
import { customerName, newsBetween, ratingBadge } from './customer.js';
import { part } from './parts.js';
import { Pictures } from './pictures.js';

interface Source {
  api(): ConversationsApi;
  id(): string;
  /** Default: it is read again only when `resource` is told to. */
  everyMs?: number;
}

/** What stands among the messages and is none of them, such as a private note. `content` is an `<li>`. */
interface Insert {
  id: string;
  createdAt: string;
  content: unknown;
}

/** One conversation, kept up to date, with as many of its earlier messages as were asked for. */
export class Thread {
  readonly resource: Resource<ConversationDetail>;
  readonly #messages = new Map<string, Message>();
  readonly #older: Action;
  readonly #pictures: Pictures;
  #hasOlder: boolean | undefined;

  constructor(
    host: ReactiveControllerHost,
    private readonly source: Source,
  ) {
    this.#older = new Action(host);
    this.#pictures = new Pictures(host, ({ id }) => source.api().attachment(source.id(), id));
    this.resource = new Resource(host, { read: () => this.#read(), everyMs: source.everyMs });
  }

  get messages(): Message[] {
    return [...this.#messages.values()].sort((a, b) => a.position - b.position);
  }

  async #read(before?: number): Promise<ConversationDetail> {
    const detail = await this.source.api().get(this.source.id(), { before });
    // With no message in common, more may have come than one page holds: begin again rather than show a gap.
    if (before === undefined && !detail.messages.some(({ id }) => this.#messages.has(id))) this.#messages.clear();
    if (before !== undefined || this.#messages.size === 0) this.#hasOlder = detail.hasOlder;
    for (const message of detail.messages) {
      if (message.seq >= (this.#messages.get(message.id)?.seq ?? 0)) this.#messages.set(message.id, message);
    }
    return detail;
  }

  /** Makes a write that names `seen`. If it is refused for that, the thread catches up, and the error says what happened. */
  async over(seen: ConversationDetail, advice: string, write: (seenSeq: number) => Promise<unknown>): Promise<void> {
    try {
      await write(seen.seq);
    } catch (error) {
      if (!failedWith(error, 'conflict')) throw error;
      await this.resource.reload();
      throw new Conflict(newsBetween(seen, this.resource.value ?? seen), advice);
    }
  }

  /** For a dialog's button. The first try names `shown`, and a later one what the conflict showed. */
  overEachTry(
    shown: ConversationDetail,
    advice: string,
    write: (seenSeq: number) => Promise<unknown>,
  ): () => Promise<void> {
    let seen = shown;
    return () =>
      this.over(seen, advice, write).catch((error: unknown) => {
        if (error instanceof Conflict) seen = this.resource.value ?? seen;
        throw error;
      });
  }

  async readAll(): Promise<void> {
    while (this.#hasOlder) await this.#read(this.messages[0]?.position);
  }

  #save(file: FilePart): Promise<void> {
    return this.source
      .api()
      .attachment(this.source.id(), file.id)
      .then(
        (content) => download(file.name, content),
        (error: unknown) => toast(messageOf(error)),
      );
  }

  #message(message: Message, customer: string, extra: unknown): TemplateResult {
    const { role, author, parts, feedback, status } = message;
    const name = role === 'user' ? customer : role === 'assistant' ? 'Assistant' : (author ?? 'Staff');
    const options = {
      markdown: role !== 'user',
      save: (file: FilePart) => this.#save(file),
      approvalLink: ({ id }: CardPart) => href([currentRoute().tenant, 'approvals', approvalId(this.source.id(), id)]),
    };

    return html`<li class="message ${role}">
      <div class="row byline"><b class="clip"><bdi>${name}</bdi></b>${clock(message.createdAt)}
        ${
          status === 'working' ? badge('info', 'Working') : status === 'stopped' ? badge('plain', 'Stopped') : nothing
        }${extra}</div>
      ${repeat(
        parts,
        ({ id }) => id,
        (one) => [one.type === 'file' ? this.#pictures.of(one) : nothing, part(one, options)],
      )}
      ${
        feedback
          ? html`<p class="row wrap aside">${ratingBadge(feedback.rating)}<bdi class="verbatim">${feedback.comment}</bdi></p>`
          : nothing
      }
    </li>`;
  }

  /** `extra` goes in each message's byline. */
  render(detail: ConversationDetail, extra?: (message: Message) => unknown, inserts: Insert[] = []): TemplateResult {
    const { messages } = this;
    const lines: Insert[] = messages.map((message) => ({
      id: `message/${message.id}`,
      createdAt: message.createdAt,
      content: this.#message(message, customerName(detail), extra?.(message)),
    }));
    for (const insert of inserts)
      lines.splice(lines.findLastIndex(({ createdAt }) => createdAt <= insert.createdAt) + 1, 0, insert);
    const earlier = (): unknown => this.#older.run(() => this.#read(messages[0]?.position));
    return html`${
      this.#hasOlder
        ? button('Show earlier messages', earlier, { look: 'quiet small', busy: this.#older.busy })
        : nothing
    }
      ${failure(this.#older.error)}
      ${lines.length === 0 ? html`<p class="muted">Nothing has been written yet.</p>` : nothing}
      <ol class="messages">${repeat(
        lines,
        ({ id }) => id,
        ({ content }) => content,
      )}</ol>`;
  }
}
