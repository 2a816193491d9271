import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { MongoClient } from 'mongodb';
import { pino } from 'pino';
import { runTool } from '../../../scripts/run.js';
import { startEmbedded } from '../../../server/platform/database/embedded.js';
import { testModel } from '../../support/local-model.js';
import { chart } from './chart.js';
import { startChild } from './child.js';
import { type Bench, FIGURES } from './figures.js';
import { TARGETS } from './targets.js';
import { trafficOf } from './traffic.js';

// npm run bench [-- FIGURE... --messages FOLDER --scale 0.1 --chart FILE]

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { scale: { type: 'string', default: '1' }, chart: { type: 'string' }, messages: { type: 'string' } },
});
const names = positionals.length > 0 ? positionals : Object.keys(FIGURES);
const unknown = names.find((name) => !Object.hasOwn(FIGURES, name));
if (unknown) throw new Error(`There is no figure "${unknown}". The figures are: ${Object.keys(FIGURES).join(', ')}.`);

const peers = fileURLToPath(new URL('peers', import.meta.url));
if (
  !existsSync(join(peers, 'node_modules')) &&
  spawnSync('npm install --no-package-lock', { cwd: peers, shell: true, stdio: 'inherit' }).status !== 0
)
  process.exit(1);
if (!(await runTool('typescript', ['--project', 'tsconfig.build.json'])).ok) process.exit(1);

const traffic = await trafficOf(flags.messages);
const localModel = await testModel();
const dataDir = await mkdtemp(join(tmpdir(), 'foyer-bench-'));
const mongo = await startEmbedded({ dataDir, log: pino({ level: 'warn' }), onProgress: console.log });
const standIn = await startChild('stand-in.ts');
await standIn.call('label', traffic);
const bench: Bench = {
  traffic,
  scale: Number(flags.scale),
  model: (delayMs, gapMs = 0) => `${standIn.ready.url}/${delayMs}/${gapMs}`,
  async withFoyer(use) {
    const mongoUri = Object.assign(new URL(mongo.uri), { pathname: `/bench_${randomBytes(6).toString('hex')}` }).href;
    const client = new MongoClient(mongoUri);
    const foyer = await startChild('foyer-server.ts', {
      mongoUri,
      localModel,
      secret: randomBytes(32).toString('hex'),
    });
    return use(foyer, client.db()).finally(() => Promise.all([foyer.stop(), client.close()]));
  },
};

console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}`);
console.log(
  flags.messages ? 'Messages: Banking77.' : 'Messages: a few model-written ones. For real ones, add --messages FOLDER.',
);
const results = {};
try {
  for (const name of names) {
    results[name] = await FIGURES[name](bench);
    console.log(`\n${name}`);
    for (const [label, value] of Object.entries(results[name]))
      console.log(`  ${label.padEnd(30)}${value.toFixed(2).padStart(10)}`);
    for (const [label, value, most] of TARGETS[name](results[name]))
      console.log(`  ${value <= most ? 'met   ' : 'MISSED'} ${label}: ${value.toFixed(2)}, at most ${most}`);
  }
  if (flags.chart) {
    // An indented label is a part of the figure above it.
    const drawn = (values) => Object.fromEntries(Object.entries(values).filter(([label]) => !label.startsWith(' ')));
    await writeFile(
      flags.chart,
      chart([
        ['First token at 300 ms a model call, in ms', drawn(results.firstToken)],
        ['CPU per turn, 50 at once, in ms', drawn(results.cpuPerTurn)],
      ]),
    );
  }
} finally {
  await standIn.stop();
  await mongo.stop();
  await rm(dataDir, { recursive: true, force: true });
}
