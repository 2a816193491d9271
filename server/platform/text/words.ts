const UNSPACED = '\\p{scx=Han}\\p{scx=Hiragana}\\p{scx=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}';
const HAS_UNSPACED = new RegExp(`[${UNSPACED}]`, 'u');
const UNSPACED_RUN = new RegExp(`[${UNSPACED}]+`, 'gu');
const BETWEEN_WORDS = /[^\p{L}\p{N}\p{M}]+/gu;
// Intl.Segmenter takes time quadratic in its input's length, so it is given short runs, and only where it is needed.
const RUN = /[\p{L}\p{N}][\p{L}\p{N}\p{M}]{0,255}/gu;
const NOT_ASCII = /[^\0-\x7f]/;
/** Soft hyphens, joiners, variation selectors and the Arabic tatweel sit inside words and mean nothing to a search. */
const INVISIBLE = /\u00ad|\u200c|\u200d|\u2060|\u0640|[\ufe00-\ufe0f]/g;
/** Accents, and the optional vowel points of Hebrew and Arabic. The marks of Indic scripts and Thai are letters. */
const ACCENTS = /[\u0300-\u036f]|[\u0591-\u05c7]|[\u064b-\u065f]|\u0670|\u093c/g;
const VARIANT = /[ßæœøđðłıςىیکة\u0660-\u0669\u06f0-\u06f9\u0966-\u096f\u0e50-\u0e59]/g;
const LETTER_VARIANTS: Readonly<Record<string, string>> = {
  ß: 'ss',
  æ: 'ae',
  œ: 'oe',
  ø: 'o',
  đ: 'd',
  ð: 'd',
  ł: 'l',
  ı: 'i',
  ς: 'σ',
  ى: 'ي',
  ی: 'ي',
  ک: 'ك',
  ة: 'ه',
};
const DEVANAGARI_ZERO = 0x966;

const segmenter = new Intl.Segmenter('und', { granularity: 'word' });

/** The words of a text in any script, in lower case, with their accents. */
export function words(text: string): string[] {
  if (!NOT_ASCII.test(text)) return text.toLowerCase().match(/[a-z0-9]{1,256}/g) ?? [];
  const found: string[] = [];
  const plain = lowerCase(text);
  if (!isUnspaced(plain)) return plain.match(RUN) ?? [];
  for (const run of plain.match(RUN) ?? []) {
    if (!isUnspaced(run)) found.push(run);
    else for (const { segment } of segmenter.segment(run)) found.push(segment);
  }
  return found;
}

/** The text folded, with a space around each word or unspaced run and nothing else between. Far cheaper than `words`. */
export function foldedText(text: string): string {
  return ` ${fold(lowerCase(text)).replace(UNSPACED_RUN, ' $& ')} `.replace(BETWEEN_WORDS, ' ');
}

export function lowerCase(text: string): string {
  // NFKC splits the Thai and Lao vowel "am" in two, which the segmenter's dictionaries do not know.
  return text
    .replace(INVISIBLE, '')
    .normalize('NFKC')
    .replaceAll('\u0e4d\u0e32', '\u0e33')
    .replaceAll('\u0ecd\u0eb2', '\u0eb3')
    .replaceAll('İ', 'i')
    .toLowerCase();
}

/** Whether the word is in a script that is written without spaces. */
export function isUnspaced(word: string): boolean {
  return HAS_UNSPACED.test(word);
}

/** A lower-case word without the differences that people leave out when they type: `größe` becomes `grosse`. */
export function fold(word: string): string {
  if (!NOT_ASCII.test(word)) return word;
  return word.normalize('NFD').replace(ACCENTS, '').normalize('NFC').replace(VARIANT, plainForm);
}

function plainForm(character: string): string {
  const code = character.charCodeAt(0);
  const isDevanagari = code >= DEVANAGARI_ZERO && code < DEVANAGARI_ZERO + 10;
  return LETTER_VARIANTS[character] ?? String(isDevanagari ? code - DEVANAGARI_ZERO : code % 16);
}
