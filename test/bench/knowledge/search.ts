// Time and memory of search. Usage: npm run bench:search -- [OPTIONS] [CHUNKS...]
// The default is 10000 100000, in the process.
//   --opensearch    needs OPENSEARCH_HOME, as `npm run test:opensearch` does
//   --heap MB       OpenSearch's. Default 2048.
//   --keywords      stores no vectors
//   --minutes N     stops adding chunks after that long, and measures what is there
//   --keep FOLDER   keeps the data, and goes on from what is there. Both indexes can use one folder.
//   --load-only     measures no search
import { mkdir } from 'node:fs/promises';
import { loadavg } from 'node:os';
import { resolve } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { pino } from 'pino';
import { SEGMENT_CHUNKS } from '../../../server/knowledge/indexes/memory/segment.js';
import { Knowledge } from '../../../server/knowledge/knowledge.js';
import { startOpenSearch } from '../../opensearch/server.js';
import { withDatabase } from './database.js';
import { nearestFound } from './search-nearest.js';
import { questionAbout, store, storedChunks } from './search-shelf.js';
import { madeUpEmbedder } from './search-text.js';

/** The index catches up after this many chunks. */
const STEP_CHUNKS = 25_000;
const QUERIES = 200;

const [flag, text] = [{ type: 'boolean' }, { type: 'string' }];
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { opensearch: flag, heap: text, keywords: flag, minutes: text, keep: text, 'load-only': flag },
});
// Made here, since the database would close it to the user that OpenSearch runs as.
if (flags.keep) await mkdir(flags.keep, { recursive: true });
const kept = (name) => flags.keep && resolve(flags.keep, name);
const embedder = flags.keywords ? undefined : madeUpEmbedder(384);
const log = pino({ level: 'warn' });
const server = flags.opensearch && (await startOpenSearch({ heapMb: flags.heap ?? 2048, keep: kept('opensearch') }));
// The process never stands in, so every figure is OpenSearch's.
const search = server && { url: server.url, standInChunks: 0, timeoutMs: 120_000 };

const megabytes = (bytes) => Math.round(bytes / 2 ** 20);
const percentile = (values, share) =>
  +values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1].toFixed(1);
const cluster = async (path) => (await fetch(server.url + path)).json();
const clusterCpu = async () =>
  server && Object.values((await cluster('/_nodes/stats/process')).nodes)[0].process.cpu.total_in_millis;

async function timed(work) {
  const [cpu, wall] = [process.cpuUsage(), performance.now()];
  const result = await work();
  const { user, system } = process.cpuUsage(cpu);
  return { result, wall: performance.now() - wall, cpu: (user + system) / 1000 };
}

async function isIndexed(db, search, chunks) {
  if (!server)
    return (await db.collection('knowledge_segments').countDocuments()) >= Math.floor(chunks / SEGMENT_CHUNKS);
  // The words and the vectors have a marker each.
  const { revision } = await db.collection('knowledge_shelves').findOne();
  return (await cluster(`/${search.prefix}-*/_count?q=revision:${revision}`)).count === (embedder ? 2 : 1);
}

/** An index that starts finds what it lacks, as after an outage. */
async function index(db, search, chunks) {
  if (await isIndexed(db, search, chunks)) return;
  const knowledge = await Knowledge.open({ db, log, search, embedder: async () => embedder });
  while (!(await isIndexed(db, search, chunks))) await sleep(1000);
  await knowledge.close();
}

async function load(db, search, wanted) {
  const deadline = performance.now() + Number(flags.minutes ?? Number.POSITIVE_INFINITY) * 60_000;
  let chunks = await storedChunks(db);
  do {
    await store(db, embedder, Math.min(wanted, chunks + (server ? STEP_CHUNKS : wanted)));
    chunks = await storedChunks(db);
    const clusterBefore = await clusterCpu();
    const { wall, cpu } = await timed(() => index(db, search, chunks));
    const inCluster = server
      ? `, and ${Math.round(((await clusterCpu()) - clusterBefore) / 1000)} s in OpenSearch`
      : '';
    console.log(
      `${chunks} chunks. Indexing took ${Math.round(wall / 1000)} s: ${Math.round(cpu / 1000)} s of CPU${inCluster}`,
    );
  } while (chunks < wanted && performance.now() < deadline);
  return chunks;
}

/** A new `Knowledge` stands for a restart of Foyer, and its first search comes at once. */
async function measure(db, search, chunks, model) {
  const knowledge = await Knowledge.open({ db, log, search, embedder: async () => model });
  const ask = async () => {
    const { id, query } = questionAbout(chunks);
    return (await knowledge.forTenant('bench').search('help', query)).some(({ documentId }) => documentId === id);
  };
  const delay = monitorEventLoopDelay();
  delay.enable();
  const first = await timed(ask);
  delay.disable();
  // The vectors of a large shelf load in the background.
  for (let busy = true; busy; ) busy = (await timed(() => sleep(1000))).cpu > 20;
  for (let run = 0; run < 20; run++) await ask();

  const clusterBefore = await clusterCpu();
  const runs = [];
  for (let run = 0; run < QUERIES; run++) runs.push(await timed(ask));
  const walls = runs.map(({ wall }) => wall);
  const row = {
    'p50 ms': percentile(walls, 0.5),
    'p95 ms': percentile(walls, 0.95),
    'Foyer CPU ms': +(runs.reduce((sum, { cpu }) => sum + cpu, 0) / QUERIES).toFixed(1),
    ...(server && { 'OpenSearch CPU ms': +(((await clusterCpu()) - clusterBefore) / QUERIES).toFixed(1) }),
    found: `${runs.filter(({ result }) => result).length}/${QUERIES}`,
    'first s': +(first.wall / 1000).toFixed(2),
    'first CPU s': +(first.cpu / 1000).toFixed(2),
    'longest stall ms': Math.round(delay.max / 1e6),
    'index MB': megabytes(knowledge.indexBytes),
    'process MB': megabytes(process.memoryUsage.rss()),
    load: +loadavg()[0].toFixed(1),
  };
  await knowledge.close();
  return row;
}

async function run(db, wanted) {
  const own = search && { ...search, prefix: flags.keep ? 'bench' : `bench${Date.now()}` };
  const chunks = await load(db, own, wanted);
  if (server) {
    const { store } = (await cluster(`/${own.prefix}-*/_stats/store`))._all.total;
    console.log(`OpenSearch has ${megabytes(store.size_in_bytes)} MB on disk`);
  }
  if (flags['load-only']) return;
  for (const model of embedder ? [undefined, embedder] : [undefined]) {
    globalThis.gc?.();
    console.table({ [model ? 'hybrid' : 'keywords']: await measure(db, own, chunks, model) });
  }
  if (!embedder) return;
  const queries = Array.from({ length: 20 }, () => questionAbout(chunks).query);
  console.log(`Of the 10 nearest vectors, found: ${await nearestFound({ db, log, search: own }, embedder, queries)}`);
}

try {
  for (const wanted of positionals.length > 0 ? positionals.map(Number) : [10_000, 100_000])
    await withDatabase((db) => run(db, wanted), kept('mongo'));
} finally {
  await server?.stop();
}
