import { pino } from 'pino';
import { afterEach, beforeAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { Knowledge } from '../../../server/knowledge/knowledge.js';
import { madeUpEmbedder } from '../../bench/knowledge/search-text.js';
import { testDb } from '../../support/database.js';

const ANIMALS = ['walrus', 'penguin', 'narwhal'];
const HASTY = { quickChunks: 2000, waitMs: 10 };
const eventually = (read) => expect.poll(read, { timeout: 50_000, interval: 100 });
const rows = (word, count) => Array.from({ length: count }, (_, at) => `# Row\n${word} item${at}`).join('\n');

let database;
const opened = [];
const held = [];
const closeAll = () => Promise.all(opened.splice(0).map((knowledge) => knowledge.close()));
afterEach(async () => {
  for (const release of held.splice(0)) release();
  await closeAll();
});

async function open(options = {}) {
  const warnings = [];
  const knowledge = await Knowledge.open({
    db: database.db,
    log: pino({ level: 'warn' }, { write: (line) => warnings.push(JSON.parse(line).msg) }),
    embedder: async () => undefined,
    parentsOf: async () => ['template'],
    ...options,
  });
  opened.push(knowledge);
  const base = knowledge.forTenant('acme');
  const search = (query) => base.search('help', query, { k: 20 });
  const found = async (query) => [...new Set((await search(query)).map(({ documentId }) => documentId))];
  const turn = {
    tenant: 'acme',
    userId: 'kim',
    conversationId: 'c',
    namespace: 'help',
    earlier: [],
    k: 1,
    maxChars: 500,
  };
  const retrieve = async (query) => (await knowledge.retrieve({ ...turn, query })).map(({ documentId }) => documentId);
  return { knowledge, base, warnings, search, found, retrieve };
}

/** Documents that fill a saved segment each. */
async function stored(ids, options) {
  const earlier = await open(options);
  for (const id of ids) await earlier.base.put('help', { id, title: 'Zoo', text: rows(id, 1024) });
  const segments = database.db.collection('knowledge_segments');
  await vi.waitUntil(async () => (await segments.countDocuments()) === ids.length, { timeout: 50_000, interval: 200 });
  return earlier;
}

/** The real database, where `before(count)` is awaited ahead of each whole record that is read from one collection. */
function watched(name, before) {
  const { db } = database;
  let count = 0;
  async function* passing(cursor) {
    for await (const record of cursor) {
      await before(count++);
      yield record;
    }
  }
  const collection = (asked) => {
    const real = db.collection(asked);
    const find = real.find.bind(real);
    if (asked === name) real.find = (filter, how) => (how?.projection ? find(filter, how) : passing(find(filter, how)));
    return real;
  };
  return Object.assign(Object.create(db), { collection });
}

/** A restart that loads one segment, and the rest after `release`. */
async function heldRestart(options) {
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  const db = watched('knowledge_segments', (count) => count > 0 && released);
  const restarted = await open({ db, loading: HASTY, ...options });
  held.push(release);
  const loaded = async () => (await Promise.all(ANIMALS.map(restarted.found))).flat();
  await eventually(loaded).toHaveLength(1);
  return { ...restarted, release, loaded };
}

describe('with a large shelf that stays as it is', () => {
  let before;
  beforeAll(async () => {
    database = await testDb();
    before = await (await stored(ANIMALS)).search('walrus narwhal item600');
    await closeAll();
    return database.close;
  });

  test('a search answers from the part of a large index that has loaded, and later from all of it', async () => {
    const { search, warnings, release, loaded } = await heldRestart();
    expect(warnings).toEqual([expect.stringContaining('still loading')]);
    release();
    await eventually(loaded).toEqual(ANIMALS);
    expect(await search('walrus narwhal item600')).toEqual(before);
  });

  test('a turn is not told that there is nothing, while the answer may be in the part that is loading', async () => {
    const { retrieve, found, release, loaded } = await heldRestart({ patienceMs: 60_000 });
    const [first] = await loaded();
    const later = ANIMALS.find((id) => id !== first);
    const waiting = Promise.all([retrieve(later), retrieve('puffin')]);
    expect([await retrieve(first), await found(later)]).toEqual([[first], []]);
    release();
    expect(await waiting).toEqual([[later], []]);
  });

  test('a turn that would wait too long for the rest fails with the cause, and the next one finds it', async () => {
    const { retrieve, release, loaded } = await heldRestart({ patienceMs: 50 });
    const [first] = await loaded();
    const later = ANIMALS.find((id) => id !== first);
    await expect(retrieve(later)).rejects.toThrow('A knowledge index is still loading');
    expect(await retrieve(first)).toEqual([first]);
    release();
    await eventually(() => retrieve(later)).toEqual([later]);
  });

  test('a load that fails half way is made again', async () => {
    const db = watched('knowledge_segments', (count) => count === 1 && Promise.reject(new Error('connection lost')));
    const { found, warnings } = await open({ db, loading: HASTY });
    await eventually(() => warnings).toContain('Preparing a knowledge index failed');
    for (const id of ANIMALS) expect(await found(id)).toEqual([id]);
  });
});

describe('with a database of its own', () => {
  beforeEach(async () => {
    database = await testDb();
    return database.close;
  });

  test('what is put, deleted or overridden counts at once, while the rest loads', async () => {
    const { knowledge } = await stored(ANIMALS);
    for (const id of ANIMALS) await knowledge.forTenant('template').put('help', { id, title: 'Zoo', text: 'A puffin' });
    const { base, found, release, loaded } = await heldRestart();
    expect(await found('puffin')).toEqual([]);

    const [first] = await loaded();
    const [replaced, untouched] = ANIMALS.filter((id) => id !== first);
    await base.put('help', { id: replaced, title: 'Zoo', text: 'A seal' });
    expect(await found('seal')).toEqual([replaced]);
    await base.delete('help', first);
    expect(await loaded()).toEqual([]);
    release();
    await eventually(() => found(untouched)).toEqual([untouched]);
    expect(await found(`${first} item5`)).not.toContain(first);
    expect(await found(`${replaced} item5`)).not.toContain(replaced);
  });

  test('a search waits for all that was put since the restart, however much', async () => {
    const { base, found } = await open({ loading: { ...HASTY, waitMs: 0 } });
    await base.put('help', { id: 'large', text: `${rows('walrus', 3000)}\n# Last\npuffin` });
    expect(await found('puffin')).toEqual(['large']);
  });

  test('a shelf over the memory limit is loaded once, with its vectors and a small shelf beside it', async () => {
    const model = madeUpEmbedder(32);
    const embedder = async () => model;
    const { knowledge } = await stored(['walrus'], { embedder });
    await knowledge.shared.put('help', { id: 'hours', text: 'We open at nine.' });
    let reads = 0;
    const db = watched('knowledge_segments', () => reads++);
    const { found, knowledge: restarted } = await open({ db, embedder, maxIndexBytes: 50_000 });
    for (const _ of [1, 2, 3]) expect(await found('walrus')).toContain('walrus');
    expect(restarted.indexBytes).toBeGreaterThan(50_000);
    expect(reads).toBe(1);
  });
});
