import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import Router from '@koa/router';
import Koa from 'koa';
import { pino } from 'pino';
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { Files } from '../../../server/conversations/files/files.js';
import { Knowledge } from '../../../server/knowledge/knowledge.js';
import { Collections } from '../../../server/platform/database/collections.js';
import { Keyring } from '../../../server/platform/identity/keyring.js';
import { fileRoutes } from '../../../server/transport/file-routes.js';
import { TEST_SECRET, testDb } from '../../support/database.js';
import { paragraph, wordFile, workbook } from './office-samples.js';
import { PNG, pdfOf } from './samples.js';

let database;
let knowledge;
let files;
let server;

beforeAll(async () => {
  database = await testDb();
  const shared = { db: database.db, log: pino({ level: 'silent' }) };
  knowledge = await Knowledge.open({ ...shared, embedder: async () => undefined });
  const collections = new Collections(shared.db);
  files = new Files({ ...shared, collections, keyring: new Keyring(TEST_SECRET), knowledge });
  await collections.createIndexes();
  const router = new Router();
  fileRoutes(router, { files, screen: async (_sender, _conversation, file) => file });
  server = new Koa().use(router.routes()).listen(0, '127.0.0.1');
  await once(server, 'listening');
});
afterEach(() => vi.useRealTimers());
afterAll(async () => {
  server.close().closeAllConnections();
  files.close();
  await knowledge.close();
  await database.close();
});

function conversation({ tenant = randomUUID(), userId = 'kim', conversationId = 'c1', maxBytes = 100_000 } = {}) {
  const caller = { tenant, user: { id: userId, signedIn: true, attributes: {} } };
  const link = (fileId) =>
    `http://127.0.0.1:${server.address().port}${files.ticket({ caller, conversationId, fileId, maxBytes })}`;
  const upload = async (name, body, url = link()) =>
    (await fetch(`${url}?name=${encodeURIComponent(name)}`, { method: 'POST', body, duplex: 'half' })).json();
  return { tenant, link, upload };
}
const later = (minutes) => vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + minutes * 60_000 });

test('the type comes from the content, and a download cannot run as a page', async () => {
  const { upload, link } = conversation();
  expect(await upload('photo.txt', PNG)).toMatchObject({ type: 'file', mediaType: 'image/png', size: PNG.length });
  const page = await upload('..\\..\\größe"\r\n.html', '<script>alert(1)</script>');
  expect(page).toMatchObject({ name: 'größe".html', mediaType: 'text/plain' });
  const response = await fetch(link(page.id));
  expect(Object.fromEntries(response.headers)).toMatchObject({
    'content-type': 'text/plain',
    'content-disposition': expect.stringMatching(/^attachment; filename/),
    'x-content-type-options': 'nosniff',
    'content-security-policy': "default-src 'none'; sandbox",
    'access-control-allow-origin': '*',
  });
  expect(await response.text()).toBe('<script>alert(1)</script>');
});

test('Word and Excel files are attached as what they are, and the model gets their text', async () => {
  const { upload, tenant } = conversation();
  const letter = await upload('letter', await wordFile(paragraph('My order is A-1.')));
  const order = await upload(
    'order.xlsx',
    await workbook({
      Sheet1: {
        rows: [
          ['Item', 'Qty'],
          ['Mug', 2],
        ],
      },
    }),
  );
  expect([letter.mediaType, order.mediaType]).toEqual([
    expect.stringMatching(/wordproc/),
    expect.stringMatching(/spread/),
  ]);
  expect((await files.forModel(tenant, 'c1', [letter.id, order.id])).texts.map(({ text }) => text)).toEqual([
    'My order is A-1.',
    '| Item | Qty |\n| --- | --- |\n| Mug | 2 |',
  ]);
});

