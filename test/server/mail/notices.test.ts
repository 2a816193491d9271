import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { ENGLISH } from '../../../server/management/notices/english.js';
import { TRANSLATIONS } from '../../../server/management/notices/translations.js';
import { locales } from '../../../widget/locales/locales.js';
import { say, until } from '../../support/foyer.js';
import { startSmtp } from '../../support/smtp.js';
import { callThenReport, type Stage, startStage } from '../../support/stage.js';
import { databaseOf } from '../admin/stored.js';
import { browserAt, newAddress, PASSWORD, tokenOf } from '../staff/people.js';

let stage: Stage;
let smtp;
let database;
beforeAll(async () => {
  smtp = await startSmtp();
  stage = await startStage({ email: smtp.email, adminKey: 'a-long-admin-key-for-these-tests', trustProxy: 1 });
  database = databaseOf(stage.server);
  stage.tool('refund', { title: 'Refund', confirmation: 'none' });
  stage.script((request, stream) =>
    request.purpose.query === 'Refund' ? callThenReport(['refund', { amount: 500 }])(request, stream) : 'Hello',
  );
});
afterAll(() => database.close().then(smtp.close));

const SHOP = {
  origins: ['https://*.acme.example', 'https://www.acme.example'],
  agents: { shop: { description: 'Shop', tools: ['refund'] } },
  handoff: { enabled: true },
  rules: [{ name: 'large', tools: ['refund'], require: 'args.amount < 100', otherwise: 'approve' }],
};
const collection = (name: string) => database.db.collection(name);
const soon = (check) => vi.waitUntil(check, { interval: 200, timeout: 30_000 });
const press = (link: string) => fetch(link, { method: 'POST' });

