import { html, nothing, type TemplateResult } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import { repeat } from 'lit/directives/repeat.js';
import { MAX_MISSED_IN_INBOX } from '../../../shared/limits.js';
import { absenceAt } from '../../../shared/office-hours.js';
import { preference, remember } from '../shell/preferences.js';
import { href } from '../shell/route.js';
import { TenantView } from '../shell/tenant-view.js';
import { segments, select } from '../ui/fields.js';
import { type IconName, icon } from '../ui/icons.js';
import { iconButton } from '../ui/pieces.js';
import { Resource } from '../ui/resource.js';
import { blank, skeleton } from '../ui/states.js';
import { askAboutAlerts } from './alerts.js';
import { keepTime } from './clock.js';
import { linkState } from './link-state.js';
import { liveInbox } from './live-inbox.js';
import { hoursNow } from './office-hours.js';
import { groupsOf, inReach, VIEWS } from './queue.js';
import { queueRow } from './queue-row.js';
import { showShortcuts, stepThrough, useShortcuts } from './shortcuts.js';

/** What needs staff in all of this person's tenants, beside the chosen conversation. It outlives a change of tenant. */
export class InboxPage extends TenantView {
  readonly #stored = new Resource(this, {
    key: () => this.#here,
    read: () => this.workspace.admin.tenants.get(this.#here),
  });

  constructor() {
    super();
    liveInbox.listen(this);
    keepTime(this);
    useShortcuts(this, {
      next: () => stepThrough(this, 1),
      previous: () => stepThrough(this, -1),
      help: showShortcuts,
    });
  }

  get #here(): string {
    return this.workspace.route.tenant;
  }

  get #hasSeveralTenants(): boolean {
    const { principal } = this.workspace;
    return principal.scope === 'staff' ? Object.keys(principal.roles).length > 1 : principal.scope === 'admin';
  }

  #choose(name: 'view' | 'reach', value: string): void {
    remember(name, value);
    this.requestUpdate();
    this.changed();
  }

  #tools(): TemplateResult {
    const page = (name: string, label: string, symbol: IconName): TemplateResult =>
      html`<a class="button quiet square" href=${href([this.#here, 'inbox'], { page: name })} aria-label=${label} title=${label}
        aria-current=${this.query('page') === name ? 'page' : nothing}>${icon(symbol)}</a>`;
    const reaches = [
      ['all', 'All tenants'],
      ['here', `Only ${this.#here}`],
    ] as const;
    const absence = absenceAt(this.#stored.value?.config.handoff.hours, Date.now());
    return html`<div class="queue-tools stack tight">
      <div class="row title"><h1 class="grow">Inbox</h1>
        ${page('replies', 'Saved replies', 'book')}${page('hours', 'Office hours', 'clock')}
        ${iconButton('bell', 'Alerts', askAboutAlerts)}${iconButton('keyboard', 'Keyboard shortcuts', showShortcuts)}</div>
      ${segments('Show', VIEWS, preference('view') || 'all', (view) => this.#choose('view', view))}
      ${this.#hasSeveralTenants ? select('Tenants', reaches, preference('reach') || 'all', (reach) => this.#choose('reach', reach)) : nothing}
      ${absence ? html`<small>${hoursNow(absence)}</small>` : nothing}
      ${this.#olderMissed()}
      ${linkState()}
    </div>`;
  }

  #queue(): unknown {
    if (!liveInbox.entries) return liveInbox.error ? nothing : skeleton();
    const { principal, route } = this.workspace;
    const entries = inReach(this.#here);
    const groups = groupsOf(entries, preference('view'), principal);
    if (entries.length === 0)
      return blank('inbox', 'Nobody is waiting', 'A customer who asks for a person appears here at once.');
    if (groups.length === 0) return blank('check', 'Nothing here', 'The rest of the inbox is under All.');
    const namesTenant = entries.some(({ tenant }) => tenant !== this.#here);
    return groups.map(
      ([label, rows]) =>
        html`<h2>${label} · ${rows.length}</h2><ul>${repeat(
          rows,
          ({ address }) => address,
          (row) => {
            const isOpen = row.entry.id === route.item && (row.approval?.id ?? '') === this.query('approval');
            return queueRow(row, { principal, isOpen, namesTenant });
          },
        )}</ul>`,
    );
  }

  /** The admin's tenants share one limit, so any of them may have more. */
  #olderMissed(): unknown {
    const isAdmin = this.workspace.principal.scope === 'admin';
    const missed = [...(liveInbox.entries?.values() ?? [])].filter(
      ({ tenant, handoff }) => handoff?.status === 'missed' && (isAdmin || tenant === this.#here),
    );
    if (missed.length < MAX_MISSED_IN_INBOX) return nothing;
    return html`<small>Only the latest missed requests are here.
      <a href=${href([this.#here, 'conversations'], { show: 'missed' })}>See all of them</a></small>`;
  }

  #desk(): TemplateResult {
    const { workspace } = this;
    const approval = this.query('approval');
    if (approval)
      return html`<console-approval class="desk" .workspace=${workspace} .approvalId=${approval}></console-approval>`;
    if (workspace.route.item) return html`<console-live-chat class="desk" .workspace=${workspace}></console-live-chat>`;
    if (this.query('page') === 'replies')
      return html`<console-saved-replies class="desk" .workspace=${workspace}></console-saved-replies>`;
    if (this.query('page') === 'hours')
      return html`<console-office-hours class="desk" .workspace=${workspace} @tenant-changed=${this.#stored.reload}></console-office-hours>`;
    if (this.#stored.value?.config.handoff.enabled !== false) {
      const about = 'Take it over to reply under your own name. The assistant stays quiet until you hand it back.';
      return html`<div class="desk">${blank('chat', 'Choose a conversation', about)}</div>`;
    }
    const turnOn = this.may('tenants.patch')
      ? html`<a class="button" href=${href([this.#here, 'setup', 'config'], { view: 'general' })}>Turn it on in Set-up</a>`
      : nothing;
    const about = 'Customers cannot ask for a person. You can still step into any conversation.';
    return html`<div class="desk">${blank('person', 'Hand-off is off', about, turnOn)}</div>`;
  }

  /** Each entry is an event of its own. Those that come together are drawn once. */
  protected override async scheduleUpdate(): Promise<void> {
    if (this.hasUpdated) await new Promise((resolve) => setTimeout(resolve));
    super.scheduleUpdate();
  }

  protected override render(): TemplateResult {
    const { tenant, item } = this.workspace.route;
    return html`<div class="inbox ${item || this.query('page') ? 'open' : ''}">
      <div class="queue">${this.#tools()}${this.#queue()}</div>
      ${keyed(JSON.stringify([tenant, item, this.query('approval')]), this.#desk())}
    </div>`;
  }
}
