import { Pacer } from '../../pacer.js';
import { changesSince } from '../../store/changes.js';
import type { Collections, DocumentRecord, ShelfState } from '../../store/records.js';
import { buildSegments, Lacking } from './build-segments.js';
import { readSegments } from './saved-segments.js';
import {
  bytesOf,
  type IndexedDocument,
  SEGMENT_CHUNKS,
  SEGMENT_FEATURES,
  type Segment,
  type SegmentView,
  viewOf,
} from './segment.js';
import { SegmentBuilder } from './segment-builder.js';

const MAX_SMALL_SEGMENTS = 8;
const BYTES_PER_DOCUMENT = 500;

type Pointer = Pick<DocumentRecord, '_id' | 'id' | 'version' | 'title' | 'url' | 'chunks' | 'expiresAt' | 'updatedAt'>;
const POINTER_FIELDS = { id: 1, version: 1, title: 1, url: 1, chunks: 1, expiresAt: 1, updatedAt: 1 };

/** Picks, of the documents that an empty index has to load, those that `reach` need not wait for. */
export type Postpone = (documents: IndexedDocument[]) => IndexedDocument[];

/** One shelf's keyword index in memory. It is only ever a copy of what MongoDB holds. */
export class ShelfIndex {
  /** By the `_id` of each document's record. It changes together with `views`, in one step. */
  readonly documents = new Map<string, IndexedDocument>();
  /** The same documents, by their own ids. */
  readonly ids = new Set<string>();
  views: SegmentView[] = [];
  /** Goes up whenever `documents` changes. */
  generation = 0;
  /** How many chunks the documents have, loaded or not. */
  chunks = 0;
  readonly #collections: Collections;
  readonly #closing: AbortSignal;
  readonly #postpone: Postpone;
  /** The load of the postponed documents, until it has succeeded. */
  #filling: Promise<void> | undefined;
  #revision = 0;
  #nextExpiry = Number.POSITIVE_INFINITY;
  #updating: Promise<void> | undefined;

  constructor(collections: Collections, closing: AbortSignal, postpone: Postpone) {
    this.#postpone = postpone;
    this.#closing = closing;
    this.#collections = collections;
  }

  get bytes(): number {
    return this.views.reduce((sum, { segment }) => sum + bytesOf(segment), this.documents.size * BYTES_PER_DOCUMENT);
  }

  get isWhole(): boolean {
    return !this.#filling;
  }

  /** Resolves when the postponed documents have loaded. If that fails, the index never will be whole. */
  async filled(): Promise<void> {
    await this.#filling;
  }

