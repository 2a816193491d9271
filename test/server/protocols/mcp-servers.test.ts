import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { json } from 'node:stream/consumers';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { createAdapter } from '../../../server/tools/mcp/adapter.js';
import { adapterRig, resuming } from '../../support/peers/adapter-rig.js';
import { startEverything } from '../../support/peers/everything.js';
import { serve } from '../../support/peers/serve.js';
import { startStatelessMcp } from '../../support/peers/stateless-mcp.js';

const rig = adapterRig(createAdapter);
afterAll(rig.close);

describe.each([
  ['streamableHttp', 'streamable_http'],
  ['sse', 'sse'],
])('server-everything over %s', (mode, transport) => {
  let server;
  let contract;
  let findings;
  beforeAll(async () => {
    server = await startEverything(mode);
    ({ contract, findings } = await rig.discover(server.url));
  });
  afterAll(() => server.close());

  it('is discovered, with a finding for the tool that runs only as a task', () => {
    expect(contract).toMatchObject({ auth: { type: 'none' }, locator: { type: 'mcp', url: server.url, transport } });
    expect(contract.tools.find(({ name }) => name === 'echo')).toMatchObject({ risk: 'read', idempotent: false });
    expect(findings).toMatchObject([{ code: 'unusable_tool', tool: 'simulate-research-query' }]);
  });

  it('gives text as text, and structured content once', async () => {
    expect(await rig.call(contract, 'echo', { message: 'hi' })).toEqual({ status: 'done', result: 'Echo: hi' });
    const { result } = await rig.call(contract, 'get-structured-content', { location: 'Chicago' });
    expect(Object.keys(result).sort()).toEqual(['conditions', 'humidity', 'temperature']);
  });

  it('names an image without carrying its bytes', async () => {
    const { result } = await rig.call(contract, 'get-tiny-image');
    expect(result.attachments).toEqual([{ type: 'image', media_type: 'image/png' }]);
  });

  it('reports isError as a refusal', async () => {
    const outcome = await rig.call(contract, 'get-sum', { a: 'one' });
    expect(outcome).toMatchObject({ status: 'refused', reason: expect.stringContaining('validation') });
  });

  it('passes progress on', async () => {
    const fractions = [];
    const onProgress = ({ fraction }) => fractions.push(fraction);
    await rig.call(contract, 'trigger-long-running-operation', { duration: 0.2, steps: 4 }, { onProgress });
    expect(fractions[0]).toBe(0.25);
  });

  it('puts each question to the call that caused it, even for one customer', async () => {
    const bothAsked = [];
    const answering = (name) => () =>
      new Promise((resolve) => {
        bothAsked.push(() => resolve({ accept: true, values: { name } }));
        if (bothAsked.length === 2) for (const answer of bothAsked) answer();
      });
    const [ada, bo] = await Promise.all(
      ['Ada', 'Bo'].map((name) => rig.call(contract, 'trigger-elicitation-request', {}, { ask: answering(name) })),
    );
    expect(ada.result).toContain('Name: Ada');
    expect(bo.result).toContain('Name: Bo');
  });

  it('tells the server of a declined card, and of one that expired', async () => {
    const ask = async () => ({ accept: false });
    expect((await rig.call(contract, 'trigger-elicitation-request', {}, { ask })).result).toContain('"decline"');
    expect((await rig.call(contract, 'trigger-elicitation-request')).result).toContain('"cancel"');
  });

  it('has the customer visit a page first when the server demands it', async () => {
    const input = { url: 'https://pay.example/1', errorPath: true };
    const asked = await rig.call(contract, 'trigger-url-elicitation', input);
    expect(asked).toMatchObject({ status: 'input_required', request: { url: 'https://modelcontextprotocol.io' } });
    const pages = [];
    const ask = async ({ url }) => ({ accept: pages.push(url) > 0 });
    const done = await rig.call(contract, 'trigger-url-elicitation', input, {
      ask,
      ...resuming(asked, { accept: true }),
    });
    expect([done.status, pages]).toEqual(['done', ['https://pay.example/1']]);
  });

  it('carries on after a restart, and knows at once when the server dies in mid-call', async () => {
    await server.restart();
    expect(await rig.call(contract, 'echo', { message: 'again' })).toMatchObject({ result: 'Echo: again' });
    const long = { duration: 1000, steps: 10_000 };
    const outcome = await rig.call(contract, 'trigger-long-running-operation', long, { onProgress: server.close });
    expect(outcome).toMatchObject({ status: 'unknown', reason: expect.stringContaining('stream closed') });
    expect(await rig.call(contract, 'echo', { message: 'gone' })).toMatchObject({
      status: 'refused',
      unreachable: true,
    });
  });
});