test('a bad file is refused with its name and the cause', async () => {
  const { upload } = conversation();
  const cases = [
    ['locked.pdf', await pdfOf([[11, 'Secret']], { userPassword: 'x' }), 'encrypted'],
    ['scan.pdf', await pdfOf([]), 'scanned'],
    ['photo.png', '<svg onload="alert(1)"/>', 'not what its name says'],
    ['notes.txt', Buffer.from('MZ\x90\0\x03\0\0\0'.repeat(20), 'latin1'), 'a .exe file'],
    ['nothing.txt', '', 'empty'],
  ];
  for (const [name, body, cause] of cases) {
    expect((await upload(name, body)).error).toEqual({
      code: 'invalid_document',
      message: expect.stringMatching(`${name}.*${cause}`),
    });
  }
});

test('a file over the limit is refused before it has all arrived', async () => {
  const { upload } = conversation({ maxBytes: 1000 });
  expect((await upload('big.txt', 'x'.repeat(1001))).error.code).toBe('too_large');
  const endless = new ReadableStream({ start: (body) => body.enqueue(Buffer.alloc(2000, 'x')) });
  expect((await upload('endless.txt', endless)).error.code).toBe('too_large');
  expect(await upload('fits.txt', 'x'.repeat(1000))).toMatchObject({ size: 1000 });
});

test('a conversation holds twenty files, however they race', async () => {
  const { upload } = conversation();
  const answers = [];
  for (let round = 0; round < 7; round++)
    answers.push(...(await Promise.all([1, 2, 3].map(() => upload('a.png', PNG)))));
  expect(answers.flatMap(({ error }) => error?.code ?? [])).toEqual(['too_large']);
});

test('only the owner and the admin read a file', async () => {
  const { tenant, upload, link } = conversation();
  const { id } = await upload('a.png', PNG);
  for (const other of [{}, { tenant, userId: 'lee' }, { tenant, conversationId: 'c2' }]) {
    expect((await fetch(conversation(other).link(id))).status).toBe(404);
  }
  await expect(files.describe(tenant, 'c2', [id])).rejects.toMatchObject({ code: 'not_found' });
  expect((await fetch(link())).status).toBe(403);
  expect((await upload('a.png', PNG, link(id))).error.code).toBe('forbidden');
  expect((await fetch(link(id).slice(0, -4))).status).toBe(401);
  expect(Buffer.concat(await (await files.read(tenant, id)).content.toArray())).toEqual(PNG);

  await files.moveUser(tenant, 'kim', 'lee');
  const moved = conversation({ tenant, userId: 'lee' }).link(id);
  expect([(await fetch(link(id))).status, (await fetch(moved)).status]).toEqual([404, 200]);
  later(11);
  expect((await (await fetch(moved)).json()).error.code).toBe('token_expired');
});

test("a sent file reaches the model and the conversation's scope; one never sent expires", async () => {
  const { tenant, upload } = conversation();
  const invoice = await upload('invoice.pdf', await pdfOf([[11, 'Walrus tent, 420 dollars']]));
  const photo = await upload('photo.png', PNG);
  const unsent = await upload('draft.txt', 'Walrus draft');
  expect(await files.describe(tenant, 'c1', [invoice.id, photo.id])).toEqual([invoice, photo]);
  const search = { tenant, userId: 'kim', conversationId: 'c1', query: 'walrus', earlier: [], k: 5, maxChars: 999 };
  expect(await knowledge.retrieve(search)).toMatchObject([{ title: 'invoice.pdf' }]);

  later(25 * 60);
  await files.sweep();
  expect((await files.exportUser(tenant, 'kim')).map(({ name }) => name)).toEqual(['invoice.pdf', 'photo.png']);
  expect(await files.forModel(tenant, 'c1', [invoice.id, photo.id, unsent.id])).toEqual({
    texts: [{ name: 'invoice.pdf', text: 'Walrus tent, 420 dollars' }],
    images: [{ mediaType: 'image/png', base64: PNG.toString('base64') }],
  });
  await files.eraseUser(tenant, 'kim');
  expect(await database.db.collection('file_contents.chunks').countDocuments()).toBe(0);
});
