import { LRUCache } from 'lru-cache';
import type { ShelfIndex } from './shelf-index.js';
import type { VectorIndex } from './vector-index.js';

const BYTES_PER_INDEX = 2048;
// A shelf over the limit by itself is kept all the same, since loading it for every search would be worse. It counts for
// no more than these shares, so that its words, its vectors and the small shelves of one search do not push one another out.
const KEYWORDS_SHARE = 3 / 4;
const SHELF_SHARE = 7 / 8;

type Index = ShelfIndex | VectorIndex;

/** The indexes of all tenants, under one memory limit. The one used longest ago goes first. */
export class KeptIndexes {
  readonly maxBytes: number;
  readonly #kept: LRUCache<string, { index: Index }>;
  /** These stay within reach whatever is pushed out, so that no index is loaded twice at a time. */
  readonly #updating = new Map<string, { index: Index; updates: number }>();

  constructor(maxBytes: number) {
    this.maxBytes = maxBytes;
    this.#kept = new LRUCache({ maxSize: maxBytes });
  }

  get bytes(): number {
    let sum = 0;
    for (const { index } of this.#kept.values()) sum += index.bytes + BYTES_PER_INDEX;
    return sum;
  }

  get(key: string): Index | undefined {
    return (this.#updating.get(key) ?? this.#kept.get(key))?.index;
  }

  /** Shares `index` while `update` runs, and keeps it afterwards at its new size. `shelf` is the one that vectors belong to. */
  async through(key: string, index: Index, update: () => Promise<void>, shelf?: ShelfIndex): Promise<void> {
    const shared = this.#updating.get(key) ?? { index, updates: 0 };
    this.#updating.set(key, shared);
    shared.updates += 1;
    try {
      await update();
      const counted = (each: Index, room: number): number => Math.ceil(Math.min(each.bytes + BYTES_PER_INDEX, room));
      const forKeywords = this.maxBytes * KEYWORDS_SHARE;
      const room = shelf ? this.maxBytes * SHELF_SHARE - counted(shelf, forKeywords) : forKeywords;
      this.#kept.set(key, { index }, { size: counted(index, room) });
    } finally {
      if (--shared.updates === 0) this.#updating.delete(key);
    }
  }

  forget(key: string): void {
    this.#kept.delete(key);
  }

  clear(): void {
    this.#kept.clear();
  }
}
