import { distance } from 'fastest-levenshtein';

const WORD = /\b[a-z]{5,24}\b/gi;

/**
 * `query` with each word that `isKnown` rejects put right, where one of `candidates` is one slip away. The
 * embedding model cuts a misspelt word into pieces that mean something else.
 */
export function respell(query: string, candidates: () => string[], isKnown: (word: string) => boolean): string {
  let spellings: string[] | undefined;
  return query.replace(WORD, (written) => {
    const word = written.toLowerCase();
    if (isKnown(word)) return written;
    spellings ??= candidates();
    return spellings.find((spelling) => isSlip(word, spelling)) ?? written;
  });
}

/** One letter wrong, missing or extra, or two swapped. People seldom miss the first. */
function isSlip(word: string, spelling: string): boolean {
  if (word[0] !== spelling[0] || Math.abs(word.length - spelling.length) > 1 || /\d/.test(spelling)) return false;
  const at = [...word].findIndex((letter, index) => letter !== spelling[index]);
  const swapped = word.slice(0, at) + word.charAt(at + 1) + word.charAt(at) + word.slice(at + 2);
  return swapped === spelling || distance(word, spelling) === 1;
}
