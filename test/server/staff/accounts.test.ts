import { createHmac } from 'node:crypto';
import { request } from 'node:http';
import { io } from 'socket.io-client';
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { main } from '../../../server/cli/main.js';
import { INBOX_NAMESPACE } from '../../../shared/admin/inbox-socket.js';
import { answer, say } from '../../support/foyer.js';
import { startSmtp } from '../../support/smtp.js';
import { callThenReport } from '../../support/stage.js';
import { rewardsCard } from '../admin/agent-card.js';
import { ADMIN_KEY, startAdminStage } from '../admin/rig.js';
import { databaseOf } from '../admin/stored.js';
import { browserAt, join, newAddress, PASSWORD, tokenOf } from './people.js';

let stage, server, smtp, database;
beforeAll(async () => {
  smtp = await startSmtp();
  stage = await startAdminStage({ trustProxy: 1, email: smtp.email });
  server = stage.server;
  database = databaseOf(server);
});
afterAll(() => database.close().then(smtp.close));
afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

const staffOf = (tenant) => stage.admin.tenant(tenant).staff;
const stranger = () => browserAt(server.url);
const refused = (promise, code) => expect(promise).rejects.toMatchObject({ code });
const accountsOf = (email) => database.db.collection('staff_accounts').find({ email }).toArray();
const travel = (ms) => vi.spyOn(Date, 'now').mockReturnValue(Date.now() + ms);
const OTHER = 'quite another password';

