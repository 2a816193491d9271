import { LRUCache } from 'lru-cache';
import { ProviderFailure } from '../failure.js';

/** Servers differ too much in their words for a batch that is too large, so the status decides. */
const REFUSALS = [400, 413, 422];

type Send = (texts: string[]) => Promise<number[][]>;

/** Learns how many texts each of one server's models takes at a time. */
export class EmbeddingBatches {
  readonly #sizes = new LRUCache<string, number>({ max: 100 });

  async embed(model: string, texts: string[], send: Send): Promise<number[][]> {
    const vectors: number[][] = [];
    let size = this.#sizes.get(model);
    while (vectors.length < texts.length) {
      const batch = texts.slice(vectors.length).slice(0, size);
      try {
        vectors.push(...(await send(batch)));
      } catch (error) {
        if (batch.length === 1 || !(error instanceof ProviderFailure && REFUSALS.includes(error.status ?? 0))) {
          throw error;
        }
        size = Math.ceil(batch.length / 2);
      }
    }
    // Only now is it known that the size was at fault, and not one of the texts.
    if (size) this.#sizes.set(model, size);
    return vectors;
  }
}
