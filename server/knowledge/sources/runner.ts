import type { Logger } from 'pino';
import type { KnowledgeBase } from '../../../shared/admin/knowledge.js';
import type { SyncResult } from '../../../shared/admin/sources.js';
import { FoyerError } from '../../../shared/errors.js';
import { isDatabaseUnavailable } from '../../platform/database/errors.js';
import type { Outbound } from '../../platform/outbound/outbound.js';
import { conditionalDownloader, DOWNLOAD_TIMEOUT_MS } from '../ingest/download.js';
import { READER_LIMITS } from '../ingest/ingest.js';
import { MAX_DOCUMENT_BYTES } from '../limits.js';
import { ReaderPool } from '../reading/reader-pool.js';
import { Hold } from './hold.js';
import { isSamePlace, type Place, type SourceCollections } from './records.js';
import { SiteCopy } from './site-copy.js';
import { type Documents, removeDocuments, syncSite, type Tally, whileHeld } from './sync.js';

/** In one process. A sync mostly waits for its site, and they all share one reader. */
const SYNCS_AT_ONCE = 8;
const SYNCS_OF_ONE_TENANT = 4;
/** Past the downloader's own, whose messages are about a document. */
const OUTBOUND_LIMITS = { timeoutMs: DOWNLOAD_TIMEOUT_MS + 1000, maxBytes: MAX_DOCUMENT_BYTES + 2 ** 20 };

export interface RunnerOptions {
  log: Logger;
  knowledgeOf(tenant: string): KnowledgeBase;
  /** With the tenant's host rules. */
  outboundOf(tenant: string): Promise<Outbound>;
}

/** This process's share of the work on sources: syncs that are due, and deletions. */
export class Runner {
  readonly #collections: SourceCollections;
  readonly #options: RunnerOptions;
  readonly #readers = new ReaderPool(READER_LIMITS);
  readonly #running = new Map<Hold, Promise<void>>();
  #taking: Promise<unknown> = Promise.resolve();
  #isClosed = false;

  constructor(collections: SourceCollections, options: RunnerOptions) {
    this.#collections = collections;
    this.#options = options;
  }

  get isClosed(): boolean {
    return this.#isClosed;
  }

  /** Starts what is due and has room. */
  startDue(): Promise<void> {
    return this.#inTurn(async () => {
      while (!this.#isClosed && this.#running.size < SYNCS_AT_ONCE) {
        const tenants = [...this.#running.keys()].map(({ source }) => source.tenant);
        const full = tenants.filter((tenant) => tenants.filter((one) => one === tenant).length >= SYNCS_OF_ONE_TENANT);
        const hold = await Hold.take(this.#collections.sources, {
          dueAt: { $lte: new Date() },
          tenant: { $nin: full },
        });
        if (!hold) return;
        this.#start(hold);
      }
    });
  }

  /** Starts a deletion, which waits for no room. If the source is being synced here, that is stopped first. */
  startDeletion(_id: string): Promise<void> {
    return this.#inTurn(async () => {
      for (const hold of this.#running.keys()) if (hold.source._id === _id && !hold.source.deletion) hold.stop();
      const hold = this.#isClosed ? undefined : await Hold.take(this.#collections.sources, { _id });
      if (hold) this.#start(hold);
    });
  }

  /** What was stopped is still due, so another process takes it up. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#taking;
    for (const hold of this.#running.keys()) hold.stop();
    this.#readers.close();
    await Promise.all(this.#running.values());
  }

  #inTurn(take: () => Promise<void>): Promise<void> {
    const taken = this.#taking.then(take);
    this.#taking = taken.catch(() => {});
    return taken;
  }

  #start(hold: Hold): void {
    const { tenant, id, deletion } = hold.source;
    const work = async (): Promise<void> => {
      try {
        const documents = whileHeld(hold, this.#options.knowledgeOf(tenant));
        await (deletion ? this.#delete(hold, documents) : this.#sync(hold, documents));
      } catch (err) {
        if (!hold.signal.aborted) this.#options.log.warn({ err, tenant, source: id }, 'Work on a source was cut short');
      }
      await hold.release();
      this.#running.delete(hold);
    };
    this.#running.set(hold, work());
  }

  async #sync(hold: Hold, documents: Documents): Promise<void> {
    const { source, signal } = hold;
    const { tenant } = source;
    const { log, outboundOf } = this.#options;
    const startedAt = new Date().toISOString();
    const tally: Tally = { added: 0, changed: 0, unchanged: 0, removed: 0, kept: 0, failed: 0, problems: [] };
    let { former } = source;
    try {
      // Asked for each time, so that a host that is taken from the tenant is closed to a running sync too.
      const send: typeof fetch = async (url, init) =>
        (await outboundOf(tenant)).fetch(url, { ...init, ...OUTBOUND_LIMITS });
      const site = new SiteCopy(this.#collections.pages, source, conditionalDownloader(send, signal));
      const read: ReaderPool['read'] = (file) => this.#readers.read(file, { tenant, signal });
      const beside = { tenant, namespace: source.namespace, _id: { $ne: source._id } };
      const neighbours = await this.#collections.sources.distinct('url', beside);
      await syncSite({ hold, documents, site, readers: { read }, tally, neighbours });
      if (former.length > 0 && tally.added + tally.changed + tally.unchanged > tally.failed) {
        tally.removed += await this.#vacate(hold, documents, former);
        former = [];
      }
    } catch (err) {
      if (signal.aborted || isDatabaseUnavailable(err)) throw err;
      if (!(err instanceof FoyerError)) log.error({ err, tenant, source: source.id }, 'A sync broke down');
      tally.error =
        err instanceof FoyerError ? err.message : "Something went wrong in Foyer. The server's log has the cause.";
    }
    const status: SyncResult['status'] = tally.error ? 'failed' : tally.failed + tally.kept > 0 ? 'partial' : 'ok';
    if (tally.error) log.warn({ tenant, source: source.id, cause: tally.error }, 'A source could not be synced');
    await hold.finish({ status, startedAt, finishedAt: new Date().toISOString(), ...tally }, former);
  }

  async #delete(hold: Hold, documents: Documents): Promise<void> {
    const { sources, pages } = this.#collections;
    const { _id, deletion, former } = hold.source;
    if (!deletion?.keepDocuments) await this.#vacate(hold, documents, [hold.source, ...former]);
    await pages.deleteMany({ source: _id });
    await sources.deleteOne({ _id });
  }

  /** Removes the documents of these places, unless another source has moved in. Resolves to how many went. */
  async #vacate({ source }: Hold, documents: Documents, places: Place[]): Promise<number> {
    const { sources } = this.#collections;
    const others = { tenant: source.tenant, _id: { $ne: source._id }, deletion: { $exists: false } };
    const taken = await sources.find(others).toArray();
    let total = 0;
    for (const place of places.filter((one) => !taken.some((other) => isSamePlace(one, other)))) {
      const removed = await removeDocuments(documents, place);
      total += removed;
      // Another source may have had some of the same pages.
      const neighbours = { ...others, namespace: place.namespace };
      if (removed > 0) await sources.updateMany(neighbours, { $min: { dueAt: new Date() }, $inc: { asked: 1 } });
    }
    return total;
  }
}
