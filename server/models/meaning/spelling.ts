import { fold, isUnspaced, words } from '../../platform/text/words.js';

/** A text's runs of three letters, hashed and in order. They match through typos, endings and compounds, in any script. */
export type Spelling = Int32Array;

export function spellingOf(text: string): Spelling {
  const runs = new Set<number>();
  // One order number is as good as another.
  for (const word of words(text.replace(/\d/g, '0'))) {
    const padded = ` ${fold(word)} `;
    const length = isUnspaced(word) ? 1 : 3;
    runs.add(hashOf(padded, 0, padded.length));
    for (let at = 0; at + length <= padded.length; at++) {
      if (length > 1 || padded[at] !== ' ') runs.add(hashOf(padded, at, at + length));
    }
  }
  return Int32Array.from(runs).sort();
}

/** The cosine of two spellings, from 0 to 1. */
export function likeness(a: Spelling, b: Spelling): number {
  let shared = 0;
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    const difference = (a[i] ?? 0) - (b[j] ?? 0);
    if (difference === 0) shared++;
    if (difference <= 0) i++;
    if (difference >= 0) j++;
  }
  return shared && shared / Math.sqrt(a.length * b.length);
}

/** FNV-1a. */
function hashOf(text: string, start: number, end: number): number {
  let hash = 0x811c9dc5;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash;
}
