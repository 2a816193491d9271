/** One version of a document. */
export interface FoundDocument {
  id: string;
  version: string;
  title: string;
  url?: string;
}

export interface Candidate {
  document: FoundDocument;
  position: number;
  score: number;
}

/** Keeps the best few of many chunks. Ties go by document id and position, so that every process agrees. */
export class Best {
  readonly candidates: Candidate[] = [];
  readonly #limit: number;
  /** A lower score need not be offered. */
  floor = Number.MIN_VALUE;

  constructor(limit: number) {
    this.#limit = limit;
  }

  offer(candidate: Candidate): void {
    const { candidates } = this;
    const behind = candidates.findLastIndex((other) => byScore(other, candidate) <= 0);
    candidates.splice(behind + 1, 0, candidate);
    if (candidates.length > this.#limit) candidates.pop();
    this.floor = candidates[this.#limit - 1]?.score ?? this.floor;
  }
}

export function byScore(one: Candidate, other: Candidate): number {
  if (one.score !== other.score) return other.score - one.score;
  if (one.document.id === other.document.id) return one.position - other.position;
  return one.document.id < other.document.id ? -1 : 1;
}

export function keyOf({ document, position }: Pick<Candidate, 'document' | 'position'>): string {
  return chunkKey(document.version, position);
}

export function chunkKey(version: string, position: number): string {
  return `${version}:${position}`;
}
