import type { Readable } from 'node:stream';
import type { ObjectId } from 'mongodb';
import type { Logger } from 'pino';
import { FoyerError, messageOf } from '../../../shared/errors.js';
import { MAX_UPLOAD_BYTES } from '../../../shared/limits.js';
import type { FilePart } from '../../../shared/messages.js';
import { shorten } from '../../../shared/words.js';
import type { Knowledge } from '../../knowledge/knowledge.js';
import { ReaderPool } from '../../knowledge/reading/reader-pool.js';
import type { Collections } from '../../platform/database/collections.js';
import type { Keyring } from '../../platform/identity/keyring.js';
import type { Sender } from '../../tenants/limits/rate-limits.js';
import { type FileRecord, FileStore } from './file-store.js';
import { inspect, passingTypeOf, plainName } from './inspect.js';
import { ModelImages } from './model-images.js';
import { FILES_PATH, openTicket, sealTicket } from './tickets.js';

const READER_LIMITS = { processes: 2, timeoutMs: 30_000, maxMemory: 512 * 1024 * 1024 };
/** Of one file's text: what is searchable, and what a model reads whole on the turn that brings it. */
const MAX_TEXT_CHARS = 1_000_000;
const MAX_PROMPT_CHARS = 12_000;
const MAX_UPLOADS_PER_USER = 5;
const SWEEP_INTERVAL_MS = 10 * 60 * 1000;
/** The sweep waits this long past a file's expiry, so that it never takes one that a message is just claiming. */
const SWEEP_MARGIN_MS = 60_000;

export interface FilesOptions {
  collections: Collections;
  keyring: Keyring;
  knowledge: Pick<Knowledge, 'remember'>;
  log: Logger;
}

export interface AttachedText {
  name: string;
  /** Absent for an image. */
  text?: string;
  /** A text file as it is written, with what `text` leaves out, such as a page's comments. */
  source?: string;
}

/** Gives the file as it may be stored, or throws. */
export type UploadScreen = (sender: Sender, conversationId: string, file: AttachedText) => Promise<AttachedText>;

export interface Upload {
  name: string;
  /** The size that the sender announces, if any. */
  length?: number;
  body: AsyncIterable<Uint8Array>;
  screen: UploadScreen;
}

export interface Download {
  file: FilePart;
  content: Readable;
}

export interface ModelFiles {
  images: { mediaType: string; base64: string }[];
  texts: { name: string; text: string }[];
}

/** Attachments, from customers and from staff. */
export class Files {
  readonly #store: FileStore;
  readonly #images: ModelImages;
  readonly #keyring: Keyring;
  readonly #knowledge: FilesOptions['knowledge'];
  readonly #readers = new ReaderPool(READER_LIMITS);
  /** Uploads in flight by tenant and user, so that nobody fills the readers' queue or the server's memory. */
  readonly #uploading = new Map<string, number>();
  readonly #sweeper: NodeJS.Timeout;

