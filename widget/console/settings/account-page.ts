import type { StaffAccount, StaffSession } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { leaveForProvider } from '../shell/entry/arrival.js';
import { chosenPassword, newPasswordFields } from '../shell/entry/gate.js';
import { NAME_FIELD } from '../shell/staff-name.js';
import { TenantView } from '../shell/tenant-view.js';
import { Action } from '../ui/action.js';
import { ask } from '../ui/dialog.js';
import { field } from '../ui/fields.js';
import { ago } from '../ui/format.js';
import { badge, button, card, emblem, heading } from '../ui/pieces.js';
import { Resource } from '../ui/resource.js';
import { failure, loaded } from '../ui/states.js';
import { toast } from '../ui/toast.js';
import { browserName } from './browser-name.js';

/** The signed-in person's own name, ways in and sessions. Fires `account-changed`. */
export class AccountPage extends TenantView {
  readonly #action = new Action(this);
  readonly #sessions = new Resource(this, { read: () => this.workspace.admin.account.sessions() });
  readonly #account = new Resource(this, {
    read: async () => {
      const { account, session } = this.workspace.admin;
      const [own, { sso }] = await Promise.all([account.get(), session.methods()]);
      return { ...own, sso };
    },
  });

  async #rename(earlier: string): Promise<void> {
    const done = await ask({
      title: 'Change your name',
      about: 'Customers see it on your replies, and your decisions are signed with it.',
      fields: (problems) => field({ ...NAME_FIELD, value: earlier, required: true, problems }),
      confirm: 'Save',
      submit: ({ name = '' }) => this.workspace.admin.account.update({ name }),
    });
    if (!done) return;
    this.emit('account-changed');
    await this.#account.reload();
  }

  async #changePassword(): Promise<void> {
    const current = { name: 'current', label: 'Current password', autocomplete: 'current-password', required: true };
    const done = await ask({
      title: 'Change your password',
      about: 'This signs you out everywhere else.',
      fields: (problems) => [field({ ...current, type: 'password', problems }), newPasswordFields(problems)],
      confirm: 'Save',
      submit: async (values) =>
        this.workspace.admin.account.changePassword({
          current: values.current ?? '',
          password: chosenPassword(values),
        }),
    });
    if (!done) return;
    toast('Changed your password');
    await this.#sessions.reload();
  }

  #end(sessions: StaffSession[]): Promise<boolean> {
    return this.#action.run(async () => {
      await Promise.all(sessions.map(({ id }) => this.workspace.admin.account.endSession(id)));
      await this.#sessions.reload();
      toast(sessions.length > 1 ? 'Ended the other sessions' : 'Ended the session');
    });
  }

  #profile({ name, email, hasPassword, hasSso, sso }: StaffAccount & { sso?: string }): TemplateResult {
    const row = (label: string, value: unknown, control: unknown = nothing): TemplateResult =>
      html`<li><div class="grow"><small class="under">${label}</small><b class="clip"><bdi>${value}</bdi></b></div>${control}</li>`;
    const change = (what: string, act: () => unknown): TemplateResult =>
      button('Change', act, { look: 'small', name: `Change ${what}` });
    const connect = (): unknown => this.#action.run(() => leaveForProvider(this.workspace.admin, { connect: true }));
    return html`<ul class="roster">
      ${row(
        'Name',
        name,
        change('name', () => this.#rename(name)),
      )}${row('Email', email)}
      ${
        hasPassword
          ? row(
              'Password',
              '••••••••••',
              change('password', () => this.#changePassword()),
            )
          : nothing
      }
      ${sso ? row('Single sign-on', sso, hasSso ? badge('good', 'Connected') : button('Connect', connect, { look: 'small' })) : nothing}
    </ul>`;
  }

  #session(session: StaffSession): TemplateResult {
    const { browser, address, createdAt, current } = session;
    const name = browserName(browser);
    return html`<li>${emblem(current ? 'info' : 'plain', 'screen')}
      <div class="grow"><b>${name}</b><small class="under">Signed in ${ago(createdAt)}${address ? ` · ${address}` : ''}</small></div>
      ${current ? badge('good', 'This one') : button('End', () => this.#end([session]), { look: 'small', name: `End the session of ${name}` })}</li>`;
  }

  protected override render(): TemplateResult {
    const others = this.#sessions.value?.filter(({ current }) => !current) ?? [];
    return html`${heading('Your account', 'It is the same on each of your teams.')}${failure(this.#action.error)}
      <div class="account-cards">
        ${card(
          'Profile',
          loaded(this.#account, (account) => this.#profile(account)),
        )}
        ${card(
          'Sessions',
          loaded(
            this.#sessions,
            (sessions) => html`<ul class="roster">${sessions.map((one) => this.#session(one))}</ul>`,
          ),
          {
            about: 'Each lasts twelve hours.',
            controls:
              others.length > 1 ? button('End all others', () => this.#end(others), { look: 'small' }) : nothing,
          },
        )}
        <console-notice-choices .workspace=${this.workspace}></console-notice-choices>
      </div>`;
  }
}
