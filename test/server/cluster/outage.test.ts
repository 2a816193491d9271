import { setImmediate as lap, setTimeout as sleep } from 'node:timers/promises';
import { io } from 'socket.io-client';
import { expect, it, onTestFinished } from 'vitest';
import { textOf } from '../../../shared/messages.js';
import { proxyDatabase } from '../../chaos/tcp-proxy.js';
import { testMongoUri } from '../../support/database.js';
import { partsOf, pendingCard, say, until } from '../../support/foyer.js';
import { calls, callThenReport, gate, resultsIn, route, startStage } from '../../support/stage.js';
import { ONE_AGENT, puppet, showing, startPair } from './pair.js';

const LEASE_SECONDS = 6;

it('fails clearly while MongoDB is down, and then recovers by itself with nothing lost', {
  timeout: 120_000,
}, async () => {
  const database = await proxyDatabase(
    testMongoUri().replace('serverSelectionTimeoutMS=60000', 'serverSelectionTimeoutMS=3000'),
  );
  const pair = await startPair({ mongoUri: database.uri, leaseSeconds: LEASE_SECONDS });
  onTestFinished(() => pair.close().finally(database.close));
  const { stage, other } = pair;
  const status = async (path: string) => (await fetch(other.url + path)).status;
  const [sent, done] = [gate(), gate()];
  stage.script(callThenReport(['pay', { amount: 1 }]));
  const payer = await stage.chat([pair.tool('pay', { run: () => Promise.all([sent.open(), done]) })]);
  await say(payer, 'pay');
  await Promise.all([sent, payer.answer(pendingCard(payer).id, { accept: true })]);
  const tenant = await stage.server.tenant({ defaults: { llm: { model: 'scripted/any' } }, ...ONE_AGENT });
  const here = await stage.server.chat(tenant);
  const there = await other.chat(tenant, { token: here.token });
  const raw = io(other.url, { auth: { tenant, token: here.token }, transports: ['websocket'], forceNew: true });
  onTestFinished(() => void raw.close());
  await raw.emitWithAck('conversation:open', {});

  database.down();
  const lapsed = sleep(LEASE_SECONDS * 1000);
  const [refusal, newcomer, ready, alive] = await Promise.all([
    here.send('hello', { id: 'one' }).catch((error) => error),
    other.chat(tenant).catch((error) => error),
    status('/readyz'),
    status('/healthz'),
  ]);
  expect([refusal.code, newcomer.code, ready, alive]).toEqual([
    'database_unavailable',
    'database_unavailable',
    503,
    200,
  ]);
  expect(here.messages).toMatchObject([{ status: 'unsent' }]);
  await lapsed;
  database.up();

  // The payment's owner is alive, so it keeps the turn although its lease ran out in the outage.
  await expect.poll(() => status('/readyz'), { timeout: 30_000 }).toBe(200);
  await expect.poll(async () => (await fetch(`${stage.server.url}/readyz`)).status, { timeout: 30_000 }).toBe(200);
  await sleep(1500);
  done.open();
  await payer.idle();
  expect([textOf(payer.messages[1]), stage.ran.length]).toEqual(['done', 1]);

  // A shorter outage, like an election, is one that the driver waits out.
  database.down();
  await sleep(1500);
  database.up();
  await expect.poll(() => status('/readyz'), { timeout: 30_000 }).toBe(200);

  const called = puppet(stage);
  const deltas: string[] = [];
  raw.on('delta', ({ text }) => deltas.push(text));
  await here.resend('one');
  const model = await called;
  model.write('One');
  await showing('One', there);
  for (const [text, whole] of [
    [', two', 'One, two'],
    [', three', 'One, two, three'],
  ]) {
    model.write(text);
    await showing(whole, there);
  }
  model.end();
  await there.idle();
  expect(there.messages.map(textOf)).toEqual(['hello', 'One, two, three']);
  // A change stream that was both resumed and replaced would bring everything twice.
  expect(deltas).toEqual([...new Set(deltas)]);
});

it('runs an action whose answer is being written just as its turn parks', async () => {
  const database = await proxyDatabase(testMongoUri());
  const stage = await startStage({ mongoUri: database.uri });
  onTestFinished(() => stage.server.close().finally(database.close));
  const [slow, release] = [gate<string>(), gate()];
  stage.script((request) => {
    const { kind, agent } = request.purpose;
    if (kind === 'route') return route('shop', 'slow');
    if (agent === 'shop' && resultsIn(request).length === 0) return calls(['pay', { amount: 1 }]);
    return agent === 'slow' ? slow : 'done';
  });
  const tools = [stage.tool('pay')];
  const chat = await stage.chat({ agents: { shop: { description: 'Shop', tools }, slow: { description: 'Slow' } } });
  await chat.send('pay');
  await until(chat, () => partsOf(chat, 'card').length);
  const held = database.hold('card_answered', release);
  const answered = chat.answer(pendingCard(chat).id, { accept: true });
  await held;
  slow.open('at last');
  for (let count = 0; count < 50; count++) await lap();
  release.open();
  await answered;
  await chat.idle();
  expect(stage.ran).toHaveLength(1);
});