describe('an invitation', () => {
  test('is mailed, works once, and leaves a password that signs in however the address is typed', async () => {
    const tenant = await server.tenant();
    const invited = await staffOf(tenant).invite({ email: ' Ana@Acme.example ', name: 'Ana', role: 'support' });
    expect(invited).toMatchObject({ email: 'ana@acme.example', status: 'invited', mailed: true });
    expect((await smtp.next('ana@acme.example')).links).toContain(invited.link);
    await refused(stranger().signIn('ana@acme.example'), 'invalid_token');
    await expect(stranger().accept(invited.link, 'short')).rejects.toMatchObject({ problems: [{ path: 'password' }] });

    const tries = await Promise.allSettled(
      ['caf\u00e9 au lait', OTHER].map((one) => stranger().accept(invited.link, one)),
    );
    expect(tries.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
    const password = tries[0].status === 'fulfilled' ? 'cafe\u0301 au lait ' : OTHER;
    const roles = { [tenant]: 'support' };
    expect(await stranger().signIn('ANA@acme.example ', password)).toMatchObject({
      id: invited.id,
      name: 'Ana',
      roles,
    });
    expect(await staffOf(tenant).list()).toMatchObject([{ id: invited.id, status: 'active' }]);
    expect(await accountsOf('ana@acme.example')).toMatchObject([{ password: expect.stringMatching(/^\$argon2id\$/) }]);
    await refused(staffOf(tenant).invite({ email: 'ana@acme.example', role: 'owner' }), 'conflict');
  });

  test('stops working when it is replaced, withdrawn or a week old', async () => {
    const staff = staffOf(await server.tenant());
    const invite = (email = newAddress()) => staff.invite({ email, role: 'viewer' });
    const [replaced, withdrawn] = [await invite(), await invite()];
    const old = await invite(replaced.email);
    await staff.remove(withdrawn.id);
    for (const { link } of [replaced, withdrawn]) await refused(stranger().accept(link), 'invalid_token');
    expect(await stranger().call('session.invitation', {}, { token: tokenOf(old.link) })).toMatchObject({
      role: 'viewer',
    });
    travel(7 * 86_400_000 + 1000);
    await refused(stranger().accept(old.link), 'invalid_token');
  });

  test('goes with the owner or the key that made it, who may have kept the link', async () => {
    const tenant = await server.tenant();
    const [removed, demoted] = [await join(server, tenant, 'owner'), await join(server, tenant, 'owner')];
    const key = await stage.keyed(tenant);
    const links = [
      await removed.call('tenant.staff.reset', { tenant, id: demoted.id }),
      await demoted.call('tenant.staff.invite', { tenant }, { email: newAddress(), role: 'owner' }),
      await key.tenant(tenant).staff.invite({ email: newAddress(), role: 'owner' }),
    ];
    await staffOf(tenant).remove(removed.id);
    await staffOf(tenant).update(demoted.email, { role: 'viewer' });
    const { keys } = stage.admin.tenant(tenant);
    await keys.revoke((await keys.list())[0].id);
    for (const { link } of links) await refused(stranger().accept(link), 'invalid_token');
  });
});

describe('across tenants', () => {
  test('one password or one session joins them, with a role in each', async () => {
    const [one, two, three] = [await server.tenant(), await server.tenant(), await server.tenant()];
    const ana = await join(server, one, 'owner');
    await join(server, two, 'viewer', { email: ana.email, name: 'Someone else' });
    const token = tokenOf((await staffOf(three).invite({ email: ana.email, role: 'support' })).link);
    await refused((await join(server, one, 'viewer')).call('session.accept', {}, { token }), 'invalid_request');
    expect(await ana.call('session.accept', {}, { token })).toMatchObject({ name: 'Ana' });
    expect(await ana.roles()).toEqual({ [one]: 'owner', [two]: 'viewer', [three]: 'support' });
    await refused(staffOf(two).update(ana.id, { name: 'Renamed' }), 'conflict');

    await staffOf(two).remove(ana.id);
    await stage.admin.tenants.delete(one);
    await stage.admin.tenants.put(one, {});
    expect(await ana.roles()).toEqual({ [three]: 'support' });
    await stage.admin.tenants.delete(three);
    expect([await ana.roles(), await accountsOf(ana.email)]).toEqual([undefined, []]);
  });

  test.each(['before', 'after'])(
    'opening an invitation to another’s address, %s they join, reaches none of theirs',
    async (when) => {
      const [mine, theirs, email] = [await server.tenant(), await server.tenant(), newAddress()];
      const posing = () => join(server, mine, 'viewer', { email, password: OTHER });
      const early = when === 'before' && (await posing());
      const ana = await join(server, theirs, 'owner', { email });
      expect(await (early || (await posing())).roles()).toEqual({ [mine]: 'viewer' });
      expect((await stranger().signIn(email, OTHER)).roles).toEqual({ [mine]: 'viewer' });
      expect(await ana.roles()).toEqual({ [theirs]: 'owner' });
      expect((await stranger().signIn(email)).roles).toEqual({ [theirs]: 'owner' });
    },
  );

  test('an owner’s reset link opens that tenant alone, though it was made before the person joined another', async () => {
    const [mine, theirs] = [await server.tenant(), await server.tenant()];
    const ana = await join(server, mine, 'support');
    const { link } = await staffOf(mine).reset(ana.id);
    await join(server, theirs, 'owner', ana);
    expect((await stranger().accept(link, OTHER)).roles).toEqual({ [mine]: 'support' });
    expect(await ana.roles()).toEqual({ [theirs]: 'owner' });
    expect((await stranger().signIn(ana.email)).roles).toEqual({ [theirs]: 'owner' });
  });
});

describe('a password', () => {
  test('that an owner’s link replaces stops working, with its sessions', async () => {
    const tenant = await server.tenant();
    const ana = await join(server, tenant, 'builder');
    const { link } = await staffOf(tenant).reset(ana.id);
    expect(await ana.roles()).toBeDefined();
    expect(await stranger().accept(link, OTHER)).toMatchObject({ id: ana.id, name: 'Ana' });
    expect(await ana.roles()).toBeUndefined();
    await refused(stranger().signIn(ana.email), 'invalid_token');
  });

  test('is reset by email, once, which shuts out whoever else had the address', async () => {
    const [one, two] = [await server.tenant(), await server.tenant()];
    const ana = await join(server, one, 'owner');
    const poser = await join(server, two, 'viewer', { email: ana.email, password: OTHER });
    const unknown = newAddress();
    for (const email of [unknown, ana.email, ana.email]) await stranger().call('session.forgot', {}, { email });
    const tokens = [];
    while (tokens.length < 2)
      tokens.push(
        ...(await smtp.next(ana.email)).links
          .filter((link) => link.includes('#reset='))
          .slice(0, 1)
          .map(tokenOf),
      );
    expect(smtp.to(unknown)).toEqual([]);

    const reset = (token) => stranger().call('session.reset', {}, { token, password: 'the newest password' });
    await refused(stranger().call('session.signIn', {}, { link: tokens[0] }), 'invalid_token');
    expect((await reset(tokens[0])).roles).toEqual({ [one]: 'owner', [two]: 'viewer' });
    for (const token of tokens) await refused(reset(token), 'invalid_token');
    expect([await ana.roles(), await poser.roles()]).toEqual([undefined, undefined]);
    await refused(stranger().signIn(ana.email, OTHER), 'invalid_token');
  });

  test('is changed with the present one, which ends the other sessions', async () => {
    const ana = await join(server, await server.tenant(), 'viewer');
    const phone = stranger();
    await phone.signIn(ana.email);
    const change = (current) => ana.call('account.changePassword', {}, { current, password: OTHER });
    await expect(change('not the password')).rejects.toMatchObject({ problems: [{ path: 'current' }] });
    await change(PASSWORD);
    expect([await ana.roles(), await phone.roles()]).toEqual([expect.anything(), undefined]);
    await refused(phone.signIn(ana.email), 'invalid_token');
    await phone.signIn(ana.email, OTHER);
  });

  test('is guessed no more often by an owner who holds an account with the same address', async () => {
    travel(900_000 - (Date.now() % 900_000));
    const { email } = await join(server, await server.tenant(), 'owner');
    const other = await join(server, await server.tenant(), 'viewer', { email, password: OTHER });
    for (let tried = 1; tried < 10; tried++) await other.signIn(email, OTHER);
    await refused(other.signIn(email, OTHER), 'rate_limited');
  });

  test('can be guessed ten times from an address, even in a burst, and that locks nobody else out', async () => {
    travel(0);
    const ana = await join(server, await server.tenant(), 'owner');
    const guesser = stranger();
    const burst = Array.from({ length: 12 }, (_, n) =>
      guesser.signIn(ana.email, `guess ${n}`).catch(({ code }) => code),
    );
    expect((await Promise.all(burst)).sort()).toEqual([
      ...Array(10).fill('invalid_token'),
      ...Array(2).fill('rate_limited'),
    ]);
    await refused(guesser.signIn(ana.email), 'rate_limited');
    // An invitation is no way to go on guessing.
    const other = await server.tenant();
    const { link } = await staffOf(other).invite({ email: ana.email, role: 'viewer' });
    expect((await guesser.accept(link)).roles).toEqual({ [other]: 'viewer' });
    expect(Object.keys((await stranger().signIn(ana.email)).roles)).toHaveLength(2);
    travel(15 * 60_000);
    await guesser.signIn(ana.email);
  });
});

describe('sessions', () => {
  test('are listed and ended by their own person alone', async () => {
    const tenant = await server.tenant();
    const [ana, ben] = [await join(server, tenant, 'viewer'), await join(server, tenant, 'owner')];
    const phone = stranger();
    await phone.signIn(ana.email);
    const listed = await ana.call('account.sessions');
    expect(listed).toMatchObject([{ current: false, address: phone.headers['x-forwarded-for'] }, { current: true }]);
    expect(await ben.call('account.endSession', { id: listed[0].id })).toBe(false);
    expect(await ana.call('account.endSession', { id: listed[0].id })).toBe(true);
    expect([await ana.roles(), await phone.roles()]).toEqual([{ [tenant]: 'viewer' }, undefined]);
  });

  test('take their sockets with them, and a ticket opens only one', async () => {
    const tenant = await server.tenant();
    const ana = await join(server, tenant, 'support');
    const open = (ticket) =>
      io(server.url + INBOX_NAMESPACE, { auth: { ticket }, reconnection: false, forceNew: true });
    const heard = (socket, event) => new Promise((resolve) => socket.once(event, resolve));
    const [ticket, spare] = [await ana.call('session.ticket'), await ana.call('session.ticket')];
    const socket = open(ticket);
    await heard(socket, 'inbox');
    expect(await heard(open(ticket), 'connect_error')).toMatchObject({ data: { code: 'invalid_token' } });
    const [reason] = await Promise.all([heard(socket, 'disconnect'), staffOf(tenant).remove(ana.id)]);
    expect(reason).toBe('io server disconnect');
    expect(await heard(open(spare), 'connect_error')).toMatchObject({ data: { code: 'invalid_token' } });
  });

  test('end with a removal, for a request that was held open too, and do not return with a new invitation', async () => {
    const tenant = await server.tenant();
    const ana = await join(server, tenant, 'builder');
    const held = request(`${server.url}/admin/v1/tenants/${tenant}`, { method: 'PATCH', headers: ana.headers });
    held.write('{"retention_days":');
    await ana.roles();
    expect(await staffOf(tenant).remove(ana.id)).toBe(true);
    travel(2000);
    const answer = new Promise((resolve) => held.on('response', (response) => resolve(response.resume().statusCode)));
    held.end('1}');
    expect(await answer).toBe(401);
    await refused(stranger().signIn(ana.email), 'invalid_token');
    await join(server, tenant, 'builder', ana);
    expect(await ana.roles()).toBeUndefined();
  });

  test('that the first release opened still hold', async () => {
    const _id = createHmac('sha256', ADMIN_KEY).update('an-old-cookie').digest('hex');
    const expiresAt = new Date(Date.now() + 60_000);
    await database.db.collection('admin_sessions').insertOne({ _id, kind: 'session', expiresAt });
    const browser = stranger();
    browser.headers.cookie = 'foyer_console=an-old-cookie';
    expect(await browser.call('session.get')).toMatchObject({ scope: 'admin' });
  });

  test('"foyer console" opens one, once, with no key', async () => {
    const { mongoUri, secret } = server.options;
    for (const [name, value] of Object.entries({ FOYER_MONGO_URI: mongoUri, FOYER_SECRET: secret }))
      vi.stubEnv(name, value);
    const printed = vi.spyOn(console, 'log').mockReturnValue();
    vi.spyOn(console, 'error').mockReturnValue();
    expect(await main(['console', '--url', server.url])).toBe(0);
    const [address, link] = printed.mock.calls[0][0].split('#link=');
    expect(address).toBe(`${server.url}/console/`);
    expect(await stranger().call('session.signIn', {}, { link })).toMatchObject({ scope: 'admin' });
    await refused(stranger().call('session.signIn', {}, { link }), 'invalid_token');
  });
});

test('owners cannot leave a tenant with none, even by removing each other at once', async () => {
  const tenant = await server.tenant();
  const ana = await join(server, tenant, 'owner');
  await staffOf(tenant).invite({ email: newAddress(), role: 'owner' });
  await refused(ana.call('tenant.staff.remove', { tenant, id: ana.id }), 'conflict');
  await refused(ana.call('tenant.staff.update', { tenant, id: ana.id }, { role: 'viewer' }), 'conflict');
  const ben = await join(server, tenant, 'owner');
  await Promise.all([
    ana.send('tenant.staff.remove', { tenant, id: ben.id }),
    ben.send('tenant.staff.remove', { tenant, id: ana.id }),
  ]);
  expect((await staffOf(tenant).list()).filter(({ status }) => status === 'active')).toHaveLength(1);
});

test('the audit log names the verified person, whatever name was sent, and outlives an erasure', async () => {
  stage.script(callThenReport(['refund', { amount: 900 }]));
  const rules = [{ name: 'large', tools: ['refund'], require: 'args.amount < 200', otherwise: 'approve' }];
  const chat = await stage.chat(
    { agents: { shop: { description: 'Shop', tools: [stage.tool('refund')] } }, rules },
    { user: { id: 'u_42' } },
  );
  const tenant = stage.lastTenant;
  const acme = stage.admin.tenant(tenant);
  const ana = await join(server, tenant, 'owner');
  await say(chat, 'refund me');
  await answer(chat);

  const { version } = await ana.call('tenants.patch', { tenant }, { providers: { openai: { api_key: 'sk-planted' } } });
  const submission = { ...rewardsCard(server.url), by: 'Ben' };
  const { id } = await ana.call('tenant.contracts.submit', { tenant }, submission);
  await ana.call('tenant.contracts.approve', { tenant, id }, { by: 'Ben' });
  const [approval] = (await acme.approvals.list()).approvals;
  const decided = await ana.call(
    'tenant.approvals.decide',
    { tenant, id: approval.id },
    { approve: true, operator: 'Ben' },
  );
  expect(decided.decision.operator).toBe('Ana');
  const conversation = { tenant, id: chat.conversationId };
  await ana.call('tenant.conversations.takeOver', conversation, { operator: 'Ben' });
  const posted = await ana.call('tenant.conversations.post', conversation, { text: 'Done', author: 'Ben' });
  expect(posted.author).toBe('Ana');
  const exported = await ana.call('tenant.users.export', { tenant, userId: 'u_42' });
  expect(JSON.stringify(exported)).not.toContain(ana.email);
  expect(await acme.audit.list({ type: 'managed', limit: 1 })).toMatchObject([{ about: 'u_42' }]);
  await ana.call('tenant.users.erase', { tenant, userId: 'u_42' });
  await acme.staff.remove(ana.id);

  const actor = { kind: 'staff', id: ana.id, name: 'Ana', email: ana.email };
  expect((await acme.audit.list({ type: 'managed' })).reverse()).toMatchObject([
    { action: 'tenants.patch', actor, details: { version } },
    { action: 'tenant.contracts.submit', actor },
    { action: 'tenant.contracts.approve', actor, details: { id } },
    { action: 'tenant.approvals.decide', actor, details: { tool: 'refund', status: 'approved' } },
    { action: 'tenant.users.export', actor },
    { action: 'tenant.users.erase', actor, details: { conversations: 1 } },
    { action: 'tenant.staff.remove', actor: { kind: 'admin' }, details: { email: ana.email } },
  ]);
  expect(JSON.stringify(await acme.audit.list())).not.toMatch(/Ben|u_42|sk-planted/);
});

test('no change is made without its audit entry, and one that breaks off keeps its entry', async () => {
  const tenant = await server.tenant();
  const ana = await join(server, tenant, 'builder');
  const { audit } = stage.admin.tenant(tenant);
  const { version } = await stage.admin.tenants.get(tenant);
  const patchWhileBroken = async (collMod, field) => {
    await database.db.command({ collMod, validator: { [field]: { $ne: tenant } } });
    await refused(ana.call('tenants.patch', { tenant }, { retention_days: 9 }), 'internal');
    await database.db.command({ collMod, validator: {} });
  };
  await patchWhileBroken('audit', 'tenant');
  await refused(ana.call('tenants.patch', { tenant }, { retention_days: 'soon' }), 'invalid_config');
  expect(await stage.admin.tenants.get(tenant)).toMatchObject({ version });
  expect(await audit.list()).toEqual([]);

  await patchWhileBroken('tenants', '_id');
  await ana.call('tenants.patch', { tenant }, { retention_days: 9 });
  const entries = await audit.list();
  expect(entries.map(({ actor, unfinished }) => [actor.email, unfinished])).toEqual([
    [ana.email, undefined],
    [ana.email, true],
  ]);
});
