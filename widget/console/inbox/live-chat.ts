import type { ConversationDetail, Message, Note } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { customerLink, emailLinks, handoffBadge, portrait, titleOf, whereabouts } from '../conversations/customer.js';
import { prose } from '../conversations/prose.js';
import { Thread } from '../conversations/thread.js';
import { askName, staffName } from '../shell/staff-name.js';
import { TenantView } from '../shell/tenant-view.js';
import { Action } from '../ui/action.js';
import { ask } from '../ui/dialog.js';
import { duration } from '../ui/format.js';
import { icon } from '../ui/icons.js';
import { button } from '../ui/pieces.js';
import { Resource } from '../ui/resource.js';
import { failure, loaded } from '../ui/states.js';
import { toast } from '../ui/toast.js';
import { askForAssignee } from './assign.js';
import { backTo } from './back-link.js';
import { keepTime } from './clock.js';
import type { Composer, Draft, Mode } from './composer.js';
import { linkState } from './link-state.js';
import { liveInbox } from './live-inbox.js';
import { LogEnd } from './log-end.js';
import { isHeldByMe, isMe } from './me.js';
import { noteSlip } from './note-slip.js';
import { useShortcuts } from './shortcuts.js';
import { whoIsTyping } from './typing.js';

/** What happens when the hand-off's clock runs out, if it is running. */
function countdown({ handoff }: ConversationDetail): string {
  const left = handoff?.until ? Date.parse(handoff.until) - Date.now() : 0;
  if (left <= 0) return '';
  const then =
    handoff?.status === 'active' ? 'it returns to the queue, unless answered' : 'they are told that nobody is free';
  return `In ${left < 60_000 ? 'less than a minute' : duration(left)} ${then}.`;
}

/** One conversation in the inbox: take it over, reply, pass it on, hand it back. */
export class LiveChat extends TenantView {
  readonly #thread = new Thread(this, { api: () => this.tenant.conversations, id: () => this.#id });
  readonly #notes = new Resource(this, { read: () => this.tenant.inbox.notes(this.#id) });
  readonly #action = new Action(this);
  readonly #logEnd = new LogEnd(this);

  constructor() {
    super();
    liveInbox.follow(
      this,
      () => this.#id,
      () => this.#reload(),
    );
    keepTime(this);
    const shown = (act: (detail: ConversationDetail) => unknown) => (): unknown => {
      const detail = this.#thread.resource.value;
      return detail && this.#mayAct && act(detail);
    };
    useShortcuts(this, {
      takeOver: shown((detail) => this.#isMine(detail) || this.#takeOver(detail)),
      handBack: shown((detail) => this.#isMineToPass(detail) && this.#handBack(detail)),
      assign: shown((detail) => this.#isMineToPass(detail) && this.#assign(detail)),
      leave: () => this.querySelector<HTMLElement>('.log')?.focus(),
    });
  }

  get #id(): string {
    return this.workspace.route.item;
  }

  get #mayAct(): boolean {
    return this.may('tenant.conversations.post');
  }

  #isMine(detail: ConversationDetail): boolean {
    return isHeldByMe(detail, this.workspace.principal);
  }

  /** It is a hand-off, and no colleague is in it. */
  #isMineToPass(detail: ConversationDetail): boolean {
    return detail.handoff !== undefined && (detail.handoff.status !== 'active' || this.#isMine(detail));
  }

  #reload(): Promise<unknown> {
    return Promise.all([this.#thread.resource.reload(), this.#notes.reload()]);
  }

  /** The conversation is read again even after a failure, which may be a colleague's doing. */
  #change(act: () => Promise<unknown>): Promise<boolean> {
    return this.#action.run(() => act().finally(() => this.#reload()));
  }

