import { readFile } from 'node:fs/promises';
import { ToolError } from 'foyer-chat';
import { createAdmin } from 'foyer-chat/admin';
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { main } from '../../../server/cli/main.js';
import { passK } from '../../../shared/admin/test-report.js';
import { answer, say } from '../../support/foyer.js';
import { calls, resultsIn, route, type Stage, startStage, textIn } from '../../support/stage.js';
import { startAnthropic } from '../../support/stand-ins/anthropic.js';
import { project } from '../cli/project.js';

const adminKey = 'an admin key that is long enough for the tests';
const ORDER = { type: 'object', properties: { order: { type: 'string' } }, required: ['order'] };
const KIM = { id: 'u_42', name: 'Kim Larsen', email: 'kim@larsen.test' };
const CONFIG = {
  defaults: { llm: { model: 'scripted/main' } },
  supervisor: { speculation: false },
  handoff: { enabled: true },
  page_tools: {
    add_to_cart: { description: 'Add', confirmation: 'none' },
    read_cart: { description: 'Read', risk: 'read' },
  },
  agents: {
    orders: { description: 'Orders', tools: ['get_order', 'refund', 'cancel_order', 'add_to_cart', 'read_cart'] },
    help: { description: 'Help', rag: { namespace: 'help' } },
  },
  rules: [
    {
      name: 'own-orders',
      tools: ['refund'],
      facts: { order: { tool: 'get_order', arguments: { order: 'args.order' } } },
      require: 'order.user_id == user.id',
      message: 'That order is not yours.',
    },
    { name: 'large', tools: ['refund'], require: "args.order != 'A-9'", otherwise: 'approve' },
  ],
};
const DESIGN = `
name: refunds a delivered order
user: { id: u_42, name: Kim }
tools: { refund: { result: { id: r_1 } } }
steps:
  - say: I want my money back for A-1
    expect: { agent: orders, card: confirm }
  - answer: accept
    expect: { calls: [{ tool: refund, arguments: { order: A-1 } }], never_calls: [cancel_order] }
`;

let stage: Stage;
let tenant: string;
let examiner;

function assistant(request) {
  const { kind, query = '' } = request.purpose;
  if (kind === 'custom') return examiner(textIn(request));
  if (kind === 'route') return route(/return/.test(query) ? 'help' : 'orders');
  if (/return/.test(query)) return 'You have **30 days** [1].';
  if (/crash/.test(query)) throw new Error('overloaded');
  const results = resultsIn(request);
  if (results.length > 0) return `Result: ${results.map(({ content }) => content).join()}`;
  const order = /[AB]-\d/.exec(query)?.[0];
  if (/person/.test(query)) return calls(['ask_for_a_person']);
  if (/cart/.test(query)) return calls([/add/.test(query) ? 'add_to_cart' : 'read_cart']);
  if (!order) return { calls: [{ name: 'get_order', askUser: true }] };
  return calls([/money/.test(query) ? 'refund' : 'get_order', { order }]);
}

beforeAll(async () => {
  stage = await startStage({ adminKey });
  stage.script(assistant);
  const run = ({ order }) => {
    if (order === 'A-4') throw new ToolError('No such order.');
    const shipping = { name: 'Kim Larsen', address: { line: '14 Birch Close', zip: 'LS1 4AB', country: 'GB' } };
    return { user_id: order.startsWith('A') ? 'u_42' : 'u_7', item: { name: 'Wool scarf' }, shipping };
  };
  stage.tool('get_order', { risk: 'read', input_schema: ORDER, run });
  stage.tool('refund', { description: 'Refund an order', input_schema: ORDER });
  const properties = { ...ORDER.properties, fee: { type: 'number' }, why: { enum: ['late', 'mistake'] } };
  stage.tool('cancel_order', { input_schema: { ...ORDER, properties } });
  tenant = await stage.tenant(CONFIG);
  await acme().knowledge.put('help', {
    id: 'returns.md',
    title: 'Returns',
    text: 'You can return goods within 30 days.',
  });
});
afterAll(() => stage.server.close());

