import type { Admin } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { Action, failedWith } from '../ui/action.js';
import { field, submitted } from '../ui/fields.js';
import { button, notice } from '../ui/pieces.js';
import { failure } from '../ui/states.js';
import { View } from '../ui/view.js';
import { remember } from './preferences.js';
import { NAME_FIELD, staffName } from './staff-name.js';

/** Trades a key for the session's cookie. The key itself is kept nowhere. Fires `signed-in`. */
export class SignIn extends View {
  static override properties = { admin: { attribute: false }, reason: {} };
  declare admin: Admin;
  reason: string | undefined;
  readonly #action = new Action(this);

  #submit({ key = '', name = '' }: Record<string, string>): Promise<boolean> {
    return this.#action.run(async () => {
      const principal = await this.admin.session.signIn({ key });
      remember('name', name);
      this.emit('signed-in', principal);
    });
  }

  protected override firstUpdated(): void {
    document.title = 'Sign in · Foyer';
    this.querySelector('input')?.focus();
  }

  protected override render(): TemplateResult {
    const { busy, error } = this.#action;
    const problem = failedWith(error, 'invalid_token')
      ? notice('bad', 'That key is not right. Check it and try again.')
      : failure(error);
    return html`<main class="gate"><div class="card stack">
      <span class="logo"></span>
      <div><h1>Sign in to Foyer</h1><p class="muted">Set up, review and watch over your assistant.</p></div>
      ${this.reason && !error ? notice('info', this.reason) : nothing}
      <form class="stack" @submit=${submitted((values) => this.#submit(values))}>
        ${field({
          name: 'key',
          label: 'Key',
          type: 'password',
          autocomplete: 'current-password',
          required: true,
          hint: 'The server’s admin key, or a tenant’s own key.',
        })}
        ${field({ ...NAME_FIELD, value: staffName(), hint: 'Optional. Customers see it when you reply to them.' })}
        ${problem}
        ${button('Sign in', 'submit', { look: 'primary', busy })}
      </form>
    </div></main>`;
  }
}
