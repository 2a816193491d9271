import { fold, isUnspaced, lowerCase } from '../../platform/text/words.js';

const APOSTROPHES = /['’‘`´ʼ]/g;
const PUNCTUATION = /[^\s\p{L}\p{N}\p{M}\p{Emoji_Presentation}]+/gu;
const PIECES = /\p{N}+|[a-z]+|[^-a-z\p{N}]+/gu;
/** As a phone or order number has. Fewer would be found in times and prices, as `1042` in `10:42`. */
const MANY_DIGITS = /(?:\d\D*){7}/;
const SPELLED_OUT: Readonly<Record<string, string>> = { ä: 'ae', ö: 'oe', ü: 'ue', ø: 'oe', å: 'aa' };

/**
 * A text's words as search compares them: without case or accents, and with `-` for any punctuation inside one.
 * So `#A/1042,` becomes `a-1042`. A sentence without spaces stays one word, since any part of a word is found.
 */
export function spelled(text: string): string[] {
  const plain = fold(lowerCase(text.replace(APOSTROPHES, ''))).replace(PUNCTUATION, '-');
  return plain.match(/[^\s-]+(?:-[^\s-]+)*/g) ?? [];
}

/** The text, and how it is written without its umlauts if it has any: `Müller` and `mueller`. */
export function writings(text: string): string[] {
  const lower = lowerCase(text);
  const spelledOut = lower.replace(/[äöüøå]/g, (letter) => SPELLED_OUT[letter] ?? letter);
  return spelledOut === lower ? [text] : [text, spelledOut];
}

/** Each word once, in each of its writings, with a space on both sides. `555 123 4567` is one word. */
export function wordList(texts: string[]): string {
  const all = texts.flatMap(writings).flatMap(spelled).join(' ');
  return ` ${[...new Set(all.replace(/(?<=\d) (?=\d)/g, '-').split(' '))].join(' ')} `;
}

export interface SoughtWord {
  /** A regular expression for a `wordList`. */
  pattern: string;
  /** Its writings, without punctuation. */
  texts: string[];
  length: number;
}

/** What a query asks for, the longest first, since that rules out the most. `A1042`, `a-1042` and `#A.1042` are alike. */
export function soughtWords(query: string): SoughtWord[] {
  const hasManyDigits = MANY_DIGITS.test(spelled(query).join(''));
  const [plain = [], spelledOut = []] = writings(query).map(piecesIn);
  return plain
    .map((pieces, index) => {
      const forms = new Map([pieces, spelledOut[index] ?? pieces].map((form) => [form.join(''), form]));
      const patterns = [...forms.values()].map((form) =>
        form.flatMap((piece) => partsOf(piece, hasManyDigits)).join('-?'),
      );
      return { pattern: `(?:${patterns.join('|')})`, texts: [...forms.keys()], length: pieces.join('').length };
    })
    .sort((a, b) => b.length - a.length);
}

/** Each word of a query, as its runs of letters and of digits. */
function piecesIn(query: string): string[][] {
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
  return sought;
}

/** Punctuation may stand between these, since people leave it out: `tshirt` finds `T-shirt`. */
function partsOf(piece: string, hasManyDigits: boolean): string[] {
  const isWhole = /^\p{N}/u.test(piece) ? !hasManyDigits : isUnspaced(piece);
  return isWhole ? [piece] : [...piece];
}
