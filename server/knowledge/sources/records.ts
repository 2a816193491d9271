import type { Binary, Collection, Db } from 'mongodb';
import type { KnowledgeSource, SyncResult } from '../../../shared/admin/sources.js';
import type { Downloaded } from '../ingest/download.js';

/** The documents in `namespace` whose `source` is `url`. */
export interface Place {
  namespace: string;
  url: string;
}

export interface SourceRecord extends Place {
  /** Random, so that a source that is deleted and put again is another. */
  _id: string;
  tenant: string;
  id: string;
  everyHours: number;
  dueAt: Date;
  /** How many syncs have been asked for by hand, and how many of those had been when the last one started. */
  asked: number;
  answered: number;
  /** Where it pointed before. Those documents go once the new address has been read. */
  former: Place[];
  /** Whoever works on it, until the database's clock reaches `heldUntil`. */
  holder?: string;
  heldUntil?: Date;
  /** Asks the holder to let go. */
  stop?: true;
  /** It is being deleted. If that is cut short, any process finishes it. */
  deletion?: { keepDocuments: boolean };
  lastSync?: SyncResult;
  earlierSyncs?: KnowledgeSource['earlierSyncs'];
  progress?: KnowledgeSource['progress'];
}

/** An address that has answered a source. */
export interface PageRecord {
  _id: string;
  tenant: string;
  source: string;
  /** Where it led, after redirects. */
  landsAt?: string;
  copy?: PageCopy;
  /** Its document is kept, though the site has seemed to lack it since then. */
  missingSince?: Date;
}

export interface PageCopy extends Pick<Downloaded, 'format' | 'charset' | 'validators'> {
  gzipped: Binary;
}

export interface SourceCollections {
  sources: Collection<SourceRecord>;
  pages: Collection<PageRecord>;
}

export async function openSourceCollections(db: Db): Promise<SourceCollections> {
  const sources = db.collection<SourceRecord>('knowledge_sources');
  const pages = db.collection<PageRecord>('knowledge_source_pages');
  await Promise.all([
    sources.createIndexes([{ key: { tenant: 1, id: 1 }, unique: true }, { key: { dueAt: 1 } }]),
    pages.createIndexes([{ key: { source: 1 } }, { key: { tenant: 1 } }]),
  ]);
  return { sources, pages };
}

export function isSamePlace(one: Place, other: Place): boolean {
  return one.namespace === other.namespace && one.url === other.url;
}

/** A site that was down is tried again within the hour. */
export function dueAfter({ status, finishedAt }: SyncResult, everyHours: number): Date {
  return new Date(Date.parse(finishedAt) + (status === 'failed' ? Math.min(everyHours, 1) : everyHours) * 3_600_000);
}

export function publicSource(record: SourceRecord): KnowledgeSource {
  const { id, namespace, url, everyHours, dueAt, heldUntil, lastSync, earlierSyncs, progress } = record;
  const now = new Date();
  const state = heldUntil && heldUntil > now ? 'syncing' : dueAt <= now || !lastSync ? 'waiting' : 'idle';
  return {
    id,
    namespace,
    url,
    everyHours,
    state,
    nextSyncAt: dueAt.toISOString(),
    ...(lastSync && { lastSync }),
    ...(earlierSyncs?.length && { earlierSyncs }),
    ...(state === 'syncing' && progress && { progress }),
  };
}
