// Time and memory of search. Usage: npm run bench:search -- [--opensearch] [--keywords] [--minutes N] [CHUNKS...]
// The default is 10000 100000, in the process. --opensearch needs OPENSEARCH_HOME, as `npm run test:opensearch` does.
// --keywords stores no vectors. --minutes stops adding chunks after that long, and measures what is there.
import { loadavg } from 'node:os';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { pino } from 'pino';
import { SEGMENT_CHUNKS } from '../../../server/knowledge/indexes/memory/segment.js';
import { Knowledge } from '../../../server/knowledge/knowledge.js';
import { startOpenSearch } from '../../opensearch/server.js';
import { withDatabase } from './database.js';
import { nearestFound } from './search-nearest.js';
import { madeUpEmbedder, madeUpText } from './search-text.js';

const WORDS_PER_CHUNK = 120;
const CHUNKS_PER_DOCUMENT = 20;
/** The index catches up after this many documents. */
const STEP_DOCUMENTS = 250;
const QUERIES = 200;

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { opensearch: { type: 'boolean' }, keywords: { type: 'boolean' }, minutes: { type: 'string' } },
});
const { pick, phrase } = madeUpText();
const embedder = flags.keywords ? undefined : madeUpEmbedder(384);
const log = pino({ level: 'warn' });
const server = flags.opensearch ? await startOpenSearch({ heapMb: 2048 }) : undefined;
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

async function isIndexed(db, name, chunks) {
  if (!server)
    return (await db.collection('knowledge_segments').countDocuments()) >= Math.floor(chunks / SEGMENT_CHUNKS);
  // The words and the vectors have a marker each.
  return (await cluster(`/${name}-*/_count`)).count >= (chunks + 1) * (embedder ? 2 : 1);
}

async function fill(db, search, wanted) {
  const knowledge = await Knowledge.open({ db, log, search, embedder: async () => embedder });
  const deadline = performance.now() + Number(flags.minutes ?? Number.POSITIVE_INFINITY) * 60_000;
  const samples = [];
  const put = async (document) => {
    const bodies = Array.from({ length: CHUNKS_PER_DOCUMENT }, () => phrase(WORDS_PER_CHUNK));
    samples.push({ id: `d${document}`, query: pick(bodies).split(' ', 8).join(' ') });
    const text = bodies.map((body) => `## ${phrase(3)}\n${body}`).join('\n\n');
    await knowledge.forTenant('bench').put('help', { id: `d${document}`, title: phrase(3), text });
  };
  const documents = Math.ceil(wanted / CHUNKS_PER_DOCUMENT);
  let next = 0;
  while (next < documents && performance.now() < deadline) {
    const before = next * CHUNKS_PER_DOCUMENT;
    const end = Math.min(documents, next + STEP_DOCUMENTS);
    const write = async () => {
      while (next < end) await put(next++);
    };
    await Promise.all([write(), write(), write(), write()]);
    while (!(await isIndexed(db, search?.prefix, before))) await sleep(500);
    console.error(`${end * CHUNKS_PER_DOCUMENT} chunks, ${Math.round(performance.now() / 1000)} s`);
  }
  const chunks = await db.collection('knowledge_chunks').countDocuments();
  while (!(await isIndexed(db, search?.prefix, chunks))) await sleep(500);
  await knowledge.close();
  return { samples, chunks };
}

/** A new `Knowledge` stands for a restart of Foyer, and its first search comes at once. */
async function measure(db, search, samples, model) {
  const knowledge = await Knowledge.open({ db, log, search, embedder: async () => model });
  const ask = async () => {
    const { id, query } = pick(samples);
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
  const own = search && { ...search, prefix: `bench${Date.now()}` };
  const clusterBefore = await clusterCpu();
  const { result, wall, cpu } = await timed(() => fill(db, own, wanted));
  const { samples, chunks } = result;
  const stored = { chunks, 'stored in s': Math.round(wall / 1000), 'Foyer CPU s': Math.round(cpu / 1000) };
  if (server) {
    stored['OpenSearch CPU s'] = Math.round(((await clusterCpu()) - clusterBefore) / 1000);
    stored['OpenSearch disk MB'] = megabytes(
      (await cluster(`/${own.prefix}-*/_stats/store`))._all.total.store.size_in_bytes,
    );
  }
  console.table([stored]);
  for (const model of embedder ? [undefined, embedder] : [undefined]) {
    globalThis.gc?.();
    console.table({ [model ? 'hybrid' : 'keywords']: await measure(db, own, samples, model) });
  }
  if (!embedder) return;
  const queries = Array.from({ length: 20 }, () => pick(samples).query);
  console.log(`Of the 10 nearest vectors, found: ${await nearestFound({ db, log, search: own }, embedder, queries)}`);
}

try {
  for (const wanted of positionals.length > 0 ? positionals.map(Number) : [10_000, 100_000])
    await withDatabase((db) => run(db, wanted));
} finally {
  await server?.stop();
}
