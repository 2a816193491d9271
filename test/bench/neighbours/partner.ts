import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { serveCommands } from '../turns/child.js';
import { BODIES, LISTINGS, PATHS } from './bodies.js';

// One server for the three protocols. The path says what it does: /<protocol>/<how>/<body>.

const made = new Map<() => string, string>();
const once = (make: () => string) => made.get(make) ?? made.set(make, make()).get(make);
const rpc = (id, member: string, value: string) => `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"${member}":${value}}`;
const flood = (event: string) => Array(Math.floor(9_000_000 / (event.length + 8))).fill(event);

interface Answer {
  status?: number;
  body?: string;
  events?: string[];
}

function openApi({ how, name, rest, url }): Answer {
  if (rest !== 'openapi.json') return { status: how === 'error' ? 400 : 200, body: once(BODIES[name]) };
  const parameters = [
    { name: 'n', in: 'query', schema: { type: 'integer' } },
    { name: 'order', in: 'query', schema: { pattern: '^A-\\d+$' } },
  ];
  const paths =
    how === 'listing' ? once(PATHS[name]) : JSON.stringify({ '/act': { get: { operationId: 'act', parameters } } });
  return {
    body: `{"openapi":"3.0.3","info":{"title":"Shop","version":"1"},"servers":[{"url":"${url}"}],"paths":${paths}}`,
  };
}

function mcp({ how, name, stateless }, { id, method, params }): Answer {
  const result = (members: string) =>
    rpc(id, 'result', `{${stateless ? '"resultType":"complete","ttlMs":0,"cacheScope":"private",' : ''}${members}}`);
  const capabilities = '"capabilities":{"tools":{}}';
  if (method === 'server/discover')
    return stateless ? { body: result(`"supportedVersions":["2026-07-28"],${capabilities}`) } : { status: 400 };
  if (method === 'initialize')
    return {
      body: result(`"protocolVersion":"2025-11-25",${capabilities},"serverInfo":{"name":"shop","version":"1"}`),
    };
  if (id === undefined || !method) return { status: (id ?? method) ? 202 : 405 };
  if (method === 'tools/list') {
    const one = '[{"name":"act","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}}]';
    return { body: result(`"tools":${how === 'listing' ? once(LISTINGS[name]) : one}`) };
  }
  const done = result('"content":[{"type":"text","text":"Done"}]');
  const progress = (message: string) =>
    `{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":${JSON.stringify(params._meta?.progressToken)},"progress":1,"message":${message}}}`;
  if (how === 'pings') return { events: [...flood('{"jsonrpc":"2.0","id":1,"method":"ping"}'), done] };
  if (how === 'flood') return { events: [...flood(progress('"Working"')), done] };
  const body = once(BODIES[name]);
  if (how === 'progress') return { events: [progress(body), done] };
  if (how === 'error') return { status: 422, body };
  if (how === 'fault') return { body: rpc(id, 'error', `{"code":-32601,"message":"No","data":${body}}`) };
  if (how === 'text') return { body: result(`"content":[{"type":"text","text":${JSON.stringify(body)}}]`) };
  if (how === 'blocks') return { body: result(`"content":[${flood('{"type":"text","text":"a"}')}]`) };
  const whole = result(`"content":[],"structuredContent":{"value":${body}}`);
  return how === 'stream' ? { events: [whole] } : { body: whole };
}

function a2a({ how, name, rest, url }, { id }): Answer {
  if (rest === 'card.json') {
    const skills = how === 'listing' ? `[${'{},'.repeat(1_300_000)}{}]` : '[{"id":"act","tags":["risk:read"]}]';
    const streaming = ['stream', 'flood', 'chunks'].includes(how);
    const endpoint = JSON.stringify({ url: `${url}/rpc`, protocolBinding: 'JSONRPC', protocolVersion: '1.0' });
    return {
      body: `{"name":"Shop","capabilities":{"streaming":${streaming}},"supportedInterfaces":[${endpoint}],"skills":${skills}}`,
    };
  }
  const ids = '"taskId":"t","contextId":"c"';
  const task = (parts: string) =>
    rpc(
      id,
      'result',
      `{"task":{"id":"t","contextId":"c","status":{"state":"TASK_STATE_COMPLETED"},"artifacts":[{"artifactId":"b","parts":[${parts}]}]}}`,
    );
  const event = (value: string) => ({ events: [...flood(rpc(id, 'result', value)), task('{"text":"Done"}')] });
  if (how === 'flood')
    return event(
      `{"statusUpdate":{${ids},"status":{"state":"TASK_STATE_WORKING","message":{"messageId":"m","parts":[{"text":"Working"}]}}}}`,
    );
  const body = once(BODIES[name]);
  if (how === 'chunks')
    return event(`{"artifactUpdate":{${ids},"append":true,"artifact":{"artifactId":"a","parts":[{"data":${body}}]}}}`);
  if (how === 'error') return { status: 422, body };
  if (how === 'parts') return { body: task(body.slice(1, -1)) };
  return how === 'stream' ? { events: [task(`{"data":${body}}`)] } : { body: task(`{"data":${body}}`) };
}

const server = createServer(async (request, response) => {
  const [, protocol, how, name, rest] = request.url.split('?')[0].split('/');
  const url = `http://${request.headers.host}/${protocol}/${how}/${name}`;
  const place = { how, name, rest, url, stateless: protocol === 'mcp2026' };
  const message = await json(request).catch(() => ({}));
  const {
    status = 200,
    body,
    events,
  } = (protocol === 'openapi' ? openApi : protocol === 'a2a' ? a2a : mcp)(place, message);
  const type = events ? 'text/event-stream' : 'application/json';
  const text = events?.map((event) => `data: ${event}\n\n`).join('') ?? body ?? '';
  // Compressed, a stream arrives faster than any socket could bring it.
  if (events) response.writeHead(status, { 'content-type': type, 'content-encoding': 'gzip' }).end(gzipSync(text));
  else response.writeHead(status, { 'content-type': type }).end(text);
});
server.listen(0, '127.0.0.1', () => serveCommands({ url: `http://127.0.0.1:${server.address().port}` }));
