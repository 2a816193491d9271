import { words } from '../../../platform/text/words.js';
import { emitFeatures } from '../../search/features.js';
import { damping, type KeywordQuery, MAX_FREQUENCY } from '../bm25.js';

// OpenSearch's own BM25 counts words over a whole index, so one tenant's documents would move another's results. Foyer
// stores each feature as a rank feature, which no other document affects, and gives it the weights of the search's scope.

/** In words. A stored feature is weighed as if chunks were this long on average. */
const ASSUMED_LENGTH = 80;
const DIGITS = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-_';

/** The fields `features` and `length`, as JSON without its braces. An object with so many keys is slow to make and to write. */
export function storedFeatures(text: string): string {
  const found = words(text);
  const counts = new Map<number, number>();
  emitFeatures(found, (feature) => counts.set(feature, Math.min(MAX_FREQUENCY, (counts.get(feature) ?? 0) + 1)));
  const damped = damping(found.length, ASSUMED_LENGTH);
  const values: string[] = [];
  let features = '';
  for (const [feature, count] of counts) {
    values[count] ??= `":${Math.round((1000 * count) / damped) / 1000}`;
    features += `,"${nameOf(feature)}${values[count]}`;
  }
  return `"features":{${features.slice(1)}},"length":${found.length}`;
}

export function having(feature: number): object {
  return { rank_feature: { field: `features.${nameOf(feature)}`, linear: {} } };
}

/** These add up to BM25 for a chunk of the mean length, and to about that for others. */
export function scoringClauses({ features, meanLength }: KeywordQuery): object[] {
  const pivot = damping(meanLength, meanLength) / damping(meanLength, ASSUMED_LENGTH);
  return features.map(({ feature, weight }) => ({
    rank_feature: { field: `features.${nameOf(feature)}`, boost: weight, saturation: { pivot } },
  }));
}

/** Scores a chunk's text as the index in the process does, to the last digit. */
export function scorer({ features, meanLength }: KeywordQuery): (text: string) => number {
  const places = new Map(features.map(({ feature }, place) => [feature, place]));
  return (text) => {
    const found = words(text);
    const counts = new Uint8ClampedArray(features.length);
    emitFeatures(found, (feature) => {
      const place = places.get(feature);
      if (place !== undefined) counts[place] = (counts[place] ?? 0) + 1;
    });
    const damped = damping(found.length, meanLength);
    return counts.reduce((sum, count, place) => sum + ((features[place]?.weight ?? 0) * count) / (count + damped), 0);
  };
}

/** Six characters, since `toString(36)` would take longer than all the rest of `storedFeatures`. */
function nameOf(feature: number): string {
  const digit = (shift: number): number => DIGITS.charCodeAt((feature >>> shift) & 63);
  return String.fromCharCode(digit(0), digit(6), digit(12), digit(18), digit(24), digit(30));
}
