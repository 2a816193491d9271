import { randomUUID } from 'node:crypto';
import { ToolError } from 'foyer-chat';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { changesBetween, mayBeDrift } from '../../../server/assistant/gateway/card-changes.js';
import { textOf } from '../../../shared/messages.js';
import { answer, partsOf, pendingCard, say } from '../../support/foyer.js';
import { calls, callThenReport, gate, resultsIn, route, type Stage, startStage } from '../../support/stage.js';

let stage: Stage;
beforeAll(async () => {
  stage = await startStage();
});
afterAll(() => stage.server.close());

const rowsOf = (values) => ({ rows: Object.entries(values).map(([label, value]) => ({ label, value })) });

async function waitingToPay(tool) {
  stage.script(callThenReport(['pay', { amount: 10 }]));
  const chat = await stage.chat([stage.tool('pay', tool)]);
  await say(chat, 'pay');
  return chat;
}

describe('after a confirm', () => {
  it('sends nothing while the price differs from the card, however often it changes', async () => {
    let price = '$3.17';
    const charged = [];
    const chat = await waitingToPay({
      preview: () => rowsOf({ Item: 'Lamp', Total: price }),
      run: (_, { preview }) => charged.push([price, preview.rows[1].value]),
    });
    for (const next of ['$196.83', '$50.00']) {
      const before = price;
      price = next;
      await answer(chat);
      expect(pendingCard(chat)).toMatchObject({
        ...rowsOf({ Item: 'Lamp', Total: next }),
        changes: [{ label: 'Total', before, after: next }],
      });
    }
    expect(charged).toEqual([]);
    expect(textOf(await answer(chat))).toBe('done');
    expect(charged).toEqual([['$50.00', '$50.00']]);
  });

  it('ends the call if the preview now refuses', async () => {
    let open = true;
    const chat = await waitingToPay({
      preview: () => {
        if (!open) throw new ToolError('It has shipped.');
        return { title: 'Cancel' };
      },
    });
    open = false;
    expect(textOf(await answer(chat))).toBe('refused');
    expect(resultsIn(stage.requests.at(-1))[0].reason).toBe('It has shipped.');
    expect(stage.ran).toEqual([]);
  });

  it('sees a price change beside a countdown, and then lets the countdown run', async () => {
    let [left, price] = [300, 3];
    const chat = await waitingToPay({ preview: () => ({ description: `$${price} for the next ${left--} seconds` }) });
    price = 196;
    await answer(chat);
    expect(pendingCard(chat).description).toContain('$196');
    expect(textOf(await answer(chat))).toBe('done');
    expect(stage.ran).toHaveLength(1);
  });

  it.each([
    ['a quote id', () => `Refund $3.17, quote ${randomUUID()}`],
    ['a timestamp', () => `Price as of ${Date.now()}`],
  ])('sends once when %s differs at every look', async (_, words) => {
    const chat = await waitingToPay({ preview: () => ({ description: words() }) });
    await answer(chat);
    expect(stage.ran).toEqual([]);
    expect(textOf(await answer(chat))).toBe('done');
    expect(stage.ran).toHaveLength(1);
  });

  it('gives up on a price that is never the same twice', async () => {
    let price = 1;
    const chat = await waitingToPay({ preview: () => rowsOf({ Total: `$${price++}` }) });
    for (let count = 0; count < 5; count++) await answer(chat);
    expect(textOf(chat.messages.at(-1))).toBe('refused');
    expect(stage.ran).toEqual([]);
  });

  it('sends nothing if the preview fails, and looks again at a retry', async () => {
    let price = '$3';
    const chat = await waitingToPay({ preview: () => rowsOf({ Total: price.toString() }) });
    price = undefined;
    const failed = await answer(chat);
    expect(partsOf(failed, 'error')).toMatchObject([{ code: 'tool_failed', retry: true }]);
    price = '$9';
    await chat.retry(failed.id);
    await chat.idle();
    expect(pendingCard(chat).changes).toEqual([{ label: 'Total', before: '$3', after: '$9' }]);
    expect(stage.ran).toEqual([]);
  });

  it('does not trust a look from an earlier run', async () => {
    let price = '$3';
    const chat = await waitingToPay({
      risk: 'read',
      confirmation: 'confirm',
      preview: () => rowsOf({ Total: price }),
      run: () => Promise.reject(new Error('down')),
    });
    const failed = await answer(chat);
    price = '$9';
    await chat.retry(failed.id);
    await chat.idle();
    expect(pendingCard(chat).changes).toMatchObject([{ after: '$9' }]);
    expect(stage.ran).toHaveLength(1);
  });

  it('looks again before an idempotent call is resent', async () => {
    let price = '$3';
    const chat = await waitingToPay({
      idempotent: true,
      preview: () => rowsOf({ Total: price }),
      run: () => {
        price = '$9';
        throw new Error('cut off');
      },
    });
    await answer(chat);
    expect(pendingCard(chat)).toMatchObject({ mayHaveRun: true, changes: [{ after: '$9' }] });
    expect(stage.ran).toHaveLength(1);
  });

  it('shows the action as not done if it changed and a message has ended the turn', async () => {
    const [looking, sent] = [gate(), gate()];
    let looks = 0;
    const chat = await waitingToPay({
      preview: async () => {
        if (looks++ > 0) await Promise.all([looking.open(), sent]);
        return rowsOf({ Total: `$${looks}` });
      },
    });
    await Promise.all([chat.answer(pendingCard(chat).id, { accept: true }), looking]);
    await chat.stop();
    sent.open();
    await chat.idle();
    expect(partsOf(chat, 'activity')).toMatchObject([{ tool: 'pay', status: 'refused' }]);
    expect(stage.ran).toEqual([]);
  });

  it('does not look again at a call that a replay finds sent', async () => {
    let refunded = false;
    const preview = () => {
      if (refunded) throw new ToolError('Refunded already.');
      return { title: 'Refund' };
    };
    stage.script(callThenReport(['refund', { amount: 1 }], ['pay', { amount: 2 }]));
    const chat = await stage.chat([stage.tool('refund', { preview, run: () => (refunded = true) }), stage.tool('pay')]);
    await say(chat, 'both');
    await answer(chat);
    expect(textOf(await answer(chat))).toBe('done,done');
  });
});

