import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { tenantConfigSchema } from '../../../shared/config/config.js';
import { testDb } from '../../support/database.js';
import { serve } from '../../support/peers/serve.js';
import { SHOP_CLIENT, startCalendar, visitSignIn } from './calendar.js';
import { dump, startProcess, toolsBy } from './rig.js';

const SITE = 'https://shop.example';

let database, foyer, second, calendar;
beforeAll(async () => {
  database = await testDb();
  foyer = await startProcess(database.db);
  second = await startProcess(database.db);
  calendar = await startCalendar({ redirectUri: `${foyer.url}/connect/callback` });
});
beforeEach(() => calendar.reset());
afterAll(async () => {
  await Promise.all([foyer.close(), second.close(), calendar.close()]);
  await database.close();
});

function customerOf(tenant, approved, user = 'kim') {
  const caller = tenant.caller(user);
  const access = (scopes = [], process = foyer) => process.connections.access(caller, approved, scopes);
  const ticket = async (scopes = ['events'], more = {}) => {
    const request = { caller, approved, scopes, conversationId: 'c', cardId: 'card', origin: SITE, baseUrl: foyer.url };
    const { path, ticket } = await foyer.connections.ticket({ ...request, ...more });
    return { url: `${foyer.url}${path}`, ticket };
  };
  const begin = async ({ scopes = undefined, ...form } = {}) =>
    visitSignIn(await ticket(scopes), { origin: SITE, ...form });
  const call = async (process = foyer) => {
    const { credential } = await access([], process);
    const { contract } = approved;
    const request = {
      contract,
      tool: contract.tools[0],
      arguments: {},
      credential,
      sessionKey: tenant.id,
      idempotencyKey: 'k',
    };
    return process.registry.call({ ...request, signal: new AbortController().signal, onProgress() {} });
  };
  const expire = () =>
    database.db
      .collection('connections')
      .updateMany(
        { tenant: tenant.id },
        { $set: { 'state.expires_at': new Date(0), 'state.refresh_at': new Date(0) } },
      );
  return {
    tenant,
    approved,
    caller,
    access,
    ticket,
    begin,
    call,
    expire,
    signIn: async (form) => (await begin(form)).back(),
  };
}

async function customer(approval = {}, user = undefined) {
  const tenant = foyer.tenant();
  return customerOf(tenant, await tenant.add(calendar.request, approval), user);
}

const refreshes = () => calendar.state.grants.filter(({ type }) => type === 'refresh_token').length;

