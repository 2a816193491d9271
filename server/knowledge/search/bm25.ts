import { Best, type Candidate } from './best.js';
import { postingsOf, SEGMENT_CHUNKS, type Segment, type SegmentView } from './segment.js';

const K1 = 1.2;
const B = 0.75;
/** A pasted page is searched by its most telling features, which bounds the cost of any query. */
const MAX_FEATURES = 160;
/** A feature that weighs less than this share of the heaviest is in most chunks: slow to add, and it decides nothing. */
const NEGLIGIBLE = 0.02;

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
    const least = (weighted[0]?.weight ?? 0) * NEGLIGIBLE;
    const telling = weighted.filter(({ weight }) => weight >= least);
    const meanLength = this.#views.reduce((sum, { totalLength }) => sum + totalLength, 0) / this.size;
    const best = new Best(limit);
    const scores = new Float64Array(SEGMENT_CHUNKS);

    for (const { segment, visible } of this.#views) {
      scores.fill(0, 0, visible.length);
      for (const { feature, weight } of telling) addScores(scores, segment, feature, weight, meanLength);
      for (let slot = 0; slot < visible.length; slot++) {
        const score = scores[slot] ?? 0;
        const chunk = score >= best.floor && visible[slot] ? segment.chunks[slot] : undefined;
        if (chunk) best.offer({ ...chunk, score });
      }
    }
    return best.candidates;
  }
}

function addScores(scores: Float64Array, segment: Segment, feature: number, weight: number, meanLength: number): void {
  const { slots, frequencies, lengths } = segment;
  const [start, end] = postingsOf(segment, feature);
  const perWord = (K1 * B) / meanLength;
  for (let at = start; at < end; at++) {
    const slot = slots[at] ?? 0;
    const frequency = frequencies[at] ?? 0;
    const damping = K1 * (1 - B) + perWord * (lengths[slot] ?? 0);
    scores[slot] = (scores[slot] ?? 0) + (weight * frequency) / (frequency + damping);
  }
}
