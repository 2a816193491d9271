import { pino } from 'pino';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Collections } from '../../../server/platform/database/collections.js';
import { Keyring } from '../../../server/platform/identity/keyring.js';
import { appearanceOf } from '../../../server/tenants/appearance.js';
import { Tenants } from '../../../server/tenants/tenants.js';
import { testDb } from '../../support/database.js';

const registered = () => ({
  tools: ['refund'],
  agents: [],
  strategies: [],
  guardrails: [],
  providers: ['anthropic', 'openai'],
});
const named = (assistant_name) => ({ supervisor: { assistant_name } });
async function open(keyring = new Keyring('one'), db = database.db) {
  const collections = new Collections(db);
  const opened = new Tenants({
    collections,
    keyring,
    log: pino({ level: 'silent' }),
    registered,
    sourcesOf: async () => [],
    foresee: async () => undefined,
  });
  await collections.createIndexes();
  return opened;
}

let database;
let tenants;
let other;
beforeAll(async () => {
  database = await testDb();
  [tenants, other] = [await open(), await open()];
});
afterAll(() => database.close());

test('a change makes a version, which another process sees at once, and the old one can still be pinned', async () => {
  expect(await tenants.put('live', named('A'))).toEqual({ id: 'live', version: 1, config: expect.any(Object) });
  expect(appearanceOf((await other.current('live')).config).name).toBe('A');
  await tenants.put('live', named('B'));
  expect(await other.current('live')).toMatchObject({ version: 2, config: named('B') });
  expect(await (await open()).pinned('live', 1)).toMatchObject({ version: 1, config: named('A') });
  expect((await tenants.versions('live')).map(({ version }) => version)).toEqual([2, 1]);
  await expect(tenants.pinned('live', 3)).rejects.toMatchObject({ code: 'not_found' });
});

test('the same config makes no version, whether defaults are spelled out or not', async () => {
  const config = { providers: { openai: { api_key: 'sk-1' } }, agents: { a: { description: 'A' } } };
  const first = await tenants.put('same', config);
  expect((await tenants.put('same', config)).version).toBe(1);
  expect((await tenants.put('same', first.config)).version).toBe(1);
  expect((await tenants.put('same', { ...config, providers: { openai: { api_key: 'sk-2' } } })).version).toBe(2);
});

test('a wrong config lists its problems and leaves the live one', async () => {
  await tenants.put('kept', named('Good'));
  const error = await tenants.put('kept', { orgins: [], agents: { a: { tools: ['refnd'] } } }).catch((e) => e);
  expect(error.code).toBe('invalid_config');
  expect(error.problems.map(({ path }) => path)).toEqual(['orgins', 'agents.a.tools.0', 'agents.a.description']);
  expect(error.message).toContain('agents.a.tools.0: agent "a" lists tool "refnd". Did you mean "refund"?');
  expect(await tenants.get('kept')).toMatchObject({ version: 1, config: named('Good') });
});

test('concurrent puts each get a version of their own, with their own content', async () => {
  const names = Array.from({ length: 8 }, (_, index) => `N${index}`);
  const results = await Promise.all(names.map((name, index) => (index % 2 ? tenants : other).put('race', named(name))));
  expect(results.map(({ version }) => version).sort()).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
  for (const [index, { version }] of results.entries()) {
    expect((await tenants.get('race', { version })).config).toMatchObject(named(names[index]));
  }
});

test('processes that start together with one config make one version', async () => {
  const results = await Promise.all([tenants, other, tenants].map((each) => each.put('fleet', named('F'))));
  expect(results.map(({ version }) => version)).toEqual([1, 1, 1]);
});

test('patches merge, remove by null, replace lists and lose nothing to each other', async () => {
  await tenants.put('patched', {
    ...named('P'),
    origins: ['https://a.example'],
    agents: { old: { description: 'x' } },
  });
  await Promise.all([
    tenants.patch('patched', { agents: { one: { description: '1' }, old: null } }),
    other.patch('patched', { agents: { two: { description: '2' } }, origins: ['https://b.example'] }),
    other.patch('patched', { supervisor: { assistant_name: null } }),
  ]);
  const { version, config } = await tenants.get('patched');
  expect([version, Object.keys(config.agents).sort()]).toEqual([4, ['one', 'two']]);
  expect(config).toMatchObject({ origins: ['https://b.example'], ...named('AI assistant') });
  await expect(tenants.patch('nobody', {})).rejects.toMatchObject({ code: 'unknown_tenant' });
});

