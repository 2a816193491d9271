import type { Filter } from 'mongodb';
import type { KnowledgeDocument, PutResult } from '../../../shared/admin/knowledge.js';
import { FoyerError } from '../../../shared/errors.js';
import { isDuplicateKey } from '../../platform/database/errors.js';
import { type Chunk, chunksOf, openingHeading } from '../chunker.js';
import { chunkKey } from '../search/best.js';
import { announce } from './changes.js';
import {
  batches,
  type Collections,
  type DocumentRecord,
  digestOfLong,
  documentKey,
  newId,
  type Shelf,
  shelfKey,
  shelfOf,
} from './records.js';
import { MAX_KEPT_CHARS } from './texts.js';

const TABLE_RULE = /\| ?:?-|-:? ?\|/;
const ABANDONED_AFTER_MS = 60 * 60 * 1000;

export type Owner = Pick<Shelf, 'tenant' | 'userId' | 'conversationId'>;

interface PutSteps {
  ttlSeconds?: number;
  ifUpdatedAt?: string;
  /** Runs when the chunks are stored, before any search can see them. */
  prepare(version: string, title: string, chunks: Chunk[]): Promise<void>;
}

/**
 * Changes documents without transactions: store a new version's chunks, switch the document to it, announce that on
 * the shelf, and only then drop the old chunks. A failure at any point leaves one whole version.
 */
export class Writer {
  readonly #collections: Collections;
  readonly #onChange: (shelf: Shelf) => void;

  constructor(collections: Collections, onChange: (shelf: Shelf) => void) {
    this.#onChange = onChange;
    this.#collections = collections;
  }

