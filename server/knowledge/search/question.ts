import { fold, foldedText, words } from '../../platform/text/words.js';
import type { WordCounts } from '../indexes/bm25.js';
import type { Corpus } from '../indexes/corpus.js';
import type { CommonWords } from './common-words.js';
import { emitFeatures, isSyllabic, wordFeature } from './features.js';
import { formsOf, lettersIn, placesOf } from './word-forms.js';

const MAX_QUERY_CHARS = 2000;
const MAX_EARLIER_CHARS = 500;
const MAX_KEY_WORDS = 32;
const LANGUAGE_SAMPLE_WORDS = 40;
/** By a word's length in letters: in every language, short words tend to be the ones that say least. */
const WEIGHT_BY_LENGTH = [0, 0.05, 0.1, 0.3, 0.5, 0.7, 0.9, 1];
/** A passage is relevant if it has this share of the question's weight… */
const MIN_SHARE = 0.3;
/** …or one word of this weight, which is a rare one of five letters. */
const TELLING_WEIGHT = 0.55;
/** A question that weighs less leans on the ones before it. */
const SELF_CONTAINED_WEIGHT = 2.5;
/** The latest first. */
const EARLIER_WEIGHTS = [0.5, 0.25];
/** About a sentence, in characters. */
const NEARBY = 150;
const NEARBY_SYLLABIC = 60;
/** As in "and in Canada?", "for how long?" and "is it free?". */
const LEANS =
  /^(and|or|but|what about|how about|for|in|to|on|with|even)\b|\b(it|that|this|they|them|those|one)\b|^(how \w+|why|when|where)\W*$/i;
const MAX_LEANING_WORDS = 6;
/** A longer message may well have words that are beside its point. */
const SHORT_QUESTION_WORDS = 10;
const TELLING_REST = 0.7;
/** Letters with digits, or a number too long to be a year or a price. */
const CODE = /^(?=.*\d)(?=.*\D).{4,}|^\d{5,}$/;

interface KeyWord {
  word: string;
  forms: string[];
  /** From 0 to 1: how much finding this word says about a passage. */
  weight: number;
  known: boolean;
}

interface Sighting extends KeyWord {
  /** Where the passage has it. */
  places: number[];
}

export interface Match {
  /** False when the passage shares only common words with the question. */
  relevant: boolean;
  /** From 1 to 3: more where the question's words stand together, and where a follow-up's context is there too. */
  boost: number;
  /** From 0 to 1: the share of the question's subject that the passage has. */
  share: number;
  /** How much of that subject it has. A rare, long word counts 1. */
  found: number;
  /** It has all of the subject, or a rare code that the question names. */
  isExact: boolean;
  /** The words of a short question that the passage lacks, if they say much. */
  rest?: string;
  /** A short question without the words of its subject that the passage lacks, if it lacks any. */
  shared?: string;
}

/** What a user asks, weighed against the chunks that the search may see. */
export class Question {
  /** For BM25. */
  readonly features = new Map<number, number>();
  readonly asked: string;
  /** For a provider's embedding model. */
  readonly text: string;
  /** The question and, if it cannot be understood alone, the messages that it leans on. */
  readonly inFull: string[];
  readonly #commonWords: CommonWords;
  readonly #askedWords: string[];
  readonly #own: KeyWord[];
  /** Of the earlier messages, if this is a follow-up. */
  readonly #context: KeyWord[];

  static async of(query: string, earlier: string[], corpus: Corpus, commonWords: CommonWords): Promise<Question> {
    const context = earlier.slice(-EARLIER_WEIGHTS.length).map((text) => text.slice(0, MAX_EARLIER_CHARS));
    const said = [query.slice(0, MAX_QUERY_CHARS), context.join('\n')].flatMap((text) => words(text));
    return new Question(query, earlier, await corpus.count(said.map((word) => wordFeature(fold(word)))), commonWords);
  }

