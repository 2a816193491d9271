import { createHash, randomBytes } from 'node:crypto';
import type { Binary, Collection, Db } from 'mongodb';
import type { Chunk } from '../chunker.js';
import { Pacer } from '../pacer.js';

const SLICE_CHARS = 256 * 1024;

/** The tenant of documents that every tenant reads. No tenant's id can be this. */
export const SHARED = '*';

/** One namespace at one scope: the unit that is indexed, cached and followed. */
export interface Shelf {
  tenant: string;
  namespace: string;
  scope: 'tenant' | 'user' | 'conversation';
  /** At conversation scope, this says only whose data it is. */
  userId?: string;
  conversationId?: string;
}

export interface ShelfRecord extends Shelf {
  _id: string;
  /** Tells a shelf from an erased one of the same name. */
  epoch: string;
  revision: number;
  /** The `_id`s of the documents that the latest revisions changed, one each, oldest first. */
  recent: string[];
  /** Up to this revision, every chunk has a vector of this local model. */
  embedded?: { model: string; revision: number };
}

export type ShelfState = Omit<ShelfRecord, 'recent'>;

/** Points to the version that is current. Replacing this record is what switches a document. */
export interface DocumentRecord extends Shelf {
  _id: string;
  shelf: string;
  id: string;
  title: string;
  url?: string;
  source?: string;
  hash: string;
  version: string;
  chunks: number;
  updatedAt: Date;
  expiresAt?: Date;
}

export interface ChunkRecord extends Chunk {
  /** `version:position`. */
  _id: string;
  tenant: string;
  version: string;
  position: number;
}

/** A tenant's document as it was given, for someone to read or edit. Its `_id` is the version. */
export interface TextRecord {
  _id: string;
  tenant: string;
  text: string;
}

/** Each reader has its own vectors, even of a shared chunk, since a tenant may choose its own model and endpoint. */
export interface VectorRecord {
  /** `version:position:reader`. */
  _id: string;
  reader: string;
  version: string;
  position: number;
  model: string;
  /** 32-bit floats, little-endian. */
  vector: Binary;
}

/** A built part of a shelf's keyword index. The binary fields are the typed arrays of a `Segment`, little-endian. */
export interface SegmentRecord extends Record<'lengths' | 'features' | 'starts' | 'slots' | 'frequencies', Binary> {
  _id: string;
  tenant: string;
  shelf: string;
  format: number;
  versions: string[];
  /** For each chunk, the place of its version in `versions`. */
  owners: Binary;
  positions: Binary;
}

/** A write in progress. One that is left behind tells the sweep what to finish. */
export interface WriteRecord {
  _id: string;
  shelf: Shelf;
  document: string;
  versions: string[];
  startedAt: Date;
}

export interface Collections {
  shelves: Collection<ShelfRecord>;
  documents: Collection<DocumentRecord>;
  chunks: Collection<ChunkRecord>;
  texts: Collection<TextRecord>;
  vectors: Collection<VectorRecord>;
  segments: Collection<SegmentRecord>;
  writes: Collection<WriteRecord>;
}

export async function openCollections(db: Db): Promise<Collections> {
  const collections: Collections = {
    shelves: db.collection('knowledge_shelves'),
    documents: db.collection('knowledge_documents'),
    chunks: db.collection('knowledge_chunks'),
    texts: db.collection('knowledge_texts'),
    vectors: db.collection('knowledge_vectors'),
    segments: db.collection('knowledge_segments'),
    writes: db.collection('knowledge_writes'),
  };
  const byOwner = [{ key: { tenant: 1, userId: 1 } }, { key: { conversationId: 1, tenant: 1 }, sparse: true }] as const;
  await Promise.all([
    collections.shelves.createIndexes([
      ...byOwner,
      { key: { scope: 1 }, partialFilterExpression: { scope: 'tenant' } },
    ]),
    collections.documents.createIndexes([
      ...byOwner,
      { key: { shelf: 1, id: 1 } },
      { key: { version: 1 } },
      { key: { expiresAt: 1 }, sparse: true },
    ]),
    collections.chunks.createIndexes([{ key: { version: 1, position: 1 } }, { key: { tenant: 1 } }]),
    collections.vectors.createIndexes([{ key: { version: 1, reader: 1 } }, { key: { reader: 1 } }]),
    collections.segments.createIndexes([{ key: { shelf: 1 } }, { key: { versions: 1 } }]),
  ]);
  return collections;
}

export function shelfOf(tenant: string, namespace: string, owner: Pick<Shelf, 'userId' | 'conversationId'>): Shelf {
  const { userId, conversationId } = owner;
  const scope = conversationId ? 'conversation' : userId ? 'user' : 'tenant';
  return { tenant, namespace, scope, ...(userId && { userId }), ...(conversationId && { conversationId }) };
}

export function shelfKey({ tenant, namespace, scope, userId, conversationId }: Shelf): string {
  return digest(tenant, namespace, scope, conversationId ?? userId);
}

export function documentKey(shelf: Shelf, id: string): string {
  return digest(shelfKey(shelf), id);
}

export function digest(...parts: (string | undefined)[]): string {
  const hash = createHash('sha256');
  for (const part of parts) hash.update(`${part?.length}:`).update(part ?? '');
  return hash.digest('base64url').slice(0, 27);
}

/** The same as `digest`, for text that may be too long to hash in one go. */
export async function digestOfLong(...parts: (string | undefined)[]): Promise<string> {
  const hash = createHash('sha256');
  const pacer = new Pacer();
  for (const part of parts) {
    hash.update(`${part?.length}:`);
    for (let at = 0; part && at < part.length; ) {
      // A slice never ends inside a character.
      const end = at + SLICE_CHARS + Number((part.codePointAt(at + SLICE_CHARS - 1) ?? 0) > 0xffff);
      hash.update(part.slice(at, end));
      at = end;
      if (pacer.due) await pacer.pause();
    }
  }
  return hash.digest('base64url').slice(0, 27);
}

export function newId(): string {
  return randomBytes(12).toString('base64url');
}

export function* batches<Item>(items: Item[], size: number): Generator<Item[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}
