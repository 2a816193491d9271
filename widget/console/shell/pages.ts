import type { TemplateResult } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import { html, unsafeStatic } from 'lit/static-html.js';
import type { OperationName } from '../../../shared/admin/operations.js';
import { may } from '../../../shared/admin/roles.js';
import type { IconName } from '../ui/icons.js';
import { blank } from '../ui/states.js';
import { href } from './route.js';
import type { Workspace } from './tenant-view.js';

interface Section {
  id: string;
  label: string;
  icon: IconName;
  /** The element that shows one of its items on a page of its own. */
  item?: string;
  /** It lists what waits, beside the chosen entry, and fills the window. */
  isQueue?: boolean;
  /** It is shown only to those who may call this. */
  needs?: OperationName;
}

/** The element of a section is `console-<id>`. */
export const SECTIONS: Section[] = [
  { id: 'overview', label: 'Overview', icon: 'chart' },
  { id: 'inbox', label: 'Inbox', icon: 'inbox', isQueue: true },
  { id: 'approvals', label: 'Approvals', icon: 'stamp', isQueue: true },
  { id: 'conversations', label: 'Conversations', icon: 'chat', item: 'conversation' },
  { id: 'customers', label: 'Customers', icon: 'person', item: 'customer' },
  { id: 'gaps', label: 'Gaps', icon: 'book', item: 'gap' },
  { id: 'follow-ups', label: 'Follow-ups', icon: 'alert' },
  { id: 'review', label: 'Review', icon: 'shield', item: 'contract' },
  { id: 'tests', label: 'Tests', icon: 'flask', item: 'test' },
  { id: 'setup', label: 'Set-up', icon: 'sliders', needs: 'tenants.put' },
  { id: 'settings', label: 'Settings', icon: 'gear' },
];

/** It is reached from the person's name, and has no entry of its own. */
const ACCOUNT: Section = { id: 'account', label: 'Your account', icon: 'person', needs: 'account.get' };

export function sectionsFor({ principal, route }: Pick<Workspace, 'principal' | 'route'>): Section[] {
  return SECTIONS.filter(({ needs }) => !needs || may(principal, needs, route.tenant));
}

export function labelOf(id: string): string | undefined {
  return [...SECTIONS, ACCOUNT].find((section) => section.id === id)?.label;
}

export function pageFor(workspace: Workspace): unknown {
  const { tenant, section: id, item } = workspace.route;
  const section = [...SECTIONS, ACCOUNT].find((one) => one.id === id);
  if (!section)
    return html`<h1 class="unseen">Not found</h1>${blank('search', 'There is no such page', 'Choose one from the sidebar.')}`;
  if (section.needs && !may(workspace.principal, section.needs, tenant))
    return html`<h1 class="unseen">${section.label}</h1>${blank('shield', 'Your role does not cover this page', 'An owner can change it, under Settings.')}`;
  const own = item && section.item;
  const page = element(own || id, section.isQueue ? '' : 'page stack', workspace);
  // A queue stays as it is while one of its entries gives way to another, which in the inbox may be another tenant's.
  return keyed(href([id === 'inbox' ? '' : tenant, id, own ? item : '']), page);
}

/** `name` is always one from the table above, and never the address's own text. */
function element(name: string, look: string, workspace: Workspace): TemplateResult {
  const tag = unsafeStatic(`console-${name}`);
  return html`<${tag} class=${look} .workspace=${workspace}></${tag}>`;
}
