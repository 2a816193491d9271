import { createHash, randomBytes } from 'node:crypto';
import type { Collection } from 'mongodb';
import type { TenantKey } from '../../../shared/admin/access.js';
import type { Collections } from '../../platform/database/collections.js';

export const KEY_PREFIX = 'foyer_tk_';

interface KeyRecord {
  /** Sorts by time of creation. */
  _id: string;
  tenant: string;
  name: string;
  /** SHA-256. A key is 256 random bits, so it needs no salt and no slow hash. */
  hash: string;
  hint: string;
  createdAt: Date;
}

export interface FoundKey {
  id: string;
  tenant: string;
  name: string;
}

/** Tenants' own keys. They are never cached, so a revocation holds on every process at once. */
export class TenantKeys {
  readonly #keys: Collection<KeyRecord>;

  constructor(collections: Collections) {
    this.#keys = collections.get('tenant_keys', [{ key: { hash: 1 }, unique: true }, { key: { tenant: 1, _id: 1 } }]);
  }

  async create(tenant: string, name: string): Promise<TenantKey & { key: string }> {
    const key = KEY_PREFIX + randomBytes(32).toString('base64url');
    const createdAt = new Date();
    const _id = `key_${createdAt.getTime().toString(16)}${randomBytes(6).toString('hex')}`;
    const record = { _id, tenant, name, hash: hashOf(key), hint: key.slice(-4), createdAt };
    await this.#keys.insertOne(record);
    return { ...shown(record), key };
  }

  async list(tenant: string, { after = '', limit }: { after?: string; limit: number }): Promise<TenantKey[]> {
    return (await this.#keys.find({ tenant, _id: { $gt: after } }, { sort: { _id: 1 }, limit }).toArray()).map(shown);
  }

  async revoke(tenant: string, id: string): Promise<boolean> {
    return (await this.#keys.deleteOne({ _id: id, tenant })).deletedCount === 1;
  }

  async find(by: { key: string } | { id: string }): Promise<FoundKey | undefined> {
    const record = await this.#keys.findOne('key' in by ? { hash: hashOf(by.key) } : { _id: by.id });
    return record ? { id: record._id, tenant: record.tenant, name: record.name } : undefined;
  }

  async eraseTenant(tenant: string): Promise<void> {
    await this.#keys.deleteMany({ tenant });
  }
}

function hashOf(key: string): string {
  return createHash('sha256').update(key).digest('hex');
}

function shown({ _id: id, name, hint, createdAt }: KeyRecord): TenantKey {
  return { id, name, hint, createdAt: createdAt.toISOString() };
}