describe('signing in', () => {
  test('registers once, uses PKCE and the resource, and connects only that customer', async () => {
    const kim = await customer();
    const provider = new URL(calendar.issuer).host;
    expect(await kim.access()).toEqual({ status: 'connect', method: 'oauth2', provider, scopes: [{ name: 'events' }] });
    expect(await (await kim.signIn()).text()).toContain('You are connected');
    expect(foyer.ends.at(-1)).toEqual({ caller: kim.caller, conversationId: 'c', cardId: 'card' });
    expect(Object.fromEntries(calendar.state.authorizations[0])).toMatchObject({
      code_challenge_method: 'S256',
      resource: calendar.url,
    });
    expect((await kim.call()).status).toBe('done');

    const client = await calendar.provider.Client.find(calendar.state.grants[0].client);
    expect(client.clientName).toBe('The assistant at shop.example');

    const sam = customerOf(kim.tenant, kim.approved, 'sam');
    expect((await sam.access()).status).toBe('connect');
    await sam.signIn({ account: 'sam' });
    await sam.call();
    expect(calendar.state).toMatchObject({ registrations: 1, calls: [{ account: 'kim' }, { account: 'sam' }] });
  });

  test('words the card as the reviewer did, and asks for no more because of it', async () => {
    const kim = await customer({
      provider: 'Acme ID',
      scope_descriptions: { events: 'See your events', mail: 'Read mail' },
    });
    expect(await kim.access()).toMatchObject({
      provider: 'Acme ID',
      scopes: [{ name: 'events', description: 'See your events' }],
    });
  });

  test('registers again when sign-ins keep failing to come back', async () => {
    const kim = await customer();
    const registrations = [];
    for (let attempt = 0; attempt < 4; attempt++) {
      await kim.begin();
      registrations.push(calendar.state.registrations);
    }
    expect(registrations).toEqual([1, 1, 1, 2]);
  });

  test("prefers the reviewer's client, and keeps its secret and the tokens out of the database and the log", async () => {
    const kim = await customer({ credentials: SHOP_CLIENT });
    await kim.signIn();
    await kim.expire();
    await kim.call();
    expect(calendar.state).toMatchObject({
      registrations: 0,
      grants: [{ client: 'the-shop' }, { type: 'refresh_token' }],
    });
    const stored = `${await dump(database.db)}${foyer.logs}`;
    for (const secret of [SHOP_CLIENT.client_secret, ...calendar.state.issued]) expect(stored).not.toContain(secret);
  });

  test("keeps the client's secret when its id is given again alone", async () => {
    const kim = await customer({ credentials: SHOP_CLIENT });
    await kim.tenant.contracts.approve(kim.approved.contract.agent_id, {
      credentials: { client_id: SHOP_CLIENT.client_id },
    });
    expect((await foyer.registry.tenantCredentials(await kim.tenant.serving())).client).toEqual(SHOP_CLIENT);
  });

  test('names itself by a metadata document where the server takes one and Foyer is public', async () => {
    const publicUrl = 'https://chat.example.com/support';
    const own = await startProcess(database.db, { publicUrl });
    onTestFinished(own.close);
    const { auth } = (await customer()).approved.contract;
    const tenant = foyer.tenant();
    const approved = await tenant.add({
      ...calendar.request,
      auth: { ...auth, metadata: { client_id_metadata_document_supported: true } },
    });
    const { ticket } = await customerOf(tenant, approved).ticket([], { baseUrl: publicUrl });
    const init = {
      method: 'POST',
      body: new URLSearchParams({ ticket }),
      headers: { origin: SITE },
      redirect: 'manual',
    };
    const { headers } = await fetch(`${own.url}/connect/start`, init);
    const query = new URL(headers.get('location')).searchParams;
    expect(query.get('client_id')).toBe(`${publicUrl}/connect/client.json`);
    expect(await (await fetch(`${own.url}/connect/client.json`)).json()).toMatchObject({
      client_id: query.get('client_id'),
      redirect_uris: [query.get('redirect_uri')],
    });
    expect(headers.get('set-cookie')).toMatch(/Path=\/support\/connect\/callback;.*HttpOnly; SameSite=Lax; Secure$/);
  });

  test('takes a ticket once, and only from the page that asked for it', async () => {
    const kim = await customer();
    const ticket = await kim.ticket();
    const statusOf = async (each, origin) => (await visitSignIn(each, { origin })).start.status;
    expect([await statusOf(ticket, SITE), await statusOf(ticket, SITE)]).toEqual([303, 400]);
    for (const origin of ['https://other.example', 'null', undefined])
      expect(await statusOf(await kim.ticket(), origin)).toBe(400);
    expect(await statusOf(await kim.ticket(['events'], { origin: undefined }), SITE)).toBe(400);
    expect(await statusOf({ ...ticket, ticket: 'x'.repeat(10_000) }, SITE)).toBe(400);
  });

  test('ends only in the browser that began it, and only once', async () => {
    const kim = await customer();
    const { callback, back } = await kim.begin();
    const cookie = `foyer_connect_${callback.searchParams.get('state').slice(0, 12)}=other`;
    for (const headers of [{}, { cookie }]) expect((await fetch(callback, { headers })).status).toBe(400);
    expect((await kim.access()).status).toBe('connect');
    expect([(await back()).status, (await back()).status]).toEqual([200, 400]);
    expect((await kim.access()).status).toBe('ready');
  });

  test('does not trade a code that comes with another issuer, or with none', async () => {
    const kim = await customer();
    for (const change of [(query) => query.set('iss', 'https://other.example'), (query) => query.delete('iss')]) {
      const { callback, back } = await kim.begin();
      change(callback.searchParams);
      await back();
      expect([foyer.ends.pop().failure, calendar.state.grants]).toEqual(['failed', []]);
    }
  });

  test('reports a refusal and a revoked contract, and leaves a withheld scope to the service', async () => {
    const kim = await customer({ tools: { add_event: { scopes: ['events:admin'] } } });
    await kim.signIn({ choice: 'deny' });
    await kim.signIn({ scopes: ['events', 'events:admin'], withhold: 'events:admin' });
    const { back } = await kim.begin();
    await kim.tenant.contracts.revoke('calendar');
    await back();
    expect(foyer.ends.slice(-3).map(({ failure }) => failure)).toEqual(['denied', undefined, 'failed']);
  });

  test('tells one remote account from another, across refreshes and sign-ins', async () => {
    const kim = await customer();
    await kim.signIn();
    const { account } = await kim.access();
    await kim.expire();
    expect((await kim.access()).account).toBe(account);
    await kim.signIn();
    expect((await kim.access()).account).toBe(account);
    await kim.signIn({ account: 'work' });
    expect((await kim.access()).account).not.toBe(account);
  });
});

