import type { Db } from 'mongodb';
import type { Logger } from 'pino';
import { messageOf } from '../../../../shared/errors.js';
import { takeLease } from '../../../platform/database/lease.js';
import { waitAtMost } from '../../../platform/within-time.js';
import { type Collections, type Shelf, type ShelfState, shelfKey } from '../../store/records.js';
import { holdMoreThan, largeShelves, storedKind } from '../../store/sizes.js';
import type { VectorKind } from '../../store/vector-store.js';
import { Errands } from '../errands.js';
import type { KnowledgeIndex, ShelfInScope, ShelfView } from '../knowledge-index.js';
import { KeptIndexes } from './kept-indexes.js';
import { frequencyIn, rankByKeywords } from './rank.js';
import { saveSegments } from './saved-segments.js';
import { type IndexedDocument, SEGMENT_CHUNKS, viewOf } from './segment.js';
import { ShelfIndex } from './shelf-index.js';
import { VectorIndex } from './vector-index.js';

/** About, with its vector. */
const BYTES_PER_CHUNK = 2500;
/** A search waits for all the vectors of a shelf up to this many chunks. */
const QUICK_VECTORS = 10_000;
/** Of a larger shelf, it waits until they have been loading for this long, and then compares those that are there. */
const VECTOR_WAIT_MS = 1000;

/** What a restart may keep a search waiting for. */
export interface Loading {
  /** A search waits for the words of up to this many chunks, however long they take. */
  quickChunks: number;
  /** For those of more, it waits this long, and then answers from what is there. */
  waitMs: number;
}

const LOADING: Loading = { quickChunks: 20_000, waitMs: 3000 };

interface Keywords {
  index: ShelfIndex;
  /** Resolves once all of it has loaded. */
  whole: Promise<void>;
}

export interface MemoryOptions {
  db: Db;
  collections: Collections;
  log: Logger;
  maxBytes: number;
  loading?: Loading;
}

/** Indexes in this process. One that is not in memory is loaded on demand, and a large one at the start. */
export class MemoryIndex implements KnowledgeIndex {
  readonly #db: Db;
  readonly #log: Logger;
  readonly #loading: Loading;
  readonly #errands: Errands;
  readonly #collections: Collections;
  readonly #kept: KeptIndexes;
  readonly #startedAt = Date.now();
  /** The epochs of the shelves that have had their long load. */
  readonly #postponed = new Set<string>();
  readonly #warned = new WeakSet<ShelfIndex>();

  constructor({ db, collections, log, maxBytes, loading = LOADING }: MemoryOptions) {
    this.#db = db;
    this.#log = log;
    this.#loading = loading;
    this.#errands = new Errands((error) => log.warn({ cause: messageOf(error) }, 'Preparing a knowledge index failed'));
    this.#collections = collections;
    this.#kept = new KeptIndexes(maxBytes);
  }

  get bytes(): number {
    return this.#kept.bytes;
  }

