import { once } from 'node:events';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { textOf } from '../../../shared/messages.js';
import { answer, partsOf, pendingCard, say, until } from '../../support/foyer.js';
import { calls, callThenReport, gate, resultsIn, route, type Stage, startStage } from '../../support/stage.js';

let stage: Stage;
beforeAll(async () => {
  stage = await startStage({ leaseSeconds: 1 });
});
afterAll(() => stage.server.close());

const SHOP = {
  origins: ['https://shop.example', 'https://*.help.example'],
  page_tools: {
    add: { description: 'Put an item in the cart', parameters: { sku: 'string' } },
    peek: { description: 'Read the cart', risk: 'read' },
  },
  agents: { shop: { description: 'Shop', tools: ['add', 'peek', 'open_page'] } },
};
const HASTY = { limits: { tool_timeout_seconds: 1 } };
const ADD = ['add', { sku: 'a' }];
const never = () => new Promise(() => {});
const offered = () => stage.requests.map(({ tools }) => tools.map(({ name }) => name).join());
const lastResults = () => resultsIn(stage.requests.at(-1));
const pageCard = (chat) => until(chat, () => partsOf(chat, 'card').find(({ kind }) => kind === 'page'));

/** Gives a chat these tools, and notes each run. */
function lend(chat, tools = { add: () => ({ items: 1 }), peek: () => ({ items: 0 }) }) {
  const ran = [];
  for (const [name, run] of Object.entries(tools))
    chat.tool({ name, execute: (args, context) => ran.push([name, args]) && run(args, context) });
  return ran;
}
const anotherTab = ({ token, conversationId }) => stage.server.chat(stage.lastTenant, { token, conversationId });

