import { createFoyer } from 'foyer-chat';
import { io } from 'socket.io-client';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { clientAddress } from '../../../server/transport/client-address.js';
import { textOf } from '../../../shared/messages.js';
import { partsOf, say } from '../../support/foyer.js';
import { gate, type Stage, startStage } from '../../support/stage.js';

const costly = {
  generate: async (model) => ({ model, text: 'costly', calls: [], stop: 'end', usage: { input: 400, output: 50 } }),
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
    const crowd = await Promise.all(Array.from({ length: 8 }, () => stage.server.chat(flooded)));
    const sent = await Promise.all(crowd.map((chat) => verdict(chat.send('hi'))));
    expect(sent.filter((code) => code === 'ok')).toHaveLength(3);
    expect(textOf(await say(quiet, 'hi'))).toBe('ok');
  });

  it('are limited for the address that the trusted proxy saw, whatever the client claims', async () => {
    const tenant = await stage.tenant(limited({ messages_per_minute_per_address: 1 }));
    const sendFrom = async (forwarded: string) => {
      const socket = io(stage.server.url, {
        auth: { tenant },
        extraHeaders: { 'x-forwarded-for': forwarded },
        transports: ['websocket'],
        forceNew: true,
      });
      onTestFinished(() => void socket.close());
      const { conversationId } = (await socket.emitWithAck('conversation:open', {})).result;
      return (await socket.emitWithAck('message:send', { conversationId, id: 'a', text: 'hi' })).error?.code ?? 'ok';
    };
    expect([await sendFrom('192.0.2.1'), await sendFrom('192.0.2.9, 192.0.2.1'), await sendFrom('192.0.2.2')]).toEqual([
      'ok',
      'rate_limited',
      'ok',
    ]);
  });

  it('are counted across processes', async () => {
    const second = await createFoyer(stage.server.options);
    onTestFinished(() => second.close());
    const { url } = await second.listen({ port: 0, host: '127.0.0.1' });
    const here = await stage.chat(limited({ messages_per_minute_per_user: 100 }), { user: { id: 'u' } });
    const there = await stage.server.chat(stage.lastTenant, { url, user: { id: 'u' } });
    for (let count = 0; count < 40; count++) await say(here, 'hi');
    await stage.server.foyer.tenants.patch(stage.lastTenant, { limits: { messages_per_minute_per_user: 40 } });
    let passed = 0;
    await vi.waitFor(
      async () => expect(await verdict(there.send('hi').then(() => void passed++))).toBe('rate_limited'),
      { timeout: 30_000, interval: 500 },
    );
    expect(passed).toBeLessThan(30);
  });
});

it.each([
  [{ peer: '192.0.2.1', forwarded: '192.0.2.7' }, 0, '192.0.2.1'],
  [{ peer: '::ffff:192.0.2.1' }, 0, '192.0.2.1'],
  [{ peer: '127.0.0.1', forwarded: '192.0.2.7' }, 0, undefined],
  [{ peer: '10.0.0.1', forwarded: '1.1.1.1, 192.0.2.7:5000, 10.0.0.2' }, 2, '192.0.2.7'],
  [{ peer: '2001:db8:1:2:3:4:5:6' }, 0, '2001:db8:1:2'],
])('counts %o behind %i proxies as %s', ({ peer, forwarded }, proxies, address) => {
  expect(clientAddress({ peer, headers: { 'x-forwarded-for': forwarded } }, proxies)).toBe(address);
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
  const crowd = await Promise.all(Array.from({ length: 12 }, () => stage.server.chat(tenant)));
  const verdicts = await Promise.all(crowd.map((chat) => verdict(chat.send('hi'))));
  finish.open();
  expect(verdicts.filter((code) => code === 'rate_limited')).toHaveLength(9);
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

  it('give way to the fallback model', async () => {
    stage.script(() => 'cheap');
    const chat = await stage.chat(budget({ fallback_model: 'scripted/cheap' }));
    const replies = [];
    for (let count = 0; count < 4; count++) replies.push(textOf(await say(chat, 'hi')));
    expect(replies).toEqual(['costly', 'costly', 'costly', 'cheap']);
  });
});
