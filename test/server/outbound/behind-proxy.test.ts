import { execFile } from 'node:child_process';
import dns from 'node:dns/promises';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { generate } from 'selfsigned';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { FOYER_COMMAND } from '../../support/command.js';
import { partsOf, say, startFoyer } from '../../support/foyer.js';
import { callingModel } from '../../support/peers/calling-model.js';
import { startProxy } from '../../support/peers/proxy.js';
import { startScriptedMcp, tool } from '../../support/peers/scripted-mcp.js';
import { sendJson, serve } from '../../support/peers/serve.js';

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

async function started(starting) {
  const part = await starting;
  onTestFinished(() => part.close());
  return part;
}

test('discovery, tokens, tool calls and webhooks all leave through the proxy', async () => {
  const tools = [tool('orders', { annotations: { readOnlyHint: true } })];
  const api = await started(startScriptedMcp({ stateless: true, 'tools/list': () => ({ tools }) }));
  const outside = await started(serve((_, response) => sendJson(response, { access_token: 't' })));
  const [apiPort, port] = [api, outside].map(({ url }) => new URL(url).port);
  const proxy = await started(
    startProxy({ 'api.example:80': apiPort, 'id.example:80': port, 'hooks.example:80': port }),
  );
  vi.stubEnv('http_proxy', proxy.url);
  vi.spyOn(dns, 'lookup').mockRejectedValue(new Error('only the proxy knows outside names'));

  const server = await started(startFoyer({ providers: { calling: callingModel() }, allowHosts: [] }));
  const tenant = await server.tenant({ defaults: { llm: { model: 'calling/any' } } });
  const { contracts, webhooks } = server.foyer.tenant(tenant);
  await webhooks.create({ url: 'http://hooks.example/in' });
  const auth = { type: 'token_exchange', token_url: 'http://id.example/token' };
  const draft = await contracts.submit({ protocol: 'mcp_remote', url: 'http://api.example/mcp', auth });
  await contracts.approve(draft.id, { install: 'automatic' });

  expect(partsOf(await say(await server.chat(tenant), '["orders", {}]'), 'text')[0].text).toBe('done: done');
  await expect.poll(() => proxy.seen, { timeout: 30_000 }).toContain('POST http://hooks.example/in');
  expect(proxy.seen).toContain('POST http://id.example/token');
});

test('the command takes its proxy from .env, tunnels HTTPS through it, and reaches its own server directly', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'foyer-proxy-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const keys = await generate([{ name: 'commonName', value: 'help.example' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    extensions: [{ name: 'subjectAltName', altNames: [{ type: 2, value: 'help.example' }] }],
  });
  const site = createServer({ key: keys.private, cert: keys.cert }, ({ url }, response) =>
    response.writeHead(url === '/returns.md' ? 200 : 404).end('# Returns\n\nWithin 30 days.'),
  );
  await once(site.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => site.close().closeAllConnections());
  const proxy = await started(startProxy({ 'help.example:443': site.address().port }));
  const adminKey = 'an-admin-key-of-more-than-32-characters';
  const server = await started(startFoyer({ adminKey }));
  await writeFile(join(folder, 'site.pem'), keys.cert);
  await writeFile(join(folder, '.env'), `HTTPS_PROXY=${proxy.url}\nHTTP_PROXY=${proxy.url}\n`);

  const command = ['ingest', 'https://help.example/returns.md', '--url', server.url, '--tenant', await server.tenant()];
  const { stdout } = await promisify(execFile)(process.execPath, [...FOYER_COMMAND, ...command], {
    cwd: folder,
    env: { FOYER_ADMIN_KEY: adminKey, NODE_EXTRA_CA_CERTS: join(folder, 'site.pem') },
  });
  expect(stdout).toContain('1 added');
  expect(new Set(proxy.seen)).toEqual(new Set(['CONNECT help.example:443']));
});
