import type { FoundDocument } from '../../search/best.js';

/** Small enough that building one holds the event loop for a few milliseconds. */
export const SEGMENT_CHUNKS = 1024;
/** Chunks of Chinese, or of serial numbers, have so many features that a segment is full before it has that many. */
export const SEGMENT_FEATURES = 200_000;

/** One version of a document, as much of it as is kept in memory. */
export interface IndexedDocument extends FoundDocument {
  chunks: number;
  /** Milliseconds since 1970. */
  expiresAt?: number;
  /** The same. */
  updatedAt: number;
  /** False until the index has taken the version in, and again once it is replaced, deleted or expired. */
  current: boolean;
}

export interface IndexedChunk {
  document: IndexedDocument;
  position: number;
}

/** An inverted index of up to `SEGMENT_CHUNKS` chunks, at three bytes a posting. It never changes. */
export interface Segment {
  chunks: IndexedChunk[];
  /** Of each chunk, in words. */
  lengths: Uint16Array;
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
  segment.chunks.forEach(({ document }, slot) => {
    if (!isVisible(document)) return;
    view.visible[slot] = 1;
    view.count += 1;
    view.totalLength += segment.lengths[slot] ?? 0;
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
