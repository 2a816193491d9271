import { LRUCache } from 'lru-cache';
import type { Db } from 'mongodb';
import { takeLease } from '../../../platform/database/lease.js';
import { waitAtMost } from '../../../platform/within-time.js';
import type { Collections } from '../../store/records.js';
import type { Cluster } from './cluster.js';
import type { Copy } from './copy.js';
import { reconcile } from './reconcile.js';
import { isCurrent, readStatus, type Status } from './status.js';

const REST_AFTER_FAILURE_MS = 5000;

export interface FollowerOptions {
  db: Db;
  collections: Collections;
  cluster: Cluster;
  /** How long searches wait for a copy that is catching up. */
  waitMs: number;
  signal: AbortSignal;
  onError(error: unknown): void;
}

interface Job {
  startedAt: number;
  done: Promise<void>;
}

/** Brings copies up to date, each on one process at a time. */
export class Follower {
  readonly #options: FollowerOptions;
  readonly #jobs = new Map<string, Job>();
  readonly #resting = new LRUCache<string, true>({ max: 10_000, ttl: REST_AFTER_FAILURE_MS });

  constructor(options: FollowerOptions) {
    this.#options = options;
  }

  /** Resolves when a reconciliation that started after this call has ended. Failures go to `onError`. */
  async follow(copy: Copy): Promise<void> {
    await this.#jobs.get(copy.id)?.done;
    await this.#job(copy, []).done;
  }

  /** The copy's status once it has the shelf's revision, or when a search has waited long enough. */
  async reach(copy: Copy): Promise<Status> {
    const deadline = performance.now() + this.#options.waitMs;
    for (;;) {
      const status = await readStatus(this.#options.cluster, copy);
      if (isCurrent(status, copy.state.revision) || !(await this.wait(copy, deadline))) return status;
    }
  }

  /** Waits for one reconciliation, and says whether it has ended. One that has taken long already is not waited for. */
  async wait(copy: Copy, deadline: number, suspects: string[] = []): Promise<boolean> {
    if (this.#resting.has(copy.id) || this.#options.signal.aborted) return false;
    const job = this.#job(copy, suspects);
    const until = Math.min(deadline, job.startedAt + this.#options.waitMs);
    await waitAtMost(Math.max(0, until - performance.now()), job.done);
    // The copy of a shelf that was erased meanwhile never reaches its revision.
    const { _id, epoch } = copy.state;
    return (
      this.#jobs.get(copy.id) !== job && (await this.#options.collections.shelves.countDocuments({ _id, epoch })) > 0
    );
  }

  async close(): Promise<void> {
    await Promise.all([...this.#jobs.values()].map(({ done }) => done));
  }

  #job(copy: Copy, suspects: string[]): Job {
    const job = this.#jobs.get(copy.id) ?? {
      startedAt: performance.now(),
      done: this.#reconcile(copy, suspects).finally(() => this.#jobs.delete(copy.id)),
    };
    this.#jobs.set(copy.id, job);
    return job;
  }

  async #reconcile(copy: Copy, suspects: string[]): Promise<void> {
    const { db, collections, cluster, signal, onError } = this.#options;
    try {
      signal.throwIfAborted();
      const lease = await takeLease(db, `search:${cluster.name}:${copy.id}`, () => signal.throwIfAborted());
      await reconcile({ cluster, collections, copy, suspects, signal }).finally(lease.release);
      this.#resting.delete(copy.id);
    } catch (error) {
      this.#resting.set(copy.id, true);
      if (!signal.aborted) onError(error);
    }
  }
}
