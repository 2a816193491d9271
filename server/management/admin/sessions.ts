import { createHmac, randomBytes } from 'node:crypto';
import type { Collection } from 'mongodb';
import type { Caller } from '../../../shared/admin/access.js';
import { FoyerError } from '../../../shared/errors.js';
import type { Collections } from '../../platform/database/collections.js';
import { isAdminKey } from '../../platform/identity/admin-key.js';
import type { RateLimits, Whereabouts } from '../../tenants/limits/rate-limits.js';
import { Followers } from './followers.js';
import { type FoundKey, KEY_PREFIX, type TenantKeys } from './keys.js';

export const SESSION_SECONDS = 12 * 60 * 60;
const LINK_SECONDS = 60 * 60;
const TICKET_SECONDS = 60;

interface SessionRecord {
  /** The token's HMAC under the admin key, so a new admin key ends every session and link. */
  _id: string;
  kind: 'session' | 'link' | 'ticket';
  /** For a ticket: the session that asked for it. */
  session?: string;
  /** The tenant's key that opened it. Absent for the admin. */
  keyId?: string;
  expiresAt: Date;
}

export interface SessionsOptions {
  collections: Collections;
  adminKey: string;
  keys: Pick<TenantKeys, 'find'>;
  limits: Pick<RateLimits, 'admitKey'>;
}

/** Says whom a key, a sign-in link or the console's cookie stands for. */
export class Sessions {
  readonly followers = new Followers();
  readonly #options: SessionsOptions;
  readonly #records: Collection<SessionRecord>;

  constructor(options: SessionsOptions) {
    this.#options = options;
    this.#records = options.collections.get('admin_sessions', [{ key: { expiresAt: 1 }, expireAfterSeconds: 0 }]);
  }

  async ofKey(key: string, from: Whereabouts): Promise<Caller> {
    return callerOf(await this.#checkKey(key, from));
  }

  async ofCookie(token: string): Promise<Caller> {
    return (await this.#ofSession(this.#digest(token))) ?? ended();
  }

  /** Opens one socket, within a minute. `cookie` is absent for a caller that sent a key. */
  ticket({ actor }: Caller, cookie: string | undefined): Promise<string> {
    const keyId = actor.kind === 'key' ? actor.id : undefined;
    return this.#issue('ticket', TICKET_SECONDS, cookie ? { session: this.#digest(cookie) } : { keyId });
  }

  /** Takes a ticket. `cut` is called once, when the session ends or its roles change, unless `stop` came first. */
  async follow(ticket: unknown, cut: () => void): Promise<Caller & { stop(): void }> {
    const record = (await this.#records.findOneAndDelete(this.#live(String(ticket), 'ticket'))) ?? ended();
    const read = (): Promise<Caller | undefined> =>
      record.session ? this.#ofSession(record.session) : this.#ofRecord(record);
    const caller = (await read()) ?? ended();
    return { ...caller, stop: this.followers.add({ caller, read, cut }) };
  }

  async #ofSession(_id: string): Promise<Caller | undefined> {
    const session = await this.#records.findOne({ _id, kind: 'session', expiresAt: { $gt: new Date() } });
    return session ? this.#ofRecord(session) : undefined;
  }

  async #ofRecord({ keyId }: SessionRecord): Promise<Caller | undefined> {
    if (keyId === undefined) return callerOf(undefined);
    const key = await this.#options.keys.find({ id: keyId });
    return key && callerOf(key);
  }

  /** `token` is for the cookie. */
  async signIn(
    { key, link = '' }: { key?: string; link?: string },
    from: Whereabouts,
  ): Promise<Caller & { token: string }> {
    if (key === undefined && !(await this.#records.findOneAndDelete(this.#live(link, 'link'))))
      throw new FoyerError('invalid_token', 'This link has been used or has expired. Sign in with a key.');
    const tenantKey = key === undefined ? undefined : await this.#checkKey(key, from);
    return { token: await this.#issue('session', SESSION_SECONDS, { keyId: tenantKey?.id }), ...callerOf(tenantKey) };
  }

  async signOut(token: string): Promise<void> {
    await this.#records.deleteOne(this.#live(token, 'session'));
    await this.followers.check();
  }

  /** A token that signs the admin in, once. */
  link(): Promise<string> {
    return this.#issue('link', LINK_SECONDS);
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

  async #issue(kind: SessionRecord['kind'], seconds: number, whose: Partial<SessionRecord> = {}): Promise<string> {
    const token = randomBytes(32).toString('base64url');
    await this.#records.insertOne({
      _id: this.#digest(token),
      kind,
      ...whose,
      expiresAt: new Date(Date.now() + seconds * 1000),
    });
    return token;
  }

  #live(
    token: string,
    kind: SessionRecord['kind'],
  ): Pick<SessionRecord, '_id' | 'kind'> & { expiresAt: { $gt: Date } } {
    return { _id: this.#digest(token), kind, expiresAt: { $gt: new Date() } };
  }

  #digest(text: string): string {
    return createHmac('sha256', this.#options.adminKey).update(text).digest('hex');
  }
}

function callerOf(key: FoundKey | undefined): Caller {
  if (!key) return { principal: { scope: 'admin' }, actor: { kind: 'admin' } };
  return { principal: { scope: 'tenant', tenant: key.tenant }, actor: { kind: 'key', id: key.id, name: key.name } };
}

function ended(): never {
  throw new FoyerError('invalid_token', 'This session has ended. Sign in again.');
}
