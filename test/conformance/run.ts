// Runs the MCP project's client conformance suite against a whole Foyer, for each revision's requirements and 2025-03-26's OAuth.
// Arguments replace those runs: npm run conformance -- --scenario sse-retry --verbose
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { startFoyer } from '../support/foyer.js';
import startDatabase from '../support/global-setup.js';
import { callingModel } from '../support/peers/calling-model.js';
import { serve } from '../support/peers/serve.js';
import { installSuite } from './install.js';
import { playScenario } from './scenario.js';

const RUNS = [
  ['--requirements', '2025-11-25'],
  ['--requirements', '2026-07-28'],
  ['--suite', 'backcompat'],
];

const { node, suite } = installSuite();
const stopDatabase = await startDatabase();
const logLevel = process.argv.includes('--verbose') ? 'warn' : 'silent';
const app = await startFoyer({ providers: { scripted: callingModel() }, logLevel });

// The suite starts every scenario at once, and one of them measures a delay, so they take turns.
let turn = Promise.resolve();
let waiting = 0;
const runner = await serve(async (request, response) => {
  waiting++;
  const scenario = await json(request);
  turn = turn.then(async () => {
    await playScenario(app, scenario).then(
      (replies) => response.end(replies),
      (error) => response.writeHead(500).end(`${scenario.name}: ${error.message}`),
    );
    // The suite's servers stop only once Foyer has let go of its idle sessions.
    if (--waiting === 0) await app.restart();
  });
});

try {
  for (const selection of process.argv.length > 2 ? [process.argv.slice(2)] : RUNS) {
    const options = [
      '--command',
      'node client.mjs',
      '--expected-failures',
      'expected-failures.yml',
      '--timeout',
      '600000',
    ];
    const child = spawn(node, [suite, 'client', ...options, ...selection], {
      cwd: fileURLToPath(new URL('.', import.meta.url)),
      env: { ...process.env, FOYER_TEST_RUNNER: runner.url },
      stdio: 'inherit',
    });
    const [code] = await once(child, 'exit');
    if (code !== 0) process.exitCode = 1;
  }
} finally {
  await runner.close();
  await turn;
  await app.close();
  await stopDatabase();
}
