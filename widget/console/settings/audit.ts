import type { AuditEntry } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import { csvButton } from '../customers/csv-button.js';
import { setQuery } from '../shell/route.js';
import { TenantView } from '../shell/tenant-view.js';
import { Action } from '../ui/action.js';
import { select } from '../ui/fields.js';
import { clock } from '../ui/format.js';
import { listingOf, Paged } from '../ui/paging.js';
import { card, emblem } from '../ui/pieces.js';
import { blank, failure, loaded } from '../ui/states.js';
import { jsonBlock } from '../ui/text.js';
import { lineOf } from './audit-words.js';

const PAGE = 50;
const KINDS = [
  ['managed', 'Staff and keys'],
  ['approval', 'Approvals'],
  ['contract_reviewed', 'Reviews'],
  ['side_effect', 'Actions'],
  ['card_answered', 'Answers to cards'],
  ['rule', 'Rules’ verdicts'],
  ['all', 'Everything'],
] as const;

export class AuditTab extends TenantView {
  readonly #exporting = new Action(this);
  readonly #entries = new Paged(this, {
    key: () => this.#kind,
    page: async (after) => {
      const type = this.#kind === 'all' ? undefined : this.#kind;
      return listingOf(await this.tenant.audit.list({ type, after, limit: PAGE }), PAGE, ({ id }) => id);
    },
    everyMs: 30_000,
  });

  get #kind(): (typeof KINDS)[number][0] {
    return KINDS.find(([kind]) => kind === this.query('type'))?.[0] ?? 'managed';
  }

  #row(entry: AuditEntry): TemplateResult {
    const { symbol, who, did, notes } = lineOf(entry);
    const conversation =
      'conversationId' in entry
        ? html`<a href=${this.link(['conversations', entry.conversationId])}>Open the conversation</a>`
        : nothing;
    const userId = 'userId' in entry ? entry.userId : 'about' in entry ? entry.about : undefined;
    const customer = userId ? html`<a href=${this.link(['customers', userId])}>Open the customer</a>` : nothing;
    return html`<li><details><summary class="row">${emblem('plain', symbol)}
      <span class="grow"><b><bdi>${who}</bdi></b> ${did}<small class="under">${notes.filter(Boolean).join(' · ')}</small></span>
      <small class="when">${clock(entry.at)}</small></summary>
      <div class="stack tight">${jsonBlock(entry)}${conversation}${customer}</div></details></li>`;
  }

  protected override render(): TemplateResult {
    const list = loaded(this.#entries.resource, ({ items }) =>
      items.length > 0
        ? html`<ul class="roster audit">${repeat(
            items,
            ({ id }) => id,
            (entry) => this.#row(entry),
          )}</ul>${this.#entries.more()}`
        : blank('clock', 'Nothing has been recorded', 'Entries of this kind will show here, the newest first.'),
    );
    const exporter = csvButton(this.#exporting, (format) =>
      this.tenant.csv.audit({ type: this.#kind === 'all' ? undefined : this.#kind, ...format }),
    );
    return card('Audit log', html`${failure(this.#exporting.error)}${list}`, {
      about: 'Who changed, decided, exported or erased what. Open an entry to see all of it.',
      controls: html`<div class="toolbar">${select('Entries to show', KINDS, this.#kind, (type) => setQuery({ type }))}${exporter}</div>`,
    });
  }
}
