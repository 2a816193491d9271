import { once } from 'node:events';
import { afterAll, describe, expect, it, onTestFinished } from 'vitest';
import { createAdapter } from '../../../server/tools/mcp/adapter.js';
import { NUMBER_MARK } from '../../../shared/long-numbers.js';
import { adapterRig, resuming } from '../../support/peers/adapter-rig.js';
import { startScriptedMcp, tool } from '../../support/peers/scripted-mcp.js';
import { sendJson, serve } from '../../support/peers/serve.js';

const rig = adapterRig(createAdapter);
afterAll(rig.close);

const bearer = (token) => ({ headers: { authorization: `Bearer ${token}` } });
const openStream = (response) => response.writeHead(200, { 'content-type': 'text/event-stream' });

async function start(script) {
  const server = await startScriptedMcp(script);
  onTestFinished(server.close);
  return server;
}

async function discovered(script) {
  const server = await start(script);
  return { server, ...(await rig.discover(server.url)) };
}

describe.each([
  ['the handshake era', false],
  ['2026-07-28', true],
])('in %s', (_era, stateless) => {
  it('reads every page, and leaves out only the tools that cannot be used', async () => {
    const broken = [{ name: 'bare' }, tool('list', { inputSchema: { type: 'array' } }), tool('one'), 7];
    const pages = {
      start: { tools: [tool('one')], nextCursor: '' },
      '': { tools: broken, nextCursor: 'last' },
      last: { tools: [tool('a.b'), tool('far', { inputSchema: { type: 'object', $ref: 'other.json' } })] },
    };
    const { contract, findings } = await discovered({
      stateless,
      'tools/list': ({ params }) => pages[params?.cursor ?? 'start'],
    });
    expect(contract.tools.map(({ name }) => name)).toEqual(['one', 'a.b']);
    expect(findings.map((finding) => finding.tool)).toEqual(['bare', 'list', 'one', undefined, 'far']);
  });

  it('gives up on pages that never end', async () => {
    const script = { stateless, 'tools/list': () => ({ tools: [], nextCursor: 'again' }) };
    await expect(discovered(script)).rejects.toThrow('its pages never end');
  });

  const rpcError = (code, message) => (response, id) =>
    sendJson(response, { jsonrpc: '2.0', id, error: { code, message } });
  const challenge = (status, header) => (response) => response.writeHead(status, { 'www-authenticate': header }).end();
  it.each([
    ['a stream that closes with no result', (response) => openStream(response).end(': bye\n\n'), { status: 'unknown' }],
    ['a cut connection', (response) => response.destroy(), { status: 'unknown' }],
    ['a 202 and nothing more', (response) => response.writeHead(202).end(), { status: 'unknown' }],
    ['a 503', (response) => response.writeHead(503).end(), { status: 'unknown' }],
    ['a page in place of JSON', (response) => response.end('<html>'), { status: 'unknown' }],
    [
      'a 429',
      (response) => response.writeHead(429).end('Slow down'),
      { status: 'refused', reason: 'The agent answered HTTP 429: Slow down' },
    ],
    ['an internal error', rpcError(-32603, 'Oops'), { status: 'unknown' }],
    ['a time-out of its own', rpcError(-32001, 'Timed out'), { status: 'unknown' }],
    ['bad output', rpcError(-32602, 'Invalid structured content: total is required'), { status: 'unknown' }],
    ['an unknown tool', rpcError(-32602, 'Tool act not found'), { status: 'refused' }],
    ['a header mismatch', rpcError(-32020, 'Header mismatch'), { status: 'refused' }],
    ['a 401', challenge(401, 'Bearer'), { status: 'unauthorized' }],
    [
      'a missing scope',
      challenge(403, 'Bearer error="insufficient_scope", scope="a b"'),
      { status: 'unauthorized', scopes: ['a', 'b'] },
    ],
    ['a plain 403', challenge(403, 'Bearer'), { status: 'refused' }],
  ])('sends the call once on %s', async (_fault, answer, expected) => {
    const { server, contract } = await discovered({
      stateless,
      'tools/call': ({ response, id }) => void answer(response, id),
    });
    expect(await rig.call(contract, 'act')).toMatchObject(expected);
    expect(server.all('tools/call')).toHaveLength(1);
  });

  it('keeps a result that breaks its output schema, and a long id in text', async () => {
    const outputSchema = { type: 'object', required: ['total'] };
    const results = [
      { content: [], structuredContent: { sum: 1 } },
      { content: [{ type: 'text', text: '{"id":12345678901234567891}' }] },
    ];
    const { contract } = await discovered({
      stateless,
      'tools/list': () => ({ tools: [tool('act', { outputSchema })] }),
      'tools/call': () => results.shift(),
    });
    expect(await rig.call(contract, 'act')).toEqual({ status: 'done', result: { sum: 1 } });
    expect(await rig.call(contract, 'act')).toEqual({
      status: 'done',
      result: { id: `${NUMBER_MARK}12345678901234567891` },
    });
  });
});

