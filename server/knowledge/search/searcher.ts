import type { Passage } from '../../../shared/admin/knowledge.js';
import { HEADING_JOINT, passageText, searchText } from '../chunker.js';
import type { Embeddings } from '../embeddings.js';
import { type ChunkRecord, type Collections, SHARED, type ShelfState, shelfKey, shelfOf } from '../store/records.js';
import { Best, byScore, type Candidate, keyOf } from './best.js';
import { Corpus } from './bm25.js';
import { CommonWords } from './common-words.js';
import type { IndexCache } from './index-cache.js';
import { Question } from './question.js';
import { type IndexedDocument, type SegmentView, viewOf } from './segment.js';
import type { ShelfIndex } from './shelf-index.js';

const SPARE_CANDIDATES = 10;
/** The constant of reciprocal rank fusion. A small one lets the first hit of either list stay near the top. */
const FUSION_DAMPING = 10;
const MAX_ATTEMPTS = 4;

export interface Search {
  tenant: string;
  /** Tenants whose documents this one inherits, nearest first. */
  parents: string[];
  namespace?: string;
  userId?: string;
  conversationId?: string;
  /** Search the conversation's text in every namespace. */
  wholeConversation?: boolean;
  query: string;
  earlier: string[];
  k: number;
  signal?: AbortSignal;
}

interface OpenShelf {
  state: ShelfState;
  index: ShelfIndex;
  /** The indexes whose documents take the place of this one's with the same id. */
  overriding: ShelfIndex[];
}

export class Searcher {
  readonly #collections: Collections;
  readonly #indexes: IndexCache;
  readonly #embeddings: Embeddings;
  #commonWords: CommonWords | undefined;

  constructor(collections: Collections, indexes: IndexCache, embeddings: Embeddings) {
    this.#collections = collections;
    this.#indexes = indexes;
    this.#embeddings = embeddings;
  }

  async search(search: Search): Promise<Passage[]> {
    if (search.query.trim() === '') return [];
    const limit = search.k + SPARE_CANDIDATES;
    for (let attempt = 1; ; attempt++) {
      const shelves = await this.#openShelves(search);
      search.signal?.throwIfAborted();
      const corpus = new Corpus(shelves.flatMap(viewsOf));
      if (corpus.size === 0) return [];

      this.#commonWords ??= new CommonWords();
      const question = new Question(search.query, search.earlier, corpus, this.#commonWords);
      const byKeywords = corpus.rank(question.features, limit);
      const byMeaning = await this.#byMeaning(shelves, question.text, search, limit);
      search.signal?.throwIfAborted();

      const keys = [...new Set([...byKeywords, ...byMeaning].map(keyOf))];
      const chunks = await this.#chunks(keys);
      // A chunk is gone when its document was replaced in the meantime.
      if (chunks.size < keys.length && attempt < MAX_ATTEMPTS) continue;

      const relevant = reread(byKeywords, chunks, question);
      return (byMeaning.length > 0 ? fuse(relevant, byMeaning) : relevant)
        .flatMap((candidate) => passageOf(candidate, chunks.get(keyOf(candidate))))
        .slice(0, search.k);
    }
  }

  /** One read finds the shelves in scope, and tells whether any process has changed them. */
  async #openShelves(search: Search): Promise<OpenShelf[]> {
    const { tenant, parents, namespace, userId, conversationId, wholeConversation } = search;
    const lineage = [tenant, ...parents];
    const named =
      namespace === undefined
        ? []
        : [
            ...[...lineage, SHARED].map((owner) => shelfOf(owner, namespace, {})),
            shelfOf(tenant, namespace, { userId }),
            shelfOf(tenant, namespace, { conversationId }),
          ];
    const byName = { _id: { $in: named.map(shelfKey) } };
    const filter = wholeConversation && conversationId ? { $or: [byName, { conversationId, tenant }] } : byName;
    const states = await this.#collections.shelves.find<ShelfState>(filter, { projection: { recent: 0 } }).toArray();
    const shelves = await Promise.all(
      states.map(async (state) => ({ state, index: await this.#indexes.keywords(state) })),
    );

    const distance = ({ scope, tenant: owner }: ShelfState): number =>
      scope === 'tenant' ? lineage.indexOf(owner) : -1;
    return shelves.map(({ state, index }) => {
      const nearer = shelves.filter((other) => distance(other.state) >= 0 && distance(other.state) < distance(state));
      return { state, index, overriding: nearer.map((other) => other.index) };
    });
  }

  async #byMeaning(shelves: OpenShelf[], text: string, search: Search, limit: number): Promise<Candidate[]> {
    const reader = await this.#embeddings.readerFor(search.tenant);
    const vector = reader && (await this.#embeddings.ofQuery(reader, text, search.signal));
    if (!reader || !vector) return [];
    const best = new Best(limit);
    await Promise.all(
      shelves.map(async (shelf) => {
        const vectors = await this.#indexes.vectors(shelf.state, shelf.index, reader, vector.length);
        await this.#embeddings.fill(vectors, reader);
        await vectors.rank(vector, (document) => isVisible(shelf, document), best);
      }),
    );
    return best.candidates;
  }

  async #chunks(keys: string[]): Promise<Map<string, ChunkRecord>> {
    const chunks = keys.length > 0 ? await this.#collections.chunks.find({ _id: { $in: keys } }).toArray() : [];
    return new Map(chunks.map((chunk) => [chunk._id, chunk]));
  }
}

function isVisible({ overriding }: OpenShelf, { id, current }: IndexedDocument): boolean {
  return current && !overriding.some(({ ids }) => ids.has(id));
}

function viewsOf(shelf: OpenShelf): SegmentView[] {
  const { views } = shelf.index;
  if (shelf.overriding.length === 0) return views;
  return views.map(({ segment }) => viewOf(segment, (document) => isVisible(shelf, document)));
}

/** Drops the passages that share only common words with the question, and favours those that have its words together. */
function reread(candidates: Candidate[], chunks: Map<string, ChunkRecord>, question: Question): Candidate[] {
  return candidates
    .flatMap((candidate) => {
      const chunk = chunks.get(keyOf(candidate));
      const { title } = candidate.document;
      const match = chunk && question.match(searchText(title, chunk), [title, ...chunk.heading.split(HEADING_JOINT)]);
      return match?.relevant ? [{ ...candidate, score: candidate.score * match.boost }] : [];
    })
    .sort(byScore);
}

function fuse(...rankings: Candidate[][]): Candidate[] {
  const fused = new Map<string, Candidate>();
  for (const ranking of rankings) {
    ranking.forEach((candidate, rank) => {
      const key = keyOf(candidate);
      fused.set(key, { ...candidate, score: (fused.get(key)?.score ?? 0) + 1 / (FUSION_DAMPING + rank) });
    });
  }
  return [...fused.values()].sort((one, other) => other.score - one.score);
}

function passageOf({ document: { id, title, url }, score }: Candidate, chunk: ChunkRecord | undefined): Passage[] {
  return chunk ? [{ documentId: id, title, ...(url && { url }), text: passageText(chunk), score }] : [];
}
