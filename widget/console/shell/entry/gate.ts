import { html, nothing, type TemplateResult } from 'lit';
import type { Problem } from '../../../../shared/errors.js';
import { field } from '../../ui/fields.js';

/** The card of every page that comes before the console itself. */
export function gateCard(title: unknown, about: unknown, content: unknown): TemplateResult {
  return html`<div class="card stack gate-card">
    <span class="logo"></span>
    <div><h1 id="gate-title">${title}</h1>${about ? html`<p class="muted">${about}</p>` : nothing}</div>
    ${content}
  </div>`;
}

export function textButton(label: string, act: () => unknown): TemplateResult {
  return html`<button type="button" class="bare text-button" @click=${act}>${label}</button>`;
}

/** Typed twice, since it cannot be seen. Check the pair with `chosenPassword`. */
export function newPasswordFields(
  problems: Problem[],
  label = 'New password',
  hint = 'At least 10 characters.',
): unknown {
  const both = { type: 'password', autocomplete: 'new-password', required: true, problems } as const;
  return [field({ ...both, name: 'password', label, hint }), field({ ...both, name: 'again', label: 'Type it again' })];
}

export function chosenPassword({ password = '', again }: Record<string, string>): string {
  if (password === again) return password;
  const message = 'This is not the same as the password above';
  throw Object.assign(new Error(message), { problems: [{ path: 'again', message }] });
}
