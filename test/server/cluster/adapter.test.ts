import { MongoClient } from 'mongodb';
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { say, until } from '../../support/foyer.js';
import { startStage } from '../../support/stage.js';
import { ONE_AGENT, type Pair, puppet, showing, startPair, wire } from './pair.js';

const between = wire();
let pair: Pair;
beforeAll(async () => {
  pair = await startPair({ adapter: between.adapter, leaseSeconds: 8 });
});
beforeEach(() => {
  between.loses = false;
});
afterAll(() => pair.close());

it("carries a stream over the admin's adapter, and none of it over MongoDB", async () => {
  const called = puppet(pair.stage);
  const here = await pair.stage.chat(ONE_AGENT);
  const there = await pair.tabOf(here);
  await here.send('hello');
  const model = await called;
  model.write('One');
  await showing('One', there);
  model.write(', two');
  await showing('One, two', there);
  model.end();
  await there.idle();
  expect(between.carried.map(({ type }) => type)).toContain('delta');
  const mongo = new MongoClient(pair.stage.server.options.mongoUri);
  onTestFinished(() => mongo.close());
  expect(await mongo.db().collection('socket_notices').countDocuments()).toBe(0);
});

it('tells nothing while it is alone, and starts again when another process says hello', async () => {
  const lone = wire();
  const stage = await startStage({ adapter: lone.adapter });
  onTestFinished(() => stage.server.close());
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 60_000, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  const chat = await stage.chat(ONE_AGENT);
  const told = () => new Set(lone.carried.map(({ type }) => type));
  await say(chat, 'hello');
  expect(told()).toEqual(new Set(['hello']));
  const second = await startStage(stage.server.options);
  onTestFinished(() => second.server.close());
  await say(chat, 'hello');
  expect(told()).toContain('changed');
});

describe('when every notice is lost', () => {
  it('Stop still reaches the turn, even if a tab beside that turn has read it first', async () => {
    const called = puppet(pair.stage);
    const here = await pair.stage.chat(ONE_AGENT);
    await here.send('hello');
    const model = await called;
    const there = await pair.tabOf(here);
    between.loses = true;
    await there.stop();
    await pair.tabOf(here, pair.stage.server);
    await Promise.all([here.idle(), there.idle()]);
    expect([model.signal.aborted, there.messages[1].status]).toEqual([true, 'stopped']);
    expect(there.messages).toEqual(here.messages);
  });

  it('a visitor who has signed in elsewhere sees no more of the reply, and loses the conversation', async () => {
    const called = puppet(pair.stage);
    const visitor = await pair.stage.chat(ONE_AGENT);
    const { token, conversationId } = visitor;
    await visitor.send('hello');
    const model = await called;
    model.write('Public');
    await showing('Public', visitor);
    const seen: string[] = [];
    visitor.on('change', () => seen.push(JSON.stringify(visitor.messages)));
    between.loses = true;
    const user = { id: 'kim' };
    await pair.other.chat(pair.stage.lastTenant, { user, anonymousToken: token });
    const beside = await pair.stage.server.chat(pair.stage.lastTenant, { user, conversationId });
    await beside.send('a second message');
    model.write(' and private');
    await until(beside, () => JSON.stringify(beside.messages).includes('private'));
    await until(visitor, () => visitor.conversationId !== conversationId);
    expect(seen.join()).not.toMatch(/private|second/);
    pair.stage.script(() => 'ok');
    model.end();
    await beside.idle();
  });
});
