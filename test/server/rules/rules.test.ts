import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { textOf } from '../../../shared/messages.js';
import { answer, partsOf, pendingCard, say } from '../../support/foyer.js';
import { resultsIn, type Stage, startStage } from '../../support/stage.js';
import { ask, KIM, OWN_ORDERS, object, openShop, type Rule, sent, shopWith } from './shop.js';

let stage: Stage;
beforeAll(async () => {
  stage = await startStage();
});
afterAll(() => stage.server.close());

async function kimWith(rules: Rule[], tools?: string[], more = {}) {
  const chat = await stage.chat({ ...shopWith(rules, tools), ...more }, { user: KIM });
  onTestFinished(() => chat.close());
  return chat;
}
const tenant = () => stage.server.foyer.tenant(stage.lastTenant);
const verdicts = (count: number) =>
  vi.waitUntil(async () => {
    const entries = await tenant().audit.list({ type: 'rule' });
    return entries.length >= count && entries.reverse();
  }, 30_000);
const DELIVERED = { ...OWN_ORDERS, name: 'delivered', tools: ['refund'], require: "order.status == 'delivered'" };
const SMALL = { name: 'small', tools: ['refund'], require: 'args.amount <= 200', message: 'Too much.' };

describe('a rule', () => {
  it('lets a call through that keeps it, with a lookup that the agent was not granted', async () => {
    openShop(stage);
    const chat = await kimWith([OWN_ORDERS], ['refund']);
    await ask(stage, chat, ['refund', { order_id: 'A' }]);
    expect(textOf(await answer(chat))).toBe('done');
    expect(stage.ran.map(({ tool }) => tool)).toEqual(['get_order', 'get_order', 'refund']);
    expect(JSON.stringify([chat.messages, stage.requests])).not.toContain('private');
  });

  it.each([
    ["another's order", 'B'],
    ['an order that does not exist', 'Z'],
  ])('refuses %s before any card, and tells the customer and the model only its message', async (_, order_id) => {
    openShop(stage);
    const chat = await kimWith([OWN_ORDERS]);
    const reply = await ask(stage, chat, ['refund', { order_id }], ['get_order', { order_id }]);
    expect([textOf(reply), sent(stage), partsOf(reply, 'card')]).toEqual(['refused,refused', [], []]);
    const shown = { code: 'not_allowed', reason: OWN_ORDERS.message, retry: false };
    expect(partsOf(reply, 'error')).toMatchObject([shown, shown]);
    expect(JSON.stringify(resultsIn(stage.requests[1]))).toContain(OWN_ORDERS.message);
    await say(chat, 'and now?');
    await verdicts(2);
    const exported = await tenant().users.export('kim');
    expect(JSON.stringify([chat.messages, stage.requests, exported])).not.toMatch(/private|lee/);
  });

  it('is not repeated by the offline model', async () => {
    openShop(stage);
    const config = { ...shopWith([OWN_ORDERS]), defaults: { llm: { model: 'offline/keywords' } } };
    const chat = await stage.chat(config, { user: KIM });
    const reply = await say(chat, 'refund order Z-1042');
    expect(partsOf(reply, 'error')).toMatchObject([{ reason: OWN_ORDERS.message }]);
    expect(textOf(reply)).toBe('Is there anything else I can help with?');
  });

  it('is in the timeline and the audit log, with its facts and its verdict', async () => {
    const orders = openShop(stage);
    const chat = await kimWith([OWN_ORDERS]);
    const reply = await ask(stage, chat, ['refund', { order_id: 'B' }]);
    const verdict = { rule: 'own-orders', verdict: 'deny', mode: 'enforce', facts: { order: orders.B } };
    const { steps } = await tenant().conversations.timeline(chat.conversationId, reply.id);
    expect(steps.filter(({ kind }) => kind === 'rules')).toMatchObject([{ status: 'refused', verdicts: [verdict] }]);
    expect(await verdicts(1)).toMatchObject([
      { ...verdict, userId: 'kim', tool: 'refund', arguments: { order_id: 'B' } },
    ]);
  });

  it('shares a lookup with other rules, and stops at the first denial', async () => {
    openShop(stage);
    const chat = await kimWith([DELIVERED, OWN_ORDERS, SMALL]);
    const reply = await ask(stage, chat, ['refund', { order_id: 'B', amount: 900 }]);
    expect(partsOf(reply, 'error')).toMatchObject([{ reason: OWN_ORDERS.message }]);
    expect(sent(stage, 'get_order')).toHaveLength(1);
  });

  it('costs a tool that it does not name no step', async () => {
    openShop(stage);
    const chat = await kimWith([OWN_ORDERS]);
    await ask(stage, chat, ['change_address', { user_id: 'kim', street: 'Elm' }]);
    const { steps } = await tenant().conversations.timeline(chat.conversationId, (await answer(chat)).id);
    expect(steps.map(({ kind }) => kind)).toEqual(['model', 'card', 'tool', 'model']);
  });

  it('applies only when its condition holds, and then looks nothing up', async () => {
    openShop(stage, { confirmation: 'none' });
    const chat = await kimWith([{ ...OWN_ORDERS, tools: ['refund'], when: 'has(args.amount)' }]);
    expect(textOf(await ask(stage, chat, ['refund', { order_id: 'B' }]))).toBe('done');
    expect(sent(stage, 'get_order')).toEqual([]);
    expect(textOf(await ask(stage, chat, ['refund', { order_id: 'B', amount: 1 }]))).toBe('refused');
  });

  it('looks a fact up for each of a list, from the facts above it', async () => {
    openShop(stage);
    stage.tool('basket', { risk: 'read', input_schema: object({}), run: () => ({ ids: ['A', 'A'] }) });
    stage.tool('merge', { confirmation: 'none', input_schema: object({ ids: 'array' }) });
    const facts = {
      basket: { tool: 'basket' },
      orders: { tool: 'get_order', for_each: 'basket.ids + args.ids', arguments: { order_id: 'each' } },
    };
    const rule = { name: 'all-own', tools: ['merge'], facts, require: 'orders.all(o, o.user_id == user.id)' };
    const chat = await kimWith([rule], ['merge']);
    const lists = [['A'], ['A', 'B'], Array(49).fill('A')];
    const reply = await ask(stage, chat, ...lists.map((ids) => ['merge', { ids }]));
    expect([textOf(reply), sent(stage, 'get_order').length]).toEqual(['done,refused,refused', 3]);
  });

  it('counts reads that the model asks for at once', async () => {
    openShop(stage);
    const chat = await kimWith([{ name: 'one-look', tools: ['get_order'], require: 'size(calls) < 1' }]);
    const reply = await ask(stage, chat, ...['A', 'B', 'C'].map((order_id) => ['get_order', { order_id }]));
    expect([textOf(reply), stage.ran.length]).toEqual(['done,refused,refused', 1]);
  });

  it('sees the calls of this turn and of turns that the model no longer sees', async () => {
    openShop(stage, { confirmation: 'none' });
    const require =
      "calls.exists(c, c.tool == 'get_order' && c.arguments.order_id == args.order_id && c.result.note != '' && c.at <= now)";
    const config = shopWith([{ name: 'looked-first', tools: ['refund'], require }]);
    const chat = await stage.chat({ ...config, supervisor: { history_max_turns: 0 } });
    expect(textOf(await ask(stage, chat, ['refund', { order_id: 'A' }]))).toBe('refused');
    await ask(stage, chat, ['get_order', { order_id: 'A' }]);
    const reply = await ask(stage, chat, ['refund', { order_id: 'B' }], ['refund', { order_id: 'A' }]);
    expect(textOf(reply)).toBe('refused,done');

    const once = await kimWith([{ name: 'once', tools: ['refund'], require: "!calls.exists(c, c.tool == 'refund')" }]);
    expect(textOf(await ask(stage, once, ['refund', { order_id: 'A' }], ['refund', { order_id: 'B' }]))).toBe(
      'done,refused',
    );
  });
});

