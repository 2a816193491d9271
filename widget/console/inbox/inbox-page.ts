import type { ConversationSummary } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import { repeat } from 'lit/directives/repeat.js';
import { customerName, handoffBadge, lastWords, portrait } from '../conversations/customer.js';
import { TenantView } from '../shell/tenant-view.js';
import { ago } from '../ui/format.js';
import { Paged } from '../ui/paging.js';
import { Resource } from '../ui/resource.js';
import { blank, loaded } from '../ui/states.js';

const GROUPS = [
  ['requested', 'Waiting'],
  ['active', 'In progress'],
  ['missed', 'Missed'],
] as const;

/** The customers who asked for a person, beside the chosen conversation. */
export class InboxPage extends TenantView {
  readonly #queue = new Paged(this, {
    page: async (after) => {
      const { conversations, next } = await this.tenant.conversations.list({ handoff: 'any', limit: 200, after });
      return { items: conversations, next };
    },
    everyMs: 2000,
  });

  readonly #stored = new Resource(this, { read: () => this.workspace.admin.tenants.get(this.tenant.id) });

  #entry(conversation: ConversationSummary): TemplateResult {
    const { id, title, last, updatedAt, handoff } = conversation;
    const unanswered = handoff?.status === 'active' && last?.role === 'user';
    return html`<li><a href=${this.link(['inbox', id])} aria-current=${id === this.workspace.route.item}>
      ${portrait(conversation)}
      <span class="grow">
        <span class="row"><b class="grow clip"><bdi>${customerName(conversation)}</bdi></b><small>${ago(updatedAt)}</small></span>
        <span class="clip muted"><bdi>${
          (last?.role === 'assistant' ? title : lastWords(conversation)) || 'Asked for a person'
        }</bdi></span>
        <span class="row">${handoffBadge(conversation)}${unanswered ? html`<span class="count">Unanswered</span>` : nothing}</span>
      </span>
    </a></li>`;
  }

  #groups(conversations: ConversationSummary[]): unknown {
    if (conversations.length === 0)
      return blank(
        'inbox',
        'Nobody is waiting',
        'A customer who asks for a person appears here, with no need to reload.',
      );
    return html`${GROUPS.map(([status, label]) => {
      const members = conversations.filter(({ handoff }) => handoff?.status === status);
      // Whoever has waited longest comes first.
      if (status === 'requested')
        members.sort((a, b) => (a.handoff?.until ?? '').localeCompare(b.handoff?.until ?? ''));
      return members.length === 0
        ? nothing
        : html`<h2>${label} · ${members.length}</h2><ul>${repeat(
            members,
            ({ id }) => id,
            (one) => this.#entry(one),
          )}</ul>`;
    })}${this.#queue.more()}`;
  }

  #desk(): unknown {
    const { item } = this.workspace.route;
    if (item)
      return keyed(
        item,
        html`<console-live-chat class="desk" .workspace=${this.workspace}
          @tenant-changed=${this.#queue.resource.reload}></console-live-chat>`,
      );
    const turnOn = html`<a class="button" href=${this.link(['setup'])}>Turn it on in Set-up</a>`;
    return html`<div class="desk">${
      this.#stored.value?.config.handoff.enabled === false
        ? blank(
            'person',
            'Hand-off is off',
            'Customers cannot ask for a person. You can still step into any conversation.',
            turnOn,
          )
        : blank(
            'chat',
            'Choose a conversation',
            'Take it over to reply under your own name. The assistant stays quiet until you hand it back.',
          )
    }</div>`;
  }

  protected override render(): TemplateResult {
    return html`<div class="inbox ${this.workspace.route.item ? 'open' : ''}">
      <div class="queue"><h1>Inbox</h1>${loaded(this.#queue.resource, ({ items }) => this.#groups(items))}</div>
      ${this.#desk()}
    </div>`;
  }
}
