import { FoyerError } from '../../../shared/errors.js';
import { Pacer } from '../pacer.js';
import { type Reading, unreadable } from '../reading/reading.js';
import { digestOfLong } from '../store/records.js';
import { looseKey, mayBeDocument, onSite, pageKey, withoutTracking } from './addresses.js';
import type { Entry, Failure, Origin } from './origin.js';
import { documentOf, entryOf, leadsAway, type SiteReader, whyUnread } from './site-reader.js';

const MAX_PAGES = 500;

export interface CrawlPlan {
  source: string;
  start: string;
  isInside(url: string): boolean;
  failed: Failure[];
  /** False when something already went wrong, so that a page's absence proves nothing. */
  complete: boolean;
}

/** The pages that links lead to from `start`. */
export class Crawl implements Origin {
  readonly entries: Entry[] = [];
  readonly skipped: string[] = [];
  readonly failed: Failure[];
  readonly warnings: Failure[] = [];
  readonly #plan: CrawlPlan;
  readonly #site: SiteReader;
  readonly #seen = new Set<string>();
  /** The address under which each page was read, by its key. */
  readonly #read = new Map<string, string>();
  readonly #missing = new Set<string>();
  /** Addresses with a query wait, so that a calendar's endless months cannot crowd out the plain pages. */
  readonly #later = new Set<string>();
  readonly #contents = new Set<string>();
  #complete: boolean;

  constructor(plan: CrawlPlan, site: SiteReader) {
    this.#plan = plan;
    this.#site = site;
    this.failed = plan.failed;
    this.#complete = plan.complete;
    this.#add(plan.start);
  }

  addMore(): void {
    for (const url of this.#later) this.#add(url);
    this.#later.clear();
  }

  async hasLost({ id, source }: { id: string; source?: string }): Promise<boolean> {
    if (source !== this.#plan.source || !URL.canParse(id)) return false;
    // A page that was read under another spelling of its address would otherwise be there twice.
    const isReplaced = (this.#read.get(pageKey(id)) ?? id) !== id;
    return isReplaced || this.#missing.has(id) || (this.#complete && !this.#seen.has(pageKey(id)));
  }

  #add(url: string): void {
    const { source } = this.#plan;
    if (this.#seen.has(pageKey(url))) return;
    if (this.#seen.size < MAX_PAGES) {
      this.#seen.add(pageKey(url));
      this.entries.push(entryOf(source, url, () => this.#visit(url)));
      return;
    }
    const cause = `Links were followed to ${MAX_PAGES} pages only. Give the site a sitemap to read them all.`;
    if (!this.failed.some(({ name }) => name === source)) this.failed.push({ name: source, cause });
    this.#complete = false;
  }

  async #visit(address: string): Promise<Reading | undefined> {
    const visit = await this.#site.visit(address).catch((error: unknown) => {
      if (!(error instanceof FoyerError)) throw error;
      if (error.code === 'not_found') this.#missing.add(address);
      else this.#complete = false;
      throw error.code === 'not_found' ? unreadable(error.message) : error;
    });
    const { url, reading } = visit;
    const isHere = onSite(url, address) !== undefined;
    const cause = isHere ? whyUnread(address, visit) : leadsAway(url);
    if (cause) this.warnings.push({ name: address, cause });
    if (pageKey(url) !== pageKey(address)) {
      this.#missing.add(address);
      if (isHere) this.#add(url);
      return undefined;
    }
    if (!reading) return undefined;

    const content = `${looseKey(url)} ${await digestOfLong(reading.text)}`;
    if (this.#contents.has(content)) {
      this.#missing.add(address);
      return undefined;
    }
    this.#contents.add(content);
    await this.#follow(reading);
    const document = documentOf(reading);
    if (document?.blank) this.#complete = false;
    else this.#read.set(pageKey(url), address);
    return document;
  }

  async #follow({ links = [], frames = [] }: Reading): Promise<void> {
    const pacer = new Pacer();
    for (const frame of frames) this.#add(frame);
    for (const link of links) {
      if (pacer.due) await pacer.pause();
      if (!onSite(link, this.#plan.start) || !this.#plan.isInside(link) || !mayBeDocument(link)) continue;
      const url = withoutTracking(link);
      if (!url.includes('?')) this.#add(url);
      else if (this.#later.size <= 2 * MAX_PAGES && !this.#seen.has(pageKey(url))) this.#later.add(url);
    }
  }
}
