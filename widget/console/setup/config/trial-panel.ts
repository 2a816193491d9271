import type { TenantApi } from 'foyer-chat/admin';
import { html, type TemplateResult } from 'lit';
import type { ConfigDraft } from './draft.js';

/** A chat with the draft, and the tenant's tests run on it. */
export function trialPanel(api: TenantApi, draft: ConfigDraft): TemplateResult {
  const { config } = draft;
  // With no config, they would try the live one in the draft's name.
  return html`<div class="stack" ?inert=${config === undefined}>
    <section class="card" aria-label="Try the draft"><console-trial-chat .api=${api} .config=${config}></console-trial-chat></section>
    <console-draft-tests .api=${api} .config=${config}></console-draft-tests></div>`;
}
