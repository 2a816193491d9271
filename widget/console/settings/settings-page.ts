import { html, type TemplateResult } from 'lit';
import { TenantView } from '../shell/tenant-view.js';
import { heading, tabs } from '../ui/pieces.js';
import { blank } from '../ui/states.js';

export class SettingsPage extends TenantView {
  protected override render(): TemplateResult {
    const { workspace } = this;
    const all = [
      {
        id: 'team',
        label: 'Team',
        needs: 'tenant.staff.list',
        page: html`<console-team class="stack" .workspace=${workspace}></console-team>`,
      },
      {
        id: 'keys',
        label: 'Keys',
        needs: 'tenant.identity.secret',
        page: html`<console-keys class="stack" .workspace=${workspace}></console-keys>`,
      },
      {
        id: 'identity',
        label: 'Identity',
        needs: 'tenant.identity.secret',
        page: html`<console-identity class="stack" .workspace=${workspace}></console-identity>`,
      },
      {
        id: 'webhooks',
        label: 'Webhooks',
        needs: 'tenant.webhooks.list',
        page: html`<console-webhooks class="stack" .workspace=${workspace}></console-webhooks>`,
      },
      {
        id: 'audit',
        label: 'Audit log',
        needs: 'tenant.audit.list',
        page: html`<console-audit class="stack" .workspace=${workspace}></console-audit>`,
      },
    ] as const;
    const current = all.find(({ id }) => id === workspace.route.item) ?? all[0];
    const entries = all
      .filter(({ needs }) => this.may(needs))
      .map(({ id, label }) => ({ label, href: this.link(['settings', id]), current: id === current.id }));
    return html`${heading('Settings', 'Who may work here, how programs connect, and what has been changed.')}
      ${tabs('Settings', entries)}
      ${this.may(current.needs) ? current.page : blank('shield', 'Only an owner can see this', 'The Team tab says who that is.')}`;
  }
}
