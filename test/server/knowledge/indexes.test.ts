import { randomUUID } from 'node:crypto';
import { createFoyer } from 'foyer-chat';
import { pino } from 'pino';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { searchText } from '../../../server/knowledge/chunker.js';
import { FEATURES_FORMAT } from '../../../server/knowledge/indexes/knowledge-index.js';
import { storedFeatures } from '../../../server/knowledge/indexes/opensearch/chunk-features.js';
import { Knowledge } from '../../../server/knowledge/knowledge.js';
import { digest } from '../../../server/knowledge/store/records.js';
import { startGate } from '../../opensearch/gate.js';
import { testDb } from '../../support/database.js';
import { startFoyer } from '../../support/foyer.js';

const eventually = (read) => expect.poll(read, { timeout: 50_000, interval: 200 });

describe('a restart', () => {
  let database;
  beforeAll(async () => {
    database = await testDb();
  });
  afterAll(() => database.close());

  const collection = (name) => database.db.collection(`knowledge_${name}`);
  const rows = (word, count) => Array.from({ length: count }, (_, at) => `# Row\n${word} item${at}`).join('\n');

  async function open() {
    const knowledge = await Knowledge.open({
      db: database.db,
      log: pino({ level: 'silent' }),
      embedder: async () => undefined,
    });
    onTestFinished(() => knowledge.close());
    return knowledge;
  }

  /** Its first saved segment holds a part of `a`, or all of it and a part of `b`. */
  async function largeShelf() {
    const tenant = randomUUID();
    const knowledge = await open();
    const base = knowledge.forTenant(tenant);
    await base.put('help', { id: 'a', text: rows('walrus', 700) });
    await base.put('help', { id: 'b', text: rows('penguin', 1500) });
    const saved = () => collection('segments').countDocuments({ tenant });
    const before = await base.search('help', 'walrus penguin item600', { k: 20 });
    await eventually(saved).toBe(2);
    const restarted = async (query) => (await open()).forTenant(tenant).search('help', query, { k: 20 });
    return { tenant, knowledge, base, saved, before, restarted };
  }

  test('loads a large shelf unasked, from saved segments that rank like built ones though one was saved twice', async () => {
    const { tenant, knowledge, saved, before, restarted } = await largeShelf();
    onTestFinished(() => knowledge.eraseTenant(tenant));
    const idle = await open();
    await eventually(() => idle.indexBytes).toBeGreaterThan(100_000);
    expect(await restarted('walrus penguin item600')).toEqual(before);

    await collection('segments').insertOne({ ...(await collection('segments').findOne({ tenant })), _id: 'twice' });
    expect(await restarted('walrus penguin item600')).toEqual(before);
    await eventually(saved).toBe(2);

    // Were the segment built again from the text, this chunk would be found by its new word.
    const { versions } = await collection('segments').findOne({ tenant });
    await collection('chunks').updateOne({ _id: `${versions[0]}:5` }, { $set: { text: 'narwhal' } });
    expect(await restarted('narwhal')).toEqual([]);
    await collection('segments').updateMany({ tenant }, { $set: { format: 0 } });
    expect(await restarted('narwhal')).toHaveLength(1);
  });

  test('finds nothing of a deleted document or tenant in the saved segments', async () => {
    const { tenant, knowledge, base, saved, restarted } = await largeShelf();
    const { version } = await collection('documents').findOne({ tenant, id: 'a' });
    await base.delete('help', 'a');
    expect(await collection('segments').countDocuments({ versions: version })).toBe(0);
    expect(await restarted('walrus')).toEqual([]);
    expect(await restarted('penguin item600')).toEqual(await base.search('help', 'penguin item600', { k: 20 }));
    await eventually(saved).toBe(1);
    await knowledge.eraseTenant(tenant);
    expect(await saved()).toBe(0);
  });

  test('features change only together with FEATURES_FORMAT, since saved indexes hold them', () => {
    const text = "Größe isn't A-12, 3.5 kg. Доставки إرجاع वापसी SİPARİŞ đổi trả 배송비는";
    const { features } = JSON.parse(`{${storedFeatures(searchText('Title', { heading: 'One › Two', text }))}}`);
    expect([FEATURES_FORMAT, digest(...Object.keys(features).sort())]).toMatchInlineSnapshot(`
      [
        1,
        "Z_lSKEYe3cibblSCwx6GBIxFGrt",
      ]
    `);
  });
});

describe('the search option', () => {
  test.each([
    [{ url: 'search.internal:9200' }, '"search.url" must be an http or https URL'],
    [{ url: 'https://foyer:12/hunter2@search.internal' }, 'percent-encoded'],
    [{ url: 'https://foyer:hunter2%@search.internal' }, 'percent-encoded'],
    [{ url: 'http://127.0.0.1', prefix: 'Live*' }, '"search.prefix" must be'],
    [{ uri: 'https://foyer:hunter2@search.internal' }, '"search.url" must be'],
  ])('%j is refused', async (search, message) => {
    const error = await createFoyer({ search }).catch((thrown) => thrown);
    expect(error.message).toContain(message);
    expect(error.message).not.toContain('hunter2');
  });

  test('with a cluster that refuses its password, Foyer starts, answers from the process and logs no password', async () => {
    const gate = await startGate('');
    gate.rule = () => 401;
    const lines = [];
    const logger = pino({ level: 'trace' }, { write: (line) => lines.push(line) });
    const server = await startFoyer({ logger, search: { url: gate.url.replace('//', '//foyer:hunter2@') } });
    onTestFinished(() => server.close().finally(gate.close));
    const { knowledge } = server.foyer.tenant(await server.tenant());
    await knowledge.put('help', { id: 'returns', text: 'Returns are free for thirty days.' });
    expect(await knowledge.search('help', 'returns')).toMatchObject([{ documentId: 'returns' }]);
    expect(lines.join()).toContain('Check the user and password');
    for (const secret of ['hunter2', btoa('foyer:hunter2')]) expect(lines.join()).not.toContain(secret);
  });
});
