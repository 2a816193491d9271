import { LLMock } from '@copilotkit/aimock';
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { modelProblems } from '../../../server/models/problems.js';
import { startAnthropic } from '../../support/stand-ins/anthropic.js';
import { startGemini, startOllama, startOpenAi } from '../../support/stand-ins/openai.js';
import { answered, modelsWith, tool } from './asking.js';

const pay = tool('pay', 'write', 'Pay someone', { to: { type: 'string' } });
const payAnn = { calls: [{ name: 'pay', arguments: { to: 'ann' } }] };
const hi = { role: 'user', text: 'Hi' };
const signal = new AbortController().signal;
let anthropic, openai, google, ollama, all, ask, models;

beforeAll(async () => {
  all = await Promise.all([startAnthropic(), startOpenAi(), startGemini(), startOllama()]);
  [anthropic, openai, google, ollama] = all;
  const providers = Object.entries({ anthropic, openai, google, ollama, other: openai, local: ollama });
  ({ ask, models } = modelsWith(Object.fromEntries(providers.map(([name, { provider }]) => [name, provider]))));
});
afterEach(() => {
  const violations = all.flatMap((standIn) => standIn.violations);
  for (const standIn of all) standIn.reset();
  vi.unstubAllEnvs();
  expect(violations).toEqual([]);
});
afterAll(() => Promise.all(all.map((standIn) => standIn.close())));

describe('Anthropic', () => {
  it('sends thinking back whole, and marks what may be cached', async () => {
    anthropic.queue(payAnn);
    await ask(
      { tools: [pay], messages: [hi, ...answered(await ask({ tools: [pay] }))] },
      { temperature: 0.2, effort: 'low' },
    );
    const { body } = anthropic.requests[1];
    expect(body.messages[1].content.map(({ type }) => type)).toEqual([
      'thinking',
      'redacted_thinking',
      'thinking',
      'tool_use',
    ]);
    expect([body.cache_control, body.system[0].cache_control]).toEqual([{ type: 'ephemeral' }, { type: 'ephemeral' }]);
    expect(body.output_config).toEqual({ effort: 'low' });
  });

  it('goes on without thinking that a changed prompt has outdated', async () => {
    anthropic.queue(payAnn);
    const messages = [hi, ...answered(await ask({ tools: [pay] }))];
    expect((await ask({ tools: [pay], messages, system: 'Changed.' })).text).toBe('Hello.');
    expect(anthropic.violations.splice(0)).toEqual([expect.stringContaining('different conversation')]);
  });

  it.each([
    ['stop_sequence', 'end'],
    ['refusal', 'refusal'],
    ['model_context_window_exceeded', 'length'],
    ['end_turn', 'end'],
    ['something_new', 'length'],
  ])('runs no tool on %s', async (reason, stop) => {
    anthropic.queue({ ...payAnn, stop: reason });
    expect(await ask({ tools: [pay] })).toMatchObject({ stop, calls: [], raw: undefined });
  });

  it('continues a paused turn, and discards a reply that missed its schema', async () => {
    anthropic.queue({ text: 'One, ', stop: 'pause_turn' }, { text: 'two', ...payAnn });
    const reply = await ask({ tools: [pay] });
    expect(reply).toMatchObject({ text: 'One, two', shown: 'One, two', stop: 'tools' });
    anthropic.queue({ text: 'Bad', ...payAnn, stop: 'schema_enforcement_failed' }, 'Good');
    expect(await ask({ tools: [pay], messages: [hi, ...answered(reply)] })).toMatchObject({ shown: 'Good', calls: [] });
  });
});

