import { LRUCache } from 'lru-cache';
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
import { frequencyIn, rankByKeywords } from './rank.js';
import { saveSegments } from './saved-segments.js';
import { type IndexedDocument, SEGMENT_CHUNKS, viewOf } from './segment.js';
import { ShelfIndex } from './shelf-index.js';
import { VectorIndex } from './vector-index.js';

const BYTES_PER_INDEX = 2048;
/** About, with its vector. */
const BYTES_PER_CHUNK = 2500;
/** A search waits for all the vectors of a shelf up to this many chunks. */
const QUICK_VECTORS = 10_000;
/** Of a larger shelf, it waits until they have been loading for this long, and then compares those that are there. */
const VECTOR_WAIT_MS = 1000;

export interface MemoryOptions {
  db: Db;
  collections: Collections;
  log: Logger;
  maxBytes: number;
}

/** The indexes of all tenants, under one memory limit. The one used longest ago goes first, and is rebuilt on demand. */
export class MemoryIndex implements KnowledgeIndex {
  readonly #db: Db;
  readonly #errands: Errands;
  readonly #collections: Collections;
  readonly #kept: LRUCache<string, { index: ShelfIndex | VectorIndex }>;

  constructor({ db, collections, log, maxBytes }: MemoryOptions) {
    this.#db = db;
    this.#errands = new Errands((error) => log.warn({ cause: messageOf(error) }, 'Preparing a knowledge index failed'));
    this.#collections = collections;
    this.#kept = new LRUCache({
      maxSize: maxBytes,
      // An index over the limit by itself is kept, alone: rebuilding it for every search would be worse.
      sizeCalculation: ({ index }) => Math.min(maxBytes, index.bytes + BYTES_PER_INDEX),
    });
  }

  get bytes(): number {
    return this.#kept.calculatedSize;
  }

  async open(shelves: ShelfInScope[]): Promise<ShelfView[]> {
    const opened = await Promise.all(
      shelves.map(async (shelf) => ({ ...shelf, index: await this.#keywords(shelf.state) })),
    );
    return opened.map(({ state, index, overriding }) => {
      const nearer = opened.filter((other) => overriding.includes(other.state)).map((other) => other.index);
      return this.#viewOf(state, index, nearer);
    });
  }

  start(): void {
    this.#errands.now('start', async () => {
      const large = await largeShelves(this.#collections, SEGMENT_CHUNKS);
      for (const { state, chunks } of large) {
        if (this.bytes + chunks * BYTES_PER_CHUNK <= this.#kept.maxSize || this.#kept.size === 0)
          await this.#load(state);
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
    const [index, kind] = await Promise.all([this.#keywords(state), storedKind(this.#collections, state._id)]);
    if (kind) await this.#vectors(state, index, kind).loaded;
  }

  async #save(shelf: Shelf): Promise<void> {
    const { signal } = this.#errands;
    const key = shelfKey(shelf);
    if (!(await holdMoreThan(this.#collections, [key], SEGMENT_CHUNKS - 1))) return;
    const lease = await takeLease(this.#db, `segments:${key}`, () => signal.throwIfAborted());
    await saveSegments(this.#collections, shelf, signal).finally(lease.release);
  }

  #viewOf(state: ShelfState, index: ShelfIndex, overriding: ShelfIndex[]): ShelfView {
    const isVisible = ({ id, current }: IndexedDocument): boolean =>
      current && !overriding.some(({ ids }) => ids.has(id));
    const views = overriding.length === 0 ? index.views : index.views.map(({ segment }) => viewOf(segment, isVisible));
    const size = views.reduce((sum, { count }) => sum + count, 0);
    return {
      state,
      size,
      totalLength: views.reduce((sum, { totalLength }) => sum + totalLength, 0),
      frequencies: async (features) => features.map((feature) => frequencyIn(views, feature)),
      byKeywords: async (query, limit) => rankByKeywords(views, query, limit),
      byMeaning: async (kind, vector, limit) => {
        const { vectors, loaded } = this.#vectors(state, index, kind);
        const patience = Math.max(0, vectors.madeAt + VECTOR_WAIT_MS - performance.now());
        await (vectors.hasLoaded || size <= QUICK_VECTORS ? loaded : waitAtMost(patience, loaded));
        return { candidates: await vectors.rank(vector, isVisible, limit), lacksVectors: vectors.lacksVectors };
      },
    };
  }

  async #keywords(state: ShelfState): Promise<ShelfIndex> {
    const kept = this.#kept.get(state.epoch)?.index;
    const index = kept instanceof ShelfIndex ? kept : new ShelfIndex(this.#collections, this.#errands.signal);
    await this.#keepThrough(state.epoch, index, () => index.reach(state));
    return index;
  }

  #vectors(state: ShelfState, shelf: ShelfIndex, kind: VectorKind): { vectors: VectorIndex; loaded: Promise<void> } {
    const key = JSON.stringify([state.epoch, kind.reader, kind.model, kind.dimensions]);
    const kept = this.#kept.get(key)?.index;
    const index = kept instanceof VectorIndex ? kept : new VectorIndex(this.#collections, kind, this.#errands.signal);
    return { vectors: index, loaded: this.#keepThrough(key, index, () => index.follow(shelf, state)) };
  }

  /** Kept before the update so that concurrent searches share it, and after, at its new size. */
  async #keepThrough(key: string, index: ShelfIndex | VectorIndex, update: () => Promise<void>): Promise<void> {
    if (!this.#kept.has(key)) this.#kept.set(key, { index });
    await update();
    this.#kept.set(key, { index });
  }
}
