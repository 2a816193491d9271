import { Parser } from 'htmlparser2';
import { FoyerError, messageOf } from '../../../shared/errors.js';
import { decodeText } from '../reading/decode.js';
import { unreadable } from '../reading/reading.js';
import type { Download, Downloaded } from './download.js';
import type { Failure } from './origin.js';

const MAX_SITEMAPS = 1000;
const ELSEWHERE = 'It is not on the same site as the sitemap.';

export interface Listing {
  pages: string[];
  failed: Failure[];
  /** False when a sitemap could not be read, so that a page's absence proves nothing. */
  complete: boolean;
}

type Probe = (url: string) => Promise<Downloaded | undefined>;

export function isSitemap({ bytes, url }: Downloaded): boolean {
  const head = Buffer.from(bytes.subarray(0, 4096)).toString('latin1').replaceAll('\0', '');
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
  const lines = Buffer.from(robots?.bytes ?? []).toString();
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
  let complete = true;
  for (const sitemap of queue) {
    try {
      const file = await download(sitemap);
      const { isIndex, locations } = parse(file);
      for (const location of locations) {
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

/** The link as a whole URL without its fragment, if it stays on the site. */
export function onSite(link: string, base: string): string | undefined {
  if (!URL.canParse(link, base)) return undefined;
  const url = new URL(link, base);
  url.hash = '';
  const siteOf = ({ host }: URL): string => host.replace(/^www\./, '');
  return /^https?:$/.test(url.protocol) && siteOf(url) === siteOf(new URL(base)) ? url.href : undefined;
}

function parse(file: Downloaded): { isIndex: boolean; locations: string[] } {
  if (!isSitemap(file)) throw unreadable('It is not a sitemap.');
  const text = decodeText(file.bytes, file.charset).trim();
  if (!text.startsWith('<')) return { isIndex: false, locations: text.match(/\S+/g) ?? [] };

  const open: string[] = [];
  const locations: string[] = [];
  let root = '';
  let location = '';
  // An image's or a video's <loc> is one level deeper than a page's.
  const inLocation = (): boolean => open.length === 3 && open[2] === 'loc';
  const parser = new Parser(
    {
      onopentag: (name) => {
        open.push(name.replace(/^.*:/, ''));
        root ||= open[0] ?? '';
      },
      ontext: (part) => {
        if (inLocation()) location += part;
      },
      onclosetag: () => {
        if (inLocation() && location.trim() !== '') locations.push(location.trim());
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
