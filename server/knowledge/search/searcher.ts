import type { Passage } from '../../../shared/admin/knowledge.js';
import { FoyerError } from '../../../shared/errors.js';
import { LocalModel } from '../../models/local/local-model.js';
import type { Confidence } from '../../models/model.js';
import { respell } from '../../platform/text/respell.js';
import { words } from '../../platform/text/words.js';
import { waitAtMost } from '../../platform/within-time.js';
import { type Backlog, localReader } from '../backlog.js';
import { HEADING_JOINT, passageText, searchText } from '../chunker.js';
import { type Embeddings, FILL_WAIT_MS } from '../embeddings.js';
import { Corpus } from '../indexes/corpus.js';
import type { KnowledgeIndex } from '../indexes/knowledge-index.js';
import { type Scope, shelvesInScope } from '../indexes/scope.js';
import type { Collections } from '../store/records.js';
import { type Embedder, similarities } from '../store/vector-store.js';
import { type Candidate, keyOf } from './best.js';
import { CommonWords } from './common-words.js';
import { FoundChunks } from './found-chunks.js';
import {
  byEvidence,
  byKeywords,
  byRanks,
  type Compared,
  heedingRest,
  type Ranked,
  type Reread,
  sureIfPlain,
} from './merge.js';
import { Question } from './question.js';

const SPARE_CANDIDATES = 10;
const MAX_ATTEMPTS = 4;
/** Up to this many chunks are embedded in moments, so a search waits for them. */
const SMALL_CORPUS = 500;

export interface Search extends Scope {
  query: string;
  earlier: string[];
  k: number;
  /** Rather than find nothing in an index that is still loading, it waits up to this long for the rest, and then fails. */
  patienceMs?: number;
  signal?: AbortSignal;
}

export interface JudgedPassage extends Passage {
  confidence?: Confidence;
}

/** One attempt at a search, with what its words have found. */
interface Attempt {
  search: Search;
  corpus: Corpus;
  chunks: FoundChunks;
  limit: number;
  question: Question;
  matches: Candidate[];
}

export class Searcher {
  readonly #collections: Collections;
  readonly #index: KnowledgeIndex;
  readonly #embeddings: Embeddings;
  readonly #backlog: Backlog;
  #commonWords: CommonWords | undefined;

  constructor(collections: Collections, index: KnowledgeIndex, embeddings: Embeddings, backlog: Backlog) {
    this.#collections = collections;
    this.#index = index;
    this.#embeddings = embeddings;
    this.#backlog = backlog;
  }

  async search(search: Search): Promise<JudgedPassage[]> {
    if (search.query.trim() === '') return [];
    const began = performance.now();
    for (let count = 1; ; count++) {
      const { passages, corpus } = await this.#find(search);
      const isFound = passages.some(({ confidence }) => confidence !== 'faint');
      if (isFound || !search.patienceMs || corpus.unfinished.length === 0 || count === MAX_ATTEMPTS) return passages;
      const leftMs = Math.max(0, began + search.patienceMs - performance.now());
      if (!(await waitAtMost(leftMs, Promise.all(corpus.unfinished))))
        throw new FoyerError('unreachable', 'A knowledge index is still loading. Try again in a moment.');
    }
  }

  async #find(search: Search): Promise<{ passages: JudgedPassage[]; corpus: Corpus }> {
    const limit = search.k + SPARE_CANDIDATES;
    for (let count = 1; ; count++) {
      const corpus = await this.#open(search);
      search.signal?.throwIfAborted();
      if (corpus.size === 0) return { passages: [], corpus };

      const chunks = new FoundChunks(this.#collections);
      const attempt = await this.#byWords(search.query, { search, corpus, chunks, limit });
      const model = await this.#embeddings.modelFor(search.tenant);
      const ranked =
        model instanceof LocalModel ? await this.#withLocal(model, attempt) : await this.#withProvider(model, attempt);
      search.signal?.throwIfAborted();
      if (chunks.areSomeGone && count < MAX_ATTEMPTS) continue;
      return { passages: ranked.flatMap((candidate) => passageOf(candidate, chunks)).slice(0, search.k), corpus };
    }
  }

  async #open(scope: Scope): Promise<Corpus> {
    return new Corpus(await this.#index.open(await shelvesInScope(this.#collections, scope)));
  }

  async #byWords(query: string, setting: Omit<Attempt, 'question' | 'matches'>): Promise<Attempt> {
    const { search, corpus, chunks, limit } = setting;
    this.#commonWords ??= new CommonWords();
    const question = await Question.of(query, search.earlier, corpus, this.#commonWords);
    return { ...setting, question, matches: await chunks.load(await corpus.byKeywords(question.features, limit)) };
  }

