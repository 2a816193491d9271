import { afterAll, beforeAll, expect, it } from 'vitest';
import { answer, pendingCard, say, until } from '../support/foyer.js';
import { callThenReport, startStage } from '../support/stage.js';

let stage;
beforeAll(async () => {
  stage = await startStage();
  stage.tool('refund');
});
afterAll(() => stage?.server.close());

const ask = (tenant, body, headers) =>
  fetch(`${stage.server.url}/tenants/${tenant}/unread`, { method: 'POST', body: JSON.stringify(body), headers });
const unread = async (tenant, token) => (await ask(tenant, { token })).json();
const NOTHING = { conversations: [], awaited: false };

it("counts staff's messages in each conversation until the user has read them, on any device", async () => {
  stage.script(() => 'Hello');
  const phone = await stage.chat([], { user: { id: 'kim' } });
  const tenant = stage.lastTenant;
  const { conversations } = stage.server.foyer.tenant(tenant);
  await say(phone, 'First');
  expect(await unread(tenant, phone.token)).toEqual(NOTHING);
  const first = phone.conversationId;
  await phone.newConversation();
  await say(phone, 'Second');
  await conversations.takeOver(first, { operator: 'Ana' });
  for (const text of ['One', 'Two']) await conversations.post(first, { text, operator: 'Ana' });
  expect(await unread(tenant, phone.token)).toMatchObject({
    conversations: [{ id: first, count: 2 }],
    latest: { author: 'Ana', parts: [{ text: 'Two' }] },
    awaited: true,
  });
  expect((await phone.conversations()).conversations.map((each) => each.unread)).toEqual([2, undefined]);

  const stranger = await stage.server.chat(tenant);
  expect(await unread(tenant, stranger.token)).toEqual(NOTHING);
  const laptop = await stage.server.chat(tenant, { user: { id: 'kim' }, conversationId: first });
  expect(laptop.unread).toBe(2);
  await laptop.markRead();
  expect([laptop.unread, await unread(tenant, phone.token)]).toEqual([0, { conversations: [], awaited: true }]);
});

it('counts a decision on an approval, and not a withdrawal', async () => {
  stage.script(callThenReport(['refund', { amount: 500 }]));
  const chat = await stage.chat({
    agents: { shop: { description: 'The shop', tools: ['refund'] } },
    rules: [{ name: 'large', tools: ['refund'], require: 'args.amount < 200', otherwise: 'approve' }],
  });
  const tenant = stage.lastTenant;
  const { approvals } = stage.server.foyer.tenant(tenant);
  const request = async () => {
    await say(chat, 'Refund');
    await answer(chat);
    expect(pendingCard(chat).kind).toBe('approval');
  };
  await request();
  expect(await unread(tenant, chat.token)).toEqual({ conversations: [], awaited: true });
  await answer(chat, false);
  expect(await unread(tenant, chat.token)).toEqual(NOTHING);

  await request();
  await approvals.decide((await approvals.list()).approvals[0].id, { approve: true, operator: 'Ana', note: 'Private' });
  await until(chat, () => chat.unread === 1 && !chat.busy);
  const news = await unread(tenant, chat.token);
  expect(news).toMatchObject({
    conversations: [{ count: 1 }],
    latest: { parts: [{ kind: 'approval', status: 'accepted' }] },
  });
  expect(JSON.stringify(news)).not.toContain('Private');
});

it("tells nothing to another tenant's token, another origin or a bad body", async () => {
  const { token } = await stage.chat([]);
  const own = stage.lastTenant;
  const other = await stage.tenant([]);
  const refusals = [
    ask(other, { token }),
    ask(own, { token }, { origin: 'https://elsewhere.example' }),
    ask(own, {}),
    ask(own, { token: 'x'.repeat(20_000) }),
  ];
  const codes = await Promise.all(refusals.map(async (refusal) => (await (await refusal).json()).error.code));
  expect(codes).toEqual(['invalid_token', 'origin_not_allowed', 'invalid_request', 'too_large']);
});
