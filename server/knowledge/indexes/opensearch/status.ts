import type { Cluster, Json } from './cluster.js';
import type { Copy } from './copy.js';

const PAGE = 5000;

/** Kept beside a copy's entries, so that it is lost or restored together with them. */
export interface Marker {
  /** The shelf's revision that the copy has reached. */
  revision: number;
  /** When its entries last changed, in milliseconds since 1970. */
  changed: number;
  /** How many entries there should be. */
  entries: number;
}

export interface Status {
  marker: Marker | undefined;
  /** How many entries there are. */
  entries: number;
}

export function isCurrent({ marker, entries }: Status, revision: number): boolean {
  return marker !== undefined && marker.entries === entries && marker.revision >= revision;
}

export async function readStatus(
  cluster: Cluster,
  { index, id }: Copy,
  options?: { patient: boolean },
): Promise<Status> {
  const [marked, all] = await cluster.search(
    [
      { index, body: { query: { ids: { values: [id] } }, docvalue_fields: ['revision', 'changed', 'entries'] } },
      { index, body: { query: { term: { copy: id } }, size: 0, track_total_hits: true } },
    ],
    options,
  );
  const fields = marked?.hits.hits[0]?.fields;
  const field = (name: keyof Marker): number => Number(fields?.[name]?.[0]);
  const marker = fields && { revision: field('revision'), changed: field('changed'), entries: field('entries') };
  return { marker, entries: (all?.hits.total?.value ?? 0) - (marker ? 1 : 0) };
}

export function writeMarker(cluster: Cluster, { index, id, labels }: Copy, marker: Marker): Promise<void> {
  const lines = [{ index: { _id: id } }, { ...labels, ...marker }].map((line) => JSON.stringify(line));
  return cluster.write(index, lines, { refresh: true });
}

export interface Group<Key extends string, Field extends string> {
  key: Record<Key, string>;
  count: number;
  /** Nothing, where no entry of the group has the field. */
  highest: Record<Field, number | undefined>;
}

interface Page<Key extends string, Field extends string> {
  groups: {
    after_key?: Json;
    buckets: ({ key: Record<Key, string>; doc_count: number } & Record<Field, { value: number | null }>)[];
  };
}

/** Groups what `query` matches by `keys`, however many groups there are. */
export async function* groupsOf<Key extends string, Field extends string>(
  cluster: Cluster,
  index: string,
  { query, keys, highest }: { query: Json; keys: Key[]; highest: Field[] },
): AsyncGenerator<Group<Key, Field>> {
  const sources = keys.map((field) => ({ [field]: { terms: { field } } }));
  const aggs = Object.fromEntries(highest.map((field) => [field, { max: { field } }]));
  for (let after: Json | undefined; ; ) {
    const body = { size: 0, query, aggs: { groups: { composite: { size: PAGE, sources, after }, aggs } } };
    const [found] = await cluster.search<Page<Key, Field>>([{ index, body }], { patient: true });
    const { buckets = [], after_key } = found?.aggregations?.groups ?? {};
    for (const bucket of buckets) {
      const values = Object.fromEntries(highest.map((field) => [field, bucket[field].value ?? undefined]));
      // `fromEntries` forgets which keys it was given.
      yield { key: bucket.key, count: bucket.doc_count, highest: values as Group<Key, Field>['highest'] };
    }
    if (buckets.length < PAGE) return;
    after = after_key;
  }
}
