import type { Collection, Db, Filter } from 'mongodb';
import type { StoredTest, TestSummary } from '../../../shared/admin/tests.js';
import { FoyerError } from '../../../shared/errors.js';
import { isDuplicateKey } from '../../platform/database/errors.js';

const MAX_TESTS = 500;

interface TestRecord extends Omit<StoredTest, 'id'> {
  /** `tenant/id`, so that a tenant's tests need no index of their own. */
  _id: string;
  /** The customer whose conversation it was made from. Masking can miss something, so it is still their data. */
  userId?: string;
}

interface Saving extends Pick<StoredTest, 'name' | 'text'> {
  ifVersion?: number;
  origin?: { conversationId: string; userId: string };
}

/** The tests that tenants keep on the server. */
export class StoredTests {
  readonly #records: Collection<TestRecord>;

  constructor(db: Db) {
    this.#records = db.collection('tests');
  }

  async list(tenant: string): Promise<TestSummary[]> {
    const found = await this.#records.find(ofTenant(tenant), { projection: { text: 0 } }).toArray();
    return found.map(shown).sort((a, b) => a.name.localeCompare(b.name));
  }

  async get(tenant: string, id: string): Promise<StoredTest> {
    const found = await this.#records.findOne({ _id: `${tenant}/${id}` });
    if (!found) throw new FoyerError('not_found', `There is no test "${id}".`);
    return shown(found);
  }

  /** Whoever saves a test has read it, so from then on it outlives its conversation. */
  async put(tenant: string, id: string, { name, text, ifVersion, origin }: Saving): Promise<StoredTest> {
    const _id = `${tenant}/${id}`;
    if ((await this.#records.countDocuments({ _id: { ...rangeOf(tenant), $ne: _id } })) >= MAX_TESTS)
      throw new FoyerError(
        'too_large',
        `A tenant keeps at most ${MAX_TESTS} tests. Delete some, or keep them in files.`,
      );
    const update = {
      $set: { name, text, updatedAt: new Date().toISOString(), ...origin },
      $unset: { lastRun: '', ...(!origin && { conversationId: '' as const }) },
      $inc: { version: 1 },
    } as const;
    const saved = await this.#records
      .findOneAndUpdate({ _id, version: ifVersion }, update, { upsert: !ifVersion, returnDocument: 'after' })
      .catch((error: unknown) => (isDuplicateKey(error) ? null : Promise.reject(error)));
    if (saved) return shown(saved);
    const news = ifVersion === 0 ? 'exists already' : 'has been changed or deleted since it was read';
    throw new FoyerError('conflict', `Test "${id}" ${news}.`);
  }

  async noteRun(tenant: string, { id, version }: TestSummary, lastRun: TestSummary['lastRun']): Promise<void> {
    await this.#records.updateOne({ _id: `${tenant}/${id}`, version }, { $set: { lastRun } });
  }

  async delete(tenant: string, id: string): Promise<boolean> {
    return (await this.#records.deleteOne({ _id: `${tenant}/${id}` })).deletedCount > 0;
  }

  async exportUser(tenant: string, userId: string): Promise<{ tests?: StoredTest[] }> {
    const found = await this.#records.find({ ...ofTenant(tenant), userId }).toArray();
    return found.length > 0 ? { tests: found.map(shown) } : {};
  }

  async moveUser(tenant: string, visitorId: string, userId: string): Promise<void> {
    await this.#records.updateMany({ ...ofTenant(tenant), userId: visitorId }, { $set: { userId } });
  }

  async eraseConversation(tenant: string, conversationId: string): Promise<void> {
    await this.#records.deleteMany({ ...ofTenant(tenant), conversationId });
  }

  async eraseUser(tenant: string, userId: string): Promise<void> {
    await this.#records.deleteMany({ ...ofTenant(tenant), userId });
  }

  async eraseTenant(tenant: string): Promise<void> {
    await this.#records.deleteMany(ofTenant(tenant));
  }
}

/** "0" is the character after "/", which no tenant's id holds. */
function rangeOf(tenant: string): { $gt: string; $lt: string } {
  return { $gt: `${tenant}/`, $lt: `${tenant}0` };
}

function ofTenant(tenant: string): Filter<TestRecord> {
  return { _id: rangeOf(tenant) };
}

function shown({ _id, userId: _, ...test }: TestRecord): StoredTest {
  return { id: _id.slice(_id.indexOf('/') + 1), ...test };
}