it('keeps an answer through a 401, and delivers it after the sign-in', async () => {
  const question = {
    method: 'elicitation/create',
    params: { message: 'Size?', requestedSchema: { type: 'object', properties: { size: { type: 'string' } } } },
  };
  const { contract } = await discovered({
    stateless: true,
    'tools/call': ({ params, request, response }) => {
      if (!params.inputResponses) return { resultType: 'input_required', inputRequests: { question } };
      if (!request.headers.authorization) return void response.writeHead(401).end();
      return { content: [], structuredContent: params.inputResponses.question };
    },
  });
  const asked = await rig.call(contract, 'act');
  const turnedAway = await rig.call(contract, 'act', {}, resuming(asked, { accept: true, values: { size: 'M' } }));
  expect(turnedAway.status).toBe('unauthorized');
  const done = await rig.call(contract, 'act', {}, { ...resuming(turnedAway), credential: bearer('new') });
  expect(done.result).toEqual({ action: 'accept', content: { size: 'M' } });
});

describe('sessions', () => {
  it('shakes hands once more and retries once when the server has forgotten the session', async () => {
    const { server, contract } = await discovered();
    await rig.call(contract, 'act');
    server.sessions.clear();
    const before = server.all('initialize').length;
    expect(await rig.call(contract, 'act')).toEqual({ status: 'done', result: 'done' });
    expect([server.all('initialize').length - before, server.all('tools/call').length]).toEqual([1, 3]);
  });

  it('stops after that one retry', async () => {
    const { server, contract } = await discovered({
      'tools/call': ({ response }) => void response.writeHead(404).end(),
    });
    expect(await rig.call(contract, 'act')).toMatchObject({ status: 'refused' });
    expect(server.all('tools/call')).toHaveLength(2);
  });

  it('are reused by one customer and account, and by nobody else', async () => {
    const { server, contract } = await discovered();
    const callers = [
      ['kim', 'k1'],
      ['kim', 'k1'],
      ['lee', 'k1'],
      ['kim', 'k2'],
    ];
    for (const [sessionKey, token] of callers)
      await rig.call(contract, 'act', {}, { sessionKey, credential: bearer(token) });
    const sessions = server.all('tools/call').map(({ session }) => session);
    expect(sessions.map((session) => sessions.indexOf(session))).toEqual([0, 0, 2, 3]);
  });

  it('carry the user JWT of the call in hand', async () => {
    const { server, contract } = await discovered();
    for (const token of ['first', 'second']) {
      await rig.call({ ...contract, auth: { type: 'user_jwt' } }, 'act', {}, { credential: bearer(token) });
    }
    const [first, second] = server.all('tools/call');
    expect([second.session, second.headers.authorization]).toEqual([first.session, 'Bearer second']);
  });

  it('are ended when the pool is full, and when the adapter closes', async () => {
    const { server, contract } = await discovered();
    const small = adapterRig(createAdapter, { maxIdleSessions: 1 });
    const evicted = once(server.server, 'seen:DELETE');
    for (const sessionKey of ['kim', 'lee']) await small.call(contract, 'act', {}, { sessionKey });
    await evicted;
    const [kim, lee] = server.all('tools/call').map(({ session }) => session);
    const ended = () =>
      server
        .all('DELETE')
        .slice(1)
        .map(({ session }) => session);
    expect(ended()).toEqual([kim]);
    await small.close();
    expect(ended()).toEqual([kim, lee]);
  });

  it('tells the server when a call is stopped', async () => {
    const stop = new AbortController();
    const { server, contract } = await discovered({ 'tools/call': () => stop.abort() });
    const told = once(server.server, 'seen:notifications/cancelled');
    expect(await rig.call(contract, 'act', {}, { signal: stop.signal })).toMatchObject({ status: 'unknown' });
    await told;
  });

  it('gives up at once when the answer to a question is turned away', async () => {
    const params = { message: 'Sure?', requestedSchema: { type: 'object', properties: {} } };
    const question = JSON.stringify({ jsonrpc: '2.0', id: 'q', method: 'elicitation/create', params });
    const { contract } = await discovered({
      'tools/call': ({ response }) => void openStream(response).write(`data: ${question}\n\n`),
      before: ({ id, response }) => id === 'q' && response.writeHead(401).end(),
    });
    const outcome = await rig.call(contract, 'act', {}, { ask: async () => ({ accept: true }) });
    expect(outcome).toMatchObject({ status: 'unknown', reason: expect.stringContaining('could not be delivered') });
  });

  it('picks up a broken stream by its event id, without sending the call again', async () => {
    let callId;
    const { server, contract } = await discovered({
      'tools/call': ({ response, id }) => {
        callId = id;
        openStream(response).end('id: e1\ndata: \n\n');
      },
      before: ({ request, response }) => {
        const answer = { jsonrpc: '2.0', id: callId, result: { content: [{ type: 'text', text: 'late' }] } };
        return (
          request.headers['last-event-id'] === 'e1' && openStream(response).end(`data: ${JSON.stringify(answer)}\n\n`)
        );
      },
    });
    expect(await rig.call(contract, 'act')).toEqual({ status: 'done', result: 'late' });
    expect(server.all('tools/call')).toHaveLength(1);
  });
});

