import * as stopword from 'stopword';
import { words } from './words.js';

const { eng, dan, deu, fin, fra, hun, ind, ita, nld, nob, pol, por, ron, spa, swe, tur, vie, ces } = stopword;
/** With the common words that the list leaves out and other languages' lists have. */
const ENGLISH = new Set([
  ...eng,
  ...'am been does had his its just man may no not now once one per plus so son till us via when why will'.split(' '),
  // As people type in a chat.
  ...'ur im ive dont cant wont didnt doesnt isnt hasnt whats wheres hows pls plz thx wanna'.split(' '),
]);
/** Common words of another language that an English message is as likely to have, as in "store hours". They tell nothing. */
const SHARED = new Set(
  'alt bin bra car care dock dog door end face far fire hat hit ill kit men mint pan pot pro sale sent store sub tag ten tied want zero'.split(
    ' ',
  ),
);
const OTHERS = [dan, deu, fin, fra, hun, ind, ita, nld, nob, pol, por, ron, spa, swe, tur, vie, ces].map(
  (list) => new Set(list.filter((word) => word.length > 1 && !ENGLISH.has(word) && !SHARED.has(word))),
);

/** False when the script or the common words are another language's. A few words with no such sign may be English. */
export function mayBeEnglish(text: string): boolean {
  const all = words(text).filter((word) => /\p{L}/u.test(word));
  if (all.length === 0) return true;
  const count = (isCounted: (word: string) => boolean): number => all.filter(isCounted).length;
  const english = count((word) => ENGLISH.has(word));
  const accented = count((word) => /[^a-z\d]/.test(word));
  const foreign = Math.max(...OTHERS.map((list) => count((word) => list.has(word))));
  return accented < all.length / 2 && Math.max(foreign, accented) <= english;
}
