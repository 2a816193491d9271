import { createAdmin } from 'foyer-chat/admin';
import { io } from 'socket.io-client';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { inboxVersions } from '../../../server/management/inbox/entries.js';
import { watchInbox } from '../../../widget/admin/watch-inbox.js';
import { partsOf, say, startFoyer, until } from '../../support/foyer.js';
import { LONG } from '../../support/long.js';
import { calls, resultsIn } from '../../support/stage.js';
import { ADMIN_KEY, startAdminStage } from '../admin/rig.js';
import { databaseOf } from '../admin/stored.js';
import { waitingForStaff } from '../approvals/desk.js';
import { join, tokenOf } from '../staff/people.js';
import { watching } from './watch.js';

// Customers talk to `stage`, and staff mostly to `other`, a second server on the same database.
let stage;
let other;
let database;
beforeAll(async () => {
  stage = await startAdminStage();
  const { mongoUri } = stage.server.options;
  other = await startFoyer({ mongoUri, adminKey: ADMIN_KEY, trustProxy: 1 });
  database = databaseOf(stage.server);
});
afterAll(() => other.close().then(database.close));

const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const day = (offset) => new Date(Date.now() + offset * 86_400_000).toISOString().slice(0, 10);
/** Open all week, but for a holiday that ends the day after tomorrow. */
const CLOSED = {
  time_zone: 'UTC',
  ...Object.fromEntries(['weekdays', 'saturday', 'sunday'].map((name) => [name, '08:00-24:00'])),
  holidays: [`${day(-1)} to ${day(2)}`],
};

async function desk(handoff = {}) {
  stage.script(() => 'The assistant here');
  const agents = { shop: { description: 'Shop' } };
  const chat = await stage.chat(
    { agents, handoff: { enabled: true, ...handoff } },
    { user: { id: 'u1', name: 'Kim' } },
  );
  const acme = stage.admin.tenant(stage.lastTenant);
  return { chat, acme, id: chat.conversationId };
}

async function keyed(acme) {
  await acme.grants.set({ providers: ['scripted'] });
  const { key, id } = await acme.keys.create({ name: 'desk' });
  return { keyId: id, admin: createAdmin({ url: other.url, key }) };
}

test('staff on another server see who waits, who has it and who types, and nothing of another tenant', async () => {
  const neighbour = await desk();
  const { chat, acme, id } = await desk();
  const { admin } = await keyed(acme);
  const there = admin.tenant(acme.id);
  const [ours, everything] = await Promise.all([watching(admin), watching(other.foyer)]);
  ours.follow(neighbour.id);
  await neighbour.chat.requestHandoff();
  await neighbour.acme.inbox.typing(neighbour.id, { operator: 'Eve' });
  await everything.next('typing');

  await say(chat, 'Where is my parcel?');
  await chat.requestHandoff();
  const waiting = await ours.until(() => ours.entries.get(id));
  expect(waiting).toMatchObject({ tenant: acme.id, userName: 'Kim', handoff: { status: 'requested' } });
  expect(await acme.inbox.list()).toEqual([waiting]);
  expect(everything.entries.has(neighbour.id)).toBe(true);

  await acme.inbox.assign(id, { to: { name: 'Bo' } });
  await ours.until(() => ours.entries.get(id).assignee?.name === 'Bo');
  await there.conversations.takeOver(id, { operator: 'Ana' });
  await until(chat, () => chat.handoff.operator === 'Ana');
  chat.typing(true);
  expect(await ours.next('typing')).toMatchObject({ conversationId: id, role: 'user', typing: true });
  await chat.send('Hello?');
  expect(await ours.until(() => ours.entries.get(id).unanswered && ours.entries.get(id))).toMatchObject({
    assignee: { name: 'Ana' },
    last: { role: 'user', text: 'Hello?' },
  });

  const seenTyping = new Set();
  chat.on('change', () => seenTyping.add(chat.staffTyping));
  await there.inbox.typing(id, { operator: 'Bo', note: true });
  await there.inbox.typing(id, { operator: 'Ana' });
  await until(chat, () => chat.staffTyping === 'Ana');
  expect(seenTyping.has('Bo')).toBe(false);
  await ours.until(() => ours.heard.some(({ name, note }) => name === 'Bo' && note));

  await acme.conversations.handBack(id);
  await ours.until(() => !ours.entries.has(id));
  expect(JSON.stringify(ours.heard)).not.toMatch(new RegExp(`${neighbour.id}|${neighbour.acme.id}`));
  for (const call of [there.inbox.notes(neighbour.id), there.inbox.typing(neighbour.id, { operator: 'Ana' })])
    await expect(call).rejects.toMatchObject({ code: 'not_found' });
});

