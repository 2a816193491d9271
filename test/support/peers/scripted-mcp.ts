import { randomUUID } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { sendJson, serve } from './serve.js';

export const tool = (name, more = {}) => ({ name, inputSchema: { type: 'object' }, ...more });

/**
 * An MCP server for the faults that the real ones will not commit. `handlers` go by JSON-RPC method; one that
 * returns nothing has answered by itself. `before` may answer any HTTP request first, and then returns true.
 */
export async function startScriptedMcp({ stateless = false, before = () => false, ...handlers } = {}) {
  const seen = [];
  const sessions = new Set();
  const capabilities = { tools: {} };
  const cache = { ttlMs: 0, cacheScope: 'private' };

  const http = await serve(async (request, response) => {
    const message = JSON.parse((await text(request)) || '{}');
    const session = request.headers['mcp-session-id'];
    const method = message.method ?? request.method;
    const context = { ...message, method, session, request, response, origin: http.url };
    seen.push({ method, session, params: message.params, headers: request.headers, url: request.url });
    http.server.emit(`seen:${method}`);
    if (before(context)) return;
    if (!request.url.startsWith('/mcp')) return response.writeHead(404).end();
    if (request.method === 'GET') return response.writeHead(405).end();

    const answer = (result, headers) => {
      const marked = stateless ? { resultType: 'complete', ...cache, ...result } : result;
      sendJson(response, { jsonrpc: '2.0', id: message.id, result: marked }, 200, headers);
    };
    if (stateless && method === 'server/discover') return answer({ supportedVersions: ['2026-07-28'], capabilities });
    if (method === 'initialize') {
      const id = randomUUID();
      sessions.add(id);
      const serverInfo = { name: 'scripted', version: '1' };
      return answer({ protocolVersion: '2025-11-25', capabilities, serverInfo }, { 'mcp-session-id': id });
    }
    if (!stateless && !sessions.has(session)) return response.writeHead(session ? 404 : 400).end();
    if (message.id === undefined) return response.writeHead(202).end();
    const usual = method === 'tools/list' ? { tools: [tool('act')] } : { content: [{ type: 'text', text: 'done' }] };
    const result = handlers[method] ? await handlers[method](context) : usual;
    if (result) answer(result);
  });
  return { ...http, url: `${http.url}/mcp`, sessions, all: (method) => seen.filter((each) => each.method === method) };
}
