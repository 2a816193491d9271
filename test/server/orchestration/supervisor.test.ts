import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { Knowledge } from '../../../server/knowledge/knowledge.js';
import { textOf } from '../../../shared/messages.js';
import { answer, partsOf, say, until } from '../../support/foyer.js';
import { LONG } from '../../support/long.js';
import { calls, gate, resultsIn, route, type Stage, startStage, textIn } from '../../support/stage.js';

let stage: Stage;
beforeAll(async () => {
  stage = await startStage({ adminKey: 'an admin key for these tests' });
});
afterAll(() => stage.server.close());

const agents = { orders: { description: 'Orders and delivery' }, billing: { description: 'Invoices and payments' } };
const kinds = () => stage.requests.map(({ purpose }) => (purpose.kind === 'agent' ? purpose.agent : purpose.kind));
const of = (kind: string) => stage.requests.filter(({ purpose }) => purpose.kind === kind || purpose.agent === kind);
const decide = (decision) => ({ json: { agents: [], skill: '', reply: '', ...decision } });

/** Answers each kind of request, or each agent, as `replies` says; any other agent names itself. */
function script(replies) {
  stage.script((request, stream) => {
    const { kind, agent } = request.purpose;
    const reply = replies[agent] ?? replies[kind] ?? `${agent ?? kind} says so`;
    return typeof reply === 'function' ? reply(request, stream) : reply;
  });
}

describe('routing', () => {
  it('is one structured call with no tools, which can answer by itself', async () => {
    script({ route: decide({ mode: 'direct', reply: 'Hello!' }) });
    expect(textOf(await say(await stage.chat({ agents }), 'hi'))).toBe('Hello!');
    expect(stage.requests).toMatchObject([{ schema: { required: ['mode', 'agents', 'skill', 'reply'] } }]);
    expect(stage.requests[0].tools).toBeUndefined();
  });

  it('that names an agent and also makes up a reply is answered by the agent', async () => {
    script({ route: { json: { ...route('orders').json, mode: 'direct', reply: 'It comes on Friday.' } } });
    expect(textOf(await say(await stage.chat({ agents }), 'where is it?'))).toBe('orders says so');
  });

  it("gives a lone agent the customer's own words, and its answer is not rewritten", async () => {
    script({ route: route('ORDERS') });
    expect(textOf(await say(await stage.chat({ agents }), 'where is it?'))).toBe('orders says so');
    expect(kinds()).toEqual(['route', 'orders']);
    expect(stage.requests[1].messages.at(-1).text).toBe('where is it?');
    expect(textIn(stage.requests[1])).not.toContain('task for');
  });

  it.each(['not json', JSON.stringify(route('nobody').json)])(
    'that is of no use (%s) fails with a retry that routes again',
    async (text) => {
      script({ route: text });
      const chat = await stage.chat({ agents });
      expect(partsOf(await say(chat, 'hi'), 'error')).toMatchObject([{ code: 'model_failed', retry: true }]);
      script({ route: route('orders') });
      await chat.retry();
      await chat.idle();
      expect(textOf(chat.messages[1])).toBe('orders says so');
    },
  );

  it('uses the models and prompts that the supervisor is given', async () => {
    const models = [];
    const recording = {
      generate: async (model, request) => ({
        model,
        text: `${models.push(`${model}:${request.system.slice(0, 5)}`) === 1 ? JSON.stringify(route('orders').json) : 'ok'}`,
        calls: [],
        stop: 'end',
        usage: { input: 0, output: 0 },
      }),
    };
    await stage.restart({ providers: { ...stage.server.options.providers, recording } });
    const supervisor = {
      routing_model: 'recording/small',
      routing_system_prompt: 'ROUTE',
      synthesis_system_prompt: 'MERGE',
      skip_synthesis_when_single_agent: false,
    };
    const own = { ...agents, orders: { ...agents.orders, llm: { model: 'recording/own' } } };
    await say(await stage.chat({ agents: own, supervisor, defaults: { llm: { model: 'recording/main' } } }), 'hi');
    expect(models).toEqual(['small:ROUTE', 'own:You a', 'main:MERGE']);
  });
});