describe('a rule that cannot be evaluated', () => {
  const lookingUp = async (run: () => unknown, extra: Partial<Rule> = {}, limits = {}) => {
    openShop(stage, { confirmation: 'none' });
    stage.tool('get_order', { risk: 'read', input_schema: object({ order_id: 'string' }), run });
    const chat = await kimWith([{ ...OWN_ORDERS, ...extra }], undefined, { limits });
    const reply = await ask(stage, chat, ['refund', { order_id: 'A' }]);
    return { reply, outcome: textOf(reply), error: (await verdicts(1))[0].error, sent: sent(stage).length };
  };

  it.each([
    ['lacks the field', () => ({}), /order.user_id == user.id: No such key: user_id/],
    ['has a number for text', () => ({ user_id: 7 }), /compares a number with text/],
    ['is too large to be read whole', () => ({ user_id: 'kim', lines: Array(9000).fill('line') }), /too large/],
  ])('sends nothing when a fact %s', async (_, run, error) => {
    expect(await lookingUp(run)).toMatchObject({ outcome: 'refused', sent: 0, error: expect.stringMatching(error) });
  });

  it.each([
    ['throws', () => Promise.reject(new Error('down'))],
    ['never answers', () => new Promise(() => {})],
  ])('fails the call, and does not blame the customer, when a lookup %s', async (_, run) => {
    const { reply, ...rest } = await lookingUp(run, {}, { tool_timeout_seconds: 0.2 });
    expect(rest).toMatchObject({ outcome: 'failed', sent: 0 });
    expect(partsOf(reply, 'error')).toMatchObject([{ code: 'tool_failed' }]);
  });

  it('does not ask staff in its place', async () => {
    const { reply, ...rest } = await lookingUp(() => ({}), { otherwise: 'approve' });
    expect([rest, partsOf(reply, 'card')]).toMatchObject([{ outcome: 'refused', sent: 0 }, []]);
  });

  it('stops nothing if it only observes', async () => {
    const found = await lookingUp(() => Promise.reject(new Error('down')), { mode: 'observe' });
    expect(found).toMatchObject({ outcome: 'done', sent: 1, error: expect.any(String) });
  });
});

