import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { withdrawAll } from '../../../server/management/backup/withdraw.js';
import { textOf } from '../../../shared/messages.js';
import { partsOf, pendingCard, say, until } from '../../support/foyer.js';
import { calls, gate, resultsIn, route, type Stage, startStage, textIn } from '../../support/stage.js';
import { databaseOf } from '../admin/stored.js';
import { approvalCards, KIM, LARGE, script, waitingForStaff } from './desk.js';

let stage: Stage;
let database;
beforeAll(async () => {
  stage = await startStage();
  database = databaseOf(stage.server);
});
afterAll(() => database.close());

const lastPrompt = () => textIn(stage.requests.findLast(({ purpose }) => purpose.kind === 'agent'));
const lastCard = (chat) => partsOf(chat, 'card').at(-1);

describe('while a call waits for staff', () => {
  it('the customer chats on, and the model knows of the wait and then of its outcome', async () => {
    const { chat, decide } = await waitingForStaff(stage);
    expect(chat.busy).toBe(false);
    expect(textOf(await say(chat, 'any news?'))).toBe('hello');
    expect(lastPrompt()).toMatch(/waiting for a member of staff.*\] refund \{"amount":500\}/);

    const reply = await decide();
    expect(chat.messages.at(-1)).toBe(reply);
    await say(chat, 'and now?');
    expect(lastPrompt()).toContain('a member of staff approved it; done] refund {"amount":500}');
    expect(lastPrompt()).not.toContain('waiting for a member');
  });

  it('the outcome reaches the model though the request has long been summarised', async () => {
    const supervisor = { history_summary_enabled: true, history_summary_recent_turns: 1 };
    const { chat, decide } = await waitingForStaff(stage, { config: { supervisor } });
    const chatOn = async () => {
      for (const text of ['one', 'two', 'three', 'four']) await say(chat, text);
    };
    await chatOn();
    expect(lastPrompt()).toContain('waiting for a member of staff');
    await decide(false);
    await chatOn();
    expect(lastPrompt().match(/turned it down; refused/g)).toHaveLength(1);
  });

  it('asking again raises no card and queues nothing', async () => {
    const { chat, waiting, decide } = await waitingForStaff(stage);
    const again = await say(chat, 'refund 500');
    expect(textOf(again)).toMatch(/^refused: This request is already waiting/);
    expect(partsOf(again, 'card')).toEqual([]);
    expect(await waiting()).toHaveLength(1);
    await decide();
    await say(chat, 'refund 500');
    expect(pendingCard(chat)).toMatchObject({ kind: 'confirm', doneAt: expect.any(String) });
    expect(stage.ran).toHaveLength(1);
  });

  it('a second confirm card, from a message that was sent twice, queues nothing', async () => {
    const { chat, waiting } = await waitingForStaff(stage);
    const held = gate();
    stage.script((request) => held.then(() => script(request)));
    await chat.send('refund 700');
    await chat.send('refund 700');
    held.open();
    await chat.idle();
    const cards = partsOf(chat, 'card').filter(({ kind, status }) => kind === 'confirm' && status === 'pending');
    expect(cards).toHaveLength(2);
    await Promise.all(cards.map(({ id }) => chat.answer(id, { accept: true })));
    await chat.idle();
    expect((await waiting()).map((one) => one.arguments.amount)).toEqual([500, 700]);
  });

  it('a decision waits for the turn that is running, which Stop ends alone', async () => {
    const { chat, shop, approval, settled } = await waitingForStaff(stage);
    const writing = async () => {
      const begun = gate();
      stage.script((request) => (resultsIn(request).length > 0 ? script(request) : new Promise(() => begun.open())));
      await chat.send('a long story');
      await begun;
    };
    await writing();
    await chat.stop();
    await chat.idle();
    expect(approvalCards(chat)).toMatchObject([{ status: 'pending' }]);

    await writing();
    await shop().approvals.decide(approval.id, { approve: true });
    expect(stage.ran).toEqual([]);
    await chat.stop();
    await settled();
    expect(stage.ran).toHaveLength(1);
  });

  it("another agent's card is dismissed as ever, and the approval stays", async () => {
    const agents = { a: { description: 'A', tools: ['refund'] }, b: { description: 'B', tools: [stage.tool('move')] } };
    stage.tool('refund', { confirmation: 'none' });
    stage.script((request) => {
      const { kind, agent, query } = request.purpose;
      if (kind === 'route') return query === 'both' ? route('a', 'b') : route('b');
      return query === 'hi' || resultsIn(request).length > 0
        ? 'fine'
        : calls([agent === 'a' ? 'refund' : 'move', { amount: 500 }]);
    });
    const chat = await stage.chat({ agents, rules: [LARGE] });
    const shop = stage.server.foyer.tenant(stage.lastTenant);
    await say(chat, 'both');
    await say(chat, 'hi');
    const statuses = () => Object.fromEntries(partsOf(chat, 'card').map(({ kind, status }) => [kind, status]));
    expect(statuses()).toEqual({ approval: 'pending', confirm: 'superseded' });
    await shop.approvals.decide((await shop.approvals.list()).approvals[0].id, { approve: true });
    await until(chat, () => statuses().approval === 'accepted');
    await chat.idle();
    expect(stage.ran.map(({ tool }) => tool)).toEqual(['refund']);
    expect(chat.messages.at(-1)).toMatchObject({ status: 'done' });
  });

  it('the rest of its turn is warned of what later turns did', async () => {
    const { chat, decide } = await waitingForStaff(stage);
    await say(chat, 'refund 50');
    await chat.answer(lastCard(chat).id, { accept: true });
    await chat.idle();
    stage.script((request) => (resultsIn(request).length === 1 ? calls(['refund', { amount: 50 }]) : 'fine'));
    await decide();
    expect(lastCard(chat)).toMatchObject({ kind: 'confirm', status: 'pending', doneAt: expect.any(String) });
  });

  it('it is cancelled if the same action is done without staff', async () => {
    const { chat, tenant, waiting, ask } = await waitingForStaff(stage, { tool: { confirmation: 'none' } });
    await stage.server.foyer.tenants.patch(tenant, { rules: [] });
    await ask();
    expect(approvalCards(chat)).toMatchObject([{ status: 'superseded' }]);
    expect(await waiting()).toEqual([]);
    expect(stage.ran).toHaveLength(1);
  });

  it('a conversation holds at most ten', async () => {
    const { ask, waiting } = await waitingForStaff(stage, { tool: { confirmation: 'none' } });
    for (let amount = 501; amount < 510; amount++) await ask(`refund ${amount}`);
    expect(textOf(await ask('refund 600'))).toMatch(/already has 10 requests/);
    expect(await waiting()).toHaveLength(10);
  });
});

