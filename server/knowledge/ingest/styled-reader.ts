import { LRUCache } from 'lru-cache';
import { FoyerError } from '../../../shared/errors.js';
import { decodeText } from '../../platform/text/decode.js';
import type { Readers } from '../reading/reader-pool.js';
import type { FileToRead, Reading } from '../reading/reading.js';

const MAX_SHEET_BYTES = 2 * 1024 * 1024;

/** Undefined for a sheet that is not this source's own. */
type LoadSheet = (url: string) => Promise<Uint8Array | undefined>;

/** Reads pages with the style sheets that they link to, which decide what is hidden and what is struck out. */
export class StyledReader {
  readonly #readers: Readers;
  readonly #sheets: LRUCache<string, Promise<string>>;
  /** The next page most likely has the sheets of the last, and is then parsed only once. */
  #latest: Record<string, string> = {};

  constructor(readers: Readers, load: LoadSheet) {
    this.#readers = readers;
    this.#sheets = new LRUCache({ max: 50, memoMethod: (url) => textOf(url, load) });
  }

  async read(file: FileToRead): Promise<Reading> {
    if (file.format !== 'html') return this.#readers.read(file);
    const guess = this.#latest;
    const reading = await this.#readers.read({ ...file, sheets: guess });
    const { sheets = [] } = reading;
    if (sheets.every((url) => Object.hasOwn(guess, url))) return reading;
    this.#latest = Object.fromEntries(
      await Promise.all(sheets.map(async (url) => [url, await this.#sheets.memo(url)])),
    );
    return this.#readers.read({ ...file, sheets: this.#latest });
  }
}

/** A browser shows a page without a sheet that fails to load. */
async function textOf(url: string, load: LoadSheet): Promise<string> {
  const bytes = await load(url).catch((error: unknown) => {
    if (!(error instanceof FoyerError)) throw error;
  });
  return bytes && bytes.length <= MAX_SHEET_BYTES ? decodeText(bytes) : '';
}
