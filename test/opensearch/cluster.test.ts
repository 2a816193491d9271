import { randomUUID } from 'node:crypto';
import { pino } from 'pino';
import { describe, expect, onTestFinished, test } from 'vitest';
import { storedFeatures } from '../../server/knowledge/indexes/opensearch/chunk-features.js';
import { Knowledge } from '../../server/knowledge/knowledge.js';
import { testDb } from '../support/database.js';
import { SEARCH_ALONE } from '../support/search.js';
import { startGate } from './gate.js';

const TOPICS = [/walrus|tusks/, /penguin|feathers/, /otter|whiskers/];
const embedder = {
  model: 'test/topics',
  embed: async (texts) => texts.map((text) => [...TOPICS.map((topic) => Number(topic.test(text))), 0.01]),
};
const eventually = (read) => expect.poll(read, { timeout: 90_000, interval: 200 });

async function direct(method, path, body) {
  const headers = { 'content-type': 'application/json' };
  const response = await fetch(SEARCH_ALONE.url + path, { method, headers, body: body && JSON.stringify(body) });
  expect(response.status, path).toBeLessThan(300);
  return response.json();
}

/** A database of its own, which reaches OpenSearch through a gate. */
async function deployment(prefix = `t${randomUUID()}`) {
  const [database, gate] = await Promise.all([testDb(), startGate(SEARCH_ALONE.url)]);
  const processes = [];
  const logged = [];
  onTestFinished(async () => {
    await Promise.all(processes.map((knowledge) => knowledge.close()));
    gate.close();
    await Promise.all([database.close(), direct('DELETE', `/${prefix}-*`)]);
  });
  return {
    gate,
    logged,
    db: database.db,
    indexes: `/${prefix}-*`,
    async start(changes = {}) {
      const search = { ...SEARCH_ALONE, url: gate.url, prefix, ...changes };
      const log = pino({ level: 'warn' }, { write: (line) => logged.push(JSON.parse(line)) });
      const knowledge = await Knowledge.open({ db: database.db, log, search, embedder: async () => embedder });
      processes.push(knowledge);
      const put = (id, text, tenant = 'acme') => knowledge.forTenant(tenant).put('help', { id, text });
      const found = async (query, tenant = 'acme') =>
        (await knowledge.forTenant(tenant).search('help', query, { k: 50 })).map(({ documentId }) => documentId);
      return { knowledge, put, found, base: knowledge.forTenant('acme') };
    },
    /** Entries of words and of vectors, without markers. */
    async entries(filter = []) {
      await direct('POST', `/${prefix}-*/_refresh`);
      const query = { bool: { filter: [{ exists: { field: 'version' } }, ...filter] } };
      return (await direct('POST', `/${prefix}-*/_count`, { query })).count;
    },
  };
}

/** Two documents, both in OpenSearch by their words and their vectors. */
async function stocked(changes) {
  const site = await deployment();
  const process = await site.start(changes);
  await process.put('a', 'walrus');
  await process.put('b', 'penguin');
  await eventually(async () => [await process.found('tusks'), await site.entries()]).toEqual([['a'], 4]);
  return { ...site, ...process };
}

describe('a damaged index', () => {
  const deleteWhere = (indexes, query) => direct('POST', `${indexes}/_delete_by_query?refresh=true`, { query });
  const DAMAGE = {
    deleted: (indexes) => direct('DELETE', indexes),
    emptied: (indexes) => deleteWhere(indexes, { match_all: {} }),
    'short of a document': (indexes) => deleteWhere(indexes, { term: { id: 'a' } }),
    'without its markers': (indexes) => deleteWhere(indexes, { exists: { field: 'revision' } }),
  };

  test.each(Object.keys(DAMAGE))('that is %s is put right by the next search, or by the sweep', async (name) => {
    const { indexes, found, entries, knowledge } = await stocked();
    await DAMAGE[name](indexes);
    expect([await found('walrus'), await found('tusks'), await entries()]).toEqual([['a'], ['a'], 4]);
    await DAMAGE[name](indexes);
    await knowledge.sweep();
    await eventually(entries).toBe(4);
  });

  test('that is deleted in the middle of a write is made again, with the right mappings', async () => {
    const { indexes, gate, put, found, entries } = await stocked();
    gate.rule = async ({ url }) => {
      if (!url.includes('words') || !url.includes('_bulk')) return;
      gate.rule = () => undefined;
      await direct('DELETE', indexes);
    };
    await put('c', 'otter');
    await eventually(async () => [await found('otter'), await found('tusks'), await entries()]).toEqual([
      ['c'],
      ['a'],
      6,
    ]);
  });

  test("never shows another tenant's passage, even one that it files under this tenant", async () => {
    const { indexes, db, put, found, entries } = await stocked();
    await put('secret', 'penguin secret', 'other');
    const secret = await db.collection('knowledge_documents').findOne({ id: 'secret' });
    const words = `${indexes}words*`;
    const asked = { query: { term: { id: 'b' } }, docvalue_fields: ['copy', 'origin'] };
    const [{ _index, _id, fields }] = (await direct('POST', `${words}/_search`, asked)).hits.hits;
    const misfiled = {
      ...fields,
      ...JSON.parse(`{${storedFeatures('penguin')}}`),
      document: secret._id,
      version: secret.version,
      position: 0,
    };
    await direct('DELETE', `/${_index}/_doc/${_id}`);
    await direct('PUT', `/${_index}/_doc/${fields.copy}:${secret.version}:0?refresh=true`, {
      ...misfiled,
      id: 'secret',
    });

    expect(await found('penguin')).not.toContain('secret');
    await eventually(() => entries([{ term: { copy: fields.copy[0] } }, { term: { id: 'secret' } }])).toBe(0);
    await eventually(() => entries([{ term: { copy: fields.copy[0] } }])).toBe(2);
  });
});

