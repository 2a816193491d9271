import { once, setMaxListeners } from 'node:events';
import type { Logger } from 'pino';
import { messageOf } from '../../shared/errors.js';
import type { LocalModel } from '../models/local/local-model.js';
import { changesSince } from './store/changes.js';
import { type Collections, SHARED, type ShelfState } from './store/records.js';
import { unembedded } from './store/unembedded.js';
import { type Reader, storeVectors } from './store/vector-store.js';

/** The sweep has this many shelves under way. A put or a search starts its own shelf at once. */
const SHELVES_AT_ONCE = 8;
/** A batch waits for the turns of other tenants, and the model has its own limit for one text. */
const BATCH_TIMEOUT_MS = 60 * 60_000;
const UNREAD_CHARS = 40;
const WITHOUT_CHANGES = { projection: { recent: 0 } };

type ShelfName = Pick<ShelfState, '_id' | 'tenant'>;

/** The local model gives every tenant the same vectors, so an inherited or shared document is embedded once. */
export function localReader(model: LocalModel, tenant: string): Reader {
  // A search never uses the vector of a text in a language that the model does not know, so a cheap one will do.
  const worthReading = (text: string): string => (model.reads(text) ? text : text.slice(0, UNREAD_CHARS));
  const embed = async (texts: string[], signal: AbortSignal): Promise<number[][]> =>
    (await model.ofTexts(texts.map(worthReading), tenant, signal)).map((vector) => [...vector]);
  return { tenant: SHARED, embedder: { model: model.id, stallMs: BATCH_TIMEOUT_MS, embed } };
}

/** Has the local model embed stored documents in the background. Nothing here throws: the next sweep tries again. */
export class Backlog {
  readonly #collections: Collections;
  readonly #modelOf: (tenant: string) => Promise<LocalModel | undefined>;
  readonly #log: Logger;
  readonly #closing = new AbortController();
  /** Closing does not wait for a download. */
  readonly #closed = once(this.#closing.signal, 'abort');
  readonly #working = new Map<string, Promise<void>>();
  #sweeping: Promise<void> | undefined;

  constructor(collections: Collections, modelOf: (tenant: string) => Promise<LocalModel | undefined>, log: Logger) {
    this.#collections = collections;
    this.#modelOf = modelOf;
    this.#log = log;
    setMaxListeners(0, this.#closing.signal);
  }

  /** After a put: embeds what has changed since the shelf last had all its vectors, if its tenant uses the local model. */
  async follow(shelf: ShelfName): Promise<void> {
    const model = await this.#readyModel(shelf.tenant);
    if (model) await this.#start(shelf, model, false);
  }

  /** For a search that found vectors missing. The shelf may be inherited from a tenant with another model. */
  complete(shelf: ShelfName, model: LocalModel): Promise<void> {
    return this.#start(shelf, model, true);
  }

  /** Finds what no put in this process announced: an earlier release's documents, `foyer ingest`, work cut short. */
  sweep(): Promise<void> {
    this.#sweeping ??= this.#embedAll()
      .catch((error: unknown) => this.#report(error))
      .finally(() => {
        this.#sweeping = undefined;
      });
    return this.#sweeping;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all([this.#sweeping, ...this.#working.values()]);
  }

  async #embedAll(): Promise<void> {
    // A customer's own shelves are small and many. They are embedded when they are written or searched.
    const shelves = await this.#collections.shelves.find<ShelfState>({ scope: 'tenant' }, WITHOUT_CHANGES).toArray();
    const waiting = shelves.values();
    const work = async (): Promise<void> => {
      for (const shelf of waiting) {
        const model = await this.#readyModel(shelf.tenant);
        if (model && embeddedUpTo(shelf, model) !== shelf.revision) await this.#start(shelf, model, false);
      }
    };
    await Promise.all(Array.from({ length: SHELVES_AT_ONCE }, work));
  }

  #start(shelf: ShelfName, model: LocalModel, everything: boolean): Promise<void> {
    const working =
      this.#working.get(shelf._id) ??
      this.#catchUp(shelf, model, everything)
        .catch((error: unknown) => this.#report(error, shelf.tenant))
        .finally(() => this.#working.delete(shelf._id));
    this.#working.set(shelf._id, working);
    return working;
  }

  async #catchUp({ _id, tenant }: ShelfName, model: LocalModel, everything: boolean): Promise<void> {
    const collections = this.#collections;
    const shelf = await collections.shelves.findOne<ShelfState>({ _id }, WITHOUT_CHANGES);
    if (!shelf) return;
    const reader = localReader(model, tenant);
    const kind = { reader: reader.tenant, model: model.id, dimensions: model.dimensions };
    for (let done = everything ? 0 : embeddedUpTo(shelf, model); ; ) {
      const changes = await changesSince(collections, shelf, done);
      if (!changes || changes.revision === done) return;
      for await (const texts of unembedded(collections, _id, kind, changes.keys))
        await storeVectors(collections, reader, texts, this.#closing.signal);
      done = changes.revision;
      const embedded = { model: kind.model, revision: done };
      await collections.shelves.updateOne({ _id, epoch: shelf.epoch }, { $set: { embedded } });
    }
  }

  async #readyModel(tenant: string): Promise<LocalModel | undefined> {
    const { signal } = this.#closing;
    // Documents may be stored before their tenant is.
    const model = signal.aborted ? undefined : await this.#modelOf(tenant).catch(() => undefined);
    const isReady = model && (model.isReady || (await Promise.race([model.ready(), this.#closed])));
    return isReady && !signal.aborted ? model : undefined;
  }

  #report(error: unknown, tenant?: string): void {
    if (this.#closing.signal.aborted) return;
    this.#log.warn({ tenant, cause: messageOf(error) }, 'Some documents could not be embedded; trying again later');
  }
}

function embeddedUpTo({ embedded }: ShelfState, model: LocalModel): number {
  return embedded?.model === model.id ? embedded.revision : 0;
}
