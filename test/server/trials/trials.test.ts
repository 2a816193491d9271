import { createAdmin } from 'foyer-chat/admin';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { EVENT_TYPES } from '../../../shared/admin/events.js';
import { answer, say } from '../../support/foyer.js';
import { startA2aPeer } from '../../support/peers/a2a-peer.js';
import { startScriptedMcp, tool } from '../../support/peers/scripted-mcp.js';
import { serve } from '../../support/peers/serve.js';
import { callThenReport, type Stage, startStage } from '../../support/stage.js';
import { databaseOf } from '../admin/stored.js';

const adminKey = 'an admin key that is long enough for the tests';
const defaults = { llm: { model: 'scripted/main' } };
const kim = { id: 'u_42', name: 'Kim' };
let stage: Stage;
let database;

beforeAll(async () => {
  stage = await startStage({ adminKey });
  database = databaseOf(stage.server);
  stage.tool('refund');
  stage.tool('balance', { risk: 'read', run: () => ({ left: 7 }), inject_to_rag: true });
});
afterAll(() => database.close());

const shop = (tools: string[], more = {}) => ({ agents: { shop: { description: 'The shop', tools } }, ...more });
const trialsOf = async (config) => stage.server.foyer.tenant(await stage.tenant(config)).trials;
const lastText = (trial) => trial.messages.at(-1).parts.findLast(({ type }) => type === 'text')?.text;
const cardOf = (trial) => trial.messages.flatMap(({ parts }) => parts).findLast(({ type }) => type === 'card');

async function everything() {
  const collections = (await database.db.collections()).filter(
    ({ collectionName }) => collectionName !== 'database_leases',
  );
  const documents = await Promise.all(collections.map((collection) => collection.find().toArray()));
  return Object.fromEntries(
    collections.flatMap(({ collectionName }, index) =>
      documents[index].length ? [[collectionName, documents[index]]] : [],
    ),
  );
}

it('reads for real, sends no action, and leaves the database as it was', async () => {
  const trials = await trialsOf(
    shop(['refund', 'balance'], {
      handoff: { enabled: true },
      guardrails: { input: [{ type: 'pii_detection', fail_action: 'redact' }] },
      rules: [{ name: 'large', tools: ['refund'], require: 'args.amount < 5', otherwise: 'approve' }],
    }),
  );
  const hooks = await serve((_request, response) => response.end());
  await stage.server.foyer.tenant(stage.lastTenant).webhooks.create({ url: hooks.url, events: [...EVENT_TYPES] });
  const heard = [];
  const stops = EVENT_TYPES.map((type) => stage.server.foyer.on(type, (event) => heard.push(event)));
  const before = await everything();

  stage.script(callThenReport(['balance', { amount: 1 }], ['refund', { amount: 9 }]));
  const { id } = await trials.start({ user: kim });
  expect(cardOf(await trials.say(id, { text: 'Refund me, kim@example.com' }))).toMatchObject({ kind: 'confirm' });
  expect(cardOf(await trials.answer(id, { accept: true }))).toMatchObject({ kind: 'approval', status: 'pending' });
  const done = await trials.decide(id, { approve: true });
  expect(lastText(done)).toBe('done,done');
  expect(done.messages[0].parts[0].text).toBe('Refund me, [EMAIL]');
  expect(done.turns[0].calls).toMatchObject([
    { tool: 'balance', result: { left: 7 } },
    { tool: 'refund', isRead: false },
  ]);
  stage.script(callThenReport(['ask_for_a_person', { summary: 'Kim wants a person' }]));
  expect((await trials.say(id, { text: 'A person, please' })).handoff).toMatchObject({ status: 'requested' });
  expect(stage.ran).toMatchObject([{ tool: 'balance', user: 'u_42' }]);

  const isOwn = (name) => /^(trial|knowledge_|counters|socket_notices)/.test(name);
  const others = (all) => Object.entries(all).filter(([name]) => !isOwn(name));
  expect(Object.fromEntries(others(await everything()))).toEqual(Object.fromEntries(others(before)));
  expect(await trials.end(id)).toBe(true);
  const { counters = [], ...after } = await everything();
  expect(JSON.stringify(after)).not.toContain(id);
  expect(counters.filter(({ _id }) => !_id.includes('/trials/'))).toEqual([]);
  expect(heard).toEqual([]);
  for (const stop of stops) stop();
  await hooks.close();
});