describe('OpenAI-compatible', () => {
  it('sends each setting only where it is taken', async () => {
    const settings = { temperature: 0.2, max_tokens: 99, effort: 'max' };
    for (const model of ['openai/gpt-4.1', 'openai/gpt-5.6', 'ollama/qwen3', 'local/qwen3']) {
      await ask({ tools: [pay] }, { model, ...settings });
    }
    const [chat, responses, native, compatible] = [...openai.requests, ...ollama.requests].map(({ body }) => body);
    expect(chat).toMatchObject({ temperature: 0.2, max_completion_tokens: 99 });
    expect(responses).toMatchObject({ max_output_tokens: 99, reasoning: { effort: 'high' } });
    expect(native).toMatchObject({ think: 'high', options: { temperature: 0.2, num_predict: 99 } });
    expect(compatible).toMatchObject({ temperature: 0.2, max_tokens: 99, reasoning_effort: 'high' });
  });

  it('drops a setting that an unknown server refuses', async () => {
    expect((await ask({}, { model: 'other/reasoner', temperature: 0.2, max_tokens: 99 })).text).toBe('Hello.');
    expect(openai.violations.splice(0)).toHaveLength(2);
    expect(openai.requests[2].body.max_completion_tokens).toBe(99);
  });

  const whole = (to, more) => ({ function: { name: 'pay', arguments: JSON.stringify({ to }) }, ...more });
  it.each([
    ['index 0 and different ids', [whole('a', { index: 0, id: '1' }), whole('b', { index: 0, id: '2' })]],
    ['no index and no id', [whole('a'), whole('b')]],
    ['one id for both', [whole('a', { id: '1', index: 0 }), whole('b', { id: '1', index: 1 })]],
    [
      'the id on every fragment',
      [
        { id: '1', function: { name: 'pay', arguments: '{"to":' } },
        { id: '1', function: { name: 'pay', arguments: '"a"}' } },
        { id: '2', function: { name: 'pay', arguments: { to: 'b' } } },
      ],
    ],
  ])('reads two calls from deltas with %s', async (_, deltas) => {
    ollama.queue({ deltas });
    const { calls } = await ask({ tools: [pay] }, { model: 'local/qwen3' });
    expect(calls.map((call) => call.arguments)).toEqual([{ to: 'a' }, { to: 'b' }]);
    expect(calls[0].id).not.toBe(calls[1].id);
  });

  it('reads unusual finish reasons', async () => {
    const llm = { model: 'google/gemini-3' };
    google.queue({ stop: 'content_filter' }, { stop: 'MALFORMED_FUNCTION_CALL' }, { text: 'Fine', stop: 'eos' });
    expect((await ask({}, llm)).stop).toBe('refusal');
    expect(await ask({}, llm)).toMatchObject({ text: 'Fine', stop: 'end' });
  });

  it('embeds any number of texts, in order', async () => {
    const texts = Array.from({ length: 150 }, (_, n) => 'x'.repeat(n));
    const vectors = await models.embed('google/gemini-embedding-001', texts, { providers: {}, signal });
    expect(vectors.map(([length]) => length)).toEqual(texts.map(({ length }) => length || 1));
    openai.queue({ json: { data: [{ embedding: 'AAAA' }] } });
    await expect(models.embed('openai/small', ['a'], { providers: {}, signal })).rejects.toThrow('one vector');
    await expect(models.embed('anthropic/x', ['a'], { providers: {}, signal })).rejects.toThrow('no embeddings');
  });
});

