import { createFoyer } from 'foyer-chat';
import { pino } from 'pino';
import { io } from 'socket.io-client';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { Collections } from '../../../server/platform/database/collections.js';
import { Counters } from '../../../server/tenants/limits/counters.js';
import { DailyBudgets } from '../../../server/tenants/limits/daily-budgets.js';
import { ClientAddresses } from '../../../server/transport/client-address.js';
import { ADMIN_PATH } from '../../../shared/admin/operations.js';
import { textOf } from '../../../shared/messages.js';
import { testDb } from '../../support/database.js';
import { partsOf, say, startFoyer, type TestFoyer } from '../../support/foyer.js';
import { gate, type Stage, startStage } from '../../support/stage.js';

const billed = { calls: 0, texts: 0 };
const costly = {
  async generate(model) {
    billed.calls++;
    if (billed.hang) return billed.hang();
    await new Promise((resolve) => setImmediate(resolve));
    const usage = model === 'silent' ? { input: 0, output: 0 } : { input: 400, output: 50 };
    return { model, text: 'costly', calls: [], stop: 'end', usage };
  },
  async embed(_model, texts) {
    billed.texts += texts.length;
    return texts.map(() => [1, 0]);
  },
};

let stage: Stage;
beforeAll(async () => {
  stage = await startStage({ trustProxy: 1 });
  await stage.restart({ providers: { ...stage.server.options.providers, costly } });
  stage.script(() => 'ok');
});
afterAll(() => stage.server.close());

// Limits count by the minute and the day, so each test starts at the top of one.
beforeEach(
  () => void vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true, now: new Date().setUTCHours(36, 0, 0, 0) }),
);
afterEach(() => void vi.useRealTimers());

const limited = (limits, rest = {}) => ({ agents: { shop: { description: 'Shop' } }, limits, ...rest });
const verdict = (sending: Promise<void>) =>
  sending.then(
    () => 'ok',
    ({ code }) => code,
  );

const sendFrom = async (url, tenant, forwarded) => {
  const socket = io(url, {
    auth: { tenant },
    extraHeaders: { 'x-forwarded-for': forwarded },
    transports: ['websocket'],
    forceNew: true,
  });
  onTestFinished(() => void socket.close());
  const { conversationId } = (await socket.emitWithAck('conversation:open', {})).result;
  return (await socket.emitWithAck('message:send', { conversationId, id: 'a', text: 'hi' })).error?.code ?? 'ok';
};

describe('messages', () => {
  it('are limited for each customer, a resend is free, and the limit ends with the minute', async () => {
    const chat = await stage.chat(limited({ messages_per_minute_per_user: 2 }));
    const sent = [];
    for (const id of ['a', 'a', 'b', 'b', 'c']) sent.push(await verdict(chat.send('hi', { id })));
    expect(sent).toEqual(['ok', 'ok', 'ok', 'ok', 'rate_limited']);
    expect(await verdict((await stage.server.chat(stage.lastTenant)).send('hi'))).toBe('ok');
    await chat.idle();
    vi.setSystemTime(Date.now() + 60_000);
    await chat.resend('c');
  });

  it('are limited for a tenant, and its flood costs another tenant nothing', async () => {
    const quiet = await stage.chat(limited({ messages_per_minute: 3 }));
    const flooded = await stage.tenant(limited({ messages_per_minute: 3 }));
    const crowd = await Promise.all(Array.from({ length: 5 }, () => stage.server.chat(flooded)));
    const sent = await Promise.all(crowd.map((chat) => verdict(chat.send('hi'))));
    expect(sent.filter((code) => code === 'ok')).toHaveLength(3);
    expect(textOf(await say(quiet, 'hi'))).toBe('ok');
  });

  it('are limited for the address that the trusted proxy saw, whatever the client claims', async () => {
    const tenant = await stage.tenant(limited({ messages_per_minute_per_address: 1 }));
    const from = (forwarded) => sendFrom(stage.server.url, tenant, forwarded);
    expect([await from('192.0.2.1'), await from('192.0.2.9, 192.0.2.1'), await from('192.0.2.2')]).toEqual([
      'ok',
      'rate_limited',
      'ok',
    ]);
  });

  it('are counted across processes', async () => {
    const second = await createFoyer(stage.server.options);
    onTestFinished(() => second.close());
    const { url } = await second.listen({ port: 0, host: '127.0.0.1' });
    // A message that a guardrail blocks counts too, and costs no turn.
    const guardrails = { input: [{ type: 'max_length', config: { max_characters: 1 } }] };
    const here = await stage.chat(limited({ messages_per_minute_per_user: 40 }, { guardrails }), { user: { id: 'u' } });
    const there = await stage.server.chat(stage.lastTenant, { url, user: { id: 'u' } });
    for (let count = 0; count < 40; count++) expect(await verdict(here.send('hi'))).toBe('blocked');
    let tries = 0;
    const tryThere = () => ++tries && verdict(there.send('hi'));
    await expect.poll(tryThere, { timeout: 30_000, interval: 500 }).toBe('rate_limited');
    expect(tries).toBeLessThan(30);
  });
});

