import { FoyerError, messageOf } from '../../../shared/errors.js';
import type { ReaderPool } from '../reading/reader-pool.js';
import { type Reading, unreadable } from '../reading/reading.js';
import type { Download, Downloaded } from './download.js';
import { type Entry, formatOf, type Origin } from './origin.js';
import { isSitemap, type Listing, listPages, listSite, onSite } from './sitemap.js';

const MAX_CRAWLED_PAGES = 500;

interface SiteOptions {
  readers: ReaderPool;
  download: Download;
}

interface Crawl extends Omit<Listing, 'pages'> {
  start: string;
  isInside(url: string): boolean;
}

/**
 * A sitemap's pages; or, for an address that ends in `/`, the pages under it, by the site's sitemap or else by their
 * links; or one page. A document's id is its URL, and its `source` is `address`.
 */
export async function openSite(address: string, options: SiteOptions): Promise<Origin> {
  if (!URL.canParse(address)) throw new FoyerError('invalid_request', `"${address}" is not a valid URL.`);
  const source = new URL(address).href.replace(/#.*/, '');
  const first = await options.download(source).catch((error: unknown) => {
    throw new FoyerError('unreachable', `Cannot read ${source}. ${messageOf(error)}`, { cause: error });
  });
  const download: Download = async (url) => (url === source || url === first.url ? first : options.download(url));
  const site = { ...options, download };

  if (isSitemap(first)) return listed(source, await listPages([source], download), site);
  const { pathname, search } = new URL(first.url);
  const isSection = (pathname.endsWith('/') && search === '') || new URL(source).href === new URL('/', source).href;
  if (!isSection) return listed(source, { pages: [first.url], failed: [], complete: false }, site);

  const section = source.endsWith('/') ? new URL(source).pathname : pathname;
  const isInside = (url: string): boolean => new URL(url).pathname.startsWith(section);
  const listing = await listSite(first.url, download);
  const pages = listing.pages.filter(isInside);
  if (pages.length > 0) return listed(source, { ...listing, pages }, site);
  // A page that leads out of the section, as to a sign-in, says nothing about what the section holds.
  const complete = listing.complete && isInside(first.url);
  return crawled(source, { start: first.url, isInside, failed: listing.failed, complete }, site);
}

function listed(source: string, { pages, failed, complete }: Listing, { readers, download }: SiteOptions): Origin {
  const present = new Set(pages);
  const entries = pages.map((url) =>
    entryOf(source, url, async () => {
      const page = await download(url).catch((error: unknown) => {
        throw error instanceof FoyerError ? unreadable(error.message) : error;
      });
      return readPage(page, readers);
    }),
  );
  const hasLost: Origin['hasLost'] = async (stored) => complete && stored.source === source && !present.has(stored.id);
  return { entries, skipped: [], failed, hasLost };
}

function crawled(source: string, { start, isInside, failed, complete }: Crawl, site: SiteOptions): Origin {
  const seen = new Set<string>();
  const missing = new Set<string>();
  const origin: Origin = {
    entries: [],
    skipped: [],
    failed,
    hasLost: async (stored) =>
      stored.source === source && (missing.has(stored.id) || (complete && !seen.has(samePage(stored.id)))),
  };

  const add = (url: string): void => {
    if (seen.has(samePage(url))) return;
    if (seen.size < MAX_CRAWLED_PAGES) {
      seen.add(samePage(url));
      origin.entries.push(entryOf(source, url, () => visit(url)));
      return;
    }
    const cause = `Links were followed to ${MAX_CRAWLED_PAGES} pages only. Give the site a sitemap to read them all.`;
    if (!failed.some(({ name }) => name === source)) failed.push({ name: source, cause });
    complete = false;
  };

  const visit = async (url: string): Promise<Reading | undefined> => {
    try {
      const page = await site.download(url);
      if (samePage(page.url) !== samePage(url)) {
        missing.add(url);
        if (onSite(page.url, start) && isInside(page.url)) add(page.url);
        return undefined;
      }
      const reading = await readPage(page, site.readers);
      if (reading?.blank) complete = false;
      for (const link of reading?.links ?? []) {
        const target = onSite(link, page.url);
        if (target && isInside(target) && mayBeDocument(target)) add(target);
      }
      return reading;
    } catch (error) {
      if (!(error instanceof FoyerError)) throw error;
      if (error.code === 'not_found') missing.add(url);
      else complete = false;
      throw error.code === 'not_found' ? unreadable(error.message) : error;
    }
  };

  add(start);
  return origin;
}

function entryOf(source: string, url: string, read: Entry['read']): Entry {
  const { pathname, host } = new URL(url);
  return { id: url, url, source, fallbackTitle: pathname.split('/').findLast(Boolean) ?? host, read };
}

async function readPage({ bytes, format, charset }: Downloaded, readers: ReaderPool): Promise<Reading | undefined> {
  return format && readers.read({ bytes, format, charset });
}

/** Addresses with a query are mostly searches, filters and actions. */
function mayBeDocument(url: string): boolean {
  const { pathname, search } = new URL(url);
  return search === '' && (formatOf(pathname) !== undefined || !/\.(?!php|aspx?|jsp)[a-z]\w{1,4}$/i.test(pathname));
}

function samePage(url: string): string {
  return url.replace(/^https?:\/\/(www\.)?/, '').replace(/\/(index\.html?)?$/, '');
}
