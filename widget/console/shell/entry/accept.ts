import type { Admin, InvitationDetails, Principal, SignInMethods } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { messageOf } from '../../../../shared/errors.js';
import { ROLE_WORDS } from '../../settings/role-words.js';
import { Action, failedWith, problemsOf } from '../../ui/action.js';
import { field, submitted } from '../../ui/fields.js';
import { button, notice } from '../../ui/pieces.js';
import { Resource } from '../../ui/resource.js';
import { failure, loaded } from '../../ui/states.js';
import { View } from '../../ui/view.js';
import { remember } from '../preferences.js';
import { NAME_FIELD } from '../staff-name.js';
import { leaveForProvider } from './arrival.js';
import { chosenPassword, gateCard, newPasswordFields } from './gate.js';

const JOINING =
  'At least 10 characters. If you use Foyer with another team, enter that password to have both in one account.';

/** The page that an invitation, or an owner's new link, opens. Fires `signed-in`. */
export class AcceptInvitation extends View {
  static override properties = {
    admin: { attribute: false },
    methods: { attribute: false },
    principal: { attribute: false },
    token: {},
    reason: {},
  };
  declare admin: Admin;
  declare methods: SignInMethods;
  declare token: string;
  /** Whoever is signed in already. */
  principal: Principal | undefined;
  reason: string | undefined;
  readonly #action = new Action(this);
  readonly #details = new Resource(this, {
    key: () => this.token,
    read: () => this.admin.session.invitation({ token: this.token }),
  });

  protected override firstUpdated(): void {
    document.title = 'Join a team · Foyer';
  }

  async #accept(tenant: string, values?: Record<string, string>): Promise<void> {
    await this.#action.run(async () => {
      const proof = values && { name: values.name, password: chosenPassword(values) };
      const principal = await this.admin.session.accept({ token: this.token, ...proof });
      remember('tenant', tenant);
      remember('way', 'password');
      this.emit('signed-in', principal);
    });
    await this.updateComplete;
    this.querySelector<HTMLElement>('[aria-invalid=true]')?.focus();
  }

  #form({ tenant, email, name, status }: InvitationDetails): TemplateResult {
    const { principal, token } = this;
    const { busy, error } = this.#action;
    const { sso } = this.methods;
    const isNew = status === 'invited';
    if (isNew && principal?.scope === 'staff' && principal.email === email)
      return html`${failure(error)}${button(`Join as ${principal.name}`, () => this.#accept(tenant), { look: 'primary', busy })}`;
    const problems = problemsOf(error);
    const leave = (): unknown => {
      remember('tenant', tenant);
      return this.#action.run(() => leaveForProvider(this.admin, { invitation: token }));
    };
    return html`${this.reason && !error ? notice('bad', this.reason) : nothing}
      ${sso ? html`${button(`Continue with ${sso}`, leave, { icon: 'shield' })}<p class="or">or</p>` : nothing}
      <form class="stack" @submit=${submitted((values) => this.#accept(tenant, values))}>
        <div class="field"><label for="invited">Email</label>
          <input id="invited" type="email" autocomplete="username" readonly .value=${email}></div>
        ${isNew ? field({ ...NAME_FIELD, value: name, required: true, hint: 'Customers see it when you reply to them.', problems }) : nothing}
        ${isNew ? newPasswordFields(problems, 'Password', JOINING) : newPasswordFields(problems)}
        ${failure(error, ['name', 'password', 'again'])}
        ${button(isNew ? 'Join the team' : 'Save and sign in', 'submit', { look: 'primary', busy })}
      </form>`;
  }

  protected override render(): TemplateResult {
    const { value: details, error } = this.#details;
    if (failedWith(error, 'invalid_token') || failedWith(error, 'invalid_request'))
      return gateCard(
        'This link no longer works',
        messageOf(error),
        html`<a class="button" href="#/">Go to the console</a>`,
      );
    if (!details)
      return gateCard(
        'Join a team',
        '',
        loaded(this.#details, () => nothing),
      );
    const { label, about } = ROLE_WORDS[details.role];
    return details.status === 'invited'
      ? gateCard(`Join ${details.tenant}`, html`Your role is <b>${label}</b>. ${about}`, this.#form(details))
      : gateCard('Choose a new password', `It opens ${details.tenant}.`, this.#form(details));
  }
}
