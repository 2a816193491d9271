import type { Confidence } from '../../models/model.js';
import { byScore, type Candidate, keyOf } from './best.js';
import type { Match } from './question.js';

/** The constant of reciprocal rank fusion. A small one lets the first hit of either list stay near the top. */
const FUSION_DAMPING = 10;
/** Below this cosine, texts are unrelated under any model. */
const MIN_SIMILARITY = 0.2;

// The rest are on the scale of the local model's cosines. `npm run bench:answers` shows what they do.
/** What the best match by keywords adds to its place, if it has all of the question's subject. */
const KEYWORD_BONUS = 0.25;
/** What each telling word adds to the evidence that a passage answers, if no other is missing. */
const WORD_EVIDENCE = 0.06;
/** The place of the best match by keywords where there is no cosine: that of a good answer. */
const KEYWORDS_ALONE = 0.55;
/** Between two languages, a few shared words are chance. */
const MIN_SHARE_ACROSS_LANGUAGES = 0.4;
const LIKELY_MARGIN = 0.05;
const SURE_MARGIN = 0.12;
/** A sure passage's cosine, its lead over the next and what the words that it lacks add to that cosine come to this. */
const PLAIN_ANSWER = 0.68;
/** A longer lead says only that no other passage has the subject. */
const MAX_LEAD = 0.15;
/** Without those words, "need to reschedule" means nothing, so they add as much for any passage. */
const MAX_GAIN = 0.2;
/** The gain of a passage that lacks no word, and for a long message. */
const NONE_LACKING = 0.1;
const MIN_REST_SIMILARITY = 0.08;

export interface Ranked extends Candidate {
  /** Only where the local model has read both the question and the passage. */
  confidence?: Confidence;
}

/** A candidate whose text has been read. Its `score` is BM25, or 0 if only its meaning found it. */
export interface Reread extends Candidate {
  match: Match;
}

export interface Compared extends Reread {
  /** Absent if the passage has no vector yet, or either text is in a language that the model does not know. */
  cosine?: number;
  isOtherLanguage: boolean;
}

/** Drops the passages that share only common words with the question, and favours those that have its words together. */
export function byKeywords(candidates: Reread[]): Ranked[] {
  return candidates
    .filter(({ match }) => match.relevant)
    .map((candidate) => ({ ...candidate, score: keywordScore(candidate) }))
    .sort(byScore);
}

/** For a provider's model. Each has its own scale of cosines, so only their order is used. */
export function byRanks(keywords: Ranked[], meaning: Candidate[]): Ranked[] {
  const related = meaning.filter(({ score }) => score >= MIN_SIMILARITY);
  if (related.length === 0) return keywords;
  const fused = new Map<string, Candidate>();
  for (const ranking of [keywords, related]) {
    ranking.forEach((candidate, rank) => {
      const key = keyOf(candidate);
      fused.set(key, { ...candidate, score: (fused.get(key)?.score ?? 0) + 1 / (FUSION_DAMPING + rank) });
    });
  }
  return [...fused.values()].sort((one, other) => other.score - one.score);
}

/** For the local model: keeps only the passages that may answer. `corpusSize` is in chunks. */
export function byEvidence(candidates: Compared[], corpusSize: number): (Compared & Ranked)[] {
  const bar = barFor(corpusSize);
  const best = Math.max(...candidates.map(keywordScore)) || 1;
  const ranked = candidates
    .flatMap((candidate): (Compared & Ranked)[] => {
      const { cosine, match, isOtherLanguage } = candidate;
      const keywords = keywordScore(candidate) / best;
      if (cosine === undefined) {
        const isKept =
          match.relevant && keywords > 0 && (!isOtherLanguage || match.share >= MIN_SHARE_ACROSS_LANGUAGES);
        return isKept ? [{ ...candidate, score: KEYWORDS_ALONE * keywords }] : [];
      }
      const margin = cosine + WORD_EVIDENCE * match.found * match.share - bar;
      // A name or a code means little to the model, and one row is lost in the vector of its table.
      if (margin < LIKELY_MARGIN && match.isExact)
        return [{ ...candidate, score: Math.max(cosine, bar) + KEYWORD_BONUS * keywords, confidence: 'likely' }];
      if (margin < 0) return [];
      const confidence = margin >= SURE_MARGIN ? 'sure' : margin >= LIKELY_MARGIN ? 'likely' : 'faint';
      return [{ ...candidate, score: cosine + KEYWORD_BONUS * keywords * match.share, confidence }];
    })
    .sort(byScore);
  return noSurerThan(ranked[0]?.confidence, ranked);
}

/**
 * "How do I descale the kettle?" is near any passage on the kettle, and nearer still without "descale". `cosineWithout`
 * is that of the best passage with a short question less the words that it lacks, if it lacks any.
 */
export function sureIfPlain(ranked: (Compared & Ranked)[], cosineWithout: number | undefined): Ranked[] {
  const [{ cosine = 0, score = 0 } = {}, next] = ranked;
  const gain = cosineWithout === undefined ? NONE_LACKING : Math.min(MAX_GAIN, cosine - cosineWithout);
  const lead = Math.min(MAX_LEAD, score - (next?.score ?? 0));
  return cosine + lead + gain >= PLAIN_ANSWER ? ranked : noSurerThan('likely', ranked);
}

/**
 * "Are your beans fair trade?" is near any passage on beans. `cosine` is that of the best passage with the words that
 * it lacks, "fair trade", and tells whether it speaks of them in other words.
 */
export function heedingRest<Item extends Ranked>(ranked: Item[], cosine: number): Item[] {
  return cosine >= MIN_REST_SIMILARITY ? ranked : noSurerThan('faint', ranked);
}

function noSurerThan<Item extends Ranked>(limit: Confidence | undefined, ranked: Item[]): Item[] {
  if (!limit || limit === 'sure') return ranked;
  return ranked.map((item) => (item.confidence && item.confidence !== 'faint' ? { ...item, confidence: limit } : item));
}

/** The more passages there are, the nearer the nearest comes by chance. */
function barFor(corpusSize: number): number {
  return Math.min(0.34, Math.max(0.24, 0.2 + 0.02 * Math.log(corpusSize)));
}

function keywordScore({ score, match }: Reread): number {
  return score * match.boost;
}
