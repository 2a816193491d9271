import type { Candidate } from '../search/best.js';
import type { Shelf, ShelfState } from '../store/records.js';
import type { VectorKind } from '../store/vector-store.js';
import type { KeywordQuery } from './bm25.js';

/** Goes up with any change to the features that a chunk has, so that what was indexed before is indexed again. */
export const FEATURES_FORMAT = 1;

/** Finds chunks by their words and by their vectors. It is only ever a copy of what MongoDB holds. */
export interface KnowledgeIndex {
  /** The memory that it takes in this process. */
  readonly bytes: number;
  /** One view for each shelf. */
  open(shelves: ShelfInScope[]): Promise<ShelfView[]>;
  /** Starts to get ready for the first search, in the background. */
  start(): void;
  /** A hint that lets it get ready sooner. A search finds every change without it. */
  changed(shelf: Shelf): void;
  /** Drops what it keeps outside this process of a tenant that MongoDB no longer has. `sweep` makes up for a failure. */
  erased(tenant: string): Promise<void>;
  /** Starts to put right, in the background, whatever it keeps outside this process. */
  sweep(): void;
  close(): Promise<void>;
}

export interface ShelfInScope {
  state: ShelfState;
  /** The shelves whose documents take the place of this one's with the same id. They are in the same scope. */
  overriding: ShelfState[];
}

/** The chunks of one shelf that one search may see. Every index gives the same counts and the same scores. */
export interface ShelfView {
  readonly state: ShelfState;
  /** In chunks. */
  readonly size: number;
  /** Of all the chunks, in words. */
  readonly totalLength: number;
  /** The loads that it has answered without, and so may have missed chunks of. */
  readonly unfinished?: Promise<void>[];
  /** For each feature, the number of chunks that have it. */
  frequencies(features: number[]): Promise<number[]>;
  byKeywords(query: KeywordQuery, limit: number): Promise<Candidate[]>;
  byMeaning(kind: VectorKind, vector: number[], limit: number): Promise<Nearest>;
}

export interface Nearest {
  /** Scored by cosine. */
  candidates: Candidate[];
  /** Whether MongoDB has no vector of this kind for some of the shelf's chunks. */
  lacksVectors: boolean;
}
