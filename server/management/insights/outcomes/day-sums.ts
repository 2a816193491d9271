import { Binary, type Collection, type Db } from 'mongodb';
import type { ConversationOutcome } from '../../../../shared/admin/insights.js';
import type { ConversationDocument } from '../../../conversations/conversation-document.js';
import { DIGEST_SUMS, leftBy } from '../../../conversations/digest.js';

/** A process that dies between a change and `forget` leaves a day's sums wrong. They are right again within this time. */
const TRUSTED_MS = 24 * 60 * 60 * 1000;

export type Sum = (typeof DIGEST_SUMS)[number] | 'count';

/** The conversations of one day and agent that ended alike. */
export interface Cell extends Record<Sum, number> {
  _id: { day: number; agent: string; outcome: ConversationOutcome };
  /** The latest `unlessBack`. */
  latest: number;
  /** Each one's `firstReplyMs`, as 32-bit floats. */
  times: Binary;
}

/** Every day that has had a digest has one. */
interface DayRecord {
  _id: string;
  tenant: string;
  day: number;
  /** Goes up with each change to the day, so that sums from before it cannot be stored after it. */
  changes: number;
  summed?: { at: Date; cells: Cell[] };
}

/** The sums of each day's digests, kept until one of them changes. So the overview's time does not grow with the conversations. */
export class DaySums {
  readonly #records: Collection<DayRecord>;
  readonly #conversations: Collection<ConversationDocument>;

  constructor(db: Db, conversations: Collection<ConversationDocument>) {
    this.#records = db.collection('outcome_days');
    this.#conversations = conversations;
  }

  /** `left`: customers who were last there by this time have left. */
  async cells(tenant: string, days: number[], left: number): Promise<Cell[]> {
    const records = await this.#records.find({ _id: { $in: days.map((day) => keyOf(tenant, day)) } }).toArray();
    const stale = records.filter(({ summed }) => !summed?.cells.every(({ latest }) => latest <= left));
    const kept = records.flatMap((record) => (stale.includes(record) ? [] : (record.summed?.cells ?? [])));
    return [...kept, ...(await this.#sum(tenant, stale, left))];
  }

  /** Sums ahead of a reader. */
  async prepare(tenant: string): Promise<void> {
    const filter = { ...ofTenant(tenant), 'summed.at': { $not: { $gt: new Date(Date.now() - TRUSTED_MS) } } };
    for (const record of await this.#records.find(filter, { projection: { summed: 0 } }).toArray())
      await this.#sum(tenant, [record], leftBy());
  }

  /** Call it once the change is written. */
  async forget(tenant: string, days: number[]): Promise<void> {
    const writes = [...new Set(days)].map((day) => ({
      updateOne: {
        filter: { _id: keyOf(tenant, day) },
        update: { $set: { tenant, day }, $inc: { changes: 1 }, $unset: { summed: '' as const } },
        upsert: true,
      },
    }));
    if (writes.length > 0) await this.#records.bulkWrite(writes, { ordered: false });
  }

  async eraseTenant(tenant: string): Promise<void> {
    await this.#records.deleteMany(ofTenant(tenant));
  }

  /** From the index alone. A day is kept unless one of its customers may still come back. */
  async #sum(tenant: string, records: DayRecord[], left: number): Promise<Cell[]> {
    if (records.length === 0) return [];
    const outcome = { $cond: [{ $gt: ['$digest.unlessBack', left] }, 'open', '$digest.outcome'] };
    const pipeline = [
      { $match: { tenant, 'digest.day': { $gte: 0, $in: records.map(({ day }) => day) } } },
      {
        $group: {
          _id: { day: '$digest.day', agent: '$digest.agent', outcome },
          count: { $sum: 1 },
          latest: { $max: '$digest.unlessBack' },
          times: { $push: '$digest.firstReplyMs' },
          ...Object.fromEntries(DIGEST_SUMS.map((name) => [name, { $sum: `$digest.${name}` }])),
        },
      },
    ];
    const groups = this.#conversations.aggregate<Omit<Cell, 'times'> & { times: number[] }>(pipeline, {
      hint: 'digests',
    });
    const all = (await groups.toArray()).map((group) => ({
      ...group,
      times: Binary.fromFloat32Array(Float32Array.from(group.times.filter((ms) => ms >= 0))),
    }));
    const writes = records.flatMap(({ _id, day, changes }) => {
      const cells = all.filter((cell) => cell._id.day === day);
      const update = { $set: { summed: { at: new Date(), cells } } };
      return cells.every(({ latest }) => latest <= left) ? [{ updateOne: { filter: { _id, changes }, update } }] : [];
    });
    if (writes.length > 0) await this.#records.bulkWrite(writes, { ordered: false });
    return all;
  }
}

function keyOf(tenant: string, day: number): string {
  return `${tenant}/${day}`;
}

/** By a range of ids, so the collection needs no index of its own. "0" follows "/". */
function ofTenant(tenant: string): { _id: { $gt: string; $lt: string } } {
  return { _id: { $gt: `${tenant}/`, $lt: `${tenant}0` } };
}
