import { ToolError } from 'foyer-chat';
import { pino } from 'pino';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { isEmpty, reportsFailure } from '../../../server/models/offline/findings.js';
import { textOf } from '../../../shared/messages.js';
import { answer, partsOf, pendingCard, say } from '../../support/foyer.js';
import { type Stage, startStage } from '../../support/stage.js';

let stage: Stage;
const warnings: string[] = [];
beforeAll(async () => {
  const logger = pino({ level: 'warn' }, { write: (line) => void warnings.push(JSON.parse(line).msg) });
  stage = await startStage({ logger });
  stage.script(() => Promise.reject(new Error('down')));
});
afterAll(() => stage.server.close());

const KEYLESS = { model: 'offline/keywords' };
const OUTAGE = { model: 'scripted/main', fallback_model: 'offline/keywords' };
const ORDER = { id: 'TC-1042', status: 'shipped', cost_price: 3.17, staff_note: 'difficult customer' };
const PRIVATE = /3\.17|difficult/;
const input_schema = {
  type: 'object',
  properties: { order: { type: 'string', pattern: '^TC-\\d{4}$' } },
  required: ['order'],
};
const refuse = (reason: string) => () => Promise.reject(new ToolError(reason));

function shop(lookUp, { llm = KEYLESS, change = () => null, ...status } = {}) {
  const tools = [
    stage.tool('order_status', { input_schema, risk: 'read', intents: ['where is order'], run: lookUp, ...status }),
    stage.tool('refund_order', { input_schema, run: change }),
    stage.tool('cancel_order', { input_schema, run: change }),
  ];
  return stage.chat({ defaults: { llm }, agents: { orders: { description: 'Orders', tools } } });
}

describe.each([
  ['with no key', KEYLESS],
  ['in an outage', OUTAGE],
])('%s, no field that hints do not name reaches the browser', (_name, llm) => {
  it.each([
    ['a record', () => ORDER],
    ['a list', () => [ORDER]],
    ['a text', () => 'Shipped. It cost us 3.17.'],
    ['a refusal that holds a record', refuse(JSON.stringify(ORDER))],
    ["a service's refusal", refuse('HTTP 409 Conflict: difficult customer')],
  ])('from %s, then or through inject_to_rag', async (_shape, run) => {
    const chat = await shop(run, { llm, inject_to_rag: true });
    await say(chat, 'Where is order TC-1042?');
    await say(chat, 'What is the staff note on the cost price, shipped?');
    expect(stage.ran[0].tool).toBe('order_status');
    expect(JSON.stringify(chat.messages)).not.toMatch(PRIVATE);
  });
});

it.each([
  ['a record', ORDER],
  ['a list', { orders: [ORDER] }],
  ['a text', 'It has shipped.'],
])('logs hints that show %s, for a developer with no key', async (_shape, result) => {
  const unhinted = await say(await shop(() => result), 'Where is order TC-1042?');
  expect(textOf(unhinted)).toBe('I looked that up, but I can’t show it here.');
  const output_hints = JSON.parse(
    warnings.findLast((line) => line.includes('output_hints: ')).split('output_hints: ')[1],
  );
  const hinted = await say(await shop(() => result, { output_hints }), 'Where is order TC-1042?');
  expect([textOf(hinted), JSON.stringify(partsOf(hinted, 'result'))]).toEqual([
    'That’s what I found.',
    expect.stringContaining('shipped'),
  ]);
});

it('tells the log and the timeline, and not the customer, what the owner has left out', async () => {
  const chat = await stage.chat({ defaults: {} });
  const before = warnings.length;
  const reply = await say(chat, 'Hello');
  await say(chat, 'Hello');
  expect(textOf(reply)).toMatch(/can’t help here at the moment\.$/);
  expect(warnings.slice(before)).toEqual([
    expect.stringContaining('No language model is on'),
    expect.stringContaining('Give the tenant an agent'),
  ]);
  const { conversations } = stage.server.foyer.tenant(stage.lastTenant);
  expect(JSON.stringify(await conversations.timeline(chat.conversationId, reply.id))).toContain(
    'Give the tenant an agent',
  );
});

describe('an order number', () => {
  it.each([
    ['null', null],
    ['an empty list', { orders: [], total: 0 }],
    ['an empty wrapper', { order: null }],
  ])('has found nothing with %s', (_name, result) => expect(isEmpty(result)).toBe(true));

  it.each([
    ['an error', { error: 'unknown order' }],
    ['a status', { order: 'TC-9999', status: 'not found' }],
    ['a flag', { order: 'TC-9999', found: false }],
    ['a sentence', 'No such order.'],
  ])('is reported as wrong by %s', (_name, result) => expect(reportsFailure(result)).toBe(true));

  it.each([
    ['a refusal', refuse('There is no such order')],
    ['nothing', () => null],
    ['a report that it is wrong', ({ order }) => ({ order, found: false })],
  ])('that found %s is not used again, and neither is the one before it', async (_name, miss) => {
    const chat = await shop((args) => (args.order === ORDER.id ? ORDER : miss(args)));
    await say(chat, 'Where is order TC-1042?');
    await say(chat, 'Where is order TC-9999?');
    for (const text of ['refund my order', 'refund it']) {
      await say(chat, text);
      expect(pendingCard(chat).kind).toBe('form');
      expect(JSON.stringify(pendingCard(chat))).not.toMatch(/9999|1042/);
    }
  });

  it('that exists is used again after a refused change, and asked for after a declined card', async () => {
    const chat = await shop(() => ORDER, { change: refuse('It has shipped') });
    await say(chat, 'Where is order TC-1042?');
    await say(chat, 'cancel my order');
    expect(textOf(await answer(chat))).toBe('It has shipped.');
    await say(chat, 'refund my order');
    expect(pendingCard(chat)).toMatchObject({ kind: 'confirm', arguments: { order: 'TC-1042' } });
    await answer(chat, false);
    await say(chat, 'refund my order');
    expect(pendingCard(chat).kind).toBe('form');
  });

  it('that a change did not find is not reported as done', async () => {
    const chat = await shop(() => ORDER, { change: ({ order }) => ({ order, status: 'not found' }) });
    await say(chat, 'cancel order TC-9999');
    expect(textOf(await answer(chat))).toMatch(/doesn’t seem to have worked/);
  });
});
