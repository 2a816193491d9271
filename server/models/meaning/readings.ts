import { roughlyNearest } from './signs.js';
import { likeness, type Spelling } from './spelling.js';

/** A text, as it is compared. With no vector, only its spelling counts. */
export interface Sample {
  spelling: Spelling;
  vector?: Float32Array;
}

export interface Example<Item> extends Sample {
  /** Absent for an example that stands for no item. It takes its share of a text's score all the same. */
  item?: Item;
}

export interface Reading<Item> {
  item: Item;
  /** About 1 for a text that is one of the item's examples, and about 0 for one that they do not explain. */
  score: number;
  /** The similarity of the item's nearest example, up to 1. */
  nearness: number;
}

/** How a text is compared with examples. Scores of one lens do not compare with another's. */
export interface Lens {
  /** Time grows with the square of it. */
  neighbours: number;
  /** How much more a near example counts than a far one. */
  steepness: number;
  spellingShare: number;
}

/** For examples that lie far apart, and where time is short. */
export const BROAD: Lens = { neighbours: 24, steepness: 2, spellingShare: 0.2 };
/** For many examples. Rivals then share a subject and its words, and differ in a detail. */
export const FINE: Lens = { neighbours: 64, steepness: 3, spellingShare: 0.1 };

/** So many times the neighbours are found roughly, and the neighbours among those. */
const ROUGHLY = 5;
/** How far an example may be doubted. It also keeps two equal examples from making the system singular. */
const RIDGE = 0.1;

/**
 * What a text may mean, the likeliest first, by kernel ridge regression on its nearest examples. That discounts what
 * rival examples share, which a vote of neighbours cannot. Nothing is trained, so an example can come or go at any time.
 */
export function readingsOf<Item>(sample: Sample, examples: Example<Item>[], lens = BROAD): Reading<Item>[] {
  const near = nearestTo(sample, examples, lens.neighbours);
  // With no vector, the examples too are compared by spelling alone.
  const peers = sample.vector ? near : near.map(({ spelling }) => ({ spelling }));
  const matrix = peers.map((a, row) => peers.slice(0, row + 1).map((b) => (a === b ? 1 + RIDGE : kernel(a, b, lens))));
  const weights = solve(
    matrix,
    near.map((example) => kernel(sample, example, lens)),
  );
  const readings = new Map<Item, Reading<Item>>();
  for (const [index, example] of near.entries()) {
    const { item } = example;
    if (item === undefined) continue;
    const reading = readings.get(item) ?? { item, score: 0, nearness: 0 };
    reading.score += weights[index] ?? 0;
    reading.nearness = Math.max(reading.nearness, similarity(sample, example));
    readings.set(item, reading);
  }
  return [...readings.values()].sort((a, b) => b.score - a.score);
}

export function similarity(a: Sample, b: Sample, share = BROAD.spellingShare): number {
  const spelt = likeness(a.spelling, b.spelling);
  return a.vector && b.vector ? share * spelt + (1 - share) * dot(a.vector, b.vector) : spelt;
}

function nearestTo<Item>({ vector, spelling }: Sample, examples: Example<Item>[], count: number): Example<Item>[] {
  if (examples.length <= count) return examples;
  const best: { example: Example<Item>; value: number }[] = [];
  for (const example of vector ? roughlyNearest(vector, examples, ROUGHLY * count) : examples) {
    const value = vector && example.vector ? dot(vector, example.vector) : likeness(spelling, example.spelling);
    if (value <= (best[count - 1]?.value ?? Number.NEGATIVE_INFINITY)) continue;
    best.splice(best.findLastIndex((other) => other.value >= value) + 1, 0, { example, value });
    best.length = Math.min(best.length, count);
  }
  return best.map(({ example }) => example);
}

function kernel(a: Sample, b: Sample, { steepness, spellingShare }: Lens): number {
  return Math.expm1(steepness * similarity(a, b, spellingShare)) / Math.expm1(steepness);
}

function dot(a: Float32Array, b: Float32Array): number {
  // Two sums, so that each addition need not wait for the one before it.
  let even = 0;
  let odd = 0;
  for (let index = 0; index < a.length; index += 2) {
    even += (a[index] ?? 0) * (b[index] ?? 0);
    odd += (a[index + 1] ?? 0) * (b[index + 1] ?? 0);
  }
  return even + odd;
}

/** Solves a positive definite system, given as its lower triangle, by Cholesky's method. It overwrites both arguments. */
function solve(lower: number[][], values: number[]): number[] {
  const less = (value = 0, a: number[], b: number[], count: number): number => {
    let rest = value;
    for (let index = 0; index < count; index++) rest -= (a[index] ?? 0) * (b[index] ?? 0);
    return rest;
  };
  for (const [i, row] of lower.entries()) {
    for (let j = 0; j < i; j++) row[j] = less(row[j], row, lower[j] ?? [], j) / (lower[j]?.[j] ?? 1);
    row[i] = Math.sqrt(Math.max(less(row[i], row, row, i), RIDGE));
    values[i] = less(values[i], row, values, i) / (row[i] ?? 1);
  }
  for (let i = lower.length - 1; i >= 0; i--) {
    const value = (values[i] ?? 0) / (lower[i]?.[i] ?? 1);
    values[i] = value;
    for (let j = 0; j < i; j++) values[j] = (values[j] ?? 0) - value * (lower[i]?.[j] ?? 0);
  }
  return values;
}
