import * as stopword from 'stopword';
import { fold, isUnspaced } from '../../platform/text/words.js';

/** One word alone names no language: "hat" is common in German, and "car" in French. */
const MIN_EVIDENCE = 2;

/** The function words of some sixty languages. They decide whether a search found anything, and never its order. */
export class CommonWords {
  readonly #languagesOf = new Map<string, string[]>();

  constructor() {
    for (const [language, list] of Object.entries(stopword)) {
      if (!Array.isArray(list) || language.startsWith('_')) continue;
      for (const word of new Set(list.map((entry) => fold(String(entry).toLowerCase())))) {
        this.#languagesOf.set(word, [...(this.#languagesOf.get(word) ?? []), language]);
      }
    }
  }

  /** Tells the common words of the language that `sample`, a list of folded words, seems to be in. */
  in(sample: string[]): (word: string) => boolean {
    const evidence = new Map<string, number>();
    for (const word of new Set(sample)) {
      for (const language of this.#languagesOf.get(word) ?? [])
        evidence.set(language, (evidence.get(language) ?? 0) + 1);
    }
    const most = Math.max(MIN_EVIDENCE, ...evidence.values());
    const isListed = (word: string): boolean => this.#languagesOf.has(word);
    // A script without spaces tells its language well enough, and its lists may hold single characters.
    return (word) =>
      isUnspaced(word)
        ? isListed(word) || [...word].every(isListed)
        : (this.#languagesOf.get(word) ?? []).some((language) => evidence.get(language) === most);
  }
}