async function openShop() {
  const id = await stage.tenant(SHOP);
  const acme = stage.server.foyer.tenant(id);
  const queue = collection('webhook_deliveries');
  return {
    id,
    acme,
    reply: (chat, text) => acme.conversations.post(chat.conversationId, { text, author: 'Ana' }),
    /** Brings every reminder forward, and waits until each has been looked at and its mail has left. */
    async skipAhead() {
      await soon(async () => !(await collection('conversations').findOne({ tenant: id, state: /"outbox":\[\{/ })));
      const due = new Date(0);
      await queue.updateMany({ tenant: id, status: 'pending', attempts: 0 }, { $set: { dueAt: due } });
      const open = [{ dueAt: due }, { attempts: { $gt: 0 } }, { channel: 'mail' }];
      await soon(async () => !(await queue.findOne({ tenant: id, status: 'pending', $or: open })));
    },
  };
}

describe.concurrent('a customer', () => {
  it('who has left is mailed what staff wrote, once, in their language, with a way back and a way to stop', async () => {
    const { id, reply, skipAhead } = await openShop();
    const email = newAddress();
    const chat = await stage.server.chat(id, { user: { id: 'kim', email } });
    await chat.send('Hallo', { context: { locale: 'de-AT', url: 'https://shop.acme.example/cart?token=s3cret' } });
    await chat.idle();
    await reply(chat, 'Gelesen');
    await until(chat, () => chat.unread);
    await chat.markRead();
    await soon(async () => !(await collection('conversations').findOne({ _id: chat.conversationId })).unread);
    await reply(chat, 'Es ist <b>unterwegs</b>.');
    await skipAhead();
    expect(smtp.to(email)).toEqual([]);

    chat.close();
    await reply(chat, 'Morgen da.');
    await skipAhead();
    const [mail, another] = smtp.to(email);
    expect([mail.subject, another]).toEqual(['acme.example hat geantwortet', undefined]);
    expect(mail.text).toContain('Ana:\n> Es ist <b>unterwegs</b>.\n\nAna:\n> Morgen da.');
    expect(mail.html).not.toMatch(/<b>|Gelesen|s3cret/);
    const [back, stop] = mail.links;
    expect(back).toBe('https://shop.acme.example/cart');
    expect(mail.headers.find(({ key }) => key === 'list-unsubscribe').value.replace(/\s/g, '')).toBe(`<${stop}>`);

    expect(await (await fetch(stop)).text()).toContain('Diese E-Mails abbestellen');
    expect(await collection('mail_stops').countDocuments({ tenant: id })).toBe(0);
    await press(stop);
    await reply(chat, 'Noch etwas.');
    await skipAhead();
    expect(await collection('webhook_deliveries').countDocuments({ tenant: id, status: 'pending' })).toBe(0);
    await press(`${stop}?undo`);
    await reply(chat, 'Und das.');
    await skipAhead();
    // It waits out the gap between two mails.
    expect(await collection('webhook_deliveries').countDocuments({ tenant: id, status: 'pending' })).toBe(1);
    expect(smtp.to(email)).toHaveLength(1);
    await stage.server.foyer.tenant(id).users.erase('kim');
    expect(await collection('webhook_deliveries').countDocuments({ tenant: id })).toBe(0);
  });

  it("is mailed a decision and its message, but not staff's note nor a foreign page", async () => {
    const { id, acme, skipAhead } = await openShop();
    const email = newAddress();
    const chat = await stage.server.chat(id, { user: { id: 'lee', email } });
    await chat.send('Refund', { context: { locale: 'tlh', url: 'https://evil.example/' } });
    await chat.idle();
    chat.close();
    const [approval] = (await acme.approvals.list()).approvals;
    await acme.approvals.decide(approval.id, { approve: false, operator: 'Ana', note: 'Fishy', message: 'Too late.' });
    await skipAhead();
    const { text, links } = await smtp.next(email);
    expect(text).toMatch(/^Your request was declined: Refund\n\n> Too late\./);
    expect([text.includes('Fishy'), links[0]]).toEqual([false, 'https://www.acme.example']);
  });

  it('who typed an address gets no word of the chat there until its owner confirms', async () => {
    const { id, reply, skipAhead } = await openShop();
    const [mistyped, email] = [newAddress(), newAddress()];
    const chat = await stage.server.chat(id);
    await chat.send('Buy pills', { context: { title: 'pills', url: 'https://pills.acme.example/pills' } });
    await chat.idle();
    await chat.requestHandoff();
    await chat.leaveEmail(mistyped);
    const stale = await smtp.next(mistyped);
    await chat.leaveEmail(email);
    const asked = await smtp.next(email);
    chat.close();
    await reply(chat, 'Your code is 4711');
    await reply(chat, 'Anything else?');
    await fetch(asked.links[0]);
    expect((await press(stale.links[0])).status).toBe(410);
    expect((await press(`${asked.links[0].slice(0, -8)}AAAAAAAA`)).status).toBe(410);
    await skipAhead();
    const reminded = await smtp.next(email);
    expect(smtp.to(email)).toHaveLength(2);
    expect(JSON.stringify([asked, reminded].map(({ subject, text, html }) => [subject, text, html]))).not.toMatch(
      /pills|Your code|Ana:/,
    );

    expect(await (await press(reminded.links[0])).text()).toContain('Your address is confirmed');
    const { text } = await smtp.next(email);
    expect(text).toContain('Your code is 4711');
    expect(text).not.toContain('Buy pills');
  });

  it('of a confined tenant must confirm even a signed address', async () => {
    const { id, acme, reply, skipAhead } = await openShop();
    await acme.grants.set({ tools: ['refund'], providers: ['scripted'] });
    const email = newAddress();
    const chat = await stage.server.chat(id, { user: { id: 'anyone', email } });
    await say(chat, 'Hi');
    chat.close();
    await reply(chat, 'Buy pills');
    await skipAhead();
    const { text, links } = await smtp.next(email);
    expect(text).not.toContain('pills');
    await press(links[0]);
    expect((await smtp.next(email)).text).toContain('Buy pills');
  });

  it("cannot fill a stranger's mailbox", async () => {
    const { id, skipAhead } = await openShop();
    const addresses = ['vic@a.example', 'Vic+1@a.example', 'v.ic@a.example', 'VIC+2@a.example'];
    for (const address of addresses) {
      const chat = await stage.server.chat(id);
      await say(chat, 'Hi');
      await chat.requestHandoff();
      await chat.leaveEmail(address);
    }
    await skipAhead();
    expect(addresses.flatMap(smtp.to)).toHaveLength(3);
  });
});

it('tells those who can help what waits, in one notice, unless it was taken or they have turned it off', async () => {
  const { id, acme, skipAhead } = await openShop();
  const join = async (role) => {
    const [email, browser] = [newAddress(), browserAt(stage.server.url)];
    const member = await acme.staff.invite({ email, name: role, role });
    await browser.send('session.accept', {}, { token: tokenOf(member.link), password: PASSWORD });
    return { ...browser, id: member.id, email };
  };
  const [support, owner, builder] = await Promise.all(['support', 'owner', 'builder'].map((role) => join(role)));
  const invited = { email: newAddress() };
  await acme.staff.invite({ ...invited, name: 'New', role: 'support' });
  const notices = ({ email }) => smtp.to(email).filter(({ subject }) => !subject.startsWith('Join'));
  const ask = async () => {
    const chat = await stage.server.chat(id);
    await say(chat, 'My secret');
    await chat.requestHandoff();
    return chat;
  };
  const longAgo = () => collection('staff_notices').updateOne({ _id: id }, { $set: { at: new Date(1) } });
  await owner.send('tenant.notices.set', { tenant: id, id: owner.id }, { email: false });
  expect((await owner.send('tenant.notices.set', { tenant: id, id: support.id }, { email: false })).status).toBe(403);

  const [first] = await Promise.all([ask(), ask(), say(await stage.server.chat(id), 'Refund')]);
  await skipAhead();
  expect(notices(support)).toMatchObject([{ subject: `2 customers are waiting for a person at ${id}` }]);
  const [{ text, links }] = notices(support);
  expect([text.includes('A request is waiting for approval'), text.includes('secret')]).toEqual([true, false]);
  expect(links[0]).toBe(`${stage.server.url}/console/#/${id}/inbox`);

  const late = await ask();
  await acme.conversations.takeOver(first.conversationId, { operator: 'Ana' });
  await skipAhead();
  expect(notices(support)).toHaveLength(1);
  await longAgo();
  await skipAhead();
  expect(notices(support)).toHaveLength(2);

  await longAgo();
  await acme.conversations.handBack(late.conversationId);
  await late.requestHandoff();
  await late.cancelHandoff();
  await skipAhead();
  expect((await collection('staff_notices').findOne({ _id: id })).at).toEqual(new Date(1));
  expect([owner, builder, invited].flatMap(notices)).toEqual([]);
  await press(links[1]);
  expect(await acme.notices.get(support.id)).toEqual({ email: false, sendsMail: true });
  await stage.server.foyer.tenants.delete(id);
  expect(await collection('mail_stops').countDocuments({ tenant: id })).toBe(0);
});

it('has words in each of the chat’s languages, with the same blanks', () => {
  const blanks = (phrases) => Object.entries(phrases).map(([name, text]) => [name, text.match(/\{\w+\}/g)]);
  expect(Object.keys(TRANSLATIONS)).toEqual(Object.keys(locales));
  for (const phrases of Object.values(TRANSLATIONS)) expect(blanks(phrases)).toEqual(blanks(ENGLISH));
});
