import type { Principal, StoredTenant } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { searchBox } from '../ui/fields.js';
import { icon } from '../ui/icons.js';
import { button } from '../ui/pieces.js';
import { initials } from '../ui/text.js';
import { View } from '../ui/view.js';
import { sectionsFor } from './pages.js';
import { href, type Route } from './route.js';

function assistantOf({ config }: StoredTenant): string {
  return config.widget.name ?? config.supervisor.assistant_name;
}

/** Names the tenant, and lists the others. Fires `new-tenant`, and `tenants-wanted` as it opens. */
export class Switcher extends View {
  static override properties = {
    tenants: { attribute: false },
    route: { attribute: false },
    principal: { attribute: false },
    filter: { state: true },
  };
  tenants: StoredTenant[] = [];
  declare route: Route;
  declare principal: Principal;
  filter = '';

  #close(): void {
    this.querySelector<HTMLElement>('[popover]')?.hidePopover();
  }

  #toggled({ newState }: ToggleEvent): void {
    if (newState === 'closed') this.filter = '';
    else {
      this.querySelector('input')?.focus();
      this.emit('tenants-wanted');
    }
  }

  protected override render(): TemplateResult {
    const { tenants, route, principal } = this;
    const isAdmin = principal.scope === 'admin';
    const current = tenants.find(({ id }) => id === route.tenant);
    const face = html`<span class="emblem info" aria-hidden="true">${initials(current?.id ?? '') || icon('spark')}</span>
      <span class="grow"><span class="unseen">Tenant: </span><b class="clip">${current?.id ?? 'No tenant'}</b>
        <small class="clip"><bdi>${current ? assistantOf(current) : 'Choose or create one'}</bdi></small></span>`;
    if (!isAdmin && current && tenants.length === 1) return html`<div class="switcher">${face}</div>`;

    const wanted = this.filter.trim().toLowerCase();
    const matches = tenants.filter((tenant) => `${tenant.id} ${assistantOf(tenant)}`.toLowerCase().includes(wanted));
    const sectionIn = (tenant: string): string =>
      sectionsFor({ principal, route: { ...route, tenant } }).find(({ id }) => id === route.section)?.id ?? 'overview';
    const create = (): void => {
      this.#close();
      this.emit('new-tenant');
    };
    return html`<button class="switcher" popovertarget="tenants">${face}${icon('switch')}</button>
      <div id="tenants" class="tenants" popover @toggle=${this.#toggled}><div class="stack tight">
        ${searchBox('Find a tenant', this.filter, (filter) => Object.assign(this, { filter }))}
        <ul @click=${this.#close}>
          ${matches.map(
            (tenant) => html`<li><a href=${href([tenant.id, sectionIn(tenant.id)])} aria-current=${tenant === current}>
              <span class="grow"><b class="clip">${tenant.id}</b><small
                class="clip"><bdi>${assistantOf(tenant)}</bdi></small></span>
              ${tenant === current ? icon('check') : nothing}</a></li>`,
          )}
          ${matches.length === 0 ? html`<li class="more muted">No tenant matches.</li>` : nothing}
        </ul>
        ${isAdmin ? button('New tenant', create, { icon: 'plus' }) : nothing}
      </div></div>`;
  }
}
