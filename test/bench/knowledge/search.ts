// Time and memory of search. Usage: npm run bench:search -- [CHUNKS...]   (default: 10000 100000)
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { Knowledge } from '../../../server/knowledge/knowledge.js';
import { log, withDatabase } from './database.js';

const DIMENSIONS = 384;
const VOCABULARY = 100_000;
const WORDS_PER_CHUNK = 120;
const CHUNKS_PER_DOCUMENT = 20;
const QUERIES = 200;
/** Each letter about as often as in English. */
const LETTERS = 'eeeeeeeeeeeetttttttttaaaaaaaaooooooooiiiiiiinnnnnnnsssssshhhhhhrrrrrrddddllllcccuuummwwffggyyppbvk';

let seed = 1;
function random() {
  seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
  return seed / 2 ** 32;
}
const pick = (items) => items[Math.floor(random() * items.length)];

// Words follow Zipf's law, and the common ones are short.
const vocabulary = Array.from({ length: VOCABULARY }, (_, rank) =>
  Array.from({ length: 2 + Math.floor(Math.log10(rank + 1) + random() * 3) }, () => pick(LETTERS)).join(''),
);
const phrase = (length) => Array.from({ length }, () => vocabulary[Math.floor(VOCABULARY ** random()) - 1]).join(' ');

/** Stands in for a model, so the figures leave out its latency. Such vectors are all somewhat alike, as real ones are. */
const embedder = {
  model: 'bench/random',
  embed: async (texts) => texts.map(() => Array.from({ length: DIMENSIONS }, () => random() - 0.25)),
};

const megabytes = (bytes) => Math.round(bytes / 2 ** 20);
const percentile = (values, share) =>
  +values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1].toFixed(1);

async function timed(work) {
  const [cpu, wall] = [process.cpuUsage(), performance.now()];
  const result = await work();
  const { user, system } = process.cpuUsage(cpu);
  return { result, wall: performance.now() - wall, cpu: (user + system) / 1000 };
}

async function fill(db, chunks) {
  const knowledge = await Knowledge.open({ db, log, embedder: async () => embedder });
  const samples = [];
  for (let document = 0; document < chunks / CHUNKS_PER_DOCUMENT; document++) {
    const bodies = Array.from({ length: CHUNKS_PER_DOCUMENT }, () => phrase(WORDS_PER_CHUNK));
    samples.push(bodies[0].split(' ').slice(0, 8).join(' '));
    const text = bodies.map((body) => `## ${phrase(3)}\n${body}`).join('\n\n');
    await knowledge.forTenant('bench').put('help', { id: `d${document}`, title: phrase(3), text });
  }
  await knowledge.close();
  return samples;
}

async function measure(db, samples, model) {
  const knowledge = await Knowledge.open({ db, log, embedder: async () => model });
  const search = () => knowledge.forTenant('bench').search('help', pick(samples));
  const delay = monitorEventLoopDelay();
  delay.enable();
  const first = await timed(search);
  delay.disable();
  const runs = [];
  for (let run = -20; run < QUERIES; run++) {
    const sample = await timed(search);
    if (run >= 0) runs.push(sample);
  }
  const [walls, cpus] = [runs.map(({ wall }) => wall), runs.map(({ cpu }) => cpu)];
  const row = {
    'p50 ms': percentile(walls, 0.5),
    'p95 ms': percentile(walls, 0.95),
    'p95 CPU ms': percentile(cpus, 0.95),
    answered: `${runs.filter(({ result }) => result.length > 0).length}/${QUERIES}`,
    'load s': +(first.wall / 1000).toFixed(1),
    'load CPU s': +(first.cpu / 1000).toFixed(1),
    'longest stall ms': Math.round(delay.max / 1e6),
    'index MB': megabytes(knowledge.indexBytes),
    'process MB': megabytes(process.memoryUsage.rss()),
  };
  await knowledge.close();
  return row;
}

const rows = {};
for (const chunks of process.argv.length > 2 ? process.argv.slice(2).map(Number) : [10_000, 100_000]) {
  await withDatabase(async (db) => {
    const samples = await fill(db, chunks);
    for (const [mode, model] of [['keywords'], ['hybrid', embedder]]) {
      globalThis.gc?.();
      rows[`${chunks} ${mode}`] = await measure(db, samples, model);
    }
  });
}
console.table(rows);
