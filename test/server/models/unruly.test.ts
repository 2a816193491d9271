import fc from 'fast-check';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { HeldText } from '../../../server/models/replies/held-text.js';
import { startAnthropic } from '../../support/stand-ins/anthropic.js';
import { startOllama, startOpenAi } from '../../support/stand-ins/openai.js';
import { answered, modelsWith, tool } from './asking.js';

const tools = [tool('shop.get_order', 'read', 'Look up an order', { order: { type: 'string' } })];
const purpose = { kind: 'agent', agent: 'orders', query: 'Where is A-1?', pastCalls: [] };
const question = { role: 'user', text: purpose.query };
const llm = { model: 'local/small' };
let anthropic, openai, ollama, all, ask;

beforeAll(async () => {
  all = await Promise.all([startAnthropic(), startOpenAi(), startOllama()]);
  [anthropic, openai, ollama] = all;
  const named = Object.entries({ anthropic, openai, ollama, local: openai });
  ({ ask } = modelsWith(Object.fromEntries(named.map(([name, { provider }]) => [name, provider]))));
});
afterEach(() => {
  const violations = all.flatMap((standIn) => standIn.violations);
  for (const standIn of all) standIn.reset();
  expect(violations.filter((violation) => !violation.includes('context length'))).toEqual([]);
});
afterAll(() => Promise.all(all.map((standIn) => standIn.close())));

describe('JSON in a reply', () => {
  const replyTo = (text, request = {}) => {
    openai.script(({ tools: [name] }) => text.replaceAll('NAME', name ?? 'get_order'));
    return ask({ purpose, tools, messages: [question], ...request }, llm);
  };
  const call = '{"name": "NAME", "arguments": {"order": "A-1"}}';

  it.each([
    [call, ''],
    [`<tool_call>\n${call}\n</tool_call>`, ''],
    [`<tool_call>[${call}]</tool_call>`, ''],
    [`[TOOL_CALLS] [${call}]`, ''],
    [`Let me look.\n\`\`\`json\n${call}\n\`\`\`\nIt has shipped.`, 'Let me look.\n'],
    ['<|python_tag|>{"name": "NAME", "parameters": {"order": "A-1"}}', ''],
    ['{"tool_calls": [{"function": {"name": "NAME", "arguments": "{\\"order\\": \\"A-1\\"}"}}]}', ''],
    [`<think>I could write {"a": 1}.</think>\n${call}`, ''],
  ])('takes %j for a call', async (text, shown) => {
    const reply = await replyTo(text);
    expect(reply).toMatchObject({ shown, text: shown, stop: 'tools' });
    expect(reply.calls).toMatchObject([{ name: 'shop.get_order', arguments: { order: 'A-1' } }]);
    openai.queue('Shipped.');
    await ask({ purpose, tools, messages: [question, ...answered(reply)] }, llm);
  });

  it.each([
    '<tool_call>{"name": "NAME", "arguments": {"order": A-1}}</tool_call>',
    '{"name": "NAME", "arguments": {"order": "A-1"',
    '<function=NAME><parameter=order>A-1</parameter></function>',
  ])('tells the model that %j could not be read', async (text) => {
    expect(await replyTo(text)).toMatchObject({ shown: '', calls: [{ malformed: expect.any(String) }] });
  });

  it('passes an invented tool on to be refused, and shows no call where none can be made', async () => {
    const invented = await replyTo('{"name": "teleport", "arguments": {}}');
    expect(invented).toMatchObject({ shown: '', calls: [{ name: 'teleport' }] });
    expect(await replyTo(`<tool_call>${call}`, { tools: [] })).toMatchObject({ shown: '', text: '', calls: [] });
    expect(await replyTo(`I will send: ${call}`, { tools: [] })).toMatchObject({ text: 'I will send: ', calls: [] });
    openai.queue({ text: `<tool_call>${call}`, stop: 'length' });
    expect(await replyTo('')).toMatchObject({ shown: '', stop: 'length', calls: [] });
  });

  it('reads the call that llama.cpp quotes when it cannot parse one', async () => {
    const message =
      'Failed to parse input at pos 22: <tool_call>\n{"name": "send_gift", "arguments": {}}\n</tool_call>';
    openai.queue({ frames: [`data: ${JSON.stringify({ error: { code: 500, message } })}\n\n`] });
    expect(await replyTo('')).toMatchObject({ shown: '', stop: 'tools', calls: [{ name: 'send_gift' }] });
  });

  it.each([
    ['{"order_id": "A-1", "items": ["Mug"], "note": null}', '- Order id: A-1\n- Items:\n  - Mug'],
    ['```json\n[{"status": "packing"}]\n```\nAnything else?', '- Status: packing\n\nAnything else?'],
    ['{"status": "pack', ''],
    ['<staff_message from="Ana">Hello there.</staff_message>', 'Hello there.'],
    ['Your order:\n{"status": "packing"}\nAnything else?', 'Your order:\n- Status: packing\n\nAnything else?'],
    ['Status\n{"status": 0x1000, \n"paid": 0x1000, ', 'Status\n'],
    ['<notes>\nIt is Thursday.\n</notes>\n\nHello there.', 'Hello there.'],
    ['<tool_call>[]</tool_call>\nIt has shipped.', 'It has shipped.'],
  ])('shows the answer %j as %j', async (text, shown) => {
    expect(await replyTo(text)).toMatchObject({ shown, text: shown, calls: [] });
  });

  it.each([
    'Put this in package.json:\n```json\n{"name": "app", "private": true}\n```\nThen build.',
    'Try this:\n```js\nsend(\n{"id": 1})\n```',
    'A hook gets `{"name": "build", "arguments": []}`.',
    '[1] says that a < b, and {braces} are `fine`. [',
  ])('leaves %j as it is', async (text) => {
    expect(await replyTo(text)).toMatchObject({ shown: text, text, calls: [] });
  });

  it('leaves JSON that was asked for', async () => {
    for (const request of [{ purpose: { ...purpose, query: 'As JSON, please' } }, { purpose: { kind: 'custom' } }]) {
      expect((await replyTo('{"status": "packing"}', request)).text).toBe('{"status": "packing"}');
    }
  });

  it('is held back at the same place however the stream is split', () => {
    const parts = [
      '<think>',
      '</think>',
      '<notes>',
      '</notes>',
      '<tool_call>',
      '[TOOL_CALLS]',
      '```json',
      '`',
      '[',
      '{',
      '"',
      ' ',
      '\n',
      'a',
    ];
    const read = (pieces) => {
      const held = new HeldText(() => {});
      for (const piece of pieces) held.add(piece);
      return held.isHolding ? [held.said, held.rest] : [held.said + held.rest];
    };
    const texts = fc.array(fc.constantFrom(...parts), { maxLength: 12 }).map((some) => some.join(''));
    fc.assert(
      fc.property(texts, (text) => void expect(read([...text])).toEqual(read([text]))),
      { seed: 13, numRuns: 2000 },
    );
  });
});

