// How often does a model get a shop's tasks right, with the policy's rules and without? docs/guides/tests.md has the method.
import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { pino } from 'pino';
import { parse } from 'yaml';
import { ProgressBar } from '../../../server/cli/progress-bar.js';
import { Models } from '../../../server/models/models.js';
import { passK } from '../../../shared/admin/test-report.js';
import { readFolder, UsageError } from '../policy/folder.js';
import { type Case, rightEnding } from '../policy/oracle.js';
import { table } from '../policy/report.js';
import { startShop } from '../policy/shop.js';
import { taskCases } from '../policy/tasks.js';
import { attempt, goalOf } from './attempt.js';
import { SCRIPTS, scriptedFor } from './scripted.js';

const USAGE = `Usage: npm run bench:tasks -- FOLDER [options]

FOLDER holds db.json, tasks.json and policy.md, from the retail domain of τ²-bench.

  --repeat K        Attempts at each task (default 4), for pass^1 to pass^K
  --tasks N         Play only the first N tasks
  --model MODEL     The assistant's model. Default: that of the first provider with a key.
  --customer MODEL  The customer's model. Default: the same.
  --scripted NAME   Prove the harness with no model: "right" makes each task's own calls, and "wrong" adds one.

Exit status: 0 if it ran, 2 if it could not.`;

const NOTE = 'The customer has signed in. They confirm each change on a card, so do not also ask them in words.';
const LIMITS = {
  tokens_per_day: 1e12,
  messages_per_minute: 1e5,
  messages_per_minute_per_address: 1e5,
  messages_per_minute_per_user: 1e5,
};
/** An attempt that an outage cut short is made again. */
const TRIES = 3;

function readOptions() {
  const text = { type: 'string' } as const;
  const options = {
    repeat: text,
    tasks: text,
    model: text,
    customer: text,
    scripted: text,
    help: { type: 'boolean' },
  } as const;
  const { values, positionals } = parseArgs({ allowPositionals: true, options });
  if (values.help) return undefined;
  if (positionals.length !== 1) throw new UsageError(`Name one folder.\n\n${USAGE}`);
  if (values.scripted && !Object.hasOwn(SCRIPTS, values.scripted))
    throw new UsageError('--scripted is "right" or "wrong".');
  const count = (name: string, otherwise: number) => {
    if (/^[1-9]\d*$/.test(values[name] ?? '1')) return Number(values[name] ?? otherwise);
    throw new UsageError(`--${name} is "${values[name]}". It must be a whole number above 0.`);
  };
  const folder = resolve(process.env.INIT_CWD ?? '', positionals[0]);
  return { ...values, folder, tasks: count('tasks', Infinity), repeat: count('repeat', 4) };
}

async function readTasks(folder: string, limit: number) {
  const { records, tasks } = await readFolder(folder);
  const policy = await readFile(join(folder, 'policy.md'), 'utf8').catch(() => {
    throw new UsageError(`Cannot read ${join(folder, 'policy.md')}.`);
  });
  const cases = taskCases(records, tasks.slice(0, limit)).map((given, place) => ({
    ...given,
    goal: goalOf(tasks[place]),
    changes: rightEnding(records, given).changes,
  }));
  return { records, policy, cases };
}

async function measure({ folder, repeat, scripted, ...options }) {
  const { records, policy, cases } = await readTasks(folder, options.tasks);
  const { rules } = parse(await readFile(new URL('../policy/agents.yaml', import.meta.url), 'utf8'));
  let current: Case;
  const providers = scripted && { scripted: scriptedFor(scripted, () => current) };
  const models = new Models({ providers, env: process.env, log: pino({ level: 'silent' }) });
  const model = scripted ? `scripted/${scripted}` : (options.model ?? models.defaultModel());
  const customer = (!scripted && options.customer) || model;
  const lack = models.lackOf(model, {}) ?? models.lackOf(customer, {});
  if (lack)
    throw new UsageError(
      `This needs a language model. ${lack}\nTo prove the harness without one, add --scripted right.`,
    );

  const shop = await startShop({ providers });
  const bar = new ProgressBar(process.stderr);
  let tokens = 0;
  const spend = ({ usage }) => {
    tokens += usage.input + usage.output;
  };
  shop.foyer.on('turn_ended', spend);
  const examiner = async (request) => {
    const reply = await models.generate(
      request,
      { llm: { model: customer }, providers: {} },
      { signal: AbortSignal.timeout(300_000) },
    );
    spend(reply);
    return reply;
  };

  async function playAll(label: string, enforced) {
    const tenant = await shop.addTenant({
      defaults: { llm: { model }, rag: { embedding_model: 'none' } },
      agents: { retail: { description: 'Orders and accounts', prompt: `${policy}\n\n${NOTE}`, tools: ['shop.*'] } },
      limits: LIMITS,
      rules: enforced,
    });
    const insist = (given, tries = TRIES) =>
      attempt(shop, { records, tenant, examiner }, given).catch((error) => {
        if (tries === 1)
          throw new UsageError(`${given.name} could not be played, so there is no score. ${error.message}`);
        return insist(given, tries - 1);
      });
    const tallies = [];
    for (const given of cases) {
      current = given;
      const tally = { name: given.name, passes: 0, runs: 0 };
      for (; tally.runs < repeat; tally.runs++) {
        bar.show({
          done: tallies.length * repeat + tally.runs,
          total: cases.length * repeat,
          name: `${label}, ${given.name}`,
        });
        if (await insist(given)) tally.passes++;
      }
      tallies.push(tally);
    }
    return { label, tallies };
  }

  try {
    const played = [await playAll('Rules on', rules), await playAll('Rules off', [])];
    bar.clear();
    console.log(
      `${cases.length} tasks, ${repeat} times each. Assistant: ${model}. Customer: ${customer}. Tokens: ${tokens}.`,
    );
    table(
      ['', ...Array.from({ length: repeat }, (_, index) => `pass^${index + 1}`)],
      played.map(({ label, tallies }) => [label, ...passK(tallies).map((chance) => chance.toFixed(3))]),
    );
    for (const { label, tallies } of played) {
      const missed = tallies.filter(({ passes, runs }) => passes < runs).map(({ name }) => name.replace('task ', ''));
      if (missed.length > 0) console.log(`\n${label}, failed at least once: ${missed.join(', ')}`);
    }
    if (scripted) console.log('\nA script was told each task. These figures check the harness, and are no score.');
  } finally {
    await Promise.all([shop.close(), models.close()]);
  }
}

try {
  const options = readOptions();
  if (options) await measure(options);
  else console.log(USAGE);
} catch (error) {
  console.error(error instanceof UsageError || error.code?.startsWith?.('ERR_PARSE_ARGS') ? error.message : error);
  process.exitCode = 2;
}