describe('an approval and the rest of a conversation’s life', () => {
  it('outlasts a hand-off, during which the call is sent and the assistant says nothing', async () => {
    const { chat, shop, decide } = await waitingForStaff(stage, { config: { handoff: { enabled: true } } });
    await chat.requestHandoff();
    await shop().conversations.takeOver(chat.conversationId, { operator: 'Ana' });
    const asked = stage.requests.length;
    const reply = await decide();
    expect(stage.ran).toHaveLength(1);
    expect(partsOf(reply, 'activity')).toMatchObject([{ tool: 'refund', status: 'done' }]);
    expect(stage.requests).toHaveLength(asked);
    await shop().conversations.handBack(chat.conversationId);
    await say(chat, 'thanks');
    expect(lastPrompt()).toContain('approved it; done');
  });

  it('is still asked for if the customer confirms and then presses Stop', async () => {
    const [looking, answered] = [gate(), gate()];
    const run = () => {
      looking.open();
      return answered.then(() => ({ total: 1 }));
    };
    stage.tool('order', { risk: 'read', run });
    const { chat, tenant, shop, waiting } = await waitingForStaff(stage);
    await say(chat, 'refund 50');
    const facts = { order: { tool: 'order', arguments: { amount: 'args.amount' } } };
    await stage.server.foyer.tenants.patch(tenant, {
      rules: [{ ...LARGE, facts, require: 'args.amount <= order.total' }],
    });
    await chat.answer(lastCard(chat).id, { accept: true });
    await looking;
    await chat.stop();
    answered.open();
    await chat.idle();
    await shop().approvals.decide((await waiting())[1].id, { approve: true });
    await until(chat, () => chat.messages.at(-1).status === 'stopped');
    expect(stage.ran.filter(({ tool }) => tool === 'refund')).toMatchObject([{ args: { amount: 50 } }]);
  });

  it('is not asked for again when a failed reply is tried again', async () => {
    const { chat, decide, waiting } = await waitingForStaff(stage);
    await say(chat, 'hi');
    stage.script(() => Promise.reject(new Error('overloaded')));
    const failed = await decide();
    stage.script(script);
    await chat.retry(failed.id);
    await chat.idle();
    expect(textOf(chat.messages.at(-1))).toBe('done');
    expect([stage.ran.length, await waiting()]).toEqual([1, []]);
  });

  it('is cancelled when its visitor signs in', async () => {
    const { chat, tenant, waiting, audited } = await waitingForStaff(stage, { anonymous: true });
    const signedIn = await stage.server.chat(tenant, { user: KIM, anonymousToken: chat.token });
    expect(approvalCards(signedIn)).toMatchObject([{ status: 'superseded' }]);
    expect(await waiting()).toEqual([]);
    await expect.poll(audited).toEqual(['cancelled', 'pending']);
  });

  it('is cancelled with its conversation, and erased with its user', async () => {
    const { chat, shop, approval, waiting, audited } = await waitingForStaff(stage);
    await shop().conversations.delete(chat.conversationId);
    expect(await waiting()).toEqual([]);
    await expect(shop().approvals.decide(approval.id, { approve: true })).rejects.toMatchObject({ code: 'not_found' });
    expect(await audited()).toEqual(['cancelled', 'pending']);
    await shop().users.erase('u_42');
    expect([await audited(), stage.ran]).toEqual([[], []]);
  });

  it.each([{}, { confirmation: 'none' }])('cannot be approved after a restore, and is in doubt (%j)', async (tool) => {
    const { shop, approval, waiting } = await waitingForStaff(stage, { tool });
    await withdrawAll(database.db);
    expect(await waiting()).toEqual([]);
    await expect(shop().approvals.decide(approval.id, { approve: true })).rejects.toThrow('has been cancelled');
    await expect
      .poll(async () => (await shop().conversations.unknownOutcomes()).outcomes)
      .toMatchObject([{ actions: [{ tool: 'refund', arguments: { amount: 500 } }] }]);
  });
});