describe('keys', () => {
  it('chooses the default model by the keys that are set', () => {
    const chosen = (env, tenant = {}) => modelsWith({}, { env }).models.defaultModel(tenant);
    expect(chosen({ ANTHROPIC_API_KEY: ' ' })).toBe('offline/keywords');
    expect(chosen({ OPENAI_API_KEY: 'k', ANTHROPIC_API_KEY: 'k' })).toBe('anthropic/claude-sonnet-5-6');
    expect(chosen({ OPENAI_API_KEY: 'k' })).toMatch(/^openai\//);
    expect(chosen({}, { gemini: { api_key: 'k' } })).toMatch(/^google\//);
  });

  it("takes the tenant's key before the process's, and that before the environment's", async () => {
    const env = { ANTHROPIC_API_KEY: `${anthropic.apiKey}\n`, ANTHROPIC_BASE_URL: `${anthropic.url}/v1/` };
    expect((await modelsWith({}, { env }).ask()).text).toBe('Hello.');
    const wrong = modelsWith({ anthropic: { apiKey: 'sk-wrong-key' } }, { env });
    await expect(wrong.ask()).rejects.toThrow(/HTTP 401: the API key was refused\.$/);
    expect((await wrong.ask({}, {}, { providers: { anthropic: { api_key: anthropic.apiKey } } })).text).toBe('Hello.');
  });

  it("sends nothing of the process's to a tenant's own URL", async () => {
    vi.stubEnv('ANTHROPIC_API_KEY', 'process-secret');
    vi.stubEnv('ANTHROPIC_CUSTOM_HEADERS', 'X-Gateway: process-secret\nAuthorization: Bearer process-secret');
    const own = modelsWith({ anthropic: { apiKey: 'process-secret' } }, { env: { OPENAI_API_KEY: 'process-secret' } });
    const providers = { anthropic: { base_url: anthropic.url }, openai: { base_url: openai.url } };
    for (const model of ['anthropic/claude-x', 'openai/gpt-5']) {
      await expect(own.ask({}, { model }, { providers })).rejects.toThrow('401');
    }
    const seen = [...anthropic.requests, ...openai.requests];
    expect(seen).toHaveLength(2);
    expect(JSON.stringify(seen)).not.toContain('process-secret');
    providers.anthropic.api_key = anthropic.apiKey;
    expect((await own.ask({}, {}, { providers })).text).toBe('Hello.');
  });

  it('finds Ollama by a bare OLLAMA_HOST', async () => {
    const local = modelsWith({}, { env: { OLLAMA_HOST: new URL(ollama.url).host } });
    expect((await local.ask({}, { model: 'ollama/qwen3' })).text).toBe('Hello.');
  });

  it.each([
    ['openai/gpt-5', 'Set OPENAI_API_KEY'],
    ['constructor/x', 'no provider is named "constructor"'],
    ['offline/words', 'the only offline model is offline/keywords'],
  ])('says what is wrong with %s', async (model, advice) => {
    await expect(modelsWith().ask({}, { model })).rejects.toThrow(advice);
  });
});

describe('fallback_model', () => {
  const down = { text: 'Half', fault: 'overloaded' };

  it.each([
    ['anthropic/claude-opus-5', 'google/gemini-3'],
    ['google/gemini-3', 'anthropic/claude-opus-5'],
  ])('takes over from %s in mid-run, and keeps the run', async (model, fallback_model) => {
    const [main, spare] = model.startsWith('google') ? [google, anthropic] : [anthropic, google];
    const next = (messages) => ask({ tools: [pay], messages }, { model, fallback_model });
    main.queue(payAnn, down, down, down);
    spare.queue({ text: 'Again', ...payAnn }, 'Both paid.');
    const messages = [hi, ...answered(await next([hi]))];
    const second = await next(messages);
    expect(second).toMatchObject({ model: fallback_model, shown: 'Again' });
    expect((await next([...messages, ...answered(second)])).text).toBe('Both paid.');
    expect(main.requests).toHaveLength(4);
  });

  it('names both failures', async () => {
    anthropic.queue({ status: 404 });
    openai.queue({ status: 402 });
    await expect(ask({}, { fallback_model: 'openai/gpt-5' })).rejects.toThrow(/HTTP 404.*HTTP 402/);
  });

  it('is not tried once Foyer closes', async () => {
    const own = modelsWith({ anthropic: anthropic.provider });
    anthropic.queue({ text: 'Half', fault: 'stall' });
    const asked = own.ask({}, { fallback_model: 'offline/keywords' }, { onText: () => own.models.close() });
    await expect(asked).rejects.toMatchObject({ code: 'closed' });
  });
});

describe('against aimock', () => {
  const mock = new LLMock({ port: 0, host: '127.0.0.1' });
  beforeAll(() => mock.start());
  afterAll(() => mock.stop());

  it.each(['anthropic/claude-sonnet-5-6', 'openai/gpt-5.4', 'openai/gpt-4.1'])(
    '%s calls a tool and answers',
    async (model) => {
      mock.clearFixtures();
      mock.onToolResult('call_1', { content: 'Ann has been paid in full, today.' });
      mock.onMessage('Hi', {
        reasoning: 'Pay.',
        toolCalls: [{ id: 'call_1', name: 'pay', arguments: '{"to":"ann"}' }],
      });
      const address = { apiKey: 'test', baseUrl: mock.url };
      const other = modelsWith({ anthropic: address, openai: address });
      const first = await other.ask({ tools: [pay] }, { model });
      expect(first.calls).toEqual([{ id: 'call_1', name: 'pay', arguments: { to: 'ann' } }]);
      const second = await other.ask({ tools: [pay], messages: [hi, ...answered(first)] }, { model });
      expect(second.shown).toBe('Ann has been paid in full, today.');
    },
  );

  it('embeds', async () => {
    const other = modelsWith({ openai: { apiKey: 'test', baseUrl: mock.url } }).models;
    const [vector] = await other.embed('openai/text-embedding-3-small', ['a'], { providers: {}, signal });
    expect(vector).toHaveLength(1536);
  });
});

describe('modelProblems', () => {
  const problems = (input_schema) => modelProblems({ name: '$a b', description: '', input_schema });

  it('passes what can be converted, even references that multiply without end', () => {
    const level = (n) => ({
      properties: Object.fromEntries([...'abcdefgh'].map((key) => [key, { $ref: `#/$defs/${n + 1}` }])),
    });
    const $defs = Object.fromEntries(Array.from({ length: 30 }, (_, n) => [n, n < 29 ? level(n) : {}]));
    expect(problems({ $ref: '#/$defs/0', $defs })).toEqual([]);
    expect(problems({ anyOf: [{ required: ['$top'] }, { $ref: '#' }] })).toEqual([]);
  });

  it('names what cannot', () => {
    expect(problems({ type: 'array' })).toEqual([expect.stringContaining('type array')]);
    expect(problems({ properties: { a: { $ref: '#/nope' } } })).toEqual([expect.stringContaining('"#/nope"')]);
    expect(problems({ description: 'x'.repeat(60_000) })).toEqual([expect.stringContaining('the limit is 50000')]);
  });
});
