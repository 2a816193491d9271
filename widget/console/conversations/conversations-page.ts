import type { ConversationQuery, ConversationSummary } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { figureFilters, figureIn, OUTCOME_CHOICES, outcomeBadge } from '../overview/figures.js';
import { setQuery } from '../shell/route.js';
import { TenantView } from '../shell/tenant-view.js';
import { afterPause } from '../ui/delay.js';
import { searchBox, select } from '../ui/fields.js';
import { ago } from '../ui/format.js';
import { Paged } from '../ui/paging.js';
import { badge, button, heading, table } from '../ui/pieces.js';
import { blank, loaded } from '../ui/states.js';
import { customerName, handoffBadge, lastWords, portrait, ratingBadge, titleOf } from './customer.js';

const DAY_MS = 24 * 60 * 60 * 1000;
const KINDS: { id: string; label: string; query: ConversationQuery }[] = [
  { id: '', label: 'All conversations', query: {} },
  { id: 'down', label: 'Rated not helpful', query: { feedback: 'down' } },
  { id: 'up', label: 'Rated helpful', query: { feedback: 'up' } },
  { id: 'unknown', label: 'With an unknown outcome', query: { unknownOutcome: true } },
  { id: 'handoff', label: 'Handed off', query: { handoff: 'ever' } },
];
const PERIODS = [
  ['', 'Any time'],
  ['1', 'Last 24 hours'],
  ['7', 'Last 7 days'],
  ['30', 'Last 30 days'],
] as const;

/** Its filters are in the address, so a search can be shared and survives Back. */
export class ConversationsPage extends TenantView {
  readonly #list = new Paged(this, {
    key: () => String(this.workspace.route.query),
    page: async (after) => {
      const days = Number(PERIODS.find(([value]) => value === this.query('days'))?.[0]);
      const { conversations, next } = await this.tenant.conversations.list({
        ...KINDS.find(({ id }) => id === this.query('show'))?.query,
        ...figureIn(this.workspace.route.query),
        search: this.query('search').trim() || undefined,
        userId: this.query('user') || undefined,
        from: days ? new Date(Date.now() - days * DAY_MS).toISOString() : undefined,
        after,
      });
      return { items: conversations, next };
    },
    everyMs: 15_000,
    keep: true,
  });

  /** What is in the search box, until the address has caught up with it. */
  #typed: string | undefined;
  readonly #apply = afterPause(
    250,
    () => this.isConnected && this.#typed !== undefined && setQuery({ search: this.#typed }),
  );

  #search(text: string): void {
    this.#typed = text;
    this.#apply();
  }

  protected override willUpdate(): void {
    if (this.#typed === this.query('search')) this.#typed = undefined;
  }

  #row(conversation: ConversationSummary): TemplateResult {
    const { id, flags, updatedAt } = conversation;
    return html`<tr>
      <td class="wide"><a class="cover" href=${this.link(['conversations', id])}><span
        class="clip">${titleOf(conversation)}</span></a>
        <small class="clip"><bdi>${lastWords(conversation)}</bdi></small></td>
      <td class="capped"><div class="row">${portrait(conversation)}<bdi
        class="clip">${customerName(conversation)}</bdi></div></td>
      <td><div class="row badges">${outcomeBadge(conversation.outcome)}${handoffBadge(conversation)}
        ${flags?.unknownOutcome ? badge('bad', 'Outcome unknown') : nothing}
        ${flags?.feedback ? ratingBadge(flags.feedback) : nothing}</div></td>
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
          html`<a class="button" href=${this.link(['setup', 'appearance'])}>Try the assistant</a>`,
        );
  }

  protected override render(): TemplateResult {
    const user = this.query('user');
    return html`${heading('Conversations', 'Read what was said, and see why the assistant did what it did.')}
      <div class="toolbar" role="search">
        ${searchBox('Search messages', this.#typed ?? this.query('search'), (text) => this.#search(text))}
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
      <div class="card">${loaded(this.#list.resource, ({ items }) => this.#results(items))}</div>`;
  }
}
