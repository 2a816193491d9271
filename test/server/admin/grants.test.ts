import { GenericAgent } from 'foyer-chat';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { partsOf, say } from '../../support/foyer.js';
import { startMcpShop } from '../../support/mcp-shop.js';
import { callThenReport } from '../../support/stage.js';
import { startAnthropic } from '../../support/stand-ins/anthropic.js';
import { startOpenAi } from '../../support/stand-ins/openai.js';
import { rewardsCard } from './agent-card.js';
import { eventually, startAdminStage, startReceiver } from './rig.js';

let stage;
beforeAll(async () => {
  class Special extends GenericAgent {}
  stage = await startAdminStage({
    agents: { Special },
    strategies: { clever: async () => [] },
    guardrails: { polite: () => undefined },
  });
  stage.tool('refund');
});
afterAll(() => stage.server.close());

const SHOP = { shop: { description: 'Shop' } };
const SCRIPTED = { defaults: { llm: { model: 'scripted/main' } } };
const hostOf = (url) => new URL(url).host;

async function confined(grants = {}, on = stage) {
  const id = await on.server.tenant();
  const operator = on.admin.tenant(id);
  await operator.grants.set(grants);
  const keyed = await on.keyed(id);
  return {
    id,
    grant: operator.grants.set,
    own: keyed.tenant(id),
    keyed,
    put: (config) => keyed.tenants.put(id, config),
  };
}

test.each([
  ['tools', 'refund', { agents: { shop: { description: 'Shop', tools: ['refund'] } } }],
  ['tools', 'refund', { tools: { mine: { handler: 'refund' } } }],
  ['tools', 'refund', { tools: { refund: { confirmation: 'none' } } }],
  ['tools', 'refund', { agents: { shop: { description: 'Shop', skills: { go: { steps: [{ tool: 'refund' }] } } } } }],
  ['agents', 'Special', { agents: { shop: { description: 'Shop', class: 'Special' } } }],
  ['guardrails', 'polite', { guardrails: { input: [{ type: 'polite' }] } }],
  ['providers', 'scripted', SCRIPTED],
  ['providers', 'scripted', { supervisor: { routing_model: 'scripted/small' } }],
  ['providers', 'openai', { defaults: { rag: { embedding_model: 'openai/small' } } }],
])('a config needs a grant of %s for "%s" (%#)', async (kind, name, config) => {
  const { put, grant } = await confined();
  await expect(put(config)).rejects.toThrow(`"${name}" has not been granted`);
  await grant({ [kind]: [name] });
  await put(config);
  await expect(grant({})).rejects.toThrow(`"${name}" has not been granted`);
});

test('a strategy needs a grant, even one that is not registered yet', async () => {
  const { id, keyed } = await confined({ strategies: ['clever'] });
  const problems = async (tool_call_strategy) => {
    const mcp_servers = [{ name: 'shop', url: stage.server.url, tool_call_strategy }];
    return (await keyed.tenants.check(id, { agents: { shop: { description: 'Shop', mcp_servers } } })).problems;
  };
  expect([await problems('clever'), await problems('sequential')]).toEqual([[], []]);
  expect(await problems('later')).toMatchObject([{ message: expect.stringContaining('not been granted') }]);
});

test("a tenant's key loads no file, reads no variable, and is not told of other code", async () => {
  const { id, put, keyed } = await confined();
  await expect(put({ tools: { mine: { handler: './tools.js#mine' } } })).rejects.toThrow('names a file');
  const greeting = '${PATH}';
  expect((await put({ widget: { greeting } })).config.widget.greeting).toBe(greeting);
  expect(
    JSON.stringify(await keyed.tenants.check(id, { agents: { shop: { description: 'Shop', tools: ['refnd'] } } })),
  ).not.toContain('refund');
  expect((await keyed.tenants.status(id)).available).toMatchObject({
    tools: [],
    providers: ['offline'],
    guardrails: [],
  });
});

test('a first key is refused where it would break what the admin set up', async () => {
  const acme = stage.admin.tenant(await stage.tenant(['refund']));
  const problems = [{ path: 'agents.shop.tools.0' }, { path: 'defaults.llm.model' }];
  await expect(acme.keys.create({ name: 'first' })).rejects.toMatchObject({ code: 'invalid_config', problems });
  expect(await acme.grants.get()).toBeNull();
  await acme.grants.set({ tools: ['refund'], providers: ['scripted'] });
  expect((await acme.keys.create({ name: 'first' })).key).toMatch(/^foyer_tk_/);
});

