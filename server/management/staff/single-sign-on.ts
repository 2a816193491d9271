import { FoyerError } from '../../../shared/errors.js';
import type { Keyring } from '../../platform/identity/keyring.js';
import type { Account } from './accounts.js';
import { hasLiveLink, type Place, placeOfLink, takePlace } from './invitations.js';
import type { Challenge, Identity } from './oidc.js';
import type { OidcOptions } from './oidc-options.js';
import type { Staff } from './staff.js';

const SEAL = 'staff sign-in';
const FLOW_MS = 15 * 60_000;

interface Purpose {
  invitation?: string;
  /** The account that the provider is being added to. */
  account?: string;
}

type Flow = Challenge & Purpose & { until: number };

/**
 * Signing in through the OpenID Connect provider. An account is found by the provider's subject and never by its
 * address, so neither someone who typed that address first nor someone who is given it later gets in.
 */
export class SingleSignOn {
  readonly #options: OidcOptions;
  readonly #staff: Staff;
  readonly #keyring: Keyring;

  constructor(options: OidcOptions, staff: Staff, keyring: Keyring) {
    this.#options = options;
    this.#staff = staff;
    this.#keyring = keyring;
  }

  get name(): string {
    return this.#options.name ?? 'single sign-on';
  }

  /** Only the tab that holds `flow` can finish, so nobody can be signed in by following another's link. */
  async start(redirectUri: string, purpose: Purpose): Promise<{ url: string; flow: string }> {
    if (purpose.invitation) await placeOfLink(this.#staff, purpose.invitation);
    const { url, sent } = await (await import('./oidc.js')).challenge(this.#options, redirectUri);
    const flow: Flow = { ...sent, ...purpose, until: Date.now() + FLOW_MS };
    return { url, flow: this.#keyring.seal(JSON.stringify(flow), SEAL) };
  }

  async finish(sealed: string, query: string, signedIn: Account | undefined): Promise<Account> {
    const flow: Flow | undefined = this.#keyring.opens(sealed, SEAL)
      ? JSON.parse(this.#keyring.open(sealed, SEAL))
      : undefined;
    if (!flow || flow.until < Date.now() || (flow.account && flow.account !== signedIn?._id))
      throw new FoyerError('invalid_token', 'That sign-in has expired. Start it again.');
    const identity = await (await import('./oidc.js')).identify(this.#options, flow, query);
    const known = await this.#staff.accounts.find({ sso: identity.sso });
    if (flow.account && signedIn) return this.#connect(signedIn, identity, known);
    if (flow.invitation) {
      const place = await placeOfLink(this.#staff, flow.invitation);
      return this.#join(place, identity, known);
    }
    return known.find(({ email }) => email === identity.email) ?? known[0] ?? this.#firstVisit(identity);
  }

  async #connect(account: Account, identity: Identity, known: Account[]): Promise<Account> {
    checkAddress(identity, account.email);
    await this.#staff.accounts.change(account._id, { sso: identity.sso });
    await this.#staff.merge(
      account,
      known.filter(({ email }) => email === account.email),
    );
    return account;
  }

  async #join(place: Place, identity: Identity, known: Account[]): Promise<Account> {
    const { email, name } = place.member;
    checkAddress(identity, email);
    const account =
      known.find((one) => one.email === email) ??
      (await this.#staff.accounts.create({ email, name, sso: identity.sso }));
    await takePlace(this.#staff, place, account);
    return account;
  }

  /** An address that the provider has verified is as good as the link that was mailed to it. */
  async #firstVisit(identity: Identity): Promise<Account> {
    const { email, isVerified } = identity;
    const places = email && isVerified ? await this.#staff.teams.placesOf(email) : [];
    const joined: Account[] = [];
    for (const place of places.filter(({ member }) => !member.account && hasLiveLink(member)))
      joined.push(await this.#join(place, identity, joined));
    if (joined[0]) return joined[0];
    const advice = places.some(({ member }) => member.account)
      ? 'Sign in with your password and connect it on your account page, or ask an owner for a new link.'
      : 'Open the link in your invitation, or ask an owner for one.';
    throw new FoyerError('forbidden', `No account uses ${this.name} as ${email ?? 'this person'}. ${advice}`);
  }
}

/** The link or the session is the authority here, so a provider that says nothing of verification is enough. */
function checkAddress({ email, isVerified }: Identity, wanted: string): void {
  if (email !== wanted)
    throw new FoyerError('forbidden', `This is for ${wanted}, and the provider gave ${email ?? 'no address'}.`);
  if (isVerified === false) throw new FoyerError('forbidden', `The provider has not verified ${wanted}.`);
}
