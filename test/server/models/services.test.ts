import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { endpointOf } from '../../../server/models/endpoints.js';
import { startProxy } from '../../support/peers/proxy.js';
import { startAnthropic } from '../../support/stand-ins/anthropic.js';
import { startOllama, startOpenAi } from '../../support/stand-ins/openai.js';
import { answered, modelsWith, tool } from './asking.js';

const tools = [tool('pay', 'write', 'Pay someone', { to: { type: 'string' } })];
const payAnn = { calls: [{ name: 'pay', arguments: { to: 'ann' } }] };
const hi = { role: 'user', text: 'Hi' };
const pathsOf = ({ requests }) => requests.map(({ path }) => path);
let anthropic, openai, ollama, all, ask, models;

/** Two rounds of a tool loop. */
async function payOnce(model, change = (messages) => messages) {
  const first = await ask({ tools }, { model });
  return ask({ tools, messages: change([hi, ...answered(first)]) }, { model });
}

beforeAll(async () => {
  all = await Promise.all([startAnthropic(), startOpenAi(), startOllama()]);
  [anthropic, openai, ollama] = all;
});
beforeEach(() => {
  ({ ask, models } = modelsWith({ openai: openai.provider, other: openai.provider, ollama: ollama.provider }));
});
afterEach(() => {
  const violations = all.flatMap((standIn) => standIn.violations);
  for (const standIn of all) standIn.reset();
  vi.unstubAllEnvs();
  expect(violations).toEqual([]);
});
afterAll(() => Promise.all(all.map((standIn) => standIn.close())));

describe("Anthropic's workspace", () => {
  const sentWith = async (process, env, tenant?) => {
    const own = modelsWith({ anthropic: { baseUrl: anthropic.url, ...process } }, { env });
    await own.ask({}, { model: 'anthropic/claude-x' }, { providers: tenant && { anthropic: tenant } });
    return anthropic.requests.at(-1).headers['anthropic-workspace-id'];
  };

  it('goes with the key that it stands beside, and is never blank', async () => {
    const { apiKey, url } = anthropic;
    const env = { ANTHROPIC_API_KEY: apiKey, ANTHROPIC_WORKSPACE_ID: ' wrkspc_env\n' };
    expect(await sentWith({}, env)).toBe('wrkspc_env');
    expect(await sentWith({ apiKey, workspaceId: 'wrkspc_code' }, env)).toBe('wrkspc_code');
    expect(await sentWith({ apiKey }, { ...env, ANTHROPIC_API_KEY: 'another' })).toBeUndefined();
    expect(await sentWith({}, { ...env, ANTHROPIC_WORKSPACE_ID: ' ' })).toBeUndefined();
    expect(await sentWith({}, env, { api_key: apiKey, workspace_id: 'wrkspc_own' })).toBe('wrkspc_own');
    expect(await sentWith({}, env, { api_key: apiKey, base_url: url, workspace_id: 'wrkspc_own' })).toBe('wrkspc_own');
    expect(await sentWith({}, env, { workspace_id: 'wrkspc_own' })).toBe('wrkspc_env');
    vi.stubEnv('ANTHROPIC_CUSTOM_HEADERS', 'Anthropic-Workspace-Id: wrkspc_header');
    expect(await sentWith({ apiKey }, {})).toBe('wrkspc_header');
    expect(await sentWith({}, env, { api_key: apiKey, workspace_id: '' })).toBeUndefined();
  });

  it('is named when a key needs it', async () => {
    anthropic.queue({ status: 400, message: 'anthropic-workspace-id is required for an identity-linked API key' });
    await expect(sentWith(anthropic.provider, {})).rejects.toThrow(/ANTHROPIC_WORKSPACE_ID.*anthropic\.workspace_id/);
  });
});

