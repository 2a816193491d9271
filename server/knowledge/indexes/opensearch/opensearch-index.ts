import { LRUCache } from 'lru-cache';
import type { Db } from 'mongodb';
import type { Logger } from 'pino';
import { messageOf } from '../../../../shared/errors.js';
import { waitAtMost } from '../../../platform/within-time.js';
import { batches, type Collections, type Shelf, type ShelfState, shelfKey } from '../../store/records.js';
import { holdMoreThan, storedKind } from '../../store/sizes.js';
import { Errands } from '../errands.js';
import type { KnowledgeIndex, ShelfInScope, ShelfView } from '../knowledge-index.js';
import type { SearchServerOptions } from '../options.js';
import { Cluster } from './cluster.js';
import { ClusterViews } from './cluster-views.js';
import { type Copy, vectorsOf, wordsOf } from './copy.js';
import { Follower } from './follower.js';
import { survey } from './survey.js';

/** After a failure, searches that the process can answer leave OpenSearch alone for this long. */
const REST_AFTER_FAILURE_MS = 10_000;
const ERASURE_WAIT_MS = 5000;
const REPEAT_WARNING_MS = 60_000;

export interface Patience {
  /** How long a search waits for OpenSearch to catch up. Default: 1,000. */
  waitMs?: number;
  /** How long one request of a search may take. Default: 4,000. */
  timeoutMs?: number;
  /** The process answers for OpenSearch where a search's shelves hold up to this many chunks. Default: 20,000. */
  standInChunks?: number;
}

export interface OpenSearchOptions {
  search: SearchServerOptions & Patience;
  db: Db;
  collections: Collections;
  log: Logger;
  /** Serves users' and conversations' own documents, and stands in. */
  memory: KnowledgeIndex;
}

/**
 * Keeps tenant-wide shelves in OpenSearch. Writes never wait for it: it follows MongoDB. A user's or a conversation's
 * documents stay in the process, so no customer's data reaches the cluster, and erasing it does not depend on one.
 */
export class OpenSearchIndex implements KnowledgeIndex {
  readonly #options: OpenSearchOptions;
  readonly #cluster: Cluster;
  readonly #errands: Errands;
  readonly #sweeps: Errands;
  readonly #follower: Follower;
  readonly #views: ClusterViews;
  readonly #warned = new LRUCache<string, true>({ max: 100, ttl: REPEAT_WARNING_MS });
  /** By epoch, the revision at which a shelf had no vectors, so that sweeps do not look again. */
  readonly #unembedded = new LRUCache<string, number>({ max: 100_000 });
  #restUntil = 0;

  /** Sends no request, so Foyer starts while the cluster is down. */
  static async open(options: OpenSearchOptions): Promise<OpenSearchIndex> {
    const { search, db, collections } = options;
    return new OpenSearchIndex(options, await Cluster.of(search, db, collections, search.timeoutMs));
  }

  private constructor(options: OpenSearchOptions, cluster: Cluster) {
    const { db, collections, search } = options;
    const { waitMs = 1000 } = search;
    const onError = (error: unknown): void => this.#warn('OpenSearch could not be updated; it will catch up', error);
    const onFailure = (error: unknown): void => {
      this.#restUntil = performance.now() + REST_AFTER_FAILURE_MS;
      this.#warn('OpenSearch could not be searched', error);
    };
    this.#options = options;
    this.#cluster = cluster;
    this.#errands = new Errands(onError);
    this.#sweeps = new Errands(onError);
    this.#follower = new Follower({ db, collections, cluster, waitMs, signal: this.#errands.signal, onError });
    this.#views = new ClusterViews({ cluster, collections, follower: this.#follower, waitMs, onFailure });
  }

  get bytes(): number {
    return this.#options.memory.bytes;
  }

  async open(shelves: ShelfInScope[]): Promise<ShelfView[]> {
    const wide = shelves.filter(({ state }) => state.scope === 'tenant');
    let standIns: Promise<ShelfView[]> | undefined;
    const open = async (shelf: ShelfInScope, at: number): Promise<ShelfView> => {
      const standIn = async (): Promise<ShelfView | undefined> => {
        standIns ??= this.#standIns(wide);
        return (await standIns)[at];
      };
      return (performance.now() < this.#restUntil && (await standIn())) || this.#views.open(shelf, standIn);
    };
    const personal = this.#options.memory.open(shelves.filter((shelf) => !wide.includes(shelf)));
    return (await Promise.all([personal, ...wide.map(open)])).flat();
  }

  start(): void {
    const { host, name } = this.#cluster;
    this.#options.log.info({ host, indexes: `${name}-*` }, 'Knowledge is indexed in OpenSearch');
    this.sweep();
  }

  changed(shelf: Shelf): void {
    if (shelf.scope !== 'tenant') return;
    const _id = shelfKey(shelf);
    this.#errands.soon(_id, async () => {
      const state = await this.#options.collections.shelves.findOne<ShelfState>({ _id }, { projection: { recent: 0 } });
      if (state) await Promise.all([this.#follower.follow(wordsOf(state)), this.#followVectors(state)]);
    });
  }

  async erased(tenant: string): Promise<void> {
    const deleting = this.#cluster
      .delete({ term: { tenants: tenant } })
      .catch((error: unknown) =>
        this.#warn('A deleted tenant is still in OpenSearch; the sweep will remove it', error),
      );
    await waitAtMost(this.#options.search.timeoutMs ?? ERASURE_WAIT_MS, deleting);
  }

  sweep(): void {
    // Beside the other errands, so that a long rebuild does not hold up a deletion.
    this.#sweeps.now('sweep', async () => {
      const { lagging, abandoned, withoutVectors } = await survey(this.#cluster, this.#options.collections);
      for (const copy of batches(abandoned, 1000)) await this.#cluster.delete({ terms: { copy } });
      for (const copy of lagging) this.#follow(copy);
      for (const state of withoutVectors) this.#errands.now(`vectors:${state._id}`, () => this.#followVectors(state));
    });
  }

  async close(): Promise<void> {
    const ending = [this.#errands.close(), this.#sweeps.close(), this.#follower.close(), this.#options.memory.close()];
    this.#cluster.close();
    await Promise.all(ending);
  }

  #follow(copy: Copy): void {
    this.#errands.now(copy.id, () => this.#follower.follow(copy));
  }

  async #followVectors(state: ShelfState): Promise<void> {
    if (this.#unembedded.get(state.epoch) === state.revision) return;
    const kind = await storedKind(this.#options.collections, state._id);
    if (kind) await this.#follower.follow(vectorsOf(state, kind));
    else this.#unembedded.set(state.epoch, state.revision);
  }

  async #standIns(shelves: ShelfInScope[]): Promise<ShelfView[]> {
    const { collections, memory, search } = this.#options;
    const keys = shelves.map(({ state }) => state._id);
    if (!(await holdMoreThan(collections, keys, search.standInChunks ?? 20_000))) return memory.open(shelves);
    if (performance.now() >= this.#restUntil)
      this.#warn('OpenSearch is catching up; searches may miss passages until it has');
    return [];
  }

  #warn(message: string, error?: unknown): void {
    const cause = error === undefined ? undefined : messageOf(error);
    if (this.#warned.has(message + cause) || this.#errands.signal.aborted) return;
    this.#warned.set(message + cause, true);
    this.#options.log.warn({ cause }, message);
  }
}
