import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { Conversations } from '../../../server/conversations/conversations.js';
import { Collections } from '../../../server/platform/database/collections.js';
import { Events } from '../../../server/platform/events/events.js';
import { testDb } from '../../support/database.js';

const log = pino({ level: 'silent' });
const caller = { tenant: 'acme', user: { id: 'kim', signedIn: true, attributes: {} } };

/** Two processes' stores, and conversations that the first has cached. */
async function stores(count) {
  const { db, close } = await testDb();
  onTestFinished(close);
  const open = () =>
    new Conversations({ collections: new Collections(db), log, events: new Events(log), replicaSet: false });
  const [here, there] = [open(), open()];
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
  return { here, there, ids: made.map(({ id }) => id), titles };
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