describe('the card for an action that was just done', () => {
  it('says so, in the same turn and in a later one, and only for the same arguments', async () => {
    stage.script(callThenReport(['pay', { amount: 1 }], ['pay', { amount: 1 }], ['pay', { amount: 2 }]));
    const chat = await stage.chat([stage.tool('pay')]);
    await say(chat, 'pay');
    for (const accept of [true, false, false]) await answer(chat, accept);
    await say(chat, 'again');
    const cards = partsOf(chat, 'card');
    expect(cards.map(({ doneAt }) => doneAt !== undefined)).toEqual([false, true, false, true]);
    expect(cards[3].doneAt).toBe(cards[1].doneAt);
  });

  it('says so when another agent did it while the card waited', async () => {
    stage.script((request) => {
      if (request.purpose.kind === 'route') return route('one', 'two');
      return request.purpose.kind === 'agent' && resultsIn(request).length === 0 ? calls(['pay', { amount: 1 }]) : 'ok';
    });
    const agent = { description: 'Pays', tools: [stage.tool('pay')] };
    const chat = await stage.chat({ agents: { one: agent, two: agent } });
    await say(chat, 'pay');
    await answer(chat);
    await answer(chat);
    expect(pendingCard(chat).doneAt).toBeDefined();
    expect(stage.ran).toHaveLength(1);
  });
});

describe('three looks at a row', () => {
  const cardOf = (label, value, changes?) => ({ title: 'Book', rows: [{ label, value }], changes });
  const drifts = (label, [shown, fresh, later], changes?) =>
    mayBeDrift(cardOf(label, shown, changes), cardOf(label, fresh), cardOf(label, later));

  it.each([
    ['Price held for', ['5 minutes 2 seconds', '59 seconds', '58 seconds']],
    ['Offer', ['$5 for 4:59', '$5 for 3:10', '$5 for 3:09']],
    ['Ends in', ['4m59s', '4m02s', '4m01s']],
  ])('pass a countdown at once: %s %j', (label, values) => expect(drifts(label, values)).toBe(true));

  it.each([
    ['Quote', ['5d3f-11aa', 'ab12-0c0c', '7h2e-9f00']],
    ['As of', ['2030-01-01T10:00:00.120Z', '2030-01-01T10:04:00.500Z', '2030-01-01T10:04:01.550Z']],
    ['Seconds left to pay', ['300', '280', '279']],
    ['Refund', ['$3.17, quote 1001', '$3.17, quote 1002', '$3.17, quote 1003']],
    ['Payment reference', ['1001', '1002', '1003']],
    ['Quote', ['7 is a refund of $3', '8 is a refund of $3', '9 is a refund of $3']],
    ['Quote', ['c4a9d', '1aed2f', 'b1b2d']],
    ['残り', ['20秒', '15秒', '14秒']],
  ])('pass what else moves by itself, once it has been shown as changed: %s %j', (label, values) =>
    expect([drifts(label, values), drifts(label, values, [])]).toEqual([false, true]),
  );

  it.each([
    ['Fare', ['12', '13', '14']],
    ['Total', ['$5, fee 3', '$5, fee 4', '$5, fee 5']],
    ['Fare', ['12 with $1 tip', '13 with $1 tip', '14 with $1 tip']],
    ['Summe', ['12,50', '13,10', '14,20']],
    ['合計', ['300円', '310円', '320円']],
    ['Now', ['EUR12', 'EUR13', 'EUR14']],
    ['Held', ['2 seats for 20 s', '3 seats for 15 s', '3 seats for 14 s']],
    ['Held', ['Tuesday, for 20 s', 'Tuesday, for 15 s', 'Friday, for 14 s']],
    ['Pickup', ['14:00', '16:00', '16:00']],
    ['Massage', ['60 minutes', '30 minutes', '30 minutes']],
  ])('never pass an amount, or a change that stays: %s %j', (label, values) =>
    expect(drifts(label, values, [])).toBe(false),
  );
});

it('lists rows that came and went, and not their order', () => {
  const card = (values) => ({ title: 'Order', ...rowsOf(values) });
  expect(changesBetween(card({ A: '1', B: '2' }), card({ B: '2', A: '1' }))).toBeUndefined();
  expect(changesBetween(card({ A: '1', B: '2' }), card({ A: '1', Fee: '$4' }))).toEqual([
    { label: 'Fee', after: '$4' },
    { label: 'B', before: '2' },
  ]);
});
