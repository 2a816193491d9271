import { LRUCache } from 'lru-cache';
import type { Collection } from 'mongodb';
import type { TagSighting } from '../../shared/admin/setup.js';
import type { TenantRecord } from './records.js';

const MAX_ORIGINS = 10;

/** Where browsers have loaded each tenant's tag. */
export class Sightings {
  /** The origins that this process has noted in each tenant's current minute, so that page views cost few writes. */
  readonly #noted = new LRUCache<string, Set<string>>({ max: 10_000, ttl: 60_000 });

  constructor(private readonly tenants: Collection<TenantRecord>) {}

  /** Nobody waits for it, and a failure loses only the note. */
  note(tenant: string, origin: string): void {
    const noted = this.#noted.get(tenant) ?? new Set();
    if (noted.has(origin) || noted.size >= MAX_ORIGINS) return;
    if (noted.add(origin).size === 1) this.#noted.set(tenant, noted);
    const given = { $literal: origin };
    const others = { $filter: { input: { $ifNull: ['$seen', []] }, cond: { $ne: ['$$this.origin', given] } } };
    const seen = { $slice: [{ $concatArrays: [[{ origin: given, at: new Date() }], others] }, MAX_ORIGINS] };
    this.tenants.updateOne({ _id: tenant, live: { $exists: true } }, [{ $set: { seen } }]).catch(() => {});
  }

  async list(tenant: string): Promise<TagSighting[]> {
    const record = await this.tenants.findOne({ _id: tenant }, { projection: { seen: 1 } });
    return (record?.seen ?? []).map(({ origin, at }) => ({ origin, at: at.toISOString() }));
  }
}