it.each([
  [{ peer: '192.0.2.1', forwarded: '192.0.2.7' }, 0, '192.0.2.1'],
  [{ peer: '192.0.2.1', forwarded: '192.0.2.7' }, undefined, '192.0.2.1'],
  [{ peer: '172.17.0.1', forwarded: '192.0.2.9, 192.0.2.7' }, undefined, '192.0.2.7'],
  [{ peer: '172.17.0.1' }, undefined, '172.17.0.1'],
  [{ peer: '::ffff:192.0.2.1' }, 0, '192.0.2.1'],
  [{ peer: '127.0.0.1', forwarded: '192.0.2.7' }, 0, undefined],
  [{ peer: '10.0.0.1', forwarded: '1.1.1.1, 192.0.2.7:5000, 10.0.0.2' }, 2, '192.0.2.7'],
  [{ peer: '2001:db8:1:2:3:4:5:6' }, 0, '2001:db8:1:2'],
])('counts %o behind %s proxies as %s', ({ peer, forwarded }, proxies, address) => {
  const addresses = new ClientAddresses(proxies, { warn() {} });
  expect(addresses.ofCustomer({ peer, headers: { 'x-forwarded-for': forwarded } }).address).toBe(address);
});

it.each([{ 'x-real-ip': '192.0.2.7' }, { forwarded: 'for="192.0.2.7:5000";proto=https' }])(
  'reads %o whether or not its proxy is declared',
  (headers) => {
    for (const proxies of [undefined, 1])
      expect(new ClientAddresses(proxies, { warn() {} }).ofCustomer({ peer: '10.0.0.1', headers }).address).toBe(
        '192.0.2.7',
      );
  },
);

it('notices a proxy that passes on no address', () => {
  const addresses = new ClientAddresses(undefined, { warn() {} });
  addresses.ofCustomer({ peer: '10.0.0.1', headers: { 'x-forwarded-proto': 'https' } });
  expect(addresses.notice).toContain('trustProxy');
});

it('refuses a message while a tenant is at its cap of concurrent turns', async () => {
  const finish = gate();
  stage.script(() => finish.then(() => 'ok'));
  const first = await stage.chat(limited({ max_concurrent_turns: 1 }));
  const second = await stage.server.chat(stage.lastTenant);
  await first.send('hi');
  expect(await verdict(second.send('hi', { id: 'a' }))).toBe('rate_limited');
  finish.open();
  await first.idle();
  await second.resend('a');
});

it('holds the cap of concurrent turns against messages that come all at once', async () => {
  const finish = gate();
  stage.script(() => finish.then(() => 'ok'));
  const tenant = await stage.tenant(limited({ max_concurrent_turns: 3 }));
  const crowd = await Promise.all(Array.from({ length: 6 }, () => stage.server.chat(tenant)));
  const verdicts = await Promise.all(crowd.map((chat) => verdict(chat.send('hi'))));
  finish.open();
  expect(verdicts.filter((code) => code === 'rate_limited')).toHaveLength(3);
});

