import { createAdmin } from 'foyer-chat/admin';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { textOf } from '../../../shared/messages.js';
import { say, startFoyer, type TestFoyer } from '../../support/foyer.js';
import { testModel } from '../../support/local-model.js';
import { databaseOf } from '../admin/stored.js';

const ADMIN_KEY = 'the-admin-key-of-the-gap-tests';
const WRAPPING = ['Do you gift wrap?', 'Can you wrap it as a present?', 'Is gift wrapping available?'];
const ANSWER = { title: 'Do you gift wrap?', text: 'Yes. We wrap any present in gift paper for €3.' };
let server: TestFoyer;

beforeAll(async () => {
  server = await startFoyer({ adminKey: ADMIN_KEY, localModel: await testModel() });
});
afterAll(() => server.close());

async function shop(config = {}, on = server) {
  const agents = { help: { description: 'Questions about the shop', rag: { namespace: 'help' } } };
  const id = await on.tenant({ agents, handoff: { enabled: true }, ...config });
  const api = createAdmin({ url: on.url, key: ADMIN_KEY }).tenant(id);
  await api.knowledge.put('help', { id: 'returns', title: 'Returns', text: 'Returns are free for thirty days.' });
  let users = 0;
  const ask = async (...texts) => {
    const chat = await on.chat(id, { user: { id: `u${++users}` } });
    for (const text of texts) await say(chat, text);
    return chat;
  };
  const counts = async (query?) => (await api.gaps.list(query)).gaps.map(({ count }) => count);
  return { id, api, ask, counts };
}
const byWords = (config = {}) => shop({ defaults: { rag: { embedding_model: 'none' } }, ...config });

test('questions are grouped by meaning and ranked, and the answer written there reaches customers', async () => {
  const { api, ask, counts } = await shop();
  await ask('Hello', 'Where is your nearest store?', 'Where is your nearest store?', 'thanks');
  for (const text of WRAPPING) await ask(text);
  await ask('Are returns free?');
  await ask('Kann ich mit Bitcoin bezahlen?');
  await ask('Kann ich auch in Bitcoin zahlen?');
  const { gaps, total } = await api.gaps.list({ limit: 2 });
  expect([total, gaps]).toMatchObject([3, [{ count: 3, reasons: { no_answer: 3 } }, { count: 2 }]]);
  const [{ id, title, examples }] = gaps;
  expect([title, ...examples].sort()).toEqual(WRAPPING.toSorted());

  const draft = { title: 'Presents', text: 'Can it be a present? Yes, for €3.' };
  const answered = await api.gaps.answer(id, draft);
  expect(answered).toMatchObject({ status: 'answered', answer: { ...draft, agent: 'help', namespace: 'help' } });
  // The second would be quoted only with doubt.
  expect(answered.questions.map(({ findsAnswer }) => findsAnswer)).toEqual([true, false, true]);
  const mended = await api.gaps.answer(id, ANSWER);
  expect(mended.questions.map(({ findsAnswer }) => findsAnswer)).toEqual([true, true, true]);
  for (const text of WRAPPING) expect(textOf((await ask(text)).messages.at(-1))).toMatch(/^> .*€3/);
  expect([await counts(), await counts({ status: 'answered' })]).toEqual([[2, 1], [3]]);

  const missed = await api.gaps.answer(id, { title: 'Parking', text: 'There is a car park behind the station.' });
  expect(missed.questions.map(({ findsAnswer }) => findsAnswer)).toEqual([false, false, false]);
  expect((await api.knowledge.list('help')).documents).toHaveLength(2);
  await ask('Do you offer gift wrap?');
  expect((await api.gaps.list()).gaps).toContainEqual(expect.objectContaining({ id, status: 'open', count: 1 }));
  await api.knowledge.delete('help', missed.answer.documentId);
  expect((await api.gaps.get(id)).answer).toBeUndefined();
});

test('the closest passage, quoted with doubt, is no answer unless the customer says so', async () => {
  const { api, ask, counts } = await shop();
  const doubted = await ask('Can I return a sale item from abroad?');
  expect(textOf(doubted.messages[1])).toContain('the closest I found');
  await ask('Can I return a sale item from abroad?', 'Thanks anyway');
  await ask('Can I return a sale item from abroad?', 'Thanks!');
  expect((await api.outcomes({ quietMinutes: 0 })).total).toMatchObject({ unanswered: 2, confirmed: 1, assumed: 0 });
  expect(await counts()).toEqual([2]);
});

