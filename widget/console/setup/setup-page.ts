import { html, type TemplateResult } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import { unsafeStatic, html as withTag } from 'lit/static-html.js';
import { TenantView } from '../shell/tenant-view.js';
import { heading, tabs } from '../ui/pieces.js';
import { AppearanceTab } from './appearance.js';
import { ConfigPage } from './config/config-page.js';
import { GuidePage } from './guide/guide-page.js';
import { InstallTab } from './install.js';
import { DocumentPage } from './knowledge/document-page.js';
import { KnowledgePage } from './knowledge/knowledge-page.js';
import { VersionsTab } from './versions.js';

const TABS = [
  ['start', 'Get started'],
  ['config', 'Assistant'],
  ['knowledge', 'Knowledge'],
  ['appearance', 'Appearance'],
  ['install', 'Install'],
  ['versions', 'Versions'],
] as const;

class SetupPage extends TenantView {
  protected override render(): TemplateResult {
    const { item } = this.workspace.route;
    const [current] = TABS.find(([id]) => id === (item === 'document' ? 'knowledge' : item)) ?? TABS[0];
    const entries = TABS.map(([id, label]) => ({ label, href: this.link(['setup', id]), current: id === current }));
    // The name is one of this file's, and never the address's own text.
    const tag = unsafeStatic(`console-${item === 'document' ? 'document' : current}`);
    return html`${heading('Set-up', 'Decide what the assistant knows and may do, and put it on your site.')}${tabs('Set-up', entries)}
      ${keyed(item, withTag`<${tag} class="stack" .workspace=${this.workspace}></${tag}>`)}`;
  }
}

/** By what follows `console-` in their names. */
export const SETUP_ELEMENTS = {
  setup: SetupPage,
  start: GuidePage,
  config: ConfigPage,
  knowledge: KnowledgePage,
  document: DocumentPage,
  appearance: AppearanceTab,
  install: InstallTab,
  versions: VersionsTab,
};
