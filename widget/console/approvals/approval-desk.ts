import type { Approval } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { readApprovalId } from '../../../shared/admin/approval-id.js';
import { customerName, portrait } from '../conversations/customer.js';
import { Thread } from '../conversations/thread.js';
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
  static override properties = { queue: { attribute: false } };
  /** The approvals that are waiting. */
  declare queue: Approval[];

  readonly #approval = new Resource(this, {
    read: () => this.tenant.approvals.get(this.workspace.route.item),
    everyMs: 3000,
  });

  readonly #thread = new Thread(this, {
    api: () => this.tenant.conversations,
    id: () => readApprovalId(this.workspace.route.item).conversationId,
    everyMs: 3000,
  });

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
    await Promise.all([this.#approval.reload(), this.#thread.resource.reload()]);
    await this.updateComplete;
    if (decided) this.querySelector<HTMLElement>('.log')?.focus();
  }

  #controls(approval: Approval): TemplateResult {
    const left = Date.parse(approval.expiresAt) - Date.now();
    return html`<div class="invitation row wrap"><p class="grow">${left > 1000 ? `It expires in ${duration(left)}.` : nothing}</p>
      ${button('Decline', () => this.#decide(approval, false), { icon: 'close' })}
      ${button('Approve', () => this.#decide(approval, true), { look: 'primary', icon: 'check' })}</div>`;
  }

  #content(approval: Approval): TemplateResult {
    const { conversationId, turnId, status, rules, createdAt } = approval;
    const thread = loaded(this.#thread.resource, (detail) => this.#thread.render(detail));
    const stepIn = html`<a class="button small" href=${this.link(['inbox', conversationId])}>${icon('person')}Step in</a>`;
    return html`<div class="row wrap bar-top">
        <a class="button quiet square narrow" href=${this.link(['approvals'])} aria-label="Back to the approvals">${icon('back')}</a>
        ${portrait(approval)}
        <div class="grow"><h2 class="clip"><bdi>${customerName(approval)}</bdi></h2>
          <small class="clip"><bdi>${approval.userId}</bdi> · asked ${ago(createdAt)}</small></div>
        <a class="button quiet" href=${this.link(['conversations', conversationId], { turn: turnId })}>${icon('route')}Timeline</a>
      </div>
      <div class="log stack" role="region" aria-label="The request" tabindex="0">
        ${status === 'pending' ? cautions(approval, this.queue) : nothing}
        ${requestCard(approval)}${rules.map(reasonCard)}
        ${card('Conversation', html`<div class="body stack">${thread}</div>`, { controls: stepIn })}
      </div>
      <div class="bar-bottom" role="status">${status === 'pending' ? this.#controls(approval) : ending(approval)}</div>`;
  }

  protected override render(): unknown {
    return loaded(this.#approval, (approval) => this.#content(approval));
  }
}