describe('a rule that observes', () => {
  it('records what it would have done, and the customer sees nothing of it', async () => {
    openShop(stage, { confirmation: 'none' });
    const rules = [OWN_ORDERS, { ...SMALL, otherwise: 'approve' }].map((rule) => ({ ...rule, mode: 'observe' }));
    const reply = await ask(stage, await kimWith(rules), ['refund', { order_id: 'B', amount: 900 }]);
    expect([textOf(reply), partsOf(reply, 'error'), partsOf(reply, 'card')]).toEqual(['done', [], []]);
    const found = (await verdicts(2)).map(({ rule, verdict, mode }) => `${rule} ${verdict} ${mode}`);
    expect(found.sort()).toEqual(['own-orders deny observe', 'small approve observe']);
  });
});

describe('a bound argument', () => {
  const OWN_ACCOUNT = { name: 'own-account', tools: ['change_address'], bind: { user_id: 'user.id' } };

  it('is not shown to the model, and replaces what the model sends', async () => {
    openShop(stage);
    const chat = await kimWith([OWN_ACCOUNT], ['change_address']);
    await ask(stage, chat, ['change_address', { user_id: 'lee', street: 'Elm' }]);
    expect(stage.requests[0].tools[0].input_schema).toEqual(object({ street: 'string' }));
    await answer(chat);
    expect(sent(stage, 'change_address')).toEqual([{ user_id: 'kim', street: 'Elm' }]);
  });

  it('is in no other keyword of the schema that the model sees', async () => {
    const both = ['user_id', 'street'];
    const input_schema = {
      ...object({ user_id: 'string', street: 'string' }, []),
      dependentRequired: { user_id: both, street: both },
    };
    stage.tool('change_address', { input_schema });
    await ask(stage, await kimWith([OWN_ACCOUNT], ['change_address']), ['change_address', { street: 'Elm' }]);
    expect(stage.requests[0].tools[0].input_schema).toEqual({
      ...object({ street: 'string' }),
      dependentRequired: { street: ['street'] },
    });
  });

  it('is in no form, and a form cannot set it', async () => {
    openShop(stage);
    const chat = await kimWith([OWN_ACCOUNT]);
    stage.script((request) =>
      resultsIn(request).length ? 'ok' : { calls: [{ name: 'change_address', askUser: true }] },
    );
    await say(chat, 'I have moved');
    expect(pendingCard(chat).fields.map(({ name }) => name)).toEqual(['street']);
    await answer(chat, true, { street: 'Elm', user_id: 'lee' }).catch(() => answer(chat, true, { street: 'Elm' }));
    await answer(chat);
    expect(sent(stage, 'change_address')).toEqual([{ user_id: 'kim', street: 'Elm' }]);
  });

  it.each(['user.email', 'user.attributes.number'])(
    'sends nothing when %s is missing or does not fit',
    async (user_id) => {
      openShop(stage);
      const user = { ...KIM, attributes: { number: 7 } };
      const chat = await stage.chat(shopWith([{ ...OWN_ACCOUNT, bind: { user_id } }]), { user });
      const reply = await ask(stage, chat, ['change_address', { user_id: 'lee', street: 'Elm' }]);
      expect([textOf(reply), partsOf(reply, 'card'), stage.ran]).toEqual(['refused', [], []]);
    },
  );

  it('goes, under a wildcard, only to the tools that take it', async () => {
    openShop(stage, { confirmation: 'none' });
    const chat = await kimWith([{ ...OWN_ACCOUNT, tools: ['*'] }]);
    await ask(stage, chat, ['refund', { order_id: 'A' }], ['change_address', { street: 'Elm' }]);
    expect([sent(stage), pendingCard(chat).arguments]).toEqual([
      [{ order_id: 'A' }],
      { user_id: 'kim', street: 'Elm' },
    ]);
  });
});

