import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { runChaos } from './chaos.js';
import { cardsOf } from './checker.js';
import { Children } from './children.js';
import { findNginx, startNginx } from './nginx.js';
import { startReplicaSet } from './replica-set.js';
import { unknownOutcomes } from './unknown-outcomes.js';

const SIZES = { seed: 1, processes: 3, customers: 200, turns: 5000, faults: 50, lease: 6, pause: 24, minutes: 60 };
const USAGE = `npm run chaos -- [options]

${Object.entries(SIZES)
  .map(([name, value]) => `  --${name} ${value}`)
  .join('\n')}
  --kinds kill,freeze   only these faults
  --verbs cart,pay      customers ask for only these
  --sabotage            remove the guard against double runs; the check should then fail

--turns and --faults are the least that a run must reach within --minutes.
--lease, and a customer's longest --pause between turns, are in seconds.`;

function readSettings() {
  const sizes = Object.fromEntries(Object.keys(SIZES).map((name) => [name, { type: 'string' } as const]));
  const flags = {
    kinds: { type: 'string' },
    verbs: { type: 'string' },
    sabotage: { type: 'boolean' },
    help: { type: 'boolean' },
  } as const;
  const { values } = parseArgs({ options: { ...sizes, ...flags } });
  if (values.help) return undefined;
  const size = (name: keyof typeof SIZES) => {
    const value = Number(values[name] ?? SIZES[name]);
    if (Number.isInteger(value) && value > 0) return value;
    throw new Error(`--${name} must be a whole number above 0, and is "${values[name]}".`);
  };
  return {
    seed: size('seed'),
    processes: size('processes'),
    customers: size('customers'),
    turns: size('turns'),
    faults: size('faults'),
    leaseSeconds: size('lease'),
    pauseMs: size('pause') * 1000,
    limitMs: size('minutes') * 60_000,
    sabotage: values.sabotage ?? false,
    kinds: values.kinds?.split(','),
    verbs: values.verbs?.split(','),
  };
}

function tally(names: string[]): string {
  const counts = [...new Set(names)].sort().map((name) => `${names.filter((other) => other === name).length} ${name}`);
  return `${names.length} (${counts.join(', ')})`;
}

function print({ evidence, broken, faults, seconds }: Awaited<ReturnType<typeof runChaos>>) {
  const replies = evidence.customers.flatMap(({ stored }) => stored.filter(({ role }) => role === 'assistant'));
  const cards = (kind: string) =>
    tally(
      replies
        .flatMap(cardsOf)
        .flatMap((card) => (card.kind !== kind ? [] : card.withdrawn ? 'withdrawn' : card.status)),
    );
  const unknown = unknownOutcomes(evidence);
  console.log(`
Ran for ${seconds} s, with ${evidence.customers.length} customers in ${evidence.customers.flatMap(({ transcripts }) => transcripts).length} tabs.
Turns: ${tally(replies.map(({ status }) => status))}
Faults: ${tally(faults)}
Confirm cards: ${cards('confirm')}
Approval cards: ${cards('approval')}
Decisions: ${tally(evidence.decisions.map(({ stored }) => (stored ? 'stored' : stored === false ? 'too late' : 'unanswered')))}
Actions in the ledger of the tools and pages: ${tally(evidence.ledger.map(({ tool }) => tool))}
Unknown outcomes of page tools: ${tally(unknown.page)}
Unknown outcomes of server tools: ${tally(unknown.server)}
`);
  for (const [name, cases] of Object.entries(broken)) {
    console.log(`${cases.length > 0 ? 'FAIL' : 'ok  '} ${cases.length} ${name}`);
    for (const example of cases.slice(0, 5)) console.log(`       ${example}`);
  }
}

async function main(): Promise<boolean> {
  const settings = readSettings();
  if (!settings) return Boolean(process.stdout.write(`${USAGE}\n`));
  findNginx();
  for (const name of Object.keys(process.env)) {
    if (/^(ANTHROPIC|OPENAI|GOOGLE|GEMINI|OLLAMA)_/i.test(name)) delete process.env[name];
  }
  const folder = await mkdtemp(join(tmpdir(), 'foyer-chaos-'));
  const children = new Children();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(1));
  console.log(`Seed ${settings.seed}. Logs and data are in ${folder}, which a run that passes removes.`);
  let passed = false;
  try {
    const { uri, stepDown, killPrimary } = await startReplicaSet(children, folder);
    const result = await runChaos(settings, {
      children,
      folder,
      mongoUri: uri,
      progress: console.log,
      databaseFaults: { 'step-down': stepDown, 'kill primary': killPrimary },
      front: async (ports) => [await startNginx(children, folder, ports)],
    });
    print(result);
    await writeFile(join(folder, 'evidence.json'), JSON.stringify({ ...result.evidence, broken: result.broken }));
    const isWhole = result.turns >= settings.turns && result.faults.length >= settings.faults;
    if (!isWhole) console.log('FAIL The run ended before it reached --turns and --faults.');
    passed = isWhole && Object.values(result.broken).every((cases) => cases.length === 0);
    return passed;
  } finally {
    await children.close();
    if (passed) await rm(folder, { recursive: true, force: true });
  }
}

const passed = await main().catch((error) => console.error(error.cause ? error : error.message));
process.exit(passed ? 0 : 1);