test('ifVersion refuses a stale write', async () => {
  await tenants.put('guarded', named('A'), { ifVersion: 0 });
  await expect(tenants.put('guarded', named('B'), { ifVersion: 0 })).rejects.toMatchObject({ code: 'conflict' });
  expect((await tenants.patch('guarded', named('B'), { ifVersion: 1 })).version).toBe(2);
});

test('keys and identity secrets are in no answer and no plain field, and a key does not follow a new URL', async () => {
  const answers = [
    await tenants.put('keys', { providers: { openai: { api_key: 'sk-planted' } } }),
    await tenants.patch('keys', named('K')),
    await tenants.get('keys'),
    await tenants.list(),
    await tenants.put('keys', { providers: { openai: 'sk-planted' } }).catch((error) => error.message),
    await database.db.collection('tenants').find().toArray(),
    await database.db.collection('tenant_versions').find().toArray(),
  ];
  const [secret] = await tenants.identity.accepted('keys');
  expect(JSON.stringify(answers)).not.toMatch(new RegExp(`sk-planted|${secret}`));
  expect((await other.current('keys')).config.providers.openai.api_key).toBe('sk-planted');

  const moved = tenants.patch('keys', { providers: { openai: { base_url: 'https://elsewhere.example' } } });
  await expect(moved).rejects.toThrow('the stored key was given for another "base_url"');
});

test('a rotated identity secret is accepted for its grace period only', async () => {
  await tenants.put('rotated', {});
  const [first] = await tenants.identity.accepted('rotated');
  await tenants.put('rotated', named('R'));
  const second = await tenants.identity.rotate('rotated');
  expect(await other.identity.accepted('rotated')).toEqual([second, first]);
  const third = await tenants.identity.rotate('rotated', { graceSeconds: 0 });
  expect(await other.identity.accepted('rotated')).toEqual([third]);
});

test('after reseal the previous process secret can be dropped', async () => {
  const { db, close } = await testDb();
  const before = await open(new Keyring('old'), db);
  await before.put('t', { providers: { openai: { api_key: 'sk-1' } } });
  await before.patch('t', named('T'));
  const after = await open(new Keyring('new'), db);
  await expect(after.current('t')).rejects.toThrow('previousSecrets');

  await (await open(new Keyring('new', ['old']), db)).reseal();
  for (const version of [1, 2]) expect((await after.pinned('t', version)).config.providers.openai.api_key).toBe('sk-1');
  expect(await after.identity.accepted('t')).toEqual(
    await (await open(new Keyring('new', ['old']), db)).identity.accepted('t'),
  );
  await close();
});

test('a tenant made again after deletion shares nothing with the old one, even in a cache', async () => {
  await tenants.put('again', named('Old'));
  await other.current('again');
  const secrets = await tenants.identity.accepted('again');
  expect([await tenants.delete('again'), await tenants.delete('again')]).toEqual([true, false]);
  await expect(other.current('again')).rejects.toMatchObject({ code: 'unknown_tenant' });

  await tenants.put('again', named('New'), { ifVersion: 0 });
  expect((await other.current('again')).config).toMatchObject(named('New'));
  expect(await tenants.identity.accepted('again')).not.toEqual(secrets);
  expect(await tenants.versions('again')).toHaveLength(1);
});

test('list pages by id', async () => {
  for (const id of ['zz3', 'zz1', 'zz2']) await tenants.put(id, {});
  const ids = async (page) => (await tenants.list(page)).map(({ id }) => id);
  expect(await ids({ after: 'zz', limit: 2 })).toEqual(['zz1', 'zz2']);
  expect(await ids({ after: 'zz2', limit: 2 })).toEqual(['zz3']);
});

test.each([[{ $ne: '' }], [''], ['a/b'], [undefined]])('%j is no tenant id', async (id) => {
  await expect(tenants.current(id)).rejects.toMatchObject({ code: 'unknown_tenant' });
  await expect(tenants.put(id, {})).rejects.toThrow("cannot be a tenant's id");
});
