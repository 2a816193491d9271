import { fold, words } from './words.js';

const STEM_LENGTH = 6;

/**
 * The words of a text in any script, in order and with repeats, in a form fit for comparing: `Orders`, `ordered` and
 * `order` are one term. A term is not for showing, and common words are kept.
 */
export function terms(text: string): string[] {
  return words(text).map((word) => stem(fold(word)));
}

/** Drops the commonest Latin-script endings, then keeps the start, which stands in for a stemmer in most languages. */
export function stem(folded: string): string {
  if (/\d/.test(folded)) return folded;
  return folded
    .replace(/(?<=..)ies$/, 'y')
    .replace(/(?<=..[^su])s$/, '')
    .replace(/(?<=[aeiouy].*[^e])(?<=...)ed$|(?<=[aeiouy].+|.[aeiouy])ing$|(?<=...)e$/, '')
    .replace(/(?<=..)([bdglmnprt])\1$/, '$1')
    .slice(0, STEM_LENGTH);
}