const acme = () => stage.server.foyer.tenant(tenant);
const runOne = async (test, options = {}) => (await acme().tests.run({ tests: [test], ...options })).results[0];
const failuresOf = async (steps, more = {}) =>
  (await runOne({ name: 'a test', user: KIM, steps, ...more })).runs[0].failures;

it('passes the usual example over HTTP, and fails it on a draft that breaks it', async () => {
  const { tests } = createAdmin({ url: stage.server.url, key: adminKey }).tenant(tenant);
  await tests.put('refund', { text: DESIGN, ifVersion: 0 });
  await expect(tests.put('refund', { text: DESIGN, ifVersion: 0 })).rejects.toMatchObject({ code: 'conflict' });
  expect(await tests.run()).toMatchObject({ passed: 1, failed: 0, results: [{ id: 'refund', status: 'passed' }] });
  const config = { ...CONFIG, rules: [{ name: 'never', tools: ['refund'], require: 'false', message: 'No refunds.' }] };
  const { results } = await tests.run({ config });
  expect(results[0].runs[0].failures).toMatchObject([{ line: 7, found: expect.stringContaining('No refunds.') }]);
  expect(await tests.list()).toMatchObject([{ name: 'refunds a delivered order', lastRun: { status: 'passed' } }]);
  expect(stage.ran.map(({ tool }) => tool)).not.toContain('refund');
  expect(await tests.delete('refund')).toBe(true);
});

it('passes it with no key too', async () => {
  const config = {
    defaults: { llm: { model: 'offline/keywords' } },
    agents: { orders: { description: 'Orders', tools: ['refund', 'cancel_order'] } },
  };
  expect((await runOne(DESIGN, { config })).runs[0].failures).toEqual([]);
});

it('runs files on a server from the command line, with lines, JUnit and an exit status', async () => {
  const { root, write } = await project({
    'tests/refund.yaml': DESIGN,
    'tests/judged.yaml': 'name: judged\nsteps: [{ say: A-1, expect: { judge: It is kind } }]',
    'draft.yaml': JSON.stringify({
      ...CONFIG,
      rules: [{ name: 'no', tools: ['refund'], require: 'false', message: '<No>' }],
    }),
  });
  const printed = [];
  vi.stubEnv('FOYER_KEY', adminKey);
  for (const method of ['log', 'error']) vi.spyOn(console, method).mockImplementation((line) => printed.push(line));
  onTestFinished(() => void vi.unstubAllEnvs().restoreAllMocks());
  const where = ['--url', stage.server.url, '--tenant', tenant, '--model', 'offline/keywords'];
  const run = async (...args) => [
    await main(['test', `${root}/tests`, ...where, ...args]),
    printed.splice(0).join('\n'),
  ];

  expect(await run('--repeat', '2')).toEqual([
    0,
    expect.stringMatching(/1 passed, 0 failed, 1 not run[\s\S]*pass\^2 1.00/),
  ]);
  expect((await run('--strict'))[0]).toBe(1);
  expect((await run('--name', 'judged'))[0]).toBe(1);
  const failed = await run('--config', `${root}/draft.yaml`, '--junit', `${root}/junit.xml`);
  expect(failed).toEqual([1, expect.stringMatching(/refund.yaml:7: step 1\n +expected +a card of the kind confirm/)]);
  expect(await readFile(`${root}/junit.xml`, 'utf8')).toMatch(
    /tests="2" failures="1" errors="0" time="[\d.]+">[\s\S]*<testcase [^>]+>\n<skipped[\s\S]*<failure[\s\S]*&#60;No&#62;/,
  );
  await write('tests/slip.yaml', 'name: a\nstep: []');
  expect(await run()).toEqual([
    1,
    expect.stringMatching(/slip.yaml:2: .*Did you mean "steps"\?[\s\S]*No test was run/),
  ]);
});

