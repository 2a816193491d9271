import { createServer } from 'node:http';
import { pino } from 'pino';
import { createOutbound } from '../../../server/platform/outbound/outbound.js';
import { createAdapter } from '../../../server/tools/openapi/adapter.js';
import { ApiDocument } from '../../../server/tools/openapi/import/document.js';
import { parseDocument } from '../../../server/tools/openapi/import/parse.js';
import { contractOf, read } from '../../../server/tools/openapi/import/read.js';

/** A loopback server that records each request, and answers by its current `answer` function. */
export async function recordingServer(answer = (_request, response) => sendJson(response, 200, { ok: true })) {
  const recorder = { answer, requests: [], url: '', port: 0, close: undefined };
  const server = createServer(async (request, response) => {
    const chunks = [];
    for await (const chunk of request) chunks.push(chunk);
    const { method, url, headers } = request;
    const seen = { method, url, headers, body: Buffer.concat(chunks).toString() };
    recorder.requests.push(seen);
    recorder.answer(seen, response);
  });
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  recorder.port = server.address().port;
  recorder.url = `http://127.0.0.1:${recorder.port}`;
  recorder.close = () => new Promise((closed) => server.close(closed).closeAllConnections());
  return recorder;
}

export function sendJson(response, status, body, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

export function startAdapter() {
  const outbound = createOutbound({ allowHosts: ['127.0.0.1'] });
  const adapter = createAdapter({ outbound, log: pino({ level: 'silent' }) });
  return {
    discover: (request) => adapter.discover({ signal: new AbortController().signal, ...request }),
    call: (contract, name, args = {}, more = {}) =>
      adapter.call({
        contract,
        tool: contract.tools.find((tool) => tool.name === name),
        arguments: args,
        sessionKey: 'session',
        idempotencyKey: 'key-1',
        signal: new AbortController().signal,
        onProgress() {},
        ...more,
      }),
    close: () => Promise.all([adapter.close(), outbound.close()]),
  };
}

/** What the adapter's worker does, on this thread. The slow check against the specification needs `fully`. */
export async function imported(document, { fully, ...options } = {}) {
  const content = typeof document === 'string' || document instanceof Uint8Array ? document : JSON.stringify(document);
  const source = { content, label: 'The document', ...options };
  const result = fully ? await read(source) : contractOf(new ApiDocument(parseDocument(content, ''), ''), source);
  const reading = JSON.parse(JSON.stringify(result));
  return { ...reading, tool: (name) => reading.contract.tools.find((tool) => tool.name === name) };
}

export function api(paths, more = {}) {
  const responses = { 200: { description: 'Done' } };
  const complete = (item) =>
    Object.fromEntries(
      Object.entries(item).map(([key, value]) => [key, Array.isArray(value) ? value : { responses, ...value }]),
    );
  return {
    ...(more.swagger
      ? { host: 'api.example.com' }
      : { openapi: '3.0.3', servers: [{ url: 'https://api.example.com' }] }),
    info: { title: 'Test shop', version: '1' },
    paths: Object.fromEntries(Object.entries(paths).map(([path, item]) => [path, complete(item)])),
    ...more,
  };
}

export const body = (schema, type = 'application/json', more = {}) => ({
  required: true,
  content: { [type]: { schema, ...more } },
});
export const object = (properties, required) => ({ type: 'object', properties, required });
export const string = { type: 'string' };
export const parameter = (name, place, more = {}) => ({
  name,
  in: place,
  required: place === 'path',
  schema: string,
  ...more,
});