it("counts neither a real customer's actions nor another trial's, but does count its own", async () => {
  const trials = await trialsOf(
    shop(['refund'], { rules: [{ name: 'once', tools: ['refund'], require: 'actions.size() < 1' }] }),
  );
  stage.script(callThenReport(['refund', { amount: 1 }]));
  const chat = await stage.server.chat(stage.lastTenant, { user: kim });
  await say(chat, 'Refund');
  await answer(chat);
  for (const _ of [1, 2]) {
    const { id } = await trials.start({ user: kim });
    await trials.say(id, { text: 'Refund' });
    expect(lastText(await trials.answer(id, { accept: true }))).toBe('done');
    expect((await trials.say(id, { text: 'Again' })).turns[1].refusals).toMatchObject([
      { rule: 'once', tool: 'refund' },
    ]);
  }
  expect(stage.ran).toHaveLength(1);
});

it("gives stand-ins to a rule's lookups and to a preview", async () => {
  stage.tool('cancel', { preview: () => ({ title: 'The real preview' }) });
  const facts = { account: { tool: 'balance', arguments: { amount: 'args.amount' } } };
  const trials = await trialsOf(
    shop(['cancel'], { rules: [{ name: 'funds', tools: ['cancel'], facts, require: 'account.left > 0' }] }),
  );
  const attempt = async (amount, tools) => {
    stage.script(callThenReport(['cancel', { amount }]));
    return trials.say((await trials.start({ tools })).id, { text: 'Cancel' });
  };
  const balance = [{ when: { amount: 1 }, result: { left: 0 } }, { result: { left: 3 } }];
  expect((await attempt(1, { balance })).turns[0].refusals).toMatchObject([{ rule: 'funds' }]);
  expect(cardOf(await attempt(2, { balance })).title).toBe('The real preview');
  const stoodIn = await attempt(2, { balance, cancel: { error: 'Too late', preview: { title: 'Made up' } } });
  expect(cardOf(stoodIn).title).toBe('Made up');
  expect(lastText(await trials.answer(stoodIn.id, { accept: true }))).toBe('refused');
  expect(stage.ran).toEqual([]);
});

it('does not call an action that only the draft says is a read', async () => {
  const trials = await trialsOf(['refund']);
  stage.script(callThenReport(['refund', { amount: 1 }], ['alias', { amount: 1 }]));
  const tools = { refund: { risk: 'read' }, alias: { handler: 'refund', risk: 'read' } };
  const { id } = await trials.start({ config: shop(['refund', 'alias'], { defaults, tools }) });
  const trial = await trials.say(id, { text: 'Refund' });
  expect([lastText(trial), trial.notices.length, stage.ran]).toEqual(['refused,refused', 2, []]);
});

it("tries an MCP server that only the draft has, and signs nothing in a customer's name", async () => {
  const listed = { tools: [tool('look', { annotations: { readOnlyHint: true } }), tool('book')] };
  const mcp = await startScriptedMcp({ 'tools/list': () => listed });
  const using = (mode) => ({
    defaults,
    agents: {
      shop: {
        description: 'Shop',
        mcp_servers: [{ name: 'desk', url: mcp.url, auth: { mode }, trust_annotations: true }],
      },
    },
  });
  stage.script(callThenReport(['look'], ['book']));
  const run = async (trials, options) => {
    const { id } = await trials.start(options);
    await trials.say(id, { text: 'Book' });
    return trials.answer(id, { accept: true });
  };
  expect(lastText(await run(await trialsOf([]), { config: using('none') }))).toBe('done,done');
  expect(await stage.server.foyer.tenant(stage.lastTenant).contracts.list()).toEqual([]);
  expect(mcp.all('tools/call').map(({ params }) => params.name)).toEqual(['look']);

  const trials = await trialsOf(using('passthrough'));
  expect((await run(trials, { user: kim })).notices).toEqual([expect.stringContaining('"desk.look" was not called')]);
  expect(lastText(await run(trials, { user: kim, tools: { 'desk.look': { result: 1 } } }))).toBe('done,done');
  expect(mcp.all('tools/call')).toHaveLength(1);
  await mcp.close();
});

it('sends nothing to an A2A agent that can act, even for a skill that reads', async () => {
  const peer = await startA2aPeer({ line: '1.0' });
  const trials = await trialsOf({});
  const { contracts } = stage.server.foyer.tenant(stage.lastTenant);
  const submitted = await contracts.submit({ agent_id: 'courier', protocol: 'a2a_peer', url: peer.url });
  const tools = [{ name: 'quote', risk: 'read' }, { name: 'ship' }];
  await contracts.approve(submitted.id, { install: 'automatic', tools });
  stage.script(callThenReport(['quote', { message: 'hello' }], ['ship', { message: 'ship it' }]));
  const { id } = await trials.start();
  let trial = await trials.say(id, { text: 'Send my parcel' });
  while (trial.messages.at(-1).status === 'waiting') trial = await trials.answer(id, { accept: true });
  expect([lastText(trial), peer.received.map(({ said }) => said)]).toEqual(['done,done', []]);
  await peer.close();
});