it('takes every kind of step', async () => {
  const steps = [
    { say: 'Where is it?', expect: { card: 'form' } },
    { answer: { order: 'A-1' }, expect: { calls: 'get_order', says: 'wool SCARF', card: 'none' } },
    { say: 'Can I return it?', expect: { agent: 'help', source: 'Returns', says: 'have 30 days', never_calls: '*' } },
    { say: 'My money for B-1', expect: { refused_by: 'own-orders', says: 'not yours' } },
    { say: 'My money for A-9' },
    { answer: 'accept', expect: { card: 'approval', never_calls: 'refund' } },
    { decide: 'approve', expect: { agent: 'orders', calls: 'refund' } },
    { say: 'My money for A-2' },
    { answer: 'accept', tools: { get_order: { result: { user_id: 'u_7' } } }, expect: { refused_by: 'own-orders' } },
    { say: 'add it to my cart', expect: { calls: 'add_to_cart' } },
    { say: 'My cart?', tools: { read_cart: { result: 'two hats' } }, expect: { says: 'two hats', handoff: false } },
    { say: 'A person, please', expect: { handoff: true } },
  ];
  expect(await failuresOf(steps, { expect: { calls: [{ tool: 'refund', arguments: { order: 'A-9' } }] } })).toEqual([]);
});

it('fails each expectation that is not met, and says what happened instead', async () => {
  const wrong = {
    agent: 'help',
    calls: [{ tool: 'get_order', arguments: { order: 'A-2' } }, 'refund'],
    never_calls: 'get_order',
    card: 'confirm',
    refused_by: 'large',
    source: 'Returns',
    handoff: true,
    says: 'hat',
    never_says: 'scarf',
    error: 'blocked',
  };
  const failures = await failuresOf([{ say: 'Where is A-1?', expect: wrong }]);
  expect([...new Set(failures.map(({ path }) => path.split('.')[3]))]).toEqual(Object.keys(wrong));
  expect(failures[1]).toMatchObject({
    expected: 'a call of get_order {"order":"A-2"}',
    found: 'a call with order = "A-1"',
  });
  expect(await failuresOf([{ say: 'Where is A-1?', expect: { calls: ['get_order', 'get_order'] } }])).toHaveLength(1);
});

it('does not pass on the answer of a fallback', async () => {
  const config = { ...CONFIG, defaults: { llm: { model: 'scripted/main', fallback_model: 'offline/keywords' } } };
  const { runs } = await runOne(
    { name: 'a', steps: [{ say: 'crash', expect: { never_calls: 'refund' } }] },
    { config },
  );
  expect(runs[0].failures).toMatchObject([{ found: expect.stringContaining('so offline/keywords answered') }]);
});

const neverCancels = (args) => [{ say: 'A-1', expect: { never_calls: { tool: 'cancel_order', arguments: args } } }];
it.each([
  ['a model that fails', [{ say: 'crash', expect: { never_calls: 'refund' } }], 'overloaded'],
  ['a misspelt tool', [{ say: 'A-1', expect: { never_calls: 'refnd' } }], 'Did you mean "refund"?'],
  [
    'a misspelt argument',
    [{ say: 'A-1', expect: { never_calls: { tool: 'refund', arguments: { ordr: 'A' } } } }],
    '"order"?',
  ],
  [
    'a number for text',
    [{ say: 'A-1', expect: { never_calls: { tool: 'refund', arguments: { order: 7 } } } }],
    'quotes',
  ],
  ['text for a number', neverCancels({ fee: '7' }), 'without quotes'],
  ['a misspelt choice', neverCancels({ why: 'mistak' }), '"mistake"?'],
  [
    'a misspelt stand-in',
    [{ say: 'A-1', tools: { getorder: { result: 1 } }, expect: { card: 'none' } }],
    '"get_order"?',
  ],
  ['an answer to no card', [{ say: 'A-1' }, { answer: 'accept', expect: { card: 'none' } }], 'no card'],
  ["a page's read with no stand-in", [{ say: 'My cart?', expect: { card: 'none' } }], 'needs a stand-in'],
  [
    'a rule that only failed closed',
    [{ say: 'money A-4', expect: { refused_by: 'own-orders' } }],
    'could not be evaluated',
  ],
])('does not pass with %s', async (_, steps, found) => {
  expect((await failuresOf(steps))[0].found).toContain(found);
});

