import { quantize } from '../quantize.js';

/**
 * One document's vectors, at a byte for each dimension. Each also has a sketch of one bit for each dimension, which says
 * on which side of a centre it lies. Sketches compare many times faster, and similar vectors have similar ones.
 */
export class VectorRows {
  readonly count: number;
  readonly #dimensions: number;
  readonly #values: Int8Array;
  /** What makes each row a unit vector. 0 marks a row that has no vector yet. */
  readonly #scales: Float32Array;
  #sketches: Int32Array | undefined;
  /** The rows before this one have their sketches. */
  #sketched = 0;

  constructor(count: number, dimensions: number) {
    this.count = count;
    this.#dimensions = dimensions;
    this.#values = new Int8Array(count * dimensions);
    this.#scales = new Float32Array(count);
  }

  set(row: number, vector: Float32Array): void {
    this.#scales[row] = 1 / (quantize(vector, this.#values, row * this.#dimensions) || 1);
    this.#sketched = Math.min(this.#sketched, row);
  }

  /** The first row that has no vector, or -1. */
  get firstMissing(): number {
    return this.#scales.indexOf(0);
  }

  /** With the first row of `query`. */
  cosine(row: number, query: VectorRows): number {
    const scale = (this.#scales[row] ?? 0) * (query.#scales[0] ?? 0);
    if (scale === 0) return 0;
    const values = this.#values;
    const other = query.#values;
    const start = row * other.length;
    let sum = 0;
    for (let at = 0; at < other.length; at++) sum = (sum + Math.imul(other[at] ?? 0, values[start + at] ?? 0)) | 0;
    return sum * scale;
  }

  /** The number of bits in which the row's sketch differs. A row with no vector is further than any other. */
  distance(row: number, sketch: Int32Array, centre: Float32Array): number {
    if (this.#scales[row] === 0) return this.#dimensions + 1;
    const { length } = sketch;
    const sketches = this.sketchUpTo(row, centre);
    let distance = 0;
    for (let at = 0; at < length; at++) distance += bitCount((sketch[at] ?? 0) ^ (sketches[row * length + at] ?? 0));
    return distance;
  }

  sketchUpTo(row: number, centre: Float32Array): Int32Array {
    const length = Math.ceil(centre.length / 32);
    this.#sketches ??= new Int32Array(this.count * length);
    for (; this.#sketched <= row; this.#sketched++)
      this.#sketches.set(this.sketchOf(this.#sketched, centre), this.#sketched * length);
    return this.#sketches;
  }

  sketchOf(row: number, centre: Float32Array): Int32Array {
    const { length } = centre;
    const sketch = new Int32Array(Math.ceil(length / 32));
    const scale = this.#scales[row] ?? 0;
    for (let at = 0; at < length; at++) {
      const isAbove = (this.#values[row * length + at] ?? 0) * scale > (centre[at] ?? 0);
      sketch[at >> 5] = (sketch[at >> 5] ?? 0) | (+isAbove << (at & 31));
    }
    return sketch;
  }

  /** Adds the row, as a unit vector, to `sum`. Returns false if it has no vector. */
  addTo(sum: Float32Array, row: number): boolean {
    const scale = this.#scales[row] ?? 0;
    if (scale === 0) return false;
    for (let at = 0; at < sum.length; at++)
      sum[at] = (sum[at] ?? 0) + (this.#values[row * sum.length + at] ?? 0) * scale;
    return true;
  }
}

/** The mean of the first `wanted` vectors, if there are that many. */
export function centreOf(documents: VectorRows[], dimensions: number, wanted: number): Float32Array | undefined {
  const sum = new Float32Array(dimensions);
  let found = 0;
  for (const rows of documents) {
    for (let row = 0; row < rows.count; row++) {
      if (rows.addTo(sum, row) && ++found === wanted) return sum.map((value) => value / wanted);
    }
  }
  return undefined;
}

function bitCount(word: number): number {
  const pairs = (word - ((word >>> 1) & 0x55555555)) | 0;
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}