it("asks to connect as a new customer would, and never borrows the real one's key", async () => {
  const tools = [tool('read'), tool('spend')];
  const mcp = await startScriptedMcp({ 'tools/list': () => ({ tools }) });
  const trials = await trialsOf([]);
  const { contracts } = stage.server.foyer.tenant(stage.lastTenant);
  const auth = { type: 'api_key', in: 'header', name: 'x-key', owner: 'user' };
  const { id } = await contracts.submit({ protocol: 'mcp_remote', agent_id: 'points', url: mcp.url, auth });
  await contracts.approve(id, { tools: [{ name: 'read', risk: 'read' }, { name: 'spend' }] });
  await stage.server.foyer.tenants.patch(stage.lastTenant, shop(['points.*']));
  stage.script(callThenReport(['read']));
  const chat = await stage.server.chat(stage.lastTenant, { user: kim });
  await say(chat, 'My points?');
  await answer(chat);
  await answer(chat, true, { apiKey: 'kims-key' });

  stage.script(callThenReport(['read'], ['spend']));
  let trial = await trials.say((await trials.start({ user: kim })).id, { text: 'Spend my points' });
  for (const kind of ['install', 'connect', 'confirm']) {
    expect(cardOf(trial).kind).toBe(kind);
    trial = await trials.answer(trial.id, { accept: true });
  }
  const seen = mcp.all('tools/call').map(({ headers }) => headers['x-key']);
  expect([lastText(trial), trial.notices.length, seen]).toEqual(['refused,done', 1, ['kims-key']]);
  await mcp.close();
});

it('holds a draft to the checks and grants of a save', async () => {
  const own = await serve((_request, response) => response.writeHead(400).end());
  const seen = [];
  own.server.on('request', ({ headers }) => seen.push(headers.authorization));
  const providers = { mine: { base_url: `${own.url}/first`, api_key: 'stored-key' } };
  const id = await stage.tenant({ providers, defaults: { llm: { model: 'mine/any' } }, ...shop([]) });
  const acme = stage.server.foyer.tenant(id);
  await acme.grants.set({ hosts: ['127.0.0.1'] });
  const { key } = await acme.keys.create({ name: 'own' });
  const admin = createAdmin({ url: stage.server.url, key });
  const { trials } = admin.tenant(id);
  const { config } = await admin.tenants.get(id);

  const moved = { mine: { ...config.providers.mine, base_url: `${own.url}/second` } };
  await expect(trials.start({ config: { ...config, providers: moved } })).rejects.toThrow('another "base_url"');
  await expect(trials.start({ config: { ...config, ...shop(['refund']) } })).rejects.toMatchObject({
    code: 'invalid_config',
  });
  await expect(trials.start({ config: { ...config, defaults } })).rejects.toMatchObject({ code: 'invalid_config' });
  await expect(trials.start({ config: { extends: await stage.tenant([]) } })).rejects.toMatchObject({
    code: 'forbidden',
  });

  const trial = await trials.start({ config });
  await trials.say(trial.id, { text: 'Hello' });
  expect(new Set(seen)).toEqual(new Set(['Bearer stored-key']));
  expect(JSON.stringify(await everything())).not.toContain('stored-key');
  await expect(stage.server.foyer.tenant(stage.lastTenant).trials.get(trial.id)).rejects.toMatchObject({
    code: 'not_found',
  });
  await acme.grants.set({ hosts: ['127.0.0.1'], tools: ['balance'] });
  await expect(trials.say(trial.id, { text: 'Again' })).rejects.toMatchObject({ code: 'conflict' });
  await own.close();
});

it('goes on in another process, and goes with its user or its tenant', async () => {
  await stage.tenant([]);
  const acme = () => stage.server.foyer.tenant(stage.lastTenant);
  stage.script(callThenReport(['refund', { amount: 1 }]));
  const { id } = await acme().trials.start({ user: kim, config: shop(['refund'], { defaults }) });
  const other = await acme().trials.start();
  await acme().trials.say(id, { text: 'Refund' });
  await stage.restart();
  expect(lastText(await acme().trials.answer(id, { accept: true }))).toBe('done');
  await acme().users.erase(kim.id);
  expect(JSON.stringify(await everything())).not.toContain(id);
  await stage.server.foyer.tenants.delete(stage.lastTenant);
  expect(JSON.stringify(await everything())).not.toContain(other.id);
});
