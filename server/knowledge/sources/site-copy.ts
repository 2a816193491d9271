import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { Binary, type Collection } from 'mongodb';
import { FoyerError } from '../../../shared/errors.js';
import { type ConditionalDownload, type Downloaded, TIMED_OUT } from '../ingest/download.js';
import { batches, digest } from '../store/records.js';
import type { PageCopy, PageRecord, SourceRecord } from './records.js';

/** Compressed. What does not fit is downloaded each time. */
const MAX_COPY_BYTES = 15 * 1024 * 1024;
const MAX_SITE_BYTES = 512 * 1024 * 1024;
const MAX_TIMEOUTS_IN_A_ROW = 12;
const STYLE_SHEET = /\.css(\?|$)/i;

/**
 * What a source's site last sent, for one sync's conditional requests. An unchanged file is read again from its copy,
 * so its links are followed, and a change to a style sheet or a document that was deleted by hand is made good.
 */
export class SiteCopy {
  /** An address that used to answer fails, or several now lead to one place. */
  isShaken = false;
  readonly #pages: Collection<PageRecord>;
  readonly #source: SourceRecord;
  readonly #download: ConditionalDownload;
  readonly #asked = new Set<string>();
  readonly #newLandings = new Set<string>();
  #room = MAX_SITE_BYTES;
  #timeouts = 0;

  constructor(pages: Collection<PageRecord>, source: SourceRecord, download: ConditionalDownload) {
    this.#pages = pages;
    this.#source = source;
    this.#download = download;
  }

  readonly download = async (url: string): Promise<Downloaded> => {
    const _id = this.#keyOf(url);
    this.#asked.add(_id);
    const known = await this.#pages.findOne({ _id });
    const file = await this.#ask(url, known);
    if (known?.copy && !file.bytes) {
      const { gzipped, ...rest } = known.copy;
      this.#room -= gzipped.length();
      return { ...rest, url: file.url, bytes: await promisify(gunzip)(gzipped.buffer) };
    }
    const fresh = { ...file, bytes: file.bytes ?? new Uint8Array() };
    if (known?.landsAt && known.landsAt !== fresh.url) {
      this.isShaken ||= this.#newLandings.has(fresh.url);
      this.#newLandings.add(fresh.url);
    }
    const copy = await this.#copyOf(fresh);
    const change = { landsAt: fresh.url, ...this.#owner, ...(copy && { copy }) };
    await this.#pages.updateOne({ _id }, { $set: change, ...(!copy && { $unset: { copy: true } }) }, { upsert: true });
    return fresh;
  };

  /** Since when each of these documents has been missing, for those that already were. */
  async missingSince(urls: string[]): Promise<Map<string, Date | undefined>> {
    const filter = { source: this.#source._id, missingSince: { $exists: true } };
    const records = await this.#pages.find(filter, { projection: { missingSince: 1 } }).toArray();
    const byKey = new Map(records.map(({ _id, missingSince }) => [_id, missingSince]));
    return new Map(byKey.size === 0 ? [] : urls.map((url) => [url, byKey.get(this.#keyOf(url))]));
  }

  /** Notes the documents that are missing and kept, and forgets the addresses that this sync had no use for. */
  async settle(missing: string[]): Promise<void> {
    const kept = new Set<string>();
    for (const urls of batches(missing, 500)) {
      const keys = urls.map((url) => this.#keyOf(url));
      for (const key of keys) kept.add(key);
      const update = { $set: this.#owner, $min: { missingSince: new Date() } };
      await this.#pages.bulkWrite(keys.map((_id) => ({ updateOne: { filter: { _id }, update, upsert: true } })));
    }
    const all = this.#pages.find({ source: this.#source._id }, { projection: { missingSince: 1 }, batchSize: 1000 });
    for await (const { _id, missingSince } of all) {
      if (kept.has(_id)) continue;
      if (!this.#asked.has(_id)) await this.#pages.deleteOne({ _id });
      else if (missingSince) await this.#pages.updateOne({ _id }, { $unset: { missingSince: true } });
    }
  }

  get #owner(): Pick<PageRecord, 'tenant' | 'source'> {
    return { tenant: this.#source.tenant, source: this.#source._id };
  }

  #keyOf(url: string): string {
    return digest(this.#source._id, url);
  }

  async #ask(url: string, known: PageRecord | null): ReturnType<ConditionalDownload> {
    if (this.#timeouts >= MAX_TIMEOUTS_IN_A_ROW) {
      throw new FoyerError('unreachable', `The site stopped answering: ${this.#timeouts} requests in a row timed out.`);
    }
    try {
      const file = await this.#download(url, known?.copy?.validators);
      this.#timeouts = 0;
      // After a new redirect, "not modified" was said of another file.
      return file.bytes || file.url === known?.landsAt ? file : await this.#download(url);
    } catch (error) {
      this.isShaken ||= known?.landsAt !== undefined;
      this.#timeouts = error instanceof FoyerError && error.cause === TIMED_OUT ? this.#timeouts + 1 : 0;
      // Without its style sheet, a page would show its hidden text and its old prices.
      const isPassing = error instanceof FoyerError && error.code === 'invalid_document';
      if (isPassing && known?.copy && STYLE_SHEET.test(url)) return { url: known.landsAt ?? url };
      throw error;
    }
  }

  async #copyOf({ bytes, format, charset, validators }: Downloaded): Promise<PageCopy | undefined> {
    if (!validators) return undefined;
    const gzipped = await promisify(gzip)(bytes);
    if (gzipped.length > Math.min(MAX_COPY_BYTES, this.#room)) return undefined;
    this.#room -= gzipped.length;
    return { gzipped: new Binary(gzipped), validators, ...(format && { format }), ...(charset && { charset }) };
  }
}
