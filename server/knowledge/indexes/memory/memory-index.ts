import { LRUCache } from 'lru-cache';
import type { Collections, ShelfState } from '../../store/records.js';
import type { VectorKind } from '../../store/vector-store.js';
import type { KnowledgeIndex, ShelfInScope, ShelfView } from '../knowledge-index.js';
import { frequencyIn, rankByKeywords } from './rank.js';
import { type IndexedDocument, viewOf } from './segment.js';
import { ShelfIndex } from './shelf-index.js';
import { VectorIndex } from './vector-index.js';

const BYTES_PER_INDEX = 2048;

/** The indexes of all tenants, under one memory limit. The one used longest ago goes first, and is rebuilt on demand. */
export class MemoryIndex implements KnowledgeIndex {
  readonly #collections: Collections;
  readonly #kept: LRUCache<string, { index: ShelfIndex | VectorIndex }>;

  constructor(collections: Collections, maxBytes: number) {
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

  async close(): Promise<void> {
    this.#kept.clear();
  }

  #viewOf(state: ShelfState, index: ShelfIndex, overriding: ShelfIndex[]): ShelfView {
    const isVisible = ({ id, current }: IndexedDocument): boolean =>
      current && !overriding.some(({ ids }) => ids.has(id));
    const views = overriding.length === 0 ? index.views : index.views.map(({ segment }) => viewOf(segment, isVisible));
    return {
      state,
      size: views.reduce((sum, { count }) => sum + count, 0),
      totalLength: views.reduce((sum, { totalLength }) => sum + totalLength, 0),
      frequencies: async (features) => features.map((feature) => frequencyIn(views, feature)),
      byKeywords: async (query, limit) => rankByKeywords(views, query, limit),
      byMeaning: async (kind, vector, limit) => {
        const vectors = await this.#vectors(state, index, kind);
        return { candidates: await vectors.rank(vector, isVisible, limit), lacksVectors: vectors.lacksVectors };
      },
    };
  }

  async #keywords(state: ShelfState): Promise<ShelfIndex> {
    const kept = this.#kept.get(state.epoch)?.index;
    const index = kept instanceof ShelfIndex ? kept : new ShelfIndex(this.#collections);
    await this.#keepThrough(state.epoch, index, () => index.reach(state));
    return index;
  }

  async #vectors(state: ShelfState, shelf: ShelfIndex, kind: VectorKind): Promise<VectorIndex> {
    const key = JSON.stringify([state.epoch, kind.reader, kind.model, kind.dimensions]);
    const kept = this.#kept.get(key)?.index;
    const index = kept instanceof VectorIndex ? kept : new VectorIndex(this.#collections, kind);
    await this.#keepThrough(key, index, () => index.follow(shelf, state));
    return index;
  }

  /** Kept before the update so that concurrent searches share it, and after, at its new size. */
  async #keepThrough(key: string, index: ShelfIndex | VectorIndex, update: () => Promise<void>): Promise<void> {
    if (!this.#kept.has(key)) this.#kept.set(key, { index });
    await update();
    this.#kept.set(key, { index });
  }
}
