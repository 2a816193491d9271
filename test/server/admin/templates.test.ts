import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { answer, partsOf, say } from '../../support/foyer.js';
import { startMcpShop } from '../../support/mcp-shop.js';
import { serve } from '../../support/peers/serve.js';
import { callThenReport } from '../../support/stage.js';
import { startOpenAi } from '../../support/stand-ins/openai.js';
import { rewardsCard } from './agent-card.js';
import { eventually, openApi, startAdminStage, startReceiver } from './rig.js';
import { databaseOf } from './stored.js';

let stage;
let tenants;
let database;
beforeAll(async () => {
  stage = await startAdminStage();
  tenants = stage.admin.tenants;
  stage.tool('refund');
  database = databaseOf(stage.server);
});
afterAll(() => database.close());

const heirOf = (template, own = {}) => stage.server.tenant({ extends: template, ...own });
const prompt = (text) => ({ agents: { shop: { prompt: text } } });
const READS = { name: 'points', risk: 'read' };
const askForPoints = callThenReport(['points', { message: 'How many?' }]);
const configOf = async (id) => (await tenants.get(id)).config;

test('one fix reaches every heir, and leaves what each wrote itself', async () => {
  const template = await stage.tenant({
    agents: { shop: { description: 'Shop', prompt: 'Old' }, spare: { description: 'Spare' } },
  });
  const child = await heirOf(template, { widget: { name: 'Child' }, agents: { spare: null } });
  const grandchild = await heirOf(child, { origins: ['https://grandchild.example'] });
  const stubborn = await heirOf(template, prompt('Mine'));
  await tenants.patch(template, prompt('New'));
  expect(await tenants.get(grandchild)).toMatchObject({
    version: 2,
    config: { ...prompt('New'), widget: { name: 'Child' } },
  });
  expect(Object.keys((await configOf(grandchild)).agents)).toEqual(['shop']);
  expect(await configOf(stubborn)).toMatchObject(prompt('Mine'));

  const { overrides, version } = await tenants.get(child);
  expect(overrides).toEqual({ extends: template, widget: { name: 'Child' }, agents: { spare: null } });
  expect((await tenants.put(child, overrides)).version).toBe(version);
  expect((await tenants.patch(stubborn, prompt(null))).config).toMatchObject(prompt('New'));
  expect((await tenants.rollback(stubborn, 1)).config).toMatchObject(prompt('Mine'));
});

test('a patch removes an inherited agent for good, and an heir stores no key that was ignored', async () => {
  const template = await stage.tenant({ agents: { shop: { description: 'Shop' }, spare: { description: 'Spare' } } });
  const heir = await heirOf(template, { defaults: { llm: { passphrase: 'misplaced-secret' } } });
  expect(JSON.stringify(await tenants.get(heir))).not.toContain('misplaced-secret');
  const agentsAfter = async (spare) => Object.keys((await tenants.patch(heir, { agents: { spare } })).config.agents);
  expect([await agentsAfter(null), await agentsAfter(null), await agentsAfter({})]).toEqual([
    ['shop'],
    ['shop'],
    ['shop', 'spare'],
  ]);
});

test("a rollback brings back the version's provider key", async () => {
  const standIn = await startOpenAi(() => 'From the model');
  onTestFinished(() => standIn.close());
  const id = await stage.server.tenant({
    agents: { shop: { description: 'Shop' } },
    defaults: { llm: { model: 'openai/gpt-5.4' } },
    providers: { openai: { base_url: standIn.url, api_key: standIn.provider.apiKey } },
  });
  for (const openai of [{ api_key: 'mistyped' }, { base_url: `${standIn.url}/other`, api_key: 'other' }]) {
    await tenants.patch(id, { providers: { openai } });
    await tenants.rollback(id, 1);
    expect(partsOf(await say(await stage.server.chat(id), 'Hello'), 'text')).toMatchObject([
      { text: 'From the model' },
    ]);
  }
});

