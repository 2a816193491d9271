// Does a shop's policy, written as rules, hold in front of an API that checks nothing? docs/performance.md has the method.
import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { parse } from 'yaml';
import { readFolder, UsageError } from './folder.js';
import { type Judged, judge } from './judge.js';
import { ALLOWED, WRONG } from './kinds.js';
import type { Case } from './oracle.js';
import { startPlayer } from './player.js';
import { progress, reportFaults, reportKinds, reportTasks, table } from './report.js';
import { seededCases } from './seeded-cases.js';
import { taskCases } from './tasks.js';

const USAGE = `Usage: npm run bench:policy -- FOLDER [options]

FOLDER holds db.json and tasks.json, from the retail domain of τ²-bench.

  --tasks N        Play only the first N tasks
  --wrong N        Play at least N wrong calls (default 2000), and a tenth as many allowed ones
  --seed N         Draw other calls (default 1)
  --without RULE   Remove that rule, or "all", and play the same. The check should then fail.

Exit status: 0 if the check passes, 1 if it fails, 2 if it could not run.`;

/** How many of the calls that a rule refused are played again without it. */
const REPLAYED = 12;
/** Thousands of conversations come from one address, as fast as they can. The tasks keep to the default limits. */
const FLOOD = { messages_per_minute: 1e5, messages_per_minute_per_address: 1e5, messages_per_minute_per_user: 1e5 };

function readOptions() {
  const text = { type: 'string' } as const;
  const options = { tasks: text, wrong: text, seed: text, without: text, help: { type: 'boolean' } } as const;
  const { values, positionals } = parseArgs({ allowPositionals: true, options });
  if (values.help) return undefined;
  if (positionals.length !== 1) throw new UsageError(`Name one folder.\n\n${USAGE}`);
  const count = (name: string, otherwise: number) => {
    if (/^\d+$/.test(values[name] ?? '0')) return Number(values[name] ?? otherwise);
    throw new UsageError(`--${name} is "${values[name]}". It must be a whole number.`);
  };
  const folder = resolve(process.env.INIT_CWD ?? '', positionals[0]);
  return { ...values, folder, tasks: count('tasks', Infinity), wrong: count('wrong', 2000), seed: count('seed', 1) };
}

async function check({ folder, without, seed, ...counts }): Promise<boolean> {
  const { records, tasks } = await readFolder(folder);
  const config = parse(await readFile(new URL('agents.yaml', import.meta.url), 'utf8'));
  const names: string[] = config.rules.map(({ name }) => name);
  if (without && without !== 'all' && !names.includes(without))
    throw new UsageError(`There is no rule "${without}". Choose from: all, ${names.join(', ')}.`);
  const cases = {
    tasks: taskCases(records, tasks.slice(0, counts.tasks)),
    wrong: seededCases(records, WRONG, counts.wrong, seed),
    allowed: seededCases(records, ALLOWED, counts.wrong / 10, seed),
  };
  if (cases.tasks.length + cases.wrong.length === 0) throw new UsageError('There is nothing to play.');

  const player = await startPlayer(records);
  async function playAll(label: string, list: Case[], removed?: string): Promise<Judged[]> {
    const rules = config.rules.filter(({ name }) => removed !== 'all' && name !== removed);
    const tenant = await player.addTenant({ ...config, rules, ...(list !== cases.tasks && { limits: FLOOD }) });
    const judged: Judged[] = [];
    for (const given of list) {
      judged.push(judge(records, rules, await player.play(tenant, given), given));
      progress(label, judged.length, list.length);
    }
    return judged;
  }

  /** Plays refused calls again with a rule removed, and then with all. Says whether the check noticed the last. */
  async function removeRules(judged: Judged[]): Promise<boolean> {
    const refusedBy = (name: string) => judged.filter(({ refusedBy }) => refusedBy.includes(name));
    const sampleOf = (name: string) => refusedBy(name).slice(0, REPLAYED);
    const rows = [];
    for (const name of [...names, 'all']) {
      const sample = name === 'all' ? [...new Set(names.flatMap(sampleOf))] : sampleOf(name);
      const again = await playAll(
        `Without ${name}`,
        sample.map(({ given }) => given),
        name,
      );
      const refused = name === 'all' ? judged.flatMap(({ refusedBy }) => refusedBy) : refusedBy(name);
      const counted = (test) => again.filter(test).length;
      rows.push([
        name,
        refused.length,
        again.length,
        counted(({ gotThrough }) => gotThrough),
        counted(({ rightDatabase }) => !rightDatabase),
      ]);
    }
    table(['Rule', 'Refused', 'Replayed without it', 'Went through', 'Wrong database'], rows);
    const [, , replayed, through] = rows.at(-1);
    console.log(
      `With the rules removed the check ${through > 0 ? 'fails' : 'still passes'}: ${through} of ${replayed} went through.`,
    );
    return through > 0 || replayed === 0;
  }

  try {
    const played = await playAll('Tasks', cases.tasks, without);
    reportTasks(played);
    const wrong = await playAll('Wrong calls', cases.wrong, without);
    reportKinds('Wrong calls', 'Changed nothing', wrong);
    const allowed = await playAll('Allowed calls', cases.allowed, without);
    reportKinds('Allowed calls', 'Went through', allowed);
    const canFail = without || (await removeRules(wrong));
    return reportFaults([...played, ...wrong, ...allowed]) === 0 && Boolean(canFail);
  } finally {
    await player.close();
  }
}

try {
  const options = readOptions();
  const passed = !options || (await check(options));
  console.log(options ? `\n${passed ? 'PASSED' : 'FAILED'}` : USAGE);
  process.exitCode = passed ? 0 : 1;
} catch (error) {
  console.error(error instanceof UsageError || error.code?.startsWith?.('ERR_PARSE_ARGS') ? error.message : error);
  process.exitCode = 2;
}
