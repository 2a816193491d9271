import { randomBytes } from 'node:crypto';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { type Collection, type Db, type Filter, GridFSBucket, ObjectId } from 'mongodb';
import { FoyerError } from '../../../shared/errors.js';
import type { Collections } from '../../platform/database/collections.js';
import { isDuplicateKey } from '../../platform/database/errors.js';

export const MAX_FILES_PER_CONVERSATION = 20;
const UNSENT_MS = 24 * 60 * 60 * 1000;
const BUCKET = 'file_contents';

export interface FileRecord {
  _id: string;
  tenant: string;
  userId: string;
  conversationId: string;
  /** One of the conversation's places for a file. A unique index on it keeps the cap across processes. */
  place: number;
  name: string;
  mediaType: string;
  size: number;
  /** The file in GridFS, and the text that was read from it. */
  content: ObjectId;
  text?: ObjectId;
  createdAt: Date;
  /** Set until a message carries the file. */
  expiresAt?: Date;
}

type NewFile = Pick<FileRecord, 'tenant' | 'userId' | 'conversationId' | 'name' | 'mediaType'>;

/** A record is written before its content and deleted after it, so no content is ever left without one. */
export class FileStore {
  readonly records: Collection<FileRecord>;
  readonly #db: Db;
  readonly #bucket: GridFSBucket;

  constructor(collections: Collections) {
    this.records = collections.get('files', [
      { key: { tenant: 1, conversationId: 1, place: 1 }, unique: true },
      { key: { tenant: 1, userId: 1 } },
      { key: { expiresAt: 1 }, sparse: true },
    ]);
    this.#db = collections.db;
    this.#bucket = new GridFSBucket(collections.db, { bucketName: BUCKET });
  }

  /** Throws `too_large` when the conversation is full. */
  async freePlace(tenant: string, conversationId: string): Promise<number> {
    const taken = await this.records.distinct('place', { tenant, conversationId });
    for (let place = 0; place < MAX_FILES_PER_CONVERSATION; place++) if (!taken.includes(place)) return place;
    throw new FoyerError('too_large', `A conversation can hold ${MAX_FILES_PER_CONVERSATION} files. Start a new one.`);
  }

  async add(file: NewFile, bytes: Buffer, text: string | undefined): Promise<FileRecord> {
    const record = await this.#insert({
      ...file,
      _id: randomBytes(16).toString('base64url'),
      size: bytes.length,
      content: new ObjectId(),
      ...(text !== undefined && { text: new ObjectId() }),
      createdAt: new Date(),
      expiresAt: new Date(Date.now() + UNSENT_MS),
    });
    try {
      await this.#write(record.content, bytes);
      if (record.text) await this.#write(record.text, Buffer.from(text ?? ''));
    } catch (error) {
      await this.remove({ _id: record._id }).catch(() => {});
      throw error;
    }
    return record;
  }

  stream(id: ObjectId): Readable {
    return this.#bucket.openDownloadStream(id);
  }

  bytes(id: ObjectId): Promise<Buffer> {
    return buffer(this.stream(id));
  }

  async remove(filter: Filter<FileRecord>): Promise<void> {
    for await (const { _id, content, text } of this.records.find(filter)) {
      // GridFSBucket.delete throws on a file that a crash left half written or half deleted.
      const ids = { $in: text ? [content, text] : [content] };
      await this.#db.collection(`${BUCKET}.files`).deleteMany({ _id: ids });
      await this.#db.collection(`${BUCKET}.chunks`).deleteMany({ files_id: ids });
      await this.records.deleteOne({ _id });
    }
  }

  async #insert(file: Omit<FileRecord, 'place'>): Promise<FileRecord> {
    for (;;) {
      const record = { ...file, place: await this.freePlace(file.tenant, file.conversationId) };
      try {
        await this.records.insertOne(record);
        return record;
      } catch (error) {
        if (!isDuplicateKey(error)) throw error;
      }
    }
  }

  #write(id: ObjectId, bytes: Buffer): Promise<void> {
    return pipeline(Readable.from([bytes]), this.#bucket.openUploadStreamWithId(id, id.toHexString()));
  }
}