describe('several agents', () => {
  it('in parallel run at once, each on its own task, and one answer is made of theirs', async () => {
    const [ordersBegan, billingBegan, finish] = [gate(), gate(), gate()];
    const meet = (mine, text) => async () => {
      mine.open();
      await Promise.all([ordersBegan, billingBegan, finish]);
      return text;
    };
    script({
      route: route('orders', 'billing'),
      orders: meet(ordersBegan, 'shipped'),
      billing: meet(billingBegan, 'paid'),
      synthesis: 'Shipped and paid.',
    });
    const chat = await stage.chat({ agents });
    await chat.send('both');
    await until(chat, () => partsOf(chat, 'activity').filter(({ status }) => status === 'running').length === 2);
    finish.open();
    await chat.idle();
    expect(textOf(chat.messages[1])).toBe('Shipped and paid.');
    expect(of('agent').map(({ messages }) => messages.at(-1).text)).toEqual(['task for orders', 'task for billing']);
    expect(textIn(of('synthesis')[0])).toMatch(/shipped[\s\S]*paid/);
  });

  it("keep one agent's work when another fails, and a retry redoes only that one", async () => {
    script({ route: route('orders', 'billing'), billing: () => Promise.reject(new Error('down')) });
    const chat = await stage.chat({ agents });
    const reply = await say(chat, 'both');
    expect([textOf(reply), partsOf(reply, 'error')]).toMatchObject([
      'orders says so',
      [{ subject: 'Billing', retry: true }],
    ]);
    script({});
    stage.requests.length = 0;
    await chat.retry();
    await chat.idle();
    expect([kinds(), textOf(chat.messages[1])]).toEqual([['billing', 'synthesis'], 'synthesis says so']);
  });

  it('keep their answers when the synthesis fails', async () => {
    script({ route: route('orders', 'billing'), synthesis: () => Promise.reject(new Error('down')) });
    expect(textOf(await say(await stage.chat({ agents }), 'both'))).toBe('orders says so\n\nbilling says so');
  });

  it('in sequence see what came before, and are briefed between', async () => {
    script({
      route: decide({ ...route('orders', 'billing').json, mode: 'sequential' }),
      orders: 'It is order A-7',
      brief: 'Invoice A-7',
    });
    await say(await stage.chat({ agents }), 'invoice my last order');
    expect(kinds()).toEqual(['route', 'orders', 'brief', 'billing', 'synthesis']);
    expect(textIn(of('brief')[0])).toContain('It is order A-7');
    expect(textIn(of('billing')[0])).toMatch(/It is order A-7[\s\S]*Invoice A-7$/);
  });

  it("follow a skill's steps, with one agent more than once", async () => {
    const steps = [
      { agent: 'orders', instruction: 'Find it' },
      { agent: 'billing', instruction: 'Refund it' },
      { agent: 'orders', instruction: 'Close it' },
    ];
    script({ route: decide({ mode: 'skill', skill: 'unwind' }) });
    await say(await stage.chat({ agents, skills: { unwind: { description: 'Undo an order', steps } } }), 'undo A-7');
    expect(stage.requests[0].system).toContain('unwind: Undo an order');
    expect(of('agent').map(({ messages }) => messages.at(-1).text)).toEqual(
      steps.map(({ instruction }) => `${instruction}\n\nundo A-7`),
    );
    expect(textIn(of('agent')[2])).toContain('billing says so');
  });

  it('each wait on a card of their own, while the other goes on', async () => {
    const payOnce = (request) =>
      resultsIn(request).length > 0 ? 'paid' : calls(['pay', { amount: request.purpose.agent.length }]);
    script({ route: route('orders', 'billing'), agent: payOnce });
    const tools = [stage.tool('pay')];
    const chat = await stage.chat({
      agents: { orders: { ...agents.orders, tools }, billing: { ...agents.billing, tools } },
    });
    expect(partsOf(await say(chat, 'both'), 'card')).toHaveLength(2);
    expect((await answer(chat)).status).toBe('waiting');
    expect([stage.ran.length, of('agent').length]).toEqual([1, 3]);
    expect(textOf(await answer(chat))).toBe('synthesis says so');
    expect(stage.ran.map(({ args }) => args.amount).sort()).toEqual([6, 7]);
  });
});

describe('history', () => {
  const limits = { messages_per_minute_per_user: 10_000 };
  const size = ({ system, messages }) => system.length + JSON.stringify(messages).length;

  it('is plain text within its limits, and never holds the current message twice', async () => {
    script({ route: route('orders'), orders: 'an answer that runs long' });
    const chat = await stage.chat({
      agents,
      supervisor: { history_max_turns: 2, history_max_chars: 9, history_summary_enabled: false },
    });
    for (const text of ['one', 'two', 'three', 'four']) await say(chat, text);
    expect(
      of('route')
        .at(-1)
        .messages.map(({ text }) => text),
    ).toEqual(['two', 'an answer…', 'three', 'an answer…', 'four']);
    expect(of('history')).toEqual([]);
  });

  it('is folded into a summary after the reply, and falls back to recent turns while that fails', async () => {
    let summary = () => Promise.reject(new Error('down'));
    script({ route: route('orders'), history: (request) => summary(request) });
    const chat = await stage.chat({ agents, supervisor: { history_summary_recent_turns: 1 } });
    for (const text of ['one', 'two', 'three']) await say(chat, text);
    expect(
      of('route')
        .at(-1)
        .messages.map(({ text }) => text),
    ).toEqual(['two', 'orders says so', 'three']);
    summary = ({ purpose }) =>
      `${purpose.summary}${purpose.turns
        .filter(({ role }) => role === 'user')
        .map(({ text }) => `${text};`)
        .join('')}`;
    await say(chat, 'four');
    await vi.waitFor(
      async () =>
        expect(
          (await stage.server.foyer.tenant(stage.lastTenant).users.export(chat.session.user.id)).conversations[0]
            .summary,
        ).toBe('one;two;three;'),
      30_000,
    );
    await say(chat, 'five');
    expect(textIn(of('route').at(-1))).toMatch(/one;two;three;[\s\S]*four\norders says so\nfive$/);
    expect(chat.messages.filter(({ role }) => role === 'user').map(textOf)).toEqual([
      'one',
      'two',
      'three',
      'four',
      'five',
    ]);
  });

  it('keeps the routing prompt 60 % below the whole history at 40 turns, and no larger later', {
    timeout: 300_000,
  }, async () => {
    const words = (count) => `${String(count).padStart(3, '0')} ${'word '.repeat(40)}`;
    script({ route: decide({ mode: 'direct', reply: 'word '.repeat(80) }), history: 'word '.repeat(200) });
    const chat = await stage.chat({ agents, limits });
    const sizes = {};
    const last = LONG ? 400 : 50;
    for (let count = 1; count <= last; count++) {
      await say(chat, words(count));
      sizes[count] = size(of('route').at(-1));
      if (count === 40)
        sizes.whole = size({
          system: of('route')[0].system,
          messages: chat.messages.slice(0, -1).map((message) => ({ role: message.role, text: textOf(message) })),
        });
      stage.requests.length = 0;
    }
    expect(sizes[40] / sizes.whole).toBeLessThan(0.4);
    expect(sizes[last]).toBeLessThanOrEqual(sizes[40]);
  });
});

