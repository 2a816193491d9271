import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ToolError } from 'foyer-chat';
import { MongoClient } from 'mongodb';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { Actions } from '../../../server/conversations/actions.js';
import { Collections } from '../../../server/platform/database/collections.js';
import { textOf } from '../../../shared/messages.js';
import { answer, pendingCard } from '../../support/foyer.js';
import { LONG } from '../../support/long.js';
import { gate, type Stage } from '../../support/stage.js';
import { type Pair, startPair } from '../cluster/pair.js';
import { ask, KIM, OWN_ORDERS, openShop, type Rule, refundsADay, sent, shopWith } from './shop.js';

let pair: Pair;
let stage: Stage;
let mongo: MongoClient;
beforeAll(async () => {
  pair = await startPair();
  stage = pair.stage;
  mongo = new MongoClient(stage.server.options.mongoUri, { ignoreUndefined: true });
});
afterAll(() => Promise.all([pair.close(), mongo.close()]));

const REFUND = ['refund', { order_id: 'A' }];
const tenant = () => stage.server.foyer.tenant(stage.lastTenant);
const records = () => mongo.db().collection('actions');
const claims = () => records().countDocuments({ tenant: stage.lastTenant, claim: { $exists: true } });
const refund = async (chat) => textOf(await ask(stage, chat, REFUND));

async function shop(rules: Rule[], tool = {}, config = {}) {
  const orders = openShop(stage, tool);
  pair.other.foyer.register({ tools: stage.tools });
  await stage.tenant({ ...shopWith(rules), ...config });
  return orders;
}

async function conversation(server = stage.server, user = KIM) {
  const chat = await server.chat(stage.lastTenant, { user });
  onTestFinished(() => chat.close());
  await chat.newConversation();
  return chat;
}

/** A card in each of several conversations of one user, by turns on the two servers. */
async function waitingCards(count: number) {
  const chats = [];
  for (let index = 0; index < count; index++) {
    chats.push(await conversation(index % 2 ? pair.other : stage.server));
    await ask(stage, chats[index], REFUND);
  }
  expect(new Set(chats.map(({ conversationId }) => conversationId)).size).toBe(count);
  return chats;
}
const confirmAll = async (chats) => (await Promise.all(chats.map((chat) => answer(chat)))).map(textOf).sort();

describe('cards that are confirmed at once, on two servers', () => {
  it('send no more than a rule that counts allows', async () => {
    await shop([refundsADay(2)]);
    expect(await confirmAll(await waitingCards(4))).toEqual(['done', 'done', 'refused', 'refused']);
    expect(sent(stage)).toHaveLength(2);
    await expect.poll(claims).toBe(0);
  });

  it("see each other's work in their facts", async () => {
    const [reached, finish] = [gate(), gate()];
    const rule = { ...OWN_ORDERS, tools: ['refund'], require: "order.status == 'delivered'" };
    const run = async () => {
      reached.open();
      await finish;
      orders.A.status = 'refunded';
    };
    const orders = await shop([rule], { run });
    const [first, second] = await waitingCards(2);
    const ended = [answer(first)];
    await reached;
    await second.answer(pendingCard(second).id, { accept: true });
    // Another user is not kept waiting.
    await ask(stage, await conversation(pair.other, { id: 'lee' }), ['refund', { order_id: 'B' }]);
    finish.open();
    await Promise.all([...ended, second.idle()]);
    expect([first, second].map(({ messages }) => textOf(messages.at(-1)))).toEqual(['done', 'refused']);
  });

  it('give the place of a call that the tool refuses to the next', async () => {
    await shop([refundsADay(1)], {
      run: () => (sent(stage).length === 1 ? Promise.reject(new ToolError('No.')) : 'ok'),
    });
    expect([await confirmAll(await waitingCards(3)), sent(stage).length]).toEqual([['done', 'refused', 'refused'], 2]);
  });
});

