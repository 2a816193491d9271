import type { Webhook } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import { TenantView } from '../shell/tenant-view.js';
import { Action } from '../ui/action.js';
import { ask } from '../ui/dialog.js';
import { badge, button, card, emblem, iconButton } from '../ui/pieces.js';
import { Resource } from '../ui/resource.js';
import { blank, failure, loaded } from '../ui/states.js';
import { toast } from '../ui/toast.js';
import { ShownOnce } from './shown-once.js';
import { askForWebhook } from './webhook-form.js';

export class WebhooksTab extends TenantView {
  readonly #made = new ShownOnce(this);
  readonly #pausing = new Action(this);
  readonly #webhooks = new Resource(this, { read: () => this.tenant.webhooks.list() });

  get #chosen(): Webhook | undefined {
    const all = this.#webhooks.value;
    return all?.find(({ id }) => id === this.query('webhook')) ?? all?.[0];
  }

  async #add(): Promise<void> {
    let secret = '';
    const done = await askForWebhook(async (webhook) => {
      ({ secret } = await this.tenant.webhooks.create(webhook));
    });
    if (!done) return;
    await this.#webhooks.reload();
    const about = 'Your server checks each delivery’s signature with it. It is not shown again.';
    await this.#made.show({ title: 'Copy the signing secret', about, what: 'signing secret', text: secret });
  }

  async #edit(webhook: Webhook): Promise<void> {
    if (!(await askForWebhook((changes) => this.tenant.webhooks.update(webhook.id, changes), webhook))) return;
    toast('Saved');
    await this.#webhooks.reload();
  }

  async #delete({ id, url }: Webhook): Promise<void> {
    const done = await ask({
      title: 'Delete this webhook?',
      about: `Nothing more is sent to ${url}, not even what is still waiting.`,
      confirm: 'Delete',
      danger: true,
      submit: () => this.tenant.webhooks.delete(id),
    });
    if (done) await Promise.all([this.#webhooks.reload(), this.#made.show(undefined)]);
  }

  #row(webhook: Webhook): TemplateResult {
    const { id, url, events, enabled } = webhook;
    const toggle = (): unknown =>
      this.#pausing.run(() => this.tenant.webhooks.update(id, { enabled: !enabled }).then(this.#webhooks.reload));
    const verb = enabled ? 'Pause' : 'Resume';
    return html`<li>${emblem(webhook === this.#chosen ? 'info' : 'plain', 'plug')}
      <div class="grow"><a class="clip" href=${this.link(['settings', 'webhooks'], { webhook: id })}
        aria-current=${webhook === this.#chosen}><b>${url}</b></a>
        <small class="clip">${events?.join(', ') ?? 'Every event'}</small></div>
      ${enabled ? badge('good', 'On') : badge('warn', 'Paused')}
      <div class="row roster-actions">${button(verb, toggle, { look: 'small', name: `${verb} ${url}` })}
        ${button('Edit', () => this.#edit(webhook), { look: 'small', name: `Edit ${url}` })}
        ${iconButton('trash', `Delete ${url}`, () => this.#delete(webhook))}</div>
    </li>`;
  }

  protected override render(): TemplateResult {
    const chosen = this.#chosen;
    const list = loaded(this.#webhooks, (webhooks) =>
      webhooks.length > 0
        ? html`<ul class="roster">${webhooks.map((webhook) => this.#row(webhook))}</ul>`
        : blank('plug', 'No webhooks', 'Add one to tell your own systems of hand-offs, approvals and more.'),
    );
    return html`${this.#made.draw()}${failure(this.#pausing.error)}
      ${card('Webhooks', list, {
        about: 'Foyer posts each event to your address, and tries again if that fails.',
        controls: button('Add a webhook', () => this.#add(), { look: 'primary', icon: 'plus' }),
      })}
      ${chosen ? keyed(chosen.id, html`<console-deliveries .workspace=${this.workspace} .webhook=${chosen}></console-deliveries>`) : nothing}`;
  }
}