describe("OpenAI's Responses API", () => {
  it.each(['gpt-6-astra', 'gpt-5.4', 'o4-mini'])('serves %s, and gets its reasoning back', async (id) => {
    openai.queue({ text: 'Paying.', ...payAnn });
    await payOnce(`openai/${id}`);
    expect(pathsOf(openai)).toEqual(['/v1/responses', '/v1/responses']);
    expect(openai.requests[1].body.input.slice(1)).toMatchObject([
      { type: 'reasoning', encrypted_content: expect.stringContaining('sealed') },
      { type: 'message' },
      { type: 'function_call', arguments: '{"to":"ann"}' },
      { type: 'function_call_output', output: '{"ok":true}' },
    ]);
  });

  it('goes on without reasoning that it can no longer read', async () => {
    openai.queue(payAnn);
    const rekeyed = (messages) => JSON.parse(JSON.stringify(messages).replace('sealed', 'other key'));
    expect((await payOnce('openai/gpt-6-astra', rekeyed)).text).toBe('Hello.');
    expect(openai.violations.splice(0)).toEqual([expect.stringContaining('could not be verified')]);
  });

  it('finishes a run that began on chat completions', async () => {
    const calls = [{ id: 'call_1', ...payAnn.calls[0] }];
    const raw = { model: 'openai/gpt-5.4', content: { extra_content: {} } };
    const messages = [hi, ...answered({ text: '', calls, raw })];
    expect((await ask({ tools, messages }, { model: raw.model })).text).toBe('Hello.');
  });

  it('is found for a deployment on which chat completions take no tools at all', async () => {
    openai.queue(payAnn);
    await payOnce('other/gpt-6-astra');
    expect(openai.violations.splice(0)).toHaveLength(2);
    expect(pathsOf(openai)).toEqual(['/v1/chat/completions', '/v1/chat/completions', '/v1/responses', '/v1/responses']);
  });

  it('says why a model cannot use tools on a server that lacks it', async () => {
    openai.queue({ status: 404 });
    await expect(ask({ tools }, { model: 'other/gpt-6-astra' })).rejects.toThrow('To use function tools');
    expect(openai.violations.splice(0)).toHaveLength(2);
  });

  it.each([
    [404, 'Not Found'],
    [401, 'You have insufficient permissions for this operation. Missing scopes: api.responses.write.'],
  ])('is left for chat completions after a %i', async (status, message) => {
    openai.queue({ status, message }, payAnn);
    await payOnce('openai/gpt-5.6');
    expect(pathsOf(openai)).toEqual(['/v1/responses', '/v1/chat/completions', '/v1/chat/completions']);
  });

  it('reports a filtered reply as a refusal', async () => {
    openai.queue({ ...payAnn, stop: 'content_filter' });
    expect(await ask({ tools }, { model: 'openai/gpt-5.4' })).toMatchObject({ stop: 'refusal', calls: [] });
  });
});

describe('chat completions', () => {
  it.each([undefined, 'high'])('turn reasoning off when a 400 asks, and remember it (effort %s)', async (effort) => {
    const llm = { model: 'other/our-gpt-5.6', effort };
    for (const request of [{ tools }, { tools }, {}]) await ask(request, llm);
    expect(openai.requests.map(({ body }) => body.reasoning_effort)).toEqual([effort, 'none', 'none', effort]);
    expect(openai.violations.splice(0)).toHaveLength(1);
  });

  const text = (more) => ({ type: 'reasoning.text', index: 0, ...more });
  const sealed = { type: 'reasoning.encrypted', index: 0, id: 'call_1', data: 'CiQB' };
  it.each([
    [[{ reasoning: 'Pay ' }, { reasoning: 'Ann.' }], { reasoning: 'Pay Ann.' }],
    [
      [{ reasoning_content: 'Pay ', reasoning: null }, { reasoning_content: 'Ann.' }],
      { reasoning_content: 'Pay Ann.' },
    ],
    [
      [text({ text: 'Pay ', signature: '' }), text({ text: 'Ann.' }), text({ signature: 'S1' }), sealed, sealed]
        .concat(text({ text: 'Now.', signature: 'S2' }), text({ text: 'Go.' }))
        .map((piece) => ({ reasoning_details: [piece] })),
      {
        reasoning_details: [
          text({ text: 'Pay Ann.', signature: 'S1' }),
          sealed,
          sealed,
          text({ text: 'Now.', signature: 'S2' }),
          text({ text: 'Go.' }),
        ],
      },
    ],
  ])('send reasoning back under the name that it came in (%#)', async (before, fields) => {
    openai.queue({ before, ...payAnn });
    await payOnce('other/thinker');
    const { role, content, tool_calls, ...sent } = openai.requests[1].body.messages[2];
    expect(sent).toEqual(fields);
  });

  it('put patterns and bounds into words for a server whose grammar cannot hold them', async () => {
    const order = { type: 'string', pattern: '^A-\\d+$', maxLength: 10_000 };
    openai.script(() => ({ status: 400, message: 'Failed to initialize samplers: failed to parse grammar' }));
    await expect(ask({ tools: [tool('get', 'read', 'Get', { order })] }, { model: 'other/x' })).rejects.toThrow('400');
    expect(openai.requests.map(({ body }) => body.tools[0].function.parameters.properties.order)).toEqual([
      order,
      { type: 'string', description: expect.stringMatching(/pattern: \^A-.*maxLength: 10000|maxLength.*pattern/) },
    ]);
  });

  it('go on without reasoning that the server does not take back', async () => {
    const message = "'messages.2' : for 'role:assistant' the property 'reasoning' is unsupported";
    openai.queue({ before: [{ reasoning: 'Pay.' }], ...payAnn }, { status: 400, message });
    expect((await payOnce('other/thinker')).text).toBe('Hello.');
    expect(openai.requests[2].body.messages[2]).not.toHaveProperty('reasoning');
  });

  it.each([
    [
      { prompt_tokens: 20, completion_tokens: 424, total_tokens: 1016 },
      { input: 20, output: 996 },
    ],
    [
      { prompt_tokens: 20, completion_tokens: 424, total_tokens: 0 },
      { input: 20, output: 424 },
    ],
    [
      { prompt_tokens: -9000, completion_tokens: 4 },
      { input: 0, output: 4 },
    ],
  ])('count %j as %j', async (usage, counted) => {
    openai.queue({ text: 'Hi', usage });
    expect((await ask({}, { model: 'other/gemini' })).usage).toEqual(counted);
  });
});