test('an approval comes and goes, and a conversation that is followed tells of its notes and its deletion', async () => {
  const watch = await watching(createAdmin({ url: other.url, key: ADMIN_KEY }));
  const { approval, decide } = await waitingForStaff(stage);
  const { conversationId: id } = approval;
  expect((await watch.until(() => watch.entries.get(id))).approvals).toMatchObject([{ id: approval.id }]);
  await decide();
  await watch.until(() => !watch.entries.has(id));
  watch.follow(id);
  await watch.next('changed');
  const acme = stage.admin.tenant(stage.lastTenant);
  await acme.inbox.addNote(id, { text: 'Checked' });
  await watch.next('changed');
  await acme.conversations.delete(id);
  expect(await watch.next('changed')).toEqual({ type: 'changed', conversationId: id });
});

test('a watcher catches up after its server was down, and is cut when its key is revoked', async () => {
  const { chat, acme, id } = await desk();
  const { admin, keyId } = await keyed(acme);
  const watch = await watching(admin);
  const restarted = other.restart();
  await watch.next('offline');
  await chat.requestHandoff();
  await restarted;
  await watch.next('snapshot');
  await watch.until(() => watch.entries.has(id));
  await acme.keys.revoke(keyId);
  expect((await watch.next('closed')).error.code).toBe('invalid_token');
});

test.runIf(LONG)('a change that no notice told of is found', async () => {
  const { chat, id } = await desk();
  await chat.requestHandoff();
  const watch = await watching(other.foyer);
  const stored = database.db.collection('conversations');
  const document = await stored.findOneAndDelete({ _id: id });
  await watch.until(() => !watch.entries.has(id));
  await stored.insertOne(document);
  expect(await watch.until(() => watch.entries.get(id))).toMatchObject({ handoff: { status: 'requested' } });
});

test("the socket refuses another site's page, no ticket, and a ticket that was used", async () => {
  const open = (ticket, origin) => {
    const extraHeaders = origin && { origin };
    const socket = io(`${other.url}/inbox`, {
      auth: { ticket },
      transports: ['websocket'],
      forceNew: true,
      extraHeaders,
    });
    onTestFinished(() => socket.close());
    return new Promise((resolve) =>
      socket.on('inbox', ({ type }) => resolve(type)).on('connect_error', ({ data }) => resolve(data.code)),
    );
  };
  const ticket = await stage.admin.session.ticket();
  expect(await open(ticket, 'https://shop.example')).toBe('origin_not_allowed');
  expect(await open(undefined)).toBe('invalid_token');
  expect(await open(ticket, other.url)).toBe('snapshot');
  expect(await open(ticket)).toBe('invalid_token');
});

