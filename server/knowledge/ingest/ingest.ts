import type { DocumentSummary, KnowledgeBase } from '../../../shared/admin/knowledge.js';
import { FoyerError } from '../../../shared/errors.js';
import { shorten } from '../../../shared/words.js';
import { ReaderPool, type Readers } from '../reading/reader-pool.js';
import { type Reading, unreadable } from '../reading/reading.js';
import { type Download, downloader } from './download.js';
import { openFolder } from './folder.js';
import type { Entry, Failure, Origin } from './origin.js';
import { openSite } from './site.js';

export const READER_LIMITS = { processes: 1, timeoutMs: 120_000, maxMemory: 1536 * 1024 * 1024 };
const ENTRIES_AT_ONCE = 4;
const MAX_TITLE_CHARS = 300;

export interface IngestProgress {
  done: number;
  /** It grows while links are being followed. */
  total: number;
  name: string;
}

export interface IngestOptions {
  knowledge: Pick<KnowledgeBase, 'put' | 'list' | 'delete'>;
  namespace: string;
  /** Where a folder's files are published. A document's URL is this, then its path. */
  baseUrl?: string;
  /** Default: the global one, which reaches any host. */
  fetch?: typeof fetch;
  /** Default: made from `fetch`. */
  download?: Download;
  /** Default: a process of its own. */
  readers?: Readers;
  signal?: AbortSignal;
  onProgress?(progress: IngestProgress): void;
}

/** Lists of document ids. */
export interface IngestSummary {
  added: string[];
  changed: string[];
  unchanged: string[];
  removed: string[];
  /** Files of a kind that is not a document, such as images. */
  skipped: string[];
  /** Each keeps the version that it had. */
  failed: Failure[];
  /** Text that a visitor would see and that was not read, such as a scanned page in a PDF that was. */
  warnings: Failure[];
}

/**
 * Makes a namespace match a file, a folder, a page, a site or a sitemap. It leaves alone the documents that came from
 * anywhere else, and throws only when the source as a whole cannot be read, or `knowledge` fails.
 */
export async function ingest(source: string, options: IngestOptions): Promise<IngestSummary> {
  const { knowledge, namespace, baseUrl, signal } = options;
  if (baseUrl !== undefined && !/^(https?:\/\/\S|\/)/i.test(baseUrl)) {
    throw new FoyerError('invalid_request', `The base URL "${baseUrl}" must start with "https://", "http://" or "/".`);
  }
  const stored = await listAll(knowledge, namespace);
  const pool = new ReaderPool(READER_LIMITS);
  const { readers = pool, download = downloader(options.fetch ?? fetch, signal) } = options;
  const stop = (): void => pool.close();
  signal?.addEventListener('abort', stop);
  try {
    const origin = /^https?:\/\//i.test(source)
      ? await openSite(source, { readers, download })
      : await openFolder(source, { readers, stored, baseUrl });
    const summary = await putAll(origin, options);

    const written = new Set([...summary.added, ...summary.changed, ...summary.unchanged]);
    // A source with nothing in it is more likely out of order, like a disk that is not mounted, than emptied.
    for (const document of written.size > 0 ? stored : []) {
      signal?.throwIfAborted();
      if (written.has(document.id) || !(await origin.hasLost(document))) continue;
      await knowledge.delete(namespace, document.id);
      summary.removed.push(document.id);
    }
    if (written.size + summary.failed.length === 0) {
      const why = summary.warnings.map(({ cause }) => ` ${cause}`)[0] ?? '';
      throw new FoyerError(
        'not_found',
        `"${source}" has no Markdown, HTML, text, CSV, Word, Excel or PDF documents.${why}`,
      );
    }
    return summary;
  } catch (error) {
    signal?.throwIfAborted();
    throw error;
  } finally {
    signal?.removeEventListener('abort', stop);
    pool.close();
  }
}

export async function listAll(knowledge: IngestOptions['knowledge'], namespace: string): Promise<DocumentSummary[]> {
  const documents: DocumentSummary[] = [];
  let after: string | undefined;
  do {
    const page = await knowledge.list(namespace, { after, limit: 1000 });
    documents.push(...page.documents);
    after = page.next;
  } while (after !== undefined);
  return documents;
}

async function putAll(origin: Origin, options: IngestOptions): Promise<IngestSummary> {
  const { entries, skipped, failed, warnings } = origin;
  const summary: IngestSummary = { added: [], changed: [], unchanged: [], removed: [], skipped, failed: [], warnings };
  let done = 0;
  const take = async (entry: Entry): Promise<void> => {
    try {
      summary[await put(entry, warnings, options)].push(entry.id);
    } catch (error) {
      const isThisFile = error instanceof FoyerError && ['invalid_document', 'too_large'].includes(error.code);
      if (!isThisFile) throw error;
      summary.failed.push({ name: entry.id, cause: error.message });
    }
    done += 1;
    options.onProgress?.({ done, total: entries.length, name: entry.id });
  };

  while (done < entries.length) {
    options.signal?.throwIfAborted();
    const outcomes = await Promise.allSettled(entries.slice(done, done + ENTRIES_AT_ONCE).map(take));
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
    if (done === entries.length) origin.addMore?.();
  }
  for (const ids of [summary.added, summary.changed, summary.unchanged, skipped]) ids.sort();
  summary.failed = [...failed, ...summary.failed];
  for (const list of [summary.failed, warnings]) list.sort((one, other) => (one.name < other.name ? -1 : 1));
  return summary;
}

export function titleOf({ title }: Reading, fallback: string): string {
  return shorten(title?.replace(/\s+/g, ' ').trim() || fallback, MAX_TITLE_CHARS);
}

async function put(
  { id, source, url, fallbackTitle, read }: Entry,
  warnings: Failure[],
  { knowledge, namespace }: IngestOptions,
): Promise<'added' | 'changed' | 'unchanged' | 'skipped'> {
  const reading = await read();
  if (!reading) return 'skipped';
  if (reading.blank) throw unreadable(reading.blank);
  for (const cause of reading.warnings ?? []) warnings.push({ name: id, cause });
  const title = titleOf(reading, fallbackTitle);
  return (await knowledge.put(namespace, { id, title, url, source, text: reading.text })).status;
}
