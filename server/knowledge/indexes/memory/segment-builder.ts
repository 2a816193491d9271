import { words } from '../../../platform/text/words.js';
import { emitFeatures } from '../../search/features.js';
import { MAX_FREQUENCY } from '../bm25.js';
import {
  type IndexedChunk,
  type IndexedDocument,
  SEGMENT_CHUNKS,
  SEGMENT_FEATURES,
  type Segment,
  type SegmentView,
} from './segment.js';

const INITIAL_SIZE = 1024;

/** Collects chunks into a segment. It works in typed arrays, since a million small objects would keep the collector busy. */
export class SegmentBuilder {
  readonly #chunks: IndexedChunk[] = [];
  readonly #lengths: number[] = [];
  /** A hash table of pairs: a feature, and its number. Numbers count from 1, so 0 marks a free pair. */
  #table: Int32Array = new Int32Array(2 * INITIAL_SIZE);
  #featureCount = 0;
  /** Pairs, by a feature's number: where its latest posting is, and how many it has. */
  #tallies: Int32Array = new Int32Array(2 * INITIAL_SIZE);
  /** Pairs: a feature's number, and the slot times 256 plus the frequency. */
  #postings: Int32Array = new Int32Array(2 * INITIAL_SIZE);
  #postingsEnd = 0;
  /** Where the postings of the text that is being added begin. */
  #textStart = 0;

  get size(): number {
    return this.#chunks.length;
  }

  get isFull(): boolean {
    return this.size >= SEGMENT_CHUNKS || this.#featureCount >= SEGMENT_FEATURES;
  }

  add(document: IndexedDocument, position: number, text: string): void {
    const found = words(text);
    const slot = this.#addChunk({ document, position }, found.length);
    this.#textStart = this.#postingsEnd;
    emitFeatures(found, (feature) => this.#count(this.#numberOf(feature), slot));
  }

  /** Copies the visible chunks of another segment. */
  absorb({ segment, visible }: SegmentView): void {
    const { chunks, lengths, features, starts, slots, frequencies } = segment;
    const moved = chunks.map((chunk, slot) => (visible[slot] ? this.#addChunk(chunk, lengths[slot] ?? 0) : -1));
    features.forEach((feature, index) => {
      for (let at = starts[index] ?? 0; at < (starts[index + 1] ?? 0); at++) {
        const slot = moved[slots[at] ?? 0] ?? -1;
        if (slot >= 0) this.#post(this.#numberOf(feature), slot, frequencies[at] ?? 0);
      }
    });
  }

  finish(): Segment {
    const table = this.#table;
    const postings = this.#postings;
    const features = new Int32Array(this.#featureCount);
    for (let pair = 0, next = 0; pair < table.length; pair += 2)
      if (table[pair + 1]) features[next++] = table[pair] ?? 0;
    features.sort();

    const starts = new Uint32Array(features.length + 1);
    const cursors = new Uint32Array(features.length + 1);
    features.forEach((feature, index) => {
      const number = this.#numberOf(feature);
      cursors[number] = starts[index] ?? 0;
      starts[index + 1] = (starts[index] ?? 0) + (this.#tallies[2 * number + 1] ?? 0);
    });
    const slots = new Uint16Array(this.#postingsEnd / 2);
    const frequencies = new Uint8Array(slots.length);
    for (let at = 0; at < this.#postingsEnd; at += 2) {
      const number = postings[at] ?? 0;
      const packed = postings[at + 1] ?? 0;
      const cursor = cursors[number] ?? 0;
      slots[cursor] = packed >> 8;
      frequencies[cursor] = packed & MAX_FREQUENCY;
      cursors[number] = cursor + 1;
    }
    return { chunks: this.#chunks, lengths: Uint16Array.from(this.#lengths), features, starts, slots, frequencies };
  }

  #addChunk(chunk: IndexedChunk, length: number): number {
    this.#lengths.push(length);
    return this.#chunks.push(chunk) - 1;
  }

  #numberOf(feature: number): number {
    const table = this.#table;
    const pair = pairOf(table, feature);
    const known = table[pair + 1];
    if (known) return known;
    const number = ++this.#featureCount;
    table[pair] = feature;
    table[pair + 1] = number;
    if (2 * number === this.#tallies.length) this.#tallies = doubled(this.#tallies);
    if (4 * number > table.length) this.#growTable();
    return number;
  }

  #count(number: number, slot: number): void {
    const latest = this.#tallies[2 * number] ?? 0;
    if (latest <= this.#textStart) this.#post(number, slot, 1);
    else {
      const packed = this.#postings[latest] ?? 0;
      if ((packed & MAX_FREQUENCY) < MAX_FREQUENCY) this.#postings[latest] = packed + 1;
    }
  }

  #post(number: number, slot: number, frequency: number): void {
    if (this.#postingsEnd === this.#postings.length) this.#postings = doubled(this.#postings);
    const at = this.#postingsEnd;
    this.#postings[at] = number;
    this.#postings[at + 1] = (slot << 8) | frequency;
    this.#postingsEnd += 2;
    this.#tallies[2 * number] = at + 1;
    this.#tallies[2 * number + 1] = (this.#tallies[2 * number + 1] ?? 0) + 1;
  }

  #growTable(): void {
    const old = this.#table;
    const table = new Int32Array(2 * old.length);
    for (let from = 0; from < old.length; from += 2) {
      if (!old[from + 1]) continue;
      const to = pairOf(table, old[from] ?? 0);
      table[to] = old[from] ?? 0;
      table[to + 1] = old[from + 1] ?? 0;
    }
    this.#table = table;
  }
}

/** Where the feature is, or else where it would go. */
function pairOf(table: Int32Array, feature: number): number {
  const mask = table.length - 2;
  let pair = (feature << 1) & mask;
  while (table[pair + 1] !== 0 && table[pair] !== feature) pair = (pair + 2) & mask;
  return pair;
}

function doubled(values: Int32Array): Int32Array {
  const larger = new Int32Array(2 * values.length);
  larger.set(values);
  return larger;
}
