import { FoyerError } from '../../../shared/errors.js';
import type { Mailer } from '../../platform/mail/mailer.js';
import type { Whereabouts } from '../../tenants/limits/rate-limits.js';
import type { Tokens } from '../admin/tokens.js';
import type { Account } from './accounts.js';
import type { Attempts } from './attempts.js';
import { placeOfLink, takePlace } from './invitations.js';
import { resetLetter } from './letters.js';
import { hashPassword } from './passwords.js';
import { refusalOf } from './refusal.js';
import type { Staff } from './staff.js';

const RESET_SECONDS = 60 * 60;

export interface PasswordServices {
  staff: Staff;
  attempts: Attempts;
  tokens: Tokens;
  mailer: Mailer;
  consoleUrl(): string;
}

/** Each way to an account that goes by a password. */
export class PasswordSignIn {
  readonly #services: PasswordServices;

  constructor(services: PasswordServices) {
    this.#services = services;
  }

  async signIn(email: string, password: string, from: Whereabouts): Promise<Account> {
    const account = await this.#opened(email, password, from);
    if (!account) throw new FoyerError('invalid_token', 'That email or password is not right.');
    return account;
  }

  /** The place joins the account that the person can prove is theirs. Otherwise it gets an account of its own. */
  async accept(
    { token, name, password }: { token: string; name?: string; password?: string },
    from: Whereabouts,
    signedIn: Account | undefined,
  ): Promise<Account> {
    const { staff } = this.#services;
    const place = await placeOfLink(staff, token);
    const { email } = place.member;
    let account = signedIn?.email === email ? signedIn : undefined;
    if (password !== undefined) {
      // A stranger's guesses must not block a link. If this was their password, the next sign-in joins the two.
      account = await this.#opened(email, password, from).catch(unlessLimited);
      const earlier = await staff.accounts.get(place.member.account ?? '');
      account ??= await staff.accounts.create({
        email,
        name: name ?? earlier?.name ?? place.member.name,
        password: await hashPassword(password),
      });
    }
    if (!account) throw refusalOf('password', 'Enter a password');
    await takePlace(staff, place, account);
    return account;
  }

  async forgot(email: string, from: Whereabouts): Promise<void> {
    const { attempts, tokens, mailer, consoleUrl } = this.#services;
    if (!mailer.isOn)
      throw new FoyerError('invalid_config', 'This server sends no email. Ask an owner for a new link.');
    await attempts.askForReset(email, from);
    if ((await this.#withPasswords(email)).length === 0) return;
    const token = await tokens.issue('reset', RESET_SECONDS, { email });
    await mailer.send(
      resetLetter(email, `${consoleUrl()}#reset=${token}`, new Date(Date.now() + RESET_SECONDS * 1000)),
    );
  }

  /**
   * This link is only ever mailed, so it proves the address. One new account takes the place of all that had a
   * password for it, which shuts out whoever held those. One that has only the provider stays under the provider's rules.
   */
  async reset(token: string, password: string): Promise<Account> {
    const { staff, tokens } = this.#services;
    const { email } = (await tokens.take('reset', token)) ?? {};
    const earlier = email ? await this.#withPasswords(email) : [];
    if (!email || !earlier[0]) throw new FoyerError('invalid_token', 'This link has been used or has expired.');
    const account = await staff.accounts.create({
      email,
      name: earlier[0].name,
      password: await hashPassword(password),
    });
    await staff.merge(account, earlier);
    await tokens.end({ kind: 'reset', email });
    return account;
  }

  async change(account: Account, change: { current: string; password: string }, from: Whereabouts): Promise<void> {
    const { staff, attempts, tokens } = this.#services;
    const [right] = await attempts.guess({ email: account.email, password: change.current }, from, [account]);
    if (!right) throw refusalOf('current', 'That is not your current password');
    await staff.accounts.change(account._id, { password: await hashPassword(change.password) });
    await tokens.end({ kind: 'reset', email: account.email });
  }

  /** Accounts that one password opens are one person's, and become one. */
  async #opened(email: string, password: string, from: Whereabouts): Promise<Account | undefined> {
    const { staff, attempts } = this.#services;
    const opened = await attempts.guess({ email, password }, from, await this.#withPasswords(email));
    const heir = opened.find(({ sso }) => sso) ?? opened[0];
    if (heir) await staff.merge(heir, opened);
    return heir;
  }

  async #withPasswords(email: string): Promise<Account[]> {
    return (await this.#services.staff.accounts.find({ email })).filter(({ password }) => password);
  }
}

function unlessLimited(error: unknown): undefined {
  if (error instanceof FoyerError && error.code === 'rate_limited') return undefined;
  throw error;
}
