import { fold, isUnspaced, words } from '../../platform/text/words.js';

/** A text's runs of three letters, hashed to 16 bits. They match through typos, endings and compounds, in any script. */
export type Spelling = Uint16Array;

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
  return Uint16Array.from(runs);
}

/** One spelling is compared with many in a row, so its runs stay marked in a table until another takes its place. */
const marks = new Uint8Array(1 << 16);
let marked: Spelling = new Uint16Array();

/** The cosine of two spellings, from 0 to 1. */
export function likeness(one: Spelling, other: Spelling): number {
  if (marked !== one) {
    for (const run of marked) marks[run] = 0;
    for (const run of one) marks[run] = 1;
    marked = one;
  }
  let shared = 0;
  for (let index = 0; index < other.length; index++) shared += marks[other[index] ?? 0] ?? 0;
  return shared && shared / Math.sqrt(one.length * other.length);
}

/** FNV-1a. */
function hashOf(text: string, start: number, end: number): number {
  let hash = 0x811c9dc5;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return (hash ^ (hash >>> 16)) & 0xffff;
}
