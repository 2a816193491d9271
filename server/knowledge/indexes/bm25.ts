export const K1 = 1.2;
const B = 0.75;
/** A feature counts this many times in one chunk, at most. */
export const MAX_FREQUENCY = 255;
/** A pasted page is searched by its most telling features, which bounds the cost of any query. */
const MAX_FEATURES = 160;
/** A feature that weighs less than this share of the heaviest is in most chunks: slow to add, and it decides nothing. */
const NEGLIGIBLE = 0.02;

/** A chunk scores the sum, over the features, of `weight * frequency / (frequency + damping(length, meanLength))`. */
export interface KeywordQuery {
  features: { feature: number; weight: number }[];
  /** Of the chunks that the search may see, in words. */
  meanLength: number;
}

export interface WordCounts {
  /** The number of chunks. */
  size: number;
  /** The number of chunks that have the feature. */
  frequency(feature: number): number;
}

/** `asked` maps each feature to its weight in the question. */
export function keywordQuery(asked: Map<number, number>, counts: WordCounts, meanLength: number): KeywordQuery {
  const weighted = [...asked]
    .flatMap(([feature, weight]) => {
      const frequency = counts.frequency(feature);
      const idf = Math.log(1 + (counts.size - frequency + 0.5) / (frequency + 0.5));
      return frequency === 0 ? [] : [{ feature, weight: weight * idf * (K1 + 1) }];
    })
    .sort((one, other) => other.weight - one.weight)
    .slice(0, MAX_FEATURES);
  const least = (weighted[0]?.weight ?? 0) * NEGLIGIBLE;
  return { features: weighted.filter(({ weight }) => weight >= least), meanLength };
}

export function damping(length: number, meanLength: number): number {
  return K1 * (1 - B + (B * length) / meanLength);
}
