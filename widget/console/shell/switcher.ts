import type { StoredTenant } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { searchBox } from '../ui/fields.js';
import { icon } from '../ui/icons.js';
import { button } from '../ui/pieces.js';
import { initials } from '../ui/text.js';
import { View } from '../ui/view.js';
import { href, type Route } from './route.js';

function assistantOf({ config }: StoredTenant): string {
  return config.widget.name ?? config.supervisor.assistant_name;
}

/** Names the tenant, and lists the others. Fires `new-tenant`, and `tenants-wanted` as it opens. */
export class Switcher extends View {
  static override properties = {
    tenants: { attribute: false },
    route: { attribute: false },
    fixed: { type: Boolean },
    filter: { state: true },
  };
  tenants: StoredTenant[] = [];
  declare route: Route;
  /** The session is one tenant's own. */
  fixed = false;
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
    const { tenants, route } = this;
    const current = tenants.find(({ id }) => id === route.tenant);
    const face = html`<span class="emblem info" aria-hidden="true">${initials(current?.id ?? '') || icon('spark')}</span>
      <span class="grow"><span class="unseen">Tenant: </span><b class="clip">${current?.id ?? 'No tenant'}</b>
        <small class="clip"><bdi>${current ? assistantOf(current) : 'Choose or create one'}</bdi></small></span>`;
    if (this.fixed) return html`<div class="switcher">${face}</div>`;

    const wanted = this.filter.trim().toLowerCase();
    const matches = tenants.filter((tenant) => `${tenant.id} ${assistantOf(tenant)}`.toLowerCase().includes(wanted));
    const create = (): void => {
      this.#close();
      this.emit('new-tenant');
    };
    return html`<button class="switcher" popovertarget="tenants">${face}${icon('switch')}</button>
      <div id="tenants" class="tenants" popover @toggle=${this.#toggled}><div class="stack tight">
        ${searchBox('Find a tenant', this.filter, (filter) => Object.assign(this, { filter }))}
        <ul @click=${this.#close}>
          ${matches.map(
            (tenant) => html`<li><a href=${href([tenant.id, route.section])} aria-current=${tenant === current}>
              <span class="grow"><b class="clip">${tenant.id}</b><small
                class="clip"><bdi>${assistantOf(tenant)}</bdi></small></span>
              ${tenant === current ? icon('check') : nothing}</a></li>`,
          )}
          ${matches.length === 0 ? html`<li class="more muted">No tenant matches.</li>` : nothing}
        </ul>
        ${button('New tenant', create, { icon: 'plus' })}
      </div></div>`;
  }
}
