import type { ModelTool } from '../model.js';
import { rank } from '../offline/rank.js';
import { matcherOf } from './matcher.js';
import { similarity } from './readings.js';
import type { Sense } from './sense.js';

/** A model call waits for this, so a slow answer is worth less than the keywords' order. */
const WAIT_MS = 100;
const RANKED = 60;
/** What the best match of keywords adds to a similarity. Names and codes are in the words, and not in the meaning. */
const KEYWORD_WEIGHT = 0.15;

/** The names of the tools that best fit `query`, the best first. Tools that fit equally keep their order. */
export async function rankTools(query: string, tools: ModelTool[], sense: Sense | undefined): Promise<string[]> {
  const matcher = matcherOf(tools);
  const sample = await matcher.sampleOf(query, sense, WAIT_MS);
  const matches = rank(query, tools);
  if (!sample.vector) return matches.slice(0, RANKED).map(({ item }) => item.name);
  const nearness = new Map<ModelTool | undefined, number>();
  for (const example of matcher.examples)
    nearness.set(example.item, Math.max(nearness.get(example.item) ?? 0, similarity(sample, example)));
  // One weak word is not a full match, even where nothing matches better.
  const full = Math.max(matches[0]?.score ?? 0, 6);
  return matches
    .map(({ item, score }) => ({ item, fit: (nearness.get(item) ?? 0) + (KEYWORD_WEIGHT * score) / full }))
    .sort((a, b) => b.fit - a.fit)
    .slice(0, RANKED)
    .map(({ item }) => item.name);
}
