import { Pacer } from '../../pacer.js';
import { Best, type Candidate } from '../../search/best.js';
import { changesSince } from '../../store/changes.js';
import { batches, type Collections, type ShelfState } from '../../store/records.js';
import { readVectors, type VectorKind } from '../../store/vector-store.js';
import type { IndexedDocument } from './segment.js';
import type { ShelfIndex } from './shelf-index.js';
import { centreOf, VectorRows } from './vector-rows.js';

const BYTES_PER_DOCUMENT = 600;
/** Up to this many chunks are all compared in full. Of more, this many are picked by their sketches first. */
const SHORTLIST = 2000;

/** One shelf's vectors of one kind. */
export class VectorIndex {
  /** On the clock of `performance.now`. */
  readonly madeAt = performance.now();
  readonly #collections: Collections;
  readonly #closing: AbortSignal;
  readonly #kind: VectorKind;
  readonly #dimensions: number;
  readonly #rows = new Map<IndexedDocument, VectorRows>();
  readonly #incomplete = new Set<IndexedDocument>();
  #chunks = 0;
  #centre: Float32Array | undefined;
  #followed: { shelf: WeakRef<ShelfIndex>; generation: number } | undefined;
  #revision = 0;
  #loading: Promise<void> | undefined;

  constructor(collections: Collections, kind: VectorKind, closing: AbortSignal) {
    this.#closing = closing;
    this.#collections = collections;
    this.#kind = kind;
    this.#dimensions = kind.dimensions;
  }

  get bytes(): number {
    return Math.ceil(this.#chunks * (this.#dimensions * 1.125 + 4)) + this.#rows.size * BYTES_PER_DOCUMENT;
  }

  get hasLoaded(): boolean {
    return this.#followed !== undefined;
  }

  get lacksVectors(): boolean {
    return !this.#loading && this.#incomplete.size > 0;
  }

  /** Loads the stored vectors of the documents that `shelf` has now. */
  async follow(shelf: ShelfIndex, state: ShelfState): Promise<void> {
    const wanted = shelf.generation;
    while (
      this.#followed?.shelf.deref() !== shelf ||
      this.#followed.generation < wanted ||
      this.#revision < state.revision
    ) {
      this.#loading ??= this.#catchUp(shelf, state).finally(() => {
        this.#loading = undefined;
      });
      await this.#loading;
    }
  }

  async rank(vector: number[], isVisible: (document: IndexedDocument) => boolean, limit: number): Promise<Candidate[]> {
    const best = new Best(limit);
    const query = new VectorRows(1, this.#dimensions);
    query.set(0, Float32Array.from(vector));
    const pacer = new Pacer();
    const visible: [IndexedDocument, VectorRows][] = [];
    for (const entry of this.#rows) if (isVisible(entry[0])) visible.push(entry);
    const shortlist = await this.#shortlist(query, visible, pacer);

    let row = 0;
    for (const [document, rows] of visible) {
      for (let position = 0; position < rows.count; position++) {
        if (shortlist && (shortlist.distances[row++] ?? 0) > shortlist.furthest) continue;
        const score = rows.cosine(position, query);
        if (score >= best.floor) best.offer({ document, position, score });
        if (pacer.due) await pacer.pause();
      }
    }
    return best.candidates;
  }

  /** How far each row's sketch is from the query's, and the distance within which the nearest `SHORTLIST` lie. */
  async #shortlist(
    query: VectorRows,
    visible: [IndexedDocument, VectorRows][],
    pacer: Pacer,
  ): Promise<{ distances: Uint16Array; furthest: number } | undefined> {
    const total = visible.reduce((sum, [, rows]) => sum + rows.count, 0);
    if (total <= SHORTLIST) return undefined;
    const centre = this.#findCentre();
    if (!centre) return undefined;

    const sketch = query.sketchOf(0, centre);
    const distances = new Uint16Array(total);
    const histogram = new Uint32Array(this.#dimensions + 2);
    let row = 0;
    for (const [, rows] of visible) {
      for (let position = 0; position < rows.count; position++) {
        const distance = rows.distance(position, sketch, centre);
        distances[row] = distance;
        histogram[distance] = (histogram[distance] ?? 0) + 1;
        if (++row % 512 === 0 && pacer.due) await pacer.pause();
      }
    }
    let within = 0;
    const furthest = histogram.findIndex((count) => {
      within += count;
      return within >= SHORTLIST;
    });
    return { distances, furthest: Math.min(furthest, this.#dimensions) };
  }

  #findCentre(): Float32Array | undefined {
    this.#centre ??= centreOf([...this.#rows.values()], this.#dimensions, SHORTLIST);
    return this.#centre;
  }

  async #catchUp(shelf: ShelfIndex, state: ShelfState): Promise<void> {
    const news = await changesSince(this.#collections, state, this.#revision);
    const { generation } = shelf;
    const isSame = this.#followed?.shelf.deref() === shelf && this.#followed.generation === generation;
    const added = isSame ? [] : this.#match(new Set(shelf.documents.values()));
    const announced = news?.keys?.flatMap((key) => shelf.documents.get(key) ?? []) ?? this.#incomplete;
    const lacking = [...new Set([...added, ...announced])].filter((document) => this.#incomplete.has(document));
    for (const batch of batches(lacking, 500)) {
      this.#closing.throwIfAborted();
      await this.#read(batch);
    }
    this.#followed = { shelf: new WeakRef(shelf), generation };
    this.#revision = Math.max(news?.revision ?? 0, state.revision);
  }

  /** Keeps rows for these documents alone, and returns the new ones. */
  #match(current: Set<IndexedDocument>): IndexedDocument[] {
    for (const document of this.#rows.keys()) {
      if (current.has(document)) continue;
      this.#rows.delete(document);
      this.#incomplete.delete(document);
      this.#chunks -= document.chunks;
    }
    const added = [...current].filter((document) => !this.#rows.has(document));
    for (const document of added) {
      this.#rows.set(document, new VectorRows(document.chunks, this.#dimensions));
      this.#incomplete.add(document);
      this.#chunks += document.chunks;
    }
    return added;
  }

  async #read(documents: IndexedDocument[]): Promise<void> {
    const pacer = new Pacer();
    const byVersion = new Map(documents.map((document) => [document.version, this.#rows.get(document)]));
    const from = Math.min(...[...byVersion.values()].map((rows) => rows?.firstMissing ?? 0));
    for await (const stored of readVectors(this.#collections, this.#kind, [...byVersion.keys()], from)) {
      byVersion.get(stored.version)?.set(stored.position, stored.vector);
      if (pacer.due) await pacer.pause();
    }
    // Sketched here, so that the first search does not have all of them to do.
    const centre = this.#chunks > SHORTLIST ? this.#findCentre() : undefined;
    for (const document of documents) {
      const rows = this.#rows.get(document);
      if (rows?.firstMissing !== -1) continue;
      this.#incomplete.delete(document);
      if (centre) rows.sketchUpTo(rows.count - 1, centre);
      if (pacer.due) await pacer.pause();
    }
  }
}
