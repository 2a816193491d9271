import type { UserDetail } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { customerName, portrait } from '../conversations/customer.js';
import { TenantView } from '../shell/tenant-view.js';
import { Action } from '../ui/action.js';
import { ask } from '../ui/dialog.js';
import { download } from '../ui/download.js';
import { field } from '../ui/fields.js';
import { plural } from '../ui/format.js';
import { icon } from '../ui/icons.js';
import { Paged } from '../ui/paging.js';
import { button, card } from '../ui/pieces.js';
import { Resource } from '../ui/resource.js';
import { failure, loaded } from '../ui/states.js';
import { toast } from '../ui/toast.js';
import { actionsCard, connectionsCard, conversationEntry, none, profileCard } from './customer-cards.js';

const PHRASE = 'erase';

/** One customer: who they are, what they said and did, and their requests about their data. */
export class CustomerPage extends TenantView {
  readonly #user = new Resource(this, { read: () => this.tenant.users.get(this.#id), everyMs: 15_000 });
  readonly #conversations = new Paged(this, {
    page: async (after) => {
      const query = { userId: this.#id, limit: 10, after };
      const { conversations, next } = await this.tenant.conversations.list(query);
      return { items: conversations, next };
    },
    everyMs: 15_000,
  });
  readonly #exporting = new Action(this);

  get #id(): string {
    return this.workspace.route.item;
  }

  async #export(): Promise<void> {
    const everything = await this.tenant.users.export(this.#id);
    download(`customer-${this.#id}.json`, JSON.stringify(everything, null, 2));
  }

  async #erase({ conversations }: UserDetail, name: string): Promise<void> {
    const erased = await ask({
      title: 'Erase this customer?',
      about: html`All that Foyer holds about <b><bdi>${name}</bdi></b> goes for good: ${plural(conversations, 'conversation')},
        with their files, actions and connections. Your own systems and backups are not touched.`,
      fields: (problems) => field({ name: 'phrase', label: `Type “${PHRASE}” to confirm`, problems }),
      confirm: 'Erase',
      danger: true,
      submit: async ({ phrase }) => {
        const message = `Type the word “${PHRASE}”.`;
        if (phrase?.toLowerCase() !== PHRASE)
          throw Object.assign(new Error(message), { problems: [{ path: 'phrase', message }] });
        await this.tenant.users.erase(this.#id);
      },
    });
    if (!erased) return;
    toast('Customer erased');
    this.changed();
    location.replace(this.link(['customers']));
  }

  #heading(user: UserDetail): TemplateResult {
    const customer = { userId: user.id, userName: user.name || user.email };
    const name = customerName(customer);
    const save = (): unknown => this.#exporting.run(() => this.#export());
    return html`<div class="heading">${portrait(customer)}
      <div class="grow"><h1><bdi>${name}</bdi></h1>
        <p>${user.signedIn ? 'Signed in on your site' : 'A visitor who has not signed in'}</p></div>
      <div class="row wrap">
        ${this.may('tenant.users.erase') ? button('Erase', () => this.#erase(user, name), { look: 'quiet', icon: 'trash' }) : nothing}
        ${this.may('tenant.users.export') ? button('Export their data', save, { icon: 'download', busy: this.#exporting.busy }) : nothing}
      </div></div>`;
  }

  #conversationsCard({ id, conversations }: UserDetail): TemplateResult {
    const list = loaded(this.#conversations.resource, ({ items }) =>
      items.length > 0
        ? html`<ul class="records">${items.map((one) => conversationEntry(this.tenant.id, one))}</ul>${this.#conversations.more()}`
        : none('None is left.'),
    );
    const search = html`<a class="button small quiet" href=${this.link(['conversations'], { user: id })}>${icon('search')}Search them</a>`;
    return card('Conversations', list, { controls: conversations > 1 ? search : nothing });
  }

  #content(user: UserDetail): TemplateResult {
    return html`${this.#heading(user)}${failure(this.#exporting.error)}
      <div class="customer">
        <div class="stack">${profileCard(user)}${connectionsCard(user.connections)}</div>
        <div class="stack">${this.#conversationsCard(user)}${actionsCard(this.tenant.id, user.actions)}</div>
      </div>`;
  }

  protected override render(): TemplateResult {
    return html`<a class="back" href=${this.link(['customers'])}>${icon('back')}Customers</a>
      ${this.#user.value ? nothing : html`<h1 class="unseen">Customer</h1>`}
      ${loaded(this.#user, (user) => this.#content(user), 'card')}`;
  }
}
