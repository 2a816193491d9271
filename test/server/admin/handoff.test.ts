import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { answer, partsOf, pendingCard, say, until } from '../../support/foyer.js';
import { callThenReport, gate, textIn } from '../../support/stage.js';
import { startOpenAi } from '../../support/stand-ins/openai.js';
import { rewardsCard } from './agent-card.js';
import { eventually, startAdminStage, startReceiver } from './rig.js';
import { databaseOf } from './stored.js';

let stage;
let database;
beforeAll(async () => {
  stage = await startAdminStage();
  stage.tool('refund');
  database = databaseOf(stage.server);
});
afterAll(() => database.close());

async function desk(config = {}) {
  const chat = await stage.chat({
    agents: { shop: { description: 'Shop', tools: ['refund'] } },
    handoff: { enabled: true },
    ...config,
  });
  const acme = stage.admin.tenant(stage.lastTenant);
  return { chat, acme, id: chat.conversationId, conversations: acme.conversations };
}

function listen(tenant, ...types) {
  const heard = [];
  for (const type of types)
    onTestFinished(stage.server.foyer.on(type, (event) => event.tenant === tenant && heard.push(event)));
  return heard;
}

test('a customer asks, a member of staff answers under their name, and the assistant picks up after', async () => {
  const { chat, acme, id, conversations } = await desk();
  const receiver = await startReceiver();
  await acme.webhooks.create({ url: receiver.url, events: ['handoff'] });
  const heard = listen(acme.id, 'handoff');
  stage.script(() => 'The parcel is lost');
  await say(chat, 'Where is my parcel?');
  await chat.requestHandoff();
  const handoff = { status: 'requested', summary: expect.stringContaining('parcel') };
  expect((await conversations.list({ handoff: 'any' })).conversations).toMatchObject([{ id, handoff }]);
  expect(JSON.parse((await receiver.count(1))[0].body).data).toMatchObject({ conversationId: id, ...handoff });

  const modelCalls = stage.requests.length;
  await conversations.takeOver(id, { operator: 'Ana' });
  await say(chat, 'Anyone?');
  const posted = await conversations.post(id, { text: 'I will send a new one.', id: 'once' });
  expect((await conversations.post(id, { text: 'I will send a new one.', id: 'once' })).id).toBe(posted.id);
  await until(chat, () => chat.messages.at(-1).id === posted.id);
  expect(chat.messages.slice(2)).toMatchObject([{ role: 'user' }, { role: 'operator', author: 'Ana' }]);
  expect([chat.handoff, stage.requests.length]).toEqual([{ status: 'active', operator: 'Ana' }, modelCalls]);

  await conversations.handBack(id);
  await until(chat, () => !chat.handoff);
  expect((await say(chat, 'Thanks')).role).toBe('assistant');
  expect(textIn(stage.requests.at(-1))).toContain('I will send a new one.');
  expect(heard.map(({ status }) => status)).toEqual(['requested', 'active', 'ended']);
  expect((await conversations.list({ handoff: 'any' })).conversations).toEqual([]);
});

test('an agent asks with its own summary, and when nobody comes the customer leaves an address', async () => {
  const { chat, conversations } = await desk({ handoff: { enabled: true, timeout_seconds: 0.2 } });
  stage.script(callThenReport(['ask_for_a_person', { summary: 'Wants a manager' }]));
  await say(chat, 'A person, please');
  await until(chat, () => chat.handoff?.status === 'missed');
  await chat.leaveEmail('kim@acme.example');
  const handoff = { status: 'missed', summary: 'Wants a manager', email: 'kim@acme.example' };
  expect((await conversations.list({ handoff: 'missed' })).conversations).toMatchObject([{ handoff }]);
});

test('of two colleagues one gets the conversation, and the other needs force', async () => {
  const { chat, id, conversations } = await desk();
  const results = await Promise.allSettled(['Ana', 'Ben'].map((operator) => conversations.takeOver(id, { operator })));
  expect(results.flatMap(({ reason }) => reason?.code ?? [])).toEqual(['conflict']);
  await conversations.takeOver(id, { operator: 'Cy', force: true });
  expect(await until(chat, () => chat.handoff?.operator === 'Cy' && chat.handoff)).toMatchObject({ status: 'active' });
});

