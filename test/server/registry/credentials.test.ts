import { text } from 'node:stream/consumers';
import { createRemoteJWKSet, jwtVerify } from 'jose';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { createOutbound } from '../../../server/platform/outbound/outbound.js';
import { discoverOAuth } from '../../../server/tools/contracts/oauth-discovery.js';
import { testDb } from '../../support/database.js';
import { sendJson, serve } from '../../support/peers/serve.js';
import { dump, shop, startProcess } from './rig.js';

let database, foyer, keys;
beforeAll(async () => {
  database = await testDb();
  foyer = await startProcess(database.db);
  keys = createRemoteJWKSet(new URL(`${foyer.url}/.well-known/jwks.json`));
});
afterAll(async () => {
  await foyer.close();
  await database.close();
});

const withAuth = (auth) => shop({ a: 'read' }, { auth });
const OWN_KEY = withAuth({ type: 'api_key', owner: 'user' });

test.each([
  [{}, { headers: { authorization: 'Bearer k:1' } }],
  [{ name: 'Authorization', scheme: 'Basic' }, { headers: { authorization: 'Basic azox' } }],
  [
    { in: 'query', name: 'key' },
    { headers: {}, query: { key: 'k:1' } },
  ],
  [{ in: 'cookie', name: 'key' }, { headers: { cookie: 'key=k:1' } }],
])("a tenant's key goes where the contract says: %j", async (place, credential) => {
  const { add, caller } = foyer.tenant();
  const approved = await add(withAuth({ type: 'api_key', ...place }), { credentials: { api_key: 'k:1' } });
  expect((await foyer.connections.access(caller(), approved, [])).credential).toEqual(credential);
});

test("a customer's key is theirs alone, is never exported, and is asked for again once refused", async () => {
  const { connections } = foyer;
  const { id, add, caller } = foyer.tenant();
  const approved = await add(OWN_KEY);
  for (const bad of [' ', 'a\nb', 7]) {
    await expect(connections.saveKey(caller(), approved, bad)).rejects.toMatchObject({ code: 'invalid_answer' });
  }
  await connections.saveKey(caller(), approved, ' planted-key\n');
  const { credential } = await connections.access(caller(), approved, []);
  expect(credential).toEqual({ headers: { authorization: 'Bearer planted-key' } });
  expect(await connections.access(caller('sam'), approved, [])).toMatchObject({ status: 'connect', method: 'api_key' });
  const exported = await connections.exportUser(id, 'kim');
  expect(exported.connections).toMatchObject([{ agent_id: 'shop', method: 'api_key' }]);
  expect(JSON.stringify(exported) + (await dump(database.db))).not.toContain('planted');
  await connections.rejected(caller(), approved, credential);
  expect((await connections.access(caller(), approved, [])).status).toBe('connect');
});

test('uninstalling and erasing remove the install and the key, of that customer only', async () => {
  const { connections } = foyer;
  const { id, add, caller } = foyer.tenant();
  const approved = await add(OWN_KEY);
  const callers = ['kim', 'sam', 'lee'].map((name) => caller(name));
  for (const each of callers)
    await Promise.all([connections.install(each, approved), connections.saveKey(each, approved, 'k')]);
  await connections.uninstall(callers[0], 'shop');
  await connections.eraseUser(id, 'sam');
  expect(await Promise.all(callers.map(async (each) => (await connections.list(each)).length))).toEqual([0, 0, 1]);
  await connections.eraseTenant(id);
  expect(await connections.list(callers[2])).toEqual([]);
});

test('a user JWT names the tenant, the user and one agent, under a key that every process publishes', async () => {
  const second = await startProcess(database.db, { publicUrl: foyer.url });
  onTestFinished(second.close);
  const { id, add, caller } = foyer.tenant();
  const { credential } = await second.connections.access(caller(), await add(withAuth({ type: 'user_jwt' })), []);
  const token = credential.headers.authorization.slice('Bearer '.length);
  const { payload } = await jwtVerify(token, keys, { issuer: foyer.url, audience: 'shop', algorithms: ['ES256'] });
  expect(payload).toMatchObject({ sub: 'kim', tenant: id, signed_in: true, exp: payload.iat + 120 });
  expect((await (await fetch(`${foyer.url}/.well-known/jwks.json`)).json()).keys[0]).not.toHaveProperty('d');
});