describe('actions', () => {
  const AT_ONCE = { confirmation: 'none' };

  it("hold a call whose outcome is unknown, and no other user's or tenant's", async () => {
    await shop([refundsADay(1)], { ...AT_ONCE, run: () => Promise.reject(new Error('lost')) });
    expect([await refund(await conversation()), await refund(await conversation())]).toEqual(['unknown', 'refused']);
    expect(await refund(await conversation(stage.server, { id: 'lee' }))).toBe('unknown');
    await shop([refundsADay(1)], AT_ONCE);
    expect(await refund(await conversation())).toBe('done');
  });

  it('hold a call that was sent twice as one, which does not count against itself', async () => {
    const run = () => (sent(stage).length === 1 ? Promise.reject(new Error('lost')) : 'ok');
    await shop([refundsADay(1)], { ...AT_ONCE, idempotent: true, run });
    expect([await refund(await conversation()), sent(stage).length]).toEqual(['done', 2]);
    expect((await tenant().users.export('kim')).actions).toMatchObject([{ tool: 'refund', arguments: REFUND[1] }]);
  });

  it('hold no card that waits or was declined', async () => {
    await shop([refundsADay(1)]);
    const [, declined, last] = await waitingCards(3);
    await answer(declined, false);
    expect(textOf(await answer(last))).toBe('done');
  });

  it('hold what was done before the rule was written, and what a tool with no rule did', async () => {
    await shop([], AT_ONCE);
    await refund(await conversation());
    const moved = { name: 'just-moved', tools: ['refund'], require: "!actions.exists(a, a.tool == 'change_address')" };
    await stage.server.foyer.tenants.patch(stage.lastTenant, { rules: [refundsADay(1)] });
    expect(await refund(await conversation())).toBe('refused');

    await stage.server.foyer.tenants.patch(stage.lastTenant, { rules: [moved] });
    const chat = await conversation();
    await ask(stage, chat, ['change_address', { user_id: 'kim', street: 'Elm' }], REFUND);
    expect(textOf(await answer(chat))).toBe('done,refused');
  });

  it('follow a visitor who signs in, outlast a deleted conversation, and go with an erased user', async () => {
    await shop([refundsADay(1)], AT_ONCE);
    const chat = await stage.server.chat(stage.lastTenant);
    onTestFinished(() => chat.close());
    await refund(chat);
    await chat.identify(await tenant().signUser(KIM));
    await chat.deleteConversation(chat.conversationId);
    expect(await refund(await conversation())).toBe('refused');
    expect(await tenant().users.erase('kim')).toMatchObject({ actions: 1 });
    expect(await records().countDocuments({ tenant: stage.lastTenant, sent: { $exists: true } })).toBe(0);
  });

  it('leave the window as time passes, and go at the end of retention', async () => {
    await shop([refundsADay(1)], AT_ONCE, { retention_days: 2 });
    const chat = await conversation();
    await refund(chat);
    const age = (hours) =>
      records().updateMany({ tenant: stage.lastTenant }, { $set: { at: new Date(Date.now() - hours * 3_600_000) } });
    await age(23);
    expect(await refund(chat)).toBe('refused');
    await age(49);
    expect(await refund(chat)).toBe('done');
    await stage.restart();
    await vi.waitFor(async () => expect((await tenant().users.export('kim')).actions).toHaveLength(1), 30_000);
  });
});

