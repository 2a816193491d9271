import type { ConversationDetail } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { live } from 'lit/directives/live.js';
import { customerName, emailLinks, handoffBadge, portrait, titleOf, whereabouts } from '../conversations/customer.js';
import { prose } from '../conversations/prose.js';
import { Thread } from '../conversations/thread.js';
import { isMine } from '../shell/held.js';
import { askName, staffName } from '../shell/staff-name.js';
import { TenantView } from '../shell/tenant-view.js';
import { Action } from '../ui/action.js';
import { ask } from '../ui/dialog.js';
import { submitted, typed } from '../ui/fields.js';
import { duration } from '../ui/format.js';
import { icon } from '../ui/icons.js';
import { button } from '../ui/pieces.js';
import { failure, loaded } from '../ui/states.js';
import { toast } from '../ui/toast.js';

const NEAR_END_PX = 80;

/** What happens when the hand-off's clock runs out, if it is running. */
function countdown({ handoff }: ConversationDetail): string {
  const left = handoff?.until ? Date.parse(handoff.until) - Date.now() : 0;
  if (left <= 1000) return '';
  const then =
    handoff?.status === 'active' ? 'it returns to the queue, unless answered' : 'they are told that nobody is free';
  return `In ${duration(left - (left % 1000))} ${then}.`;
}

/** One conversation in the inbox: take it over, reply, hand it back. */
export class LiveChat extends TenantView {
  readonly #thread = new Thread(this, { api: () => this.tenant.conversations, id: () => this.#id, everyMs: 1500 });
  readonly #action = new Action(this);
  #following = true;

