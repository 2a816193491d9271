import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { serve } from '../../support/peers/serve.js';
import { api, body, parameter } from '../openapi/fixtures.js';

export const PROTOCOLS = ['openapi', 'mcp', 'mcp-stream', 'mcp-text', 'a2a', 'a2a-stream'];

/**
 * One agent in every protocol, whose tools `look` (a read) and `act` answer with the JSON that `answer` gives, byte
 * for byte. `requests` holds what each call sent, as text.
 */
export async function startPartner(schema = { type: 'object' }) {
  const partner = { answer: (_request) => '{}', type: 'application/json', status: 200, requests: [] };
  const http = await serve(async (request, response) => {
    const raw = await text(request);
    const protocol = request.url.split('/')[1];
    const { id, method } = (protocol !== 'openapi' && raw && JSON.parse(raw)) || {};
    const send = (pieces, status = 200) => {
      const isStream = protocol.endsWith('stream') && status === 200;
      const all = isStream ? ['data: ', ...pieces, '\n\n'] : pieces;
      response.writeHead(status, { 'content-type': isStream ? 'text/event-stream' : partner.type });
      response.end(Buffer.concat(all.map((piece) => Buffer.from(piece))));
    };
    const result = (...pieces) => send([`{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":`, ...pieces, '}']);
    if (method === 'initialize') {
      const serverInfo = { name: 'shop', version: '1' };
      return result(JSON.stringify({ protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo }));
    }
    const isCall = protocol === 'openapi' || /^(tools\/call|Send)/.test(method);
    if (!isCall) return response.writeHead(method?.startsWith('notifications') ? 202 : 405).end();

    const seen = { url: request.url, headers: request.headers, body: raw };
    partner.requests.push(seen);
    const json = partner.answer(seen);
    if (protocol === 'openapi' || partner.status !== 200) return send([json], partner.status);
    if (protocol === 'mcp-text') return result(JSON.stringify({ content: [{ type: 'text', text: String(json) }] }));
    if (protocol.startsWith('mcp')) return result('{"content":[],"structuredContent":', json, '}');
    result('{"message":{"messageId":"m","role":"ROLE_AGENT","parts":[{"data":', json, '}]}}');
  });

  const submissions = {
    openapi: () => ({
      protocol: 'sdk_api',
      document: api({
        '/look': { get: { operationId: 'look', parameters: [parameter('message', 'query')] } },
        '/act': { post: { operationId: 'act', requestBody: body(schema) } },
        '/find/{id}': {
          get: {
            operationId: 'find',
            parameters: [
              parameter('id', 'path', { schema: { type: 'integer' } }),
              parameter('ids', 'query', { schema: { type: 'array', items: { type: 'integer' } } }),
            ],
          },
        },
      }),
    }),
    mcp: () => ({
      protocol: 'mcp_remote',
      document: {
        tools: [
          { name: 'look', inputSchema: { type: 'object' }, annotations: { readOnlyHint: true } },
          { name: 'act', inputSchema: schema },
        ],
      },
    }),
    a2a: (url) => ({
      protocol: 'a2a_peer',
      document: {
        name: 'Shop',
        capabilities: { streaming: url.endsWith('stream') },
        supportedInterfaces: [{ url, protocolBinding: 'JSONRPC', protocolVersion: '1.0' }],
        skills: [{ id: 'look', tags: ['risk:read'] }],
      },
    }),
  };

  return Object.assign(partner, {
    close: http.close,
    /** A new tenant whose one agent is this partner. `hints` are for `look`. */
    async tenant(app, protocol, { hints, auth, credentials, act = {}, model = 'scripted/any' } = {}) {
      const tenant = await app.tenant({ defaults: { llm: { model } }, agents: {} });
      const { contracts } = app.foyer.tenant(tenant);
      const base_url = `${http.url}/${protocol}`;
      const isPeer = protocol.startsWith('a2a');
      const draft = await contracts.submit({ ...submissions[protocol.split('-')[0]](base_url), base_url, auth });
      const path = [isPeer && 'data', hints?.path].filter(Boolean).join('.');
      const tools = { look: { output_hints: hints && { ...hints, path } }, ...(!isPeer && { act }) };
      await contracts.approve(draft.id, { install: 'automatic', credentials, tools });
      return tenant;
    },
    /** A new customer, for the length of a test. */
    async visit(app, tenant) {
      Object.assign(partner, { type: 'application/json', status: 200, requests: [] });
      const chat = await app.chat(tenant);
      onTestFinished(() => chat.close());
      return chat;
    },
    customer: async (app, ...settings) => partner.visit(app, await partner.tenant(app, ...settings)),
  });
}

/** What `callingModel` takes for a call of `look`. */
export const LOOK = JSON.stringify(['look', { message: 'Look' }]);
