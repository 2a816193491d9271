import { searchText } from '../chunker.js';
import { Pacer } from '../pacer.js';
import { batches, type Collections } from '../store/records.js';
import { type ChunkText, type Reader, VectorStore } from '../store/vector-store.js';
import { type Best, chunkKey } from './best.js';
import type { IndexedDocument } from './segment.js';
import type { ShelfIndex } from './shelf-index.js';

/** Below this cosine, texts are unrelated under any model. */
const MIN_SIMILARITY = 0.2;
const BYTES_PER_DOCUMENT = 400;

/** A document's vectors at one byte a dimension. A scale turns a row into a unit vector; 0 marks a missing row. */
interface Rows {
  values: Int8Array;
  scales: Float32Array;
}

/** One shelf's vectors for one reader, model and number of dimensions. Vectors of any other kind never enter it. */
export class VectorIndex {
  readonly #collections: Collections;
  readonly #store: VectorStore;
  readonly #dimensions: number;
  readonly #rows = new Map<IndexedDocument, Rows>();
  readonly #incomplete = new Set<IndexedDocument>();
  #chunks = 0;
  #followed: { shelf: WeakRef<ShelfIndex>; generation: number } | undefined;
  #loading: Promise<void> | undefined;

  constructor(collections: Collections, dimensions: number) {
    this.#collections = collections;
    this.#store = new VectorStore(collections);
    this.#dimensions = dimensions;
  }

  get bytes(): number {
    return this.#chunks * (this.#dimensions + 4) + this.#rows.size * BYTES_PER_DOCUMENT;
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
      for await (const texts of this.#lackingTexts(lacking)) await this.#store.embed(reader, texts, signal);
      await this.#read(lacking, reader);
    }
  }

  async rank(query: number[], isVisible: (document: IndexedDocument) => boolean, best: Best): Promise<void> {
    const length = Math.hypot(...query) || 1;
    const unit = Float32Array.from(query, (value) => value / length);
    const pacer = new Pacer();
    let compared = 0;
    for (const [document, { values, scales }] of this.#rows) {
      if (!isVisible(document)) continue;
      for (let position = 0; position < scales.length; position++) {
        const score = dot(unit, values, position * unit.length) * (scales[position] ?? 0);
        if (score >= MIN_SIMILARITY && score >= best.floor) best.offer({ document, position, score });
        if (++compared % 1024 === 0 && pacer.due) await pacer.pause();
      }
    }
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
        this.#rows.set(document, {
          values: new Int8Array(chunks * this.#dimensions),
          scales: new Float32Array(chunks),
        });
        this.#incomplete.add(document);
        this.#chunks += chunks;
      }
      await this.#read(batch, reader);
    }
    this.#followed = { shelf: new WeakRef(shelf), generation };
  }

  async #read(documents: IndexedDocument[], reader: Reader): Promise<void> {
    if (documents.length === 0) return;
    const byVersion = new Map(documents.map((document) => [document.version, this.#rows.get(document)]));
    for await (const { version, position, vector } of this.#store.read(reader, [...byVersion.keys()])) {
      const rows = byVersion.get(version);
      if (rows && vector.length === this.#dimensions) setRow(rows, position, vector);
    }
    for (const document of documents) {
      if (!this.#rows.get(document)?.scales.includes(0)) this.#incomplete.delete(document);
    }
  }

  async *#lackingTexts(documents: IndexedDocument[]): AsyncGenerator<ChunkText[]> {
    const titles = new Map(documents.map(({ version, title }) => [version, title]));
    const keys = documents.flatMap((document) =>
      [...(this.#rows.get(document)?.scales ?? [])].flatMap((scale, position) =>
        scale === 0 ? [chunkKey(document.version, position)] : [],
      ),
    );
    for (const batch of batches(keys, 256)) {
      const chunks = await this.#collections.chunks.find({ _id: { $in: batch } }).toArray();
      yield chunks.map((chunk) => ({ ...chunk, text: searchText(titles.get(chunk.version) ?? '', chunk) }));
    }
  }
}

function setRow({ values, scales }: Rows, position: number, vector: Float32Array): void {
  let largest = 0;
  for (const value of vector) largest = Math.max(largest, Math.abs(value));
  let squares = 0;
  for (let at = 0; at < vector.length; at++) {
    const rounded = Math.round(((vector[at] ?? 0) / (largest || 1)) * 127);
    values[position * vector.length + at] = rounded;
    squares += rounded * rounded;
  }
  scales[position] = 1 / Math.sqrt(squares || 1);
}

// Four sums let the processor overlap the additions.
function dot(query: Float32Array, values: Int8Array, start: number): number {
  const { length } = query;
  let a = 0;
  let b = 0;
  let c = 0;
  let d = 0;
  let at = 0;
  for (; at + 3 < length; at += 4) {
    a += (query[at] ?? 0) * (values[start + at] ?? 0);
    b += (query[at + 1] ?? 0) * (values[start + at + 1] ?? 0);
    c += (query[at + 2] ?? 0) * (values[start + at + 2] ?? 0);
    d += (query[at + 3] ?? 0) * (values[start + at + 3] ?? 0);
  }
  for (; at < length; at++) a += (query[at] ?? 0) * (values[start + at] ?? 0);
  return a + b + c + d;
}