  async #withProvider(embedder: Embedder | undefined, attempt: Attempt): Promise<Ranked[]> {
    const { search, corpus, chunks, limit, question } = attempt;
    const keywords = byKeywords(reread(attempt.matches, attempt));
    const reader = embedder && { tenant: search.tenant, embedder };
    const vector = reader && (await this.#embeddings.ofQuery(reader, question.text, search.signal));
    if (!reader || !vector) return keywords;
    let found = await corpus.byMeaning(reader, vector, limit);
    const filled = await Promise.all(
      found.unembedded.map((shelf) => this.#embeddings.fill(shelf, reader, vector.length)),
    );
    if (filled.includes(true)) found = await (await this.#open(search)).byMeaning(reader, vector, limit);
    return byRanks(keywords, await chunks.load(found.candidates));
  }

  async #withLocal(model: LocalModel, asked: Attempt): Promise<Ranked[]> {
    const { search, corpus, chunks } = asked;
    if (!model.reads(search.query)) return byKeywords(reread(asked.matches, asked));
    const texts = asked.matches.map((candidate) => textOf(candidate, chunks)).filter((text) => model.reads(text));
    const query = respell(
      asked.question.asked,
      () => [...new Set(words(texts.join('\n')))],
      (word) => asked.question.isInCorpus(word) || model.knows(word),
    );
    const attempt = query === asked.question.asked ? asked : await this.#byWords(query, asked);

    const { matches, question } = attempt;
    const vector = await this.#embeddings.ofLocalQuery(model, question.inFull, search);
    if (!vector) return byKeywords(reread(matches, attempt));
    const matched = new Set(matches.map(keyOf));
    const nearest = await this.#nearest(model, vector, attempt);
    const others = nearest.filter((near) => !matched.has(keyOf(near))).map((near) => ({ ...near, score: 0 }));
    const [cosines, loaded] = await Promise.all([
      similarities(this.#collections, localReader(model, search.tenant), vector, [...matches, ...others]),
      chunks.load(others),
    ]);
    const compared = reread([...matches, ...loaded], attempt).map((candidate) => {
      const isOtherLanguage = !model.reads(textOf(candidate, chunks));
      return { ...candidate, isOtherLanguage, cosine: isOtherLanguage ? undefined : cosines.get(keyOf(candidate)) };
    });
    return this.#secondLook(model, byEvidence(compared, corpus.size), attempt);
  }

  /** A passage on the question's subject may not answer it. The words that it lacks tell. */
  async #secondLook(
    model: LocalModel,
    ranked: (Compared & Ranked)[],
    { search, question }: Attempt,
  ): Promise<Ranked[]> {
    const [best] = ranked;
    if (!best) return ranked;
    const cosineWith = async (texts: string[]): Promise<number | undefined> => {
      const vector = await this.#embeddings.ofLocalQuery(model, texts, search);
      const reader = localReader(model, search.tenant);
      return vector && (await similarities(this.#collections, reader, vector, [best])).get(keyOf(best));
    };
    const { shared, rest, isExact } = best.match;
    if (best.confidence === 'sure')
      return sureIfPlain(ranked, shared === undefined ? undefined : await cosineWith(question.inFull.with(0, shared)));
    if (best.confidence !== 'likely' || !rest || isExact) return ranked;
    return heedingRest(ranked, (await cosineWith([rest])) ?? 1);
  }

  async #nearest(model: LocalModel, vector: number[], { search, corpus, limit }: Attempt): Promise<Candidate[]> {
    const reader = localReader(model, search.tenant);
    const { candidates, unembedded } = await corpus.byMeaning(reader, vector, limit);
    const embedding = unembedded.map((shelf) => this.#backlog.complete(shelf, model));
    if (embedding.length === 0 || corpus.size > SMALL_CORPUS) return candidates;
    await waitAtMost(FILL_WAIT_MS, Promise.all(embedding));
    return (await (await this.#open(search)).byMeaning(reader, vector, limit)).candidates;
  }
}

function textOf(candidate: Candidate, chunks: FoundChunks): string {
  const chunk = chunks.of(candidate);
  return chunk ? searchText(candidate.document.title, chunk) : '';
}

function reread(candidates: Candidate[], { chunks, question }: Attempt): Reread[] {
  return candidates.map((candidate) => {
    const headings = [candidate.document.title, ...(chunks.of(candidate)?.heading.split(HEADING_JOINT) ?? [])];
    return { ...candidate, match: question.match(textOf(candidate, chunks), headings) };
  });
}

function passageOf(candidate: Ranked, chunks: FoundChunks): JudgedPassage[] {
  const { document, score, confidence } = candidate;
  const { id, title, url } = document;
  const chunk = chunks.of(candidate);
  if (!chunk) return [];
  return [
    { documentId: id, title, ...(url && { url }), text: passageText(chunk), score, ...(confidence && { confidence }) },
  ];
}