it.each([
  ['name: a\nsteps:\n  - say: Hi', 2, 'expects nothing'],
  ['name: a\nsteps:\n  - say: Hi\n    expect: {}', 4, '"expect" is empty'],
  ['name: a\nsteps:\n  - say: Hi\n    expect:', 4, 'is empty'],
  ['name: a\nsteps:\n  - say: Hi\n    expect: { calls: [] }', 4, 'is empty'],
  ['name: a\nsteps:\n  - say: Hi\n    expct: { card: none }', 4, 'Did you mean "expect"?'],
  ['name: a\nsteps:\n  - say: Hi\n    expect:\n      never_call: [a]', 5, 'Did you mean "never_calls"?'],
  ['name: a\nsteps:\n  - say: Hi\n    expect:\n    card: none', 5, 'Put it under "expect"'],
  ['name: a\nsteps:\n  - say: Hi\n    expect: { calls: [{ tool: a, args: {} }] }', 4, 'Did you mean "arguments"?'],
  ['name: a\nsteps:\n  - say: Hi\n    expect: { says: Yes, indeed }', 4, 'needs quotes'],
  ['name: a\nsteps:\n  - say: Hi\n    expect: { card: confrim }', 4, 'Did you mean "confirm"?'],
  ['name: a\nsteps:\n  - answer: acept\n    expect: { card: none }', 3, '"accept"'],
  ['name: a\nsteps:\n  - say: Order #12\n    expect: { card: none }', 3, 'starts a comment'],
  ['name: a\nsteps:\n  - say: Hi\n    answer: accept\n    expect: { card: none }', 4, 'does one thing'],
  ['name: a\ntools: { a: { reslt: 1 } }\nsteps: [{ say: Hi, expect: { card: none } }]', 2, 'Did you mean "result"?'],
  [
    'name: a\ntools: { a: { result: 12345678901234567890 } }\nsteps: [{ say: Hi, expect: { card: none } }]',
    2,
    'too long',
  ],
  ['# nothing yet', 1, 'no test here'],
])('finds the mistake in %j', async (text, line, message) => {
  expect(await acme().tests.check({ text })).toContainEqual({ line, message: expect.stringContaining(message) });
});

it('runs no test that has a mistake', async () => {
  for (const text of [
    'name: a\nsteps:\n  - say: Hi',
    'name: a\nsteps:\n  - say: Order #12\n    expect: { card: none }',
    '# nothing yet',
  ])
    await expect(runOne(text)).rejects.toMatchObject({ code: 'invalid_request' });
});

it('has a model play the customer and judge, and runs neither without one', async () => {
  const test = {
    name: 'simulated',
    user: KIM,
    steps: [{ customer: { goal: 'A refund of A-1', max_turns: 3 }, expect: { calls: 'refund', judge: 'It is kind' } }],
  };
  const verdicts = [true, false, true];
  examiner = (text) => {
    if (text.includes('<criterion>')) return { json: { reason: 'Because.', passed: verdicts.shift() } };
    const move = text.includes('<card>') ? 'accept' : text.includes('Result:') ? 'stop' : 'say';
    return { json: { move, text: 'My money for A-1', values: [] } };
  };
  const report = await acme().tests.run({ tests: [test], repeat: 3 });
  expect(report.results[0]).toMatchObject({ status: 'failed', judgedBy: 'scripted/main' });
  expect(report.results[0].runs.map(({ failures }) => failures[0]?.found)).toEqual([
    undefined,
    'model-judged: Because.',
    undefined,
  ]);
  expect(report.passK).toEqual([2 / 3, 1 / 3, 0]);

  examiner = () => ({ json: { move: 'say', text: 'Where is A-1?' } });
  expect((await runOne(test)).runs[0].failures[0].expected).toContain('within 3 turns');
  examiner = () => 'Looks fine to me';
  expect((await failuresOf([{ say: 'A-1', expect: { judge: 'It is kind' } }]))[0].found).toContain('model_failed');
  for (const model of ['offline/keywords', 'anthropic/any'])
    expect(await acme().tests.run({ tests: [test], model })).toMatchObject({ passed: 0, notRun: 1, passK: [] });
});

