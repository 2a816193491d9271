import { LRUCache } from 'lru-cache';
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
  readonly #lastOf = new Map<string, Promise<unknown>>();

  constructor(store: Pick<FileStore, 'bytes'>) {
    this.#store = store;
  }

  async of(file: FileRecord): Promise<ModelImage | undefined> {
    const known = this.#copies.get(file._id);
    if (known) return known;
    const make = (): Promise<ModelImage | undefined> => this.#make(file);
    const making = Promise.resolve(this.#lastOf.get(file.tenant)).then(make, make);
    this.#lastOf.set(file.tenant, making);
    try {
      return await making;
    } finally {
      if (this.#lastOf.get(file.tenant) === making) this.#lastOf.delete(file.tenant);
    }
  }

  async #make({ _id, content, mediaType }: FileRecord): Promise<ModelImage | undefined> {
    const copy = this.#copies.get(_id) ?? (await imageForModel(await this.#store.bytes(content), mediaType));
    this.#copies.set(_id, copy);
    return copy;
  }
}