test('taking over withdraws a waiting card, and silences a reply that is being written', async () => {
  const { chat, id, conversations } = await desk();
  stage.script(callThenReport(['refund', { amount: 5 }]));
  await say(chat, 'Refund');
  const card = pendingCard(chat);
  await conversations.takeOver(id, { operator: 'Ana' });
  expect(await chat.answer(card.id, { accept: true })).toBe('superseded');
  await conversations.handBack(id);

  const [asked, released] = [gate(), gate()];
  stage.script(async () => {
    asked.open();
    await released;
    return 'Too late';
  });
  await chat.send('Hello');
  await asked;
  await conversations.takeOver(id, { operator: 'Ana' });
  await chat.idle();
  released.open();
  expect([stage.ran, partsOf(chat.messages.at(-1), 'text')]).toEqual([[], []]);
});

test("a post with no author is the assistant's, and starts no turn", async () => {
  const { chat, id, conversations } = await desk();
  await conversations.post(id, { text: 'Your order has shipped.' });
  await until(chat, () => chat.messages.length > 0);
  expect([chat.messages.map(({ role }) => role), stage.requests]).toEqual([['assistant'], []]);
});

test('the host program hears each event of a turn in order, whatever another listener throws', async () => {
  const { chat, acme, id } = await desk();
  onTestFinished(stage.server.foyer.on('message', () => Promise.reject(new Error('a faulty listener'))));
  const heard = listen(acme.id, 'message', 'card_answered', 'side_effect', 'turn_ended', 'feedback');
  stage.script(callThenReport(['refund', { amount: 5 }]));
  await say(chat, 'Refund');
  await chat.feedback((await answer(chat)).id, { rating: 'up' });
  expect(heard).toMatchObject([
    { type: 'message', conversationId: id, message: { role: 'user' } },
    { type: 'card_answered', status: 'accepted', arguments: { amount: 5 } },
    { type: 'side_effect', outcome: 'started' },
    { type: 'side_effect', outcome: 'done' },
    { type: 'message', message: { role: 'assistant' } },
    { type: 'turn_ended', status: 'done', toolCalls: 1 },
    { type: 'feedback', feedback: { rating: 'up' } },
  ]);
  expect(() => stage.server.foyer.on('mesage', () => {})).toThrow('The events are');
});

test('spent tokens show in the timeline and the stats, and the budget and a review reach a webhook', async () => {
  const standIn = await startOpenAi(() => 'A reply of several tokens');
  onTestFinished(() => standIn.close());
  const providers = { openai: { base_url: standIn.url, api_key: standIn.provider.apiKey } };
  const { chat, acme, id } = await desk({
    providers,
    defaults: { llm: { model: 'openai/gpt-5.4' } },
    limits: { tokens_per_day: 1 },
  });
  const receiver = await startReceiver();
  await acme.webhooks.create({ url: receiver.url, events: ['budget', 'contract_reviewed'] });
  const { usage, steps } = await acme.conversations.timeline(id, (await say(chat, 'Hi')).id);
  expect(Math.min(usage.input, usage.output)).toBeGreaterThan(0);
  expect(steps).toMatchObject([{ usage }]);
  await eventually(async () => expect((await acme.stats()).total.usage).toEqual(usage));
  await acme.contracts.submit(rewardsCard(receiver.url));
  const seen = () =>
    receiver.received.map(({ body }) => JSON.parse(body).data).map(({ level, action }) => level ?? action);
  await eventually(async () => expect(seen().sort()).toEqual(['exceeded', 'submit', 'warning']));
});

test('a failed reply cannot be tried again while a person has been asked for', async () => {
  const { chat } = await desk();
  stage.script(() => Promise.reject(new Error('down')));
  const reply = await say(chat, 'Hello');
  expect(partsOf(reply, 'error')).toMatchObject([{ retry: true }]);
  stage.script(() => 'A summary');
  await chat.requestHandoff();
  await expect(chat.retry(reply.id)).rejects.toThrow('handed to a person');
});

test('a message that waited for a person in format 1 is answered once the assistant is back', async () => {
  const { chat, id, conversations } = await desk();
  await chat.requestHandoff();
  await say(chat, 'Where is my parcel?');
  const collection = database.db.collection('conversations');
  // Format 1 held no turn for such a message.
  const { handoffs, ...state } = JSON.parse((await collection.findOne({ _id: id })).state);
  expect(handoffs.held).toHaveLength(1);
  await collection.updateOne({ _id: id }, { $set: { state: JSON.stringify(state) } });

  stage.script((request) => `You asked: ${textIn(request).includes('Where is my parcel?')}`);
  await stage.restart();
  await conversations.handBack(id);
  await until(chat, () => partsOf(chat, 'text').some(({ text }) => text === 'You asked: true'));
});
