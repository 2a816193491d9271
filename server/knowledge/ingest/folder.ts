import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { basename, dirname, extname, join, relative, resolve, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { DocumentSummary } from '../../../shared/admin/knowledge.js';
import { FoyerError, messageOf } from '../../../shared/errors.js';
import { isRecord } from '../../../shared/json.js';
import { humanise } from '../../../shared/words.js';
import { MAX_DOCUMENT_BYTES } from '../limits.js';
import type { Readers } from '../reading/reader-pool.js';
import { formatOf, type Reading, unreadable } from '../reading/reading.js';
import { type Entry, type Origin, unreadKind, withUnreadFrames } from './origin.js';
import { StyledReader } from './styled-reader.js';

/** Hidden files, packages, and what archivers and word processors leave behind. */
const IGNORED = /^(\.|~\$|node_modules$|__MACOSX$)/;

interface FolderOptions {
  readers: Readers;
  stored: DocumentSummary[];
  baseUrl?: string;
}

/** A file, or every document under a folder. Each document's `source` is its file's URL. */
export async function openFolder(path: string, { readers, stored, baseUrl }: FolderOptions): Promise<Origin> {
  // Links are not resolved, so that `current/help` stays one source when `current` moves to the next release.
  const start = resolve(path);
  const found = await stat(start).catch((error: unknown) => {
    throw new FoyerError('not_found', `Cannot read "${path}". ${causeOf(error)}`);
  });
  const isFolder = found.isDirectory();
  const root = isFolder ? start : dirname(start);
  const rootUrl = pathToFileURL(join(root, sep)).href;
  const nameOf = (file: string): string => relative(root, file).split(sep).join('/').normalize('NFC');
  const reader = new StyledReader(readers, async (url) =>
    url.startsWith(rootUrl) && /\.css(\?|$)/i.test(url) ? bytesOf(fileURLToPath(url)) : undefined,
  );
  const ids = new Ids(stored, rootUrl);
  const origin: Origin = {
    entries: [],
    skipped: [],
    failed: [],
    warnings: [],
    hasLost: async ({ source = '' }) => isFolder && ids.isFromHere(source) && isGone(source),
  };

  const entryOf = async (file: string): Promise<Entry> => {
    const name = nameOf(file);
    const source = pathToFileURL(file).href;
    const { id, url } = await ids.claim(source, [name, `${basename(root)}/${name}`]);
    const address = baseUrl && `${baseUrl.replace(/\/+$/, '')}/${name.split('/').map(encodeURIComponent).join('/')}`;
    const fallbackTitle = humanise(basename(name, extname(name)));
    return { id, source, url: address ?? url, fallbackTitle, read: () => read(file, reader) };
  };

  const visited = new Set<string>();
  const visit = async (file: string): Promise<void> => {
    try {
      if ((await stat(file)).isDirectory()) {
        const real = await realpath(file);
        if (visited.has(real)) return;
        visited.add(real);
        for (const name of (await readdir(file)).sort()) if (!IGNORED.test(name)) await visit(join(file, name));
      } else if (formatOf(file) || unreadKind(file) || !isFolder) origin.entries.push(await entryOf(file));
      else origin.skipped.push(nameOf(file));
    } catch (error) {
      origin.failed.push({ name: nameOf(file) || path, cause: causeOf(error) });
    }
  };
  await visit(start);
  return origin;
}

/** Gives a file the id that it had before, and never that of another file with the same name in another folder. */
class Ids {
  readonly #bySource: Map<string | undefined, DocumentSummary>;
  readonly #sources: Map<string, string | undefined>;
  readonly #rootUrl: string;
  /** Where this folder was before, as a file that has moved with it shows. */
  readonly #formerRoots = new Set<string>();

  constructor(stored: DocumentSummary[], rootUrl: string) {
    this.#rootUrl = rootUrl;
    this.#bySource = new Map(stored.map((document) => [document.source, document]));
    this.#sources = new Map(stored.map(({ id, source }) => [id, source]));
  }

  async claim(source: string, wanted: string[]): Promise<{ id: string; url?: string }> {
    const known = this.#bySource.get(source);
    if (known) return known;
    for (const id of wanted) {
      const holder = this.#sources.get(id);
      if (holder?.startsWith('file:')) {
        if (!(await isGone(holder)) && !(await isSameFile(holder, source))) continue;
        const inside = source.slice(this.#rootUrl.length);
        if (holder.endsWith(`/${basename(this.#rootUrl)}/${inside}`))
          this.#formerRoots.add(holder.slice(0, -inside.length));
      }
      this.#sources.set(id, source);
      return { id };
    }
    return { id: source };
  }

  isFromHere(source: string): boolean {
    return [this.#rootUrl, ...this.#formerRoots].some((root) => source.startsWith(root));
  }
}

async function read(file: string, reader: StyledReader): Promise<Reading | undefined> {
  const cause = unreadKind(file);
  if (cause) throw unreadable(cause);
  const reading = await reader.read({
    bytes: await bytesOf(file),
    format: formatOf(file),
    url: pathToFileURL(file).href,
  });
  // Such a page only stands for other files, which are read in their own right.
  const isStandIn =
    reading.redirect?.startsWith('file:') || (reading.blank && reading.frames?.some((url) => url.startsWith('file:')));
  if (isStandIn) return undefined;
  const remote = reading.frames?.filter((url) => !url.startsWith('file:')) ?? [];
  return withUnreadFrames(reading, remote);
}

async function bytesOf(file: string): Promise<Buffer> {
  const rethrow = (error: unknown): never => {
    throw unreadable(causeOf(error));
  };
  const found = await stat(file).catch(rethrow);
  if (!found.isFile()) throw unreadable('It is not a regular file.');
  if (found.size > MAX_DOCUMENT_BYTES) throw unreadable('It is over the limit of 50 MB. Split it into several.');
  return readFile(file).catch(rethrow);
}

/** Compares names, since on Windows and macOS a file that was renamed in case alone still opens by its old one. */
async function isGone(source: string): Promise<boolean> {
  try {
    const name = decodeURIComponent(source.slice(source.lastIndexOf('/') + 1));
    return !(await readdir(new URL('.', source))).includes(name);
  } catch (error) {
    return isRecord(error) && (error.code === 'ENOENT' || error.code === 'ENOTDIR');
  }
}

async function isSameFile(...sources: [string, string]): Promise<boolean> {
  const [one, other] = await Promise.all(sources.map((source) => realpath(new URL(source)).catch(() => source)));
  return one === other;
}

function causeOf(error: unknown): string {
  const code = isRecord(error) ? error.code : undefined;
  if (code === 'ENOENT') return 'There is no such file or folder.';
  return code === 'EACCES' || code === 'EPERM' ? 'There is no permission to read it.' : messageOf(error);
}
