import { once } from 'node:events';
import { createServer } from 'node:http';
import { validate } from '@readme/openapi-parser';
import { createAdmin } from 'foyer-chat/admin';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { adminRoutes } from '../../../shared/admin/operations.js';
import { startFoyer } from '../../support/foyer.js';
import { misfit } from './published-shapes.js';
import { ADMIN_KEY, startAdminStage } from './rig.js';
import { databaseOf } from './stored.js';

let stage;
const keys = {};
let database;
beforeAll(async () => {
  stage = await startAdminStage({ trustProxy: 1 });
  for (const id of ['mine', 'theirs']) {
    await stage.admin.tenants.put(id, {});
    keys[id] = (await stage.admin.tenant(id).keys.create({ name: id })).key;
  }
  database = databaseOf(stage.server);
});
afterAll(() => database.close());

const CONSOLE = { 'x-foyer-console': '1' };
const bearer = (key) => ({ authorization: `Bearer ${key}` });
const send = (method, path, headers = {}, body = undefined, url = stage.server.url) =>
  fetch(`${url}/admin/v1${path}`, { method, headers, body });
const signIn = (proof, headers = {}) => send('POST', '/session', { ...CONSOLE, ...headers }, JSON.stringify(proof));
const cookieOf = (response) => ({ cookie: response.headers.get('set-cookie').split(';')[0] });

describe('every route', () => {
  test('is in a valid OpenAPI document', async () => {
    const document = await (await send('GET', '/openapi.json')).json();
    const ids = Object.values(document.paths).flatMap((item) =>
      Object.values(item).map(({ operationId }) => operationId),
    );
    expect(ids.sort()).toEqual(
      adminRoutes()
        .map(({ name }) => name)
        .sort(),
    );
    expect(document.paths['/tenants/{tenant}/stats'].get.parameters[1]).toMatchObject({
      name: 'days',
      in: 'query',
      schema: { type: 'integer' },
    });
    expect(await validate(document)).toMatchObject({ valid: true });
  });

  // Every call through `stage.admin`, in any test, is held to the document. This shows that the check can fail.
  test('has a published shape, which a wrong response does not fit', async () => {
    const [key] = await stage.admin.tenant('mine').keys.list();
    expect(misfit('tenant.keys.list', [key])).toBeUndefined();
    for (const wrong of [[{ ...key, hash: 'x' }], [{ ...key, id: undefined }], [{ ...key, name: 1 }], key, undefined])
      expect(misfit('tenant.keys.list', wrong)).toBeDefined();
    expect(misfit('tenant.webhooks.redeliver', {})).toBeDefined();
  });
});

test('with no adminKey there is no API and no console', async () => {
  const server = await startFoyer();
  onTestFinished(server.close);
  for (const path of ['/admin/v1/tenants', '/admin/v1/openapi.json', '/console/'])
    expect((await fetch(server.url + path)).status).toBe(404);
  await expect(createAdmin({ url: server.url, key: ADMIN_KEY }).tenants.list()).rejects.toThrow(
    'that the server has an adminKey',
  );
  await expect(server.foyer.consoleLink()).rejects.toThrow('adminKey');
});

test("a tenant's key is stored only as a hash, and stops at once when it or its tenant goes", async () => {
  const id = await stage.server.tenant();
  const acme = stage.admin.tenant(id);
  const [one, two] = [await acme.keys.create({ name: 'one' }), await acme.keys.create({ name: 'two' })];
  const stored = await database.db.collection('tenant_keys').find({ tenant: id }).toArray();
  expect(stored).toHaveLength(2);
  expect(JSON.stringify(stored)).not.toContain(one.key.slice(9, -4));

  const session = { ...CONSOLE, ...cookieOf(await signIn({ key: one.key })) };
  expect(await (await send('GET', '/session', session)).json()).toEqual({ scope: 'tenant', tenant: id });
  expect((await send('GET', '/tenants/mine', session)).status).toBe(403);
  await acme.keys.revoke(one.id);
  for (const headers of [session, bearer(one.key)]) expect((await send('GET', '/session', headers)).status).toBe(401);
  await stage.admin.tenants.delete(id);
  await stage.admin.tenants.put(id, {});
  expect((await send('GET', '/session', bearer(two.key))).status).toBe(401);
});

