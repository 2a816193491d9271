import type { Caller } from '../../../shared/admin/access.js';
import { FoyerError } from '../../../shared/errors.js';
import { isAdminKey } from '../../platform/identity/admin-key.js';
import type { RateLimits, Whereabouts } from '../../tenants/limits/rate-limits.js';
import type { Staff } from '../staff/staff.js';
import { type FoundKey, KEY_PREFIX, type TenantKeys } from './keys.js';
import type { TokenRecord, Tokens } from './tokens.js';

export const SESSION_SECONDS = 12 * 60 * 60;
const LINK_SECONDS = 60 * 60;
const TICKET_SECONDS = 60;

/** Whose a session is: a tenant's key, a person's account or, with neither, the admin. */
export type Holder = Pick<TokenRecord, 'keyId' | 'account' | 'opened'>;

export interface SessionsOptions {
  tokens: Tokens;
  adminKey: string;
  keys: Pick<TenantKeys, 'find'>;
  staff: Pick<Staff, 'callerOf' | 'followers'>;
  limits: Pick<RateLimits, 'admitKey'>;
}

/** Says whom a key, a sign-in link, the console's cookie or a socket's ticket stands for. */
export class Sessions {
  readonly #options: SessionsOptions;
  readonly #tokens: Tokens;

  constructor(options: SessionsOptions) {
    this.#options = options;
    this.#tokens = options.tokens;
  }

  async ofKey(key: string, from: Whereabouts): Promise<Caller> {
    return callerOf(await this.#checkKey(key, from));
  }

  async ofCookie(token: string): Promise<Caller> {
    return (await this.#ofSession(this.#tokens.idOf(token))) ?? ended();
  }

  async holderOfKey(key: string, from: Whereabouts): Promise<Holder> {
    return { keyId: (await this.#checkKey(key, from))?.id };
  }

  async holderOfLink(link: string): Promise<Holder> {
    if ((await this.#tokens.take('link', link)) ?? (await this.#tokens.take('rescue', link))) return {};
    throw new FoyerError('invalid_token', 'That sign-in link has been used, or has expired.');
  }

  /** `token` is for the cookie. */
  async open(holder: Holder): Promise<Caller & { token: string }> {
    const caller = (await this.#ofHolder(holder)) ?? ended();
    return { ...caller, token: await this.#tokens.issue('session', SESSION_SECONDS, holder) };
  }

  async signOut(token: string): Promise<void> {
    await this.#tokens.take('session', token);
    await this.#options.staff.followers.check();
  }

  /** A token that signs the admin in, once. */
  link(): Promise<string> {
    return this.#tokens.issue('link', LINK_SECONDS);
  }

  /** Opens one socket, within a minute. `cookie` is absent for a caller that sent a key. */
  ticket({ actor }: Caller, cookie: string | undefined): Promise<string> {
    const keyId = actor.kind === 'key' ? actor.id : undefined;
    return this.#tokens.issue('ticket', TICKET_SECONDS, cookie ? { session: this.#tokens.idOf(cookie) } : { keyId });
  }

  /** Takes a ticket. `cut` is called once, when the session ends or its roles change, unless `stop` came first. */
  async follow(ticket: unknown, cut: () => void): Promise<Caller & { stop(): void }> {
    const record = (typeof ticket === 'string' && (await this.#tokens.take('ticket', ticket))) || ended();
    const read = (): Promise<Caller | undefined> =>
      record.session ? this.#ofSession(record.session) : this.#ofHolder(record);
    const caller = (await read()) ?? ended();
    return { ...caller, stop: this.#options.staff.followers.add({ caller, read, cut }) };
  }

  async #ofSession(_id: string): Promise<Caller | undefined> {
    const [session] = await this.#tokens.sessions({ _id });
    return session && this.#ofHolder(session);
  }

  async #ofHolder({ keyId, account }: Holder): Promise<Caller | undefined> {
    if (account !== undefined) return this.#options.staff.callerOf(account);
    if (keyId === undefined) return callerOf(undefined);
    const key = await this.#options.keys.find({ id: keyId });
    return key && callerOf(key);
  }

  /**
   * Gives the tenant's key, or nothing for the admin key. Only that one is chosen by a person and can be guessed, so
   * only tries at it are limited: a program that keeps sending a revoked key locks nobody out.
   */
  async #checkKey(key: string, from: Whereabouts): Promise<FoundKey | undefined> {
    const { adminKey, keys, limits } = this.#options;
    if (key.startsWith(KEY_PREFIX)) {
      const found = await keys.find({ key });
      if (found) return found;
    } else {
      const isRight = isAdminKey(key, adminKey);
      limits.admitKey(from, isRight);
      if (isRight) return undefined;
    }
    throw new FoyerError('invalid_token', 'This key is wrong, or has been revoked.');
  }
}

function callerOf(key: FoundKey | undefined): Caller {
  if (!key) return { principal: { scope: 'admin' }, actor: { kind: 'admin' } };
  return { principal: { scope: 'tenant', tenant: key.tenant }, actor: { kind: 'key', id: key.id, name: key.name } };
}

export function ended(): never {
  throw new FoyerError('invalid_token', 'This session has ended. Sign in again.');
}