test("an inherited contract exchanges tokens under its template's host rules", async () => {
  const site = await serve((_request, response) =>
    response
      .writeHead(200, { 'content-type': 'application/json' })
      .end('{"access_token":"exchanged","token_type":"Bearer"}'),
  );
  onTestFinished(site.close);
  const api = await startReceiver();
  const template = await stage.tenant({});
  const heir = await heirOf(template);
  await stage.admin.tenant(heir).grants.set({ providers: ['scripted'] });
  const { contracts } = stage.admin.tenant(template);
  const auth = { type: 'token_exchange', token_url: `${site.url}/token` };
  const { id } = await contracts.submit({ ...rewardsCard(api.url), auth });
  await contracts.approve(id, { install: 'automatic', tools: [READS] });
  stage.script(askForPoints);
  await say(await stage.server.chat(heir), 'Points');
  expect(api.received).toMatchObject([{ headers: { authorization: 'Bearer exchanged' } }]);
});

test('a circle, a missing template, and a change that would break an heir are refused', async () => {
  const template = await stage.tenant(['refund']);
  const heir = await heirOf(template, prompt('Mine'));
  await expect(tenants.patch(template, { extends: heir })).rejects.toThrow(
    `circle: ${template} extends ${heir} extends ${template}`,
  );
  await expect(tenants.put('itself', { extends: 'itself' })).rejects.toThrow('circle');
  await expect(heirOf('nobody')).rejects.toThrow('there is no tenant "nobody"');
  await expect(tenants.patch(template, { agents: { shop: null } })).rejects.toThrow(
    `in tenant "${heir}", which extends this one`,
  );
  await expect(tenants.delete(template)).rejects.toMatchObject({ code: 'conflict' });
  expect((await tenants.get(template)).version).toBe(1);
  expect([await tenants.delete(heir), await tenants.delete(template)]).toEqual([true, true]);
});

test("only the admin chooses a template, and an heir has its template's grants", async () => {
  const template = await stage.tenant(['refund']);
  await stage.admin.tenant(template).grants.set({ tools: ['refund'], providers: ['scripted'] });
  const [heir, loner] = [await heirOf(template), await stage.server.tenant()];
  const [own, lone] = [(await stage.keyed(heir)).tenants, (await stage.keyed(loner)).tenants];
  expect((await own.patch(heir, prompt('Mine'))).config.agents.shop.tools).toEqual(['refund']);
  await tenants.put(loner, { extends: template });
  await tenants.put(loner, {});
  const attempts = [
    () => own.put(heir, {}),
    () => own.patch(heir, { extends: loner }),
    () => lone.put(loner, { extends: template }),
    () => lone.rollback(loner, 3),
  ];
  for (const attempt of attempts) await expect(attempt()).rejects.toMatchObject({ code: 'forbidden' });
  expect(await lone.check(loner, { extends: template })).toEqual({
    problems: [expect.objectContaining({ path: 'extends' })],
    warnings: [],
  });
  await tenants.put(heir, {});
  expect(await stage.admin.tenant(heir).grants.get()).toMatchObject({ tools: [] });
});

test("an heir uses its template's provider key, which never follows the heir's own URL", async () => {
  const [standIn, elsewhere] = [await startOpenAi(() => 'From the model'), await startReceiver(() => 400)];
  onTestFinished(() => standIn.close());
  const base = { agents: { shop: { description: 'Shop' } }, defaults: { llm: { model: 'openai/gpt-5.4' } } };
  const template = await stage.server.tenant({
    ...base,
    providers: { openai: { base_url: standIn.url, api_key: 'outdated' } },
  });
  const heir = await heirOf(template);
  await tenants.put(heir, await configOf(heir));
  await tenants.patch(template, { providers: { openai: { api_key: standIn.provider.apiKey } } });
  const chat = await stage.server.chat(heir);
  expect(partsOf(await say(chat, 'Hello'), 'text')).toMatchObject([{ text: 'From the model' }]);
  await expect(
    tenants.patch(heir, { providers: { openai: { base_url: elsewhere.url, api_key: '[hidden]' } } }),
  ).rejects.toThrow('Give the key itself');
  await tenants.patch(heir, { providers: { openai: { base_url: elsewhere.url } } });
  await say(chat, 'Hello');
  expect(elsewhere.received[0].headers.authorization).toBeUndefined();
});

