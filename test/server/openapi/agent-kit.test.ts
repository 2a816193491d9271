import { createServer } from 'node:http';
import express from 'express';
import { createAgentHandler, defineTool, ToolError } from 'foyer-chat/agent';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { afterAll, beforeAll, beforeEach, expect, it } from 'vitest';
import { compileSchema } from '../../../server/platform/schemas/validator.js';
import { object, recordingServer, sendJson, startAdapter, string } from './fixtures.js';

const runs = [];
const errors = [];
const tools = [
  defineTool({
    name: 'book',
    description: 'Book a table',
    title: 'Book a table',
    input_schema: {
      ...object({ guest: { $ref: '#/$defs/guest' } }, ['guest']),
      $defs: { guest: object({ name: string, with: { $ref: '#/$defs/guest' } }) },
    },
    output_hints: { kind: 'record', fields: ['table'] },
    idempotent: true,
    require_sign_in: true,
    preview: ({ guest }) => ({ title: `A table for ${guest.name}` }),
    run(args, context) {
      if (args.guest.name === 'Full') throw new ToolError('No tables are left');
      if (args.guest.name === 'Crash') throw new Error('database password is wrong');
      runs.push({ args, ...context });
      return { table: 7 };
    },
  }),
  defineTool({
    name: 'hours',
    description: 'Opening hours',
    risk: 'read',
    input_schema: object({ until: { type: 'number', default: 5 } }),
    run: ({ until }) => `9 to ${until}`,
  }),
];
const manifest = { agent_id: 'tables', description: 'Books tables', example_utterances: ['a table for two'] };

let foyer, keys, server, adapter, contract, findings;
const servers = [];
async function listen(handler) {
  const started = createServer(handler);
  servers.push(started);
  await new Promise((listening) => started.listen(0, '127.0.0.1', listening));
  return `http://127.0.0.1:${started.address().port}`;
}
const handler = (more) =>
  createAgentHandler({
    manifest,
    tools,
    foyerUrl: foyer.url,
    tenants: ['acme'],
    onError: (error) => errors.push(error),
    ...more,
  });

beforeAll(async () => {
  keys = await generateKeyPair('ES256');
  const published = { keys: [await exportJWK(keys.publicKey)] };
  foyer = await recordingServer(({ url }, response) =>
    sendJson(response, url === '/.well-known/jwks.json' ? 200 : 503, published),
  );
  server = await listen(handler({ path: '/agent' }));
  adapter = startAdapter();
  ({ contract, findings } = await adapter.discover({ url: `${server}/agent/manifest.json` }));
});
beforeEach(() => {
  runs.length = 0;
});
afterAll(async () => {
  for (const started of servers) started.close().closeAllConnections();
  await Promise.all([foyer.close(), adapter.close()]);
});

async function as(claims = {}, key = keys.privateKey) {
  const exp = Math.floor(Date.now() / 1000) + 600;
  const payload = {
    iss: foyer.url,
    aud: 'tables',
    sub: 'u1',
    tenant: 'acme',
    signed_in: true,
    name: 'Kim',
    exp,
    ...claims,
  };
  const token = await new SignJWT(payload).setProtectedHeader({ alg: 'ES256' }).sign(key);
  return { credential: { headers: { authorization: `Bearer ${token}` } } };
}
const guest = (name) => ({ guest: { name } });

it('becomes a contract with no findings', () => {
  expect(findings).toEqual([]);
  expect(contract).toMatchObject({
    agent_id: 'tables',
    intents: ['a table for two'],
    auth: { type: 'user_jwt' },
    locator: { url: `${server}/agent` },
    tools: [
      {
        name: 'book',
        risk: 'write',
        idempotent: true,
        require_sign_in: true,
        preview_tool: 'book__preview',
        output_hints: tools[0].output_hints,
      },
      { name: 'book__preview', risk: 'read', binding: { preview_only: true } },
      { name: 'hours', risk: 'read', confirmation: 'none' },
    ],
  });
  const validate = compileSchema(contract.tools[0].input_schema);
  expect(validate({ guest: { with: { name: 1 } } })).toMatchObject([{ path: 'guest.with.name' }]);
});

it('previews without running, then runs with the caller and what was confirmed', async () => {
  const { result: preview } = await adapter.call(contract, 'book__preview', guest('Zoë'), await as());
  expect([preview, runs]).toEqual([{ title: 'A table for Zoë' }, []]);
  const outcome = await adapter.call(contract, 'book', guest('Zoë'), {
    ...(await as()),
    preview,
    conversationId: 'c1',
  });
  expect(outcome).toEqual({ status: 'done', result: { table: 7 } });
  expect(runs).toMatchObject([
    {
      args: guest('Zoë'),
      tenant: 'acme',
      user: { id: 'u1', signedIn: true, name: 'Kim' },
      preview,
      conversationId: 'c1',
      idempotencyKey: 'key-1',
    },
  ]);
  expect(await adapter.call(contract, 'hours', {}, await as())).toEqual({ status: 'done', result: '9 to 5' });
});

it('tells a refusal from a crash, and keeps the cause of a crash to itself', async () => {
  expect(await adapter.call(contract, 'book', guest('Full'), await as())).toEqual({
    status: 'refused',
    reason: 'No tables are left',
  });
  expect(await adapter.call(contract, 'book', guest('Crash'), await as())).toEqual({
    status: 'unknown',
    reason: expect.not.stringContaining('password'),
  });
  expect(errors).toMatchObject([{ message: 'database password is wrong' }]);
  expect(await adapter.call(contract, 'book', guest(1), await as())).toEqual({
    status: 'refused',
    reason: expect.stringContaining('guest.name'),
  });
});

it.each([
  ['no token', async () => ({}), 'unauthorized'],
  ['another key', async () => as({}, (await generateKeyPair('ES256')).privateKey), 'unauthorized'],
  ['another issuer', () => as({ iss: 'https://other.example' }), 'unauthorized'],
  ['another agent', () => as({ aud: 'other' }), 'unauthorized'],
  ['an old token', () => as({ exp: 1 }), 'unauthorized'],
  ['an endless token', () => as({ exp: undefined }), 'unauthorized'],
  ['another tenant', () => as({ tenant: 'other' }), 'refused'],
  ['an anonymous visitor', () => as({ signed_in: false }), 'refused'],
])('runs nothing for %s', async (_, options, status) => {
  for (const name of ['book', 'book__preview'])
    expect((await adapter.call(contract, name, guest('Kim'), await options())).status).toBe(status);
  expect(runs).toEqual([]);
});

const at = (url) => ({ ...contract, locator: { type: 'http', url } });

it("refuses, without blaming the token, when Foyer's keys cannot be read", async () => {
  const url = await listen(handler({ jwksUrl: `${foyer.url}/down` }));
  expect(await adapter.call(at(url), 'hours', {}, await as())).toEqual({
    status: 'refused',
    reason: expect.stringContaining('Could not read the keys'),
  });
});

it('mounts in Express behind its body parser, and passes other paths on', async () => {
  const url = await listen(
    express()
      .use(express.json())
      .use('/a', handler())
      .get('/a/mine', (_, response) => response.send('mine')),
  );
  expect((await adapter.call(at(`${url}/a`), 'book', guest('Kim'), await as())).status).toBe('done');
  expect(await (await fetch(`${url}/a/mine`)).text()).toBe('mine');
});

it('explains bad options at once', () => {
  expect(() => handler({ tenants: undefined })).toThrow(/tenants must list/);
  expect(() => handler({ tools: [tools[0], tools[0]] })).toThrow(/Two tools are named "book"/);
});
