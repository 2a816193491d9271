import type { ChunkRecord, Collections } from '../store/records.js';
import { type Candidate, keyOf } from './best.js';

/** The text of one search's candidates. */
export class FoundChunks {
  readonly #records: Collections['chunks'];
  readonly #loaded = new Map<string, ChunkRecord>();
  /** A chunk is gone when its document was replaced in the meantime. */
  areSomeGone = false;

  constructor({ chunks }: Collections) {
    this.#records = chunks;
  }

  /** Gives the candidates that are still there. */
  async load(candidates: Candidate[]): Promise<Candidate[]> {
    const keys = candidates.map(keyOf).filter((key) => !this.#loaded.has(key));
    const found = keys.length > 0 ? await this.#records.find({ _id: { $in: keys } }).toArray() : [];
    for (const chunk of found) this.#loaded.set(chunk._id, chunk);
    if (found.length < keys.length) this.areSomeGone = true;
    return candidates.filter((candidate) => this.of(candidate));
  }

  of(candidate: Candidate): ChunkRecord | undefined {
    return this.#loaded.get(keyOf(candidate));
  }
}