  /**
   * Resolves once the index has every change up to `state`. Costs nothing when it has. Postponed documents are known
   * by then, so they override and can be replaced, but `views` gains their chunks a segment at a time afterwards.
   */
  async reach(state: ShelfState): Promise<void> {
    while (this.#revision < state.revision) {
      this.#updating ??= this.#update(state).finally(() => {
        this.#updating = undefined;
      });
      await this.#updating;
    }
    if (this.#nextExpiry <= Date.now()) this.#commit(new Map(), []);
  }

  async #update(state: ShelfState): Promise<void> {
    const changes = new Map<string, IndexedDocument | undefined>();
    const segments: Segment[] = [];
    let later = new Set<IndexedDocument>();
    let revision = this.#revision;
    // A version that is replaced while it is being read comes back short. Its successor is announced by then.
    for (let whole = false; !whole; ) {
      const news = await changesSince(this.#collections, state, revision);
      if (!news || news.revision === revision) break;
      const added = await this.#compare(state._id, news.keys, changes);
      if (revision === 0) later = new Set(this.#postpone(added));
      const lacking = new Lacking(added.filter((document) => !later.has(document)));
      for await (const segment of this.#segmentsOf(state._id, lacking)) segments.push(segment);
      whole = lacking.count === 0;
      revision = news.revision;
    }
    if (changes.size > 0) {
      this.#commit(changes, segments);
      if (later.size > 0) {
        this.#filling = this.#fill(state._id, new Lacking([...later]));
        // `filled` reports a failure.
        this.#filling.catch(() => {});
      }
      await this.#compact();
    }
    this.#revision = Math.max(revision, state.revision);
  }

  /** Notes in `changes` how these documents, or all, differ from MongoDB's, and returns the versions to load. */
  async #compare(
    shelf: string,
    keys: string[] | undefined,
    changes: Map<string, IndexedDocument | undefined>,
  ): Promise<IndexedDocument[]> {
    const gone = new Set(keys ?? [...this.documents.keys(), ...changes.keys()]);
    const added: IndexedDocument[] = [];
    const pointers = this.#collections.documents.find<Pointer>(keys ? { _id: { $in: keys } } : { shelf }, {
      projection: POINTER_FIELDS,
      batchSize: 1000,
    });
    for await (const { _id, id, version, title, url, chunks, expiresAt, updatedAt } of pointers) {
      gone.delete(_id);
      if ((changes.has(_id) ? changes : this.documents).get(_id)?.version === version) continue;
      const times = { expiresAt: expiresAt?.getTime(), updatedAt: updatedAt.getTime() };
      const document = { id, version, title, url, chunks, ...times, current: false };
      changes.set(_id, document);
      added.push(document);
    }
    for (const key of gone) changes.set(key, undefined);
    return added;
  }

  async *#segmentsOf(shelf: string, lacking: Lacking): AsyncGenerator<Segment> {
    yield* readSegments(this.#collections, shelf, lacking);
    for await (const { segment } of buildSegments(this.#collections, lacking, this.#closing)) yield segment;
  }

  async #fill(shelf: string, lacking: Lacking): Promise<void> {
    for await (const segment of this.#segmentsOf(shelf, lacking)) {
      this.#closing.throwIfAborted();
      this.views = [...this.views, viewOf(segment, ({ current }) => current)];
    }
    this.#filling = undefined;
  }

  #commit(changes: Map<string, IndexedDocument | undefined>, added: Segment[]): void {
    const now = Date.now();
    const forget = (key: string, document: IndexedDocument | undefined): void => {
      this.documents.delete(key);
      if (!document) return;
      this.ids.delete(document.id);
      this.chunks -= document.chunks;
      document.current = false;
    };
    for (const [key, document] of changes) {
      forget(key, this.documents.get(key));
      if (!document) continue;
      this.documents.set(key, document);
      this.ids.add(document.id);
      this.chunks += document.chunks;
      document.current = true;
    }
    this.#nextExpiry = Number.POSITIVE_INFINITY;
    for (const [key, document] of this.documents) {
      const { expiresAt = Number.POSITIVE_INFINITY } = document;
      if (expiresAt <= now) forget(key, document);
      else this.#nextExpiry = Math.min(this.#nextExpiry, expiresAt);
    }
    this.#show([...this.views.map(({ segment }) => segment), ...added]);
    this.generation += 1;
  }

  #show(segments: Segment[]): void {
    this.views = segments.map((segment) => viewOf(segment, ({ current }) => current)).filter(({ count }) => count > 0);
  }

  /** Merges segments that are small or mostly replaced, so that many small changes leave search as fast as one load. */
  async #compact(): Promise<void> {
    const small = this.views.filter(
      ({ count, visible, segment }) =>
        count < SEGMENT_CHUNKS / 2 && (segment.features.length * count) / visible.length < SEGMENT_FEATURES / 2,
    );
    const isWasteful = small.some(({ count, visible }) => count < visible.length / 2);
    if (small.length <= MAX_SMALL_SEGMENTS && !isWasteful) return;
    const pacer = new Pacer();
    const merged: Segment[] = [];
    let builder = new SegmentBuilder();
    for (const view of small) {
      if (builder.isFull || builder.size + view.count > SEGMENT_CHUNKS) {
        merged.push(builder.finish());
        builder = new SegmentBuilder();
      }
      builder.absorb(view);
      if (pacer.due) await pacer.pause();
    }
    const absorbed = new Set(small.map(({ segment }) => segment));
    const kept = this.views.map(({ segment }) => segment).filter((segment) => !absorbed.has(segment));
    this.#show([...kept, ...merged, builder.finish()]);
  }
}