describe('Ollama', () => {
  it('is given a context size, and gets its thinking back', async () => {
    ollama.queue(payAnn);
    await payOnce('ollama/qwen3');
    await ask({}, { model: 'ollama/qwen3' }, { providers: { ollama: { context_tokens: 2048 } } });
    await modelsWith({ ollama: ollama.provider }, { env: { OLLAMA_CONTEXT_LENGTH: '65536' } }).ask(
      {},
      { model: 'ollama/x' },
    );
    expect(ollama.requests.map(({ body }) => body.options.num_ctx)).toEqual([16_384, 16_384, 2048, 65_536]);
    expect(ollama.requests[1].body.messages[2].thinking).toBe('Let me see.');
  });

  it('is asked again without an effort that the model lacks', async () => {
    ollama.queue({ status: 400, message: '"llama3" does not support thinking' });
    await ask({}, { model: 'ollama/llama3', effort: 'low' });
    expect(ollama.requests.map(({ body }) => body.think)).toEqual(['low', undefined]);
  });

  it('is reached through a gateway that has only /v1, but a missing model is no such case', async () => {
    ollama.queue({ status: 404, message: "model 'qwen9' not found" }, { status: 404, message: '' });
    await expect(ask({}, { model: 'ollama/qwen9' })).rejects.toThrow('not found');
    await ask({}, { model: 'ollama/qwen3' });
    expect(pathsOf(ollama)).toEqual(['/api/chat', '/api/chat', '/v1/chat/completions']);
  });

  it('may stay silent for as long as it lets a model load', () => {
    const stallOf = (name, more) => endpointOf(name, { env: { OPENAI_API_KEY: 'k' }, ...more }).stallMs / 1000;
    expect([stallOf('ollama'), stallOf('openai')]).toEqual([330, 90]);
    expect(stallOf('openai', { process: { stallSeconds: 200 } })).toBe(200);
    expect(stallOf('ollama', { process: { stallSeconds: 200 }, tenant: { stall_seconds: 20 } })).toBe(20);
  });
});

describe('embedding batches', () => {
  const texts = Array.from({ length: 40 }, (_, n) => 'x'.repeat(n + 1));
  const embed = (some = texts) => models.embed('other/e5', some, { providers: {}, signal: AbortSignal.timeout(9000) });
  const sizes = () => openai.requests.splice(0).map(({ body }) => body.input.length);

  it.each([400, 413, 422])('are halved after a %i, and the size is remembered', async (status) => {
    openai.queue({ status }, { status });
    expect((await embed()).map(([length]) => length)).toEqual(texts.map(({ length }) => length));
    expect(sizes()).toEqual([32, 16, 8, 8, 8, 8, 8]);
    await embed();
    expect(sizes()).toEqual([8, 8, 8, 8, 8]);
  });

  it('stay as large when one text was at fault', async () => {
    openai.queue(...Array(3).fill({ status: 400, message: 'The input is too long' }));
    await expect(embed(texts.slice(0, 4))).rejects.toThrow('too long');
    await embed();
    expect(sizes()).toEqual([4, 2, 1, 32, 8]);
  });
});

it('every API goes through the proxy, except on this machine', async () => {
  const portOf = ({ url }) => Number(new URL(url).port);
  const proxy = await startProxy({ 'anthropic.test:80': portOf(anthropic), 'openai.test:80': portOf(openai) });
  onTestFinished(() => proxy.close());
  vi.stubEnv('HTTP_PROXY', proxy.url);
  vi.stubEnv('HTTPS_PROXY', proxy.url);
  const { apiKey } = openai;
  const far = modelsWith({
    anthropic: { apiKey, baseUrl: 'http://anthropic.test' },
    openai: { apiKey, baseUrl: 'http://openai.test' },
    secure: { apiKey, baseUrl: 'https://openai.test' },
    ollama: ollama.provider,
  });
  for (const model of ['anthropic/claude-x', 'openai/gpt-5.4', 'ollama/qwen3']) await far.ask({}, { model });
  await expect(far.ask({}, { model: 'secure/x' })).rejects.toThrow(/through the proxy.*403/);
  expect([...new Set(proxy.seen)]).toEqual([
    'POST http://anthropic.test/v1/messages',
    'POST http://openai.test/v1/responses',
    'CONNECT openai.test:443',
  ]);
});
