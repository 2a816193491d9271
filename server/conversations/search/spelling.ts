import { fold, isUnspaced, lowerCase } from '../../platform/text/words.js';

const APOSTROPHES = /['’‘`´ʼ]/g;
const PUNCTUATION = /[^\s\p{L}\p{N}\p{M}\p{Emoji_Presentation}]+/gu;
const PIECES = /\p{N}+|[a-z]+|[^-a-z\p{N}]+/gu;
/** A phone or order number. A shorter one would be found in times and prices, as `1042` in `10:42`. */
const LONG_NUMBER = /^\d{7,}$/;

/**
 * A text's words as search compares them: without case or accents, and with `-` for any punctuation inside one.
 * So `#A/1042,` becomes `a-1042`. A sentence without spaces stays one word, since any part of a word is found.
 */
export function spelled(text: string): string[] {
  const plain = fold(lowerCase(text.replace(APOSTROPHES, ''))).replace(PUNCTUATION, '-');
  return plain.match(/[^\s-]+(?:-[^\s-]+)*/g) ?? [];
}

/** Each word once, with a space on both sides. */
export function wordList(texts: string[]): string {
  return ` ${[...new Set(spelled(texts.join(' ')))].join(' ')} `;
}

export interface SoughtWord {
  /** A regular expression for a `wordList`. */
  pattern: string;
  /** Without punctuation. */
  text: string;
}

/** What a query asks for, the longest first, since that rules out the most. `A1042`, `a-1042` and `#A.1042` are alike. */
export function soughtWords(query: string): SoughtWord[] {
  const sought: string[][] = [];
  for (const word of spelled(query)) {
    // People put a space beside a number or a Latin word in Chinese, or leave it out.
    let run: string[] | undefined;
    for (const piece of word.match(PIECES) ?? []) {
      if (run && !isUnspaced(piece)) run.push(piece);
      else sought.push([piece]);
      run = isUnspaced(piece) ? undefined : sought.at(-1);
    }
  }
  return sought
    .map((pieces) => ({ pattern: pieces.flatMap(partsOf).join('-?'), text: pieces.join('') }))
    .sort((a, b) => b.text.length - a.text.length);
}

/** Punctuation may stand between these, since people leave it out: `tshirt` finds `T-shirt`. */
function partsOf(piece: string): string[] {
  const isWhole = /^\p{N}/u.test(piece) ? !LONG_NUMBER.test(piece) : isUnspaced(piece);
  return isWhole ? [piece] : [...piece];
}