test('a person hears of all their tenants and no other, and is cut from one the moment that they leave it', async () => {
  const desks = [await desk(), await desk(), await desk()];
  const [first, second] = desks;
  const ana = await join(other, first.acme.id, 'support');
  await ana.call(
    'session.accept',
    {},
    { token: tokenOf((await second.acme.staff.invite({ email: ana.email, role: 'viewer' })).link) },
  );
  for (const { chat } of desks) await chat.requestHandoff();
  const ticket = () => ana.call('session.ticket');
  const watch = await watching({ watchInbox: (listener) => watchInbox(other.url, ticket, listener) });
  expect([...watch.entries.keys()].sort()).toEqual([first.id, second.id].sort());

  await second.acme.staff.remove(ana.id);
  await watch.next('snapshot');
  expect([...watch.entries.keys()]).toEqual([first.id]);
  await ana.call('session.signOut');
  await watch.until(() => watch.heard.at(-1).type === 'offline');
});

test("one tenant's missed requests do not crowd out another's", async () => {
  const [quiet, busy] = [await desk({ hours: CLOSED }), await desk({ hours: CLOSED })];
  for (const { chat } of [quiet, busy]) await chat.requestHandoff();
  const conversations = database.db.collection('conversations');
  const missed = await conversations.findOne({ _id: busy.id });
  await conversations.insertMany(Array.from({ length: 200 }, (_, copy) => ({ ...missed, _id: `${busy.id}${copy}` })));
  const listed = await inboxVersions({ collection: conversations }, [quiet.acme.id, busy.acme.id]);
  await conversations.deleteMany({ tenant: busy.acme.id });
  expect([listed.size, listed.has(quiet.id)]).toEqual([201, true]);
});

test('colleagues who share a name are told apart, and only those who answer can be assigned', async () => {
  const { chat, acme, id } = await desk();
  const at = { tenant: acme.id, id };
  const [ana, namesake, viewer] = await Promise.all(
    ['support', 'owner', 'viewer'].map((role) => join(other, acme.id, role)),
  );
  await chat.requestHandoff();
  await expect(acme.inbox.assign(id, { to: { id: viewer.id } })).rejects.toMatchObject({ code: 'not_found' });
  await acme.inbox.assign(id, { to: { id: ana.id } });
  expect((await acme.conversations.get(id)).assignee).toEqual({ id: ana.id, name: 'Ana' });

  await ana.call('tenant.conversations.takeOver', at, {});
  for (const [operation, body] of [
    ['conversations.takeOver', {}],
    ['conversations.post', { text: 'Hi' }],
    ['conversations.handBack', {}],
    ['inbox.assign', { to: null }],
  ])
    await expect(namesake.call(`tenant.${operation}`, at, body), operation).rejects.toMatchObject({ code: 'conflict' });
  const note = await ana.call('tenant.inbox.addNote', at, { text: 'Mine', author: 'Someone else' });
  expect(note).toMatchObject({ author: 'Ana', authorId: ana.id });
  await expect(namesake.call('tenant.inbox.deleteNote', { ...at, noteId: note.id })).rejects.toMatchObject({
    code: 'forbidden',
  });
  await namesake.call('tenant.conversations.takeOver', at, { force: true });
  await expect(ana.call('tenant.conversations.post', at, { text: 'Hi' })).rejects.toMatchObject({ code: 'conflict' });
  await namesake.call('tenant.conversations.handBack', at, { seenSeq: (await acme.conversations.get(id)).seq });
});

test('a customer who stops waiting is answered by the assistant, unless someone has joined', async () => {
  const { chat, acme, id } = await desk();
  await chat.requestHandoff();
  await say(chat, 'Are you open today?');
  await chat.cancelHandoff();
  await chat.idle();
  expect([chat.handoff, partsOf(chat, 'text').at(-1).text]).toEqual([undefined, 'The assistant here']);
  expect(await acme.inbox.list()).toEqual([]);

  await chat.requestHandoff();
  await acme.conversations.takeOver(id, { operator: 'Ana' });
  await chat.cancelHandoff();
  expect(chat.handoff).toMatchObject({ status: 'active', operator: 'Ana' });
});

