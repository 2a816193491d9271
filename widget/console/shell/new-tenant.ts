import type { Admin, StoredTenant } from 'foyer-chat/admin';
import { html, nothing } from 'lit';
import { failedWith } from '../ui/action.js';
import { ask } from '../ui/dialog.js';
import { captioned, field, select } from '../ui/fields.js';

/** Resolves to the id of the tenant that was made, if one was. */
export async function askForTenant(admin: Admin, tenants: StoredTenant[]): Promise<string | undefined> {
  let made: string | undefined;
  let template = '';
  const templates = [['', 'Nothing'] as const, ...tenants.map(({ id }) => [id, id] as const)];
  const choose = (id: string): void => {
    template = id;
  };
  await ask({
    title: 'New tenant',
    about: 'A tenant is one site or product, with its own assistant, customers and data.',
    fields: (problems) => html`
      ${field({
        name: 'id',
        label: 'Id',
        placeholder: 'acme',
        required: true,
        hint: 'It goes in the script tag, and cannot be changed.',
        problems,
      })}
      ${
        tenants.length > 0
          ? captioned(
              'Extends',
              select('Extends', templates, template, choose),
              'It inherits that tenant’s config, approved contracts and knowledge.',
            )
          : nothing
      }`,
    confirm: 'Create tenant',
    submit: async ({ id = '' }) => {
      const config = template ? { extends: template } : {};
      await admin.tenants.put(id, config, { ifVersion: 0 }).catch((error: unknown) => {
        throw failedWith(error, 'conflict') ? new Error(`There is already a tenant "${id}".`) : error;
      });
      made = id;
    },
  });
  return made;
}
