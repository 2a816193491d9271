import { once } from 'node:events';
import { createServer } from 'node:net';
import { createFoyer } from 'foyer-chat';
import { MongoClient } from 'mongodb';
import { pino } from 'pino';
import { SMTPServer } from 'smtp-server';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { Collections } from '../../../server/platform/database/collections.js';
import { Deliveries } from '../../../server/platform/deliveries/deliveries.js';
import { Keyring } from '../../../server/platform/identity/keyring.js';
import { Mailer } from '../../../server/platform/mail/mailer.js';
import { sendOverSmtp } from '../../../server/platform/mail/smtp.js';
import { emptyDatabase } from '../../support/database.js';
import { startSmtp } from '../../support/smtp.js';

let smtp;
let client;
beforeAll(async () => {
  smtp = await startSmtp();
  client = await MongoClient.connect(await emptyDatabase(), { ignoreUndefined: true });
});
afterAll(() => Promise.all([smtp.close(), client.close()]));

const queue = () => client.db().collection('webhook_deliveries');
const stored = (tenant) => queue().findOne({ tenant });
const hello = {
  subject: 'Hello',
  paragraphs: ['Come in'],
  button: { label: 'Open', url: 'https://a.example/#s3cret' },
};

function open(email = smtp.email, keyring = new Keyring('one')) {
  const log = pino({ level: 'silent' });
  const deliveries = new Deliveries(new Collections(client.db()), log);
  onTestFinished(() => deliveries.close());
  return { deliveries, mailer: new Mailer({ email, deliveries, keyring, log }) };
}

it("keeps a user's text as text, in headers and in both bodies", async () => {
  const { mailer } = open();
  const text = 'Zoë <img src=x> "x", eve@evil.example\r\nBcc: eve@evil.example\r\n.\r\nQUIT';
  await mailer.send({ to: 'ana@a.example', subject: text, senderName: text, paragraphs: [text, { by: text, text }] });
  const mail = await smtp.next('ana@a.example');
  const flat = text.replaceAll('\r\n', ' ');
  expect(mail).toMatchObject({ recipients: ['ana@a.example'], subject: flat });
  expect(mail.from).toEqual({ name: flat, address: 'help@acme.example' });
  expect(mail.bcc).toBeUndefined();
  expect(mail.text).toContain('> .\n> QUIT');
  expect(mail.html).not.toContain('<img');
  for (const to of ['a@a.example, b@a.example', 'a@a.example\r\nRCPT TO:<b@a.example>', 'Ana <a@a.example>', ''])
    await expect(mailer.send({ to, ...hello })).rejects.toMatchObject({ code: 'invalid_request' });
});

it('seals a mail while it waits, sends it once from another process under a new secret, and keeps nothing', async () => {
  const first = open();
  smtp.refuse = () => 451;
  const mail = { to: 'bo@a.example', tenant: 'waits', key: 'invitation', ...hello };
  expect([await first.mailer.send(mail), await first.mailer.send(mail)]).toEqual([true, false]);
  await expect.poll(async () => (await stored('waits')).error).toContain('451');
  expect(JSON.stringify(await stored('waits'))).not.toMatch(/s3cret|bo@a|Come in/);
  await first.deliveries.close();

  smtp.refuse = () => undefined;
  await open(smtp.email, new Keyring('two', ['one'])).mailer.reseal();
  await queue().updateOne({ tenant: 'waits' }, { $set: { dueAt: new Date() } });
  await open(smtp.email, new Keyring('two')).mailer.poll();
  expect((await smtp.next('bo@a.example')).links).toEqual([hello.button.url]);
  await expect.poll(() => stored('waits')).toMatchObject({ status: 'delivered', payload: '', attempts: 2 });
});

