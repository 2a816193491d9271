import { Pacer } from '../../pacer.js';
import { changesSince } from '../../store/changes.js';
import { batches, type Collections } from '../../store/records.js';
import type { Cluster } from './cluster.js';
import type { Copy, Pointer } from './copy.js';
import { groupsOf, readStatus, writeMarker } from './status.js';

const BULK_CHARS = 2 * 1024 * 1024;
const BATCH_DOCUMENTS = 200;

export interface Reconciliation {
  cluster: Cluster;
  collections: Collections;
  copy: Copy;
  /** The `_id`s of documents to compare, whether or not a change to them has been announced. */
  suspects: string[];
  signal: AbortSignal;
}

/** What OpenSearch has of one version. */
interface Held {
  count: number;
  last: number;
}

/**
 * Makes a copy equal to what MongoDB has. An entry never changes, so every step can be repeated. The marker says how
 * many entries there should be: after a crash, a loss or a late write the number is off, and everything is compared.
 */
export async function reconcile(job: Reconciliation): Promise<void> {
  const { cluster, collections, copy, suspects } = job;
  const status = await readStatus(cluster, copy, { patient: true });
  const trusted = status.marker?.entries === status.entries ? status.marker : undefined;
  const news = await changesSince(collections, copy.state, trusted?.revision ?? 0);
  if (!news) return cluster.delete({ term: { copy: copy.id } });
  const unannounced = suspects.filter((key) => !news.keys?.includes(key));
  const keys =
    news.keys && !(await isWrongAbout(job, unannounced)) ? [...new Set([...news.keys, ...suspects])] : undefined;
  if (keys?.length === 0) return;
  if (!keys) {
    await cluster.create(copy.index, copy.definition);
    await cluster.refresh(copy.index);
  }
  const held = await heldVersions(cluster, copy, keys);
  const wanted = await collections.documents
    .find<Pointer>(
      { shelf: copy.state._id, ...(keys && { _id: { $in: keys } }) },
      {
        projection: { id: 1, version: 1, title: 1, chunks: 1 },
        hint: keys ? { _id: 1 } : { shelf: 1, id: 1 },
      },
    )
    .toArray();
  const others = keys ? status.entries - [...held.values()].reduce((sum, { count }) => sum + count, 0) : 0;

  // New versions go first, so that a search in between finds a replaced document in one version or the other.
  const bulk = new Bulk(job);
  const entries = others + (await addLacking(job, bulk, wanted, held));
  for (const { version } of wanted) held.delete(version);
  for (const [version, { last }] of held) {
    for (let at = 0; at <= last; at++) await bulk.add(JSON.stringify({ delete: { _id: entryId(copy, version, at) } }));
  }
  await bulk.flush();
  if (bulk.isUsed) await cluster.refresh(copy.index);
  const changed = bulk.isUsed || !trusted ? Date.now() : trusted.changed;
  await writeMarker(cluster, copy, { revision: news.revision, changed, entries });
}

/** Whether the copy has a version of these documents that MongoDB has not, and no write under way explains it. */
async function isWrongAbout({ cluster, collections, copy }: Reconciliation, keys: string[]): Promise<boolean> {
  if (keys.length === 0) return false;
  const versions = [...(await heldVersions(cluster, copy, keys)).keys()];
  const current = await collections.documents.distinct('version', { _id: { $in: keys }, shelf: copy.state._id });
  const inWrites = await collections.writes.distinct('versions', { document: { $in: keys } });
  return versions.some((version) => !current.includes(version) && !inWrites.includes(version));
}

async function heldVersions(cluster: Cluster, copy: Copy, keys: string[] | undefined): Promise<Map<string, Held>> {
  const query = { bool: { filter: [{ term: { copy: copy.id } }, ...(keys ? [{ terms: { document: keys } }] : [])] } };
  const held = new Map<string, Held>();
  for await (const { key, count, highest } of groupsOf(cluster, copy.index, {
    query,
    keys: ['version'],
    highest: ['position'],
  })) {
    held.set(key.version, { count, last: highest.position ?? 0 });
  }
  return held;
}

/** Gives the number of entries that the wanted documents then have. */
async function addLacking(
  { collections, copy }: Reconciliation,
  bulk: Bulk,
  wanted: Pointer[],
  held: Map<string, Held>,
): Promise<number> {
  let entries = 0;
  /** By the position to go on from. */
  const lacking = new Map<number, Pointer[]>();
  for (const document of wanted) {
    const { count = 0, last = -1 } = held.get(document.version) ?? {};
    const from = count === last + 1 ? count : 0;
    entries += from;
    if (from >= document.chunks) continue;
    const group = lacking.get(from) ?? [];
    lacking.set(from, group);
    group.push(document);
  }

  const pacer = new Pacer();
  const labels = JSON.stringify(copy.labels).slice(1, -1);
  for (const [from, group] of lacking) {
    for (const batch of batches(group, BATCH_DOCUMENTS)) {
      const documents = new Map(batch.map((document) => [document.version, document]));
      for await (const { version, position, content } of copy.read(collections, documents, from)) {
        const { _id: document, id } = documents.get(version) ?? {};
        const place = JSON.stringify({ document, id: id?.toWellFormed(), version, position }).slice(1, -1);
        await bulk.add(
          JSON.stringify({ index: { _id: entryId(copy, version, position) } }),
          `{${labels},${place},${content}}`,
        );
        entries += 1;
        if (pacer.due) await pacer.pause();
      }
    }
  }
  return entries;
}

function entryId({ id }: Copy, version: string, position: number): string {
  return `${id}:${version}:${position}`;
}

class Bulk {
  isUsed = false;
  readonly #job: Reconciliation;
  #lines: string[] = [];
  #chars = 0;

  constructor(job: Reconciliation) {
    this.#job = job;
  }

  async add(...lines: string[]): Promise<void> {
    this.isUsed = true;
    this.#lines.push(...lines);
    for (const { length } of lines) this.#chars += length;
    if (this.#chars >= BULK_CHARS) await this.flush();
  }

  async flush(): Promise<void> {
    const { cluster, copy, signal } = this.#job;
    signal.throwIfAborted();
    if (this.#lines.length > 0) await cluster.write(copy.index, this.#lines);
    this.#lines = [];
    this.#chars = 0;
  }
}