  async open(shelves: ShelfInScope[]): Promise<ShelfView[]> {
    const opened = await Promise.all(
      shelves.map(async (shelf) => ({ ...shelf, ...(await this.#searchable(shelf.state)) })),
    );
    return opened.map(({ state, index, whole, overriding }) => {
      const nearer = opened.filter((other) => overriding.includes(other.state)).map((other) => other.index);
      return this.#viewOf(state, { index, whole }, nearer);
    });
  }

  start(): void {
    this.#errands.now('start', async () => {
      const large = await largeShelves(this.#collections, SEGMENT_CHUNKS);
      for (const [place, { state, chunks }] of large.entries()) {
        const { bytes, maxBytes } = this.#kept;
        if (place === 0 || bytes + chunks * BYTES_PER_CHUNK <= maxBytes) await this.#load(state);
        this.changed(state);
      }
    });
  }

  changed(shelf: Shelf): void {
    if (shelf.scope === 'tenant') this.#errands.soon(shelfKey(shelf), () => this.#save(shelf));
  }

  // Its saved segments are in MongoDB, where they go with their documents.
  async erased(): Promise<void> {}

  sweep(): void {}

  async close(): Promise<void> {
    await this.#errands.close();
    this.#kept.clear();
  }

  async #load(state: ShelfState): Promise<void> {
    const { index, whole } = this.#keywords(state);
    const [kind] = await Promise.all([storedKind(this.#collections, state._id), whole]);
    if (kind) await this.#vectors(state, index, kind).loaded;
  }

  async #searchable(state: ShelfState): Promise<Keywords> {
    const { index, whole } = this.#keywords(state);
    await Promise.race([index.reach(state), whole]);
    await (index.isWhole ? whole : waitAtMost(this.#loading.waitMs, whole));
    if (index.isWhole || this.#warned.has(index)) return { index, whole };
    this.#warned.add(index);
    const { tenant, namespace } = state;
    this.#log.warn(
      { tenant, namespace, passages: index.chunks },
      'A knowledge index is still loading; searches may miss passages until it has',
    );
    return { index, whole };
  }

  async #save(shelf: Shelf): Promise<void> {
    const { signal } = this.#errands;
    const key = shelfKey(shelf);
    if (!(await holdMoreThan(this.#collections, [key], SEGMENT_CHUNKS - 1))) return;
    const lease = await takeLease(this.#db, `segments:${key}`, () => signal.throwIfAborted());
    await saveSegments(this.#collections, shelf, signal).finally(lease.release);
  }

  #viewOf(state: ShelfState, { index, whole }: Keywords, overriding: ShelfIndex[]): ShelfView {
    const isVisible = ({ id, current }: IndexedDocument): boolean =>
      current && !overriding.some(({ ids }) => ids.has(id));
    const views = overriding.length === 0 ? index.views : index.views.map(({ segment }) => viewOf(segment, isVisible));
    const size = views.reduce((sum, { count }) => sum + count, 0);
    const unfinished = index.isWhole ? [] : [whole];
    return {
      state,
      size,
      unfinished,
      totalLength: views.reduce((sum, { totalLength }) => sum + totalLength, 0),
      frequencies: async (features) => features.map((feature) => frequencyIn(views, feature)),
      byKeywords: (query, limit) => rankByKeywords(views, query, limit),
      byMeaning: async (kind, vector, limit) => {
        const { vectors, loaded } = this.#vectors(state, index, kind);
        const patience = Math.max(0, vectors.madeAt + VECTOR_WAIT_MS - performance.now());
        await (vectors.hasLoaded || index.chunks <= QUICK_VECTORS ? loaded : waitAtMost(patience, loaded));
        if (!vectors.hasLoaded) unfinished.push(loaded);
        return { candidates: await vectors.rank(vector, isVisible, limit), lacksVectors: vectors.lacksVectors };
      },
    };
  }

  #keywords(state: ShelfState): Keywords {
    const kept = this.#kept.get(state.epoch);
    const index =
      kept instanceof ShelfIndex
        ? kept
        : new ShelfIndex(this.#collections, this.#errands.signal, (documents) => this.#postpone(state, documents));
    const whole = this.#kept.through(state.epoch, index, async () => {
      await index.reach(state);
      await index.filled().catch((error: unknown) => {
        this.#kept.forget(state.epoch);
        throw error;
      });
    });
    return { index, whole };
  }

  /**
   * Only what a restart has left to load may be missed, and only once. So a search always finds what was put since,
   * and indexes that push one another out are slow but right.
   */
  #postpone({ scope, epoch }: ShelfState, documents: IndexedDocument[]): IndexedDocument[] {
    if (scope !== 'tenant' || this.#postponed.has(epoch)) return [];
    const older = documents.filter(({ updatedAt }) => updatedAt < this.#startedAt);
    if (older.reduce((sum, { chunks }) => sum + chunks, 0) <= this.#loading.quickChunks) return [];
    this.#postponed.add(epoch);
    return older;
  }

  #vectors(state: ShelfState, shelf: ShelfIndex, kind: VectorKind): { vectors: VectorIndex; loaded: Promise<void> } {
    const key = JSON.stringify([state.epoch, kind.reader, kind.model, kind.dimensions]);
    const kept = this.#kept.get(key);
    const index = kept instanceof VectorIndex ? kept : new VectorIndex(this.#collections, kind, this.#errands.signal);
    return { vectors: index, loaded: this.#kept.through(key, index, () => index.follow(shelf, state), shelf) };
  }
}
