import { defineTool } from 'foyer-chat';
import { scriptedModel } from 'foyer-chat/testing';
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { answer, partsOf, pendingCard, say, startFoyer, until } from '../../support/foyer.js';
import { startAnthropic } from '../../support/stand-ins/anthropic.js';
import { startGemini, startOllama, startOpenAi } from '../../support/stand-ins/openai.js';

const ran = [];
const order = { type: 'string', pattern: '^A-\\d+$' };
const input_schema = { type: 'object', properties: { order }, required: ['order'] };
const recorded = (name, risk, description, result) =>
  defineTool({
    name,
    risk,
    description,
    input_schema,
    run: (args) => {
      ran.push([name, args.order]);
      return result(args);
    },
  });
const tools = [
  recorded('get_order', 'read', 'Look up an order', (args) => ({ id: args.order, status: 'packing' })),
  recorded('cancel_order', 'write', 'Cancel an order', () => ({ cancelled: true })),
  defineTool({
    name: 'get_post',
    risk: 'read',
    description: 'Get a post',
    input_schema: { type: 'object', properties: { id: { type: 'integer' } } },
    run: ({ id }) => void ran.push(['get_post', id]),
  }),
  recorded('dump', 'read', 'Export everything', () => 'x'.repeat(5_000_000)),
];
const orders = { description: 'Orders', tools: ['get_order', 'cancel_order', 'dump'] };
const call = (name, id = 'A-1') => ({ name, arguments: { order: id } });
const textOf = (message) =>
  partsOf(message, 'text')
    .map(({ text }) => text)
    .join('|');

const posts = { agents: { posts: { description: 'Posts', tools: ['get_post'] } } };
/** Sends the id as JavaScript rounds it, and as digits once it is told to. */
const scripted = scriptedModel(({ messages }) => {
  const [result] = messages.at(-1).results ?? [];
  if (result?.outcome === 'done') return 'Found.';
  const id = result?.content.includes('exact digits') ? '9007199254740993' : Number('9007199254740993');
  return { calls: [{ name: 'get_post', arguments: { id } }] };
});

let standIns;
let server;
async function chatOn(llm, config = {}) {
  const chat = await server.chat(await server.tenant({ defaults: { llm }, agents: { orders }, ...config }));
  onTestFinished(() => chat.close());
  return chat;
}

beforeAll(async () => {
  const [anthropic, openai, google, ollama] = await Promise.all(
    [startAnthropic, startOpenAi, startGemini, startOllama].map((start) => start()),
  );
  standIns = { anthropic, openai, google, ollama };
  const providers = Object.fromEntries(Object.entries(standIns).map(([name, { provider }]) => [name, provider]));
  server = await startFoyer({ tools, providers: { ...providers, scripted } });
});
afterEach(() => {
  const violations = Object.values(standIns).flatMap((standIn) => standIn.violations);
  for (const standIn of Object.values(standIns)) standIn.reset();
  ran.length = 0;
  expect(violations).toEqual([]);
});
afterAll(async () => {
  await server.close();
  await Promise.all(Object.values(standIns).map((standIn) => standIn.close()));
});

it.each(['anthropic/claude-sonnet-5-6', 'openai/gpt-6-astra', 'google/gemini-3-flash', 'ollama/qwen3'])(
  '%s: routes, looks up, waits on a card through a restart, and cancels once',
  async (model) => {
    const standIn = standIns[model.split('/')[0]];
    const routing = { mode: 'parallel', agents: [{ name: 'orders', task: 'Help' }], skill: '', reply: '' };
    standIn.script(({ structured, said, results: [result] }) => {
      if (structured) return { json: routing };
      if (result?.includes('cancelled')) return 'It is cancelled.';
      if (result) return { calls: [call('cancel_order')] };
      return said.includes('Thanks') ? 'Any time.' : { calls: [call('get_order')] };
    });
    const chat = await chatOn({ model, temperature: 0.3 }, { agents: { orders, faq: { description: 'Questions' } } });
    await say(chat, 'Cancel order A-1');
    expect(pendingCard(chat)).toMatchObject({ kind: 'confirm', arguments: { order: 'A-1' } });
    const asked = standIn.requests.length;

    await server.restart();
    expect(textOf(await answer(chat))).toBe('It is cancelled.');
    expect(standIn.requests).toHaveLength(asked + 1);
    expect(JSON.stringify(standIn.requests.at(-1).body)).not.toContain('skip_thought_signature');
    expect(textOf(await say(chat, 'Thanks'))).toBe('Any time.');
    expect(ran).toEqual([
      ['get_order', 'A-1'],
      ['cancel_order', 'A-1'],
    ]);
  },
);