describe('tokens', () => {
  test('two processes with an expired token refresh it once, and every call succeeds', async () => {
    const kim = await customer();
    await kim.signIn();
    for (const round of [1, 2]) {
      await kim.expire();
      const outcomes = await Promise.all([foyer, second, foyer, second].map((process) => kim.call(process)));
      expect([refreshes(), ...outcomes.map(({ status }) => status)]).toEqual([round, 'done', 'done', 'done', 'done']);
    }
  });

  test('are refreshed by another process once the lease of a dead one has run out', async () => {
    const kim = await customer();
    await kim.signIn();
    await kim.expire();
    const lease = { holder: 'dead', until: new Date(Date.now() + 300) };
    await database.db.collection('connections').updateMany({ tenant: kim.tenant.id }, { $set: { lease } });
    expect([(await kim.call(second)).status, refreshes()]).toEqual(['done', 1]);
  });

  test('are refreshed when the lifetime that the server gave runs out', async () => {
    const kim = await customer();
    calendar.state.tokenSeconds = 1;
    await kim.signIn();
    await expect.poll(() => kim.access().then(refreshes), { interval: 250, timeout: 30_000 }).toBeGreaterThan(0);
  });

  test('are kept when the token endpoint is busy, and the next try works', async () => {
    const kim = await customer();
    await kim.signIn();
    await kim.expire();
    for (const status of [503, 429, 400]) {
      calendar.state.tokenFaults = [status];
      expect([(await kim.access()).status, calendar.state.tokenFaults], `after ${status}`).toEqual(['unavailable', []]);
    }
    expect((await kim.call()).status).toBe('done');
  });

  test('give way to the card when the grant is gone', async () => {
    const kim = await customer();
    await kim.signIn();
    await (await calendar.provider.RefreshToken.find(calendar.state.issued[1])).destroy();
    await kim.expire();
    expect((await kim.access()).status).toBe('connect');
  });

  test('are refreshed after one refusal and dropped after the next, but not for a late one', async () => {
    const kim = await customer();
    await kim.signIn();
    const refuse = ({ credential }) => foyer.connections.rejected(kim.caller, kim.approved, credential);
    const first = await kim.access();
    await refuse(first);
    const renewed = await kim.access();
    expect(renewed.credential).not.toEqual(first.credential);
    await refuse(first);
    expect(await kim.access()).toEqual(renewed);
    await refuse(renewed);
    expect((await kim.access()).status).toBe('connect');
  });

  test('step up to a wider scope and keep the old ones; declining loses nothing', async () => {
    const kim = await customer();
    await kim.signIn();
    const { credential } = await kim.access();
    await foyer.connections.rejected(kim.caller, kim.approved, credential, ['events:admin']);
    expect((await kim.access(['events:admin'])).scopes).toEqual([{ name: 'events' }, { name: 'events:admin' }]);
    expect((await kim.access()).status).toBe('ready');
    await kim.signIn({ scopes: ['events', 'events:admin'] });
    expect((await kim.access(['events', 'events:admin'])).status).toBe('ready');
  });

  test('do not follow the contract to another host or token endpoint', async () => {
    const kim = await customer({ credentials: SHOP_CLIENT });
    await kim.signIn();
    const { auth } = kim.approved.contract;
    const elsewhere = { ...auth, token_url: 'https://other.example/token', registration_url: undefined };
    const accessAfter = async (change) =>
      foyer.connections.access(kim.caller, await kim.tenant.add({ ...calendar.request, ...change }), []);
    expect((await accessAfter({ base_url: 'https://other.example/mcp' })).status).toBe('connect');
    expect((await accessAfter({ auth: elsewhere })).status).toBe('unavailable');
    expect((await accessAfter({})).status).toBe('ready');
  });

  test('are not sent to a revocation endpoint on another host', async () => {
    const seen = [];
    const other = await serve((request, response) => response.end(String(seen.push(request.url))));
    onTestFinished(other.close);
    const { tenant, approved } = await customer({ credentials: SHOP_CLIENT });
    const auth = { ...approved.contract.auth, revocation_url: other.url };
    const kim = customerOf(tenant, await tenant.add({ ...calendar.request, auth }));
    await kim.signIn();
    expect((await kim.access()).status).toBe('ready');
    await foyer.connections.disconnect(kim.caller, 'calendar');
    expect([seen, (await kim.access()).status]).toEqual([[], 'connect']);
  });

  test('move with a visitor who signs in, and are revoked on disconnect', async () => {
    const visitor = await customer({}, 'anon:1');
    await foyer.connections.install(visitor.caller, visitor.approved);
    await visitor.signIn();
    const before = await visitor.access();
    await foyer.connections.moveUser(visitor.tenant.id, 'anon:1', 'kim');
    const kim = customerOf(visitor.tenant, visitor.approved);
    expect([await kim.access(), await foyer.connections.list(visitor.caller)]).toEqual([before, []]);
    expect(await foyer.connections.list(kim.caller)).toMatchObject([
      { agentId: 'calendar', installed: true, connection: { scopes: ['events'] } },
    ]);
    await foyer.connections.disconnect(kim.caller, 'calendar');
    expect(await calendar.provider.RefreshToken.find(calendar.state.issued[1])).toBeUndefined();
    expect((await kim.access()).status).toBe('connect');
    expect(await foyer.connections.isInstalled(kim.caller, kim.approved)).toBe(true);
  });
});

