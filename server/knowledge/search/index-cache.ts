import { LRUCache } from 'lru-cache';
import type { Collections, ShelfState } from '../store/records.js';
import type { Reader } from '../store/vector-store.js';
import { ShelfIndex } from './shelf-index.js';
import { VectorIndex } from './vector-index.js';

const BYTES_PER_INDEX = 2048;

/** The indexes of all tenants, under one memory limit. The one used longest ago goes first, and is rebuilt on demand. */
export class IndexCache {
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

  async keywords(state: ShelfState): Promise<ShelfIndex> {
    const kept = this.#kept.get(state.epoch)?.index;
    const index = kept instanceof ShelfIndex ? kept : new ShelfIndex(this.#collections);
    await this.#keepThrough(state.epoch, index, () => index.reach(state));
    return index;
  }

  async vectors(state: ShelfState, shelf: ShelfIndex, reader: Reader, dimensions: number): Promise<VectorIndex> {
    const key = JSON.stringify([state.epoch, reader.tenant, reader.embedder.model, dimensions]);
    const kept = this.#kept.get(key)?.index;
    const index = kept instanceof VectorIndex ? kept : new VectorIndex(this.#collections, dimensions);
    await this.#keepThrough(key, index, () => index.follow(shelf, reader));
    return index;
  }

  clear(): void {
    this.#kept.clear();
  }

  /** Kept before the update so that concurrent searches share it, and after, at its new size. */
  async #keepThrough(key: string, index: ShelfIndex | VectorIndex, update: () => Promise<void>): Promise<void> {
    if (!this.#kept.has(key)) this.#kept.set(key, { index });
    await update();
    this.#kept.set(key, { index });
  }
}
