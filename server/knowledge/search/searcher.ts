import type { Passage } from '../../../shared/admin/knowledge.js';
import { HEADING_JOINT, passageText, searchText } from '../chunker.js';
import type { Embeddings } from '../embeddings.js';
import { Corpus } from '../indexes/corpus.js';
import type { KnowledgeIndex } from '../indexes/knowledge-index.js';
import { type Scope, shelvesInScope } from '../indexes/scope.js';
import type { ChunkRecord, Collections } from '../store/records.js';
import { byScore, type Candidate, keyOf } from './best.js';
import { CommonWords } from './common-words.js';
import { Question } from './question.js';

const SPARE_CANDIDATES = 10;
/** The constant of reciprocal rank fusion. A small one lets the first hit of either list stay near the top. */
const FUSION_DAMPING = 10;
const MAX_ATTEMPTS = 4;
/** Below this cosine, texts are unrelated under any model. */
const MIN_SIMILARITY = 0.2;

export interface Search extends Scope {
  query: string;
  earlier: string[];
  k: number;
  signal?: AbortSignal;
}

export class Searcher {
  readonly #collections: Collections;
  readonly #index: KnowledgeIndex;
  readonly #embeddings: Embeddings;
  #commonWords: CommonWords | undefined;

  constructor(collections: Collections, index: KnowledgeIndex, embeddings: Embeddings) {
    this.#collections = collections;
    this.#index = index;
    this.#embeddings = embeddings;
  }

  async search(search: Search): Promise<Passage[]> {
    if (search.query.trim() === '') return [];
    const limit = search.k + SPARE_CANDIDATES;
    for (let attempt = 1; ; attempt++) {
      const corpus = await this.#open(search);
      search.signal?.throwIfAborted();
      if (corpus.size === 0) return [];

      this.#commonWords ??= new CommonWords();
      const question = await Question.of(search.query, search.earlier, corpus, this.#commonWords);
      const byKeywords = await corpus.byKeywords(question.features, limit);
      const byMeaning = await this.#byMeaning(corpus, question.text, search, limit);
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

  async #open(scope: Scope): Promise<Corpus> {
    return new Corpus(await this.#index.open(await shelvesInScope(this.#collections, scope)));
  }

  async #byMeaning(corpus: Corpus, text: string, search: Search, limit: number): Promise<Candidate[]> {
    const reader = await this.#embeddings.readerFor(search.tenant);
    const vector = reader && (await this.#embeddings.ofQuery(reader, text, search.signal));
    if (!reader || !vector) return [];
    let found = await corpus.byMeaning(reader, vector, limit);
    const filled = await Promise.all(
      found.unembedded.map((shelf) => this.#embeddings.fill(shelf, reader, vector.length)),
    );
    if (filled.includes(true)) found = await (await this.#open(search)).byMeaning(reader, vector, limit);
    return found.candidates.filter(({ score }) => score >= MIN_SIMILARITY);
  }

  async #chunks(keys: string[]): Promise<Map<string, ChunkRecord>> {
    const chunks = keys.length > 0 ? await this.#collections.chunks.find({ _id: { $in: keys } }).toArray() : [];
    return new Map(chunks.map((chunk) => [chunk._id, chunk]));
  }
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
