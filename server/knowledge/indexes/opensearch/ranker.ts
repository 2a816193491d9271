import { searchText } from '../../chunker.js';
import { Pacer } from '../../pacer.js';
import { byScore, type Candidate, type FoundDocument, keyOf } from '../../search/best.js';
import type { Collections } from '../../store/records.js';
import type { KeywordQuery } from '../bm25.js';
import { scorer, scoringClauses } from './chunk-features.js';
import type { Cluster, Json } from './cluster.js';
import { type Copy, storedVector } from './copy.js';
import { visibleIn } from './counts.js';

/** OpenSearch's keyword scores are close to BM25, so this many times the wanted chunks are scored again exactly. */
const SHORTLIST_FACTOR = 3;
/** How many neighbours the graph search keeps in view, at least. More find the nearest more surely. */
const NEIGHBOURS = 200;
/** Scores are 32-bit floats, so a cosine of 0 may come back as a little more. */
const ABOUT_ZERO = 1e-6;

export interface Ranking {
  candidates: Candidate[];
  /** What OpenSearch found and MongoDB does not have: versions, with the `_id`s of their documents. */
  stale: Map<string, string>;
}

/** Asks OpenSearch for the best chunks of a copy. It believes a hit only if the shelf has that version in MongoDB now. */
export class Ranker {
  readonly #cluster: Cluster;
  readonly #collections: Collections;

  constructor(cluster: Cluster, collections: Collections) {
    this.#cluster = cluster;
    this.#collections = collections;
  }

  async byKeywords(copy: Copy, hidden: string[], asked: KeywordQuery, limit: number): Promise<Ranking> {
    const query = { bool: { filter: visibleIn(copy, hidden), should: scoringClauses(asked), minimum_should_match: 1 } };
    const { candidates, stale } = await this.#find(copy, query, limit * SHORTLIST_FACTOR);
    const found = await this.#collections.chunks.find({ _id: { $in: candidates.map(keyOf) } }).toArray();
    const chunks = new Map(found.map((chunk) => [chunk._id, chunk]));
    const score = scorer(asked);
    const pacer = new Pacer();
    for (const candidate of candidates) {
      // One that has just been dropped keeps its place, and the search starts again when it misses the chunk.
      const chunk = chunks.get(keyOf(candidate));
      if (chunk) candidate.score = score(searchText(candidate.document.title, chunk));
      if (pacer.due) await pacer.pause();
    }
    return { candidates: candidates.sort(byScore).slice(0, limit), stale };
  }

  async byMeaning(copy: Copy, hidden: string[], asked: number[], limit: number): Promise<Ranking> {
    const vector = storedVector(Float32Array.from(asked));
    if (!vector) return { candidates: [], stale: new Map() };
    const query = { knn: { vector: { vector, k: Math.max(limit, NEIGHBOURS), filter: visibleIn(copy, hidden) } } };
    const { candidates, stale } = await this.#find(copy, query, limit);
    const cosines = candidates.map((candidate) => ({ ...candidate, score: 2 * candidate.score - 1 }));
    return { candidates: cosines.filter(({ score }) => score > ABOUT_ZERO), stale };
  }

  async #find({ index, state }: Copy, query: Json, size: number): Promise<Ranking> {
    const sort = ['_score', 'id', 'position'];
    const body = {
      query,
      size,
      sort,
      track_total_hits: false,
      stored_fields: '_none_',
      docvalue_fields: ['document', 'version', 'position'],
    };
    const [found] = await this.#cluster.search([{ index, body }]);
    const hits = (found?.hits.hits ?? []).map(({ _score: score, fields }) => ({
      key: String(fields.document?.[0]),
      version: String(fields.version?.[0]),
      position: Number(fields.position?.[0]),
      score,
    }));

    const records = await this.#collections.documents.find({ _id: { $in: hits.map(({ key }) => key) } }).toArray();
    const current = new Map<string, FoundDocument>();
    for (const { shelf, id, version, title, url } of records) {
      if (shelf === state._id) current.set(version, { id, version, title, url });
    }
    const ranking: Ranking = { candidates: [], stale: new Map() };
    for (const { key, version, position, score } of hits) {
      const document = current.get(version);
      if (document) ranking.candidates.push({ document, position, score });
      else ranking.stale.set(version, key);
    }
    return ranking;
  }
}
