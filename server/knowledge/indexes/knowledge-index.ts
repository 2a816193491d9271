import type { Candidate } from '../search/best.js';
import type { ShelfState } from '../store/records.js';
import type { VectorKind } from '../store/vector-store.js';
import type { KeywordQuery } from './bm25.js';

/** Finds chunks by their words and by their vectors. It is only ever a copy of what MongoDB holds. */
export interface KnowledgeIndex {
  /** The memory that it takes in this process. */
  readonly bytes: number;
  /** One view for each shelf. */
  open(shelves: ShelfInScope[]): Promise<ShelfView[]>;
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
