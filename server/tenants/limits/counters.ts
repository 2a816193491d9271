import { randomUUID } from 'node:crypto';
import type { Collection } from 'mongodb';
import type { Collections } from '../../platform/database/collections.js';

/** A process that has not written for this long no longer counts towards a gauge. */
const GAUGE_LIFE_MS = 5000;
const BRIEF_MS = 60_000;
const IDLE_MS = 5000;
/** Longer than the gap between flushes. */
const STALE_MS = 3000;

interface CounterRecord {
  _id: string;
  /** Each process writes its own total, so a repeated write adds nothing twice. */
  totals: Record<string, { value: number; until: number }>;
  expiresAt: Date;
}

interface Counter {
  mine: number;
  written: number;
  others: number;
  usedAt: number;
  /** When `others` was read. */
  readAt: number;
  until: number;
  isGauge: boolean;
}

/** Counts that all processes share. They are read and changed in memory, and `flush` meets the others' in MongoDB. */
export class Counters {
  readonly #records: Collection<CounterRecord>;
  readonly #process = randomUUID();
  readonly #counters = new Map<string, Counter>();

  constructor(collections: Collections) {
    this.#records = collections.get('counters', [{ key: { expiresAt: 1 }, expireAfterSeconds: 0 }]);
  }

  /** Adds to a count that ends at `until`, in epoch milliseconds, and returns its total. */
  add(key: string, amount: number, until: number): number {
    const counter = this.#counter(key, until, false);
    counter.mine += amount;
    return counter.mine + counter.others;
  }

  /** Moves this process's share of a gauge, and returns the total. The share of a process that dies lapses. */
  shift(key: string, amount: number): number {
    const counter = this.#counter(key, Date.now() + GAUGE_LIFE_MS, true);
    counter.mine += amount;
    return counter.mine + counter.others;
  }

  /** For a count that must be right after a restart or a quiet spell too. While it is in use, this costs nothing. */
  async load(key: string, until: number): Promise<void> {
    if (Date.now() - (this.#counters.get(key)?.readAt ?? 0) < STALE_MS) return;
    const record = await this.#records.findOne({ _id: key });
    this.#learn(this.#counter(key, until, false), record);
  }

  /** True for the first caller with this key, on any process. */
  async once(key: string, until: number): Promise<boolean> {
    const first = { $setOnInsert: { totals: {}, expiresAt: new Date(until) } };
    return (await this.#records.updateOne({ _id: key }, first, { upsert: true })).upsertedCount === 1;
  }

  /**
   * A process that is alone keeps to itself the counts that end within a minute: each message changes several, and
   * nobody would read them. They are written as soon as there is another process, and when this one stops.
   */
  async flush({ isAlone = false } = {}): Promise<void> {
    const now = Date.now();
    for (const [key, counter] of this.#counters) {
      if (counter.isGauge && (counter.mine > 0 || counter.written > 0))
        Object.assign(counter, { until: now + GAUGE_LIFE_MS, usedAt: now });
      if (counter.until < now) this.#counters.delete(key);
    }
    const isOwnAffair = ({ isGauge, until }: Counter): boolean => isAlone && !isGauge && until - now <= BRIEF_MS;
    const all = [...this.#counters];
    const dirty = all
      .filter(([, counter]) => !isOwnAffair(counter))
      .filter(([, { mine, written, isGauge }]) => mine !== written || (isGauge && mine > 0))
      .map(([key, counter]) => ({ key, counter, value: counter.mine }));
    const writes = dirty.map(({ key, counter: { until }, value }) => ({
      updateOne: {
        filter: { _id: key },
        update: { $set: { [`totals.${this.#process}`]: { value, until } }, $max: { expiresAt: new Date(until) } },
        upsert: true,
      },
    }));
    if (writes.length > 0) await this.#records.bulkWrite(writes, { ordered: false });
    for (const { counter, value } of dirty) counter.written = value;

    // One reading finds what a process that has stopped had counted.
    const inUse = all.filter(
      ([, counter]) => now - counter.usedAt < IDLE_MS && !(isOwnAffair(counter) && counter.readAt),
    );
    if (inUse.length === 0) return;
    const found = await this.#records.find({ _id: { $in: inUse.map(([key]) => key) } }).toArray();
    const records = new Map(found.map((record) => [record._id, record]));
    // A record that has expired counts as nothing, or a dead process's share would stay for ever.
    for (const [key, counter] of inUse) this.#learn(counter, records.get(key));
  }

  #counter(key: string, until: number, isGauge: boolean): Counter {
    const counter = this.#counters.get(key) ?? { mine: 0, written: 0, others: 0, usedAt: 0, readAt: 0, until, isGauge };
    this.#counters.set(key, Object.assign(counter, { until, usedAt: Date.now() }));
    return counter;
  }

  #learn(counter: Counter, record?: CounterRecord | null): void {
    const live = Object.entries(record?.totals ?? {}).filter(
      ([process, { until }]) => process !== this.#process && until > Date.now(),
    );
    counter.others = live.reduce((sum, [, { value }]) => sum + value, 0);
    counter.readAt = Date.now();
  }
}