test('a hand-off gives the real question, with what staff replied', async () => {
  const { api, ask } = await byWords();
  const failed = await ask('Do you ship to Norway?', 'I want to talk to a human', 'hello?');
  await api.conversations.takeOver(failed.conversationId, { operator: 'Ana' });
  for (const text of ['Hi! How can I help you today?', 'We ship there in five days.'])
    await api.conversations.post(failed.conversationId, { text });
  await (await ask('Are returns free?', 'Let me speak to a person')).send('My invoice has the wrong address');
  await (await ask('The zip broke after a week')).requestHandoff();
  await ask('I want to talk to a human');
  await ask('Ich möchte mit einem Menschen sprechen');
  await ask('Who is the manager in Leeds?');

  const { gaps } = await api.gaps.list();
  expect(gaps.map(({ title }) => title).sort()).toEqual([
    'Do you ship to Norway?',
    'My invoice has the wrong address',
    'The zip broke after a week',
    'Who is the manager in Leeds?',
  ]);
  expect(await api.gaps.get(gaps.find(({ title }) => title.includes('Norway')).id)).toMatchObject({
    count: 1,
    reasons: { no_answer: 1, handed_off: 1 },
    staffReplies: [{ conversationId: failed.conversationId, author: 'Ana', text: 'We ship there in five days.' }],
  });
});

test('a bad rating makes a gap until it is taken back, and a dismissed gap stays dismissed', async () => {
  const { api, ask, counts } = await byWords();
  const chat = await ask('Are returns free?');
  await chat.feedback(chat.messages[1].id, { rating: 'down', comment: 'And from abroad?' });
  const [rated] = (await api.gaps.list()).gaps;
  expect((await api.gaps.get(rated.id)).questions).toMatchObject([
    { reasons: ['rated_down'], comment: 'And from abroad?' },
  ]);
  await chat.feedback(chat.messages[1].id, null);
  expect(await counts()).toEqual([]);

  await ask('What will the weather be tomorrow?');
  const [{ id }] = (await api.gaps.list()).gaps;
  await api.gaps.dismiss(id);
  await ask('How is the weather tomorrow?');
  expect([await counts(), await counts({ status: 'dismissed' })]).toEqual([[], [2]]);
  await api.gaps.restore(id);
  expect(await counts()).toEqual([2]);
  await expect((await byWords()).api.gaps.dismiss(id)).rejects.toMatchObject({ code: 'not_found' });
});

test('an answer that no agent would read is refused', async () => {
  const { api, ask } = await byWords({ agents: { shop: { description: 'Orders' } } });
  await ask(WRAPPING[0]);
  const [{ id }] = (await api.gaps.list()).gaps;
  await expect(api.gaps.answer(id, ANSWER)).rejects.toThrow('Give one a "rag.namespace"');
  await expect(api.gaps.answer(id, { ...ANSWER, text: ' ' })).rejects.toMatchObject({ problems: [{ path: 'text' }] });
});

test('export, deleting a conversation, erasure, retention and deleting a tenant cover outcomes and gaps', async () => {
  const own = await startFoyer({ adminKey: ADMIN_KEY });
  const database = databaseOf(own);
  onTestFinished(database.close);
  const stored = (tenant) => database.db.collection('gap_questions').countDocuments({ tenant });
  const { id, api, ask, counts } = await shop({ retention_days: 1 }, own);
  const other = await shop({}, own);
  const [deleted] = [
    await ask(WRAPPING[0]),
    await ask(WRAPPING[0]),
    await ask(WRAPPING[0]),
    await other.ask(WRAPPING[0]),
  ];
  expect([await counts(), await other.counts()]).toEqual([[3], [1]]);
  expect((await api.users.export('u2')).insights).toMatchObject([
    { outcome: 'unanswered', questions: [{ text: WRAPPING[0] }] },
  ]);
  await api.conversations.delete(deleted.conversationId);
  expect(await api.users.erase('u2')).toMatchObject({ insights: 1 });
  expect([await stored(id), (await api.outcomes()).total.conversations]).toEqual([1, 1]);

  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 2 * 86_400_000, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  await own.restart();
  await expect.poll(() => stored(id), { timeout: 20_000, interval: 100 }).toBe(0);
  expect(await stored(other.id)).toBe(1);
  await own.foyer.tenants.delete(other.id);
  expect(await stored(other.id)).toBe(0);
  expect(await database.db.collection('outcome_days').countDocuments({ tenant: other.id })).toBe(0);
});
