import type { Approval, InboxEntry } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import { repeat } from 'lit/directives/repeat.js';
import { customerName, portrait } from '../conversations/customer.js';
import { csvButton } from '../customers/csv-button.js';
import { keepTime } from '../inbox/clock.js';
import { linkState } from '../inbox/link-state.js';
import { liveInbox } from '../inbox/live-inbox.js';
import { showShortcuts, stepThrough, useShortcuts } from '../inbox/shortcuts.js';
import { TenantView } from '../shell/tenant-view.js';
import { Action } from '../ui/action.js';
import { ago } from '../ui/format.js';
import { Paged } from '../ui/paging.js';
import { badge } from '../ui/pieces.js';
import { blank, failure, loaded } from '../ui/states.js';

/** The calls that wait for staff, beside the chosen one. */
export class ApprovalsPage extends TenantView {
  readonly #exporting = new Action(this);
  readonly #queue = new Paged(this, {
    page: async (after) => {
      const { approvals, next } = await this.tenant.approvals.list({ after });
      return { items: approvals, next };
    },
  });

  constructor() {
    super();
    liveInbox.listen(this, (event, before) => {
      const idsIn = (entries?: Map<string, InboxEntry>): string =>
        [...(entries?.values() ?? [])].flatMap(({ approvals }) => approvals.map(({ id }) => id)).join();
      if (event.type === 'snapshot' || idsIn(before) !== idsIn(liveInbox.entries)) void this.#queue.resource.reload();
      this.requestUpdate();
    });
    keepTime(this);
    useShortcuts(this, {
      next: () => stepThrough(this, 1),
      previous: () => stepThrough(this, -1),
      help: showShortcuts,
    });
  }

  #entry(approval: Approval): TemplateResult {
    const { id, card, rules, createdAt } = approval;
    return html`<li><a href=${this.link(['approvals', id])} aria-current=${id === this.workspace.route.item}>
      ${portrait(approval)}
      <span class="grow">
        <span class="row"><b class="grow clip"><bdi>${customerName(approval)}</bdi></b><small>${ago(createdAt)}</small></span>
        <span class="clip muted"><bdi>${card.title}</bdi></span>
        <span class="row wrap">${rules.map(({ rule }) => badge('warn', rule))}</span>
      </span>
    </a></li>`;
  }

  #list(approvals: Approval[]): TemplateResult {
    if (approvals.length === 0)
      return blank('check', 'Nothing to approve', 'A call that a rule puts before staff appears here.');
    const exporter = csvButton(this.#exporting, (format) => this.tenant.csv.approvals(format), 'quiet small');
    return html`<h2>Waiting, the oldest first</h2><ul>${repeat(
      approvals,
      ({ id }) => id,
      (one) => this.#entry(one),
    )}</ul>${this.#queue.more()}${failure(this.#exporting.error)}
      ${this.may('tenant.csv.approvals') ? html`<div class="more">${exporter}</div>` : nothing}`;
  }

  #desk(): unknown {
    const { item } = this.workspace.route;
    const about = 'Nothing is sent until you approve it. The rules are then checked again.';
    if (!item) return html`<div class="desk">${blank('stamp', 'Choose a request', about)}</div>`;
    return keyed(
      item,
      html`<console-approval class="desk" .workspace=${this.workspace} .approvalId=${item}
        @tenant-changed=${this.#queue.resource.reload}></console-approval>`,
    );
  }

  protected override render(): TemplateResult {
    return html`<div class="inbox ${this.workspace.route.item ? 'open' : ''}">
      <div class="queue"><h1>Approvals</h1>${linkState()}${loaded(this.#queue.resource, ({ items }) => this.#list(items))}</div>
      ${this.#desk()}
    </div>`;
  }
}