describe('after a card has waited', () => {
  it('a fact that has changed refuses the call, across a restart too', async () => {
    const orders = openShop(stage);
    const chat = await kimWith([DELIVERED]);
    await ask(stage, chat, ['refund', { order_id: 'A' }]);
    orders.A.status = 'refunded';
    await stage.restart();
    expect([textOf(await answer(chat)), sent(stage)]).toEqual(['refused', []]);
    expect((await verdicts(2)).map(({ verdict }) => verdict)).toEqual(['allow', 'deny']);
  });

  it.each([
    ['requires', ['refund', { order_id: 'B' }], OWN_ORDERS],
    [
      'binds',
      ['change_address', { user_id: 'lee', street: 'Elm' }],
      { name: 'own', tools: ['change_address'], bind: { user_id: 'user.id' } },
    ],
  ])('a rule that was added meanwhile holds for what it %s', async (_, call, rule) => {
    openShop(stage);
    const chat = await kimWith([]);
    await ask(stage, chat, call);
    await stage.server.foyer.tenants.patch(stage.lastTenant, { rules: [rule] });
    expect([textOf(await answer(chat)), sent(stage, call[0])]).toEqual(['refused', []]);
  });

  it('a call that was sent is not judged again by a later rule', async () => {
    openShop(stage);
    const chat = await kimWith([]);
    await ask(stage, chat, ['refund', { order_id: 'B' }], ['refund', { order_id: 'A' }]);
    await answer(chat);
    await stage.server.foyer.tenants.patch(stage.lastTenant, { rules: [OWN_ORDERS] });
    expect([textOf(await answer(chat)), sent(stage).length]).toEqual(['done,done', 2]);
  });

  it('a rule that newly wants staff gets them, and a denial outranks it', async () => {
    const orders = openShop(stage);
    const chat = await kimWith([{ ...DELIVERED, otherwise: 'approve' }, OWN_ORDERS]);
    await ask(stage, chat, ['refund', { order_id: 'A' }]);
    orders.A.status = 'refunded';
    await answer(chat);
    expect([pendingCard(chat).kind, sent(stage)]).toEqual(['approval', []]);

    orders.B.status = 'refunded';
    const other = await stage.server.chat(stage.lastTenant, { user: { id: 'max' } });
    expect(textOf(await ask(stage, other, ['refund', { order_id: 'B' }]))).toBe('refused');
  });
});