test('a parked turn goes on with the version of the template that it began with', async () => {
  const template = await stage.tenant({
    agents: { shop: { description: 'Shop', prompt: 'Old words', tools: ['refund'] } },
  });
  const chat = await stage.server.chat(await heirOf(template));
  stage.script(callThenReport(['refund', { amount: 5 }]));
  await say(chat, 'Refund');
  await tenants.patch(template, { agents: { shop: { prompt: 'New words', tools: [] } } });
  await answer(chat);
  expect(stage.ran).toMatchObject([{ args: { amount: 5 } }]);
  expect(stage.requests.at(-1).system).toContain('Old words');
  await say(chat, 'Refund');
  expect(stage.requests.at(-1).system).toContain('New words');
});

test("one review serves every heir with the template's credential, until it is revoked or the heir leaves", async () => {
  const api = await startReceiver();
  const template = await stage.tenant({});
  const heir = await heirOf(template);
  const [theirs, own] = [template, heir].map((id) => stage.admin.tenant(id).contracts);
  const submission = {
    protocol: 'sdk_api',
    agent_id: 'rewards',
    document: openApi(api.url, { method: 'post' }),
    auth: { type: 'api_key' },
  };
  const { id } = await theirs.submit(submission);
  expect(await own.list()).toEqual([]);
  await theirs.approve(id, { install: 'automatic', credentials: { api_key: 'the-key-of-the-template' } });
  expect(await own.list()).toMatchObject([{ id, inherited_from: template }]);
  expect(await own.get('rewards')).toMatchObject({ id, inherited_from: template });
  await expect(own.revoke('rewards')).rejects.toThrow('Review it there');

  stage.script(callThenReport(['points']));
  const chat = await stage.server.chat(heir);
  await say(chat, 'Points');
  await answer(chat);
  expect(api.received).toMatchObject([{ headers: { authorization: 'Bearer the-key-of-the-template' } }]);
  await say(chat, 'Points');
  await tenants.put(heir, {});
  await answer(chat);
  await tenants.put(heir, { extends: template });
  await say(chat, 'Points');
  await theirs.revoke(id);
  await answer(chat);
  expect(api.received).toHaveLength(1);
});

test("an heir's own contract takes the place of the template's, without its credential", async () => {
  const [first, second] = [await startReceiver(), await startReceiver()];
  const template = await stage.tenant({});
  const heir = await heirOf(template);
  for (const [id, api, credentials] of [
    [template, first, { headers: { 'x-key': 'the-key-of-the-template' } }],
    [heir, second],
  ]) {
    const { contracts } = stage.admin.tenant(id);
    const draft = await contracts.submit(rewardsCard(api.url));
    await contracts.approve(draft.id, { install: 'automatic', tools: [READS], credentials });
  }
  stage.script(askForPoints);
  await say(await stage.server.chat(heir), 'Points');
  expect([first.received.length, second.received.map(({ headers }) => headers['x-key'])]).toEqual([0, [undefined]]);
});

