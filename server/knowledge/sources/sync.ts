import type { DocumentSummary, KnowledgeBase } from '../../../shared/admin/knowledge.js';
import type { SyncResult } from '../../../shared/admin/sources.js';
import { shorten } from '../../../shared/words.js';
import { ingest, listAll } from '../ingest/ingest.js';
import type { Failure } from '../ingest/origin.js';
import type { Readers } from '../reading/reader-pool.js';
import { Doubts } from './doubts.js';
import type { Hold } from './hold.js';
import type { Place } from './records.js';
import type { SiteCopy } from './site-copy.js';

const MAX_PROBLEMS = 50;
const MAX_CAUSE_CHARS = 500;
const KEPT = 'It is missing, but the site may be out of order. It is removed after three days.';
const REFUSED = 'It now shows what looks like an error or maintenance page.';

export type Documents = Pick<KnowledgeBase, 'put' | 'list' | 'delete'>;

/** A sync's result as it grows, so that one that fails midway still says what it did. */
export type Tally = Omit<SyncResult, 'status' | 'startedAt' | 'finishedAt'>;

interface Sync {
  hold: Hold;
  /** From `whileHeld`. */
  documents: Documents;
  site: SiteCopy;
  readers: Readers;
  tally: Tally;
  /** The addresses of the namespace's other sources. */
  neighbours: string[];
}

/** Makes a source's documents match its site. Throws if the site as a whole cannot be read. */
export async function syncSite({ hold, documents, site, readers, tally, neighbours }: Sync): Promise<void> {
  const { namespace, url } = hold.source;
  const stored = await listAll(documents, namespace);
  const doubts = new Doubts(stored.filter((one) => addressOf(one) === url));
  // A page that two sources reach stays with the first, or each sync would write it again.
  const theirs = new Map(
    stored.filter((one) => neighbours.includes(addressOf(one))).map(({ id, source }) => [id, source]),
  );
  const put: Documents['put'] = async (_, document) => {
    const result = await documents.put(namespace, { ...document, source: theirs.get(document.id) ?? document.source });
    tally[result.status] += 1;
    return result;
  };
  const { failed, warnings } = await ingest(url, {
    namespace,
    readers,
    download: site.download,
    signal: hold.signal,
    onProgress: ({ done, total }) => {
      hold.progress = { done, total };
    },
    knowledge: {
      list: async () => ({ documents: stored }),
      put: async (_, document) =>
        doubts.holdsBack(document) ? { id: document.id, status: 'unchanged', chunks: 0 } : put(namespace, document),
      delete: async (_, id) => {
        doubts.noteLost(id);
        return true;
      },
    },
  });

  const { write, refuse, remove, keep } = await doubts.judge(site, { added: tally.added, failed: failed.length });
  for (const document of write) await put(namespace, document);
  for (const id of remove) tally.removed += Number(await documents.delete(namespace, id));
  const failures = [...failed, ...refuse.map(({ id }) => ({ name: id, cause: REFUSED }))];
  tally.failed = failures.length;
  tally.kept = keep.length;
  tally.problems = problemsOf([...failures, ...keep.map((name) => ({ name, cause: KEPT })), ...warnings]);
  if (tally.added + tally.changed + tally.unchanged === 0) tally.error = `No page could be read. ${failures[0]?.cause}`;
  await hold.confirm();
  // A sync that read nothing has learnt nothing about the other pages.
  if (!tally.error || keep.length > 0) await site.settle(keep);
}

/** Documents that can be changed only for as long as the hold lasts. */
export function whileHeld(hold: Hold, documents: Documents): Documents {
  return {
    list: (...args) => documents.list(...args),
    put: (...args) => hold.confirm().then(() => documents.put(...args)),
    delete: (...args) => hold.confirm().then(() => documents.delete(...args)),
  };
}

/** Resolves to how many there were. */
export async function removeDocuments(documents: Documents, { namespace, url }: Place): Promise<number> {
  const own = (await listAll(documents, namespace)).filter((one) => addressOf(one) === url);
  for (const { id } of own) await documents.delete(namespace, id);
  return own.length;
}

/** A frame's `source` has the page that shows it after a `#`. */
function addressOf({ source = '' }: DocumentSummary): string {
  return source.replace(/#.*/, '');
}

function problemsOf(failures: Failure[]): SyncResult['problems'] {
  return failures
    .slice(0, MAX_PROBLEMS)
    .map(({ name, cause }) => ({ url: shorten(name, 2048), cause: shorten(cause, MAX_CAUSE_CHARS) }));
}
