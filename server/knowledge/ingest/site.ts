import { FoyerError, messageOf } from '../../../shared/errors.js';
import { Pacer } from '../pacer.js';
import type { Readers } from '../reading/reader-pool.js';
import { type Reading, unreadable } from '../reading/reading.js';
import { isUnder, MAX_URL_CHARS, onSite } from './addresses.js';
import { Crawl } from './crawl.js';
import type { Download } from './download.js';
import type { Origin } from './origin.js';
import { documentOf, entryOf, SiteReader, whyUnread } from './site-reader.js';
import { isSitemap, type Listing, listPages, listSite } from './sitemap.js';

/** Frames can hold frames without end. */
const MAX_FRAMED_PAGES = 500;

interface SiteOptions {
  readers: Readers;
  download: Download;
}

/**
 * A sitemap's pages; or, for an address that ends in `/`, the pages under it, by the site's sitemap or else by their
 * links; or one page. A document's id is its URL, and its `source` is `address`.
 */
export async function openSite(address: string, options: SiteOptions): Promise<Origin> {
  if (!URL.canParse(address)) throw new FoyerError('invalid_request', `"${address}" is not a valid URL.`);
  const source = sourceOf(address);
  const first = await options.download(source).catch((error: unknown) => {
    throw new FoyerError('unreachable', `Cannot read ${source}. ${messageOf(error)}`, { cause: error });
  });
  const download: Download = async (url) => (url === source || url === first.url ? first : options.download(url));
  const site = new SiteReader(first.url, download, options.readers);

  if (isSitemap(first)) return listed(source, await listPages([source], download), site);
  const { pathname, search } = new URL(first.url);
  const isSection = (pathname.endsWith('/') && search === '') || source.endsWith('/');
  if (!isSection) return listed(source, { pages: [first.url], failed: [], complete: false }, site);

  const asked = source.endsWith('/') ? new URL(source).pathname : pathname;
  const landing = await site.visit(source).catch((error: unknown) => {
    if (!(error instanceof FoyerError)) throw error;
  });
  const start = landing && onSite(landing.url, first.url) ? landing.url : first.url;
  const hasMoved = !isUnder(start, asked);
  // A section that has moved is read where it now is. One that leads to the home page is gone.
  const moved = new URL('.', start).pathname;
  const sections = landing && hasMoved && moved !== '/' ? [asked, moved] : [asked];
  const isInside = (url: string): boolean => sections.some((section) => isUnder(url, section));

  const listing = await listSite(start, download);
  const pages: string[] = [];
  const pacer = new Pacer();
  for (const page of listing.pages) {
    if (isInside(page)) pages.push(page);
    if (pacer.due) await pacer.pause();
  }
  if (pages.length > 0) return listed(source, { ...listing, pages }, site);
  // A page that leads out of the section, as to a sign-in, says nothing about what the section holds.
  const complete = listing.complete && !hasMoved;
  return new Crawl({ source, start: landing ? start : source, isInside, failed: listing.failed, complete }, site);
}

export function sourceOf(address: string): string {
  return new URL(address).href.replace(/#.*/, '');
}

async function listed(source: string, { pages, failed, complete }: Listing, site: SiteReader): Promise<Origin> {
  const present = new Set<string>();
  const unread = new Set<string>();
  const origin: Origin = {
    entries: [],
    skipped: [],
    failed,
    warnings: [],
    hasLost: async ({ id, source: from = '' }) => {
      const [root, framedBy = ''] = from.split('#');
      return complete && root === source && !present.has(id) && !unread.has(framedBy);
    },
  };

  /** A frame's `source` ends with the listed page that shows it, so that it stays while that page is out of order. */
  const add = (url: string, framedBy?: string): void => {
    if (present.has(url)) return;
    present.add(url);
    const from = framedBy ? `${source}#${framedBy}`.slice(0, MAX_URL_CHARS) : source;
    origin.entries.push(entryOf(from, url, () => read(url, framedBy ?? url)));
  };
  const read = async (url: string, listedPage: string): Promise<Reading | undefined> => {
    const visit = await site.visit(url).catch((error: unknown) => {
      unread.add(listedPage);
      throw error instanceof FoyerError ? unreadable(error.message) : error;
    });
    const cause = whyUnread(url, visit);
    if (cause) origin.warnings.push({ name: url, cause });
    for (const frame of visit.reading?.frames ?? []) {
      if (present.size < pages.length + MAX_FRAMED_PAGES) add(frame, listedPage);
      else origin.warnings.push({ name: frame, cause: `Frames were followed to ${MAX_FRAMED_PAGES} pages only.` });
    }
    return documentOf(visit.reading);
  };

  const pacer = new Pacer();
  for (const url of pages) {
    add(url);
    if (pacer.due) await pacer.pause();
  }
  return origin;
}
