import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';

import { findMongod } from '../server/platform/database/find-mongod.js';
import { messageOf } from '../shared/errors.js';
import { getBrowser } from './get-browser.js';
import { run, runTool } from './run.js';

interface Tally {
  ok: boolean;
  passed?: number;
  failed?: number;
}

type Stages = Record<string, () => Promise<Tally>>;

/** The lanes of one phase run at once, and each lane's stages in order. */
const phases: Stages[][] = [
  // On a fresh machine, the downloads run beside the checks.
  [
    { Lint: () => runTool('@biomejs/biome', ['check', '.']), Types: () => runTool('typescript', []) },
    { Build: () => script('build.ts'), 'API reports': () => script('api-report.ts') },
    { Browser: async () => ({ ok: await getBrowser() }) },
    { MongoDB: getMongod },
  ],
  [{ 'Widget tests': widgetTests }, { 'Server and end-to-end tests': serverTests }],
];

function script(name: string): Promise<Tally> {
  return run(process.execPath, ['--import', 'tsx', join('scripts', name)]);
}

function getMongod(): Promise<Tally> {
  return findMongod({ env: process.env, onProgress: console.log }).then(
    () => ({ ok: true }),
    (error) => {
      console.error(messageOf(error));
      return { ok: false };
    },
  );
}

async function serverTests(): Promise<Tally> {
  const folder = await mkdtemp(join(tmpdir(), 'foyer-report-'));
  const file = join(folder, 'report.json');
  const { ok } = await runTool('vitest', ['run', '--reporter=default', '--reporter=json', `--outputFile.json=${file}`]);
  const report = JSON.parse(await readFile(file, 'utf8').catch(() => '{}'));
  await rm(folder, { recursive: true });
  return { ok: ok && report.numPassedTests > 0, passed: report.numPassedTests, failed: report.numFailedTests };
}

async function widgetTests(): Promise<Tally> {
  const { ok, output } = await runTool('@web/test-runner', ['--static-logging'], { capture: true });
  const last = [...stripVTControlCharacters(output).matchAll(/(\d+) passed, (\d+) failed/g)].at(-1);
  const [passed, failed] = [Number(last?.[1] ?? 0), Number(last?.[2] ?? 0)];
  return { ok: ok && passed > 0, passed, failed };
}

const total = { passed: 0, failed: 0 };
const summary: string[] = [];

async function runLane(stages: Stages): Promise<void> {
  for (const [name, stage] of Object.entries(stages)) {
    console.log(`\n== ${name}`);
    const started = Date.now();
    const { ok, passed = 0, failed = 0 } = await stage();
    total.passed += passed;
    // A stage that breaks without a failing test, such as a file that does not load, still counts.
    total.failed += ok ? failed : Math.max(failed, 1);
    summary.push(`${ok ? 'ok    ' : 'FAILED'} ${name} (${Math.round((Date.now() - started) / 1000)} s)`);
  }
}

// Tests can use dist/, since it has just been built.
process.env.FOYER_TEST_BUILT = 'true';
if (process.argv.includes('--long')) process.env.FOYER_TEST_LONG = 'true';
for (const lanes of phases) await Promise.all(lanes.map(runLane));
console.log(`\n${summary.join('\n')}\n${total.passed} passed, ${total.failed} failed`);
process.exitCode = total.failed > 0 ? 1 : 0;
