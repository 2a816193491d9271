import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { MongoClient } from 'mongodb';
import { pino } from 'pino';
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { DATA_COLLECTIONS, PASSING_COLLECTIONS } from '../../../server/app/data-stores.js';
import { Conversations } from '../../../server/conversations/conversations.js';
import { Knowledge } from '../../../server/knowledge/knowledge.js';
import { textOf } from '../../../shared/messages.js';
import { answer, say } from '../../support/foyer.js';
import { callThenReport, gate, type Stage, startStage } from '../../support/stage.js';

const adminKey = 'an admin key for these tests';
const logged: string[] = [];
let stage: Stage;
let client: MongoClient;
beforeAll(async () => {
  stage = await startStage({ adminKey, logger: pino({ level: 'trace' }, { write: (line) => void logged.push(line) }) });
  client = await MongoClient.connect(stage.server.options.mongoUri);
});
afterAll(() => Promise.all([stage.server.close(), client.close()]));

const tenant = () => stage.server.foyer.tenant(stage.lastTenant);

/** The collections in which `text` stands anywhere. */
async function holding(text: string) {
  const found = [];
  for (const collection of await client.db().collections()) {
    const documents = await collection.find().toArray();
    const bytes = documents.map(({ data }) => (data?.buffer ? Buffer.from(data.buffer).toString() : '')).join();
    if ((JSON.stringify(documents) + bytes).includes(text)) found.push(collection.collectionName);
  }
  return found;
}

async function paying(config = {}) {
  stage.script(callThenReport(['pay', { amount: 10 }]));
  return stage.tenant({
    agents: { shop: { description: 'Shop', tools: [stage.tool('pay')] } },
    attachments: { enabled: true },
    ...config,
  });
}

it('audits a card answer and its side effect, and keeps them when the conversation is deleted', async () => {
  const chat = await stage.server.chat(await paying(), { user: { id: 'u1' } });
  await say(chat, 'pay');
  await answer(chat);
  await chat.deleteConversation(chat.conversationId);
  const entries = await tenant().audit.list();
  expect(entries.map(({ type, outcome, status }) => `${type} ${outcome ?? status}`).sort()).toEqual([
    'card_answered accepted',
    'side_effect done',
    'side_effect started',
  ]);
  for (const entry of entries) expect(entry).toMatchObject({ userId: 'u1', tool: 'pay', arguments: { amount: 10 } });
  expect(await tenant().audit.list({ after: entries[0].id, limit: 1 })).toEqual([entries[1]]);
});

it('exports one customer whole, then erases every trace of them and of nobody else', async () => {
  await paying();
  const chats = {};
  for (const id of ['leaver', 'stayer']) {
    const chat = await stage.server.chat(stage.lastTenant, { user: { id: `${id}-id`, email: `${id}@example.com` } });
    await chat.send(`${id} words`, { files: [await chat.upload(new Blob([`${id} attachment`]), `${id}.txt`)] });
    await chat.idle();
    await answer(chat);
    await say(chat, `${id} waiting`);
    await tenant().knowledge.put('notes', { id: 'n', title: 'Note', text: `${id} note` }, { userId: `${id}-id` });
    chat.close();
    chats[id] = chat;
  }
  const exported = JSON.stringify(await tenant().users.export('leaver-id'));
  for (const text of [
    'leaver words',
    'leaver waiting',
    'leaver.txt',
    'leaver note',
    'side_effect',
    'leaver@example.com',
  ])
    expect(exported).toContain(text);
  expect(exported).not.toContain('stayer');
  const before = await holding('stayer');
  await tenant().users.erase('leaver-id');
  expect(await holding('leaver')).toEqual([]);
  expect(await holding('stayer')).toEqual(before);
  await stage.server.foyer.tenants.delete(stage.lastTenant);
  expect(await holding('stayer')).toEqual([]);
});

it("removes conversations that are older than their tenant's retention", async () => {
  const chats = [
    await stage.server.chat(await paying({ retention_days: 30 })),
    await stage.server.chat(await paying()),
  ];
  await Promise.all(chats.map((chat, index) => say(chat, `retained-${index}`).then(() => chat.close())));
  vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true, now: Date.now() + 31 * 24 * 60 * 60 * 1000 });
  onTestFinished(() => void vi.useRealTimers());
  await stage.restart();
  await vi.waitFor(async () => expect(await holding('retained-0')).toEqual([]), 30_000);
  expect(await holding('retained-1')).not.toEqual([]);
});

