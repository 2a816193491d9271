import type { Admin } from 'foyer-chat/admin';
import { html, type TemplateResult } from 'lit';
import { Action, failedWith, problemsOf } from '../../ui/action.js';
import { submitted } from '../../ui/fields.js';
import { button } from '../../ui/pieces.js';
import { failure } from '../../ui/states.js';
import { View } from '../../ui/view.js';
import { chosenPassword, gateCard, newPasswordFields } from './gate.js';

/** The page that the email for a forgotten password opens. Fires `signed-in`. */
export class ResetPassword extends View {
  static override properties = { admin: { attribute: false }, token: {} };
  declare admin: Admin;
  declare token: string;
  readonly #action = new Action(this);

  protected override firstUpdated(): void {
    document.title = 'Choose a new password · Foyer';
    this.querySelector('input')?.focus();
  }

  protected override render(): TemplateResult {
    const { busy, error } = this.#action;
    if (failedWith(error, 'invalid_token')) {
      const about = 'It has been used, or is more than an hour old. Ask for another on the sign-in page.';
      return gateCard('This link no longer works', about, html`<a class="button" href="#/">Go to sign-in</a>`);
    }
    const save = (values: Record<string, string>): unknown =>
      this.#action.run(async () => {
        this.emit('signed-in', await this.admin.session.reset({ token: this.token, password: chosenPassword(values) }));
      });
    return gateCard(
      'Choose a new password',
      'This signs you out everywhere else.',
      html`<form class="stack" @submit=${submitted(save)}>
        ${newPasswordFields(problemsOf(error))}${failure(error, ['password', 'again'])}
        ${button('Save and sign in', 'submit', { look: 'primary', busy })}
      </form>`,
    );
  }
}