  private constructor(query: string, earlier: string[], corpus: WordCounts, commonWords: CommonWords) {
    const asked = query.slice(0, MAX_QUERY_CHARS);
    const askedWords = words(asked);
    this.#commonWords = commonWords;
    this.#askedWords = askedWords;
    this.#own = keyWords(askedWords, corpus);
    this.#addFeatures(askedWords, 1);

    const isFollowUp = weightOf(this.#own) < SELF_CONTAINED_WEIGHT;
    const context = isFollowUp
      ? earlier.slice(-EARLIER_WEIGHTS.length).map((text) => text.slice(0, MAX_EARLIER_CHARS))
      : [];
    context.toReversed().forEach((text, age) => {
      this.#addFeatures(words(text), EARLIER_WEIGHTS[age] ?? 0);
    });
    this.#context = keyWords(words(context.join('\n')), corpus);
    this.asked = asked;
    this.text = [...context, asked].join('\n');
    this.inFull = [asked, ...leanedOn(asked, context)];
  }

  isInCorpus(word: string): boolean {
    return this.#own.some((key) => key.word === word && key.known);
  }

  /** `headings` are the passage's title and the headings that it stands under. */
  match(passage: string, headings: string[]): Match {
    const text = foldedText(passage);
    const sight = (key: KeyWord): Sighting => ({ ...key, places: placesOf(key.forms, text) });
    const own = this.#own.map(sight);
    const context = this.#context.map(sight);

    const isCommon = this.#commonWords.in([...own.map(({ word }) => word), ...text.split(' ', LANGUAGE_SAMPLE_WORDS)]);
    const telling = (keys: Sighting[]): Sighting[] => keys.filter(({ word }) => !isCommon(word));
    const subject = telling(own);
    // Like "how much is it?", which asks about whatever came before.
    const hasNoSubject =
      own.length > 1 && strongestOf(subject) < TELLING_WEIGHT && weightOf(subject.filter(({ known }) => !known)) <= 0.5;
    const present = subject.filter(isPresent);
    const missing = subject.filter((key) => !isPresent(key));
    const asked = this.#askedWords;
    const lacked = new Set(missing.map(({ word }) => word));
    const isMissing = (written: string): boolean => lacked.has(fold(written));
    const isShort = own.length <= SHORT_QUESTION_WORDS;
    const saysMuch = present.length > 0 && isShort && weightOf(missing) >= TELLING_REST;
    const relevant = isEnough(subject) || namesTopic(subject, headings);
    const isRareCode = ({ word, weight }: KeyWord): boolean => weight >= TELLING_WEIGHT && CODE.test(word);
    return {
      share: weightOf(present) / (weightOf(subject) || 1),
      found: weightOf(present),
      rest: saysMuch ? asked.filter(isMissing).join(' ') : undefined,
      shared: isShort && missing.length > 0 ? asked.filter((word) => !isMissing(word)).join(' ') : undefined,
      isExact: (relevant && present.length === subject.length) || present.some(isRareCode),
      relevant: relevant || (hasNoSubject && isEnough(telling(context))),
      boost: 1 + closeness(own) + weightOf(context.filter(isPresent)) / (weightOf(context) || 1),
    };
  }

  #addFeatures(found: string[], scale: number): void {
    emitFeatures(found, (feature, weight) => {
      this.features.set(feature, Math.max(this.features.get(feature) ?? 0, weight * scale));
    });
  }
}

/** The earlier messages, back to the last that stands by itself, as one text. */
function leanedOn(asked: string, earlier: string[]): string[] {
  const leans = (text: string): boolean => words(text).length <= MAX_LEANING_WORDS && LEANS.test(text.trim());
  if (earlier.length === 0 || !leans(asked)) return [];
  return [
    earlier
      .slice(
        Math.max(
          0,
          earlier.findLastIndex((text) => !leans(text)),
        ),
      )
      .join('\n'),
  ];
}

function keyWords(found: string[], corpus: WordCounts): KeyWord[] {
  return [...new Set(found.map(fold))]
    .map((word) => {
      const frequency = corpus.frequency(wordFeature(word));
      // The 5 keeps a word of a one-page corpus from counting as one that is everywhere.
      const rarity = (1 - frequency / (corpus.size + 5)) ** 2;
      const weight = rarity * (WEIGHT_BY_LENGTH[lettersIn(word)] ?? 1);
      return { word, forms: formsOf(word), weight, known: frequency > 0 };
    })
    .sort((one, other) => other.weight - one.weight)
    .slice(0, MAX_KEY_WORDS);
}

function isEnough(keys: Sighting[]): boolean {
  const present = keys.filter(isPresent);
  const strongest = strongestOf(present);
  if (strongest >= TELLING_WEIGHT) return true;
  // What is missing must not be far more telling than anything that is there.
  return present.length > 0 && weightOf(present) >= MIN_SHARE * weightOf(keys) && strongest >= 0.35 * strongestOf(keys);
}

/** A heading of a word or two names a topic, so its words count however many of the passages have them. */
function namesTopic(keys: Sighting[], headings: string[]): boolean {
  const topics = foldedText(headings.filter((heading) => heading.length <= 30 && words(heading).length <= 2).join(' '));
  return keys.some(({ word, forms }) => lettersIn(word) >= 4 && placesOf(forms, topics).length > 0);
}

/** The largest share of the question that stands together anywhere in the passage. */
function closeness(keys: Sighting[]): number {
  const present = keys.filter(isPresent);
  const reach = present.some(({ word }) => isSyllabic(word)) ? NEARBY_SYLLABIC : NEARBY;
  let closest = 0;
  for (const start of present.flatMap(({ places }) => places)) {
    const isNear = (place: number): boolean => place >= start && place < start + reach;
    closest = Math.max(closest, weightOf(present.filter(({ places }) => places.some(isNear))));
  }
  return closest / (weightOf(keys) || 1);
}

function isPresent({ places }: Sighting): boolean {
  return places.length > 0;
}

function strongestOf(keys: KeyWord[]): number {
  return Math.max(0, ...keys.map(({ weight }) => weight));
}

function weightOf(keys: KeyWord[]): number {
  return keys.reduce((sum, { weight }) => sum + weight, 0);
}
