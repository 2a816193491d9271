import { ToolError } from 'foyer-chat';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { fingerprint } from '../../../server/platform/text/fingerprint.js';
import { answer, pendingCard, say } from '../../support/foyer.js';
import { serve } from '../../support/peers/serve.js';
import { resultsIn, type Stage, startStage } from '../../support/stage.js';

const text = { type: 'string' };
const properties = {
  street: text,
  code: { ...text, format: 'password' },
  word: { ...text, writeOnly: true },
  digits: { type: 'integer', title: 'Your PIN' },
  cvc: text,
  login: { type: 'object', properties: { user: text, password: text } },
};
const TYPED = {
  street: 'Rue Lepic',
  code: 'Tr0ub4dor& "horse"',
  word: 'marmoset',
  digits: 48271937,
  cvc: 'q7z',
  login: { user: 'kim', password: 'axolotl' },
};
const SECRETS = /Tr0ub4dor|marmoset|48271937|\bq7z\b|axolotl/;
const HIDDEN = '[hidden]';
const SHOWN = {
  street: 'Rue Lepic',
  code: HIDDEN,
  word: HIDDEN,
  digits: HIDDEN,
  cvc: HIDDEN,
  login: { user: 'kim', password: HIDDEN },
};

let stage: Stage;
beforeAll(async () => {
  stage = await startStage();
});
afterAll(() => stage.server.close());

async function formFor(fields, { rules = [], ...tool } = {}) {
  stage.tool('move', { input_schema: { type: 'object', properties: fields, required: Object.keys(fields) }, ...tool });
  stage.script((request) =>
    resultsIn(request).length > 0 ? 'Done' : { calls: [{ name: 'move', arguments: {}, askUser: true }] },
  );
  const agents = { shop: { description: 'The shop', tools: ['move'] } };
  const chat = await stage.chat({ agents, rules }, { user: { id: 'kim' } });
  const api = stage.server.foyer.tenant(stage.lastTenant);
  const posted = [];
  const receiver = await serve(async (request, response) => {
    posted.push(JSON.parse(Buffer.concat(await request.toArray())).data);
    response.end();
  });
  onTestFinished(receiver.close);
  await api.webhooks.create({ url: receiver.url });
  const { id: turnId } = await say(chat, 'I have moved');
  const { conversationId: id } = chat;
  const csv = async (list) => (await api.csv[list]()).text();

  /** Reads all that staff or others can, and gives a way to ask in which places a pattern is. */
  async function look() {
    const places = {
      conversation: await api.conversations.get(id),
      timeline: await api.conversations.timeline(id, turnId),
      list: await api.conversations.list(),
      approvals: await api.approvals.list(),
      approvalsCsv: await csv('approvals'),
      followUps: await api.conversations.unknownOutcomes(),
      followUpsCsv: await csv('unknownOutcomes'),
      customer: await api.users.get('kim'),
      audit: await api.audit.list(),
      export: await api.users.export('kim'),
      webhooks: posted,
    };
    return (pattern) => Object.keys(places).filter((name) => pattern.test(JSON.stringify(places[name])));
  }
  const placesOf = async (pattern) => (await look())(pattern);
  const ended = (count = 1) =>
    vi.waitUntil(() => posted.filter(({ type, message }) => type === 'message' && message.role !== 'user')[count - 1], {
      timeout: 20_000,
    });
  return { chat, api, id, turnId, look, placesOf, ended };
}

