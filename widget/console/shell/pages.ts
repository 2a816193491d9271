import { html, type TemplateResult } from 'lit';
import type { IconName } from '../ui/icons.js';
import { heading, tabs } from '../ui/pieces.js';
import { blank } from '../ui/states.js';
import { href } from './route.js';
import type { Workspace } from './tenant-view.js';

export const SECTIONS: { id: string; label: string; icon: IconName }[] = [
  { id: 'overview', label: 'Overview', icon: 'chart' },
  { id: 'inbox', label: 'Inbox', icon: 'inbox' },
  { id: 'approvals', label: 'Approvals', icon: 'stamp' },
  { id: 'conversations', label: 'Conversations', icon: 'chat' },
  { id: 'follow-ups', label: 'Follow-ups', icon: 'alert' },
  { id: 'review', label: 'Review', icon: 'shield' },
  { id: 'setup', label: 'Set-up', icon: 'sliders' },
];

export function pageFor(workspace: Workspace): TemplateResult {
  const { section, item } = workspace.route;
  switch (section) {
    case 'overview':
      return html`<console-overview class="page stack" .workspace=${workspace}></console-overview>`;
    case 'inbox':
      return html`<console-inbox .workspace=${workspace}></console-inbox>`;
    case 'approvals':
      return html`<console-approvals .workspace=${workspace}></console-approvals>`;
    case 'conversations':
      return item
        ? html`<console-conversation class="page stack" .workspace=${workspace}></console-conversation>`
        : html`<console-conversations class="page stack" .workspace=${workspace}></console-conversations>`;
    case 'follow-ups':
      return html`<console-follow-ups class="page stack" .workspace=${workspace}></console-follow-ups>`;
    case 'review':
      return item
        ? html`<console-contract class="page stack" .workspace=${workspace}></console-contract>`
        : html`<console-review class="page stack" .workspace=${workspace}></console-review>`;
    case 'setup':
      return setup(workspace);
    default:
      return html`<h1 class="unseen">Not found</h1>${blank('search', 'There is no such page', 'Choose one from the sidebar.')}`;
  }
}

function setup(workspace: Workspace): TemplateResult {
  const { tenant, item } = workspace.route;
  const install = html`<console-install class="stack" .workspace=${workspace}></console-install>`;
  const all = [
    { id: '', label: 'Install', content: install },
    {
      id: 'appearance',
      label: 'Appearance',
      content: html`<console-appearance class="stack" .workspace=${workspace}></console-appearance>`,
    },
    {
      id: 'config',
      label: 'Config',
      content: html`<console-config class="stack" .workspace=${workspace}></console-config>`,
    },
    {
      id: 'versions',
      label: 'Versions',
      content: html`<console-versions class="stack" .workspace=${workspace}></console-versions>`,
    },
    {
      id: 'knowledge',
      label: 'Knowledge',
      content: html`<console-knowledge class="stack" .workspace=${workspace}></console-knowledge>`,
    },
  ];
  const current = all.find(({ id }) => id === item) ?? all[0];
  return html`<div class="page stack">
    ${heading('Set-up', 'Put the assistant on your site, and decide how it looks and what it knows.')}
    ${tabs(
      'Set-up',
      all.map((tab) => ({
        label: tab.label,
        href: href([tenant, 'setup', tab.id].filter(Boolean)),
        current: tab === current,
      })),
    )}
    ${current?.content}
  </div>`;
}
