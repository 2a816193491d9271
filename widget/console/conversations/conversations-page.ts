import type { ConversationQuery, ConversationSummary } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { csvButton } from '../customers/csv-button.js';
import { SearchField, stillReading } from '../customers/search-field.js';
import { figureFilters, figureIn, OUTCOME_CHOICES } from '../overview/figures.js';
import { setQuery } from '../shell/route.js';
import { TenantView } from '../shell/tenant-view.js';
import { Action } from '../ui/action.js';
import { select } from '../ui/fields.js';
import { ago } from '../ui/format.js';
import { Paged } from '../ui/paging.js';
import { button, heading, table } from '../ui/pieces.js';
import { blank, failure, loaded } from '../ui/states.js';
import { customerLink, lastWords, portrait, statusBadges, titleOf, unmarked } from './customer.js';

const DAY_MS = 24 * 60 * 60 * 1000;
const KINDS: { id: string; label: string; query: ConversationQuery }[] = [
  { id: '', label: 'All conversations', query: {} },
  { id: 'down', label: 'Rated not helpful', query: { feedback: 'down' } },
  { id: 'up', label: 'Rated helpful', query: { feedback: 'up' } },
  { id: 'unknown', label: 'With an unknown outcome', query: { unknownOutcome: true } },
  { id: 'handoff', label: 'Handed off', query: { handoff: 'ever' } },
  { id: 'missed', label: 'Missed, and not marked as done', query: { handoff: 'missed' } },
];
const PERIODS = [
  ['', 'Any time'],
  ['1', 'Last 24 hours'],
  ['7', 'Last 7 days'],
  ['30', 'Last 30 days'],
] as const;

/** Its filters are in the address, so a search can be shared and survives Back. */
export class ConversationsPage extends TenantView {
  #pending: number | undefined;
  readonly #search = new SearchField(this);
  readonly #exporting = new Action(this);
  readonly #list = new Paged(this, {
    key: () => String(this.workspace.route.query),
    page: async (after) => {
      const { conversations, next, pending } = await this.tenant.conversations.list({ ...this.#filter, after });
      this.#pending = pending;
      return { items: conversations, next };
    },
    everyMs: 15_000,
    keep: true,
  });

  get #filter(): ConversationQuery {
    const days = Number(PERIODS.find(([value]) => value === this.query('days'))?.[0]);
    return {
      ...KINDS.find(({ id }) => id === this.query('show'))?.query,
      ...figureIn(this.workspace.route.query),
      search: this.query('search').trim() || undefined,
      userId: this.query('user') || undefined,
      from: days ? new Date(Date.now() - days * DAY_MS).toISOString() : undefined,
    };
  }

  #row(conversation: ConversationSummary): TemplateResult {
    const { id, title, match, updatedAt } = conversation;
    return html`<tr>
      <td class="wide"><a class="cover" href=${this.link(['conversations', id])}><span
        class="clip">${titleOf(conversation)}</span></a>
        <small class="clip"><bdi>${match && match !== title ? unmarked(match) : lastWords(conversation)}</bdi></small></td>
      <td class="capped"><div class="row">${portrait(conversation)}${customerLink(this.tenant.id, conversation)}</div></td>
      <td><div class="row badges">${statusBadges(conversation)}</div></td>
      <td class="end muted">${ago(updatedAt)}</td>
    </tr>`;
  }

  #results(conversations: ConversationSummary[]): TemplateResult {
    if (conversations.length > 0) {
      return html`${table(
        ['Conversation', 'Customer', '(Status)', '>Last message'],
        conversations.map((one) => this.#row(one)),
      )}${this.#list.more()}`;
    }
    return this.workspace.route.query.size > 0
      ? blank(
          'search',
          'Nothing matches',
          'Try other words, or a longer period.',
          html`<a class="button" href=${this.link(['conversations'])}>Clear the filters</a>`,
        )
      : blank(
          'chat',
          'No conversations yet',
          'They appear here as soon as a customer writes.',
          this.may('tenants.put')
            ? html`<a class="button" href=${this.link(['setup', 'appearance'])}>Try the assistant</a>`
            : nothing,
        );
  }

  protected override render(): TemplateResult {
    const user = this.query('user');
    const exporter = this.may('tenant.csv.conversations')
      ? csvButton(this.#exporting, (format) => this.tenant.csv.conversations({ ...this.#filter, ...format }))
      : nothing;
    return html`${heading('Conversations', 'Read what was said, and see why the assistant did what it did.', exporter)}
      <div class="toolbar" role="search">
        ${this.#search.render('Search messages and customers')}
        ${
          user
            ? button('One customer', () => setQuery({ user: '' }), {
                icon: 'close',
                name: 'One customer: remove this filter',
              })
            : nothing
        }
        ${figureFilters(figureIn(this.workspace.route.query)).map(({ label, without }) =>
          button(label, () => setQuery(without), { icon: 'close', name: `${label}: remove this filter` }),
        )}
        ${select('Outcome', [['', 'Any outcome'], ...OUTCOME_CHOICES], this.query('outcome'), (outcome) => setQuery({ outcome }))}
        ${select(
          'Show',
          KINDS.map(({ id, label }) => [id, label]),
          this.query('show'),
          (show) => setQuery({ show }),
        )}
        ${select('Period', PERIODS, this.query('days'), (days) => setQuery({ days }))}
      </div>
      ${failure(this.#exporting.error)}${stillReading(this.#pending)}
      <div class="card">${loaded(this.#list.resource, ({ items }) => this.#results(items))}</div>`;
  }
}
