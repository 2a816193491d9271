import { pino } from 'pino';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { say, until } from '../../support/foyer.js';
import { eventually, startAdminStage } from './rig.js';
import { databaseOf } from './stored.js';

const logged = [];
const AT_ONCE = 1e-9;
const providers = { openai: { api_key: 'sk-lost' } };
let stage, database, lostSecret;

const foyer = () => stage.server.foyer;
const conversationsOf = async (tenant) => (await foyer().tenant(tenant).conversations.list()).conversations;
const reported = (tenant) => logged.filter((line) => line.level >= 50 && line.tenant === tenant);

// In order of id: one whose stored config is damaged, one whose secret is dropped, and a sound one after both.
beforeAll(async () => {
  const logger = pino({ level: 'warn' }, { write: (line) => void logged.push(JSON.parse(line)) });
  stage = await startAdminStage({ logger });
  database = databaseOf(stage.server);
  const { tenants } = foyer();
  await tenants.put('template', { defaults: { llm: { model: 'scripted/main' } } });
  await tenants.put('a-damaged', {});
  await tenants.put('b-locked', { extends: 'template', providers, retention_days: AT_ONCE });
  await tenants.put('c-sound', { extends: 'template', retention_days: AT_ONCE });
  for (const tenant of ['b-locked', 'c-sound']) {
    const chat = await stage.server.chat(tenant);
    await say(chat, 'Long ago');
    chat.close();
  }
  await database.db.collection('tenants').updateOne({ _id: 'a-damaged' }, { $set: { 'live.config': '{' } });
  lostSecret = stage.server.options.secret;
  await stage.restart({ secret: 'a new secret, long enough to draw no warning at all' });
});
afterAll(() => database.close());

test('retention is applied to a tenant whose keys are lost and to those after it, and each failure is logged', async () => {
  await eventually(async () => expect(await conversationsOf('c-sound')).toEqual([]));
  expect(await conversationsOf('b-locked')).toEqual([]);
  expect(reported('a-damaged').map(({ msg }) => msg)).toContain('Retention failed for a tenant');
  expect(reported('b-locked')).toMatchObject([{ reason: expect.stringContaining("providers' keys") }]);
});

test('the other tenants are still listed, a page at a time', async () => {
  expect((await stage.admin.tenants.list({ limit: 2 })).map(({ id }) => id)).toEqual(['b-locked', 'c-sound']);
});

test('conversations that cannot be resumed do not keep the sweep from the others', async () => {
  const damaged = Array.from({ length: 250 }, (_, index) => ({ _id: `bad${index}`, state: '{', dueAt: new Date(0) }));
  const conversations = database.db.collection('conversations');
  await conversations.insertMany(damaged);
  const chat = await stage.chat({ handoff: { enabled: true, timeout_seconds: 0.01 } });
  await chat.requestHandoff();
  await until(chat, () => chat.handoff?.status === 'missed');
  expect(logged).toContainEqual(expect.objectContaining({ conversation: 'bad0' }));
  chat.close();
  await conversations.deleteMany({ state: '{' });
});

test("an heir whose keys are lost, or whose code is gone, does not hold up its template's change", async () => {
  const agents = { shop: { description: 'Shop', tools: [stage.tool('gone')] } };
  await foyer().tenants.put('d-stranded', { extends: 'template', agents });
  await stage.restart({ tools: [] });
  await foyer().tenants.patch('template', { widget: { name: 'New' } });
  expect((await foyer().tenants.get('c-sound')).config.widget.name).toBe('New');
  for (const heir of ['b-locked', 'd-stranded'])
    expect(reported(heir)).toContainEqual(expect.objectContaining({ template: 'template' }));
});

test('a tenant whose secret is lost can be read, says what is wrong, and can be mended', async () => {
  const { tenants } = stage.admin;
  const locked = stage.admin.tenant('b-locked');
  expect((await tenants.status('b-locked')).problem).toMatch(/providers' keys.*identity secret/);
  expect([await locked.contracts.list(), (await locked.users.erase('kim')).found]).toEqual([[], false]);
  await tenants.patch('b-locked', { providers: { openai: { api_key: 'sk-new' } } });
  const secret = await locked.identity.rotate();
  expect([(await tenants.status('b-locked')).problem, await locked.identity.secret()]).toEqual([undefined, secret]);
});

test('reseal goes on past what it cannot open, and then names it', async () => {
  await foyer().tenants.put('e-later', { providers });
  const { secret } = stage.server.options;
  await stage.restart({ secret: `after ${lostSecret}`, previousSecrets: [secret] });
  const { problems } = await foyer()
    .reseal()
    .catch((error) => error);
  const paths = problems.map(({ path }) => path).join('\n');
  expect(paths).toMatch(/"a-damaged".*"b-locked", the providers of version 1.*agentTokens/s);
  await stage.restart({ previousSecrets: [] });
  for (const tenant of ['b-locked', 'e-later']) expect((await foyer().tenants.status(tenant)).problem).toBeUndefined();
});