test("the process's key is the default model's only once it is granted", async () => {
  const standIn = await startAnthropic(() => 'From the model');
  const own = await startAdminStage({ providers: { anthropic: standIn.provider } });
  onTestFinished(() => own.server.close().then(standIn.close));
  await expect(own.keyed(await own.server.tenant())).rejects.toThrow("uses the process's key");
  const { id, put, grant, keyed } = await confined({}, own);
  await put({ agents: SHOP });
  const chat = await own.server.chat(id);
  await say(chat, 'Hello');
  expect([(await keyed.tenants.status(id)).model, standIn.requests.length]).toEqual(['offline/keywords', 0]);
  await grant({ providers: ['anthropic'] });
  expect(partsOf(await say(chat, 'Hello'), 'text')).toMatchObject([{ text: 'From the model' }]);
  await grant({});
  await say(chat, 'Hello');
  expect(standIn.requests).toHaveLength(1);
});

test.each([
  ['anthropic', startAnthropic],
  ['openai', startOpenAi],
  ['scripted', startOpenAi],
])("a tenant's own base_url for %s reaches a private host only once that is granted", async (name, start) => {
  const standIn = await start(() => 'From the model');
  onTestFinished(() => standIn.close());
  stage.script(() => "From the process's own provider");
  const { id, put, grant } = await confined();
  const providers = { [name]: { base_url: standIn.url, api_key: standIn.provider.apiKey } };
  await put({ agents: SHOP, providers, defaults: { llm: { model: `${name}/claude-sonnet-5-6` } } });
  const chat = await stage.server.chat(id);
  expect(partsOf(await say(chat, 'Hello'), 'error')).toMatchObject([{ code: 'model_failed' }]);
  expect(standIn.requests).toEqual([]);
  await grant({ hosts: [hostOf(standIn.url)] });
  expect(partsOf(await say(chat, 'Hello'), 'text')).toMatchObject([{ text: 'From the model' }]);
});

test("contracts and mcp_servers reach only the tenant's own private hosts, checked at every call", async () => {
  const shop = await startMcpShop();
  onTestFinished(shop.close);
  const submission = { protocol: 'mcp_remote', agent_id: 'shop', url: shop.url };
  // An unconfined tenant has just used this host, so a connection to it is open.
  await stage.admin.tenant(await stage.server.tenant()).contracts.submit(submission);
  const { id, own, put, grant } = await confined({ providers: ['scripted'] });
  await expect(own.contracts.submit(submission)).rejects.toThrow('loopback');
  await put({ agents: { desk: { description: 'Desk', mcp_servers: [{ name: 'shop', url: shop.url }] } } });
  await expect(own.contracts.get('desk:shop')).rejects.toThrow('loopback');

  await put(SCRIPTED);
  await grant({ providers: ['scripted'], hosts: [hostOf(shop.url)] });
  await own.contracts.approve((await own.contracts.submit(submission)).id, {
    install: 'automatic',
    tools: [{ name: 'price', risk: 'read' }],
  });
  stage.script(callThenReport(['price', { item: 'tea' }]));
  const chat = await stage.server.chat(id);
  await say(chat, 'Price?');
  expect(shop.received).toHaveLength(1);
  await grant({ providers: ['scripted'] });
  expect(partsOf(await say(chat, 'Price?'), 'activity').at(-1).status).not.toBe('done');
  expect(shop.received).toHaveLength(1);
});

test("a contract's token endpoint and a webhook follow the same rule", async () => {
  const [api, tokens, hooks] = [await startReceiver(), await startReceiver(), await startReceiver()];
  const { id, own, put, grant } = await confined({ providers: ['scripted'], hosts: [api.host] });
  await put(SCRIPTED);
  const auth = { type: 'token_exchange', token_url: tokens.url };
  const draft = await own.contracts.submit({ ...rewardsCard(api.url), auth });
  await own.contracts.approve(draft.id, { install: 'automatic', tools: [{ name: 'points', risk: 'read' }] });
  const webhook = await own.webhooks.create({ url: hooks.url, events: ['turn_ended'] });
  stage.script(callThenReport(['points', { message: 'How many?' }]));
  const chat = await stage.server.chat(id, { user: { id: 'kim' } });
  await say(chat, 'Points?');
  await eventually(async () =>
    expect(await own.webhooks.deliveries(webhook.id)).toMatchObject([{ error: expect.stringContaining('loopback') }]),
  );
  expect([tokens.received, hooks.received]).toEqual([[], []]);
  await grant({ providers: ['scripted'], hosts: [api.host, tokens.host, hooks.host] });
  await say(chat, 'Points?');
  expect(tokens.received[0].body).toContain('token-exchange');
  expect((await hooks.count(1))[0].body).toContain('turn_ended');
});
