import { isUnspaced } from '../../platform/text/words.js';
import { isSyllabic } from './features.js';

const SHORTEST_STEM = 4;
const LONGEST_WORD = 40;
const MAX_PLACES = 12;

/** The length that the word would have in an alphabet. A number or a code says much, however short. */
export function lettersIn(word: string): number {
  if (/\d/.test(word)) return word.length * 2;
  if (/^\p{scx=Hiragana}+$/u.test(word)) return word.length;
  if (isSyllabic(word)) return word.length * 2 + 2;
  return /\p{sc=Arabic}|\p{sc=Hebrew}/u.test(word) ? Math.floor(word.length * 1.4) : word.length;
}

/** What to look for in `foldedText` to find a word or its kin. A space stands for the edge of a word. */
export function formsOf(word: string): string[] {
  if (isUnspaced(word)) return [word];
  if (/\d/.test(word) || word.length > LONGEST_WORD) return [` ${word} `];
  if (isSyllabic(word)) return [word.length < 2 ? ` ${word}` : word.slice(0, Math.max(2, word.length - 2))];
  if (word.length < SHORTEST_STEM) return lettersIn(word) < SHORTEST_STEM ? [` ${word} `, ` ${word}s `] : [word];

  const stem = word.slice(0, Math.max(SHORTEST_STEM, Math.ceil(word.length * 0.7)));
  const forms = lettersIn(stem) > SHORTEST_STEM ? [stem] : [` ${stem}`, ...(word === stem ? [] : [word])];
  if (word.length === SHORTEST_STEM && word.endsWith('s')) forms.push(` ${word.slice(0, -1)} `);
  // The word may be a compound, or carry affixes, where the text has a part of it alone.
  for (let length = SHORTEST_STEM; length < word.length; length++) {
    if (length < stem.length) forms.push(` ${word.slice(0, length)} `);
    if (lettersIn(word.slice(-length)) > SHORTEST_STEM) forms.push(` ${word.slice(-length)} `);
  }
  return forms;
}

export function placesOf(forms: string[], text: string): number[] {
  const places: number[] = [];
  for (const form of forms) {
    for (let at = text.indexOf(form); at >= 0 && places.length < MAX_PLACES; at = text.indexOf(form, at + 1)) {
      places.push(at);
    }
  }
  return places;
}
