import { pino } from 'pino';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Knowledge } from '../../server/knowledge/knowledge.js';
import { madeUpEmbedder, madeUpText } from '../bench/knowledge/search-text.js';
import { testDb } from '../support/database.js';
import { SEARCH_ALONE } from '../support/search.js';

const { random, pick, phrase } = madeUpText();
const embedder = madeUpEmbedder(64);
let database;
let indexes;

beforeAll(async () => {
  database = await testDb();
  const options = {
    db: database.db,
    log: pino({ level: 'silent' }),
    embedder: async (tenant) => (tenant === 'meaning' ? embedder : undefined),
    parentsOf: async (tenant) => (tenant === 'child' ? ['template'] : []),
  };
  indexes = [await Knowledge.open(options), await Knowledge.open({ ...options, search: SEARCH_ALONE })];
});
afterAll(async () => {
  await Promise.all(indexes.map((knowledge) => knowledge.close()));
  await database.close();
});

async function fill(base, { documents, chunks, words, scope }) {
  const bodies = [];
  for (let document = 0; document < documents; document++) {
    const sections = Array.from({ length: chunks }, () => phrase(words()));
    bodies.push(...sections);
    const text = sections.map((body) => `## ${phrase(2)}\n${body}`).join('\n\n');
    await base.put('help', { id: `d${document}`, title: phrase(2), text }, scope);
  }
  return bodies;
}

async function expectTheSame(tenant, bodies, scope = {}) {
  let passages = 0;
  for (let asked = 0; asked < 30; asked++) {
    const query = `${pick(bodies)
      .split(' ', 3 + (asked % 6))
      .join(' ')} ${phrase(asked % 3)}`;
    const [inProcess, inCluster] = await Promise.all(
      indexes.map((each) => each.forTenant(tenant).search('help', query, scope)),
    );
    expect(inCluster, query).toEqual(
      inProcess.map((passage) => ({ ...passage, score: expect.closeTo(passage.score, 5) })),
    );
    passages += inProcess.length;
  }
  expect(passages).toBeGreaterThan(30);
}

const mixed = () => 3 + Math.floor(140 * random() ** 2);

test.each([
  ['long', 15, () => 120],
  ['mixed', 15, mixed],
  ['short, and too many to count in one pass', 260, () => (random() < 0.03 ? 120 : 4 + Math.floor(random() * 8))],
])('chunks that are %s get the same passages and scores from both indexes', async (tenant, chunks, words) => {
  await expectTheSame(tenant, await fill(indexes[0].forTenant(tenant), { documents: 20, chunks, words }));
});

test('so do chunks with vectors', async () => {
  await expectTheSame(
    'meaning',
    await fill(indexes[0].forTenant('meaning'), { documents: 20, chunks: 15, words: mixed }),
  );
});

test('and many chunks that are all alike', async () => {
  const base = indexes[0].forTenant('alike');
  for (let at = 99; at >= 0; at--)
    await base.put('help', { id: `d${at}`, title: 'Page', text: 'Subscribe to our newsletter' });
  await expectTheSame('alike', ['Subscribe to our newsletter']);
});

test("and a search of a template's, a tenant's, a user's and the shared documents together", async () => {
  const [knowledge] = indexes;
  const scope = { userId: 'kim' };
  const bodies = [
    await fill(knowledge.forTenant('template'), { documents: 12, chunks: 8, words: mixed }),
    await fill(knowledge.forTenant('child'), { documents: 5, chunks: 8, words: () => 20 }),
    await fill(knowledge.forTenant('child'), { documents: 2, chunks: 8, words: mixed, scope }),
    await fill(knowledge.shared, { documents: 5, chunks: 8, words: () => 100 }),
  ];
  await expectTheSame('child', bodies.flat(), scope);
});
