import { createHmac, randomBytes } from 'node:crypto';
import type { Collection } from 'mongodb';
import type { Principal } from '../../../shared/admin/access.js';
import { FoyerError } from '../../../shared/errors.js';
import type { Collections } from '../../platform/database/collections.js';
import { isAdminKey } from '../../platform/identity/admin-key.js';
import type { RateLimits, Whereabouts } from '../../tenants/limits/rate-limits.js';
import { KEY_PREFIX, type TenantKeys } from './keys.js';

export const SESSION_SECONDS = 12 * 60 * 60;
const LINK_SECONDS = 60 * 60;

interface SessionRecord {
  /** The token's HMAC under the admin key, so a new admin key ends every session and link. */
  _id: string;
  kind: 'session' | 'link';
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
  readonly #options: SessionsOptions;
  readonly #records: Collection<SessionRecord>;

  constructor(options: SessionsOptions) {
    this.#options = options;
    this.#records = options.collections.get('admin_sessions', [{ key: { expiresAt: 1 }, expireAfterSeconds: 0 }]);
  }

  async ofKey(key: string, from: Whereabouts): Promise<Principal> {
    return principalOf(await this.#checkKey(key, from));
  }

  async ofCookie(token: string): Promise<Principal> {
    const session = await this.#records.findOne(this.#live(token, 'session'));
    const key = session?.keyId === undefined ? undefined : await this.#options.keys.find({ id: session.keyId });
    if (!session || (session.keyId !== undefined && !key))
      throw new FoyerError('invalid_token', 'This session has ended. Sign in again.');
    return principalOf(key);
  }

  /** `token` is for the cookie. */
  async signIn(
    { key, link = '' }: { key?: string; link?: string },
    from: Whereabouts,
  ): Promise<{ token: string; principal: Principal }> {
    if (key === undefined && !(await this.#records.findOneAndDelete(this.#live(link, 'link'))))
      throw new FoyerError('invalid_token', 'This link has been used or has expired. Sign in with a key.');
    const tenantKey = key === undefined ? undefined : await this.#checkKey(key, from);
    return { token: await this.#issue('session', SESSION_SECONDS, tenantKey?.id), principal: principalOf(tenantKey) };
  }

  async signOut(token: string): Promise<void> {
    await this.#records.deleteOne(this.#live(token, 'session'));
  }

  /** A token that signs the admin in, once. */
  link(): Promise<string> {
    return this.#issue('link', LINK_SECONDS);
  }

  /**
   * Gives the tenant's key, or nothing for the admin key. Only that one is chosen by a person and can be guessed, so
   * only tries at it are limited: a program that keeps sending a revoked key locks nobody out.
   */
  async #checkKey(key: string, from: Whereabouts): Promise<{ id: string; tenant: string } | undefined> {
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

  async #issue(kind: SessionRecord['kind'], seconds: number, keyId?: string): Promise<string> {
    const token = randomBytes(32).toString('base64url');
    await this.#records.insertOne({
      _id: this.#digest(token),
      kind,
      keyId,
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

function principalOf(key: { tenant: string } | undefined): Principal {
  return key ? { scope: 'tenant', tenant: key.tenant } : { scope: 'admin' };
}
