// How well Foyer routes with no key, guesses the agent and shortlists tools, through a real server with default settings.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { parse } from 'yaml';
import { percentile } from '../turns/scenario.js';
import { banking, shuffled } from './banking.js';
import { startSite } from './site.js';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    split: { type: 'string', default: 'test' },
    seed: { type: 'string', default: '1' },
    count: { type: 'string', default: 'Infinity' },
    'local-model': { type: 'string' },
  },
});
const [folder = '', ...asked] = positionals;

const share = (results, isCounted) => (100 * results.filter(isCounted).length) / results.length;
const some = (set) => ({ ...set, messages: set.messages.slice(0, Number(flags.count)) });
const isSent = ({ ran, agent }) => ran.length === 1 && ran[0] === agent;
const isGuessed = ({ guessed, agent }) => guessed === agent;

/** Every message that an agent covers ends in one of these ways. */
function outcomes(results) {
  const covered = results.filter(({ agent }) => agent);
  return [
    ['asked, with the right agent on a button, %', share(covered, ({ offered, agent }) => offered.includes(agent))],
    ['asked, without it, %', share(covered, ({ offered, agent }) => offered.length > 0 && !offered.includes(agent))],
    ['sent to a wrong agent, or to several, %', share(covered, (one) => one.ran.length > 0 && !isSent(one))],
    ['not understood, %', share(covered, ({ ran, offered }) => ran.length + offered.length === 0)],
  ];
}

function withUncovered(results, reach = []) {
  const [uncovered, covered] = [results.filter(({ agent }) => !agent), results.filter(({ agent }) => agent)];
  return [
    ['not covered, and sent to no agent, %', share(uncovered, ({ ran }) => ran.length === 0), reach[0]],
    ['the others, sent to the right agent, %', share(covered, isSent), reach[1]],
    ...outcomes(results),
  ];
}

/** Two letters swapped in each long word of every third. */
function withTypos({ agents, messages }) {
  const slip = (word, index) => (index % 3 === 1 && word.length > 4 ? word.replace(/^(..)(.)(.)/, '$1$3$2') : word);
  return { agents, messages: messages.map((one) => ({ ...one, text: one.text.split(' ').map(slip).join(' ') })) };
}

async function trades(site, languages: 'english' | 'other') {
  const tenants = parse(await readFile(new URL('trades.yaml', import.meta.url), 'utf8'));
  const [routed, guessed] = [[], []];
  for (const { agents, messages: byAgent, language } of Object.values(tenants)) {
    if (Boolean(language) === (languages === 'english')) continue;
    const labelled = Object.entries(byAgent).flatMap(([agent, texts]) =>
      texts.map((text) => ({ text, agent: agent === 'none' ? undefined : agent })),
    );
    const messages = shuffled(labelled, 1);
    routed.push(...(await site.route({ agents, messages })));
    guessed.push(...(await site.guess({ agents, messages: messages.filter(({ agent }) => agent) }, { learns: false })));
  }
  return [...withUncovered(routed), ['guessed right, with nothing learnt, %', share(guessed, isGuessed)]];
}

/** Each gives rows of a label, a value and, where there is one, the figure to reach. A negative one is a most. */
const FIGURES = {
  async keyless(site, data) {
    const results = await site.route(some(data.byIntent()));
    return [
      ['sent to the right agent, %', share(results, isSent), 82],
      ['that, or it is the first button, %', share(results, (one) => isSent(one) || one.offered[0] === one.agent)],
      ...outcomes(results),
    ];
  },
  leftOut: async (site, data) => withUncovered(await site.route(some(data.byIntent(15))), [70, 75]),
  async typos(site, data) {
    const results = await site.route(withTypos(some(data.byIntent())));
    return [['sent to the right agent, %', share(results, isSent)], ...outcomes(results)];
  },
  async guess(site, data) {
    const results = await site.guess(some(data.byDesk()), { learns: true });
    return [
      ['right, over all messages, %', share(results, isGuessed), 90],
      ['right, over the first 200, %', share(results.slice(0, 200), isGuessed)],
      ['right, over the last 1,000, %', share(results.slice(-1000), isGuessed)],
    ];
  },
  async delay(site, data) {
    const results = await site.delay(some(data.byDesk()));
    const guessed = results.filter(({ guessing }) => guessing.earlyMs);
    const rows = (label, times, reach?) => [
      [`${label}, p50, ms`, percentile(times, 0.5)],
      [`${label}, p95, ms`, percentile(times, 0.95), reach],
    ];
    const added = (pairs, call) => pairs.map(({ plain, guessing }) => guessing[call] - plain.routingMs);
    const unguessed = results.map(({ plain }) => plain.routingMs);
    return [
      ...rows('to the first model call, guessing off', unguessed),
      ...rows('added before the routing call', added(results, 'routingMs'), -15),
      ...rows('added before the guessed agent’s call', added(guessed, 'earlyMs'), -15),
      ['messages with a guess, %', (100 * guessed.length) / results.length],
    ];
  },
  async firstGuess(site, data) {
    return [
      ['right, with nothing learnt, %', share(await site.guess(some(data.byDesk()), { learns: false }), isGuessed)],
    ];
  },
  async tools(site, data) {
    const results = await site.shortlist(some(data.asTools()));
    return [
      ['the right one of 77 is offered, %', share(results, ({ offered, intent }) => offered.includes(intent))],
      ['it is the first, %', share(results, ({ offered, intent }) => offered[0] === intent)],
    ];
  },
  trades: (site) => trades(site, 'english'),
  languages: (site) => trades(site, 'other'),
};

if (!existsSync(join(folder, 'train.csv')) || asked.some((name) => !Object.hasOwn(FIGURES, name))) {
  console.error(`Usage: npm run bench:routing -- FOLDER [FIGURE...] [--split train] [--seed N] [--count N] [--local-model none]
FOLDER holds Banking77's train.csv and test.csv. The figures are: ${Object.keys(FIGURES).join(', ')}.`);
  process.exit(2);
}

const data = await banking(folder, { split: flags.split, seed: Number(flags.seed) });
const site = await startSite({ localModel: flags['local-model'] });
try {
  for (const name of asked.length > 0 ? asked : Object.keys(FIGURES)) {
    console.log(`\n${name}`);
    for (const [label, value, reach] of await FIGURES[name](site, data)) {
      const isMet = reach < 0 ? value <= -reach : value >= reach;
      const verdict = reach === undefined ? '' : `  ${isMet ? 'met' : 'MISSED'}: ${Math.abs(reach)}`;
      console.log(`  ${label.padEnd(52)}${value.toFixed(1).padStart(6)}${verdict}`);
    }
  }
} finally {
  await site.close();
}