  async put(shelf: Shelf, document: KnowledgeDocument, steps: PutSteps): Promise<PutResult> {
    const { ttlSeconds, ifUpdatedAt, prepare } = steps;
    const { documents, chunks: chunkRecords, texts } = this.#collections;
    const { id, url, source, text } = document;
    const title = document.title?.trim() || openingHeading(text) || id;
    const _id = documentKey(shelf, id);
    // The mark has a table that was stored without a header in each chunk cut again, though its text is the same.
    const hash = await digestOfLong(title, url, source, text, ...(TABLE_RULE.test(text) ? ['tables'] : []));
    const seen = await documents.findOne({ _id });
    if (seen?.hash === hash && !seen.expiresAt && !ttlSeconds) return { id, status: 'unchanged', chunks: seen.chunks };

    const unchanged = asSeen(id, seen, ifUpdatedAt);
    const chunks = await chunksOf(text, title);
    const version = newId();
    const { tenant } = shelf;
    const before = await this.#change(shelf, _id, seen ? [version, seen.version] : [version], async () => {
      let position = 0;
      for (const batch of batches(chunks, 500)) {
        await chunkRecords.insertMany(
          batch.map((chunk) => ({ _id: chunkKey(version, position), tenant, version, position: position++, ...chunk })),
        );
      }
      const isKept = shelf.scope === 'tenant' && text.length <= MAX_KEPT_CHARS;
      await Promise.all([prepare(version, title, chunks), isKept && texts.insertOne({ _id: version, tenant, text })]);
      const updatedAt = new Date();
      const expiresAt = ttlSeconds ? new Date(updatedAt.getTime() + ttlSeconds * 1000) : undefined;
      const record = { ...shelf, shelf: shelfKey(shelf), id, title, url, source, hash, version, updatedAt, expiresAt };
      // When the condition misses, the upsert collides with the document's key.
      return documents
        .findOneAndReplace({ ...unchanged, _id }, { ...record, chunks: chunks.length }, { upsert: true })
        .catch((error: unknown) => Promise.reject(ifUpdatedAt && isDuplicateKey(error) ? overtaken(id) : error));
    });
    return { id, status: before && isLive(before) ? 'changed' : 'added', chunks: chunks.length };
  }

  async delete(shelf: Shelf, id: string, ifUpdatedAt?: string): Promise<boolean> {
    const seen = await this.#collections.documents.findOne({ _id: documentKey(shelf, id) });
    const deleted = seen && (await this.#remove(seen, asSeen(id, seen, ifUpdatedAt)));
    if (seen && !deleted && ifUpdatedAt) throw overtaken(id);
    return deleted !== null && isLive(deleted);
  }

  /** The documents go last, so that an erasure that was cut short can be run again. */
  async erase(owner: Owner): Promise<void> {
    const { shelves, documents, chunks, texts, vectors, segments, writes } = this.#collections;
    const unfinished = await writes.find({ 'shelf.tenant': owner.tenant }).toArray();
    const stored = await documents.find(owner).project<{ version: string }>({ version: 1 }).toArray();
    const versions = [
      ...stored.map(({ version }) => version),
      ...unfinished.flatMap((write) => (isOwnedBy(write.shelf, owner) ? write.versions : [])),
    ];
    await shelves.deleteMany(owner);
    for (const batch of batches(versions, 1000)) await this.#dropVersions(batch);
    await documents.deleteMany(owner);
    if (owner.userId !== undefined || owner.conversationId !== undefined) return;
    await Promise.all([
      chunks.deleteMany({ tenant: owner.tenant }),
      texts.deleteMany({ tenant: owner.tenant }),
      vectors.deleteMany({ reader: owner.tenant }),
      segments.deleteMany({ tenant: owner.tenant }),
      writes.deleteMany({ 'shelf.tenant': owner.tenant }),
    ]);
  }

  /** Where both users have a document with one id, that of `toId` stays. */
  async moveUser(tenant: string, fromId: string, toId: string): Promise<void> {
    const { shelves, documents } = this.#collections;
    if (fromId === toId) return;
    const inConversations = { tenant, userId: fromId, scope: 'conversation' } as const;
    await documents.updateMany(inConversations, { $set: { userId: toId } });
    await shelves.updateMany(inConversations, { $set: { userId: toId } });
    for (const record of await documents.find({ tenant, userId: fromId, scope: 'user' }).toArray()) {
      const shelf = shelfOf(tenant, record.namespace, { userId: toId });
      const _id = documentKey(shelf, record.id);
      const moved = { ...record, ...shelf, _id, shelf: shelfKey(shelf) };
      await documents.updateOne({ _id }, { $setOnInsert: moved }, { upsert: true });
      await announce(this.#collections, shelf, _id);
      await documents.deleteOne({ _id: record._id });
      await this.#dropUnused([record.version]);
    }
    await shelves.deleteMany({ tenant, userId: fromId });
  }

  /** Deletes what has expired, and finishes the writes of processes that died. */
  async sweep(): Promise<void> {
    const { documents, writes } = this.#collections;
    const expired = { expiresAt: { $lte: new Date() } };
    for (const record of await documents.find(expired).limit(1000).toArray()) await this.#remove(record, expired);

    for (const write of await writes.find().sort({ startedAt: 1 }).limit(100).toArray()) {
      await announce(this.#collections, write.shelf, write.document);
      if (Date.now() - write.startedAt.getTime() < ABANDONED_AFTER_MS) continue;
      await this.#dropUnused(write.versions);
      await writes.deleteOne({ _id: write._id });
    }
  }

  #remove(record: DocumentRecord, condition: Filter<DocumentRecord>): Promise<DocumentRecord | null> {
    return this.#change(shelfOf(record.tenant, record.namespace, record), record._id, [record.version], () =>
      this.#collections.documents.findOneAndDelete({ ...condition, _id: record._id }),
    );
  }

  /** `switchOver` gives the record that it replaced or deleted. */
  async #change(
    shelf: Shelf,
    document: string,
    versions: string[],
    switchOver: () => Promise<DocumentRecord | null>,
  ): Promise<DocumentRecord | null> {
    const { writes } = this.#collections;
    const _id = newId();
    await writes.insertOne({ _id, shelf, document, versions, startedAt: new Date() });
    const before = await switchOver();
    await announce(this.#collections, shelf, document);
    if (before) await this.#dropVersions([before.version]);
    await writes.deleteOne({ _id });
    this.#onChange(shelf);
    return before;
  }

  async #dropUnused(versions: string[]): Promise<void> {
    const used = await this.#collections.documents.distinct('version', { version: { $in: versions } });
    await this.#dropVersions(versions.filter((version) => !used.includes(version)));
  }

  /** Chunks go first: whoever stores a vector or a segment afterwards sees that its chunk is gone, and takes it back. */
  async #dropVersions(versions: string[]): Promise<void> {
    await this.#collections.chunks.deleteMany({ version: { $in: versions } });
    await Promise.all([
      this.#collections.texts.deleteMany({ _id: { $in: versions } }),
      this.#collections.vectors.deleteMany({ version: { $in: versions } }),
      this.#collections.segments.deleteMany({ versions: { $in: versions } }),
    ]);
  }
}

/** Throws unless the stored document is the one that the caller saw. Gives the condition that it still is at the write. */
function asSeen(id: string, stored: DocumentRecord | null, ifUpdatedAt?: string): Filter<DocumentRecord> {
  if (ifUpdatedAt === undefined) return {};
  if (ifUpdatedAt !== (stored && isLive(stored) ? stored.updatedAt.toISOString() : 'never')) throw overtaken(id);
  return { version: stored ? stored.version : { $exists: false } };
}

function overtaken(id: string): FoyerError {
  return new FoyerError('conflict', `Document "${id}" has been added, changed or deleted since you listed it.`);
}

function isLive({ expiresAt }: DocumentRecord): boolean {
  return !expiresAt || expiresAt.getTime() > Date.now();
}

function isOwnedBy(shelf: Shelf, { userId, conversationId }: Owner): boolean {
  return (!userId || shelf.userId === userId) && (!conversationId || shelf.conversationId === conversationId);
}
