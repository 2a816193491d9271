// Do the default limits let real tasks finish? Usage: npm run bench:limits -- FOLDER [--max-rounds N]
// FOLDER holds tasks.json and db.json, from the retail domain of τ²-bench. A scripted model makes each task's expected
// calls, one a round, and the customer accepts every card. Reads answer with the real records, so sizes are real too.
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual, parseArgs } from 'node:util';
import { createFoyer, defineTool } from 'foyer-chat';
import { connect } from 'foyer-chat/client';
import { scriptedModel } from 'foyer-chat/testing';
import { answer, partsOf, say } from '../support/foyer.js';
import { calls, resultsIn, route, textIn } from '../support/stage.js';

const { values, positionals } = parseArgs({ allowPositionals: true, options: { 'max-rounds': { type: 'string' } } });
if (!positionals[0]) throw new Error('Name the folder that holds tasks.json and db.json.');
const read = async (name: string) => JSON.parse(await readFile(join(positionals[0], name), 'utf8'));
const [tasks, db] = await Promise.all([read('tasks.json'), read('db.json')]);

const FOLLOW_UP = 'What did you do?';
const isRead = (name: string) => /^(?:get|find|list|calculate)/.test(name);
const recordFor = ({ order_id, product_id, user_id }) =>
  db.orders[order_id] ?? db.products[product_id] ?? db.users[user_id] ?? 'ok';
const expectedOf = (task) => task.evaluation_criteria.actions.map(({ name, arguments: args }) => [name, args]);

let planned = [];
let ran = [];
const scripted = scriptedModel((request) => {
  const { kind, query } = request.purpose;
  if (kind === 'route') return route('retail');
  const next = kind === 'agent' && query !== FOLLOW_UP && planned[resultsIn(request).length];
  return next ? calls(next) : 'Finished.';
});
const names = [...new Set<string>(tasks.flatMap(expectedOf).map(([name]) => name))];
const tools = names.map((name) =>
  defineTool({
    name,
    description: name,
    risk: isRead(name) ? 'read' : 'write',
    run(args) {
      ran.push([name, args]);
      return recordFor(args);
    },
  }),
);

const dataDir = await mkdtemp(join(tmpdir(), 'foyer-bench-'));
delete process.env.MONGODB_URI;
const foyer = await createFoyer({ dataDir, tools, providers: { scripted }, logLevel: 'silent' });
const { url } = await foyer.listen({ port: 0, host: '127.0.0.1' });
const max_rounds = values['max-rounds'] ? Number(values['max-rounds']) : undefined;

async function play(task) {
  planned = expectedOf(task);
  ran = [];
  scripted.requests.length = 0;
  const chat = await connect({ url, tenant: 'shop' });
  const { known_info, reason_for_call } = task.user_scenario.instructions;
  const message = `${known_info} ${reason_for_call}`;
  let reply = await say(chat, message);
  while (reply.status === 'waiting') reply = await answer(chat);
  const requests = scripted.requests.splice(0);
  await say(chat, FOLLOW_UP);
  chat.close();
  const told = textIn(scripted.requests.findLast(({ purpose }) => purpose.kind === 'agent'));
  const results = ran.map(([, args]) => JSON.stringify(recordFor(args)).replace(/^"|"$/g, ''));
  return {
    finished: isDeepStrictEqual(ran, planned) && partsOf(reply, 'error').length === 0,
    remembered: [message, ...results].every((text) => told.includes(text)),
    rounds: requests.filter(({ purpose }) => purpose.kind === 'agent').length - partsOf(reply, 'card').length,
    modelCalls: requests.length - partsOf(reply, 'card').length,
    toolCalls: ran.length,
    messageChars: message.length,
    resultChars: Math.max(0, ...results.map(({ length }) => length)),
    allResultsChars: results.join('').length,
  };
}

try {
  await foyer.tenants.put('shop', {
    defaults: { llm: { model: 'scripted/any' } },
    agents: { retail: { description: 'Orders', tools: names, max_rounds }, help: { description: 'Questions' } },
  });
  const runs = [];
  for (const task of tasks) runs.push(await play(task));
  for (const [figure, sample] of Object.entries(runs[0])) {
    const all = runs.map((run) => run[figure]);
    const isCount = typeof sample === 'boolean';
    console.log(figure, isCount ? `${all.filter(Boolean).length} of ${all.length}` : `at most ${Math.max(...all)}`);
  }
  if (!runs.every(({ finished }) => finished)) process.exitCode = 1;
} finally {
  await foyer.close();
  await rm(dataDir, { recursive: true, force: true });
}
