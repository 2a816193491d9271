import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { MongoClient } from 'mongodb';
import { pino } from 'pino';
import { expect, it, onTestFinished } from 'vitest';
import { DATA_COLLECTIONS } from '../../../server/app/data-stores.js';
import { backUp } from '../../../server/management/backup/backup.js';
import { checkedHeading } from '../../../server/management/backup/backup-file.js';
import { restore } from '../../../server/management/backup/restore.js';
import { openDatabase } from '../../../server/platform/database/database.js';
import { TEST_SECRET, testMongoUri } from '../../support/database.js';
import { answer, partsOf, pendingCard, say, startFoyer } from '../../support/foyer.js';
import { startSmtp } from '../../support/smtp.js';
import { callThenReport, gate, startStage } from '../../support/stage.js';
import { ADMIN_KEY } from '../admin/rig.js';
import { browserAt, join as joinTeam } from '../staff/people.js';
import { runHere } from './in-process.js';
import { project } from './project.js';

const log = pino({ level: 'silent' });

async function opened(options) {
  const database = await openDatabase({ ...options, log, guest: true, asItIs: true });
  onTestFinished(database.close);
  return database;
}

it('restores without anything that could send an action again, and tells those customers', async () => {
  const { root, write } = await project();
  const file = join(root, 'first.gz');
  const stage = await startStage();
  onTestFinished(() => stage.server.close());
  const { options } = stage.server;
  const [looking, answered] = [gate(), gate()];
  let look = () => {};
  stage.script(callThenReport(['pay', { amount: 10 }]));
  const tenant = await stage.tenant([stage.tool('pay', { preview: async () => ({ title: (await look()) ?? 'Pay' }) })]);
  const chats = await Promise.all([1, 2, 3].map(() => stage.server.chat(tenant)));
  const [waiting, failed, confirmed] = chats;
  for (const chat of chats) await say(chat, 'pay');
  look = () => Promise.reject(new Error('down'));
  await answer(failed);
  look = () => Promise.all([looking.open(), answered]).then(() => {});
  await Promise.all([looking, confirmed.answer(pendingCard(confirmed).id, { accept: true })]);

  const database = await opened(options);
  const heading = await backUp(database, file);
  answered.open();
  const card = pendingCard(waiting);
  await Promise.all([answer(waiting), failed.retry(failed.messages[1].id).then(() => failed.idle()), confirmed.idle()]);
  expect(stage.ran).toHaveLength(3);

  const beside = restore(database.db, { file, heading }, { log, collections: [], beforeStart: async () => {} });
  await expect(beside).rejects.toThrow('Stop it first');
  await write('short.gz', (await readFile(file)).subarray(0, -30));
  await expect(checkedHeading(join(root, 'short.gz'))).rejects.toThrow('not a whole backup');
  await stage.server.close();
  const restored = await runHere(root, ['restore', file, '--yes'], {
    MONGODB_URI: options.mongoUri,
    FOYER_SECRET: options.secret,
  });
  expect(restored).toMatchObject({ code: 0, stdout: expect.stringContaining('withdrawn in') });

  await stage.restart();
  const tabs = await Promise.all(chats.map(({ token }) => stage.server.chat(tenant, { token })));
  for (const tab of tabs) expect(partsOf(tab, 'error').at(-1).message).toMatch(/^Pay: .*Please check/);
  expect(await tabs[0].answer(card.id, { accept: true })).toBe('expired');
  await expect(tabs[1].retry(tabs[1].messages[1].id)).rejects.toMatchObject({ code: 'conflict' });
  for (const tab of [tabs[0], tabs[2]]) {
    await say(tab, 'pay');
    expect(pendingCard(tab).mayHaveRun).toBe(true);
  }
  expect(stage.ran).toHaveLength(3);
  expect((await stage.server.foyer.tenant(tenant).conversations.unknownOutcomes()).outcomes).toHaveLength(2);
});