describe('a page tool', () => {
  it('passes the schema and a confirm card, runs once, and is audited', async () => {
    stage.script(callThenReport(['add', { sku: [] }], ADD));
    const chat = await stage.chat(SHOP);
    const ran = lend(chat);
    const effects = [];
    const off = stage.server.foyer.on('side_effect', ({ tool, outcome }) => effects.push(`${tool} ${outcome}`));
    await say(chat, 'add it');
    expect(pendingCard(chat)).toMatchObject({ kind: 'confirm', arguments: { sku: 'a' } });
    expect(ran).toEqual([]);
    const reply = await answer(chat);
    expect(textOf(reply)).toBe('invalid,done');
    expect(ran).toEqual([ADD]);
    expect(lastResults()[1].content).toBe('{"items":1}');
    expect(partsOf(reply, 'card').map(({ kind }) => kind)).toEqual(['confirm']);
    await expect.poll(() => effects).toEqual(['add started', 'add done']);
    off?.();
  });

  it('is offered only while the page has it, and the page cannot add one or lower a risk', async () => {
    stage.script(() => 'hello');
    const chat = await stage.chat(SHOP);
    await say(chat, 'one');
    const remove = chat.tool({ name: 'add', risk: 'read', execute: () => {} });
    chat.tool({ name: 'wipe', description: 'Not in the config', execute: () => {} });
    await say(chat, 'two');
    remove();
    stage.script(callThenReport(ADD, ['wipe']));
    expect(textOf(await say(chat, 'three'))).toBe('refused,invalid');
    expect(offered()).toEqual(['', 'add', '', '']);
    expect(stage.requests[1].tools[0].risk).toBe('write');
  });

  it('follows the page within a turn', async () => {
    stage.script(
      (request) =>
        [calls(['open_page', { url: 'https://shop.example/cart' }]), calls(['peek'])][resultsIn(request).length] ??
        'ok',
    );
    const chat = await stage.chat(SHOP);
    const remove = chat.tool({ name: 'add', execute: () => {} });
    lend(chat, {
      open_page: () => {
        remove();
        lend(chat, { peek: () => 2 });
      },
    });
    await say(chat, 'go');
    expect(offered()).toEqual(['add,open_page', 'open_page,peek', 'open_page,peek']);
    expect(lastResults().map(({ content }) => content)).toEqual(['Done.', '2']);
  });

  it.each([
    ['answers a card', (chat) => answer(chat, false)],
    ['presses Try again', (chat) => chat.retry().then(() => chat.idle())],
  ])('follows the page on which the customer %s', async (name, act) => {
    stage.script(name === 'answers a card' ? callThenReport(ADD) : () => Promise.reject(new Error('Down')));
    const chat = await stage.chat(SHOP);
    const remove = chat.tool({ name: 'add', execute: () => {} });
    await say(chat, 'add');
    remove();
    lend(chat, { peek: () => 2 });
    stage.script(() => 'ok');
    await act(chat);
    expect(offered().at(-1)).toBe('peek');
  });

  it('follows the page at each Try again of a turn that has made calls, and replays those as they were', async () => {
    const down = () => Promise.reject(new Error('Down'));
    const retry = () => chat.retry().then(() => chat.idle());
    stage.script((request) => (resultsIn(request).length > 0 ? down() : calls(['peek'], ADD)));
    const chat = await stage.chat(SHOP);
    const ran = [];
    const give = (name) => chat.tool({ name, execute: () => void ran.push(name) });
    const leaving = [give('peek'), give('add')];
    await say(chat, 'add');
    await answer(chat);

    for (const remove of leaving) remove();
    const removeOpener = give('open_page');
    await retry();
    expect(offered().at(-1)).toBe('open_page');

    removeOpener();
    give('add');
    stage.script((request) => (resultsIn(request).length > 2 ? 'ok' : calls(['peek'], ['add', { sku: 'b' }])));
    await retry();
    expect(offered().at(-1)).toBe('add');
    expect(textOf(await answer(chat))).toBe('ok');
    expect(lastResults().map(({ outcome }) => outcome)).toEqual(['done', 'done', 'refused', 'done']);
    expect(ran).toEqual(['peek', 'add', 'add']);
  });

  it('opens only pages of the tenant’s origins', async () => {
    const urls = [
      'https://evil.example/',
      'javascript:alert(1)',
      'https://a:b@shop.example/',
      '//evil.example',
      '\\\\evil.example',
      'https://shop.example//evil.example',
      'https://a.help.example/x',
    ];
    stage.script(callThenReport(...urls.map((url) => ['open_page', { url }])));
    const chat = await stage.chat(SHOP);
    const ran = lend(chat, { open_page: () => {} });
    expect(textOf(await say(chat, 'go'))).toBe(`${'refused,'.repeat(6)}done`);
    expect(ran).toEqual([['open_page', { url: urls.at(-1) }]]);
  });

  it.each([
    [
      'refuses',
      () => Promise.reject(Object.assign(new Error('Sold out.'), { name: 'ToolError' })),
      'refused',
      /Sold out/,
    ],
    ['returns too much', () => 'x'.repeat(500_000), 'done', /^.{16000,16010}\n\[Truncated/],
    ['returns what JSON cannot hold', () => 1n, 'done', /cannot be written/],
    ['returns keys that a database minds', () => ({ $set: 1, 'a.b\0': '\ud800' }), 'done', /\$set/],
    ['throws what is no error', () => Promise.reject(null), 'unknown', /failed/],
    ['returns something deep', () => JSON.parse(`${'['.repeat(3000)}${']'.repeat(3000)}`), 'done', /^\[\[/],
  ])('that %s gives the model a result', async (_name, add, outcome, content) => {
    stage.script(callThenReport(ADD));
    const chat = await stage.chat(SHOP);
    lend(chat, { add });
    await say(chat, 'add');
    expect(textOf(await answer(chat))).toBe(outcome);
    expect(lastResults()[0].content).toMatch(content);
  });
});

describe('rules', () => {
  it('guard a page tool, and never learn its result', async () => {
    const rules = [{ name: 'r', tools: ['add'], require: "calls.exists(c, c.tool == 'peek' && c.result != null)" }];
    stage.script(callThenReport(['peek'], ADD));
    const chat = await stage.chat({ ...SHOP, rules });
    const ran = lend(chat);
    expect(textOf(await say(chat, 'in this turn'))).toBe('done,refused');
    stage.script(callThenReport(ADD));
    expect(textOf(await say(chat, 'in a later one'))).toBe('refused');
    expect(ran).toEqual([['peek', {}]]);
  });

  it('and the card have the whole address of a page, however the model wrote it', async () => {
    const rules = [{ name: 'r', tools: ['open_page'], require: "!args.url.startsWith('https://shop.example/admin')" }];
    const urls = ['/admin', 'HTTPS://Shop.Example/a/../admin', 'https://evil.example', '/cart'];
    stage.script(callThenReport(...urls.map((url) => ['open_page', { url }])));
    const page_tools = { ...SHOP.page_tools, open_page: { confirmation: 'confirm' } };
    const chat = await stage.chat({ ...SHOP, page_tools, rules });
    const ran = lend(chat, { open_page: () => {} });
    await say(chat, 'go');
    expect(pendingCard(chat).arguments).toEqual({ url: 'https://shop.example/cart' });
    expect(textOf(await answer(chat))).toBe('refused,refused,refused,done');
    expect(ran).toEqual([['open_page', { url: 'https://shop.example/cart' }]]);
  });

  it.each([
    [
      { rules: [{ name: 'r', tools: ['add'], facts: { cart: { tool: 'peek' } }, require: 'true' }] },
      /cannot be a fact/,
    ],
    [{ page_tools: { ...SHOP.page_tools, add: {} } }, /needs a "description"/],
    [{ page_tools: { ...SHOP.page_tools, ask_for_a_person: { description: 'x' } } }, /its own name/],
    [{ page_tools: { ...SHOP.page_tools, open_page: { pages: { pay: 'https://evil.example' } } } }, /"origins"/],
  ])('and config are checked (%#)', async (more, message) => {
    await expect(stage.tenant({ ...SHOP, ...more })).rejects.toThrow(message);
  });
});

describe('with several tabs', () => {
  it('the one in which the customer last acted runs the call', async () => {
    stage.script(callThenReport(['peek'], ADD));
    const first = await stage.chat(SHOP);
    const second = await anotherTab(first);
    const ran = [lend(first), lend(second)];
    await say(first, 'add');
    await until(second, () => second.messages.at(-1)?.status === 'waiting');
    expect(textOf(await answer(second))).toBe('done,done');
    expect(ran).toEqual([[['peek', {}]], [ADD]]);
  });

  it('a late answer from the tab before does not take the reply back', async () => {
    stage.script((request) => {
      if (request.purpose.kind === 'route') return route('looker', 'buyer');
      const made = { peek: [['peek'], ['peek']], add: [ADD] }[request.tools?.[0]?.name]?.[resultsIn(request).length];
      return made ? calls(made) : 'ok';
    });
    const agents = {
      looker: { description: 'Looks', tools: ['peek'] },
      buyer: { description: 'Buys', tools: ['add'] },
    };
    const first = await stage.chat({ ...SHOP, agents });
    const second = await anotherTab(first);
    const [began, late] = [gate(), gate()];
    const ran = [lend(first, { add() {}, peek: () => began.open() ?? late }), lend(second)];
    await first.send('add');
    await began;
    const card = await until(second, () => partsOf(second, 'card').find(({ kind }) => kind === 'confirm'));
    await second.answer(card.id, { accept: true });
    await until(second, () => partsOf(second, 'activity').some(({ status }) => status === 'done'));
    late.open();
    await second.idle();
    expect(ran).toEqual([[['peek', {}]], [ADD, ['peek', {}]]]);
  });

  it('no other tab, page load or customer can take or answer it, and a message does not dismiss it', async () => {
    stage.script(callThenReport(['peek']));
    const chat = await stage.chat(SHOP);
    const [other, stranger] = [await anotherTab(chat), await stage.server.chat(stage.lastTenant)];
    const [began, finish] = [gate(), gate()];
    lend(chat, {
      peek: () => {
        began.open();
        return finish;
      },
    });
    await chat.send('look');
    await began;
    const { id: cardId, tab } = await pageCard(other);
    const to = { conversationId: chat.conversationId, cardId };
    expect(await other.link.request('page:take', { ...to, tab, load: 'twin' })).toEqual({ granted: false });
    const forged = { ...to, outcome: { status: 'done', json: '"forged"' } };
    await other.link.request('page:answer', { ...forged, page: { tab: 'other', tools: [] } });
    await expect(stranger.link.request('page:answer', { ...forged, page: { tab, tools: [] } })).rejects.toThrow();
    expect(await other.answer(cardId, { accept: true })).toBe('pending');
    stage.script((request) => resultsIn(request)[0]?.content ?? 'next');
    await other.send('meanwhile');
    finish.open('real');
    await chat.idle();
    expect(chat.messages.map(textOf)).toEqual(['look', 'real', 'meanwhile', 'next']);
  });
});

describe('a tab that', () => {
  it.each([
    ['an action with an unknown outcome', ADD, 'unknown', 'outcome_unknown'],
    ['an unopened page with an unknown outcome', ['open_page', { url: '/cart' }], 'unknown', 'outcome_unknown'],
    ['a failed read', ['peek'], 'failed', 'tool_failed'],
  ])('closes before it is asked leaves %s, and no other runs the call', async (_name, call, outcome, code) => {
    const thought = gate();
    stage.script(async (request, stream) => thought.then(() => callThenReport(call)(request, stream)));
    const page_tools = { ...SHOP.page_tools, add: { ...SHOP.page_tools.add, confirmation: 'none' } };
    const chat = await stage.chat({ ...SHOP, ...HASTY, page_tools });
    const other = await anotherTab(chat);
    const ran = [chat, other].map((tab) => lend(tab, { add() {}, peek() {}, open_page() {} }));
    await chat.send('add');
    chat.close();
    thought.open();
    await until(other, () => other.messages[1] && !other.busy);
    expect([textOf(other.messages[1]), partsOf(other.messages[1], 'error')]).toMatchObject([outcome, [{ code }]]);
    expect(ran.flat()).toEqual([]);
  });

  it('takes a call late still has the whole time limit for it', async () => {
    stage.script(callThenReport(['peek']));
    const chat = await stage.chat({ ...SHOP, limits: { tool_timeout_seconds: 300 } });
    lend(chat, { peek: never });
    const request = chat.link.request.bind(chat.link);
    let askedAt = 0;
    chat.link.request = (name, body) => {
      if (name === 'page:take') askedAt = Date.now();
      return request(name, body);
    };
    await chat.send('look');
    const { expiresAt } = await until(chat, () => partsOf(chat, 'card').find(({ takenBy }) => takenBy));
    expect(Date.parse(expiresAt)).toBeGreaterThanOrEqual(askedAt + 300_000);
    await chat.stop();
  });

  it('never answers an action leaves an unknown outcome, and is told to stop', async () => {
    stage.script(callThenReport(ADD));
    const chat = await stage.chat({ ...SHOP, ...HASTY });
    const aborted = gate();
    const ran = lend(chat, { add: (_args, { signal }) => once(signal, 'abort').then(aborted.open) });
    await say(chat, 'add');
    expect(partsOf(await answer(chat), 'error')).toMatchObject([{ code: 'outcome_unknown' }]);
    await aborted;
    expect(ran).toHaveLength(1);
  });

  it('never answers a read fails it, and a retry asks the tab in which it was pressed', async () => {
    stage.script(callThenReport(['peek']));
    const chat = await stage.chat({ ...SHOP, ...HASTY });
    lend(chat, { peek: never });
    expect(partsOf(await say(chat, 'look'), 'error')).toMatchObject([{ code: 'tool_failed', retry: true }]);
    const other = await anotherTab(chat);
    const ran = lend(other);
    await other.retry();
    await other.idle();
    expect([textOf(other.messages.at(-1)), ran.length]).toEqual(['done', 1]);
  });

  it('is reading can be stopped', async () => {
    stage.script(callThenReport(['peek']));
    const chat = await stage.chat(SHOP);
    const [began, aborted] = [gate(), gate()];
    lend(chat, {
      peek: (_args, { signal }) => {
        began.open();
        return once(signal, 'abort').then(aborted.open);
      },
    });
    await chat.send('look');
    await began;
    await chat.stop();
    await aborted;
    await chat.idle();
    expect(chat.messages.at(-1).status).toBe('stopped');
  });

  it('loses its connection in mid-call runs it once, and its result counts, even after Stop', async () => {
    stage.script(callThenReport(ADD));
    const chat = await stage.chat(SHOP);
    const ran = lend(chat, {
      add: () => {
        chat.link.socket.io.engine.close();
        return chat.stop();
      },
    });
    await say(chat, 'add');
    const reply = await answer(chat);
    expect([reply.status, partsOf(reply, 'activity')[0].status, ran.length]).toEqual(['stopped', 'done', 1]);
  });
});