describe('a claim', () => {
  const never = new AbortController().signal;
  const attempt = (turnId: string) => ({
    tenant: stage.lastTenant,
    userId: 'kim',
    conversationId: 'elsewhere',
    turnId,
    step: 'shop/call-1/try-1/send',
    tool: 'refund',
    arguments: {},
  });
  const lapse = () =>
    records().updateMany(
      { tenant: stage.lastTenant, claim: { $exists: true } },
      { $set: { 'claim.until': new Date() } },
    );

  it('of a process that froze before sending counts for nothing, and cannot be sent once it is taken over', async () => {
    await shop([refundsADay(1)], { confirmation: 'none' });
    const frozen = new Actions(new Collections(mongo.db()));
    const claim = await frozen.claim(attempt('frozen'), never);
    await lapse();
    expect(await refund(await conversation())).toBe('done');
    expect(await frozen.spend(attempt('frozen'), claim, 1000)).toBe(false);
  });

  it('of a process that died after sending counts', async () => {
    await shop([refundsADay(1)], { confirmation: 'none' });
    const dead = new Actions(new Collections(mongo.db()));
    await dead.spend(attempt('dead'), await dead.claim(attempt('dead'), never), 1000);
    await lapse();
    expect(await refund(await conversation())).toBe('refused');
  });

  it.runIf(LONG)('of a process that is killed in mid-call ends when another finds the outcome unknown', async () => {
    const { mongoUri, secret } = stage.server.options;
    const folder = mkdtempSync(join(tmpdir(), 'foyer-claim-'));
    const setup = JSON.stringify({ mongoUri, secret, ledger: join(folder, 'ledger') });
    const child = fork('test/support/process-server.ts', [setup], { execArgv: ['--import', 'tsx'] });
    onTestFinished(() => {
      child.kill('SIGKILL');
      rmSync(folder, { recursive: true });
    });
    const [{ url }] = await once(child, 'message');
    const rule = { name: 'once', tools: ['pay'], require: 'size(actions) == 0' };
    const there = await stage.chat(shopWith([rule], [pair.tool('pay')]), { url, user: KIM });
    await ask(stage, there, ['pay', { amount: 10 }]);
    const here = await conversation();
    await ask(stage, here, ['pay', { amount: 20 }]);
    await Promise.all([once(child, 'message'), there.answer(pendingCard(there).id, { accept: true })]);
    child.kill('SIGKILL');
    expect([textOf(await answer(here)), stage.ran]).toEqual(['refused', []]);
  });

  it('is taken back at once by the run that follows a restart', async () => {
    const reached = gate();
    const preview = () => {
      if (!isConfirmed || hasHung) return { title: 'Refund' };
      hasHung = true;
      reached.open();
      return new Promise(() => {});
    };
    let [isConfirmed, hasHung] = [false, false];
    await shop([refundsADay(1)], { preview });
    const [chat] = await waitingCards(1);
    isConfirmed = true;
    // As in a crash, the claim is not given up.
    const release = vi.spyOn(Actions.prototype, 'release').mockResolvedValue();
    onTestFinished(() => release.mockRestore());
    await chat.answer(pendingCard(chat).id, { accept: true });
    await reached;
    expect(await claims()).toBe(1);
    await stage.restart();
    await vi.waitFor(() => expect(sent(stage)).toHaveLength(1), 20_000);
  });

  it('is given up when the customer stops the turn', async () => {
    const reached = gate();
    await shop([{ ...OWN_ORDERS, tools: ['refund'] }], { confirmation: 'none' });
    const { input_schema } = stage.tools.find(({ name }) => name === 'get_order');
    stage.tool('get_order', { risk: 'read', input_schema, run: () => new Promise(() => reached.open()) });
    const chat = await conversation();
    const reply = refund(chat);
    await reached;
    expect(await claims()).toBe(1);
    await chat.stop();
    await reply;
    await expect.poll(async () => [await claims(), sent(stage)]).toEqual([0, []]);
  });

  it('is not held while staff decide', async () => {
    await shop([{ name: 'ask', tools: ['refund'], require: 'has(args.amount)', otherwise: 'approve' }], {
      confirmation: 'none',
    });
    const chat = await conversation();
    await refund(chat);
    expect(pendingCard(chat).kind).toBe('approval');
    expect(textOf(await ask(stage, await conversation(), ['refund', { order_id: 'A', amount: 1 }]))).toBe('done');
  });
});
