import { html, nothing, type TemplateResult } from 'lit';
import { roleIn } from '../../../shared/admin/roles.js';
import { ROLE_WORDS } from '../settings/role-words.js';
import { icon } from '../ui/icons.js';
import { iconButton } from '../ui/pieces.js';
import { initials } from '../ui/text.js';
import { SECTIONS, sectionsFor } from './pages.js';
import { href } from './route.js';
import { askName, staffName } from './staff-name.js';
import type { Workspace } from './tenant-view.js';
import { toggleTheme } from './theme.js';

export const MOST_COUNTED = 100;

/** Each group runs from the section that it names to the start of the next. */
const GROUPS = [
  { from: 'conversations', caption: 'Activity' },
  { from: 'review', caption: 'Manage' },
];

/** How many things wait, by section. */
export type Counts = Record<string, number | undefined>;

export function countBadge(count = 0): unknown {
  if (count === 0) return nothing;
  return html`<span class="count">${count < MOST_COUNTED ? count : '99+'}<span class="unseen"> waiting</span></span>`;
}

export function sectionLinks(workspace: Workspace, counts: Counts): TemplateResult[] {
  const { tenant, section } = workspace.route;
  const placeOf = (id = ''): number => SECTIONS.findIndex((one) => one.id === id);
  const captionOf = (id?: string): string | undefined =>
    GROUPS.filter(({ from }) => placeOf(from) <= placeOf(id)).at(-1)?.caption;
  return sectionsFor(workspace).map(({ id, label, icon: symbol }, index, shown) => {
    const caption = captionOf(id) !== captionOf(shown[index - 1]?.id) && captionOf(id);
    return html`${caption ? html`<small class="nav-caption" aria-hidden="true">${caption}</small>` : nothing}
      <a href=${href([tenant, id])} aria-current=${id === section ? 'page' : nothing}>${icon(symbol)}<span
        class="grow">${label}</span>${countBadge(counts[id])}</a>`;
  });
}

/** The foot of the sidebar: who is signed in, and the way out. */
export function accountRow({ principal, route }: Workspace, signOut: () => unknown): TemplateResult {
  const name = staffName();
  const role = roleIn(principal, route.tenant);
  const who =
    principal.scope === 'staff'
      ? html`<a class="grow" title="Your account" href=${href([route.tenant, 'account'])}><b class="clip">${name}</b>
          <small class="clip">${role ? ROLE_WORDS[role].label : principal.email}</small></a>`
      : html`<button class="grow bare" title="Change your name" @click=${askName}><b class="clip">${name ?? 'Add your name'}</b>
          <small class="clip">${principal.scope === 'admin' ? 'Admin key' : 'Tenant’s key'}</small></button>`;
  return html`<div class="account row">
    <span class="emblem round plain" aria-hidden="true">${initials(name ?? '') || icon('person')}</span>${who}
    ${iconButton('theme', 'Switch between light and dark', toggleTheme)}${iconButton('leave', 'Sign out', signOut)}
  </div>`;
}
