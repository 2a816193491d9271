import { words } from '../../text/words.js';
import { emitFeatures } from './features.js';

/** Small enough that building one holds the event loop for a few milliseconds. */
export const SEGMENT_CHUNKS = 1024;
const MAX_FREQUENCY = 255;

/** One version of a document, as much of it as is kept in memory. */
export interface IndexedDocument {
  id: string;
  version: string;
  title: string;
  url?: string;
  chunks: number;
  /** Milliseconds since 1970. */
  expiresAt?: number;
  /** False until the version is loaded whole, and again once it is replaced, deleted or expired. */
  current: boolean;
}

export interface IndexedChunk {
  document: IndexedDocument;
  position: number;
  /** In words. */
  length: number;
}

/** An inverted index of up to `SEGMENT_CHUNKS` chunks, at three bytes a posting. It never changes. */
export interface Segment {
  chunks: IndexedChunk[];
  /** Sorted. The postings of `features[i]` run from `starts[i]` to `starts[i + 1]`. */
  features: Int32Array;
  starts: Uint32Array;
  /** Indexes into `chunks`. */
  slots: Uint16Array;
  frequencies: Uint8Array;
}

/** A segment without the chunks that were replaced, have expired or are hidden from this search. */
export interface SegmentView {
  segment: Segment;
  visible: Uint8Array;
  count: number;
  totalLength: number;
}

export function viewOf(segment: Segment, isVisible: (document: IndexedDocument) => boolean): SegmentView {
  const view = { segment, visible: new Uint8Array(segment.chunks.length), count: 0, totalLength: 0 };
  segment.chunks.forEach(({ document, length }, slot) => {
    if (!isVisible(document)) return;
    view.visible[slot] = 1;
    view.count += 1;
    view.totalLength += length;
  });
  return view;
}

export function postingsOf({ features, starts }: Segment, feature: number): [start: number, end: number] {
  let low = 0;
  let high = features.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((features[middle] ?? 0) < feature) low = middle + 1;
    else high = middle;
  }
  return features[low] === feature ? [starts[low] ?? 0, starts[low + 1] ?? 0] : [0, 0];
}

export function bytesOf({ chunks, features, slots }: Segment): number {
  return chunks.length * 64 + features.length * 8 + slots.length * 3;
}

export class SegmentBuilder {
  readonly #chunks: IndexedChunk[] = [];
  /** Each posting is its slot times 256, plus its frequency. */
  readonly #postings = new Map<number, number[]>();

  get size(): number {
    return this.#chunks.length;
  }

  add(document: IndexedDocument, position: number, text: string): void {
    const found = words(text);
    const slot = this.#chunks.push({ document, position, length: found.length }) - 1;
    emitFeatures(found, (feature) => {
      const list = this.#listOf(feature);
      const last = list.length > 0 ? (list[list.length - 1] ?? -1) : -1;
      if (last >> 8 !== slot) list.push((slot << 8) | 1);
      else if ((last & 255) < MAX_FREQUENCY) list[list.length - 1] = last + 1;
    });
  }

  /** Copies the visible chunks of another segment. */
  absorb({ segment, visible }: SegmentView): void {
    const moved = segment.chunks.map((chunk, slot) => (visible[slot] ? this.#chunks.push(chunk) - 1 : -1));
    segment.features.forEach((feature, index) => {
      for (let at = segment.starts[index] ?? 0; at < (segment.starts[index + 1] ?? 0); at++) {
        const slot = moved[segment.slots[at] ?? 0] ?? -1;
        if (slot >= 0) this.#listOf(feature).push((slot << 8) | (segment.frequencies[at] ?? 0));
      }
    });
  }

  finish(): Segment {
    const features = Int32Array.from(this.#postings.keys()).sort();
    let total = 0;
    for (const list of this.#postings.values()) total += list.length;
    const starts = new Uint32Array(features.length + 1);
    const slots = new Uint16Array(total);
    const frequencies = new Uint8Array(total);
    let at = 0;
    features.forEach((feature, index) => {
      for (const posting of this.#listOf(feature)) {
        slots[at] = posting >> 8;
        frequencies[at++] = posting & 255;
      }
      starts[index + 1] = at;
    });
    return { chunks: this.#chunks, features, starts, slots, frequencies };
  }

  #listOf(feature: number): number[] {
    let list = this.#postings.get(feature);
    if (!list) {
      list = [];
      this.#postings.set(feature, list);
    }
    return list;
  }
}