describe('discovery', () => {
  function guarded({ open = false, metadata = true }) {
    return ({ request, response, origin }) => {
      const documents = {
        '/.well-known/oauth-protected-resource/mcp': {
          resource: `${origin}/mcp`,
          authorization_servers: [origin],
          scopes_supported: ['files'],
        },
        '/.well-known/oauth-authorization-server': {
          issuer: origin,
          authorization_endpoint: `${origin}/authorize`,
          token_endpoint: `${origin}/token`,
          code_challenge_methods_supported: ['S256'],
        },
      };
      if (metadata && documents[request.url]) return !sendJson(response, documents[request.url]);
      return !open && request.headers.authorization !== 'Bearer good' && response.writeHead(401).end();
    };
  }
  const oauth = { type: 'oauth2', scopes: { files: '' } };

  it('finds the sign-in of a server that lists nothing without one', async () => {
    const { server, contract, findings } = await discovered({ before: guarded({}) });
    expect(contract).toMatchObject({ auth: oauth, tools: [] });
    expect(findings).toMatchObject([{ code: 'sign_in_to_list' }]);
    const listed = await rig.discover(server.url, { credential: bearer('good') });
    expect(listed.contract).toMatchObject({ auth: oauth, tools: [{ name: 'act' }] });
    await expect(rig.discover(server.url, { credential: bearer('stale') })).rejects.toThrow(
      'did not accept the credential',
    );
  });

  it('finds the sign-in of a server that lists openly', async () => {
    const { contract } = await discovered({ before: guarded({ open: true }) });
    expect(contract).toMatchObject({ auth: oauth, tools: [{ name: 'act' }] });
  });

  it('assumes an API key where a 401 comes with no metadata', async () => {
    const { contract, findings } = await discovered({ before: guarded({ metadata: false }) });
    expect(contract.auth).toMatchObject({ type: 'api_key', name: 'Authorization', scheme: 'Bearer' });
    expect(findings.map(({ code }) => code)).toEqual(['auth_assumed', 'sign_in_to_list']);
  });

  it('takes a saved tools/list in place of the live one', async () => {
    const server = await start();
    const { contract } = await rig.discover(undefined, { document: { tools: [tool('saved')] }, baseUrl: server.url });
    expect(await rig.call(contract, 'saved')).toMatchObject({ status: 'done' });
  });

  it.each([
    ['<!doctype html><title>Acme shop</title>', 'text/html', 'an HTML page titled "Acme shop"'],
    ['{"openapi":"3.1.0"}', 'application/json', 'an OpenAPI document (protocol "sdk_api")'],
    ['{"name":"Courier","skills":[]}', 'application/json', 'an A2A Agent Card'],
  ])('says what it found at a URL that serves %s', async (body, type, found) => {
    const site = await serve((_request, response) => response.writeHead(200, { 'content-type': type }).end(body));
    onTestFinished(site.close);
    await expect(rig.discover(site.url)).rejects.toMatchObject({
      code: 'invalid_contract',
      message: expect.stringContaining(found),
    });
  });

  it('says that a server is down, not that it is something else', async () => {
    const server = await startScriptedMcp();
    await server.close();
    await expect(rig.discover(server.url)).rejects.toMatchObject({ code: 'unreachable' });
  });
});
