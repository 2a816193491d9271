import { randomUUID } from 'node:crypto';
import type { Collection, Filter } from 'mongodb';
import type { SyncResult } from '../../../shared/admin/sources.js';
import { FoyerError } from '../../../shared/errors.js';
import { dueAfter, type Place, type SourceRecord } from './records.js';

const HOLD_MS = 15_000;
const MAX_EARLIER_SYNCS = 9;
const RENEW_MS = 1000;
/** By the database's clock, since the processes' clocks may differ. */
const EXPIRY = { $add: ['$$NOW', HOLD_MS] };
const LET_GO = ['holder', 'heldUntil', 'stop'];

/** One process's sole right to work on a source. That of a process that dies runs out. */
export class Hold {
  /** As it was when it was taken. */
  readonly source: SourceRecord;
  /** Stored at each renewal. */
  progress = { done: 0, total: 0 };
  readonly #sources: Collection<SourceRecord>;
  readonly #mine: Filter<SourceRecord>;
  readonly #lost = new AbortController();
  readonly #timer: NodeJS.Timeout;

  /** Takes the source that has been due longest, of those that match and that nobody holds. */
  static async take(sources: Collection<SourceRecord>, filter: Filter<SourceRecord>): Promise<Hold | undefined> {
    const source = await sources.findOneAndUpdate(
      { ...filter, $expr: { $lt: ['$heldUntil', '$$NOW'] } },
      [{ $set: { holder: randomUUID(), heldUntil: EXPIRY } }, { $unset: ['stop', 'progress'] }],
      { sort: { dueAt: 1 }, returnDocument: 'after' },
    );
    return source ? new Hold(sources, source) : undefined;
  }

  private constructor(sources: Collection<SourceRecord>, source: SourceRecord) {
    this.source = source;
    this.#sources = sources;
    this.#mine = { _id: source._id, holder: source.holder };
    this.#timer = setInterval(() => this.confirm().catch(() => {}), RENEW_MS).unref();
  }

  /** Aborts when the work must stop. */
  get signal(): AbortSignal {
    return this.#lost.signal;
  }

  stop(): void {
    this.#lost.abort(new FoyerError('closed', 'The sync was stopped.'));
  }

  /** Renews the hold, or throws. Call it before each write, so that a process that was frozen undoes nothing newer. */
  async confirm(): Promise<void> {
    this.signal.throwIfAborted();
    const renewal = [{ $set: { heldUntil: EXPIRY, progress: { $literal: this.progress } } }];
    const { matchedCount } = await this.#sources.updateOne({ ...this.#mine, stop: { $exists: false } }, renewal);
    if (matchedCount === 0) this.stop();
    this.signal.throwIfAborted();
  }

  /** Stores a sync's result and plans the next. It starts over if the source is put or asked for meanwhile. */
  async finish(lastSync: SyncResult, former: Place[]): Promise<void> {
    const unstopped = { ...this.#mine, stop: { $exists: false } };
    for (;;) {
      const latest = await this.#sources.findOne(unstopped);
      if (!latest) return;
      const { asked, everyHours } = latest;
      const dueAt = asked > this.source.asked ? new Date() : dueAfter(lastSync, everyHours);
      const earlierSyncs = (latest.lastSync ? [latest.lastSync] : [])
        .map(({ problems: _, ...counts }) => counts)
        .concat(latest.earlierSyncs ?? [])
        .slice(0, MAX_EARLIER_SYNCS);
      const { matchedCount } = await this.#sources.updateOne(
        { ...unstopped, asked, everyHours },
        {
          $set: { lastSync, earlierSyncs, former, dueAt, answered: this.source.asked },
          $unset: { holder: true, heldUntil: true },
        },
      );
      if (matchedCount === 1) return;
    }
  }

  /** A source that was not finished is still due, so any process may take it up. */
  async release(): Promise<void> {
    clearInterval(this.#timer);
    // If MongoDB is down, the hold runs out by itself.
    await this.#sources.updateOne(this.#mine, [{ $unset: LET_GO }]).catch(() => {});
  }
}
