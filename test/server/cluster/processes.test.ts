import { MongoClient } from 'mongodb';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { textOf } from '../../../shared/messages.js';
import { startTcpProxy } from '../../chaos/tcp-proxy.js';
import { answer, partsOf, pendingCard, say, until } from '../../support/foyer.js';
import { startMcpShop } from '../../support/mcp-shop.js';
import { calls, callThenReport, gate, resultsIn, route, textIn } from '../../support/stage.js';
import { ONE_AGENT, type Pair, puppet, showing, startPair } from './pair.js';

let pair: Pair;
let mongo: MongoClient;
beforeAll(async () => {
  pair = await startPair();
  mongo = new MongoClient(pair.stage.server.options.mongoUri);
});
afterAll(() => Promise.all([pair.close(), mongo.close()]));

async function noticesAbout({ conversationId }) {
  const filter = { 'data.packet': { $regex: conversationId } };
  const found = await mongo.db().collection('socket_notices').find(filter).toArray();
  return found.map(({ data }) => JSON.parse(data.packet[1]).type);
}

describe('tabs on two processes', () => {
  it('see the same stream, whether they came before it or in its middle', async () => {
    const called = puppet(pair.stage);
    const here = await pair.stage.chat(ONE_AGENT);
    const there = await pair.tabOf(here);
    await here.send('hello');
    const model = await called;
    model.write('One');
    await showing('One', here, there);
    const late = await pair.tabOf(here);
    await showing('One', late);
    model.write(', two');
    await showing('One, two', here, there, late);
    model.end();
    await Promise.all([here, there, late].map((tab) => tab.idle()));
    expect(there.messages).toEqual(here.messages);
    expect(late.messages).toEqual(here.messages);
    expect(await noticesAbout(here)).toContain('delta');
  });

  it('give the model the whole history, whichever process ran the turns before', async () => {
    pair.stage.script(({ purpose }) => `re ${purpose.query}`);
    const here = await pair.stage.chat(ONE_AGENT);
    const there = await pair.tabOf(here);
    const texts = [];
    for (const [at, tab] of [here, here, there, here, there, there, here].entries()) {
      await say(tab, `q${at}`);
      expect(textIn(pair.stage.requests.at(-1)).match(/^(re )?q\d$/gm)).toEqual([...texts, `q${at}`]);
      texts.push(`q${at}`, `re q${at}`);
    }
  });

  it('keep the text so far while they catch up on another change', async () => {
    const called = puppet(pair.stage);
    const here = await pair.stage.chat(ONE_AGENT);
    const there = await pair.tabOf(here);
    await here.send('hello');
    (await called).write('So far');
    await showing('So far', there);
    const seen = new Set();
    there.on('change', () => seen.add(textOf(there.messages[1])));
    await here.send('and another thing');
    await until(there, () => there.messages.length === 3);
    expect([...seen]).toEqual(['So far']);
    pair.stage.script(() => 'ok');
    (await called).end();
    await here.idle();
  });

  it('cost the adapter no text when every viewer is on the process that writes', async () => {
    const called = puppet(pair.stage);
    const here = await pair.stage.chat(ONE_AGENT);
    const beside = await pair.tabOf(here, pair.stage.server);
    await here.send('hello');
    const model = await called;
    model.write('One');
    await showing('One', here, beside);
    model.write(', two');
    await showing('One, two', here, beside);
    model.end();
    await here.idle();
    await expect.poll(async () => (await noticesAbout(here)).length, { timeout: 30_000 }).toBeGreaterThan(1);
    expect(new Set(await noticesAbout(here))).toEqual(new Set(['changed']));
  });

  it('both leave a conversation that one deletes', async () => {
    pair.stage.script(() => 'ok');
    const here = await pair.stage.chat(ONE_AGENT);
    await say(here, 'hello');
    const there = await pair.tabOf(here);
    expect(there.messages).toHaveLength(2);
    await here.deleteConversation(here.conversationId);
    await until(there, () => there.messages.length === 0);
  });
});

