import { LRUCache } from 'lru-cache';
import { Lines } from '../../platform/lines.js';
import type { FileRecord, FileStore } from './file-store.js';
import { imageForModel, type ModelImage } from './scale-image.js';

const CACHED_CHARS = 32 * 1024 * 1024;
const CACHED_MS = 10 * 60 * 1000;

/** Attached images as a model gets them. The next turns send them again, so recent copies are kept. */
export class ModelImages {
  readonly #store: Pick<FileStore, 'bytes'>;
  readonly #copies = new LRUCache<string, ModelImage>({
    maxSize: CACHED_CHARS,
    sizeCalculation: ({ base64 }) => base64.length + 1,
    ttl: CACHED_MS,
    ttlAutopurge: true,
  });
  /** A tenant scales one image at a time, so that it cannot take all of libuv's threads. */
  readonly #lines = new Lines();

  constructor(store: Pick<FileStore, 'bytes'>) {
    this.#store = store;
  }

  async of(file: FileRecord): Promise<ModelImage | undefined> {
    return this.#copies.get(file._id) ?? this.#lines.join(file.tenant, () => this.#make(file));
  }

  async #make({ _id, content, mediaType }: FileRecord): Promise<ModelImage | undefined> {
    const copy = this.#copies.get(_id) ?? (await imageForModel(await this.#store.bytes(content), mediaType));
    this.#copies.set(_id, copy);
    return copy;
  }
}
