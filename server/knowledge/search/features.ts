import { fold, isUnspaced } from '../../platform/text/words.js';

const GRAM = 4;
const WORD_SEED = 0x811c9dc5;
const GRAM_SEED = 0x2545f491;
/** Scripts in which one character is a syllable or a word. */
const SYLLABIC = /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}]/u;
const FIRST_UNSPACED_CODE = 0x0e00;

/**
 * Emits what the index knows a text by, as 32-bit hashes: each folded word, and its character n-grams. The n-grams stand
 * in for a stemmer in every language: they match across endings, prefixes and compounds. `weight` is for queries.
 */
export function emitFeatures(words: string[], emit: (feature: number, weight: number) => void): void {
  let before = '';
  for (const written of words) {
    const word = fold(written);
    emit(wordFeature(word), 1);
    // In Vietnamese and others, the accents are all that tells many words apart.
    if (word !== written) emit(wordFeature(written), 0.5);

    const mayBeUnspaced = word.charCodeAt(0) >= FIRST_UNSPACED_CODE;
    if (mayBeUnspaced && SYLLABIC.test(word)) {
      emitGrams(word, 1, emit);
      emitGrams(before.slice(-1) + word, 2, emit);
      before = word;
    } else if (mayBeUnspaced && isUnspaced(word)) {
      // These n-grams cross word boundaries, since a segmenter may cut the query and the text differently.
      emitGrams(before.slice(1 - GRAM) + word, GRAM, emit);
      before = word;
    } else {
      if (word.length >= GRAM - 1) emitGrams(` ${word} `, GRAM, emit);
      before = '';
    }
  }
}

export function wordFeature(word: string): number {
  return hash(WORD_SEED, word, 0, word.length);
}

export function isSyllabic(word: string): boolean {
  return SYLLABIC.test(word);
}

function emitGrams(text: string, size: number, emit: (feature: number, weight: number) => void): void {
  const count = text.length - size + 1;
  const weight = 1 / Math.sqrt(count);
  for (let start = 0; start < count; start++) emit(hash(GRAM_SEED, text, start, start + size), weight);
}

function hash(seed: number, text: string, start: number, end: number): number {
  let value = seed;
  for (let at = start; at < end; at++) {
    value = Math.imul(value ^ text.charCodeAt(at), 0x9e3779b1);
    value ^= value >>> 15;
  }
  return value;
}
