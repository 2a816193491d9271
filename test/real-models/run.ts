import { randomBytes } from 'node:crypto';
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { startFoyer } from '../support/foyer.js';
import startDatabase from '../support/global-setup.js';
import { inBrowser, VISITS } from './main-job.js';
import { startRecorder } from './recorder.js';
import { startLlamaServer, startOllama } from './servers.js';
import { openShop } from './shop.js';
import { runTrial, TRIALS } from './trials.js';

const USAGE = `Runs Foyer against real model servers on this machine. Run "npm run build" first.

npm run test:models -- --model FILE.gguf [--llama-server PROGRAM] [--ollama PROGRAM] [options]

  --pages FOLDER    HTML help pages. With them, the main job runs in a browser
  --question TEXT   What to ask of those pages
  --chatml          Teach tool calls to a ChatML model whose own template has none
  --threads N       Default: 1
  --only PATTERN    Run only the trials whose name matches
  --out FOLDER      For screenshots, logs and every exchange. Default: a new temporary folder`;
const TRIAL_MS = 30 * 60 * 1000;
const STARTERS = { 'llama-server': startLlamaServer, ollama: startOllama };

const text = { type: 'string' };
const { values } = parseArgs({
  options: {
    model: text,
    'llama-server': text,
    ollama: text,
    pages: text,
    question: { ...text, default: 'How do I change the default text editor in Debian?' },
    chatml: { type: 'boolean' },
    threads: { ...text, default: '1' },
    only: { ...text, default: '' },
    out: text,
  },
});
const programs = Object.keys(STARTERS).filter((name) => values[name]);
if (!values.model || programs.length === 0) {
  console.error(USAGE);
  process.exit(2);
}

process.once('SIGINT', () => process.exit(130));
const scratch = await mkdtemp(join(tmpdir(), 'foyer-models-'));
const out = resolve(values.out ?? (await mkdtemp(join(tmpdir(), 'foyer-models-report-'))));
await mkdir(out, { recursive: true });
const stopDatabase = await startDatabase();
const outcomes = [];
try {
  for (const name of programs) {
    const modelServer = await STARTERS[name](values[name], { ...values, model: resolve(values.model), out, scratch });
    await tryServer(modelServer).finally(modelServer.stop);
  }
} finally {
  await stopDatabase();
  await rm(scratch, { recursive: true, force: true });
}
const passed = outcomes.filter(Boolean).length;
console.log(`\n${passed} of ${outcomes.length} passed. Screenshots and logs are in ${out}.`);
process.exit(passed > 0 && passed === outcomes.length ? 0 : 1);

async function tryServer({ name, version, url, model, provider }) {
  console.log(`\n${name} ${version}`);
  const { exchanges, ...recorder } = await startRecorder(url, join(out, `${name}-exchanges.jsonl`));
  const { tools, ran } = openShop();
  // A processor can take minutes over a prompt before the first token.
  const address = { ...provider, baseUrl: recorder.url, stallSeconds: 600 };
  const providers = { [name]: address, openai: { ...address, apiKey: 'none' } };
  const server = await startFoyer({ tools, providers, adminKey: randomBytes(24).toString('hex'), logLevel: 'warn' });
  const config = (agents, llm) => ({
    agents,
    defaults: { llm: { model, temperature: 0, max_tokens: 100, ...llm } },
    // The servers answer one request at a time, so a guess would only delay routing.
    supervisor: { speculation: false, history_summary_enabled: false },
  });
  const stage = { server, config, ran, exchanges };

  const jobs = Object.entries(TRIALS).map(([title, trial]) => [title, () => runTrial(trial, stage)]);
  if (name === 'llama') {
    // llama.cpp takes any model name, and has the Responses API too.
    const onResponses = { ...stage, config: (agents) => config(agents, { model: 'openai/gpt-5' }) };
    jobs.push(['the Responses API', () => runTrial(TRIALS['a streamed call and its result'], onResponses)]);
  }
  const shot = (moment) => join(out, `${name}-${moment}.png`);
  for (const [title, visit] of Object.entries(values.pages ? VISITS : {})) {
    jobs.push([`in a browser: ${title}`, () => inBrowser(visit, stage, { ...values, shot })]);
  }

  for (const [title, job] of jobs.filter(([title]) => new RegExp(values.only).test(title))) {
    ran.length = exchanges.length = 0;
    const began = performance.now();
    const hung = sleep(TRIAL_MS, undefined, { ref: false }).then(() => Promise.reject(new Error('It never ended')));
    const { ok, lines } = await Promise.race([job(), hung]).then(
      (lines) => ({ ok: true, lines }),
      (error) => ({ ok: false, lines: [error.message.slice(0, 600)] }),
    );
    outcomes.push(ok);
    const seconds = Math.round((performance.now() - began) / 1000);
    console.log(`${ok ? 'ok    ' : 'FAILED'} ${title} (${seconds} s; HTTP ${exchanges.map(({ status }) => status)})`);
    for (const line of [...ran.map((call) => `ran: ${call}`), ...lines]) console.log(`         ${line}`);
  }
  await server.close();
  await recorder.close();
}