it('spares a conversation that gets a message while retention is at work', async () => {
  const chat = await stage.server.chat(await paying({ retention_days: 30 }));
  await say(chat, 'long ago');
  const { closeIfIdleSince } = Conversations.prototype;
  const [reached, written] = [gate(), gate()];
  let isClosed;
  const spy = vi.spyOn(Conversations.prototype, 'closeIfIdleSince').mockImplementation(async function (id, cutoff) {
    if (id !== chat.conversationId) return false;
    reached.open();
    await written;
    isClosed = await closeIfIdleSince.call(this, id, cutoff);
    return isClosed;
  });
  vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true, now: Date.now() + 31 * 24 * 60 * 60 * 1000 });
  onTestFinished(() => void [vi.useRealTimers(), spy.mockRestore()]);
  await stage.restart();
  await reached;
  const { conversations } = tenant();
  await conversations.post(chat.conversationId, { text: 'just in time' });
  written.open();
  await vi.waitFor(() => expect(isClosed).toBe(false), 30_000);

  const later = new Date(Date.now() + 1000);
  expect(await closeIfIdleSince.call(spy.mock.contexts[0], chat.conversationId, later)).toBe(true);
  await expect(conversations.post(chat.conversationId, { text: 'too late' })).rejects.toMatchObject({
    code: 'not_found',
  });
  await conversations.delete(chat.conversationId);
});

it('leaves no result in knowledge when a conversation is erased while it is written', async () => {
  const [reached, erased] = [gate(), gate()];
  const { remember } = Knowledge.prototype;
  const spy = vi.spyOn(Knowledge.prototype, 'remember').mockImplementation(async function (memory) {
    reached.open();
    await erased;
    return remember.call(this, memory);
  });
  onTestFinished(() => spy.mockRestore());
  const tools = [stage.tool('track', { risk: 'read', run: () => ({ courier: 'late-writer' }) })];
  stage.script(callThenReport(['track', { amount: 1 }]));
  const chat = await stage.chat({
    agents: { shop: { description: 'Shop', tools } },
    tools: { track: { inject_to_rag: true } },
  });
  await chat.send('Track it');
  await reached;
  await tenant().conversations.delete(chat.conversationId);
  erased.open();
  await spy.mock.results[0].value;
  await vi.waitFor(async () => expect(await holding('late-writer')).toEqual([]), 30_000);
});

it('rotates the secret with nobody locked out, and a waiting card intact', async () => {
  await paying({ providers: { openai: { api_key: 'a-planted-key' } } });
  const signed = await tenant().signUser({ id: 'u1' });
  const visitor = await stage.server.chat(stage.lastTenant);
  await say(visitor, 'pay');
  const { token } = visitor;
  visitor.close();
  await stage.restart({
    secret: 'another secret, also long enough to draw no warning',
    previousSecrets: [stage.server.options.secret],
  });
  const returned = await stage.server.chat(stage.lastTenant, { token });
  await stage.server.foyer.reseal();
  await stage.restart({ previousSecrets: [] });
  expect(textOf(await answer(returned))).toBe('done');
  expect((await stage.server.chat(stage.lastTenant, { token: signed })).session.user.id).toBe('u1');
  await expect(stage.server.chat(stage.lastTenant, { token })).rejects.toMatchObject({ code: 'invalid_token' });
  expect([...(await holding('a-planted-key')), ...(await holding(signed))]).toEqual([]);
});

it('logs JSON with the tenant, conversation and turn, and no message text', async () => {
  stage.script(callThenReport(['look', { amount: 1 }]));
  const chat = await stage.chat([
    stage.tool('look', { risk: 'read', run: () => Promise.reject(new Error('the cause')) }),
  ]);
  const reply = await say(chat, 'private words');
  const ids = { tenant: stage.lastTenant, conversation: chat.conversationId, turn: reply.id };
  expect(logged.map((line) => JSON.parse(line))).toContainEqual(
    expect.objectContaining({ ...ids, err: expect.objectContaining({ message: 'the cause' }) }),
  );
  expect(logged.join()).not.toMatch(/private words|leaver words|a-planted-key/);
});

it('answers health checks to anyone, and metrics only to the admin key', async () => {
  const get = (path, key?) =>
    fetch(stage.server.url + path, { headers: key ? { authorization: `Bearer ${key}` } : {} });
  const statuses = await Promise.all([get('/healthz'), get('/readyz'), get('/metrics'), get('/metrics', 'wrong')]);
  expect(statuses.map(({ status }) => status)).toEqual([200, 200, 401, 401]);
  expect(await (await get('/metrics', adminKey)).text()).toContain(
    `foyer_turns_total{tenant="${stage.lastTenant}",status="done"} 1`,
  );
});

it('has every collection on the list of stores, or among those that hold nothing for long', async () => {
  await stage.server.foyer.tenant(await stage.server.tenant()).trials.start();
  const made = (await client.db().collections()).map(({ collectionName }) => collectionName);
  // Some are made only at their first write, so the source is read too.
  const sources = (await readdir('server', { recursive: true })).filter((name) => name.endsWith('.ts'));
  const texts = await Promise.all(sources.map((name) => readFile(join('server', name), 'utf8')));
  const named = [...texts.join().matchAll(/[cC]ollection(?:<[^(]*>)?\('([a-z_]+)'/g)].map(([, name]) => name);
  expect(new Set([...made, ...named])).toEqual(new Set([...DATA_COLLECTIONS, ...PASSING_COLLECTIONS]));
});