it('revives no session, link or mail, and keeps nothing later but the wish for no mail', async () => {
  const file = join((await project()).root, 'people.gz');
  const smtp = await startSmtp();
  onTestFinished(smtp.close);
  smtp.refuse = () => 451;
  let server = await startFoyer({ adminKey: ADMIN_KEY, trustProxy: 1, email: smtp.email });
  onTestFinished(() => server.close());
  const tenant = await server.tenant();
  const ana = await joinTeam(server, tenant, 'owner');
  const { link } = await server.foyer.tenant(tenant).staff.invite({ email: 'bo@acme.example', role: 'owner' });
  const database = await opened(server.options);
  const { db } = database;
  const waitingMail = () => db.collection('webhook_deliveries').countDocuments({ dueAt: { $exists: true } });
  expect(await waitingMail()).toBe(2);
  const heading = await backUp(database, file);
  await server.foyer.tenant(tenant).savedReplies.put('later', { text: 'Its collection is new' });
  await server.foyer.tenant(tenant).notices.set(ana.id, { email: false });
  await db.collection('the_hosts_own').insertOne({});
  await server.close();

  await restore(db, { file, heading }, { log, collections: DATA_COLLECTIONS, beforeStart: async () => {} });
  expect([await waitingMail(), await db.collection('the_hosts_own').countDocuments()]).toEqual([0, 1]);
  server = await startFoyer(server.options);
  const browser = browserAt(server.url);
  browser.headers.cookie = ana.headers.cookie;
  expect(await browser.roles()).toBeUndefined();
  await expect(browser.accept(link)).rejects.toMatchObject({ code: 'invalid_token' });
  expect(await browser.signIn(ana.email)).toMatchObject({ roles: { [tenant]: 'owner' } });
  expect(await server.foyer.tenant(tenant).savedReplies.list()).toEqual([]);
  expect(await server.foyer.tenant(tenant).notices.get(ana.id)).toMatchObject({ email: false });
});

it('takes every collection as it was at one moment, with its types and indexes, and opens only after a whole restore', async () => {
  const file = join((await project()).root, 'backup.gz');
  const options = { mongoUri: testMongoUri(), secret: TEST_SECRET };
  await (await openDatabase({ ...options, log })).close();
  const client = new MongoClient(options.mongoUri, { writeConcern: { w: 'majority' } });
  onTestFinished(() => client.close());
  const [a, b] = ['a', 'b'].map((name) => client.db().collection(name));
  const kept = { _id: 1, at: new Date(0), schema: { $date: 'text' }, bytes: Buffer.from([0, 255]), count: 0 };
  await Promise.all([a.insertOne(kept), b.insertOne(kept), b.createIndex({ at: 1 }, { sparse: true })]);
  const before = await a.findOne();

  // Each read of the backup follows a write to both.
  const database = await opened(options);
  const { db } = database;
  const collection = (name) => {
    const real = db.collection(name);
    const count = () => Promise.all([a, b].map((one) => one.updateOne({}, { $inc: { count: 1 } })));
    const listIndexes = () => ({ toArray: () => count().then(() => real.indexes()) });
    return /^[ab]$/.test(name) ? { listIndexes, find: real.find.bind(real) } : real;
  };
  const busy = { client: db.client, listCollections: db.listCollections.bind(db), collection };
  const heading = await backUp({ ...database, db: busy }, file);
  const restoring = (beforeStart) => restore(db, { file, heading }, { log, collections: [], beforeStart });
  await expect(restoring(() => Promise.reject(new Error('cut')))).rejects.toThrow('cut');
  await expect(startFoyer(options)).rejects.toThrow('has not finished');
  await restoring(async () => {});
  await (await openDatabase({ ...options, log })).close();
  expect(await a.findOne()).toEqual(await b.findOne());
  expect({ ...(await a.findOne()), count: 0 }).toEqual(before);
  expect(await b.indexes()).toMatchObject([{}, { key: { at: 1 }, sparse: true }]);
  expect((await stat(file)).mode & 0o077).toBe(process.platform === 'win32' ? 0o066 : 0);
});
