import type { UserFilter, UserSummary } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { customerLink, portrait } from '../conversations/customer.js';
import { setQuery } from '../shell/route.js';
import { TenantView } from '../shell/tenant-view.js';
import { Action } from '../ui/action.js';
import { select } from '../ui/fields.js';
import { ago, count } from '../ui/format.js';
import { Paged } from '../ui/paging.js';
import { badge, heading, table } from '../ui/pieces.js';
import { blank, failure, loaded } from '../ui/states.js';
import { csvButton } from './csv-button.js';
import { SearchField, stillReading } from './search-field.js';

const KINDS = [
  ['', 'Everyone'],
  ['signed-in', 'Signed in'],
  ['visitors', 'Visitors'],
] as const;

export class CustomersPage extends TenantView {
  #pending: number | undefined;
  readonly #search = new SearchField(this);
  readonly #exporting = new Action(this);
  readonly #list = new Paged(this, {
    key: () => this.#filter,
    page: async (after) => {
      const { users, next, pending } = await this.tenant.users.list({ ...this.#filter, after });
      this.#pending = pending;
      return { items: users, next };
    },
    everyMs: 15_000,
    keep: true,
  });

  get #filter(): UserFilter {
    const show = this.query('show');
    return { search: this.query('search').trim() || undefined, signedIn: show ? show !== 'visitors' : undefined };
  }

  #row({ id, signedIn, name, email, leftEmail, conversations, lastAt }: UserSummary): TemplateResult {
    const customer = { userId: id, userName: name || email };
    return html`<tr>
      <td class="wide"><div class="row">${portrait(customer)}<div class="grow">
        ${customerLink(this.tenant.id, customer, 'cover')}
        <small class="clip"><bdi>${(name && email) || leftEmail}</bdi></small></div></div></td>
      <td class="capped">${signedIn ? html`<bdi class="clip muted">${id}</bdi>` : badge('plain', 'Not signed in')}</td>
      <td class="end">${count(conversations)}</td>
      <td class="end muted">${lastAt ? ago(lastAt) : nothing}</td>
    </tr>`;
  }

  #results(users: UserSummary[]): TemplateResult {
    if (users.length > 0) {
      const rows = users.map((user) => this.#row(user));
      return html`${table(['Customer', 'Id', '>Conversations', '>Last message'], rows)}${this.#list.more()}`;
    }
    const { search, signedIn } = this.#filter;
    if (search === undefined && signedIn === undefined)
      return blank('person', 'No customers yet', 'They appear here as soon as they write.');
    return blank(
      'search',
      'Nobody matches',
      'Try a part of their name or address. Someone who has no conversation left is found only by their whole id.',
      html`<div class="row wrap">
        ${search ? html`<a class="button" href=${this.link(['customers', search])}>Look it up as an id</a>` : nothing}
        <a class="button" href=${this.link(['customers'])}>Clear the filters</a></div>`,
    );
  }

  protected override render(): TemplateResult {
    const exporter = this.may('tenant.csv.users')
      ? csvButton(this.#exporting, (format) => this.tenant.csv.users({ ...this.#filter, ...format }))
      : nothing;
    return html`${heading('Customers', 'Everyone who has written, the latest first.', exporter)}
      <div class="toolbar" role="search">
        ${this.#search.render('Search name, email or id')}
        ${select('Show', KINDS, this.query('show'), (show) => setQuery({ show }))}
      </div>
      ${failure(this.#exporting.error)}${stillReading(this.#pending)}
      <div class="card">${loaded(this.#list.resource, ({ items }) => this.#results(items))}</div>`;
  }
}
