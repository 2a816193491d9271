import { fold, isUnspaced, words } from '../../text/words.js';
import type { Corpus } from './bm25.js';
import { emitFeatures, isSyllabic, wordFeature } from './features.js';

const MAX_QUERY_CHARS = 2000;
const MAX_KEY_WORDS = 32;
/** By a word's length in letters: in every language, short words tend to be the ones that say least. */
const WEIGHT_BY_LENGTH = [0, 0.05, 0.1, 0.3, 0.5, 0.7, 0.9, 1];
/** A passage is relevant if it has this share of the question's weight… */
const MIN_SHARE = 0.3;
/** …or this much weight, which is about one long, rare word. */
const ENOUGH_WEIGHT = 0.7;
/** A question that weighs less leans on the ones before it. */
const SELF_CONTAINED_WEIGHT = 2.5;
const EARLIER_WEIGHTS = [0.5, 0.25];
const NEARBY_WORDS = 24;

interface KeyWord {
  word: string;
  /** From 0 to 1: how much finding this word says about a passage. */
  weight: number;
  known: boolean;
}

export interface Match {
  /** False when the passage shares only common words with the question. */
  relevant: boolean;
  /** From 0 to 1: the most of the question that stands together anywhere in the passage. */
  closeness: number;
}

/** What a user asks, weighed against the chunks that the search may see. It uses no word list of any language. */
export class Question {
  /** For BM25. */
  readonly features = new Map<number, number>();
  /** For an embedding model. */
  readonly text: string;
  readonly #own: KeyWord[];
  /** Set when the question names no subject, like "how much is it?". */
  readonly #inherited: KeyWord[] = [];

  constructor(query: string, earlier: string[], corpus: Corpus) {
    const asked = query.slice(0, MAX_QUERY_CHARS);
    const askedWords = words(asked);
    this.#own = keyWords(askedWords, corpus);
    this.#addFeatures(askedWords, 1);

    const isFollowUp = weightOf(this.#own) < SELF_CONTAINED_WEIGHT;
    const context = isFollowUp ? earlier.slice(-EARLIER_WEIGHTS.length).map((text) => text.slice(0, 500)) : [];
    context.toReversed().forEach((text, age) => {
      this.#addFeatures(words(text), EARLIER_WEIGHTS[age] ?? 0);
    });
    this.text = [...context, asked].join('\n');

    const news = this.#own.filter(({ known }) => !known);
    const namesSubject = weightOf(news) > 0.8 || this.#own.some(({ weight }) => weight > 0.5);
    if (this.#own.length > 1 && !namesSubject) this.#inherited = keyWords(words(context.join('\n')), corpus);
  }

  match(passage: string): Match {
    const found = words(passage).map(fold);
    const places = this.#own.map((key) => ({ ...key, at: placesOf(key.word, found) }));
    const present = places.filter(({ at }) => at.length > 0);
    const inherited = this.#inherited.filter(({ word }) => placesOf(word, found).length > 0);

    let closest = 0;
    for (const start of present.flatMap(({ at }) => at)) {
      const nearby = present.filter(({ at }) => at.some((place) => place >= start && place < start + NEARBY_WORDS));
      closest = Math.max(closest, weightOf(nearby));
    }
    return {
      relevant: isEnough(present, this.#own) || isEnough(inherited, this.#inherited),
      closeness: closest / (weightOf(this.#own) || 1),
    };
  }

  #addFeatures(found: string[], scale: number): void {
    emitFeatures(found, (feature, weight) => {
      this.features.set(feature, Math.max(this.features.get(feature) ?? 0, weight * scale));
    });
  }
}

function keyWords(found: string[], corpus: Corpus): KeyWord[] {
  return [...new Set(found.map(fold))]
    .map((word) => {
      const frequency = corpus.frequency(wordFeature(word));
      // The 3 keeps a word of a one-page corpus from counting as one that is everywhere.
      const rarity = (1 - frequency / (corpus.size + 3)) ** 2;
      return { word, weight: rarity * (WEIGHT_BY_LENGTH[lettersIn(word)] ?? 1), known: frequency > 0 };
    })
    .sort((one, other) => other.weight - one.weight)
    .slice(0, MAX_KEY_WORDS);
}

/** The length that the word would have in an alphabet. A number or a code says much, however short. */
function lettersIn(word: string): number {
  if (/\d/.test(word)) return word.length * 2;
  if (/^\p{scx=Hiragana}+$/u.test(word)) return word.length;
  if (isSyllabic(word)) return word.length * 3;
  return /\p{sc=Arabic}|\p{sc=Hebrew}/u.test(word) ? Math.floor(word.length * 1.4) : word.length;
}

function isEnough(present: KeyWord[], all: KeyWord[]): boolean {
  const strongest = Math.max(0, ...present.map(({ weight }) => weight));
  if (strongest >= ENOUGH_WEIGHT) return true;
  const share = weightOf(present) / weightOf(all);
  const strongestMissing = Math.max(
    0,
    ...all.filter((key) => !present.some(({ word }) => word === key.word)).map(({ weight }) => weight),
  );
  return share >= MIN_SHARE && strongest >= 0.45 * strongestMissing && strongest >= 0.1;
}

function weightOf(keys: KeyWord[]): number {
  return keys.reduce((sum, { weight }) => sum + weight, 0);
}

function placesOf(word: string, found: string[]): number[] {
  const shortest = isSyllabic(word) ? 2 : isUnspaced(word) ? 3 : 4;
  const places: number[] = [];
  found.forEach((other, place) => {
    if (other === word || areKin(word, other, shortest)) places.push(place);
  });
  return places;
}

/** Whether two words look like forms of one: either holds the other, or they differ only in a short ending. */
function areKin(one: string, other: string, shortest: number): boolean {
  const [short, long] = one.length <= other.length ? [one, other] : [other, one];
  if (short.length < shortest) return short.length === 3 && long.length === 4 && long.startsWith(short);
  if (short.length > 4 || shortest < 4 ? long.includes(short) : long.length <= 8 && long.includes(short)) return true;
  return long.startsWith(short.slice(0, Math.max(shortest, Math.ceil(short.length * 0.7))));
}