test("the console's cookie is hidden from scripts, useless to other sites, and ends at sign-out", async () => {
  const response = await signIn({ key: ADMIN_KEY });
  expect(response.headers.get('set-cookie')).toMatch(/=[\w-]+; Max-Age=43200; HttpOnly; SameSite=Strict$/);
  const cookie = cookieOf(response);
  const status = async (headers) => (await send('GET', '/tenants', { ...cookie, ...headers })).status;
  expect(await status({ ...CONSOLE, 'sec-fetch-site': 'same-origin' })).toBe(200);
  expect(await status({})).toBe(403);
  expect(await status({ ...CONSOLE, 'sec-fetch-site': 'same-site' })).toBe(403);
  expect((await send('POST', '/session', {}, JSON.stringify({ key: ADMIN_KEY }))).status).toBe(403);
  const { headers } = await send('OPTIONS', '/tenants/mine', { origin: 'https://other.example' });
  expect(headers.get('access-control-allow-headers')).toBe('Authorization, Content-Type');
  expect(headers.has('access-control-allow-credentials')).toBe(false);
  await send('DELETE', '/session', { ...cookie, ...CONSOLE });
  expect(await status(CONSOLE)).toBe(401);
});

test('a sign-in link works once, and is no cookie', async () => {
  const [address, link] = (await stage.server.foyer.consoleLink()).split('#link=');
  expect(address).toBe(`${stage.server.url}/console/`);
  expect((await send('GET', '/session', { ...CONSOLE, cookie: `foyer_console=${link}` })).status).toBe(401);
  const responses = await Promise.all([signIn({ link }), signIn({ link })]);
  expect(responses.map(({ status }) => status).sort()).toEqual([200, 401]);
});

test('ten wrong keys shut an address out for the minute, and nobody else', async () => {
  vi.spyOn(Date, 'now').mockReturnValue(Date.now());
  onTestFinished(() => vi.restoreAllMocks());
  const from = { 'x-forwarded-for': '203.0.113.7' };
  for (let count = 0; count < 5; count++) {
    expect((await signIn({ key: 'wrong' }, from)).status).toBe(401);
    expect((await send('GET', '/session', { ...bearer('wrong'), ...from })).status).toBe(401);
  }
  expect((await signIn({ key: ADMIN_KEY }, from)).status).toBe(429);
  expect((await fetch(`${stage.server.url}/metrics`, { headers: { ...bearer(ADMIN_KEY), ...from } })).status).toBe(429);
  expect((await fetch(`${stage.server.url}/metrics`, { headers: bearer(ADMIN_KEY) })).status).toBe(200);
  expect((await fetch(`${stage.server.url}/metrics`, { headers: bearer(keys.mine) })).status).toBe(401);
  expect((await signIn({ key: keys.mine }, from)).status).toBe(200);
  expect((await signIn({ key: ADMIN_KEY }, { 'x-forwarded-for': '203.0.113.8' })).status).toBe(200);
});

test('a body that is too large, too deep or not JSON is refused, and a list is always paged', async () => {
  const put = async (body) => (await (await send('PUT', '/tenants/mine', bearer(ADMIN_KEY), body)).json()).error;
  expect(await put(JSON.stringify({ padding: 'x'.repeat(5 * 2 ** 20) }))).toMatchObject({ code: 'too_large' });
  expect((await put('['.repeat(9000) + ']'.repeat(9000))).message).toContain('nested');
  expect(await put('{"api_key": sk-secret}')).toEqual({
    code: 'invalid_request',
    message: 'The body is not JSON in UTF-8.',
  });
  expect((await put(undefined)).code).toBe('invalid_config');
  expect((await send('GET', '/tenants?limit=501', bearer(ADMIN_KEY))).status).toBe(400);
  await expect(stage.admin.tenant('mine').conversations.delete('..')).rejects.toMatchObject({
    code: 'invalid_request',
  });
  expect((await stage.admin.tenants.get('mine')).id).toBe('mine');
});

test('under a prefix behind TLS the cookie is Secure, and a new admin key ends it', async () => {
  const server = await startFoyer({ adminKey: ADMIN_KEY, publicUrl: 'https://acme.example/chat' });
  const host = createServer((_request, response) => response.writeHead(404).end());
  onTestFinished(() => server.close().then(() => host.close().closeAllConnections()));
  await once(host.listen(0, '127.0.0.1'), 'listening');
  server.foyer.attach(host, { path: '/chat' });
  const url = `http://127.0.0.1:${host.address().port}/chat`;
  expect(await createAdmin({ url, key: ADMIN_KEY }).tenants.list()).toEqual([]);
  const response = await send('POST', '/session', CONSOLE, JSON.stringify({ key: ADMIN_KEY }), url);
  expect(response.headers.get('set-cookie')).toMatch(/; Secure$/);
  const status = async () =>
    (await send('GET', '/session', { ...CONSOLE, ...cookieOf(response) }, undefined, server.url)).status;
  await server.restart();
  expect(await status()).toBe(200);
  await server.restart({ adminKey: 'another admin key' });
  expect(await status()).toBe(401);
});
