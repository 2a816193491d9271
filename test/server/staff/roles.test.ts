import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { adminRoutes } from '../../../shared/admin/operations.js';
import { may } from '../../../shared/admin/roles.js';
import { partsOf, say } from '../../support/foyer.js';
import { LONG } from '../../support/long.js';
import { startOpenAi } from '../../support/stand-ins/openai.js';
import { ADMIN_KEY, startAdminStage } from '../admin/rig.js';
import { browserAt, join } from './people.js';
import { ALLOWED } from './who-may.js';

let stage;
const callers = {};
beforeAll(async () => {
  stage = await startAdminStage({ trustProxy: 1, allowHosts: [] });
  const { server } = stage;
  const bearing = (key) => {
    const browser = browserAt(server.url);
    if (key) browser.headers.authorization = `Bearer ${key}`;
    return browser;
  };
  const keyTo = async (id) => bearing((await server.foyer.tenant(id).keys.create({ name: id })).key);
  for (const id of ['mine', 'theirs']) await server.foyer.tenants.put(id, {});
  for (const role of ['viewer', 'support', 'builder', 'owner']) callers[role] = await join(server, 'mine', role);
  Object.assign(callers, {
    key: await keyTo('mine'),
    otherKey: await keyTo('theirs'),
    otherOwner: await join(server, 'theirs', 'owner'),
    nobody: bearing(),
    admin: bearing(ADMIN_KEY),
  });
});
afterAll(() => stage.server.close());

test('every operation is listed once', () => {
  const listed = ALLOWED.flatMap(({ operations }) => operations);
  expect(listed.sort()).toEqual(
    adminRoutes()
      .map(({ name }) => name)
      .sort(),
  );
});

const rows = ALLOWED.flatMap(({ who, operations }) => operations.map((name) => ({ name, who })));
const tenantOf = (name) => (/^tenants?\./.test(name) ? 'mine' : undefined);

async function admittedTo(name, labels) {
  const admitted = labels.map(async (label) => {
    // A stray field stops the call just after it is admitted, so that nothing is changed.
    const response = await callers[label].send(name, { ...(tenantOf(name) && { tenant: 'mine' }), stray: '1' });
    const { status } = response;
    expect(status, `${label}: ${await response.text()}`).toBeLessThan(500);
    return status === 401 || status === 403 ? [] : [label];
  });
  return (await Promise.all(admitted)).flat().sort();
}

test('the rule of access allows each operation only to whom the list names', async () => {
  for (const [label, { call }] of Object.entries(callers).filter(([label]) => label !== 'nobody')) {
    const principal = await call('session.get');
    const allowed = rows.filter(({ name }) => may(principal, name, tenantOf(name)));
    expect(allowed, label).toEqual(rows.filter(({ who }) => who.includes(label)));
  }
});

test('every route asks who calls, but for the ways in', async () => {
  for (const { name, who } of rows)
    expect(await admittedTo(name, ['nobody']), name).toEqual(who.filter((label) => label === 'nobody'));
});

// One handler serves every route, so the first and last of those with the same callers stand for the rest.
const tried = LONG
  ? rows
  : ALLOWED.flatMap(({ who, operations }) => [operations[0], operations.at(-1)].map((name) => ({ name, who })));
test.each(tried)('$name admits only whom the list names', async ({ name, who }) => {
  expect(await admittedTo(name, Object.keys(callers))).toEqual([...who].sort());
});

test('a tenant that does not exist is refused in the same words as another’s', async () => {
  for (const { send } of [callers.otherOwner, callers.otherKey]) {
    const answers = ['mine', 'nowhere', 'constructor'].map(async (tenant) => {
      const response = await send('tenants.get', { tenant });
      return `${response.status} ${await response.text()}`;
    });
    expect([...new Set(await Promise.all(answers))]).toEqual([expect.stringMatching(/^403/)]);
  }
});

