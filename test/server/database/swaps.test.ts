import { MongoClient } from 'mongodb';
import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { append } from '../../../server/conversations/conversation.js';
import { Conversations } from '../../../server/conversations/conversations.js';
import { Collections } from '../../../server/platform/database/collections.js';
import { isDatabaseUnavailable } from '../../../server/platform/database/errors.js';
import { Events } from '../../../server/platform/events/events.js';
import { proxyDatabase } from '../../chaos/tcp-proxy.js';
import { testDb, testMongoUri } from '../../support/database.js';

const log = pino({ level: 'silent' });
const caller = { tenant: 'acme', user: { id: 'kim', signedIn: true, attributes: {} } };

const open = (db) =>
  new Conversations({ collections: new Collections(db), log, events: new Events(log), replicaSet: false });

/** Two processes' stores, and conversations that the first has cached. */
async function stores(count) {
  const { db, close } = await testDb();
  onTestFinished(close);
  const [here, there] = [open(db), open(db)];
  const made = await Promise.all(Array.from({ length: count }, () => here.create(caller)));
  const titles = () =>
    Promise.all(
      made.map(({ id }) =>
        there.read(id).then(
          ({ title }) => title,
          () => 'gone',
        ),
      ),
    );
  return { db, here, there, ids: made.map(({ id }) => id), titles };
}

const add = (store, id, text) =>
  store.update(id, (conversation) => {
    conversation.title += text;
  });

test('of writes that go together, each is applied once, on the newest version, and none brings back what was deleted', async () => {
  const { here, there, ids, titles } = await stores(6);
  await add(there, ids[2], 'a');
  await add(there, ids[5], 'a');
  await there.delete(ids[3]);
  const results = await Promise.allSettled(ids.map((id) => add(here, id, 'b')));
  expect(results.map(({ reason }) => reason?.code)).toEqual([
    undefined,
    undefined,
    undefined,
    'not_found',
    undefined,
    undefined,
  ]);
  expect(await titles()).toEqual(['b', 'b', 'ab', 'gone', 'b', 'ab']);
  expect(await here.collection.countDocuments()).toBe(5);
});

test('two processes that write to the same conversations at once lose and repeat nothing', async () => {
  const { here, there, ids, titles } = await stores(8);
  await Promise.all([...'abcdef'].flatMap((letter, at) => ids.map((id) => add(at % 2 ? here : there, id, letter))));
  expect((await titles()).map((title) => [...title].sort().join(''))).toEqual(ids.map(() => 'abcdef'));
});

test('a conversation that is too large to store fails alone', async () => {
  const { here, ids, titles } = await stores(4);
  const texts = ['a', 'b', 'x'.repeat(9_000_000), 'd'];
  const results = await Promise.allSettled(ids.map((id, at) => add(here, id, texts[at])));
  expect(results.map(({ status }) => status)).toEqual(['fulfilled', 'fulfilled', 'rejected', 'fulfilled']);
  expect(await titles()).toEqual(['a', 'b', '', 'd']);
});

test('a write that MongoDB refuses fails alone, beside ones that are stored and one that lost its swap', async () => {
  const { db, here, there, ids, titles } = await stores(5);
  await db.command({ collMod: 'conversations', validator: { title: { $ne: 'refused' } } });
  await add(there, ids[3], 'a');
  const texts = ['a', 'b', 'refused', 'd', 'e'];
  const results = await Promise.allSettled(ids.map((id, at) => add(here, id, texts[at])));
  expect(results.map(({ reason }) => reason?.code)).toEqual([undefined, undefined, 121, undefined, undefined]);
  expect(await titles()).toEqual(['a', 'b', '', 'ad', 'e']);
});

test('a write that cannot reach MongoDB counts as an outage, which clients wait out', async () => {
  const database = await proxyDatabase(testMongoUri());
  const client = new MongoClient(database.uri, { retryWrites: false });
  onTestFinished(() => client.close().finally(database.close));
  const store = open(client.db());
  const { id } = await store.create(caller);
  database.down();
  expect(await add(store, id, 'a').catch(isDatabaseUnavailable).finally(database.up)).toBe(true);
});

test('what a process remembers of a deleted conversation is not taken for a new one of the same name', async () => {
  const { here, there, ids, titles } = await stores(1);
  const [id] = ids;
  const say = (store, text) =>
    store.update(id, (conversation) => {
      append(conversation, { id: text, role: 'user', parts: [] });
      conversation.title += text;
    });
  await here.recent.forTurn(await say(here, 'old'), 0, 1);
  await here.flush();
  await there.delete(id);
  await there.create(caller, id);
  await say(there, 'new');
  await there.flush();
  const now = await add(here, id, '.');
  expect(await titles()).toEqual(['new.']);
  expect(here.recent.lacks(now, 'new')).toBe(false);
  expect((await here.recent.between(now, 0, 1)).map(({ message }) => message.id)).toEqual(['new']);
});