  get #id(): string {
    return this.workspace.route.item;
  }

  protected override willUpdate(): void {
    const log = this.querySelector('.log');
    this.#following = !log || log.scrollHeight - log.scrollTop - log.clientHeight < NEAR_END_PX;
  }

  protected override updated(): void {
    const log = this.querySelector('.log');
    if (log && this.#following) log.scrollTop = log.scrollHeight;
  }

  /** The conversation is read again even after a failure, which may be a colleague's doing. */
  #change(act: () => Promise<unknown>): Promise<boolean> {
    return this.#action.run(() =>
      act().finally(() => {
        this.changed();
        return this.#thread.resource.reload();
      }),
    );
  }

  async #takeOver(detail: ConversationDetail): Promise<void> {
    const { id, handoff } = detail;
    const { conversations } = this.tenant;
    const name = staffName() ?? (await askName());
    if (!name) return;
    const advice = 'You have not taken over.';
    if (handoff?.status === 'active' && handoff.operator !== name) {
      const about = html`<bdi>${handoff.operator}</bdi> is talking with this customer now.`;
      const submit = this.#thread.overEachTry(detail, advice, (seenSeq) =>
        conversations.takeOver(id, { operator: name, force: true, seenSeq }),
      );
      if (await ask({ title: 'Take over from a colleague?', about, confirm: 'Take over', submit }))
        this.#action.clear();
      await this.#thread.resource.reload();
    } else {
      // Without `force`, it says that nobody had the conversation.
      await this.#change(() => this.#thread.over(detail, advice, () => conversations.takeOver(id, { operator: name })));
    }
    await this.updateComplete;
    this.querySelector('textarea')?.focus();
  }

  async #handBack(detail: ConversationDetail): Promise<void> {
    const handBack = (seenSeq: number): Promise<void> =>
      this.tenant.conversations.handBack(detail.id, { operator: staffName(), seenSeq });
    if (!(await this.#change(() => this.#thread.over(detail, 'Nothing was handed back or closed.', handBack)))) return;
    toast('The assistant has the conversation again');
    await this.updateComplete;
    this.querySelector<HTMLElement>('.log')?.focus();
  }

  #write(text: string): void {
    const { replies } = this.workspace.drafts;
    // `randomUUID` needs HTTPS.
    if (text) replies.set(this.#id, { text, id: `op-${crypto.getRandomValues(new Uint32Array(3)).join('-')}` });
    else replies.delete(this.#id);
    this.requestUpdate();
  }

  async #send(detail: ConversationDetail): Promise<void> {
    const { replies } = this.workspace.drafts;
    const draft = replies.get(this.#id);
    if (!draft?.text.trim() || !isMine(detail)) return;
    const sent = await this.#change(async () => {
      await this.#thread.over(detail, 'Your reply was not sent. It is kept below.', (seenSeq) =>
        this.tenant.conversations.post(this.#id, { ...draft, author: staffName(), seenSeq }),
      );
      // What was typed while it was on its way stays.
      const now = replies.get(this.#id)?.text ?? '';
      this.#write(now.startsWith(draft.text) ? now.slice(draft.text.length) : now);
    });
    await this.updateComplete;
    if (sent) this.querySelector('.log')?.scrollTo(0, Number.MAX_SAFE_INTEGER);
  }

  #key(event: KeyboardEvent, detail: ConversationDetail): void {
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    void this.#send(detail);
  }

  /** Someone who has lost the conversation still sees what they were writing. */
  #composer(detail: ConversationDetail): unknown {
    const text = this.workspace.drafts.replies.get(this.#id)?.text ?? '';
    const mine = isMine(detail);
    if (!mine && !text) return nothing;
    const hint = mine
      ? countdown(detail) || 'Enter sends. Shift+Enter starts a new line.'
      : 'Not sent. Take over to send it.';
    return html`<form class="composer" @submit=${submitted(() => this.#send(detail))}>
      <textarea aria-label="Reply" rows="2" dir="auto" placeholder="Reply as ${staffName()}…" .value=${live(text)}
        @input=${(event: Event) => this.#write(typed(event))}
        @keydown=${(event: KeyboardEvent) => this.#key(event, detail)}></textarea>
      <div class="row"><small class="grow">${hint}</small>
        ${button('Send', 'submit', {
          look: 'primary small',
          icon: 'send',
          busy: this.#action.busy,
          disabled: !mine || !text.trim(),
        })}</div>
    </form>`;
  }

  #invitation(detail: ConversationDetail): TemplateResult {
    return html`<div class="invitation row wrap"><p class="grow"><bdi>${whereabouts(detail)}</bdi> ${countdown(detail)}</p>
      ${button('Take over', () => this.#takeOver(detail), { look: 'primary', icon: 'person', busy: this.#action.busy })}</div>`;
  }

  #content(detail: ConversationDetail): TemplateResult {
    const { id, handoff } = detail;
    const mine = isMine(detail);
    const release = handoff?.status === 'missed' ? 'Mark as done' : 'Hand back';
    return html`<div class="row wrap bar-top">
        <a class="button quiet square narrow" href=${this.link(['inbox'])} aria-label="Back to the inbox">${icon('back')}</a>
        ${portrait(detail)}
        <div class="grow"><h2 class="clip"><bdi>${customerName(detail)}</bdi></h2>
          <small class="clip">${emailLinks(detail).map((link) => html`${link} · `)}${titleOf(detail)}</small></div>
        ${handoffBadge(detail)}
        <a class="button quiet" href=${this.link(['conversations', id])}>${icon('route')}Timeline</a>
        ${
          handoff && (mine || handoff.status !== 'active')
            ? button(release, () => this.#handBack(detail), { icon: handoff.status === 'missed' ? 'check' : 'undo' })
            : nothing
        }
      </div>
      ${
        handoff?.summary
          ? html`<details class="brief" open><summary>Summary</summary><div
            tabindex="0">${prose(handoff.summary)}</div></details>`
          : nothing
      }
      <div class="log stack" role="log" aria-label="Messages" tabindex="0">${this.#thread.render(detail)}</div>
      <div class="bar-bottom stack tight">${failure(this.#action.error)}
        ${mine ? nothing : this.#invitation(detail)}${this.#composer(detail)}</div>`;
  }

  protected override render(): unknown {
    return loaded(this.#thread.resource, (detail) => this.#content(detail));
  }
}
