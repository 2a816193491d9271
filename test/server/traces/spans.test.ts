import { context, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api';
import { AsyncLocalStorageContextManager } from '@opentelemetry/context-async-hooks';
import { InMemorySpanExporter, SimpleSpanProcessor, TracerProvider } from '@opentelemetry/sdk-trace';
import { afterAll, beforeAll, beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { exportSettings } from '../../../server/platform/tracing/export-settings.js';
import { answer, say } from '../../support/foyer.js';
import { startA2aPeer } from '../../support/peers/a2a-peer.js';
import { startScriptedMcp, tool } from '../../support/peers/scripted-mcp.js';
import { sendJson, serve } from '../../support/peers/serve.js';
import { calls, callThenReport, gate, resultsIn, route, type Stage, startStage } from '../../support/stage.js';
import { startAnthropic } from '../../support/stand-ins/anthropic.js';

const exporter = new InMemorySpanExporter();
const provider = new TracerProvider({ spanProcessors: [new SimpleSpanProcessor({ exporter })] });
let stage: Stage;
beforeAll(async () => {
  stage = await startStage();
  context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
});
beforeEach(() => {
  trace.disable();
  trace.setGlobalTracerProvider(provider);
  exporter.reset();
  vi.unstubAllEnvs();
});
afterAll(async () => {
  await stage.server.close();
  trace.disable();
  context.disable();
});

const spans = () => exporter.getFinishedSpans();
const named = (name: string) => spans().find((span) => span.name === name);
const ended = (name: string) => vi.waitUntil(() => named(name), { interval: 5, timeout: 20_000 });
const told = () =>
  JSON.stringify(spans().map(({ name, attributes, status, events }) => [name, attributes, status, events]));
const tenant = () => stage.server.foyer.tenant(stage.lastTenant);
const childrenOf = (parent) =>
  spans().filter(({ parentSpanContext }) => parentSpanContext?.spanId === parent.spanContext().spanId);
const tree = (span) => {
  const children = childrenOf(span).map(tree);
  return children.length > 0 ? { [span.name]: children } : span.name;
};

async function refundChat() {
  stage.tool('account', { risk: 'read', run: () => ({ isGood: true, note: 'pangolin' }) });
  stage.tool('refund', {
    run: () => {
      trace.getTracer('host').startSpan('the host').end();
      return { receipt: 'quokka' };
    },
  });
  stage.script((request) => {
    if (request.purpose.kind === 'route') return route('orders');
    return resultsIn(request).length > 0 ? 'Refunded, wombat' : calls(['refund', { amount: 5, why: 'axolotl' }]);
  });
  const facts = { account: { tool: 'account', arguments: { amount: '1' } } };
  const chat = await stage.chat(
    {
      agents: {
        orders: { description: 'Orders', tools: ['refund'], rag: { namespace: 'help' } },
        other: { description: 'Other' },
      },
      rules: [{ name: 'good', tools: ['refund'], facts, require: 'account.isGood' }],
    },
    { user: { id: 'kim@capybara.example' } },
  );
  await tenant().knowledge.put('help', { id: 'refunds', title: 'Refunds', text: 'A refund for a marmoset is quick.' });
  await say(chat, 'A refund for my marmoset');
  return chat;
}

it('makes one trace of a turn, and links the part after a card to it from another process', async () => {
  const chat = await refundChat();
  const first = await ended('turn');
  const rules = { 'rules refund': ['execute_tool account'] };
  expect(tree(first)).toEqual({
    turn: [{ route: ['chat main'] }, { 'invoke_agent orders': ['retrieval help', 'chat main', rules] }],
  });
  expect(first.attributes).toMatchObject({ 'foyer.turn.status': 'waiting', 'foyer.tenant': stage.lastTenant });
  expect(named('route').attributes['foyer.route.agents']).toEqual(['orders']);
  expect(named('rules refund').attributes['foyer.rules.verdicts']).toEqual(['good: allow']);
  expect(named('chat main')).toMatchObject({
    kind: SpanKind.CLIENT,
    attributes: {
      'gen_ai.operation.name': 'chat',
      'gen_ai.provider.name': 'scripted',
      'gen_ai.request.model': 'main',
      'gen_ai.conversation.id': chat.conversationId,
      'gen_ai.response.finish_reasons': ['stop'],
      'gen_ai.usage.input_tokens': 0,
    },
  });

  await stage.restart();
  const reply = await answer(chat);
  const second = await ended('turn (resumed)');
  expect(tree(second)).toEqual({
    'turn (resumed)': [{ 'invoke_agent orders': [rules, { 'execute_tool refund': ['the host'] }, 'chat main'] }],
  });
  const { traceId, spanId } = first.spanContext();
  expect(second.links).toMatchObject([{ context: { traceId, spanId } }]);
  expect((await tenant().conversations.timeline(chat.conversationId, reply.id)).traceId).toBe(traceId);
  expect(told()).not.toMatch(/marmoset|axolotl|quokka|wombat|pangolin|capybara/);
});

it("adds what was said when the host opts in, but never a rule's facts", async () => {
  vi.stubEnv('OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT', 'true');
  await answer(await refundChat());
  await ended('turn (resumed)');
  for (const word of ['marmoset', 'axolotl', 'quokka', 'wombat']) expect(told()).toContain(word);
  expect(told()).not.toContain('pangolin');
  expect(JSON.parse(named('chat main').attributes['gen_ai.input.messages']).at(-1)).toEqual({
    role: 'user',
    parts: [{ type: 'text', content: 'A refund for my marmoset' }],
  });
});

it("leaves what was typed into a secret field out of a tool's arguments", async () => {
  vi.stubEnv('OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT', 'true');
  const properties = { door: { type: 'string' }, code: { type: 'string', format: 'password' } };
  stage.tool('unlock', { input_schema: { type: 'object', properties, required: ['code'] }, preview: () => ({}) });
  stage.script((request) => (resultsIn(request).length > 0 ? 'Open' : { calls: [{ name: 'unlock', askUser: true }] }));
  const chat = await stage.chat(['unlock']);
  await say(chat, 'Let me in');
  await answer(chat, true, { door: 'A', code: 'marmoset' });
  await answer(chat);
  const { attributes } = await ended('execute_tool unlock');
  expect(JSON.parse(attributes['gen_ai.tool.call.arguments'])).toEqual({ door: 'A', code: '[hidden]' });
  expect(told()).not.toContain('marmoset');
});

it('marks a failure by its code alone, and shows the fallback as a call of its own', async () => {
  let asked = 0;
  stage.tool('find', { risk: 'read', run: () => Promise.reject(new Error('no such marmoset')) });
  stage.script((request, stream) =>
    asked++ === 0
      ? Promise.reject(new Error('bad marmoset'))
      : callThenReport(['find', { amount: 1 }])(request, stream),
  );
  const llm = { model: 'scripted/main', fallback_model: 'scripted/spare' };
  await say(await stage.chat({ agents: { shop: { description: 'Shop', tools: ['find'] } }, defaults: { llm } }), 'Hi');
  await ended('turn');
  const failed = spans().filter(({ status }) => status.code === SpanStatusCode.ERROR);
  expect(failed.map(({ name, attributes }) => [name, attributes['error.type']])).toEqual([
    ['chat main', 'model_failed'],
    ['execute_tool find', 'unknown'],
  ]);
  expect(named('chat spare')).toBeDefined();
  expect(told()).not.toContain('marmoset');
});

it("makes one span of a call through Anthropic's SDK, with its tokens and without its key", async () => {
  const claude = await startAnthropic();
  onTestFinished(() => claude.close());
  const { apiKey: api_key, baseUrl: base_url } = claude.provider;
  const models = {
    defaults: { llm: { model: 'anthropic/claude-x' } },
    providers: { anthropic: { api_key, base_url } },
  };
  await say(await stage.chat({ agents: { shop: { description: 'Shop' } }, ...models }), 'Hi');
  expect(tree(await ended('turn'))).toEqual({ turn: ['route', { 'invoke_agent shop': ['chat claude-x'] }] });
  expect(named('chat claude-x').attributes['gen_ai.usage.input_tokens']).toBeGreaterThan(0);
  expect(told()).not.toContain(api_key);
});

it('shows the call that was begun on a guess beside the routing', async () => {
  const guessed = gate();
  stage.script(async ({ purpose }) => {
    if (purpose.kind === 'route') return guessed.then(() => route('orders'));
    guessed.open();
    return 'Here';
  });
  const agents = { orders: { description: 'Orders', intents: ['where is my order'] }, other: { description: 'Other' } };
  await say(await stage.chat({ agents, supervisor: { speculation: true } }), 'Where is my order?');
  expect(tree(await ended('turn')).turn).toContainEqual({ 'guess orders': ['chat main'] });
});

it('makes one span of a call to the page', async () => {
  stage.script(callThenReport(['cart']));
  const page_tools = { cart: { description: 'The cart', risk: 'read' } };
  const chat = await stage.chat({ page_tools, agents: { shop: { description: 'Shop', tools: ['cart'] } } });
  chat.tool({ name: 'cart', execute: () => 'a marmoset' });
  await say(chat, 'My cart?');
  await vi.waitUntil(() => spans().some(({ attributes }) => attributes['foyer.turn.status'] === 'done'), 20_000);
  expect(spans().filter(({ name }) => name === 'execute_tool cart')).toMatchObject([
    { attributes: { 'foyer.tool.protocol': 'page', 'foyer.tool.outcome': 'done' } },
  ]);
  expect(told()).not.toContain('marmoset');
});

it('sends traceparent to OpenAPI, MCP and A2A tools, and nothing without an SDK', async () => {
  const heard = {};
  const api = await serve((request, response) => {
    heard.ping = request.headers.traceparent;
    sendJson(response, {});
  });
  const mcpOf = (name, stateless) =>
    startScriptedMcp({
      stateless,
      'tools/list': () => ({ tools: [tool(name)] }),
      'tools/call': ({ params }) => Object.assign(heard, { [name]: params._meta?.traceparent }) && { content: [] },
    });
  const peers = {
    old: await mcpOf('old', false),
    new: await mcpOf('new', true),
    courier: await startA2aPeer({ line: '1.0' }),
  };
  peers.courier.before = ({ headers }) => void Object.assign(heard, { quote: headers.traceparent });
  onTestFinished(() => Promise.all([api, ...Object.values(peers)].map((peer) => peer.close())));
  await stage.tenant({});
  const paths = { '/ping': { get: { operationId: 'ping', responses: { 200: { description: 'OK' } } } } };
  const document = { openapi: '3.1.0', info: { title: 'API', version: '1' }, servers: [{ url: api.url }], paths };
  const sources = [['api', { document }], ...Object.entries(peers).map(([name, { url }]) => [name, { url }])];
  const protocols = { api: 'sdk_api', courier: 'a2a_peer' };
  const names = { api: 'ping', old: 'old', new: 'new', courier: 'quote' };
  for (const [agentId, source] of sources) {
    const { id } = await tenant().contracts.submit({
      agent_id: agentId,
      protocol: protocols[agentId] ?? 'mcp_remote',
      ...source,
    });
    await tenant().contracts.approve(id, {
      install: 'automatic',
      tools: [{ name: names[agentId], risk: 'read', confirmation: 'none' }],
    });
  }
  stage.script((request) => {
    if (request.purpose.kind === 'route') return route(...Object.keys(names));
    const name = names[request.purpose.agent];
    return name && resultsIn(request).length === 0
      ? calls([name, name === 'quote' ? { message: 'hello' } : {}])
      : 'Done';
  });
  const chat = await stage.server.chat(stage.lastTenant);
  await say(chat, 'Ask them all');
  await answer(chat);
  await ended('turn (resumed)');
  // The three agents that had finished are only replayed.
  expect(childrenOf(named('turn (resumed)')).map(({ name }) => name)).toEqual(['invoke_agent courier', 'chat main']);
  for (const name of Object.values(names)) {
    const { traceId, spanId } = named(`execute_tool ${name}`).spanContext();
    expect([name, heard[name]]).toEqual([name, `00-${traceId}-${spanId}-01`]);
  }
  expect(named('execute_tool old').attributes['mcp.method.name']).toBe('tools/call');

  trace.disable();
  await say(chat, 'Again');
  const reply = await answer(chat);
  expect(Object.values(heard)).toEqual([undefined, undefined, undefined, undefined]);
  expect((await tenant().conversations.timeline(chat.conversationId, reply.id)).traceId).toBeUndefined();
});

it("reads OpenTelemetry's variables, and names one that cannot be obeyed", () => {
  const on = { OTEL_EXPORTER_OTLP_ENDPOINT: 'http://127.0.0.1:4318' };
  const grpc = { ...on, OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' };
  // They are for the SDK that is there already.
  expect(exportSettings(grpc)).toBeUndefined();
  trace.disable();
  expect([exportSettings({}), exportSettings({ ...on, OTEL_SDK_DISABLED: 'TRUE' })]).toEqual([undefined, undefined]);
  expect(exportSettings(on)).toEqual({ ratio: 1 });
  const sampled = { ...on, OTEL_TRACES_SAMPLER: 'parentbased_traceidratio', OTEL_TRACES_SAMPLER_ARG: '0.1' };
  expect(exportSettings(sampled)).toEqual({ ratio: 0.1 });
  expect(() => exportSettings({ OTEL_EXPORTER_OTLP_ENDPOINT: 'localhost:4318' })).toThrow('must be a full URL');
  expect(() => exportSettings(grpc)).toThrow('must be http/protobuf');
});
