import type { Delivery, Webhook } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { TenantView } from '../shell/tenant-view.js';
import { Action } from '../ui/action.js';
import { segments } from '../ui/fields.js';
import { clock, plural } from '../ui/format.js';
import { listingOf, Paged } from '../ui/paging.js';
import { badge, button, card } from '../ui/pieces.js';
import { blank, failure, loaded } from '../ui/states.js';
import { toast } from '../ui/toast.js';

const PAGE = 25;
const FILTERS = [
  ['', 'All'],
  ['pending', 'Waiting'],
  ['failed', 'Failed'],
] as const;
const BADGES = {
  delivered: badge('good', 'Delivered'),
  pending: badge('warn', 'Waiting'),
  failed: badge('bad', 'Failed'),
};

/** What has been sent to one webhook. */
export class Deliveries extends TenantView {
  static override properties = { webhook: { attribute: false }, status: { state: true } };
  declare webhook: Webhook;
  status: (typeof FILTERS)[number][0] = '';
  readonly #sending = new Action(this);
  readonly #deliveries = new Paged(this, {
    key: () => this.status,
    page: async (after) => {
      const query = { after, limit: PAGE, status: this.status || undefined };
      return listingOf(await this.tenant.webhooks.deliveries(this.webhook.id, query), PAGE, ({ id }) => id);
    },
    everyMs: 3000,
  });

  #row({ id, type, status, attempts, createdAt, nextAttemptAt, error }: Delivery): TemplateResult {
    const resend = (): unknown =>
      this.#sending.run(async () => {
        await this.tenant.webhooks.redeliver(this.webhook.id, id);
        toast('Sending it again');
        await this.#deliveries.resource.reload();
      });
    return html`<li><div class="grow"><b>${type}</b>
        <small class="under">${clock(createdAt)} · ${plural(attempts, 'attempt')}${
          status === 'pending' && nextAttemptAt ? html` · next at ${clock(nextAttemptAt)}` : nothing
        }</small>
        ${error && status !== 'delivered' ? html`<small class="under problem">${error}</small>` : nothing}</div>
      ${BADGES[status]}${button('Send again', resend, { look: 'small' })}</li>`;
  }

  protected override render(): TemplateResult {
    const list = loaded(this.#deliveries.resource, ({ items }) =>
      items.length > 0
        ? html`<ul class="roster">${items.map((delivery) => this.#row(delivery))}</ul>${this.#deliveries.more()}`
        : blank('send', 'No deliveries', this.status ? 'None is in this state.' : 'They show here as events happen.'),
    );
    const { error } = this.#sending;
    return card('Deliveries', html`${error ? html`<div class="body">${failure(error)}</div>` : nothing}${list}`, {
      about: `To ${this.webhook.url}, in the last week.`,
      controls: segments('Deliveries to show', FILTERS, this.status, (status) => Object.assign(this, { status })),
    });
  }
}