describe('a server that lists its tools only after sign-in', () => {
  beforeEach(() => {
    calendar.state.openList = false;
  });

  test('is listed by the first connection, for review when it was submitted', async () => {
    const kim = await customer();
    expect(toolsBy('risk', kim.approved.contract)).toEqual({ sign_in: 'read' });
    await kim.signIn();
    expect(await kim.call()).toMatchObject({ status: 'done', result: expect.stringContaining('approved') });
    const [pending] = await kim.tenant.contracts.list({ status: 'pending' });
    expect([pending.tool_count, await kim.tenant.serving()]).toEqual([2, kim.approved]);
  });

  test('and at once when the reviewer configured it', async () => {
    const tenant = foyer.tenant();
    const mcp_servers = [{ name: 'calendar', url: calendar.url, auth: { mode: 'oauth' }, tools: ['list_events'] }];
    await foyer.registry.syncConfigured(
      tenant.id,
      tenantConfigSchema.parse({ agents: { help: { description: 'Help', mcp_servers } } }),
    );
    const kim = customerOf(tenant, await tenant.serving());
    await kim.signIn();
    await kim.call();
    const listed = await tenant.serving();
    expect(toolsBy('risk', listed.contract)).toEqual({ list_events: 'write' });
    expect((await customerOf(tenant, listed).call()).status).toBe('done');
    await expect(tenant.contracts.refresh('help:calendar')).rejects.toThrow('only after sign-in');
  });
});