describe('a full context', () => {
  const history = Array.from({ length: 20 }, (_, n) => ({
    role: n % 2 ? 'assistant' : 'user',
    text: `Message ${n}. ${'word '.repeat(100)}`,
  }));
  const within = (context_tokens, messages, more = {}) =>
    ask({ purpose, tools, messages, ...more }, { model: 'ollama/x' }, { providers: { ollama: { context_tokens } } });
  const lastSent = ({ requests }) => JSON.stringify(requests.at(-1).body);

  it('loses the oldest history, and the model is told', async () => {
    expect((await within(1200, [...history, question])).text).toBe('Hello.');
    expect(lastSent(ollama)).toMatch(/Be brief.*Earlier messages are left out.*Message 18.*Message 19.*Where is A-1/);
    expect(lastSent(ollama)).not.toContain('Message 0.');
  });

  it('then loses the middle of long notes and results, and never the question', async () => {
    const query = `${'Please, '.repeat(150)}where is A-1?`;
    const calls = [{ id: 'c1', name: 'shop.get_order', arguments: {} }];
    const round = answered({ text: '', calls }, 'done', { content: `First ${'row '.repeat(5000)}last` });
    const notes = { role: 'user', text: `<notes>${'page '.repeat(3000)}</notes>` };
    await within(700, [...history, notes, { role: 'user', text: query }, ...round], { purpose: { ...purpose, query } });
    expect(ollama.requests.at(-1).said).toMatch(/<notes>.*left out.*<\/notes>/s);
    expect(ollama.requests.at(-1).said).toContain(query);
    expect(ollama.requests.at(-1).results).toEqual([expect.stringMatching(/^First.*left out.*last$/s)]);
  });

  it('names the setting when the question alone is too much', async () => {
    const query = 'why '.repeat(900);
    const asked = within(500, [...history, { role: 'user', text: query }], { purpose: { ...purpose, query } });
    await expect(asked).rejects.toThrow('context_tokens');
    expect(lastSent(ollama)).toContain(query);
  });

  it('makes room when the context fills as the reply begins', async () => {
    ollama.queue({ text: 'It is', stop: 'length', usage: { prompt_eval_count: 4090, eval_count: 6 } }, 'It is here.');
    const reply = await within(4096, [...history, question]);
    expect(reply).toMatchObject({ shown: 'It is here.', usage: { input: 4190 } });
  });

  it.each([
    ['anthropic/claude-x', 'prompt is too long: 210000 tokens > 200000 maximum'],
    ['openai/gpt-5.4', 'Your input exceeds the context window of this model.'],
    ['local/small', 'request (2617 tokens) exceeds the available context size (2048 tokens), try increasing it'],
    ['local/small', 'The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).'],
  ])('is understood from %s: %s', async (model, message) => {
    const standIn = model.startsWith('anthropic') ? anthropic : openai;
    standIn.queue({ status: 400, message });
    await ask({ purpose, messages: [...history, question] }, { model });
    expect(lastSent(standIn)).not.toContain('Message 0.');
  });
});