it('gives up on a refused recipient and an expired link, but not on a wrong password', async () => {
  const { mailer, deliveries } = open();
  smtp.refuse = (address) => (address === 'gone@a.example' ? 550 : undefined);
  await mailer.send({ to: 'gone@a.example', tenant: 'gone', ...hello });
  await mailer.send({ to: 'late@a.example', tenant: 'late', expiresAt: new Date(), ...hello });
  for (const tenant of ['gone', 'late'])
    await expect.poll(() => stored(tenant)).toMatchObject({ status: 'failed', payload: '', attempts: 1 });
  expect(smtp.to('late@a.example')).toEqual([]);
  await deliveries.close();

  const wrong = open({ ...smtp.email, url: smtp.email.url.replace('p%40ss', 'x') });
  await wrong.mailer.send({ to: 'cy@a.example', tenant: 'wrong', userId: 'cy', ...hello });
  await expect.poll(() => stored('wrong')).toMatchObject({ status: 'pending', error: expect.stringMatching(/535/) });
  await wrong.deliveries.eraseUser('wrong', 'cy');
  expect(await stored('wrong')).toBeNull();
});

/** Its certificate is the library's own, which nobody trusts. */
async function ownSmtp(options) {
  const server = new SMTPServer({ disableReverseLookup: true, closeTimeout: 1, logger: false, ...options });
  await once(server.on('error', () => {}).listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return server.server.address().port;
}

it.each(['smtp', 'smtps'])('gives %s a password only over TLS, and only if it trusts the server', async (scheme) => {
  const logins = [];
  const port = await ownSmtp({
    secure: scheme === 'smtps',
    onAuth: ({ password }, { secure }, done) => logins.push([password, secure]) && done(null, { user: 'foyer' }),
  });
  const send = (query) =>
    sendOverSmtp(
      { url: `${scheme}://foyer:p%40ss@127.0.0.1:${port}${query}`, from: 'help@acme.example' },
      { id: 'one', to: 'ed@a.example', letter: hello },
      new AbortController().signal,
    );
  expect(await send('')).toEqual({ error: expect.stringMatching(/certificate/), isFinal: false });
  expect(await send('?tls.rejectUnauthorized=false')).toBeUndefined();
  expect(logins).toEqual([['p@ss', true]]);
});

it('lets a server finish taking a mail at the close, so that it is not sent again', async () => {
  let closed;
  const port = await ownSmtp({
    authOptional: true,
    onData: (stream, _session, done) =>
      stream.resume().on('end', () => {
        closed = deliveries.close();
        setTimeout(done, 20);
      }),
  });
  const { mailer, deliveries } = open({ ...smtp.email, url: `smtp://127.0.0.1:${port}?tls.rejectUnauthorized=false` });
  await mailer.send({ to: 'fay@a.example', tenant: 'closing', ...hello });
  await expect.poll(() => closed !== undefined).toBe(true);
  await closed;
  expect(await stored('closing')).toMatchObject({ status: 'delivered' });
});

it('does not wait at the close for a server that says nothing', async () => {
  const silent = createServer();
  await once(silent.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void silent.close());
  const { mailer, deliveries } = open({ ...smtp.email, url: `smtp://127.0.0.1:${silent.address().port}` });
  const connected = once(silent, 'connection');
  await mailer.send({ to: 'di@a.example', tenant: 'silent', ...hello });
  await connected;
  await deliveries.close();
  expect(await stored('silent')).toMatchObject({ status: 'pending', error: expect.not.stringMatching(/Greeting/) });
});

it.each([
  [{ url: 'mail.example.com:587', from: 'a@a.example' }, '"email.url" must be an SMTP URL'],
  [{ url: 'smtp://me:12/34@mail.example.com', from: 'a@a.example' }, 'percent-encoded'],
  [{ url: 'smtp://127.0.0.1' }, '"email.from" must be one address'],
  [{ url: 'smtp://127.0.0.1', from: 'a@a.example, b@a.example' }, '"email.from" must be one address'],
])('refuses the option %j', async (email, message) => {
  await expect(createFoyer({ email })).rejects.toThrow(message);
});