describe("a day's tokens", () => {
  const budget = (llm = {}) => limited({ tokens_per_day: 1000 }, { defaults: { llm: { model: 'costly/x', ...llm } } });

  it('warn before the cap, refuse politely after it, and are remembered across a restart', async () => {
    const levels = [];
    const exceeded = gate();
    const chat = await stage.chat(budget());
    stage.server.foyer.on('budget', ({ level, used }) => levels.push([level, used]) === 2 && exceeded.open());
    for (let count = 0; count < 3; count++) expect(textOf(await say(chat, 'hi'))).toBe('costly');
    await exceeded;
    expect(levels).toEqual([
      ['warning', 900],
      ['exceeded', 1350],
    ]);
    await stage.restart();
    expect(partsOf(await say(chat, 'hi'), 'error')).toMatchObject([{ code: 'budget_exceeded', retry: false }]);
    vi.setSystemTime(Date.now() + 24 * 60 * 60 * 1000);
    expect(textOf(await say(chat, 'hi'))).toBe('costly');
  });

  it.each([
    ['a paid one', 'costly/y', [], 'budget_exceeded'],
    ["Ollama's cloud", 'ollama/gpt-oss:120b-cloud', [], 'budget_exceeded'],
    ['one that is listed as free', 'scripted/own', ['scripted/own'], undefined],
    ['the keyword model', 'offline/keywords', [], undefined],
  ])('give way to a fallback only if it costs nothing: %s', async (_name, fallback_model, free_models, code) => {
    stage.script(() => 'free');
    const config = budget({ fallback_model });
    const chat = await stage.chat({ ...config, limits: { tokens_per_day: 100, free_models } });
    billed.calls = 0;
    await say(chat, 'hi');
    const reply = await say(chat, 'hi');
    expect([billed.calls, partsOf(reply, 'error')[0]?.code, textOf(reply) !== '']).toEqual([1, code, !code]);
  });

  it('hold against messages that come all at once', async () => {
    const tenant = await stage.tenant(budget());
    const crowd = await Promise.all(Array.from({ length: 6 }, () => stage.server.chat(tenant)));
    billed.calls = 0;
    const replies = await Promise.all(crowd.map((chat) => say(chat, 'hi')));
    expect([billed.calls, replies.filter((reply) => textOf(reply) === 'costly').length]).toEqual([3, 3]);
  });

  it('are not held back by a call that was stopped and never returns', async () => {
    const chat = await stage.chat(budget());
    const asked = gate();
    billed.hang = () => asked.open() ?? gate();
    await chat.send('hi');
    await asked;
    billed.hang = undefined;
    await chat.stop();
    expect(textOf(await say(chat, 'hi'))).toBe('costly');
  });

  it('are read again by a process that has been quiet while another spent them', async () => {
    const { db, close } = await testDb();
    onTestFinished(close);
    const [quiet, busy] = [new Counters(new Collections(db)), new Counters(new Collections(db))];
    const ofTenant = { tenant: 't', of: 'embedding', limits: { tokens_per_day: 100 } };
    const reserve = (counters) => new DailyBudgets(counters, {}).reserve(ofTenant, 1, new AbortController().signal);
    (await reserve(quiet))(1);
    vi.setSystemTime(Date.now() + 60_000);
    (await reserve(busy))(100);
    await Promise.all([busy.flush(), quiet.flush()]);
    expect(await reserve(quiet)).toBeUndefined();
  });

  it('are stored by a process that is alone, whose counts by the minute wait until it is not', async () => {
    const { db, close } = await testDb();
    onTestFinished(close);
    const [first, second] = [new Counters(new Collections(db)), new Counters(new Collections(db))];
    const ends = { minute: Date.now() + 60_000, day: Date.now() + 3_600_000 };
    const add = (counters, amount) => Object.entries(ends).map(([key, until]) => counters.add(key, amount, until));
    add(first, 5);
    add(second, 0);
    await first.flush({ isAlone: true });
    await second.flush();
    expect(add(second, 0)).toEqual([0, 5]);
    await first.flush();
    await second.flush();
    expect(add(second, 0)).toEqual([5, 5]);

    const restarted = new Counters(new Collections(db));
    add(restarted, 1);
    await restarted.flush({ isAlone: true });
    expect(add(restarted, 0)).toEqual([6, 6]);
  });

  it('are estimated for a provider that reports none', async () => {
    const chat = await stage.chat(budget({ model: 'costly/silent' }));
    await say(chat, 'word '.repeat(800));
    expect(partsOf(await say(chat, 'hi'), 'error')).toMatchObject([{ code: 'budget_exceeded' }]);
  });

  it('bound embedding too, apart from the chat, and search goes on by keywords', async () => {
    const config = budget();
    const chat = await stage.chat({
      ...config,
      defaults: { ...config.defaults, rag: { embedding_model: 'costly/e' } },
    });
    const { knowledge } = stage.server.foyer.tenant(stage.lastTenant);
    await knowledge.put('help', { id: 'long', title: 'Long', text: 'Parcels go by road. '.repeat(300) });
    const before = billed.texts;
    await knowledge.put('help', { id: 'returns', title: 'Returns', text: 'Returns are free.' });
    expect(JSON.stringify(await knowledge.search('help', 'returns'))).toContain('Returns are free.');
    expect([before > 0, billed.texts, textOf(await say(chat, 'hi'))]).toEqual([true, before, 'costly']);
  });
});