it("works with the v1 library's own server, whose streams have no event ids", async () => {
  const mcp = new McpServer({ name: 'plain', version: '1' });
  mcp.registerTool('ask', {}, async () => {
    // With no related request, the question goes out on the session's standing stream.
    const requestedSchema = { type: 'object', properties: { size: { type: 'string', default: 'M' } } };
    const { content } = await mcp.server.elicitInput({ message: 'Size?', requestedSchema });
    return { content: [{ type: 'text', text: content.size }] };
  });
  const methods = [];
  let transport;
  const http = await serve(async (request, response) => {
    const body = request.method === 'POST' ? await json(request) : undefined;
    methods.push(body?.method);
    if (body?.method === 'initialize') {
      await mcp.close();
      transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
      await mcp.connect(transport);
    }
    if (transport && request.url === '/mcp') return transport.handleRequest(request, response, body);
    response.writeHead(404).end();
  });
  onTestFinished(http.close);
  const { contract } = await rig.discover(`${http.url}/mcp`);
  const ask = async () => ({ accept: true });
  expect(await rig.call(contract, 'ask', {}, { ask })).toEqual({ status: 'done', result: 'M' });
  expect(await rig.call(contract, 'ask', {}, { ask })).toEqual({ status: 'done', result: 'M' });
  expect(methods).not.toContain('notifications/cancelled');
});

describe('a server that speaks only 2026-07-28', () => {
  let server;
  let contract;
  beforeAll(async () => {
    server = await startStatelessMcp();
    ({ contract } = await rig.discover(server.url));
  });
  afterAll(() => server.close());

  it('is discovered, with annotations as proposed risks', () => {
    expect(contract).toMatchObject({ agent_id: 'trattoria', version: '2.0.0', description: 'Books tables' });
    expect(contract.tools.slice(0, 3)).toMatchObject([
      { name: 'menu', risk: 'read', confirmation: 'none' },
      { name: 'miscount', risk: 'write', confirmation: 'confirm' },
      { name: 'close', risk: 'side_effect', idempotent: false },
    ]);
  });

  it('tells a result, a refusal and output that broke its schema apart', async () => {
    expect(await rig.call(contract, 'menu')).toEqual({ status: 'done', result: { dishes: ['soup'] } });
    expect(await rig.call(contract, 'close')).toEqual({ status: 'refused', reason: 'We are already closed' });
    expect(await rig.call(contract, 'miscount')).toMatchObject({ status: 'unknown' });
  });

  it('mirrors marked arguments into headers', async () => {
    expect(await rig.call(contract, 'branch', { region: 'north' })).toMatchObject({ result: 'north' });
    expect(server.requests.at(-1)['mcp-param-region']).toBe('north');
  });

  it('asks one card at a time, and finishes the call from another process', async () => {
    const other = adapterRig(createAdapter);
    onTestFinished(other.close);
    const day = { day: 'Friday' };
    const first = await rig.call(contract, 'book', day);
    expect(first).toMatchObject({ status: 'input_required', request: { message: 'How many?' } });
    const second = await other.call(contract, 'book', day, resuming(first, { accept: true, values: { seats: 4 } }));
    expect(second.request.message).toBe('What name?');
    const done = await other.call(contract, 'book', day, resuming(second, { accept: true, values: { name: 'Kim' } }));
    expect(done).toEqual({ status: 'done', result: 'Booked for Kim' });
    expect(server.bookings).toEqual([{ day: 'Friday', seats: 4, terrace: false, name: 'Kim', hold: 'hold-7' }]);
  });

  it('does not ask again what the customer has declined', async () => {
    const asked = await rig.call(contract, 'book', { day: 'Monday' });
    const outcome = await rig.call(contract, 'book', { day: 'Monday' }, resuming(asked, { accept: false }));
    expect(outcome).toMatchObject({ status: 'refused', reason: expect.stringContaining('declined') });
  });

  it('passes progress on, and cancels the tool when the call is stopped', async () => {
    const stop = new AbortController();
    const cancelled = once(server.events, 'cancelled');
    let progress;
    const onProgress = (reported) => {
      progress = reported;
      stop.abort();
    };
    expect(await rig.call(contract, 'cook', {}, { signal: stop.signal, onProgress })).toMatchObject({
      status: 'unknown',
    });
    expect(progress).toEqual({ message: 'Chopping', fraction: 0.25 });
    await cancelled;
  });
});
