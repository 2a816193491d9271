import { setMaxListeners } from 'node:events';
import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import { messageOf } from '../../shared/errors.js';
import { LocalModel } from '../models/local/local-model.js';
import { waitAtMost } from '../platform/within-time.js';
import type { Collections, ShelfState } from './store/records.js';
import { unembedded } from './store/unembedded.js';
import { type ChunkText, type Embedder, embedChecked, type Reader, storeVectors } from './store/vector-store.js';

const QUERY_TIMEOUT_MS = 5000;
/** The search that finds vectors missing waits this long for them, which is enough for a small shelf. */
export const FILL_WAIT_MS = 2000;
const REST_AFTER_FAILURE_MS = 30_000;

export type EmbedderOf = (tenant: string) => Promise<Embedder | LocalModel | undefined>;

/** Every use of an embedding model. None of them throws: when the model fails, keywords answer alone. */
export class Embeddings {
  readonly #collections: Collections;
  readonly #embedderOf: EmbedderOf;
  readonly #log: Logger;
  readonly #closing = new AbortController();
  readonly #filling = new Map<string, Promise<void>>();
  /** Work that failed lately. It is left alone for a while, so that an outage does not slow every put and search. */
  readonly #resting = new LRUCache<string, true>({ max: 10_000, ttl: REST_AFTER_FAILURE_MS });

  constructor(collections: Collections, embedderOf: EmbedderOf, log: Logger) {
    this.#collections = collections;
    this.#embedderOf = embedderOf;
    this.#log = log;
    setMaxListeners(0, this.#closing.signal);
  }

  /** A local model that is still being fetched counts as none. */
  async modelFor(tenant: string): Promise<Embedder | LocalModel | undefined> {
    const model = await this.#configured(tenant);
    return model instanceof LocalModel && !(await model.readySoon()) ? undefined : model;
  }

  /** One vector for all of `texts`, each of which counts alike. */
  async ofLocalQuery(
    model: LocalModel,
    texts: string[],
    { tenant, signal }: { tenant: string; signal?: AbortSignal },
  ): Promise<number[] | undefined> {
    const embed = async (_: string[], limited: AbortSignal): Promise<number[][]> => {
      const [first = [], ...rest] = await Promise.all(texts.map((text) => model.ofQuery(text, limited, tenant)));
      return [[...first].map((value, at) => rest.reduce((sum, other) => sum + (other[at] ?? 0), value))];
    };
    return this.ofQuery({ tenant, embedder: { model: model.id, embed } }, '', signal);
  }

  async ofQuery(reader: Reader, text: string, signal = this.#closing.signal): Promise<number[] | undefined> {
    const embed = (): Promise<number[][]> => embedChecked(reader.embedder, [text], signal, QUERY_TIMEOUT_MS);
    return (await this.#attempt('query', reader, signal, embed))?.[0];
  }

  /** A provider's model embeds as a document is put. The local one does so later, in the `Backlog`. */
  async ofNewChunks(tenant: string, texts: () => ChunkText[]): Promise<void> {
    const { signal } = this.#closing;
    const embedder = await this.#configured(tenant);
    if (!embedder || embedder instanceof LocalModel) return;
    const reader = { tenant, embedder };
    await this.#attempt('put', reader, signal, () => storeVectors(this.#collections, reader, texts(), signal));
  }

  /** Starts to embed what a shelf lacks, and says whether it did: after a failure, a change of model, or a put by another owner. */
  async fill(shelf: ShelfState, reader: Reader, dimensions: number): Promise<boolean> {
    const kind = { reader: reader.tenant, model: reader.embedder.model, dimensions };
    const key = JSON.stringify([shelf.epoch, kind]);
    if (this.#filling.has(key)) return false;
    const { signal } = this.#closing;
    const filling = this.#attempt('fill', reader, signal, async () => {
      for await (const texts of unembedded(this.#collections, shelf._id, kind))
        await storeVectors(this.#collections, reader, texts, signal);
    }).finally(() => this.#filling.delete(key));
    this.#filling.set(key, filling);
    await waitAtMost(FILL_WAIT_MS, filling);
    return true;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all(this.#filling.values());
  }

  #configured(tenant: string): ReturnType<EmbedderOf> {
    return this.#embedderOf(tenant).catch((error: unknown) => {
      this.#log.warn({ tenant, cause: messageOf(error) }, 'No embedding model could be set up; using keywords alone');
      return undefined;
    });
  }

  async #attempt<Result>(
    work: 'query' | 'put' | 'fill',
    { tenant, embedder: { model } }: Reader,
    signal: AbortSignal,
    run: () => Promise<Result>,
  ): Promise<Result | undefined> {
    const key = JSON.stringify([work, tenant, model]);
    if (this.#resting.has(key)) return undefined;
    const started = performance.now();
    try {
      return await run();
    } catch (error) {
      if (signal.aborted) return undefined;
      // A query that fails at once costs nothing to try again.
      if (work !== 'query' || performance.now() - started > QUERY_TIMEOUT_MS / 2) this.#resting.set(key, true);
      this.#log.warn({ tenant, model, work, cause: messageOf(error) }, 'Embedding failed; using keywords alone');
      return undefined;
    }
  }
}
