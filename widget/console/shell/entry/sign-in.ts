import type { Admin, SignInMethods } from 'foyer-chat/admin';
import { html, nothing, type PropertyValues, type TemplateResult } from 'lit';
import { messageOf } from '../../../../shared/errors.js';
import { Action, failedWith, problemsOf } from '../../ui/action.js';
import { field, submitted } from '../../ui/fields.js';
import { button, notice } from '../../ui/pieces.js';
import { failure } from '../../ui/states.js';
import { View } from '../../ui/view.js';
import { preference, remember } from '../preferences.js';
import { NAME_FIELD } from '../staff-name.js';
import { leaveForProvider } from './arrival.js';
import { gateCard, textButton } from './gate.js';

type Way = 'password' | 'key' | 'forgot' | 'sent';

/**
 * Trades a password or a key for the session's cookie, and keeps neither. Fires `signed-in`. Its fields' names are
 * unlike those of the console's forms, over which it may stand.
 */
export class SignIn extends View {
  static override properties = {
    admin: { attribute: false },
    methods: { attribute: false },
    reason: {},
    email: {},
    again: { type: Boolean },
    way: { state: true },
  };
  declare admin: Admin;
  declare methods: SignInMethods;
  reason: string | undefined;
  email = '';
  /** A session has ended, and its page is still open. */
  again = false;
  way: Way | undefined;
  readonly #action = new Action(this);

  protected override willUpdate(): void {
    this.way ??= !this.email && (preference('way') === 'key' || !this.methods.hasAccounts) ? 'key' : 'password';
  }

  protected override updated(changed: PropertyValues): void {
    if (!this.again) document.title = 'Sign in · Foyer';
    if (changed.has('way')) {
      const inputs = [...this.querySelectorAll('input')];
      (inputs.find(({ value }) => !value) ?? inputs[0] ?? this.querySelector('button'))?.focus();
    }
  }

  #switchTo(way: Way, label: string): TemplateResult {
    return textButton(label, () => {
      this.#action.clear();
      this.way = way;
    });
  }

  #signIn(way: Way, proof: Parameters<Admin['session']['signIn']>[0], name?: string): Promise<boolean> {
    return this.#action.run(async () => {
      const principal = await this.admin.session.signIn(proof);
      remember('way', way);
      if (name !== undefined) remember('name', name);
      this.emit('signed-in', principal);
    });
  }

  #emailField(): TemplateResult {
    return field({
      name: 'username',
      label: 'Email',
      type: 'email',
      autocomplete: 'username',
      required: true,
      value: this.email,
      input: (email) => Object.assign(this, { email }),
      problems: problemsOf(this.#action.error).flatMap((one) =>
        one.path === 'email' ? { ...one, path: 'username' } : [],
      ),
    });
  }

  #passwordForm(): TemplateResult {
    const { busy, error } = this.#action;
    const { sso } = this.methods;
    const isWrong = failedWith(error, 'invalid_token');
    const submit = submitted((values) =>
      this.#signIn('password', { email: this.email, password: values.passphrase ?? '' }),
    );
    const leave = (): unknown => this.#action.run(() => leaveForProvider(this.admin, {}));
    return html`${sso ? html`${button(`Continue with ${sso}`, leave, { icon: 'shield' })}<p class="or">or</p>` : nothing}
      <form class="stack" @submit=${submit}>
        ${this.#emailField()}
        ${field({
          name: 'passphrase',
          label: 'Password',
          type: 'password',
          autocomplete: 'current-password',
          required: true,
          problems: isWrong ? [{ path: 'passphrase', message: messageOf(error) }] : [],
        })}
        ${isWrong ? nothing : failure(error, ['email'])}
        ${button('Sign in', 'submit', { look: 'primary', busy })}
      </form>
      <div class="row wrap apart">${this.#switchTo('forgot', 'Forgot your password?')}${this.#switchTo('key', 'Use a key')}</div>`;
  }

  #keyForm(): TemplateResult {
    const { busy, error } = this.#action;
    const isWrong = failedWith(error, 'invalid_token');
    return html`<form class="stack" @submit=${submitted(({ passkey: key = '', name }) => this.#signIn('key', { key }, name))}>
        ${field({
          name: 'passkey',
          label: 'Key',
          type: 'password',
          autocomplete: 'current-password',
          required: true,
          hint: 'The server’s admin key, or a tenant’s own key.',
          problems: isWrong ? [{ path: 'passkey', message: 'That key is not right. Check it and try again.' }] : [],
        })}
        ${this.again ? nothing : field({ ...NAME_FIELD, value: preference('name'), hint: 'Optional. Customers see it when you reply to them.' })}
        ${isWrong ? nothing : failure(error)}
        ${button('Sign in', 'submit', { look: 'primary', busy })}
      </form>
      <div class="row apart">${this.#switchTo('password', 'Use your email instead')}</div>`;
  }

  #forgotten(): TemplateResult {
    const back = html`<div class="row apart">${this.#switchTo('password', 'Back to sign-in')}</div>`;
    const title = 'Reset your password';
    if (!this.methods.mail) {
      const advice = html`Ask an owner of your team for a new link: it is under Settings, Team. Whoever runs the server can
        always get in with <code>foyer console</code>.`;
      return gateCard(title, 'This server sends no email.', html`<p>${advice}</p>${back}`);
    }
    if (this.way === 'sent')
      return gateCard(
        'Check your email',
        html`If <b>${this.email}</b> has a password here, a link is on its way. It works for an hour.`,
        back,
      );
    const send = (): unknown =>
      this.#action.run(async () => {
        await this.admin.session.forgot({ email: this.email });
        this.way = 'sent';
      });
    return gateCard(
      title,
      'We will email you a link.',
      html`<form class="stack" @submit=${submitted(send)}>${this.#emailField()}${failure(this.#action.error, ['email'])}
        ${button('Send the link', 'submit', { look: 'primary', busy: this.#action.busy })}</form>${back}`,
    );
  }

  protected override render(): TemplateResult {
    if (this.way === 'forgot' || this.way === 'sent') return this.#forgotten();
    return gateCard(
      this.again ? 'Sign in again' : 'Sign in to Foyer',
      this.again ? '' : 'Set up, review and watch over your assistant.',
      html`${this.reason && !this.#action.error ? notice('info', this.reason) : nothing}
        ${this.way === 'key' ? this.#keyForm() : this.#passwordForm()}`,
    );
  }
}
