import { Parser } from 'htmlparser2';
import { FoyerError, messageOf } from '../../../shared/errors.js';
import { runBySize } from '../../platform/offload/offload.js';
import { decodeText } from '../../platform/text/decode.js';
import { Pacer } from '../pacer.js';
import { unreadable } from '../reading/reading.js';
import { onSite } from './addresses.js';
import type { Download, Downloaded } from './download.js';
import type { Failure } from './origin.js';

const MAX_SITEMAPS = 1000;
/** Twice what the format allows in one file. */
const MAX_LOCATIONS = 100_000;
const MAX_DEPTH = 50;
/** As much as search engines read. */
const ROBOTS_BYTES = 500 * 1024;
/** Every sitemap waits in one line, so that together they hold one process. */
const LANE = ' sitemaps';
const ELSEWHERE = 'It is not on the same site as the sitemap.';

export interface Listing {
  pages: string[];
  failed: Failure[];
  /** False when a sitemap could not be read, so that a page's absence proves nothing. */
  complete: boolean;
}

type Probe = (url: string) => Promise<Downloaded | undefined>;

export function isSitemap({ bytes, url }: Downloaded): boolean {
  const head = decodeText(bytes.subarray(0, 4096));
  if (/<(!doctype html|html)[\s>]/i.test(head)) return false;
  return /^[^\w<]*(<[?!][^<]*)*<(\w+:)?(urlset|sitemapindex)[\s/>]/.test(head) || /sitemap[^/]*\.txt$/i.test(url);
}

/** The pages in the sitemaps that a site names in robots.txt, or keeps in the usual place. */
export async function listSite(start: string, download: Download): Promise<Listing> {
  const failed: Failure[] = [];
  let complete = true;
  const probe: Probe = (url) =>
    download(url).catch((error: unknown) => {
      if (!(error instanceof FoyerError)) throw error;
      if (error.code === 'not_found') return undefined;
      complete = false;
      // Object stores answer 403 for a file that they do not have.
      if (error.cause !== 403) failed.push({ name: url, cause: error.message });
      return undefined;
    });
  const listing = await listPages(await findSitemaps(start, probe), download);
  return { ...listing, failed: [...failed, ...listing.failed], complete: complete && listing.complete };
}

async function findSitemaps(start: string, probe: Probe): Promise<string[]> {
  const robots = await probe(new URL('/robots.txt', start).href);
  const lines = robots ? decodeText(robots.bytes.subarray(0, ROBOTS_BYTES)) : '';
  const named = [...lines.matchAll(/^[ \t]*sitemap:[ \t]*(\S+)/gim)].flatMap(
    ([, url = '']) => onSite(url, start) ?? [],
  );
  if (named.length > 0) return named;
  for (const url of new Set(['sitemap.xml', '/sitemap.xml'].map((path) => new URL(path, start).href))) {
    const found = await probe(url);
    if (found && isSitemap(found)) return [url];
  }
  return [];
}

/** Follows sitemap indexes to their pages. */
export async function listPages(sitemaps: string[], download: Download): Promise<Listing> {
  const pages = new Set<string>();
  const failed: Failure[] = [];
  const queue = new Set(sitemaps);
  const pacer = new Pacer();
  let complete = true;
  for (const sitemap of queue) {
    try {
      const file = await download(sitemap);
      if (!isSitemap(file)) throw unreadable('It is not a sitemap.');
      const job = { module: import.meta.url, run: readSitemap };
      const { isIndex, locations } = await runBySize(job, file, file.bytes.length, { tenant: LANE });
      for (const location of locations) {
        if (pacer.due) await pacer.pause();
        const url = onSite(location, file.url);
        if (url && !isIndex) pages.add(url);
        else if (url && queue.size < MAX_SITEMAPS) queue.add(url);
        else {
          failed.push({ name: location, cause: url ? `There are over ${MAX_SITEMAPS} sitemaps.` : ELSEWHERE });
          complete = false;
        }
      }
    } catch (error) {
      failed.push({ name: sitemap, cause: messageOf(error) });
      complete = false;
    }
  }
  return { pages: [...pages], failed, complete };
}

export function readSitemap(file: Downloaded): { isIndex: boolean; locations: string[] } {
  const text = decodeText(file.bytes, `text/xml; charset=${file.charset ?? ''}`).trim();
  const locations: string[] = [];
  const note = (location: string): void => {
    if (locations.push(location) > MAX_LOCATIONS)
      throw unreadable('It lists over 100,000 pages. Split it, under a sitemap index.');
  };
  if (!text.startsWith('<')) {
    for (const [location] of text.matchAll(/\S+/g)) note(location);
    return { isIndex: false, locations };
  }

  const open: string[] = [];
  let root = '';
  let location = '';
  // An image's or a video's <loc> is one level deeper than a page's.
  const inLocation = (): boolean => open.length === 3 && open[2] === 'loc';
  const parser = new Parser(
    {
      onopentag: (name) => {
        if (open.push(name.slice(name.indexOf(':') + 1)) > MAX_DEPTH)
          throw unreadable('It is nested too deeply to read.');
        root ||= open[0] ?? '';
      },
      ontext: (part) => {
        if (inLocation()) location += part;
      },
      onclosetag: () => {
        if (inLocation() && location.trim() !== '') note(location.trim());
        if (inLocation()) location = '';
        open.pop();
      },
    },
    { xmlMode: true },
  );
  parser.write(text);
  if (open.length > 0) throw unreadable('The sitemap is cut short.');
  return { isIndex: root === 'sitemapindex', locations };
}