describe("the likely agent's first call", () => {
  const guessing = { agents, supervisor: { speculation: true } };
  const metric = async (name: string) => {
    const response = await fetch(`${stage.server.url}/metrics`, {
      headers: { authorization: `Bearer ${stage.server.options.adminKey}` },
    });
    return (await response.text())
      .split('\n')
      .filter((line) => line.startsWith(name) && line.includes(stage.lastTenant))
      .map((line) => line.replace(/.*?tenant="\w+"(?:,result=)?(.*)} /, '$1'));
  };

  it('starts beside routing, shows and runs nothing until routing agrees, and is then adopted', async () => {
    const [asked, routed] = [gate(), gate()];
    const first = () => {
      asked.open();
      return { text: 'Looking.', ...calls(['look', { amount: 1 }]) };
    };
    script({
      route: () => routed.then(() => route('orders')),
      orders: (request) => (resultsIn(request).length > 0 ? 'Found.' : first()),
    });
    const chat = await stage.chat({
      ...guessing,
      agents: { ...agents, orders: { ...agents.orders, tools: [stage.tool('look', { risk: 'read' })] } },
    });
    await chat.send('my delivery');
    await asked;
    const tab = await stage.server.chat(stage.lastTenant, { token: chat.token });
    await tab.conversations();
    expect([chat.messages[1].parts, tab.messages[1].parts, stage.ran]).toEqual([[], [], []]);
    routed.open();
    await chat.idle();
    expect([
      textOf(chat.messages[1]),
      kinds()
        .filter((kind) => kind !== 'history')
        .sort(),
    ]).toEqual(['Looking.\n\nFound.', ['orders', 'orders', 'route']]);
    expect(await metric('foyer_speculation_total')).toEqual(['"hit"1']);
  });

  it('is aborted when the guess is wrong, and leaves only its token count', async () => {
    const asked = gate<AbortSignal>();
    const hang = (_request, { signal, onText }) => {
      onText('WRONG');
      asked.open(signal);
      return new Promise(() => {});
    };
    script({ route: () => asked.then(() => route('billing')), orders: hang });
    const chat = await stage.chat(guessing);
    expect(textOf(await say(chat, 'my delivery'))).toBe('billing says so');
    expect((await asked).aborted).toBe(true);
    expect(
      JSON.stringify(await stage.server.foyer.tenant(stage.lastTenant).users.export(chat.session.user.id)),
    ).not.toMatch(/WRONG|orders/);
    expect(await metric('foyer_speculation_total')).toEqual(['"miss"1']);
    expect(Number(await metric('foyer_speculation_wasted'))).toBeGreaterThan(100);
  });

  it('is aborted by Stop after routing has agreed, and before it is adopted', async () => {
    const [asked, searching] = [gate<AbortSignal>(), gate()];
    const hang = (_request, { signal }) => new Promise(() => asked.open(signal));
    const retrieve = vi.spyOn(Knowledge.prototype, 'retrieve');
    onTestFinished(() => retrieve.mockRestore());
    const slowSearch = () => retrieve.mockImplementation(() => new Promise(() => searching.open()));
    script({ route: () => asked.then(slowSearch).then(() => route('orders')), orders: hang });
    const chat = await stage.chat({
      ...guessing,
      agents: { ...agents, orders: { ...agents.orders, rag: { namespace: 'help' } } },
    });
    await chat.send('my delivery');
    await searching;
    await chat.stop();
    await chat.idle();
    expect((await asked).aborted).toBe(true);
  });

  it('is not adopted for a request that differs', async () => {
    script({
      route: route('orders', 'billing'),
      orders: ({ purpose }) => purpose.query,
      synthesis: ({ purpose }) => purpose.outputs[0].text,
    });
    expect(textOf(await say(await stage.chat(guessing), 'my delivery'))).toBe('task for orders');
  });
});
