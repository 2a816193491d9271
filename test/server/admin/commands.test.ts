import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { main } from '../../../server/cli/main.js';
import { emptyDatabase, spareDatabases, TEST_SECRET } from '../../support/database.js';
import { startMcpShop } from '../../support/mcp-shop.js';
import { gate } from '../../support/stage.js';
import { project } from '../cli/project.js';
import { ADMIN_KEY, startAdminStage } from './rig.js';

vi.setConfig({ testTimeout: 240_000 });

let stage;
beforeAll(async () => {
  stage = await startAdminStage();
});
afterAll(() => stage.server.close());

/** In this process, since starting one for each command would take a second. */
const foyer = (...args) => withKey({ FOYER_ADMIN_KEY: ADMIN_KEY }, args);

async function withKey(variables, args, onLine = (_line) => {}) {
  const lines = [];
  const env = { FOYER_URL: stage.server.url, GREETING: 'Hello there', ...variables };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const spies = ['log', 'error'].map((method) =>
    vi.spyOn(console, method).mockImplementation((line) => lines.push(line) && onLine(line)),
  );
  const code = await main(args);
  for (const spy of spies) spy.mockRestore();
  vi.unstubAllEnvs();
  return `${code}: ${lines.join('\n')}`;
}

test('foyer tenants puts, checks, shows, rolls back and deletes', async () => {
  const { root } = await project({
    'base.yaml': 'widget:\n  greeting: ${GREETING}\n',
    'heir.yaml': 'extends: base\nwidget:\n  name: Heir\n',
    'wrong.yaml': 'widget:\n  side: top\n',
  });
  expect(await foyer('tenants', 'put', 'base', `${root}/base.yaml`)).toBe('0: Tenant "base" is at version 1.');
  await foyer('tenants', 'put', 'heir', `${root}/heir.yaml`);
  expect(await foyer('tenants')).toMatch(/\nheir +1 +0 +base/);
  expect(await foyer('tenants', 'get', 'heir')).toBe('0: # heir, version 1\nextends: base\nwidget:\n  name: Heir');
  expect(await foyer('tenants', 'get', 'heir', '--json')).toContain('"greeting": "Hello there"');
  expect(await foyer('tenants', 'check', 'heir', `${root}/wrong.yaml`)).toMatch(/^1: widget.side: /);
  expect(await foyer('tenants', 'put', 'heir', `${root}/base.yaml`, '--if-version', '7')).toMatch(
    /^1: .*is at version 1/,
  );
  await foyer('tenants', 'put', 'heir', `${root}/base.yaml`);
  expect(await foyer('tenants', 'rollback', 'heir', '1')).toContain('version 3');
  expect(await foyer('tenants', 'versions', 'heir')).toMatch(/\n3 .*\n2 .*\n1 /);
  expect(await foyer('tenants', 'delete', 'heir')).toMatch(/^2: .*Add --yes/);
  expect(await foyer('tenants', 'delete', 'heir', '--yes')).toBe('0: Deleted tenant "heir".');
  expect(await foyer('tenants', 'lits')).toContain('Did you mean "list"?');
  expect(await foyer('check', `${root}/heir.yaml`)).toMatch(/^1: .*heir.yaml:1: .*"foyer tenants"/);
});

test('foyer contracts submits, approves and revokes', async () => {
  const shop = await startMcpShop();
  onTestFinished(shop.close);
  const tenant = await stage.server.tenant();
  const contracts = (...args) => foyer('contracts', ...args, '--tenant', tenant);
  expect(await contracts('submit', 'mcp_remote', shop.url, '--agent-id', 'shop')).toMatch(
    /is pending[\s\S]*\nbook +write +confirm/,
  );
  expect(await contracts('diff', 'shop')).toContain('book');
  const [id] = /ctr_\w+/.exec(await contracts('list'));
  expect(await contracts('approve', id, '--install', 'automatic')).toContain('is approved');
  expect(await contracts('refresh', 'shop')).toBe('0: "shop" has not changed.');
  expect(await contracts()).toMatch(/shop +approved +mcp_remote +4/);
  expect(await contracts('revoke', 'shop', '--note', 'Closed')).toContain('is revoked');
  expect(await stage.admin.tenant(tenant).audit.list({ limit: 1 })).toMatchObject([{ note: 'Closed' }]);
});

test("foyer ingest fills a running server's knowledge with a tenant's key", async () => {
  const id = await stage.server.tenant({ agents: { help: { description: 'Help', rag: { namespace: 'faq' } } } });
  const { key } = await stage.admin.tenant(id).keys.create({ name: 'docs' });
  const { root } = await project({ 'docs/returns.md': '# Returns\n\nReturns are free.' });
  const args = ['ingest', `${root}/docs`, '--tenant', id, '--url', stage.server.url];
  expect(await withKey({ FOYER_KEY: key }, args)).toMatch(/^0: .*1 added/s);
  expect(await stage.admin.tenant(id).knowledge.search('faq', 'returns')).toMatchObject([{ title: 'Returns' }]);
});

test('foyer serve prints a link that signs in to the console', async () => {
  const { root } = await project({ 'agents.yaml': 'agents: {}\n' });
  const announced = gate();
  const listeners = process.listeners('SIGINT');
  const mongoUri = await emptyDatabase();
  const variables = {
    FOYER_ADMIN_KEY: ADMIN_KEY,
    FOYER_MONGO_URI: mongoUri,
    FOYER_SECRET: TEST_SECRET,
    FOYER_LOG_LEVEL: 'silent',
  };
  const serving = withKey(
    variables,
    ['serve', root, '--port', '0'],
    (line) => line.includes('Console:') && announced.open(line),
  );
  const printed = await Promise.race([announced, serving]);
  onTestFinished(async () => {
    const onSignal = process.listeners('SIGINT').find((one) => !listeners.includes(one));
    process.off('SIGINT', onSignal).off('SIGTERM', onSignal);
    onSignal('SIGINT');
    await serving;
    spareDatabases.push(mongoUri);
  });
  const [, port, link] = /Console: +http:\/\/localhost:(\d+)\/console\/#link=(\S+)\n/.exec(printed);
  const request = { method: 'POST', headers: { 'x-foyer-console': '1' }, body: JSON.stringify({ link }) };
  expect(await (await fetch(`http://127.0.0.1:${port}/admin/v1/session`, request)).json()).toEqual({
    scope: 'admin',
  });
});
