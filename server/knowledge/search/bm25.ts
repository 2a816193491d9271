import { Best, type Candidate } from './best.js';
import { postingsOf, SEGMENT_CHUNKS, type SegmentView } from './segment.js';

const K1 = 1.2;
const B = 0.75;
/** A pasted page is searched by its most telling features, which bounds the cost of any query. */
const MAX_FEATURES = 160;

/** BM25 over exactly the chunks that a search may see: nothing outside its scopes moves a score. */
export class Corpus {
  readonly size: number;
  readonly #views: SegmentView[];

  constructor(views: SegmentView[]) {
    this.#views = views;
    this.size = views.reduce((sum, { count }) => sum + count, 0);
  }

  /** The number of chunks that have the feature. */
  frequency(feature: number): number {
    let found = 0;
    for (const { segment, visible, count } of this.#views) {
      const [start, end] = postingsOf(segment, feature);
      if (count === visible.length) found += end - start;
      else for (let at = start; at < end; at++) found += visible[segment.slots[at] ?? 0] ?? 0;
    }
    return found;
  }

  idf(frequency: number): number {
    return Math.log(1 + (this.size - frequency + 0.5) / (frequency + 0.5));
  }

  /** `query` maps each feature to its weight. */
  rank(query: Map<number, number>, limit: number): Candidate[] {
    const weighted = [...query]
      .flatMap(([feature, weight]) => {
        const frequency = this.frequency(feature);
        return frequency === 0 ? [] : [{ feature, weight: weight * this.idf(frequency) * (K1 + 1) }];
      })
      .sort((one, other) => other.weight - one.weight)
      .slice(0, MAX_FEATURES);
    const meanLength = this.#views.reduce((sum, { totalLength }) => sum + totalLength, 0) / this.size;
    const best = new Best(limit);
    const scores = new Float64Array(SEGMENT_CHUNKS);
    const damping = new Float64Array(SEGMENT_CHUNKS);

    for (const { segment, visible } of this.#views) {
      const { chunks, slots, frequencies } = segment;
      scores.fill(0, 0, chunks.length);
      chunks.forEach(({ length }, slot) => {
        damping[slot] = K1 * (1 - B + (B * length) / meanLength);
      });
      for (const { feature, weight } of weighted) {
        const [start, end] = postingsOf(segment, feature);
        for (let at = start; at < end; at++) {
          const slot = slots[at] ?? 0;
          const frequency = frequencies[at] ?? 0;
          scores[slot] = (scores[slot] ?? 0) + (weight * frequency) / (frequency + (damping[slot] ?? 0));
        }
      }
      chunks.forEach(({ document, position }, slot) => {
        const score = scores[slot] ?? 0;
        if (score >= best.floor && visible[slot]) best.offer({ document, position, score });
      });
    }
    return best.candidates;
  }
}
