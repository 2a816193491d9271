import { createServer } from 'node:http';
import { createAgentHandler, defineTool, ToolError } from 'foyer-chat/agent';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { textOf } from '../../../shared/messages.js';
import { answer, partsOf, pendingCard, say } from '../../support/foyer.js';
import { calls, resultsIn, route, startStage } from '../../support/stage.js';
import { api, body, object, parameter, recordingServer, sendJson, string } from './fixtures.js';

let stage, shop;
beforeAll(async () => {
  [stage, shop] = await Promise.all([startStage(), recordingServer()]);
});
afterAll(() => Promise.all([stage.server.close(), shop.close()]));

async function tenantWith(submission, approval = {}) {
  const tenant = await stage.tenant({ agents: {} });
  const { contracts } = stage.server.foyer.tenant(tenant);
  const draft = await contracts.submit({ protocol: 'sdk_api', ...submission });
  await contracts.approve(draft.id, { install: 'automatic', ...approval });
  return tenant;
}

/** A new chat, whose model calls the tool and then reports the outcome. */
async function calling(tenant, tool, args) {
  stage.script((request) => {
    if (!request.tools?.length) return route(request.purpose.agents[0].name);
    const [result] = resultsIn(request);
    return result?.outcome ?? calls([request.tools.find(({ name }) => name.endsWith(tool)).name, args]);
  });
  shop.requests.length = 0;
  const chat = await stage.server.chat(tenant, { user: { id: 'u1', name: 'Kim' } });
  await chat.newConversation();
  return chat;
}

let refunds;
beforeAll(async () => {
  const parameters = [parameter('id', 'path'), parameter('$top', 'query'), parameter('filter[id]', 'query')];
  const document = api(
    {
      '/orders/{id}/refund': {
        post: { operationId: 'refund', parameters, requestBody: body(object({ reason: string }, ['reason'])) },
      },
    },
    {
      security: [{ key: [] }],
      components: { securitySchemes: { key: { type: 'apiKey', in: 'header', name: 'X-Key' } } },
    },
  );
  refunds = await tenantWith({ document, base_url: shop.url }, { credentials: { api_key: 'tenant-secret' } });
});

it('sends an operation once, after its confirm card, with the real names and the key', async () => {
  shop.answer = ({ headers }, response) => sendJson(response, 200, { seen: headers['x-key'] });
  const chat = await calling(refunds, 'refund', { id: 'a/b?c', top: '1', filter_id: '2', reason: 'Broken' });
  await say(chat, 'refund it');
  expect([pendingCard(chat).kind, shop.requests]).toEqual(['confirm', []]);
  expect(textOf(await answer(chat))).toBe('done');
  expect(shop.requests).toMatchObject([
    {
      url: '/orders/a%2Fb%3Fc/refund?%24top=1&filter%5Bid%5D=2',
      body: '{"reason":"Broken"}',
      headers: { 'x-key': 'tenant-secret', 'idempotency-key': expect.any(String) },
    },
  ]);
  expect(JSON.stringify([stage.requests, chat.messages])).not.toContain('tenant-secret');
});

it('reports a 5xx as unknown, and does not send again', async () => {
  shop.answer = (_, response) => sendJson(response, 503, {});
  const chat = await calling(refunds, 'refund', { id: 'A-1', reason: 'Broken' });
  await say(chat, 'refund it');
  expect([textOf(await answer(chat)), shop.requests.length]).toEqual(['unknown', 1]);
});

it('hands bad arguments back to the model, with no card and no request', async () => {
  const chat = await calling(refunds, 'refund', { id: 'A-1' });
  await say(chat, 'refund it');
  expect(JSON.stringify(resultsIn(stage.requests.at(-1)))).toMatch(/reason.* is required/);
  expect([partsOf(chat, 'card'), shop.requests]).toEqual([[], []]);
});

it('looks at its preview again after a reconnect', async () => {
  let price = '$3';
  const paid = [];
  shop.answer = ({ method, headers }, response) => {
    if (method === 'GET') return sendJson(response, 200, { rows: [{ label: 'Total', value: price }] });
    if (headers.authorization.endsWith('old-key')) return sendJson(response, 401, {});
    sendJson(response, 200, paid.push(price));
  };
  const quote = { operationId: 'quote', 'x-foyer-preview-only': true };
  const document = api({ '/pay': { get: quote, post: { operationId: 'pay', 'x-foyer-preview': 'quote' } } });
  const auth = { type: 'api_key', owner: 'user' };
  const chat = await calling(await tenantWith({ document, base_url: shop.url, auth }), 'pay');
  await say(chat, 'pay');
  await answer(chat, true, { apiKey: 'the-old-key' });
  await answer(chat);
  price = '$9';
  await answer(chat, true, { apiKey: 'the-new-key' });
  expect([pendingCard(chat).rows, paid]).toEqual([[{ label: 'Total', value: '$9' }], []]);
  await answer(chat);
  expect(paid).toEqual(['$9']);
});

it("runs a kit's tool for the customer whom Foyer names, with its preview on the card", async ({ onTestFinished }) => {
  const runs = [];
  const book = defineTool({
    name: 'book',
    description: 'Book a table',
    input_schema: object({ seats: { type: 'integer' } }, ['seats']),
    output_hints: { kind: 'record', fields: ['table'] },
    preview({ seats }, { user }) {
      if (seats > 8) throw new ToolError('No table is that large');
      return { title: `A table for ${user.name}`, rows: [{ label: 'Deposit', value: `$${seats * 5}` }] };
    },
    run(args, context) {
      runs.push({ args, ...context });
      return { table: 'Window', internal: 'kitchen note' };
    },
  });
  const manifest = { agent_id: 'tables', description: 'Books tables' };
  const agent = createServer(createAgentHandler({ manifest, tools: [book], foyerUrl: stage.server.url, tenants: '*' }));
  onTestFinished(() => void agent.close().closeAllConnections());
  await new Promise((listening) => agent.listen(0, '127.0.0.1', listening));
  const url = `http://127.0.0.1:${agent.address().port}/manifest.json`;

  const tenant = await tenantWith({ url });
  const chat = await calling(tenant, 'book', { seats: 2 });
  await say(chat, 'a table for two');
  const preview = { title: 'A table for Kim', rows: [{ label: 'Deposit', value: '$10' }] };
  expect([pendingCard(chat), runs]).toMatchObject([{ kind: 'confirm', ...preview }, []]);
  await answer(chat);
  expect(runs).toMatchObject([
    { args: { seats: 2 }, tenant, user: { id: 'u1' }, preview, conversationId: chat.conversationId },
  ]);
  expect(JSON.stringify(partsOf(chat, 'result'))).toContain('Window');
  expect(JSON.stringify(chat.messages)).not.toContain('kitchen note');
  expect(JSON.stringify(stage.requests.map(({ tools }) => tools))).not.toContain('__preview');

  const large = await calling(tenant, 'book', { seats: 20 });
  expect([textOf(await say(large, 'a big table')), partsOf(large, 'card')]).toEqual(['refused', []]);
});
