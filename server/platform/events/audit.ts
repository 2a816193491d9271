import type { Collection } from 'mongodb';
import type { AuditEntry, AuditQuery, FoyerEvent } from '../../../shared/admin/events.js';
import { AUDITED, auditQuerySchema } from '../../../shared/admin/events.js';
import type { ManagedEntry } from '../../../shared/admin/managed.js';
import { withoutFacts } from '../../../shared/admin/rules.js';
import type { Collections } from '../database/collections.js';
import { olderThan } from '../database/cursor.js';
import { parseInput } from '../schemas/parse-input.js';

interface AuditRecord {
  _id: string;
  tenant: string;
  type: string;
  at: Date;
  userId?: string;
  conversationId?: string;
  /** Kept apart from `entry`, so that it can be erased alone. */
  about?: string;
  entry: string;
}

/** Lets the index by user pass over customers' entries. */
const OF_STAFF = { userId: { $exists: false } };

/**
 * Every review decision, card answer and side effect, and what staff changed. A user's entries outlive their
 * conversation, but not their erasure. Staff's entries outlive that too, so nobody can erase their own tracks.
 */
export class Audit {
  readonly #records: Collection<AuditRecord>;

  constructor(collections: Collections) {
    this.#records = collections.get('audit', [
      { key: { tenant: 1, at: -1, _id: -1 } },
      { key: { tenant: 1, userId: 1 } },
    ]);
  }

  async keep(events: FoyerEvent[]): Promise<void> {
    const writes = events.flatMap((event) => {
      if (!AUDITED.some((type) => type === event.type)) return [];
      const { id, tenant, type, at } = event;
      const whose = 'userId' in event ? { userId: event.userId, conversationId: event.conversationId } : {};
      const $setOnInsert = { tenant, type, at: new Date(at), ...whose, entry: JSON.stringify(event) };
      return [{ updateOne: { filter: { _id: id }, update: { $setOnInsert }, upsert: true } }];
    });
    if (writes.length > 0) await this.#records.bulkWrite(writes, { ordered: false });
  }

  /** It takes the place of an entry with the same id. */
  async keepManaged({ about, ...entry }: ManagedEntry): Promise<void> {
    const { id: _id, tenant, type, at } = entry;
    const record = { tenant, type, at: new Date(at), about, entry: JSON.stringify(entry) };
    await this.#records.replaceOne({ _id }, record, { upsert: true });
  }

  /** For a call that turned out to change nothing. */
  async dropManaged(_id: string): Promise<void> {
    await this.#records.deleteOne({ _id });
  }

  /** The newest first. */
  async list(tenant: string, query: AuditQuery = {}): Promise<AuditEntry[]> {
    const { after, limit, ...filter } = parseInput('audit.list', auditQuerySchema, query);
    const last = after === undefined ? undefined : await this.#records.findOne({ _id: after, tenant });
    if (last === null) return [];
    const older = last && olderThan('at', { at: last.at, id: last._id });
    const found = await this.#records
      .find({ tenant, ...filter, ...older }, { sort: { at: -1, _id: -1 }, limit })
      .toArray();
    return found.map(({ entry, about }) => ({ ...JSON.parse(entry), ...(about !== undefined && { about }) }));
  }

  async exportUser(tenant: string, userId: string): Promise<AuditEntry[]> {
    const found = await this.#records.find({ tenant, userId }, { sort: { at: 1, _id: 1 } }).toArray();
    const entries = found.map(({ entry }): AuditEntry => JSON.parse(entry));
    return entries.map((entry) => (entry.type === 'rule' ? withoutFacts(entry) : entry));
  }

  async moveUser(tenant: string, fromId: string, toId: string): Promise<void> {
    await this.#records.updateMany({ tenant, userId: fromId }, { $set: { userId: toId } });
  }

  async eraseUser(tenant: string, userId: string): Promise<void> {
    await this.#records.deleteMany({ tenant, userId });
    await this.#records.updateMany({ tenant, ...OF_STAFF, about: userId }, { $unset: { about: true } });
  }

  /** Customers' entries. Review decisions hold no personal data, and stay. */
  async eraseBefore(tenant: string, cutoff: Date): Promise<void> {
    await this.#records.deleteMany({ tenant, at: { $lt: cutoff }, userId: { $exists: true } });
    const named = { tenant, ...OF_STAFF, at: { $lt: cutoff }, about: { $exists: true } };
    await this.#records.updateMany(named, { $unset: { about: true } });
  }

  async eraseTenant(tenant: string): Promise<void> {
    await this.#records.deleteMany({ tenant });
  }
}
