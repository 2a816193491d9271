import { A2AMock } from '@copilotkit/aimock';
import { afterAll, expect, it, onTestFinished } from 'vitest';
import { createAdapter } from '../../../server/tools/a2a/adapter.js';
import { startA2aPeer } from '../../support/peers/a2a-peer.js';
import { adapterRig } from '../../support/peers/adapter-rig.js';
import { sendJson, serve } from '../../support/peers/serve.js';

const rig = adapterRig(createAdapter);
afterAll(rig.close);

const card = { name: 'Planner', url: 'https://planner.example/rpc', skills: [{ id: 'plan' }] };
const read = (changes, more) => rig.discover(undefined, { document: { ...card, ...changes }, ...more });

async function site(pages) {
  const http = await serve((request, response) => {
    const page = pages(http.url)[request.url];
    if (typeof page === 'string') response.end(page);
    else sendJson(response, page ?? {}, page ? 200 : 404);
  });
  onTestFinished(http.close);
  return http.url;
}

it('finds a card at the old path, and warns that its calls go elsewhere', async () => {
  const url = await site(() => ({ '/.well-known/agent.json': card }));
  const { contract, findings } = await rig.discover(`${url}/.well-known/agent-card.json`);
  expect(contract.tool_discovery.url).toBe(`${url}/.well-known/agent.json`);
  expect(findings).toMatchObject([{ code: 'other_origin' }]);
});

it('calls the base URL in place of the one on the card, and speaks 0.3 to a 0.2 card', async () => {
  const peer = await startA2aPeer({ line: '0.3' });
  onTestFinished(peer.close);
  const { contract } = await read(
    { url: 'https://planner.example/a2a', protocolVersion: '0.2.5' },
    { baseUrl: peer.url },
  );
  expect(await rig.call(contract, 'plan', { message: 'hello' })).toMatchObject({ result: { text: 'Hello there' } });
});

it("works with aimock's peer, which never answers a GET of its root", async () => {
  const mock = new A2AMock({ port: 0 });
  mock.registerAgent({ name: 'mock', skills: [{ id: 'work', name: 'Work' }], capabilities: { streaming: false } });
  mock.onTask('mock', 'job', [{ parts: [{ text: 'Finished' }] }]);
  const url = await mock.start();
  onTestFinished(() => mock.stop());
  const { contract } = await rig.discover(url);
  expect(await rig.call(contract, 'work', { message: 'job' })).toMatchObject({ result: { text: 'Finished' } });
});

it('prefers 1.0, and passes over a binding that it does not speak', async () => {
  const supportedInterfaces = [
    { url: 'https://planner.example/grpc', protocolBinding: 'GRPC', protocolVersion: '1.0' },
    { url: 'https://planner.example/old', protocolBinding: 'JSONRPC', protocolVersion: '0.3' },
    { url: 'https://planner.example/new', protocolBinding: 'JSONRPC', protocolVersion: '1.0' },
  ];
  expect((await read({ supportedInterfaces })).contract.locator.url).toBe('https://planner.example/new');
  await expect(read({ url: undefined, supportedInterfaces: supportedInterfaces.slice(0, 1) })).rejects.toThrow(
    'offers GRPC 1.0',
  );
});

it.each([
  [{}, 'an empty JSON object'],
  [{ openapi: '3.1.0' }, 'an OpenAPI document'],
  ['<html><title>Acme</title>', 'an HTML page titled "Acme"'],
  [{ skills: [] }, 'name:'],
  [{ name: 'Planner', skills: [] }, 'offers no endpoint'],
])('says what is wrong with %j', async (page, found) => {
  const url = await site(() => ({ '/': page }));
  await expect(rig.discover(url)).rejects.toMatchObject({
    code: 'invalid_contract',
    message: expect.stringContaining(found),
  });
});

it('is a read only when every skill says so, counting those that are left out', async () => {
  const risks = async (...skills) => (await read({ skills })).contract.tools.map(({ risk }) => risk);
  const look = { id: 'look', tags: ['risk:read'] };
  expect(await risks(look)).toEqual(['read']);
  expect(await risks(look, { id: 'wipe', tags: ['risk:admin'] })).toEqual(['admin', 'admin']);
  expect(await risks(look, { name: 'No id' })).toEqual(['write']);
  expect((await read({ skills: [look, look] })).findings).toMatchObject([{ code: 'unusable_tool' }]);
});

it('gives a peer with no skills one tool', async () => {
  expect((await read({ skills: [] })).contract.tools).toMatchObject([{ name: 'ask', title: 'Planner' }]);
});

const flows = {
  authorizationCode: {
    authorizationUrl: 'https://id.example/a',
    tokenUrl: 'https://id.example/t',
    scopes: { plan: 'Make plans' },
  },
};
const oauth = { type: 'oauth2', token_url: 'https://id.example/t', scopes: { plan: 'Make plans' } };

it.each([
  [
    { type: 'apiKey', in: 'query', name: 'key' },
    { apiKeySecurityScheme: { location: 'query', name: 'key' } },
    { type: 'api_key', in: 'query', name: 'key' },
    [],
  ],
  [
    { type: 'http', scheme: 'bearer' },
    { httpAuthSecurityScheme: { scheme: 'Bearer' } },
    { name: 'Authorization', scheme: 'Bearer' },
    [],
  ],
  [{ type: 'oauth2', flows }, { oauth2SecurityScheme: { flows } }, oauth, ['plan']],
])('reads the scheme %j in both versions', async (old, current, auth, scopes) => {
  const cards = [
    { securitySchemes: { main: old }, security: [{ tls: [] }, { main: ['plan'] }] },
    { securitySchemes: { main: current }, securityRequirements: [{ schemes: { main: { list: ['plan'] } } }] },
  ];
  for (const changes of cards) expect((await read(changes)).contract).toMatchObject({ auth, tools: [{ scopes }] });
});

it('follows an OpenID Connect scheme to its endpoints', async () => {
  const path = '/.well-known/openid-configuration';
  const url = await site((issuer) => ({
    [path]: { issuer, authorization_endpoint: `${issuer}/a`, token_endpoint: `${issuer}/t` },
  }));
  const { contract } = await read({ securitySchemes: { id: { type: 'openIdConnect', openIdConnectUrl: url + path } } });
  expect(contract.auth).toMatchObject({ type: 'oauth2', issuer: url, authorization_url: `${url}/a` });
});

it('warns of a required scheme or extension that it cannot follow', async () => {
  const { findings } = await read({
    securitySchemes: { tls: { type: 'mutualTLS' } },
    security: [{ tls: [] }],
    capabilities: { extensions: [{ uri: 'urn:pay', required: true }] },
  });
  expect(findings.map(({ code }) => code)).toEqual(['unusable_auth', 'unsupported_extension']);
});
