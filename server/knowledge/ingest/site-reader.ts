import { unescape as unescapeQuery } from 'node:querystring';
import type { Readers } from '../reading/reader-pool.js';
import { type Reading, unreadable } from '../reading/reading.js';
import { onSite, pageKey } from './addresses.js';
import type { Download } from './download.js';
import { type Entry, unreadKind, withUnreadFrames } from './origin.js';
import { StyledReader } from './styled-reader.js';

const MAX_REFRESHES = 5;

export interface Visit {
  /** Where a browser ends up. */
  url: string;
  /** Undefined for a file that is not a document. Its `frames` are those on the site. */
  reading?: Reading;
}

/** Opens one site's pages as a browser does. */
export class SiteReader {
  readonly #download: Download;
  readonly #reader: StyledReader;

  constructor(home: string, download: Download, readers: Readers) {
    this.#download = download;
    this.#reader = new StyledReader(readers, async (url) =>
      onSite(url, home) ? (await download(url)).bytes : undefined,
    );
  }

  /** Throws `not_found` for a page that is gone, and `invalid_document` for any other failure. */
  async visit(address: string, refreshes = 0): Promise<Visit> {
    const page = await this.#download(address);
    const { url } = page;
    if (!page.format) return { url };
    const reading = await this.#reader.read(page);
    const { redirect, frames = [] } = reading;
    if (redirect) {
      if (!onSite(redirect, url)) return { url: redirect };
      if (refreshes === MAX_REFRESHES) throw unreadable('It redirects in a circle.');
      return this.visit(redirect, refreshes + 1);
    }
    if (reading.signIn && pageKey(url) !== pageKey(address)) throw unreadable(`It leads to a sign-in, at ${url}.`);
    const foreign = frames.filter((frame) => !onSite(frame, url));
    return {
      url,
      reading: { ...withUnreadFrames(reading, foreign), frames: frames.filter((frame) => onSite(frame, url)) },
    };
  }
}

/** Why a visit gave no document, where a visitor would have seen one. */
export function whyUnread(address: string, { url, reading }: Visit): string | undefined {
  if (reading) return undefined;
  if (!onSite(url, address)) return leadsAway(url);
  return unreadKind(new URL(url).pathname);
}

export function leadsAway(url: string): string {
  return `It leads to ${url}, on another site. Ingest that by itself.`;
}

/** Nothing for a page that is only the frames that it holds. */
export function documentOf(reading: Reading | undefined): Reading | undefined {
  return reading?.blank && reading.frames?.length ? undefined : reading;
}

export function entryOf(source: string, url: string, read: Entry['read']): Entry {
  const { pathname, host } = new URL(url);
  return { id: url, url, source, fallbackTitle: unescapeQuery(pathname.split('/').findLast(Boolean) ?? host), read };
}