test('nothing that a viewer, support or a builder can read holds a secret', async () => {
  const mine = stage.server.foyer.tenant('mine');
  await stage.server.foyer.tenants.patch('mine', { providers: { openai: { api_key: 'sk-planted' } } });
  const secrets = [
    'sk-planted',
    '$argon2',
    'digest',
    await mine.identity.secret(),
    (await mine.webhooks.create({ url: `${stage.server.url}/planted-hook`, enabled: false })).secret,
    'planted-hook',
    (await mine.staff.invite({ email: 'new@acme.example', role: 'owner' })).link.split('.').at(-1),
  ];
  const reads = adminRoutes().filter(
    ({ method, parameters }) => method === 'GET' && parameters.every((name) => name === 'tenant'),
  );
  const readBy = async (role) => {
    const open = reads.filter(({ name }) => rows.some((row) => row.name === name && row.who.includes(role)));
    const answers = open.map(({ name, parameters }) =>
      callers[role].send(name, parameters.includes('tenant') ? { tenant: 'mine' } : {}).then((answer) => answer.text()),
    );
    return (await Promise.all(answers)).join();
  };
  for (const role of ['viewer', 'support', 'builder']) {
    const text = await readBy(role);
    expect(secrets.filter((secret) => text.includes(secret))).toEqual([]);
  }
  const text = await readBy('owner');
  expect(secrets.filter((secret) => text.includes(secret))).toEqual([secrets[3], 'planted-hook']);
});

test.each([
  [
    'https://mcp.acme.example/s/NjQ5ZTk3YjItMzA0Ny00/customer-service-tools',
    'https://mcp.acme.example/s/[hidden]/customer-service-tools',
  ],
  ['https://mcp.acme.example/v1/mcp?token=planted', 'https://mcp.acme.example/v1/mcp?[hidden]'],
])('a key in %s is shown only to those who may set it', async (base_url, shown) => {
  await stage.server.foyer.tenants.patch('mine', { providers: { partner: { base_url } } });
  const readBy = async (role) =>
    (await callers[role].call('tenants.get', { tenant: 'mine' })).config.providers.partner.base_url;
  const read = await Promise.all(['viewer', 'support', 'builder', 'key'].map(readBy));
  expect(read).toEqual([shown, shown, base_url, base_url]);
});

test('a builder cannot take another tenant as a template', async () => {
  await expect(callers.builder.call('tenants.patch', { tenant: 'mine' }, { extends: 'theirs' })).rejects.toMatchObject({
    code: 'forbidden',
  });
});

test('a model address that a builder wrote reaches no private host, where the admin’s does', async () => {
  const standIn = await startOpenAi(() => 'From the model');
  onTestFinished(() => standIn.close());
  const { foyer } = stage.server;
  const configAt = (base_url) => ({
    agents: { shop: { description: 'The shop' } },
    providers: { openai: { base_url, api_key: standIn.provider.apiKey } },
    defaults: { llm: { model: 'openai/gpt-5.4' } },
  });
  const tenant = await stage.server.tenant();
  const heir = await stage.server.tenant({ extends: tenant });
  const { call } = await join(stage.server, tenant, 'builder');
  expect(await call('tenant.setup.checkModel', { tenant }, configAt(standIn.url))).toHaveProperty('problem');
  const { version } = await call('tenants.put', { tenant }, configAt(standIn.url));
  await foyer.tenants.put(tenant, {});
  await foyer.tenants.rollback(tenant, version);
  await foyer.tenants.patch(tenant, { retention_days: 30 });
  for (const id of [tenant, heir])
    expect(partsOf(await say(await stage.server.chat(id), 'Hello'), 'error')).toMatchObject([{ code: 'model_failed' }]);
  expect(standIn.requests).toEqual([]);

  await foyer.tenants.put(tenant, configAt(`${standIn.url}/`));
  await call('tenants.patch', { tenant }, { retention_days: 60 });
  expect(partsOf(await say(await stage.server.chat(tenant), 'Hello'), 'text')).toMatchObject([
    { text: 'From the model' },
  ]);
});