test('assigning passes a conversation on, and the customer hears a name only once that person joins', async () => {
  const { chat, acme, id } = await desk();
  await expect(acme.inbox.assign(id, { to: { name: 'Bo' } })).rejects.toMatchObject({ code: 'conflict' });
  await acme.conversations.takeOver(id, { operator: 'Ana' });
  await expect(acme.inbox.assign(id, { to: null, operator: 'Cy' })).rejects.toThrow('Ana has this conversation');
  await expect(acme.inbox.assign(id, { to: { id: 'nobody' } })).rejects.toMatchObject({ code: 'not_found' });
  await acme.inbox.assign(id, { to: { name: 'Bo' }, operator: 'Ana' });
  await until(chat, () => chat.handoff?.status === 'requested');
  expect(chat.handoff).toEqual({ status: 'requested' });
  expect((await acme.conversations.get(id)).assignee).toEqual({ name: 'Bo' });
  await acme.conversations.handBack(id, { operator: 'Bo' });
  expect((await acme.conversations.get(id)).assignee).toBeUndefined();
});

test('outside office hours nobody waits: the customer is told when, and leaves a message among the missed', async () => {
  const { chat, acme, id } = await desk({ hours: CLOSED });
  const backAt = `${day(3)}T08:00:00.000Z`;
  expect(await acme.inbox.hours()).toEqual({ open: false, backAt });
  stage.script((request) => JSON.stringify(resultsIn(request)[0]) ?? calls(['ask_for_a_person', { summary: 'Lost' }]));
  expect(partsOf(await say(chat, 'A person, please'), 'text')[0].text).toContain('The team is away');
  expect(chat.handoff).toEqual({ status: 'missed', closed: true, backAt });

  const modelCalls = stage.requests.length;
  await expect(chat.leaveMessage(' ')).rejects.toMatchObject({ code: 'invalid_request' });
  await chat.leaveMessage('Please call me', { email: 'kim@example.com' });
  expect(chat.handoff).toMatchObject({ status: 'missed', messageLeft: true, backAt, email: 'kim@example.com' });
  expect(await acme.inbox.list()).toMatchObject([{ id, unanswered: true, last: { text: 'Please call me' } }]);
  expect([chat.busy, stage.requests.length]).toEqual([false, modelCalls]);
  // Asking again offers the form again, and the first message is still due.
  await chat.requestHandoff();
  expect(chat.handoff.messageLeft).toBeUndefined();
  expect(await acme.inbox.list()).toMatchObject([{ id, unanswered: true }]);

  await acme.conversations.takeOver(id, { operator: 'Ana' });
  await acme.conversations.handBack(id, { to: 'queue' });
  expect((await acme.conversations.get(id)).handoff).toMatchObject({ status: 'missed', backAt });
});

test('a wait that runs past closing time ends with when the team is back', async () => {
  const { chat, acme, id } = await desk({ timeout_seconds: 0.01 });
  await stage.admin.tenants.patch(acme.id, { handoff: { hours: CLOSED } });
  await acme.conversations.takeOver(id, { operator: 'Ana' });
  await chat.send('Still there?');
  await until(chat, () => chat.handoff?.status !== 'active');
  expect(chat.handoff).toMatchObject({ status: 'missed', closed: true });
});

