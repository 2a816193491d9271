import type { Approval } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { readApprovalId } from '../../../shared/admin/approval-id.js';
import { humanise } from '../../../shared/words.js';
import { customerLink, customerName, portrait } from '../conversations/customer.js';
import { Thread } from '../conversations/thread.js';
import { backTo } from '../inbox/back-link.js';
import { keepTime } from '../inbox/clock.js';
import { liveInbox } from '../inbox/live-inbox.js';
import { useShortcuts } from '../inbox/shortcuts.js';
import { askName, staffName } from '../shell/staff-name.js';
import { TenantView } from '../shell/tenant-view.js';
import { ask } from '../ui/dialog.js';
import { field } from '../ui/fields.js';
import { ago, duration } from '../ui/format.js';
import { icon } from '../ui/icons.js';
import { button, card } from '../ui/pieces.js';
import { Resource } from '../ui/resource.js';
import { loaded } from '../ui/states.js';
import { cautions, ending, reasonCard, requestCard } from './request.js';

/** One approval, with all that its decision needs: the card, the rules, their facts and the conversation. */
export class ApprovalDesk extends TenantView {
  static override properties = { approvalId: { attribute: false } };
  declare approvalId: string;

  readonly #approval = new Resource(this, {
    read: () => this.tenant.approvals.get(this.approvalId),
  });
  readonly #queue = new Resource(this, { read: () => this.tenant.approvals.list({ limit: 200 }) });

  readonly #thread = new Thread(this, {
    api: () => this.tenant.conversations,
    id: () => this.#conversationId,
  });

  constructor() {
    super();
    liveInbox.follow(
      this,
      () => this.#conversationId,
      () => this.#reload(),
    );
    keepTime(this);
    const decide = (approve: boolean) => (): unknown => {
      const approval = this.#approval.value;
      return approval?.status === 'pending' && this.may('tenant.approvals.decide') && this.#decide(approval, approve);
    };
    useShortcuts(this, { approve: decide(true), decline: decide(false) });
  }

  get #conversationId(): string {
    return readApprovalId(this.approvalId).conversationId;
  }

  #reload(): Promise<unknown> {
    return Promise.all([this.#approval.reload(), this.#queue.reload(), this.#thread.resource.reload()]);
  }

  async #decide(approval: Approval, approve: boolean): Promise<void> {
    const operator = staffName() ?? (await askName());
    if (!operator) return;
    const verb = approve ? 'Approve' : 'Decline';
    const decided = await ask({
      title: `${verb} this request?`,
      about: html`<bdi>${approval.card.title}</bdi>, for <bdi>${customerName(approval)}</bdi>.
        ${approve ? 'It is sent at once, if the rules still allow it.' : 'Nothing is sent.'}`,
      fields: (problems) => [
        field({ name: 'message', label: 'Message to the customer', rows: 2, hint: 'Optional.', problems }),
        field({
          name: 'note',
          label: 'Note for colleagues',
          rows: 2,
          hint: 'Optional. It is not shown in the chat.',
          problems,
        }),
      ],
      confirm: verb,
      danger: !approve,
      submit: ({ message, note }) =>
        this.tenant.approvals.decide(approval.id, {
          approve,
          operator,
          message: message || undefined,
          note: note || undefined,
        }),
    });
    this.changed();
    await this.#reload();
    await this.updateComplete;
    if (decided) this.querySelector<HTMLElement>('.log')?.focus();
  }

  #controls(approval: Approval): TemplateResult {
    const left = Date.parse(approval.expiresAt) - Date.now();
    const expiry = left > 1000 ? `It expires in ${duration(left)}.` : nothing;
    if (!this.may('tenant.approvals.decide'))
      return html`<p class="invitation">It waits for someone in support. ${expiry}</p>`;
    return html`<div class="invitation row wrap"><p class="grow">${expiry}</p>
      ${button('Decline', () => this.#decide(approval, false), { icon: 'close' })}
      ${button('Approve', () => this.#decide(approval, true), { look: 'primary', icon: 'check' })}</div>`;
  }

  #content(approval: Approval): TemplateResult {
    const { conversationId, turnId, status, rules, createdAt } = approval;
    const { section } = this.workspace.route;
    const thread = loaded(this.#thread.resource, (detail) => this.#thread.render(detail));
    const stepIn = html`<a class="button small" href=${this.link(['inbox', conversationId])}>${icon('person')}Open in the inbox</a>`;
    return html`<div class="row wrap bar-top">
        ${backTo(this.link([section]), humanise(section))}
        ${portrait(approval)}
        <div class="grow"><h2 class="clip">${customerLink(this.tenant.id, approval)}</h2>
          <small class="clip"><bdi>${approval.userId}</bdi> · asked ${ago(createdAt)}</small></div>
        <a class="button quiet" href=${this.link(['conversations', conversationId], { turn: turnId })}>${icon('route')}Timeline</a>
      </div>
      <div class="log stack" role="region" aria-label="The request" tabindex="0">
        ${status === 'pending' ? cautions(approval, this.#queue.value?.approvals ?? []) : nothing}
        ${requestCard(approval)}${rules.map(reasonCard)}
        ${card('Conversation', html`<div class="body stack">${thread}</div>`, { controls: this.may('tenant.conversations.takeOver') ? stepIn : nothing })}
      </div>
      <div class="bar-bottom" role="status">${status === 'pending' ? this.#controls(approval) : ending(approval)}</div>`;
  }

  protected override render(): unknown {
    return loaded(this.#approval, (approval) => this.#content(approval));
  }
}
