import { searchText } from '../chunker.js';
import { Pacer } from '../pacer.js';
import { batches, type Collections } from '../store/records.js';
import { type ChunkText, type Reader, readVectors, storeVectors } from '../store/vector-store.js';
import { type Best, chunkKey } from './best.js';
import type { IndexedDocument } from './segment.js';
import type { ShelfIndex } from './shelf-index.js';
import { centreOf, VectorRows } from './vector-rows.js';

/** Below this cosine, texts are unrelated under any model. */
const MIN_SIMILARITY = 0.2;
const BYTES_PER_DOCUMENT = 600;
/** Up to this many chunks are all compared in full. Of more, this many are picked by their sketches first. */
const SHORTLIST = 2000;

/** One shelf's vectors for one reader, model and number of dimensions. Vectors of any other kind never enter it. */
export class VectorIndex {
  readonly #collections: Collections;
  readonly #dimensions: number;
  readonly #rows = new Map<IndexedDocument, VectorRows>();
  readonly #incomplete = new Set<IndexedDocument>();
  #chunks = 0;
  #centre: Float32Array | undefined;
  #followed: { shelf: WeakRef<ShelfIndex>; generation: number } | undefined;
  #loading: Promise<void> | undefined;

  constructor(collections: Collections, dimensions: number) {
    this.#collections = collections;
    this.#dimensions = dimensions;
  }

  get bytes(): number {
    return Math.ceil(this.#chunks * (this.#dimensions * 1.125 + 4)) + this.#rows.size * BYTES_PER_DOCUMENT;
  }

  get isComplete(): boolean {
    return this.#incomplete.size === 0;
  }

  /** Loads the stored vectors of the documents that `shelf` has now. */
  async follow(shelf: ShelfIndex, reader: Reader): Promise<void> {
    const wanted = shelf.generation;
    while (this.#followed?.shelf.deref() !== shelf || this.#followed.generation < wanted) {
      this.#loading ??= this.#catchUp(shelf, reader).finally(() => {
        this.#loading = undefined;
      });
      await this.#loading;
    }
  }

  /** Embeds the chunks that have no vector of this kind. */
  async fill(reader: Reader, signal: AbortSignal): Promise<void> {
    // Each process takes its own order and looks again before it pays, so that several share the work.
    const groups = [...batches([...this.#incomplete], 32)].sort(() => Math.random() - 0.5);
    for (const group of groups) {
      signal.throwIfAborted();
      await this.#read(group, reader);
      const lacking = group.filter((document) => this.#incomplete.has(document));
      for await (const texts of this.#lackingTexts(lacking))
        await storeVectors(this.#collections, reader, texts, signal);
      await this.#read(lacking, reader);
    }
  }

  async rank(vector: number[], isVisible: (document: IndexedDocument) => boolean, best: Best): Promise<void> {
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
        if (score >= MIN_SIMILARITY && score >= best.floor) best.offer({ document, position, score });
        if (pacer.due) await pacer.pause();
      }
    }
  }

  /** How far each row's sketch is from the query's, and the distance within which the nearest `SHORTLIST` lie. */
  async #shortlist(
    query: VectorRows,
    visible: [IndexedDocument, VectorRows][],
    pacer: Pacer,
  ): Promise<{ distances: Uint16Array; furthest: number } | undefined> {
    const total = visible.reduce((sum, [, rows]) => sum + rows.count, 0);
    if (total <= SHORTLIST) return undefined;
    this.#centre ??= centreOf([...this.#rows.values()], this.#dimensions, SHORTLIST);
    const centre = this.#centre;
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

  async #catchUp(shelf: ShelfIndex, reader: Reader): Promise<void> {
    const { generation } = shelf;
    const current = new Set(shelf.documents.values());
    for (const document of this.#rows.keys()) {
      if (current.has(document)) continue;
      this.#rows.delete(document);
      this.#incomplete.delete(document);
      this.#chunks -= document.chunks;
    }
    const added = [...current].filter((document) => !this.#rows.has(document));
    for (const batch of batches(added, 500)) {
      for (const document of batch) {
        const { chunks } = document;
        this.#rows.set(document, new VectorRows(chunks, this.#dimensions));
        this.#incomplete.add(document);
        this.#chunks += chunks;
      }
      await this.#read(batch, reader);
    }
    this.#followed = { shelf: new WeakRef(shelf), generation };
  }

  async #read(documents: IndexedDocument[], reader: Reader): Promise<void> {
    if (documents.length === 0) return;
    const pacer = new Pacer();
    const byVersion = new Map(documents.map((document) => [document.version, this.#rows.get(document)]));
    for await (const { version, position, vector } of readVectors(this.#collections, reader, [...byVersion.keys()])) {
      if (vector.length === this.#dimensions) byVersion.get(version)?.set(position, vector);
      if (pacer.due) await pacer.pause();
    }
    for (const document of documents) {
      if (!this.#rows.get(document)?.missing().length) this.#incomplete.delete(document);
    }
  }

  async *#lackingTexts(documents: IndexedDocument[]): AsyncGenerator<ChunkText[]> {
    const titles = new Map(documents.map(({ version, title }) => [version, title]));
    const keys = documents.flatMap((document) =>
      (this.#rows.get(document)?.missing() ?? []).map((position) => chunkKey(document.version, position)),
    );
    for (const batch of batches(keys, 256)) {
      const chunks = await this.#collections.chunks.find({ _id: { $in: batch } }).toArray();
      yield chunks.map((chunk) => ({ ...chunk, text: searchText(titles.get(chunk.version) ?? '', chunk) }));
    }
  }
}
