import type { Admin, Grants } from 'foyer-chat/admin';
import { html, type TemplateResult } from 'lit';
import { messageOf } from '../../../shared/errors.js';
import { failedWith } from '../ui/action.js';
import { ask } from '../ui/dialog.js';
import { field, linesOf } from '../ui/fields.js';
import { badge, facts, notice } from '../ui/pieces.js';

const KINDS: [kind: keyof Grants, label: string][] = [
  ['providers', 'Model providers'],
  ['tools', 'Tools'],
  ['agents', 'Custom agents'],
  ['strategies', 'Strategies'],
  ['guardrails', 'Guardrails'],
  ['hosts', 'Private hosts'],
];

export function grantList(grants: Grants | null): TemplateResult {
  const names = (granted: string[]): TemplateResult =>
    granted.length > 0
      ? html`<span class="row wrap">${granted.map((name) => badge('plain', name))}</span>`
      : html`<span class="muted">None</span>`;
  return html`<div class="body">${
    grants
      ? facts(KINDS.map(([kind, label]) => [label, names(grants[kind])]))
      : notice(
          'info',
          'This tenant has no grants yet, so it may use every tool and model provider that the server has.',
        )
  }</div>`;
}

/** A tenant with no grants starts from all that it may use today. */
export async function askForGrants(admin: Admin, id: string): Promise<boolean> {
  const { grants } = admin.tenant(id);
  const shown = (await grants.get()) ?? { hosts: [], ...(await admin.tenants.status(id)).available };
  return ask({
    title: 'Edit grants',
    about: 'One name on each line. The tenant can use nothing else of the server’s.',
    fields: (problems) =>
      html`<div class="pair">${KINDS.map(([name, label]) => field({ name, label, rows: 3, value: shown[name].join('\n'), problems }))}</div>`,
    confirm: 'Save',
    submit: (values) =>
      grants
        .set(Object.fromEntries(KINDS.map(([kind]) => [kind, linesOf(values[kind] ?? '')])))
        .catch((error: unknown) => {
          // A problem of the config lies under "agents" too, and is not one of that field.
          throw failedWith(error, 'invalid_config') ? new Error(messageOf(error)) : error;
        }),
  });
}