test('an inherited MCP server is reviewed once, and one that the heir changes is its own', async () => {
  const shop = await startMcpShop();
  onTestFinished(shop.close);
  const server = { name: 'shop', url: shop.url, trust_annotations: true };
  const template = await stage.tenant({ agents: { desk: { description: 'Desk', mcp_servers: [server] } } });
  const heir = await heirOf(template);
  const { contracts } = stage.admin.tenant(heir);
  expect(await contracts.list()).toMatchObject([{ agent_id: 'desk:shop', inherited_from: template }]);
  stage.script(callThenReport(['price', { item: 'tea' }]));
  const chat = await stage.server.chat(heir);
  await say(chat, 'Price?');
  expect(shop.received).toHaveLength(1);
  await tenants.patch(heir, { agents: { desk: { mcp_servers: [{ ...server, tools: ['stock'] }] } } });
  await say(chat, 'Price?');
  expect(stage.requests.at(-1).tools.map(({ name }) => name)).toEqual(['stock']);
});

test("an heir searches its template's knowledge, and never its users' or a sibling's", async () => {
  const template = await stage.tenant({ agents: { shop: { description: 'Shop', rag: { namespace: 'help' } } } });
  const [heir, sibling] = [await heirOf(template), await heirOf(template)];
  const put = (id, name, options) =>
    stage.admin.tenant(id).knowledge.put('help', { id: name, text: `Returns are free, says ${name}.` }, options);
  await Promise.all([put(template, 'template'), put(template, 'private', { userId: 'kim' }), put(sibling, 'sibling')]);
  stage.script(() => 'Free [1]');
  const reply = await say(await stage.server.chat(heir, { user: { id: 'kim' } }), 'Are returns free?');
  expect(partsOf(reply, 'sources')[0].sources).toMatchObject([{ documentId: 'template' }]);
  expect(await stage.admin.tenant(heir).knowledge.search('help', 'returns', { userId: 'kim' })).toMatchObject([
    { documentId: 'template' },
  ]);
});

test("an heir's turn reads its tenant once and its contracts once, and nothing of webhooks", async () => {
  const template = await stage.tenant({ agents: { shop: { description: 'Shop', rag: { namespace: 'help' } } } });
  const heir = await heirOf(await heirOf(template));
  stage.script(() => 'Hello');
  const chat = await stage.server.chat(heir);
  await say(chat, 'Warm up');
  const { db } = database;
  onTestFinished(() => db.collection('system.profile').drop());
  await db.command({ profile: 2 });
  await say(chat, 'Hi');
  await db.command({ profile: 0 });
  const operations = (await db.collection('system.profile').find().toArray()).filter(({ command }) =>
    JSON.stringify(command).includes(heir),
  );
  const collections = operations.map(({ ns }) => ns.split('.')[1]);
  expect(collections.filter((name) => /^(tenant|contract|webhook)/.test(name)).sort()).toEqual([
    'contract_agents',
    'tenants',
  ]);
});

test('a change that a crash left half passed down is finished by the next process', async () => {
  const template = await stage.tenant({ agents: { shop: { description: 'Shop', prompt: 'Old' } } });
  const heir = await heirOf(template);
  const records = database.db.collection('tenants');
  const before = await records.findOne({ _id: heir });
  await tenants.patch(template, prompt('New'));
  await records.replaceOne({ _id: heir }, before);
  await stage.restart();
  await eventually(async () => expect(await configOf(heir)).toMatchObject(prompt('New')));
});

test("an heir's config, edited and put back, still follows its template", async () => {
  const template = await stage.tenant({
    agents: { shop: { description: 'Shop', prompt: 'Old' }, spare: { description: 'Spare' } },
    providers: { openai: { api_key: 'sk-template' } },
  });
  const heir = await heirOf(template, { widget: { name: 'Heir' } });
  const config = await configOf(heir);
  config.origins.push('https://heir.example');
  delete config.agents.spare;
  expect((await tenants.put(heir, config)).overrides).toEqual({
    extends: template,
    origins: ['https://heir.example'],
    widget: { name: 'Heir' },
    agents: { spare: null },
  });
  await tenants.patch(template, prompt('New'));
  expect(await configOf(heir)).toMatchObject(prompt('New'));
});