describe('on Claude', () => {
  const llm = { model: 'anthropic/claude-sonnet-5-6' };

  it('sends thinking back after a restart', async () => {
    standIns.anthropic.queue({ calls: [call('cancel_order')] }, 'Left as it is.');
    const chat = await chatOn(llm);
    await say(chat, 'Cancel A-1');
    await server.restart();
    await answer(chat, false);
    const [reply, results] = standIns.anthropic.requests[1].body.messages.slice(-2);
    expect(reply.content.map(({ type }) => type)).toEqual(['thinking', 'redacted_thinking', 'thinking', 'tool_use']);
    expect(results.content).toMatchObject([{ is_error: true }]);
  });

  it('runs no tool whose arguments max_tokens cut off', async () => {
    standIns.anthropic.queue({ calls: [call('get_order')], stop: 'max_tokens' });
    expect(partsOf(await say(await chatOn(llm), 'Where is A-12?'), 'error')).toHaveLength(1);
    expect(ran).toEqual([]);
  });

  it.each(['overloaded', 'close'])('replaces the text that was shown before "%s"', async (fault) => {
    const chat = await chatOn(llm);
    const shown = until(chat, () => textOf(chat).includes('Half'));
    standIns.anthropic.queue({ text: 'Half', fault, hold: shown }, 'A whole reply.');
    expect(textOf(await say(chat, 'Hi'))).toBe('A whole reply.');
  });

  it('never sends a blank block, and stays valid after a card is superseded', async () => {
    standIns.anthropic.queue({ text: '\n', calls: [call('get_order')] }, { text: '\n', calls: [call('cancel_order')] });
    const chat = await chatOn(llm);
    await say(chat, 'Cancel A-1');
    expect(textOf(await say(chat, 'Wait'))).toBe('Hello.');
    expect(ran).toEqual([['get_order', 'A-1']]);
  });

  it('reads a cut-down result of 5 MB, with a notice', async () => {
    standIns.anthropic.queue({ calls: [call('dump')] }, 'That is a lot.');
    expect(textOf(await say(await chatOn(llm), 'Export'))).toBe('That is a lot.');
    const [result] = standIns.anthropic.requests[1].results;
    expect(result.length).toBeLessThan(30_000);
    expect(result).toContain('Truncated');
  });

  it('hangs up on Stop', async () => {
    standIns.anthropic.queue({ text: 'Half', fault: 'stall' });
    const chat = await chatOn(llm);
    await chat.send('Hi');
    const { closed } = await standIns.anthropic.received(1);
    await chat.stop();
    await Promise.all([closed, chat.idle()]);
    expect(standIns.anthropic.requests).toHaveLength(1);
  });

  it('falls back to keywords for reads, and not for changes', async () => {
    standIns.anthropic.script(() => ({ status: 402 }));
    const chat = await chatOn({ ...llm, fallback_model: 'offline/keywords' });
    await say(chat, 'Where is order A-1?');
    expect(textOf(await say(chat, 'Cancel order A-1'))).toContain('can’t make changes');
    expect(partsOf(chat, 'card')).toEqual([]);
    expect(ran).toEqual([['get_order', 'A-1']]);
  });
});

it('runs two calls that come with no id', async () => {
  standIns.ollama.queue({ calls: [call('get_order', 'A-1'), call('get_order', 'A-2')] }, 'Both are packing.');
  await say(await chatOn({ model: 'ollama/qwen3' }), 'Where are they?');
  expect(ran.map(([, id]) => id).sort()).toEqual(['A-1', 'A-2']);
});

it('tells a model whose long id arrived rounded to send its digits', async () => {
  await say(await chatOn({ model: 'scripted/any' }, posts), 'Get it');
  expect(ran).toEqual([['get_post', 9007199254740993n]]);
});

it('puts a call that was written as text on a card, and never on the screen', async () => {
  standIns.ollama.queue(`<tool_call>${JSON.stringify(call('cancel_order'))}</tool_call>`, '{"cancelled": true}');
  const chat = await chatOn({ model: 'ollama/small' });
  const seen = [];
  chat.on('change', () => seen.push(textOf(chat)));
  await say(chat, 'Cancel A-1');
  expect(ran).toEqual([]);
  expect(textOf(await answer(chat))).toBe('- Cancelled: true');
  expect(seen.join()).not.toMatch(/[{<]/);
});

it("uses a tenant's own compatible server and key", async () => {
  const { url, apiKey } = standIns.openai;
  const chat = await chatOn({ model: 'mine/llama' }, { providers: { mine: { base_url: url, api_key: apiKey } } });
  expect(textOf(await say(chat, 'Hi'))).toBe('Hello.');
});

describe('offline/keywords', () => {
  const llm = { model: 'offline/keywords' };
  const agents = { orders, faq: { description: 'Questions', rag: { namespace: 'help' } } };

  it('adds no words to what the chat says of a hand-off', async () => {
    const chat = await chatOn(llm, { agents, handoff: { enabled: true } });
    const { parts } = await say(chat, 'I want to talk to a person');
    expect([parts, chat.handoff.status]).toMatchObject([[{ type: 'activity', status: 'done' }], 'requested']);
  });

  it('looks up, understands "it", and needs the card even after "yes"', async () => {
    const chat = await chatOn(llm, { agents });
    expect(partsOf(await say(chat, 'Where is order a-7?'), 'activity')).toMatchObject([{ status: 'done' }]);
    await say(chat, 'Please cancel it');
    await say(chat, 'yes');
    expect(partsOf(chat, 'card').map(({ status }) => status)).toEqual(['superseded', 'pending']);
    expect(ran).toEqual([['get_order', 'A-7']]);
    expect(textOf(await answer(chat))).toBe('That’s done.');
    expect(ran.at(-1)).toEqual(['cancel_order', 'A-7']);
  });

  it('offers a change for a question, and asks for what is missing with a form', async () => {
    const chat = await chatOn(llm, { agents });
    expect(textOf(await say(chat, 'How do I cancel my order?'))).toContain('Say “yes”');
    await say(chat, 'yes');
    expect(pendingCard(chat).kind).toBe('form');
    await answer(chat, true, { order: 'A-3' });
    expect(pendingCard(chat)).toMatchObject({ kind: 'confirm', arguments: { order: 'A-3' } });
  });

  it('quotes knowledge with its source', async () => {
    const tenant = await server.tenant({ defaults: { llm }, agents });
    const text = 'Gift wrapping costs 3 euros.';
    await server.foyer.tenant(tenant).knowledge.put('help', { id: 'gifts', title: 'Gifts', text });
    const reply = await say(await server.chat(tenant), 'Do you offer gift wrapping?');
    expect(textOf(reply)).toBe(`> ${text} [1]`);
    expect(partsOf(reply, 'sources')).toHaveLength(1);
  });
});
