import { byScore, type Candidate } from '../search/best.js';
import type { ShelfState } from '../store/records.js';
import type { Reader } from '../store/vector-store.js';
import { keywordQuery, type WordCounts } from './bm25.js';
import type { ShelfView } from './knowledge-index.js';

/** Exactly the chunks that one search may see, whichever index holds them. Nothing outside them moves a score. */
export class Corpus {
  /** In chunks. */
  readonly size: number;
  readonly #views: ShelfView[];
  readonly #frequencies = new Map<number, number>();

  constructor(views: ShelfView[]) {
    this.#views = views.filter(({ size, unfinished }) => size > 0 || unfinished?.length);
    this.size = views.reduce((sum, { size }) => sum + size, 0);
  }

  /** The loads that it has answered without. */
  get unfinished(): Promise<void>[] {
    return this.#views.flatMap(({ unfinished = [] }) => unfinished);
  }

  /** Counts the chunks that have each of these features. The result knows no others. */
  async count(features: Iterable<number>): Promise<WordCounts> {
    const known = this.#frequencies;
    const wanted = [...new Set(features)].filter((feature) => !known.has(feature));
    const byShelf = await Promise.all(this.#views.map((view) => view.frequencies(wanted)));
    wanted.forEach((feature, at) => {
      const total = byShelf.reduce((sum, counts) => sum + (counts[at] ?? 0), 0);
      known.set(feature, total);
    });
    return { size: this.size, frequency: (feature) => known.get(feature) ?? 0 };
  }

  /** The best chunks by BM25. `asked` maps each feature to its weight. */
  async byKeywords(asked: Map<number, number>, limit: number): Promise<Candidate[]> {
    const meanLength = this.#views.reduce((sum, { totalLength }) => sum + totalLength, 0) / this.size;
    const query = keywordQuery(asked, await this.count(asked.keys()), meanLength);
    if (query.features.length === 0) return [];
    return bestOf(await Promise.all(this.#views.map((view) => view.byKeywords(query, limit))), limit);
  }

  /** The nearest chunks by cosine, if it is above 0. `unembedded` are the shelves with chunks that have no vector yet. */
  async byMeaning(
    { tenant, embedder }: Reader,
    vector: number[],
    limit: number,
  ): Promise<{ candidates: Candidate[]; unembedded: ShelfState[] }> {
    const kind = { reader: tenant, model: embedder.model, dimensions: vector.length };
    const found = await Promise.all(this.#views.map((view) => view.byMeaning(kind, vector, limit)));
    const rankings = found.map(({ candidates }) => candidates);
    return {
      candidates: bestOf(rankings, limit),
      unembedded: this.#views.filter((_, at) => found[at]?.lacksVectors).map(({ state }) => state),
    };
  }
}

function bestOf(rankings: Candidate[][], limit: number): Candidate[] {
  return rankings.flat().sort(byScore).slice(0, limit);
}
