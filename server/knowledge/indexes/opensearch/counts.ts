import { LRUCache } from 'lru-cache';
import { batches, digest } from '../../store/records.js';
import { having } from './chunk-features.js';
import type { Cluster, Json } from './cluster.js';
import type { Copy } from './copy.js';
import type { Status } from './status.js';

/** Up to this many chunks, one pass counts all features. Of more, each feature's own list is counted. */
const ONE_PASS_CHUNKS = 5000;
const FEATURES_PER_REQUEST = 64;
/** OpenSearch takes 65,536 in one clause. */
const TERMS_PER_CLAUSE = 50_000;

export interface Counts {
  size: number;
  totalLength: number;
  frequencies(features: number[]): Promise<number[]>;
}

/** Matches the entries of a copy, without some versions. */
export function visibleIn({ id }: Copy, hidden: string[]): Json {
  const must_not = [...batches(hidden, TERMS_PER_CLAUSE)].map((version) => ({ terms: { version } }));
  return { bool: { filter: { term: { copy: id } }, must_not: [{ ids: { values: [id] } }, ...must_not] } };
}

/** What BM25 needs to know of a copy. Counts are kept until its entries change. */
export class Counter {
  readonly #cluster: Cluster;
  readonly #known = new LRUCache<string, number>({ max: 100_000 });

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
  }

  async of(copy: Copy, { marker, entries }: Status, hidden: string[]): Promise<Counts> {
    const key = digest(copy.id, `${marker?.changed}:${entries}`, hidden.join());
    const query = visibleIn(copy, hidden);
    const [size = 0, totalLength = 0] = await this.#cached(key, ['size', 'totalLength'], async (names) => {
      const body = { query, size: 0, track_total_hits: true, aggs: { length: { sum: { field: 'length' } } } };
      const [found] = await this.#cluster.search<{ length: { value: number } }>([{ index: copy.index, body }]);
      return names.map((name) => (name === 'size' ? found?.hits.total?.value : found?.aggregations?.length.value) ?? 0);
    });
    const count = (features: number[]): Promise<number[]> =>
      size <= ONE_PASS_CHUNKS ? this.#inOnePass(copy, query, features) : this.#oneByOne(copy, query, features);
    return { size, totalLength, frequencies: (features) => this.#cached(key, features, count) };
  }

  async #cached<Name extends string | number>(
    key: string,
    names: Name[],
    count: (names: Name[]) => Promise<number[]>,
  ): Promise<number[]> {
    const counts = new Map(names.map((name) => [name, this.#known.get(key + name)]));
    const unknown = names.filter((name) => counts.get(name) === undefined);
    for (const batch of batches(unknown, FEATURES_PER_REQUEST)) {
      const counted = await count(batch);
      batch.forEach((name, at) => {
        counts.set(name, counted[at]);
        this.#known.set(key + name, counted[at]);
      });
    }
    return names.map((name) => counts.get(name) ?? 0);
  }

  async #inOnePass({ index }: Copy, query: Json, features: number[]): Promise<number[]> {
    const body = { query, size: 0, aggs: { each: { filters: { filters: features.map(having) } } } };
    const [found] = await this.#cluster.search<{ each: { buckets: { doc_count: number }[] } }>([{ index, body }]);
    return found?.aggregations?.each.buckets.map(({ doc_count }) => doc_count) ?? [];
  }

  async #oneByOne({ index }: Copy, visible: Json, features: number[]): Promise<number[]> {
    const requests = features.map((feature) => ({
      index,
      body: { query: { bool: { filter: [visible, having(feature)] } }, size: 0, track_total_hits: true },
    }));
    return (await this.#cluster.search(requests)).map(({ hits }) => hits.total?.value ?? 0);
  }
}