describe('a turn on another process', () => {
  it('is stopped from here', async () => {
    const called = puppet(pair.stage);
    const runner = await pair.stage.chat(ONE_AGENT);
    await runner.send('hello');
    const model = await called;
    model.write('Half');
    const tab = await pair.tabOf(runner);
    await tab.stop();
    await tab.idle();
    expect(model.signal.aborted).toBe(true);
    expect([tab.messages[1].status, textOf(tab.messages[1])]).toEqual(['stopped', 'Half']);
  });

  it('is not stopped by a Stop that was meant for the turn before', async () => {
    const first = puppet(pair.stage);
    const runner = await pair.stage.chat(ONE_AGENT);
    await runner.send('one');
    await runner.send('two');
    const { write, end } = await first;
    write('First');
    const door = await startTcpProxy([Number(new URL(pair.other.url).port)]);
    onTestFinished(door.close);
    const tab = await pair.other.chat(pair.stage.lastTenant, {
      url: `http://127.0.0.1:${door.port}`,
      token: runner.token,
    });
    door.down();
    const stopped = tab.stop();
    const second = puppet(pair.stage);
    end();
    const model = await second;
    door.up();
    await stopped;
    model.write('Whole');
    model.end();
    await tab.idle();
    expect([tab.messages[3].status, textOf(tab.messages[3])]).toEqual(['done', 'Whole']);
  });

  it('takes an answer from here while its other agent is still at work', async () => {
    const [paid, slow] = [gate(), gate<string>()];
    pair.stage.script((request) => {
      const { kind, agent } = request.purpose;
      if (kind === 'route') return route('shop', 'slow');
      if (agent === 'shop' && resultsIn(request).length === 0) return calls(['pay', { amount: 1 }]);
      return agent === 'slow' ? slow : 'done';
    });
    const tools = [pair.tool('pay', { run: () => paid.open() })];
    const runner = await pair.stage.chat({
      agents: { shop: { description: 'Shop', tools }, slow: { description: 'Slow' } },
    });
    const tab = await pair.tabOf(runner);
    await runner.send('pay');
    await until(tab, () => partsOf(tab, 'card').length);
    await tab.answer(pendingCard(tab).id, { accept: true });
    await paid;
    slow.open('at last');
    await tab.idle();
    expect([pair.stage.ran.length, tab.messages[1].status]).toEqual([1, 'done']);
  });

  it('runs a card once when both processes get an answer at the same moment', async () => {
    pair.stage.script(callThenReport(['pay', { amount: 1 }]));
    const here = await pair.stage.chat([pair.tool('pay')]);
    await say(here, 'pay');
    const there = await pair.tabOf(here);
    const replies = await Promise.all([answer(here), answer(there)]);
    expect(replies.map(textOf)).toEqual(['done', 'done']);
    expect(pair.stage.ran).toHaveLength(1);
  });
});

describe('what is decided on one process', () => {
  it('holds for the next turn on the other: a config', async () => {
    pair.stage.script(({ system }) => (system.includes('Be brief.') ? 'new' : 'old'));
    const there = await pair.other.chat(await pair.stage.tenant(ONE_AGENT));
    expect(textOf(await say(there, 'hello'))).toBe('old');
    await pair.stage.server.foyer.tenants.patch(pair.stage.lastTenant, { agents: { shop: { prompt: 'Be brief.' } } });
    expect(textOf(await say(there, 'hello'))).toBe('new');
  });

  it('holds for the next turn on the other: an approval; and for a waiting card: a revocation', async () => {
    const shop = await startMcpShop();
    onTestFinished(shop.close);
    pair.stage.script((request) => {
      const { kind, agents } = request.purpose;
      if (kind === 'route') return route(agents.at(-1).name);
      const book = request.tools?.find(({ name }) => name.endsWith('book'));
      return book ? callThenReport([book.name, { item: 'a' }])(request) : 'no tool';
    });
    const there = await pair.other.chat(await pair.stage.tenant(ONE_AGENT));
    const { contracts } = pair.stage.server.foyer.tenant(pair.stage.lastTenant);
    const { id } = await contracts.submit({ protocol: 'mcp_remote', agent_id: 'remote', url: shop.url });
    expect(textOf(await say(there, 'book'))).toBe('no tool');
    await contracts.approve(id, { install: 'automatic' });
    await say(there, 'book');
    expect(textOf(await answer(there))).toBe('done');
    await say(there, 'book');
    await contracts.revoke(id);
    expect(textOf(await answer(there))).toBe('refused');
    expect(textOf(await say(there, 'book'))).toBe('no tool');
    expect(shop.received).toHaveLength(1);
  });
});

it("serves one tenant on both processes while another's flood fills its every turn", async () => {
  const [jam, servers] = [gate<string>(), [pair.stage.server, pair.other]];
  pair.stage.script((request) =>
    request.purpose.query === 'flood' ? jam : callThenReport(['pay', { amount: 1 }])(request),
  );
  const flooded = await pair.stage.tenant({ ...ONE_AGENT, limits: { max_concurrent_turns: 3 } });
  const crowd = await Promise.all(Array.from({ length: 8 }, (_, n) => servers[n % 2].chat(flooded)));
  const quiet = await pair.stage.tenant([pair.tool('pay')]);
  const refusals = new Set();
  let flooding = true;
  onTestFinished(() => {
    flooding = false;
  });
  const floods = crowd.map(async (chat) => {
    while (flooding && chat.connection !== 'closed')
      await chat.send('flood', { id: 'one' }).catch(({ code }) => refusals.add(code));
  });
  await expect.poll(() => refusals, { timeout: 30_000 }).toContain('rate_limited');
  for (const server of servers) {
    const chat = await server.chat(quiet);
    await say(chat, 'pay');
    expect(textOf(await answer(chat))).toBe('done');
  }
  flooding = false;
  jam.open('at last');
  await Promise.all(floods);
});