describe('a guardrail', () => {
  it.each([
    ['passes', true],
    ['blocks', false],
  ])('that %s runs no more often than the limit allows', async (name, verdictGiven) => {
    let runs = 0;
    stage.server.foyer.register({ guardrails: { [name]: () => ++runs > 0 && verdictGiven } });
    const chat = await stage.chat(
      limited({ messages_per_minute_per_user: 5 }, { guardrails: { input: [{ type: name }] } }),
    );
    for (const id of [0, 0, ...Array(7).keys()]) await verdict(chat.send('hi', { id: `m${id}` }));
    expect(runs).toBe(5);
    expect(chat.messages.filter(({ role, seq }) => role === 'user' && seq > 0)).toHaveLength(verdictGiven ? 5 : 0);
  });
});

describe('behind a proxy that nobody declared', () => {
  const adminKey = 'an admin key that is long enough for a test';
  const logged = [];
  let server: TestFoyer;
  beforeAll(async () => {
    server = await startFoyer({ adminKey, logger: pino({ level: 'warn' }, { write: (line) => logged.push(line) }) });
  });
  afterAll(() => server.close());
  const session = (key, headers = {}) =>
    fetch(`${server.url}${ADMIN_PATH}/session`, { headers: { authorization: `Bearer ${key}`, ...headers } });

  it('one visitor does not lock out the rest, and the log and the console name the setting', async () => {
    expect(await (await session(adminKey)).json()).toEqual({ scope: 'admin' });
    const tenant = await server.tenant({ limits: { messages_per_minute_per_address: 2 } });
    const sent = [];
    for (const from of ['192.0.2.1', '192.0.2.1', '192.0.2.1', '192.0.2.7, 192.0.2.1', '192.0.2.2'])
      sent.push(await sendFrom(server.url, tenant, from));
    expect(sent).toEqual(['ok', 'ok', 'rate_limited', 'rate_limited', 'ok']);
    expect(logged.filter((line) => line.includes('trustProxy'))).toHaveLength(1);
    expect((await (await session(adminKey)).json()).notice).toContain('trustProxy');
  });

  it('nor do they behind a second proxy, whoever they say they are', async () => {
    const tenant = await server.tenant({ limits: { messages_per_minute_per_address: 4 } });
    const sent = [];
    for (const from of [1, 1, 1, 2])
      sent.push(await sendFrom(server.url, tenant, `203.0.113.${sent.length}, 192.0.2.${from}, 198.51.100.1`));
    expect(sent).toEqual(['ok', 'ok', 'rate_limited', 'ok']);
  });

  it('wrong keys from one visitor leave the console open, and a forged header buys no more guesses', async () => {
    const from = async (last, key = 'wrong') => (await session(key, { 'x-forwarded-for': `192.0.2.${last}` })).status;
    const statuses = [];
    for (let count = 0; count < 12; count++) statuses.push(await from(1));
    expect(await from(2, adminKey)).toBe(200);
    for (let count = 0; count < 12; count++) statuses.push(await from(10 + count));
    expect(statuses.filter((status) => status === 401)).toHaveLength(10);
  });
});
