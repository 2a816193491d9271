import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Db } from 'mongodb';
import {
  type KnowledgeSource,
  type SourcesApi,
  sourceDeleteOptionsSchema,
  sourceIdSchema,
  sourceSchema,
  syncOptionsSchema,
} from '../../../shared/admin/sources.js';
import { FoyerError } from '../../../shared/errors.js';
import { isDuplicateKey } from '../../platform/database/errors.js';
import { parseInput } from '../../platform/schemas/parse-input.js';
import { sourceOf } from '../ingest/site.js';
import {
  dueAfter,
  isSamePlace,
  openSourceCollections,
  publicSource,
  type SourceCollections,
  type SourceRecord,
} from './records.js';
import { Runner, type RunnerOptions } from './runner.js';

const MAX_SOURCES = 100;
/** So that a `sync` straight after a `put` is the first sync, and reports what was added. */
const FIRST_SYNC_DELAY_MS = 1000;
const LOOK_AGAIN_MS = 25;
const LONGEST_LOOK_AGAIN_MS = 1000;
const LIVE = { deletion: { $exists: false } };

type Settings = Pick<SourceRecord, 'namespace' | 'url' | 'everyHours'>;

/** The sites that tenants' documents follow. Any process may be asked, and any one of them does the work. */
export class Sources {
  readonly #collections: SourceCollections;
  readonly #runner: Runner;

  static async open({ db, ...options }: RunnerOptions & { db: Db }): Promise<Sources> {
    return new Sources(await openSourceCollections(db), options);
  }

  private constructor(collections: SourceCollections, options: RunnerOptions) {
    this.#collections = collections;
    this.#runner = new Runner(collections, options);
  }

  forTenant(tenant: string): SourcesApi {
    const idOf = (id: unknown): string => parseInput("The source's id", sourceIdSchema, id);
    return {
      put: async (id, source) => {
        const { url, everyHours, namespace = idOf(id) } = parseInput('sources.put', sourceSchema, source);
        return publicSource(await this.#put(tenant, idOf(id), { url: sourceOf(url), everyHours, namespace }));
      },
      list: async () => (await this.#all(tenant)).filter(({ deletion }) => !deletion).map(publicSource),
      sync: async (id, options = {}) =>
        this.#sync(tenant, idOf(id), parseInput('sources.sync', syncOptionsSchema, options).wait),
      delete: async (id, options = {}) =>
        this.#delete(tenant, idOf(id), parseInput('sources.delete', sourceDeleteOptionsSchema, options)),
    };
  }

  /** Starts the syncs that are due. It does not wait for them. */
  poll(): Promise<void> {
    return this.#runner.startDue();
  }

  /** Resolves once no process can write another of the tenant's documents. */
  async eraseTenant(tenant: string): Promise<void> {
    await Promise.all((await this.#all(tenant)).map(({ id }) => this.#delete(tenant, id, { keepDocuments: true })));
    await this.#collections.pages.deleteMany({ tenant });
  }

  close(): Promise<void> {
    return this.#runner.close();
  }

  #all(tenant: string): Promise<SourceRecord[]> {
    return this.#collections.sources.find({ tenant }).sort({ id: 1 }).toArray();
  }

  async #put(tenant: string, id: string, settings: Settings): Promise<SourceRecord> {
    const all = await this.#all(tenant);
    const known = all.find((one) => one.id === id);
    const twin = all.find((one) => one !== known && !one.deletion && isSamePlace(one, settings));
    if (twin) throw new FoyerError('conflict', `Source "${twin.id}" already reads that address into this namespace.`);
    if (!known && all.length >= MAX_SOURCES)
      throw new FoyerError('too_large', `A tenant may have ${MAX_SOURCES} sources. A sitemap can list many pages.`);
    if (known?.deletion) await this.#untilDeleted(known._id);
    const stored = await (known ? this.#change(known, settings) : this.#add(tenant, id, settings));
    // Somebody else was first.
    return stored ?? this.#put(tenant, id, settings);
  }

  async #add(tenant: string, id: string, settings: Settings): Promise<SourceRecord | null> {
    const dueAt = new Date(Date.now() + FIRST_SYNC_DELAY_MS);
    const record = { _id: randomUUID(), tenant, id, ...settings, dueAt, asked: 0, answered: 0, former: [] };
    return this.#collections.sources.insertOne(record).then(
      () => record,
      (error: unknown) => (isDuplicateKey(error) ? null : Promise.reject(error)),
    );
  }

  /** Putting the same again, as a program does at each start, leaves the schedule as it is. */
  #change(known: SourceRecord, settings: Settings): Promise<SourceRecord | null> {
    const { _id, namespace, url, dueAt, lastSync } = known;
    const asSeen = { _id, namespace, url, dueAt, ...LIVE };
    const { sources } = this.#collections;
    if (isSamePlace(known, settings)) {
      const isPlanned = lastSync && dueAt > new Date();
      const $set = { ...settings, dueAt: isPlanned ? dueAfter(lastSync, settings.everyHours) : dueAt };
      return sources.findOneAndUpdate(asSeen, { $set }, { returnDocument: 'after' });
    }
    const former = [...known.former, { namespace, url }].filter((place) => !isSamePlace(place, settings));
    return sources.findOneAndUpdate(
      asSeen,
      {
        $set: { ...settings, former, stop: true, dueAt: new Date(Date.now() + FIRST_SYNC_DELAY_MS) },
        $unset: { lastSync: true, earlierSyncs: true },
      },
      { returnDocument: 'after' },
    );
  }

  async #sync(tenant: string, id: string, wait: boolean): Promise<KnowledgeSource> {
    const { sources } = this.#collections;
    const request = { $min: { dueAt: new Date() }, $inc: { asked: 1 } };
    const asked = await sources.findOneAndUpdate({ tenant, id, ...LIVE }, request, { returnDocument: 'after' });
    return this.#eventually(async () => {
      await this.#runner.startDue();
      const latest = asked && (await sources.findOne({ _id: asked._id, ...LIVE }));
      if (!asked || !latest) throw new FoyerError('not_found', `There is no source "${id}".`);
      return !wait || (latest.lastSync && latest.answered >= asked.asked) ? publicSource(latest) : undefined;
    });
  }

  async #delete(tenant: string, id: string, deletion: { keepDocuments: boolean }): Promise<boolean> {
    const { sources } = this.#collections;
    const request = { $set: { deletion, stop: true, dueAt: new Date() } } as const;
    const found = await sources.findOneAndUpdate({ tenant, id, ...LIVE }, request);
    const going = found ?? (await sources.findOne({ tenant, id, deletion: { $exists: true } }));
    if (going) await this.#untilDeleted(going._id);
    return found !== null;
  }

  #untilDeleted(_id: string): Promise<true> {
    return this.#eventually(async () => {
      await this.#runner.startDeletion(_id);
      return (await this.#collections.sources.countDocuments({ _id })) === 0 || undefined;
    });
  }

  /** The work may be in another process, so only the database can tell of its end. */
  async #eventually<Result>(look: () => Promise<Result | undefined>): Promise<Result> {
    for (let gap = LOOK_AGAIN_MS; !this.#runner.isClosed; gap = Math.min(gap * 1.2, LONGEST_LOOK_AGAIN_MS)) {
      const result = await look().catch((error: unknown) =>
        this.#runner.isClosed ? undefined : Promise.reject(error),
      );
      if (result !== undefined) return result;
      await sleep(gap);
    }
    throw new FoyerError('closed', 'Foyer has been closed. The next process to run takes up the work.');
  }
}
