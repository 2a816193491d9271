import type { ConversationDetail, Message, Timeline } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import { setQuery } from '../shell/route.js';
import { TenantView } from '../shell/tenant-view.js';
import { Action, failedWith } from '../ui/action.js';
import { ask } from '../ui/dialog.js';
import { download } from '../ui/download.js';
import { ago } from '../ui/format.js';
import { icon } from '../ui/icons.js';
import { button, heading } from '../ui/pieces.js';
import { blank, failure, loaded } from '../ui/states.js';
import { toast } from '../ui/toast.js';
import { customerLink, emailLinks, handoffBadge, titleOf } from './customer.js';
import { Thread } from './thread.js';

/** The transcript, beside the timeline of the chosen turn. */
export class ConversationPage extends TenantView {
  readonly #thread = new Thread(this, {
    api: () => this.tenant.conversations,
    id: () => this.workspace.route.item,
    everyMs: 5000,
  });
  readonly #exporting = new Action(this);
  readonly #testing = new Action(this);
  /** The latest turn when the page opened. A newer one must not take the timeline from under its reader. */
  #opened: string | undefined;

  /** As JSON, in which no text can become markup or a formula. */
  async #export({ id, userId, user, title, createdAt, handoff, email }: ConversationDetail): Promise<void> {
    await this.#thread.readAll();
    const { messages } = this.#thread;
    const turns: Timeline[] = [];
    for (const reply of messages.filter(({ role }) => role === 'assistant')) {
      await this.tenant.conversations.timeline(id, reply.id).then(
        (timeline) => turns.push(timeline),
        (error: unknown) => failedWith(error, 'not_found') || Promise.reject(error),
      );
    }
    download(
      `conversation-${id}.json`,
      JSON.stringify({ id, title, createdAt, userId, user, email, handoff, messages, turns }, null, 2),
    );
  }

  async #delete(detail: ConversationDetail): Promise<void> {
    const deleted = await ask({
      title: 'Delete this conversation?',
      about: 'Its messages, timelines and files go for good, for the customer too.',
      confirm: 'Delete',
      danger: true,
      submit: this.#thread.overEachTry(detail, 'Nothing was deleted. Press Delete again to go ahead.', (seenSeq) =>
        this.tenant.conversations.delete(detail.id, { seenSeq }),
      ),
    });
    if (!deleted) return;
    toast('Conversation deleted');
    this.changed();
    location.replace(this.link(['conversations']));
  }

  #makeTest(id: string): Promise<boolean> {
    return this.#testing.run(async () => {
      location.assign(this.link(['tests', (await this.tenant.tests.fromConversation(id)).id]));
    });
  }

  #heading(detail: ConversationDetail): TemplateResult {
    const { id, createdAt } = detail;
    const about = html`<span class="row wrap">
      ${customerLink(this.tenant.id, detail)}
      ${emailLinks(detail).map((link) => html`<span>· ${link}</span>`)}
      <span>· began ${ago(createdAt)}</span>${handoffBadge(detail)}</span>`;
    const controls = html`<div class="row wrap">
      ${this.may('tenant.conversations.delete') ? button('Delete', () => this.#delete(detail), { look: 'quiet', icon: 'trash' }) : nothing}
      ${this.may('tenant.tests.fromConversation') ? button('Make a test', () => this.#makeTest(id), { icon: 'flask', busy: this.#testing.busy }) : nothing}
      ${button('Export', () => this.#exporting.run(() => this.#export(detail)), { icon: 'download', busy: this.#exporting.busy })}
      <a class="button" href=${this.link(['inbox', id])}>${icon('person')}Open in the inbox</a></div>`;
    return heading(titleOf(detail), about, controls);
  }

  #content(detail: ConversationDetail): TemplateResult {
    const replies = this.#thread.messages.filter(({ role }) => role === 'assistant');
    this.#opened ??= replies.at(-1)?.id;
    const chosen = this.query('turn') || this.#opened;
    const choose = (turn: string): void => {
      setQuery({ turn });
      this.querySelector('.turn')?.scrollIntoView({ block: 'nearest' });
    };
    const picker = ({ id, role }: Message): unknown =>
      role === 'assistant'
        ? html`<button class="pick" aria-pressed=${id === chosen} @click=${() => choose(id)}>${icon('route')}Timeline</button>`
        : nothing;
    const timeline = html`<console-timeline .workspace=${this.workspace} .turnId=${chosen}
      .seq=${replies.find(({ id }) => id === chosen)?.seq}></console-timeline>`;
    return html`${this.#heading(detail)}${failure(this.#exporting.error ?? this.#testing.error)}
      <div class="columns reading">
        <section class="card" aria-label="Transcript"><div class="body stack">${this.#thread.render(detail, picker)}</div></section>
        <section class="card turn sticky" aria-label="Turn timeline">
          ${chosen ? keyed(chosen, timeline) : blank('route', 'No turns', 'The assistant has not replied in this conversation.')}
        </section>
      </div>`;
  }

  protected override render(): TemplateResult {
    const { resource } = this.#thread;
    return html`<a class="back" href=${this.link(['conversations'])}>${icon('back')}Conversations</a>
      ${resource.value ? nothing : html`<h1 class="unseen">Conversation</h1>`}
      ${loaded(resource, (detail) => this.#content(detail), 'card')}`;
  }
}
