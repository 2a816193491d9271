import type { TenantKey } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { TenantView } from '../shell/tenant-view.js';
import { failedWith, problemsOf } from '../ui/action.js';
import { ask } from '../ui/dialog.js';
import { field } from '../ui/fields.js';
import { ago } from '../ui/format.js';
import { listingOf, Paged } from '../ui/paging.js';
import { button, card, emblem } from '../ui/pieces.js';
import { Resource } from '../ui/resource.js';
import { blank, loaded } from '../ui/states.js';
import { toast } from '../ui/toast.js';
import { askForGrants, grantList } from './grants.js';
import { ShownOnce } from './shown-once.js';

const PAGE = 50;

export class KeysTab extends TenantView {
  readonly #made = new ShownOnce(this);
  readonly #grants = new Resource(this, { read: () => this.tenant.grants.get() });
  readonly #keys = new Paged(this, {
    page: async (after) => {
      const keys = this.may('tenant.keys.list') ? await this.tenant.keys.list({ after, limit: PAGE }) : [];
      return listingOf(keys, PAGE, ({ id }) => id);
    },
  });

  async #create(): Promise<void> {
    let key = '';
    const confines = this.#grants.value
      ? ''
      : ' From its first key on, this tenant can use only those of the server’s tools and models that the admin grants it.';
    const done = await ask({
      title: 'Create a key',
      about: `A key can do all that an owner can here, except manage keys.${confines}`,
      fields: (problems) =>
        field({
          name: 'name',
          label: 'Name',
          placeholder: 'Order system',
          required: true,
          maxLength: 100,
          hint: 'The audit log shows it.',
          problems,
        }),
      confirm: 'Create key',
      submit: async ({ name = '' }) => {
        ({ key } = await this.tenant.keys.create({ name }).catch(inPlainWords));
      },
    });
    if (!done) return;
    await Promise.all([this.#keys.resource.reload(), this.#grants.reload()]);
    await this.#made.show({ title: 'Copy your new key', about: 'It is not shown again.', what: 'key', text: key });
  }

  async #revoke({ id, name }: TenantKey): Promise<void> {
    const done = await ask({
      title: `Revoke ${name}?`,
      about: 'Every program and session that uses it stops at once.',
      confirm: 'Revoke',
      danger: true,
      submit: () => this.tenant.keys.revoke(id),
    });
    if (!done) return;
    toast(`Revoked ${name}`);
    await Promise.all([this.#keys.resource.reload(), this.#made.show(undefined)]);
  }

  async #editGrants(): Promise<void> {
    if (!(await askForGrants(this.workspace.admin, this.tenant.id))) return;
    toast('Saved');
    await this.#grants.reload();
  }

  #list(keys: TenantKey[]): TemplateResult {
    if (!this.may('tenant.keys.list'))
      return blank('shield', 'A key cannot manage keys', 'Sign in as an owner, or with the admin key.');
    if (keys.length === 0) return blank('key', 'No keys', 'Create one for each program that calls the admin API.');
    return html`<ul class="roster">${keys.map(
      (key) => html`<li>${emblem('plain', 'key')}
        <div class="grow"><b class="clip"><bdi>${key.name}</bdi></b>
          <small class="clip">Ends in <code>${key.hint}</code> · created ${ago(key.createdAt)}</small></div>
        ${button('Revoke', () => this.#revoke(key), { look: 'small danger', name: `Revoke ${key.name}` })}</li>`,
    )}</ul>${this.#keys.more()}`;
  }

  protected override render(): TemplateResult {
    const create = button('Create a key', () => this.#create(), { look: 'primary', icon: 'plus' });
    const edit = button('Edit grants', () => this.#editGrants());
    return html`${this.#made.draw()}
      ${card(
        'Keys',
        loaded(this.#keys.resource, ({ items }) => this.#list(items)),
        {
          about: 'For programs. People sign in with their own accounts.',
          controls: this.may('tenant.keys.create') ? create : nothing,
        },
      )}
      ${card('Grants', loaded(this.#grants, grantList), {
        about: 'What this tenant may use of the server’s own. Only the admin key can change them.',
        controls: this.may('tenant.grants.set') ? edit : nothing,
      })}`;
  }
}

/** The server's own words are for a programmer. */
function inPlainWords(error: unknown): never {
  if (!failedWith(error, 'invalid_config')) throw error;
  const used = problemsOf(error).map(({ path, message }) => `${path}: ${message}`);
  const advice =
    'A key would cut this assistant off from things that it uses now. The admin must set its grants first.';
  throw new Error([advice, '', ...used].join('\n'));
}