const event = (value) => `data: ${JSON.stringify(value)}\n\n`;
const chat = (delta) => event({ choices: [{ delta }] });
const native = (message) => `${JSON.stringify({ message })}\n`;
const words = 'word '.repeat(2000);
const block = (content_block, index = 0) => event({ type: 'content_block_start', index, content_block });
const blockDelta = (delta) => event({ type: 'content_block_delta', index: 0, delta });

describe('a stream with no end', () => {
  it.each([
    ['local/x', 'words', '', () => chat({ content: words })],
    ['local/x', 'reasoning', '', () => chat({ reasoning: words })],
    ['local/x', 'reasoning entries', '', () => chat({ reasoning_details: [{}] })],
    ['local/x', 'calls', '', (n) => chat({ tool_calls: [{ id: `c${n}`, function: { name: 'a' } }] })],
    ['local/x', 'arguments', '', () => chat({ tool_calls: [{ function: { name: 'a', arguments: words } }] })],
    ['local/x', 'open objects', '', () => chat({ tool_calls: [{ function: { name: 'a', arguments: '{"a":' } }] })],
    ['local/x', 'one event', 'data: ', () => words],
    ['openai/gpt-5', 'arguments', '', () => event({ type: 'response.function_call_arguments.delta', delta: words })],
    ['openai/gpt-5', 'items', '', () => event({ type: 'response.output_item.done', item: {} })],
    ['ollama/x', 'thinking', '', () => native({ thinking: words })],
    ['ollama/x', 'calls', '', () => native({ tool_calls: [{}] })],
    ['ollama/x', 'one line', '', () => words],
    ['anthropic/claude-x', 'blocks', '', (n) => block({ type: 'tool_use', id: `c${n}`, name: 'a' }, n)],
    [
      'anthropic/claude-x',
      'arguments',
      block({ type: 'tool_use', id: 'c', name: 'a' }),
      () => blockDelta({ type: 'input_json_delta', partial_json: words }),
    ],
  ])('from %s, of %s, is cut short and counted', async (model, _, opening, next) => {
    const standIn = { anthropic, ollama }[model.split('/')[0]] ?? openai;
    function* frames() {
      yield opening;
      for (let n = 0; ; n++) yield next(n);
    }
    standIn.queue({ frames: frames() });
    const reply = await ask({ tools }, { model });
    expect(reply).toMatchObject({ stop: 'length', calls: [] });
    expect(reply.usage.output).toBeGreaterThan(50_000);
    expect(JSON.stringify(reply.text).length).toBeLessThan(210_000);
    await standIn.requests[0].closed;
  });
});

describe.each(['anthropic/claude-x', 'openai/gpt-5', 'local/x'])('calls from %s', (model) => {
  const round = async (calls) => {
    const standIn = model.startsWith('anthropic') ? anthropic : openai;
    standIn.queue({ calls: calls.map((input) => ({ name: 'a', arguments: input })) });
    const reply = await ask({ tools }, { model });
    await ask({ tools, messages: [question, ...answered(reply)] }, { model });
    return { problems: reply.calls.map(({ malformed }) => malformed), sent: JSON.stringify(standIn.requests[1].body) };
  };

  it('are not run when too deep or too large, and are not sent back', async () => {
    const large = { order: 'x'.repeat(110_000) };
    const { problems, sent } = await round([`{"a":${'['.repeat(9000)}${']'.repeat(9000)}}`, large, large, {}]);
    expect(problems).toEqual([
      expect.stringContaining('deeply'),
      undefined,
      expect.stringContaining('large'),
      undefined,
    ]);
    expect(sent.length).toBeLessThan(120_000);
  });

  it('are run a hundred at a time, and the model is told', async () => {
    const { problems } = await round(Array(300).fill({}));
    expect(problems).toEqual([...Array(100).fill(undefined), expect.stringContaining('at most 100')]);
  });
});
