import { CommonWords } from '../../../knowledge/search/common-words.js';
import { spellingOf } from '../../../models/meaning/spelling.js';
import { fold, words } from '../../../platform/text/words.js';

/** The mean likeness to a group's questions at which another joins them. `npm run bench:gaps` measures these. */
export const JOINS = { meaning: 0.5, words: 0.35 };

const WORD_DIMENSIONS = 1024;
let common: CommonWords | undefined;

/** A question's telling words and their runs of letters, hashed into a vector of length 1. It needs no model. */
export function wordVector(text: string): Float32Array {
  common ??= new CommonWords();
  const all = words(text).map(fold);
  const isCommon = common.in(all);
  const telling = all.filter((word) => !isCommon(word));
  const vector = new Float32Array(WORD_DIMENSIONS);
  for (const word of new Set(telling.length > 0 ? telling : all)) {
    const runs = spellingOf(word);
    for (const run of runs) {
      // The sign makes the runs that share a place cancel out, on average.
      const place = run % WORD_DIMENSIONS;
      vector[place] = (vector[place] ?? 0) + (run & WORD_DIMENSIONS ? 1 : -1);
    }
  }
  return unit(vector);
}

export function unit(vector: Float32Array | Int8Array): Float32Array {
  const length = Math.sqrt(dot(vector, vector)) || 1;
  return new Float32Array(vector).map((value) => value / length);
}

function dot(one: ArrayLike<number>, other: ArrayLike<number>): number {
  let sum = 0;
  for (let at = 0; at < one.length; at++) sum += (one[at] ?? 0) * (other[at] ?? 0);
  return sum;
}

/**
 * Groups that take questions one at a time, so a gap keeps its id and nothing is grouped twice. A question is compared with
 * a group's mean, and not its nearest member, or a chain of near questions would join unrelated ones.
 */
export class Groups {
  readonly #joins: number;
  readonly #groups = new Map<string, { sum: Float32Array; size: number }>();

  constructor(joins: number) {
    this.#joins = joins;
  }

  add(id: string, vector: Float32Array): void {
    const group = this.#groups.get(id) ?? { sum: new Float32Array(vector.length), size: 0 };
    for (let at = 0; at < vector.length; at++) group.sum[at] = (group.sum[at] ?? 0) + (vector[at] ?? 0);
    group.size++;
    this.#groups.set(id, group);
  }

  /** The group that this question belongs to, if any. */
  nearest(vector: Float32Array): string | undefined {
    const places = Uint16Array.from(vector.keys()).filter((at) => vector[at] !== 0);
    let best: { id?: string; likeness: number } = { likeness: this.#joins };
    for (const [id, { sum, size }] of this.#groups) {
      let total = 0;
      for (let index = 0; index < places.length; index++) {
        const at = places[index] ?? 0;
        total += (vector[at] ?? 0) * (sum[at] ?? 0);
      }
      if (total / size >= best.likeness) best = { id, likeness: total / size };
    }
    return best.id;
  }
}

/** The items in order of their likeness to all the others. */
export function byTypicality<Item>(items: Item[], vectorOf: (item: Item) => Float32Array): Item[] {
  const read = items.map((item) => ({ item, vector: vectorOf(item) }));
  const sum = new Float32Array(Math.max(0, ...read.map(({ vector }) => vector.length)));
  for (const { vector } of read)
    for (let at = 0; at < vector.length; at++) sum[at] = (sum[at] ?? 0) + (vector[at] ?? 0);
  return read
    .map(({ item, vector }) => ({ item, likeness: dot(vector, sum) }))
    .sort((a, b) => b.likeness - a.likeness)
    .map(({ item }) => item);
}