test("token exchange trades that JWT for the site's token, and keeps it until it is refused", async () => {
  let trades = 0;
  const site = await serve(async (request, response) => {
    const { payload } = await jwtVerify(new URLSearchParams(await text(request)).get('subject_token'), keys);
    if (!payload.signed_in) return sendJson(response, { error: 'invalid_grant' }, 400);
    sendJson(response, { access_token: `${payload.sub}-${++trades}`, expires_in: 600 });
  });
  onTestFinished(site.close);
  const { add, caller } = foyer.tenant();
  const approved = await add(withAuth({ type: 'token_exchange', token_url: site.url }));
  const access = (user) => foyer.connections.access(caller(user), approved, []);
  const tokenOf = async (user) => (await access(user)).credential.headers.authorization;
  expect([await tokenOf('kim'), await tokenOf('kim'), await tokenOf('sam')]).toEqual([
    'Bearer kim-1',
    'Bearer kim-1',
    'Bearer sam-2',
  ]);
  await foyer.connections.rejected(caller(), approved, (await access('kim')).credential);
  expect(await tokenOf('kim')).toBe('Bearer kim-3');
  expect(await access('anon:1')).toMatchObject({
    status: 'unavailable',
    reason: expect.stringContaining('Signing in'),
  });
});

test('after resealing, the old secret is no longer needed', async () => {
  const own = await testDb();
  const processes = [];
  for (const secrets of [['old'], ['new', 'old'], ['new']]) processes.push(await startProcess(own.db, { secrets }));
  onTestFinished(() => Promise.all(processes.map((each) => each.close())).then(own.close));
  const [before, during, after] = processes;
  const { add, caller } = before.tenant();
  const approved = await add(OWN_KEY, { credentials: { headers: { 'X-Shop': 'one' } } });
  await before.connections.saveKey(caller(), approved, 'two');
  await expect(after.connections.access(caller(), approved, [])).rejects.toThrow('previousSecrets');
  await Promise.all([during.registry.reseal(), during.connections.reseal(), during.agentTokens.reseal()]);
  const { credential } = await after.connections.access(caller(), approved, []);
  expect(credential.headers).toEqual({ 'x-shop': 'one', authorization: 'Bearer two' });
  processes.push(await startProcess(own.db, { secrets: ['new'] }));
  expect(await processes[3].agentTokens.mint(caller(), 'shop')).toMatch(/^ey/);
});

test.each([
  ['an issuer with a path', {}, {}, undefined],
  ['tokens for another resource', { resource: 'https://other.example/mcp' }, {}, /another resource/],
  ['another issuer', {}, { issuer: 'https://other.example/realm' }, /another issuer/],
  ['no PKCE methods', {}, { code_challenge_methods_supported: undefined }, undefined],
  ['only plain PKCE', {}, { code_challenge_methods_supported: ['plain'] }, /PKCE/],
])('discovery judges metadata that names %s', async (_name, resource, server, refusal) => {
  const outbound = createOutbound({ allowHosts: ['127.0.0.1'] });
  const http = await serve((request, response) => {
    const issuer = `${http.url}/realm`;
    const endpoints = { authorization_endpoint: `${issuer}/auth`, token_endpoint: `${issuer}/token` };
    const document = {
      '/.well-known/oauth-protected-resource': { resource: http.url, authorization_servers: [issuer], ...resource },
      '/realm/.well-known/openid-configuration': {
        issuer,
        ...endpoints,
        code_challenge_methods_supported: ['S256'],
        ...server,
      },
    }[request.url];
    sendJson(response, document ?? {}, document ? 200 : 404);
  });
  onTestFinished(() => Promise.all([outbound.close(), http.close()]));
  const request = { outbound, resourceUrl: `${http.url}/mcp`, signal: new AbortController().signal };
  const found = discoverOAuth({ ...request, wwwAuthenticate: 'Bearer realm="x", scope="a b"' });
  if (refusal) await expect(found).rejects.toThrow(refusal);
  else expect(await found).toMatchObject({ token_url: `${http.url}/realm/token`, scopes: { a: '', b: '' } });
});