test('staff approve a call without its secrets, which the rule, the tool and the customer have', async () => {
  const rules = [{ name: 'odd', tools: ['move'], require: "args.word != 'marmoset'", otherwise: 'approve' }];
  const run = (args) => ({ stored: args, note: `Your code is ${args.code}.` });
  const { chat, api, id, turnId, look, placesOf, ended } = await formFor(properties, { rules, run });
  await answer(chat, true, TYPED);
  expect(pendingCard(chat).arguments).toEqual(TYPED);
  await answer(chat);
  expect(await placesOf(SECRETS)).toEqual([]);
  const [approval] = (await api.approvals.list()).approvals;
  expect(approval.arguments).toEqual(SHOWN);
  expect(approval.card.rows).toContainEqual({ label: 'Your PIN', value: HIDDEN });

  expect(JSON.stringify(await api.approvals.decide(approval.id, { approve: true }))).not.toMatch(SECRETS);
  await ended();
  expect(stage.ran.map(({ args }) => args)).toEqual([TYPED]);
  const places = await look();
  expect(places(SECRETS)).toEqual([]);
  expect(places(/Rue Lepic/)).toEqual(['conversation', 'timeline', 'customer', 'audit', 'export', 'webhooks']);
  expect(places(new RegExp(fingerprint(['confirm', 'move', TYPED])))).toEqual([]);
  expect((await api.approvals.get(approval.id)).arguments).toEqual(SHOWN);
  expect((await api.conversations.timeline(id, turnId)).steps.find(({ kind }) => kind === 'tool')).toMatchObject({
    call: { arguments: SHOWN },
    result: { stored: SHOWN, note: 'Your code is [hidden].' },
  });
});

test('an unknown outcome has no secrets, before or after its conversation is deleted', async () => {
  const run = () => Promise.reject(new Error('The line went dead.'));
  const { chat, api, id, placesOf, ended } = await formFor(properties, { run, confirmation: 'none' });
  await answer(chat, true, TYPED);
  await ended();
  expect(await placesOf(SECRETS)).toEqual([]);
  await api.conversations.delete(id);
  expect((await api.conversations.unknownOutcomes()).outcomes).toMatchObject([{ actions: [{ arguments: SHOWN }] }]);
  expect((await api.users.get('kim')).actions).toMatchObject([{ arguments: SHOWN }]);
  expect(JSON.stringify(await api.users.export('kim'))).not.toMatch(SECRETS);
});

test('a secret is hidden in the message that answered its form, in a refusal, and in later prompts', async () => {
  const run = ({ code }) => Promise.reject(new ToolError(`The code ${code} is wrong.`));
  const { chat, api, id, placesOf, ended } = await formFor({ code: properties.code }, { run, confirmation: 'none' });
  await say(chat, 'marmoset');
  expect(pendingCard(chat).reason).toBe('The code marmoset is wrong.');
  expect(await placesOf(SECRETS)).toEqual([]);
  await answer(chat, false);
  stage.script(() => 'Goodbye');
  const later = await say(chat, 'Never mind marmoset');
  const timeline = JSON.stringify(await api.conversations.timeline(id, later.id));
  expect(timeline).toContain('Never mind [hidden]');
  expect(timeline).not.toMatch(SECRETS);
  expect(JSON.stringify(await api.conversations.get(id, { limit: 2 }))).not.toMatch(SECRETS);
  await ended(2);
});

test("a rule counts earlier actions by their secrets' true values", async () => {
  const require = '!actions.exists(a, a.arguments.code == args.code)';
  const { chat, api, id } = await formFor({ code: properties.code }, { confirmation: 'none' });
  await answer(chat, true, { code: 'marmoset' });
  const { config } = await stage.server.foyer.tenants.get(stage.lastTenant);
  await stage.server.foyer.tenants.put(stage.lastTenant, {
    ...config,
    rules: [{ name: 'once', tools: ['move'], require }],
  });
  for (const code of ['marmoset', 'axolotl']) {
    await say(chat, 'Again');
    await answer(chat, true, { code });
  }
  expect(stage.ran.map(({ args }) => args.code)).toEqual(['marmoset', 'axolotl']);
  expect(JSON.stringify(await api.conversations.get(id))).not.toMatch(SECRETS);
});

test('a secret that equals something else hides neither the rest of its call nor how it stands', async () => {
  const rules = [{ name: 'all', tools: ['move'], require: 'false', otherwise: 'approve' }];
  const fields = { street: text, code: properties.code, pin: text, remember_password: { type: 'boolean' } };
  const { chat, api, id } = await formFor(fields, { rules, confirmation: 'none' });
  await answer(chat, true, { street: 'Lepic', code: 'Lepic', pin: 'pending', remember_password: true });
  expect((await api.approvals.list()).approvals).toMatchObject([
    { status: 'pending', arguments: { street: 'Lepic', code: HIDDEN, pin: HIDDEN, remember_password: true } },
  ]);
  expect((await api.conversations.get(id)).messages[1].parts.at(-1)).toMatchObject({ status: 'pending' });
});
