import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { createAdmin } from 'foyer-chat/admin';
import { onTestFinished, vi } from 'vitest';
import { startStage } from '../../support/stage.js';
import { checked } from './published-shapes.js';

export const ADMIN_KEY = 'the admin key of the tests';

export async function startAdminStage(options = {}) {
  const stage = await startStage({ adminKey: ADMIN_KEY, ...options });
  const { url } = stage.server;
  return Object.assign(stage, {
    admin: checked(createAdmin({ url, key: ADMIN_KEY })),
    /** A client with a new key to this tenant. */
    async keyed(tenant: string) {
      const { key } = await stage.server.foyer.tenant(tenant).keys.create({ name: 'test' });
      return checked(createAdmin({ url, key }));
    },
  });
}

/** For what is written just after the customer sees it: the archive, the audit log and deliveries. */
export function eventually<Value>(check: () => Promise<Value>): Promise<Value> {
  return vi.waitFor(check, { timeout: 45_000, interval: 50 });
}

/** A server of the test's own that notes each request, and answers with the status that `statusOf` gives. */
export async function startReceiver(statusOf = (_count: number) => 200) {
  const received: { headers: Record<string, string>; body: string }[] = [];
  const events = new EventEmitter();
  const server = createServer(async (request, response) => {
    const body = await text(request);
    response.writeHead(statusOf(received.push({ headers: request.headers, body }))).end();
    events.emit('request');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const host = `127.0.0.1:${server.address().port}`;
  return {
    received,
    host,
    url: `http://${host}`,
    async count(count: number) {
      while (received.length < count) await once(events, 'request');
      return received;
    },
  };
}

/** An OpenAPI document with one operation at `url`. */
export function openApi(url: string, { method = 'get', operationId = 'points', description = 'Points' } = {}) {
  return {
    openapi: '3.1.0',
    info: { title: 'Rewards', version: '1', description: 'Reward points' },
    servers: [{ url }],
    paths: { '/points': { [method]: { operationId, description, responses: { 200: { description: 'ok' } } } } },
  };
}
