import { afterAll, beforeAll, beforeEach, expect, it } from 'vitest';
import { api, body, recordingServer, sendJson, startAdapter } from './fixtures.js';

let home, other, adapter;
beforeAll(async () => {
  [home, other] = await Promise.all([recordingServer(), recordingServer()]);
  adapter = startAdapter();
});
beforeEach(() => {
  home.requests.length = 0;
  other.requests.length = 0;
});
afterAll(() => Promise.all([home.close(), other.close(), adapter.close()]));

const serve = (server, files) => {
  server.answer = ({ url }, response) => sendJson(response, url in files ? 200 : 404, files[url] ?? {});
};
const document = api({ '/a': { get: { security: [{ id: ['read'] }] } } }, { servers: [{ url: '/api' }] });

it('reads a manifest and the document that it names', async () => {
  const endpoints = { authorization_url: 'https://id.example/a', token_url: 'https://id.example/t' };
  const manifest = { agent_id: 'food', version: '2.1.0', display_name: 'Food', one_liner: 'Orders food' };
  const connect = { type: 'oauth2', ...endpoints, scopes: [{ name: 'read', description: 'See orders' }] };
  serve(home, {
    '/x/manifest.json': {
      ...manifest,
      intents: ['order'],
      example_utterances: ['a pizza'],
      openapi_url: 'api.json',
      connect,
    },
    '/x/api.json': document,
  });
  const url = `${home.url}/x/manifest.json`;
  expect((await adapter.discover({ url })).contract).toMatchObject({
    agent_id: 'food',
    version: '2.1.0',
    description: 'Orders food',
    intents: ['order', 'a pizza'],
    auth: { type: 'oauth2', ...endpoints, scopes: { read: 'See orders' } },
    locator: { type: 'http', url: `${home.url}/api` },
    tool_discovery: { type: 'manifest', url },
    tools: [{ name: 'get_a', scopes: ['read'] }],
  });
  const given = await adapter.discover({ url, agentId: 'mine', auth: { type: 'user_jwt' } });
  expect(given.contract).toMatchObject({ agent_id: 'mine', auth: { type: 'user_jwt' }, tools: [{ scopes: [] }] });
});

it('sends the credential only to the origin that was submitted', async () => {
  serve(home, { '/': { agent_id: 'a', openapi_url: other.url } });
  serve(other, { '/': document });
  await adapter.discover({ url: home.url, credential: { headers: { 'x-key': 'secret' } } });
  expect([home.requests[0].headers['x-key'], other.requests[0].headers['x-key']]).toEqual(['secret', undefined]);
});

it('fetches no $ref', async () => {
  const $ref = `${other.url}/schema.json`;
  const { findings } = await adapter.discover({ document: api({ '/a': { post: { requestBody: body({ $ref }) } } }) });
  expect([findings[0].message, other.requests]).toEqual([expect.stringContaining($ref), []]);
});

it('turns an OpenID Connect scheme into OAuth', async () => {
  const components = { securitySchemes: { id: { type: 'openIdConnect', openIdConnectUrl: `${other.url}/oidc` } } };
  serve(other, {
    '/oidc': { issuer: other.url, authorization_endpoint: `${other.url}/a`, token_endpoint: `${other.url}/t` },
  });
  const { contract } = await adapter.discover({ document: { ...document, components }, baseUrl: home.url });
  expect(contract.auth).toMatchObject({
    type: 'oauth2',
    issuer: other.url,
    token_url: `${other.url}/t`,
    scopes: { read: 'read' },
  });
});

it.each([
  [404, {}, '', /answered HTTP 404 Not Found/],
  [401, {}, '', /with a credential/],
  [406, {}, '{"jsonrpc":"2.0"}', /mcp_remote/],
  [200, { 'content-type': 'text/event-stream' }, 'event: endpoint', /event stream/],
  [200, {}, '<html><title>Sign in</title>', /HTML page titled "Sign in"/],
  [200, {}, '{"agent_id":"a","openapi_url":"/"}', /leads to a manifest/],
])('says what it found at a URL that answers %i %j %s', async (status, headers, text, message) => {
  home.answer = (_, response) => response.writeHead(status, headers).end(text);
  await expect(adapter.discover({ url: home.url })).rejects.toThrow(message);
});

it('refuses more than 32 MB without waiting for it', async () => {
  const refusal = { code: 'too_large', message: expect.stringContaining('32 MB') };
  home.answer = (_, response) => response.writeHead(200, { 'content-length': 33 * 2 ** 20 }).write('{');
  await expect(adapter.discover({ url: home.url })).rejects.toMatchObject(refusal);
  await expect(adapter.discover({ document: ' '.repeat(33 * 2 ** 20) })).rejects.toMatchObject(refusal);
});

it('stops reading when asked, and reads the next document', async () => {
  const controller = new AbortController();
  const stopped = adapter.discover({ document: api({ '/old': { get: {} } }), signal: controller.signal });
  const next = adapter.discover({ document: api({ '/new': { get: {} } }) });
  queueMicrotask(() => controller.abort(new Error('stopped')));
  await expect(stopped).rejects.toThrow('stopped');
  expect((await next).contract.tools[0].name).toBe('get_new');
});