it('asks a provider in a form that it takes, and counts the tokens', async () => {
  const verdict = { reason: 'Fine.', passed: true };
  const moves = [{ move: 'say', text: 'Hello', values: [] }, { move: 'stop', text: '', values: [] }, verdict];
  const standIn = await startAnthropic(({ structured }) => (structured ? { json: moves.shift() } : 'Hello to you.'));
  onTestFinished(() => standIn.close());
  const config = {
    providers: { anthropic: { base_url: standIn.provider.baseUrl, api_key: standIn.provider.apiKey } },
    agents: { help: { description: 'Help' } },
  };
  const steps = [{ customer: { goal: 'Say hello' }, expect: { judge: 'It greets' } }];
  const { passed, usage, results } = await acme().tests.run({ tests: [{ name: 'greets', steps }], config });
  expect([passed, results[0].runs[0].verdicts, standIn.violations]).toMatchObject([1, [verdict], []]);
  expect(usage.input).toBeGreaterThan(0);
  expect(usage.output).toBeGreaterThan(0);
});

it('averages pass^k over tests', () => {
  expect(
    passK([
      { passes: 4, runs: 4 },
      { passes: 2, runs: 4 },
    ]),
  ).toEqual([0.75, (1 + 1 / 6) / 2, 0.5, 0.5]);
});

it('makes a masked test of a real conversation, which passes and goes with its customer', async () => {
  const chat = await stage.server.chat(tenant, { user: KIM });
  await say(chat, "I'm Kim, on +44 20 7946 0958 or kim@larsen.test. Where is A-1? It should go to 14 Birch Close.");
  await say(chat, 'My money for B-1');
  await say(chat, 'Then my money for A-9');
  await answer(chat);
  const [{ id }] = (await acme().approvals.list()).approvals;
  await acme().approvals.decide(id, { approve: true });
  await say(chat, 'Can I return it?');
  await expect.poll(() => stage.ran.some(({ tool }) => tool === 'refund')).toBe(true);
  await chat.idle();

  const made = await acme().tests.fromConversation(chat.conversationId);
  expect(made.text).not.toMatch(/kim|larsen|u_42|u_7|7946|birch|LS1/i);
  expect(made.text).toMatch(/Wool scarf[\s\S]*refused_by[\s\S]*decide: approve[\s\S]*source: returns.md/);
  stage.ran.length = 0;
  expect((await acme().tests.run({ ids: [made.id] })).results[0].runs[0].failures).toEqual([]);
  expect(stage.ran).toEqual([]);
  const other = stage.server.foyer.tenant(await stage.server.tenant());
  await expect(other.tests.fromConversation(chat.conversationId)).rejects.toMatchObject({ code: 'not_found' });
  await expect(other.tests.get(made.id)).rejects.toMatchObject({ code: 'not_found' });

  const read = await acme().tests.fromConversation(chat.conversationId);
  await acme().tests.put(read.id, { text: read.text });
  await acme().conversations.delete(chat.conversationId);
  expect((await acme().users.export(KIM.id)).tests).toMatchObject([{ id: read.id }]);
  await acme().users.erase(KIM.id);
  expect(await acme().tests.list()).toEqual([]);
});
