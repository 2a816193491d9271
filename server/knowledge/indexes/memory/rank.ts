import { Pacer } from '../../pacer.js';
import { Best, type Candidate } from '../../search/best.js';
import { damping, type KeywordQuery } from '../bm25.js';
import { postingsOf, SEGMENT_CHUNKS, type Segment, type SegmentView } from './segment.js';

/** The number of visible chunks that have the feature. */
export function frequencyIn(views: SegmentView[], feature: number): number {
  let found = 0;
  for (const { segment, visible, count } of views) {
    const [start, end] = postingsOf(segment, feature);
    if (count === visible.length) found += end - start;
    else for (let at = start; at < end; at++) found += visible[segment.slots[at] ?? 0] ?? 0;
  }
  return found;
}

export async function rankByKeywords(
  views: SegmentView[],
  { features, meanLength }: KeywordQuery,
  limit: number,
): Promise<Candidate[]> {
  const pacer = new Pacer();
  const best = new Best(limit);
  const scores = new Float64Array(SEGMENT_CHUNKS);
  const dampings = new Float64Array(SEGMENT_CHUNKS);
  for (const { segment, visible } of views) {
    scores.fill(0, 0, visible.length);
    for (let slot = 0; slot < visible.length; slot++) dampings[slot] = damping(segment.lengths[slot] ?? 0, meanLength);
    for (const { feature, weight } of features) addScores(scores, dampings, segment, feature, weight);
    for (let slot = 0; slot < visible.length; slot++) {
      const score = scores[slot] ?? 0;
      const chunk = score >= best.floor && visible[slot] ? segment.chunks[slot] : undefined;
      if (chunk) best.offer({ ...chunk, score });
    }
    if (pacer.due) await pacer.pause();
  }
  return best.candidates;
}

function addScores(
  scores: Float64Array,
  dampings: Float64Array,
  segment: Segment,
  feature: number,
  weight: number,
): void {
  const { slots, frequencies } = segment;
  const [start, end] = postingsOf(segment, feature);
  for (let at = start; at < end; at++) {
    const slot = slots[at] ?? 0;
    const frequency = frequencies[at] ?? 0;
    scores[slot] = (scores[slot] ?? 0) + (weight * frequency) / (frequency + (dampings[slot] ?? 0));
  }
}