describe('an outage', () => {
  test.each(['cut', 'hang', 503])('(%s) fails no write, and the process answers for a small shelf', async (verdict) => {
    const { gate, put, base, found, entries, knowledge, logged } = await stocked({
      standInChunks: 100,
      timeoutMs: 500,
      waitMs: 500,
    });
    gate.rule = () => verdict;
    await put('c', 'otter');
    await base.delete('help', 'a');
    expect([await found('walrus'), await found('otter')]).toEqual([[], ['c']]);
    await eventually(() => found('whiskers')).toEqual(['c']);
    expect(logged.map(({ msg }) => msg)).toContain('OpenSearch could not be searched');

    gate.rule = () => undefined;
    gate.cutAll();
    await eventually(async () => {
      await knowledge.sweep();
      return [await entries([{ term: { id: 'a' } }]), await entries()];
    }).toEqual([0, 4]);
  });

  test('is an error for a shelf that the process cannot stand in for', async () => {
    const { gate, found } = await stocked();
    gate.rule = () => 'cut';
    await expect(found('walrus')).rejects.toMatchObject({ code: 'unreachable' });
    gate.rule = () => undefined;
    expect(await found('walrus')).toEqual(['a']);
  });

  test('of writes alone never shows what has been deleted or replaced', async () => {
    const { gate, put, base, found, entries } = await stocked();
    await put('c', 'walrus pup');
    await eventually(entries).toBe(6);
    expect((await found('walrus')).sort()).toEqual(['a', 'c']);
    gate.rule = ({ url }) => (url.includes('_bulk') ? 429 : undefined);
    await base.delete('help', 'a');
    await put('b', 'otter');
    expect([await found('walrus'), await found('tusks'), await found('penguin')]).toEqual([['c'], ['c'], []]);
  });

  test('does not stop an erasure, which another process finishes', async () => {
    const { gate, put, found, entries, knowledge, start } = await stocked();
    await put('kept', 'otter', 'other');
    await eventually(entries).toBe(6);
    gate.rule = () => 'cut';
    await knowledge.eraseTenant('acme');
    expect([await found('walrus'), await entries()]).toEqual([[], 6]);
    await put('new', 'walrus again');
    await knowledge.close();

    gate.rule = () => undefined;
    const next = await start();
    expect(await next.found('walrus')).toEqual(['new']);
    await eventually(() => entries([{ terms: { id: ['a', 'b'] } }])).toBe(0);
    expect(await next.found('otter', 'other')).toEqual(['kept']);
  });
});

describe('what the cluster holds', () => {
  test('a deleted tenant has left it when the call returns, and a deleted document soon after', async () => {
    const { base, knowledge, entries } = await stocked();
    await base.delete('help', 'a');
    await eventually(entries).toBe(2);
    await knowledge.eraseTenant('acme');
    expect(await entries()).toBe(0);
  });

  test("no text, and nothing of a user's or a conversation's", async () => {
    const { gate, base, knowledge, entries } = await stocked();
    await base.put('help', { id: 'kims-note', text: 'otter' }, { userId: 'kim' });
    await knowledge.remember({
      tenant: 'acme',
      userId: 'kim',
      conversationId: 'c1',
      id: 'kims-file',
      title: 'File',
      text: 'otter',
    });
    expect(await base.search('help', 'otter', { userId: 'kim' })).toMatchObject([{ documentId: 'kims-note' }]);
    await base.put('help', { id: 'c', text: 'penguin chick' });
    await eventually(entries).toBe(6);
    expect(gate.bodies.join()).not.toMatch(/kims-|walrus|penguin|otter/);
  });

  test('two deployments keep apart, though one is a copy of the other', async () => {
    const prefix = `t${randomUUID()}`;
    const [live, staging] = [await deployment(prefix), await deployment(prefix)];
    const first = await live.start();
    await first.put('a', 'walrus');
    await eventually(live.entries).toBe(2);
    for (const name of ['shelves', 'documents', 'chunks', 'vectors'].map((each) => `knowledge_${each}`)) {
      await staging.db.collection(name).insertMany(await live.db.collection(name).find().toArray());
    }
    const second = await staging.start();
    await second.put('b', 'walrus too');
    expect([await first.found('walrus'), (await second.found('walrus')).sort()]).toEqual([['a'], ['a', 'b']]);
    await eventually(live.entries).toBe(6);
    await second.knowledge.eraseTenant('acme');
    expect(await live.entries()).toBe(2);
  });

  test('several processes send each chunk once', async () => {
    const site = await deployment();
    const processes = [await site.start(), await site.start(), await site.start()];
    await Promise.all(Array.from({ length: 12 }, (_, at) => processes[at % 3].put(`d${at}`, `walrus ${at}`)));
    for (const ids of await Promise.all(processes.map(({ found }) => found('walrus')))) expect(ids).toHaveLength(12);
    await eventually(site.entries).toBe(24);
    expect(site.gate.bodies.join().match(/"position":0,/g)).toHaveLength(24);
    expect(site.logged).toEqual([]);
  });

  test('the user and password of the URL are sent, decoded', async () => {
    const site = await deployment();
    const expected = `Basic ${btoa('foyer:p@ss/word')}`;
    site.gate.rule = ({ headers }) => (headers.authorization === expected ? undefined : 401);
    const { put, found } = await site.start({ url: site.gate.url.replace('//', '//foyer:p%40ss%2Fword@') });
    await put('a', 'walrus');
    expect(await found('walrus')).toEqual(['a']);
  });
});