test('a private note reaches no chat, model or event, is exported without its author, and goes with an erasure', async () => {
  const { chat, acme, id } = await desk();
  const events = [];
  for (const type of ['message', 'handoff']) onTestFinished(stage.server.foyer.on(type, (event) => events.push(event)));
  await say(chat, 'Hello');
  const note = await acme.inbox.addNote(id, { text: 'Often asks for xyzzy refunds', author: 'Ana', id: 'once' });
  await acme.inbox.addNote(id, { text: 'Often asks for xyzzy refunds', author: 'Ana', id: 'once' });
  const mistake = await acme.inbox.addNote(id, { text: 'Wrong chat' });
  expect([await acme.inbox.deleteNote(id, mistake.id), await acme.inbox.deleteNote(id, mistake.id)]).toEqual([
    true,
    false,
  ]);
  expect(await acme.inbox.notes(id)).toEqual([note]);

  await chat.requestHandoff();
  await acme.conversations.handBack(id);
  await say(chat, 'What do you know of me?');
  const again = await stage.server.chat(acme.id, { user: { id: 'u1' } });
  const outward = [again.messages, stage.requests, events, await acme.conversations.get(id)];
  for (const seen of outward) {
    expect(JSON.stringify(seen)).toContain('What do you know of me?');
    expect(JSON.stringify(seen)).not.toContain('xyzzy');
  }
  const [{ staffNotes }] = (await acme.users.export('u1')).conversations;
  expect(staffNotes).toEqual([{ text: note.text, createdAt: note.createdAt }]);
  const stored = () => database.db.collection('conversations').countDocuments({ state: /xyzzy/ });
  expect(await stored()).toBe(1);
  await acme.users.erase('u1');
  expect(await stored()).toBe(0);
});

test('a file from staff opens for that customer alone, and never as a page', async () => {
  const neighbour = await desk();
  const { chat, acme, id } = await desk();
  const page = '<script>alert(1)</script>';
  const picture = await acme.inbox.attach(id, { name: 'label.png', base64: PNG });
  const text = await acme.inbox.attach(id, { name: 'C:\\Temp\\réçu.html', base64: btoa(page) });
  await acme.conversations.post(id, { text: '', author: 'Ana', files: [picture.id, text.id] });
  await until(chat, () => chat.messages.length > 0);
  expect(chat.messages[0].parts).toMatchObject([
    { name: 'label.png', mediaType: 'image/png' },
    { name: 'réçu.html', mediaType: 'application/octet-stream' },
  ]);
  const response = await fetch(await chat.fileUrl(text.id));
  expect([await response.text(), response.headers.get('content-disposition')]).toEqual([
    page,
    expect.stringMatching(/^attachment/),
  ]);
  expect((await fetch(await neighbour.chat.fileUrl(text.id))).status).toBe(404);
  await expect(neighbour.acme.conversations.post(neighbour.id, { text: '', files: [text.id] })).rejects.toMatchObject({
    code: 'not_found',
  });

  await expect(acme.conversations.post(id, { text: ' ' })).rejects.toThrow('must not be empty');
  await expect(acme.inbox.attach(id, { name: 'a.txt', base64: '' })).rejects.toThrow('"a.txt" is empty');
  await expect(acme.inbox.attach(id, { name: 'a.png', base64: `data:image/png;base64,${PNG}` })).rejects.toThrow(
    'in base64',
  );
});

test("saved replies are a tenant's own, and go when it does", async () => {
  const [acme, alike] = await Promise.all(
    ['acme', 'acme-2'].map(async (id) => stage.admin.tenant((await stage.admin.tenants.put(id, {})).id)),
  );
  await alike.savedReplies.put('hello', { text: 'Theirs' });
  await acme.savedReplies.put('/Grüße', { text: 'Hallo' });
  await acme.savedReplies.put('bye', { text: 'Bye' });
  await acme.savedReplies.put('bye', { text: 'Goodbye' });
  await expect(acme.savedReplies.put('BYE', { text: 'x', ifNew: true })).rejects.toMatchObject({ code: 'conflict' });
  await expect(acme.savedReplies.put('two words', { text: 'x' })).rejects.toMatchObject({
    problems: [{ path: 'shortcut' }],
  });
  expect(await acme.savedReplies.list()).toEqual([
    { shortcut: 'bye', text: 'Goodbye' },
    { shortcut: 'grüße', text: 'Hallo' },
  ]);
  expect([await acme.savedReplies.delete('hello'), await acme.savedReplies.delete('bye')]).toEqual([false, true]);
  await stage.admin.tenants.delete('acme');
  expect(await database.db.collection('saved_replies').distinct('text')).toEqual(['Theirs']);
});