  async #takeOver(detail: ConversationDetail): Promise<void> {
    const { id, handoff } = detail;
    const { conversations } = this.tenant;
    const name = staffName() ?? (await askName());
    if (!name) return;
    const advice = 'You have not taken over.';
    if (handoff?.status === 'active' && !this.#isMine(detail)) {
      const about = html`<bdi>${handoff.operator}</bdi> is talking with this customer now.`;
      const submit = this.#thread.overEachTry(detail, advice, (seenSeq) =>
        conversations.takeOver(id, { operator: name, force: true, seenSeq }),
      );
      if (await ask({ title: 'Take over from a colleague?', about, confirm: 'Take over', submit }))
        this.#action.clear();
      await this.#reload();
    } else {
      // Without `force`, it says that nobody had the conversation.
      await this.#change(() => this.#thread.over(detail, advice, () => conversations.takeOver(id, { operator: name })));
    }
    await this.updateComplete;
    await this.querySelector<Composer>('console-composer')?.enter('reply');
  }

  async #handBack(detail: ConversationDetail): Promise<void> {
    const handBack = (seenSeq: number): Promise<void> =>
      this.tenant.conversations.handBack(detail.id, { operator: staffName(), seenSeq });
    if (!(await this.#change(() => this.#thread.over(detail, 'Nothing was handed back or closed.', handBack)))) return;
    toast(detail.handoff?.status === 'missed' ? 'Marked as done' : 'The assistant has the conversation again');
    await this.updateComplete;
    this.querySelector<HTMLElement>('.log')?.focus();
  }

  #assign(detail: ConversationDetail): Promise<boolean> {
    return this.#change(() => askForAssignee(this.tenant, detail, this.workspace.principal));
  }

  async #deliver(detail: ConversationDetail, mode: Mode, { id, text, files }: Draft): Promise<boolean> {
    const author = staffName() ?? (await askName());
    const reply = (seenSeq: number): Promise<unknown> =>
      this.tenant.conversations.post(detail.id, { id, text, files: files.map((file) => file.id), author, seenSeq });
    const sent = await this.#change(() =>
      mode === 'note'
        ? this.tenant.inbox.addNote(detail.id, { id, text, author })
        : this.#thread.over(detail, 'Your reply was not sent. It is kept below.', reply),
    );
    if (sent) this.#logEnd.jump();
    return sent;
  }

  #note(note: Note): TemplateResult {
    const { principal } = this.workspace;
    const submit = (): Promise<unknown> => this.tenant.inbox.deleteNote(this.#id, note.id).then(this.#notes.reload);
    const remove = (): unknown => ask({ title: 'Delete this note?', confirm: 'Delete', danger: true, submit });
    const mayDelete = this.#mayAct && (principal.scope !== 'staff' || principal.id === note.authorId);
    return noteSlip(note, mayDelete ? remove : undefined);
  }

  #invitation(detail: ConversationDetail): TemplateResult {
    const takeOver = button('Take over', () => this.#takeOver(detail), {
      look: 'primary',
      icon: 'person',
      busy: this.#action.busy,
    });
    const { handoff, assignee } = detail;
    const name = isMe(assignee, this.workspace.principal) ? 'you' : assignee?.name;
    const assigned = name && handoff?.status !== 'active' ? html`<b>Assigned to <bdi>${name}</bdi>.</b> ` : nothing;
    return html`<div class="invitation row wrap"><p class="grow">${assigned}<bdi>${whereabouts(detail)}</bdi> ${countdown(detail)}</p>
      ${this.#mayAct ? takeOver : nothing}</div>`;
  }

  #controls(detail: ConversationDetail): unknown {
    if (!this.#mayAct || !this.#isMineToPass(detail)) return nothing;
    const isMissed = detail.handoff?.status === 'missed';
    return html`${button('Assign', () => this.#assign(detail), { icon: 'switch' })}
      ${button(isMissed ? 'Mark as done' : 'Hand back', () => this.#handBack(detail), { icon: isMissed ? 'check' : 'undo' })}`;
  }

  #content(detail: ConversationDetail): TemplateResult {
    const { id, handoff } = detail;
    const notes = (this.#notes.value ?? []).map((note) => ({ ...note, content: this.#note(note) }));
    const lastReply = this.#thread.messages.findLast(({ role }) => role === 'operator');
    const seen = (message: Message): unknown =>
      message === lastReply ? html`<span>· ${detail.unread ? 'Not seen yet' : 'Seen'}</span>` : nothing;
    const composer = html`<console-composer class="stack tight" .workspace=${this.workspace} .detail=${detail}
      .deliver=${(mode: Mode, draft: Draft) => this.#deliver(detail, mode, draft)} .invitation=${this.#invitation(detail)}
      .busy=${this.#action.busy} .hint=${countdown(detail)}></console-composer>`;
    return html`<div class="row wrap bar-top">
        ${backTo(this.link(['inbox']), 'Inbox')}${portrait(detail)}
        <div class="grow"><div class="row"><h2 class="clip">${customerLink(this.tenant.id, detail)}</h2>${handoffBadge(detail)}</div>
          <small class="clip">${emailLinks(detail).map((link) => html`${link} · `)}${titleOf(detail)}</small></div>
        <div class="row wrap desk-actions">
          <a class="button quiet square" href=${this.link(['conversations', id])} aria-label="Timeline" title="Timeline">${icon('route')}</a>${this.#controls(detail)}</div>
      </div>
      ${handoff?.summary ? html`<details class="brief" open><summary>Summary</summary><div tabindex="0">${prose(handoff.summary)}</div></details>` : nothing}
      <div class="log stack" role="log" aria-label="Messages" tabindex="0">${this.#thread.render(detail, seen, notes)}</div>
      <div class="bar-bottom stack tight">
        <p class="typing-line clip" role="status"><bdi>${whoIsTyping(detail, this.workspace.principal)}</bdi></p>
        ${liveInbox.online ? nothing : html`<div class="narrow">${linkState()}</div>`}
        ${failure(this.#action.error ?? this.#notes.error)}${this.#mayAct ? composer : this.#invitation(detail)}</div>`;
  }

  protected override render(): unknown {
    return loaded(this.#thread.resource, (detail) => this.#content(detail));
  }
}
