import { MongoClient } from 'mongodb';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { textOf } from '../../../shared/messages.js';
import { answer, pendingCard, say } from '../../support/foyer.js';
import { serve } from '../../support/peers/serve.js';
import { callThenReport, gate, type Stage, startStage } from '../../support/stage.js';

let stage: Stage;
beforeAll(async () => {
  stage = await startStage({ drainSeconds: 0 });
});
afterAll(() => stage.server.close());

const KIM = { id: 'kim-7f3a', name: 'Kim' };
const api = () => stage.server.foyer.tenant(stage.lastTenant);
const audited = async () => (await api().audit.list({ type: 'side_effect' })).map(({ outcome }) => outcome).sort();
const open = async () => (await api().conversations.unknownOutcomes({ followedUp: false })).outcomes;
const cutOff = () => Promise.reject(new Error('cut off'));

/** A confirmed refund that is under way until `finish`, which resolves to the event of its outcome. */
async function refundUnderWay(end = () => 'paid', options = { user: KIM }) {
  const [sent, done, told] = [gate(), gate(), gate()];
  stage.script(callThenReport(['refund', { amount: 5 }]));
  const chat = await stage.chat(
    [stage.tool('refund', { run: () => Promise.all([sent.open(), done]).then(end) })],
    options,
  );
  onTestFinished(stage.server.foyer.on('side_effect', (event) => event.outcome !== 'started' && told.open(event)));
  await say(chat, 'refund');
  await Promise.all([sent, chat.answer(pendingCard(chat).id, { accept: true })]);
  const finish = () => {
    done.open();
    return told;
  };
  return { chat, id: chat.conversationId, finish };
}

async function collectionsThatHold(text) {
  const client = new MongoClient(stage.server.options.mongoUri);
  onTestFinished(() => client.close());
  const holders = [];
  for (const collection of await client.db().collections()) {
    const held = JSON.stringify(await collection.find({ tenant: stage.lastTenant }).toArray());
    if (held.includes(text)) holders.push(collection.collectionName);
  }
  return holders;
}

describe('an action that is under way', () => {
  it('has its outcome audited and told after its conversation is deleted', async () => {
    const { id, finish } = await refundUnderWay();
    await api().conversations.delete(id);
    expect(await finish()).toMatchObject({
      outcome: 'done',
      conversationId: id,
      userId: KIM.id,
      arguments: { amount: 5 },
    });
    expect(await audited()).toEqual(['done', 'started']);
    expect(await open()).toEqual([]);
  });

  it('is listed for the user that its visitor has become, if it ends unknown after a delete', async () => {
    const { chat, id, finish } = await refundUnderWay(cutOff, {});
    await api().conversations.delete(id);
    await stage.server.chat(stage.lastTenant, { user: KIM, anonymousToken: chat.token });
    expect(await finish()).toMatchObject({ outcome: 'unknown', userId: KIM.id });
    expect(await open()).toMatchObject([{ userId: KIM.id, actions: [{ tool: 'refund' }], conversationDeleted: true }]);
  });

  it('is reported as unknown once its time is up, if its process never speaks', async () => {
    const { id, finish } = await refundUnderWay();
    onTestFinished(finish);
    await api().conversations.delete(id);
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 75_000, shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
    const other = await startStage({ mongoUri: stage.server.options.mongoUri });
    onTestFinished(other.server.close);
    await expect.poll(audited, { timeout: 30_000 }).toEqual(['started', 'unknown']);
    await expect.poll(open).toHaveLength(1);
  });

  it('stores nothing of a user who is erased meanwhile', async () => {
    const { chat, finish } = await refundUnderWay(cutOff);
    // An open tab would start a new conversation.
    chat.close();
    await api().users.erase(KIM.id);
    await finish();
    expect(await collectionsThatHold(KIM.id)).toEqual([]);
  });

  it('is waited for by a drain, past drainSeconds', async () => {
    const { chat, finish } = await refundUnderWay();
    const restarted = stage.restart();
    await expect.poll(async () => (await fetch(`${stage.server.url}/readyz`)).status, { timeout: 30_000 }).toBe(503);
    expect(await finish()).toMatchObject({ outcome: 'done' });
    await restarted;
    const tab = await stage.server.chat(stage.lastTenant, { user: KIM, conversationId: chat.conversationId });
    await tab.idle();
    expect(textOf(tab.messages.at(-1))).toBe('done');
    expect(stage.ran).toHaveLength(1);
  });
});

it("still owes an action's webhooks after its conversation is deleted, and no others", async () => {
  const down = await serve((_, response) => response.writeHead(503).end());
  onTestFinished(down.close);
  stage.script(callThenReport(['refund', { amount: 5 }]));
  const chat = await stage.chat([stage.tool('refund')]);
  const { webhooks, conversations } = api();
  const { id } = await webhooks.create({ url: down.url, events: ['side_effect', 'message'] });
  await say(chat, 'refund');
  await answer(chat);
  await conversations.delete(chat.conversationId);
  const owed = { type: 'side_effect', status: 'pending' };
  expect(await webhooks.deliveries(id)).toMatchObject([owed, owed]);
});

describe('an unknown outcome', () => {
  async function inDoubt(tenant) {
    stage.script(callThenReport(['refund', { amount: 5 }]));
    const chat = await stage.server.chat(tenant, { user: KIM });
    await chat.newConversation();
    await say(chat, 'refund');
    const turn = [chat.conversationId, (await answer(chat)).id];
    chat.close();
    return turn;
  }

  it('stays in Follow-ups after a delete, in its place, until it is marked or its user is erased', async () => {
    const tenant = await stage.tenant([stage.tool('refund', { run: cutOff })]);
    const turns = [await inDoubt(tenant), await inDoubt(tenant), await inDoubt(tenant)];
    const { conversations, users } = api();
    const before = await open();
    await conversations.delete(turns[1][0]);
    expect(await open()).toEqual([before[0], { ...before[1], conversationDeleted: true }, before[2]]);
    const { next } = await conversations.unknownOutcomes({ limit: 2 });
    expect(await conversations.unknownOutcomes({ after: next })).toEqual({ outcomes: [before[2]] });

    const stranger = stage.server.foyer.tenant(await stage.server.tenant()).conversations;
    for (const turn of turns.slice(0, 2)) {
      await expect(stranger.followUp(...turn)).rejects.toMatchObject({ code: 'not_found' });
      await conversations.followUp(...turn, { by: 'Ana', ifOpen: true });
      await expect(conversations.followUp(...turn, { ifOpen: true })).rejects.toMatchObject({ code: 'conflict' });
      await conversations.followUp(...turn, { by: 'Bo' });
    }
    const marked = { userName: 'Kim', followUp: { by: 'Bo' }, earlier: [{ by: 'Ana' }] };
    expect((await conversations.unknownOutcomes({ followedUp: true })).outcomes).toMatchObject([marked, marked]);
    expect(await open()).toEqual([before[0]]);

    await users.erase(KIM.id);
    expect(await collectionsThatHold(KIM.id)).toEqual([]);
  });
});
