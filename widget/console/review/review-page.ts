import type { ContractSummary } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { PROTOCOLS } from '../../../shared/protocols.js';
import { TenantView } from '../shell/tenant-view.js';
import { ago, count } from '../ui/format.js';
import { listingOf, Paged } from '../ui/paging.js';
import { badge, button, card, emblem, heading, table } from '../ui/pieces.js';
import { blank, loaded } from '../ui/states.js';
import { askForContract } from './submit.js';
import { CAUSES, statusBadge } from './words.js';

const PAGE = 100;

export class ReviewPage extends TenantView {
  readonly #pending = this.#listing('pending');
  readonly #approved = this.#listing('approved');
  readonly #all = this.#listing(undefined);

  #listing(status: ContractSummary['status'] | undefined): Paged<ContractSummary> {
    return new Paged(this, {
      page: async (after) =>
        listingOf(await this.tenant.contracts.list({ status, after, limit: PAGE }), PAGE, ({ id }) => id),
      everyMs: 30_000,
    });
  }

  async #submit(): Promise<void> {
    const version = await askForContract(this.tenant.contracts, this.#pending.resource.value?.items ?? []);
    if (!version) return;
    this.changed();
    location.assign(this.link(['review', version.id]));
  }

  #row(summary: ContractSummary): TemplateResult {
    const { id, agent_id, display_name, version, protocol, tool_count, status, cause, last_check, inherited_from } =
      summary;
    return html`<tr>
      <td class="wide"><div class="row">${emblem(
        status === 'approved' ? 'good' : status === 'pending' ? 'warn' : 'plain',
        'plug',
      )}<div class="grow">
        <a class="cover" href=${this.link(['review', id])}><bdi class="clip">${display_name}</bdi></a>
        <small class="clip">${agent_id} · version <bdi>${version}</bdi></small></div></div></td>
      <td><div class="row">${inherited_from ? badge('info', `From ${inherited_from}`) : nothing}
        ${last_check?.error ? badge('bad', 'Last check failed') : nothing}
        ${status === 'pending' && cause !== 'submitted' ? badge('special', CAUSES[cause]) : nothing}</div></td>
      <td class="fixed">${statusBadge(summary)}</td>
      <td class="fixed">${PROTOCOLS[protocol].title}</td>
      <td class="end">${count(tool_count)}</td>
      <td class="end fixed muted">${ago(summary.decided_at ?? summary.created_at)}</td>
    </tr>`;
  }

  #table(list: Paged<ContractSummary>, items: ContractSummary[], empty: string): TemplateResult {
    const columns = ['Agent', '(Notes)', 'Status', 'Protocol', '>Tools', '>Updated'];
    return html`${
      items.length > 0
        ? table(
            columns,
            items.map((one) => this.#row(one)),
          )
        : html`<p class="body muted">${empty}</p>`
    }${list.more()}`;
  }

  #sections(all: ContractSummary[]): TemplateResult {
    if (all.length === 0) {
      const submit = button('Submit your first agent', () => this.#submit(), { icon: 'plus' });
      return html`<div class="card">${blank(
        'plug',
        'No contracts yet',
        'Give Foyer the URL of an OpenAPI document, an MCP server or an A2A agent, and review its tools here.',
        this.may('tenant.contracts.submit') ? submit : nothing,
      )}</div>`;
    }
    const past = all.filter(({ status }) => status !== 'pending' && status !== 'approved');
    const section = (list: Paged<ContractSummary>, empty: string): unknown =>
      loaded(list.resource, ({ items }) => this.#table(list, items, empty));
    return html`${card(
      'Waiting for review',
      section(this.#pending, 'Nothing is waiting. When an approved agent changes, its new version appears here.'),
    )}
      ${card('Approved', section(this.#approved, 'None is approved yet.'))}
      ${
        past.length > 0 || this.#all.resource.value?.next
          ? card('History', this.#table(this.#all, past, 'Nothing among the newest versions.'))
          : nothing
      }`;
  }

  protected override render(): TemplateResult {
    const submit = button('Submit an agent', () => this.#submit(), { look: 'primary', icon: 'plus' });
    return html`${heading('Review', 'Connect your API or an outside agent. The assistant uses its tools only as you approve them.', this.may('tenant.contracts.submit') ? submit : nothing)}
      ${loaded(this.#all.resource, ({ items }) => this.#sections(items), 'card')}`;
  }
}
