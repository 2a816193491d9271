import { randomBytes } from 'node:crypto';
import type { Collection } from 'mongodb';
import { FoyerError } from '../../shared/errors.js';
import type { Keyring } from '../platform/identity/keyring.js';
import { identityContext, type TenantRecord } from './records.js';
import { isTenantId, unknownTenant } from './requests.js';

const DAY_SECONDS = 24 * 60 * 60;

/** Sealed, as it is stored. */
export function newIdentitySecret(keyring: Keyring, tenant: string): string {
  return keyring.seal(randomBytes(32).toString('hex'), identityContext(tenant));
}

/** The secrets with which each tenant's site signs its users' tokens. */
export class IdentitySecrets {
  constructor(
    private readonly tenants: Collection<TenantRecord>,
    private readonly keyring: Keyring,
  ) {}

  async accepted(id: string): Promise<[current: string, ...previous: string[]]> {
    const { keyring } = this;
    const [current, ...previous] = (await this.#stored(id))
      .filter(({ secret, until }) => !until || (until > new Date() && keyring.opens(secret, identityContext(id))))
      .map(({ secret }) => keyring.open(secret, identityContext(id)));
    if (!current) throw unknownTenant(id);
    return [current, ...previous];
  }

  /** Returns a new secret. The earlier ones are accepted for at most `graceSeconds` more; default one day. */
  async rotate(id: string, { graceSeconds = DAY_SECONDS } = {}): Promise<string> {
    const end = new Date(Date.now() + graceSeconds * 1000);
    if (!(graceSeconds >= 0) || Number.isNaN(end.getTime())) {
      throw new FoyerError('invalid_request', '"graceSeconds" must be a number of seconds, 0 or more.');
    }
    for (;;) {
      const identity = await this.#stored(id);
      const previous = identity
        .map(({ secret, until }) => ({ secret, until: until && until < end ? until : end }))
        .filter(({ until }) => until > new Date());
      const secret = newIdentitySecret(this.keyring, id);
      const filter = { _id: id, 'identity.0.secret': identity[0]?.secret };
      const { matchedCount } = await this.tenants.updateOne(filter, { $set: { identity: [{ secret }, ...previous] } });
      if (matchedCount === 1) return this.keyring.open(secret, identityContext(id));
    }
  }

  async #stored(id: string): Promise<NonNullable<TenantRecord['identity']>> {
    const filter = { _id: id, live: { $exists: true } };
    const record = isTenantId(id) && (await this.tenants.findOne(filter, { projection: { identity: 1 } }));
    if (!record) throw unknownTenant(id);
    return record.identity ?? [];
  }
}