  constructor({ collections, keyring, knowledge, log }: FilesOptions) {
    this.#store = new FileStore(collections);
    this.#images = new ModelImages(this.#store);
    this.#keyring = keyring;
    this.#knowledge = knowledge;
    this.#sweeper = setInterval(() => {
      this.sweep().catch((error: unknown) => log.warn({ cause: messageOf(error) }, 'The sweep of unsent files failed'));
    }, SWEEP_INTERVAL_MS).unref();
  }

  /** A path that works for ten minutes: to upload to the conversation, or with `fileId` to download that file. */
  ticket(terms: { caller: Sender; conversationId: string; fileId?: string; maxBytes: number }): string {
    const { caller, conversationId, fileId, maxBytes } = terms;
    const sender = fileId ? undefined : caller;
    const ticket = { tenant: caller.tenant, userId: caller.user.id, sender, conversationId, fileId, maxBytes };
    return `${FILES_PATH}/${sealTicket(this.#keyring, ticket)}`;
  }

  async upload(ticket: string, upload: Upload): Promise<FilePart> {
    const { tenant, userId, conversationId, sender: caller, maxBytes } = openTicket(this.#keyring, ticket);
    if (!caller) throw new FoyerError('forbidden', 'This link is for a download.');
    const sender = JSON.stringify([tenant, userId]);
    const inFlight = this.#uploading.get(sender) ?? 0;
    if (inFlight >= MAX_UPLOADS_PER_USER) throw new FoyerError('rate_limited', 'Wait for your other files to finish.');
    this.#uploading.set(sender, inFlight + 1);
    try {
      await this.#store.freePlace(tenant, conversationId);
      const name = plainName(upload.name);
      const bytes = await receive({ ...upload, name }, Math.min(maxBytes, MAX_UPLOAD_BYTES));
      const read = await inspect(bytes, name, this.#readers);
      const source = read.mediaType === 'text/plain' ? bytes.toString() : undefined;
      const screened = await upload.screen(caller, conversationId, { name, text: read.text, source });
      const { content, ...file } =
        screened.text === read.text && screened.source === source
          ? { name: screened.name, mediaType: read.mediaType, content: bytes }
          : asText(screened);
      const text = screened.text && shorten(screened.text, MAX_TEXT_CHARS);
      return partOf(await this.#store.add({ tenant, userId, conversationId, ...file }, content, text));
    } finally {
      const left = (this.#uploading.get(sender) ?? 1) - 1;
      if (left > 0) this.#uploading.set(sender, left);
      else this.#uploading.delete(sender);
    }
  }

  /** Any kind of file, such as a scanned label. It is not read, so no model gets its content. */
  async addFromStaff(
    file: Pick<FileRecord, 'tenant' | 'userId' | 'conversationId' | 'name'>,
    bytes: Buffer,
  ): Promise<FilePart> {
    const name = plainName(file.name);
    if (bytes.length === 0) throw new FoyerError('invalid_document', `"${name}" is empty.`);
    if (bytes.length > MAX_UPLOAD_BYTES) throw overLimit(name, MAX_UPLOAD_BYTES);
    return partOf(await this.#store.add({ ...file, name, mediaType: await passingTypeOf(bytes) }, bytes, undefined));
  }

  async download(ticket: string): Promise<Download> {
    const { tenant, userId, conversationId, fileId } = openTicket(this.#keyring, ticket);
    if (fileId === undefined) throw new FoyerError('forbidden', 'This link is for an upload.');
    return this.#open({ _id: fileId, tenant, userId, conversationId });
  }

  /** Any of the tenant's files. For staff: the caller must have checked who asks. */
  read(tenant: string, fileId: string): Promise<Download> {
    return this.#open({ _id: fileId, tenant });
  }

  /** Call it when a message carries these files. From then on they are kept, and their text can be found. */
  async describe(tenant: string, conversationId: string, ids: string[]): Promise<FilePart[]> {
    const records = await this.#find(tenant, conversationId, ids);
    if (records.length < new Set(ids).size) throw noSuchFile();
    for (const { _id, userId, name, text, expiresAt } of records) {
      if (!expiresAt) continue;
      if (text) {
        const content = (await this.#store.bytes(text)).toString();
        await this.#knowledge.remember({
          tenant,
          userId,
          conversationId,
          id: `file:${_id}`,
          title: name,
          text: content,
        });
      }
      await this.#store.records.updateOne({ _id }, { $unset: { expiresAt: true } });
    }
    return records.map(partOf);
  }

  async forModel(tenant: string, conversationId: string, ids: string[]): Promise<ModelFiles> {
    const files: ModelFiles = { images: [], texts: [] };
    for (const record of await this.#find(tenant, conversationId, ids)) {
      const { name, text } = record;
      const image = record.mediaType.startsWith('image/') ? await this.#images.of(record) : undefined;
      if (image) files.images.push(image);
      else files.texts.push({ name, text: text ? await this.#opening(text) : '(An image that could not be read.)' });
    }
    return files;
  }

  eraseConversation(tenant: string, conversationId: string): Promise<void> {
    return this.#store.remove({ tenant, conversationId });
  }

  eraseUser(tenant: string, userId: string): Promise<void> {
    return this.#store.remove({ tenant, userId });
  }

  eraseTenant(tenant: string): Promise<void> {
    return this.#store.remove({ tenant });
  }

  /** Lists the user's files. `read` gives each one's content. */
  async exportUser(
    tenant: string,
    userId: string,
  ): Promise<(FilePart & { conversationId: string; createdAt: string })[]> {
    const records = await this.#store.records.find({ tenant, userId }).sort({ createdAt: 1 }).toArray();
    return records.map((record) => {
      return { ...partOf(record), conversationId: record.conversationId, createdAt: record.createdAt.toISOString() };
    });
  }

  async moveUser(tenant: string, fromId: string, toId: string): Promise<void> {
    await this.#store.records.updateMany({ tenant, userId: fromId }, { $set: { userId: toId } });
  }

  /** Deletes uploads that no message carried within a day. It also runs by itself. */
  sweep(): Promise<void> {
    return this.#store.remove({ expiresAt: { $lt: new Date(Date.now() - SWEEP_MARGIN_MS) } });
  }

  close(): void {
    clearInterval(this.#sweeper);
    this.#readers.close();
  }

  async #opening(text: ObjectId): Promise<string> {
    return shorten((await this.#store.bytes(text)).toString(), MAX_PROMPT_CHARS);
  }

  /** In the order of `ids`, each once. */
  async #find(tenant: string, conversationId: string, ids: string[]): Promise<FileRecord[]> {
    if (ids.length === 0) return [];
    const records = await this.#store.records.find({ _id: { $in: ids }, tenant, conversationId }).toArray();
    return records.filter(isKept).sort((one, other) => ids.indexOf(one._id) - ids.indexOf(other._id));
  }

  async #open(filter: Partial<Pick<FileRecord, '_id' | 'tenant' | 'userId' | 'conversationId'>>): Promise<Download> {
    const record = await this.#store.records.findOne(filter);
    if (!record || !isKept(record)) throw noSuchFile();
    return { file: partOf(record), content: this.#store.stream(record.content) };
  }
}

function overLimit(name: string, maxBytes: number): FoyerError {
  const limit = maxBytes >= 1024 * 1024 ? `${+(maxBytes / 1024 / 1024).toFixed(1)} MB` : `${maxBytes} bytes`;
  return new FoyerError('too_large', `"${name}" is over the limit of ${limit}.`);
}

/** Stops reading at the first byte over the limit. */
async function receive({ name, length = 0, body }: Upload, maxBytes: number): Promise<Buffer> {
  const tooLarge = overLimit(name, maxBytes);
  if (length > maxBytes) throw tooLarge;
  const parts: Uint8Array[] = [];
  let size = 0;
  for await (const part of body) {
    size += part.length;
    if (size > maxBytes) throw tooLarge;
    parts.push(part);
  }
  return Buffer.concat(parts);
}

/** The original holds what was redacted, so the redacted text is kept in its place. */
function asText({ name, text = '' }: AttachedText): { name: string; mediaType: string; content: Buffer } {
  return { name: name.replace(/\.(pdf|docx|xlsx)$/i, '.txt'), mediaType: 'text/plain', content: Buffer.from(text) };
}

function isKept({ expiresAt }: FileRecord): boolean {
  return !expiresAt || expiresAt.getTime() > Date.now();
}

function partOf({ _id, name, mediaType, size }: FileRecord): FilePart {
  return { type: 'file', id: _id, name, mediaType, size };
}

function noSuchFile(): FoyerError {
  return new FoyerError('not_found', 'There is no such file in this conversation. Attach it again.');
}
