import { randomUUID } from 'node:crypto';
import { pino } from 'pino';
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { Knowledge } from '../../../server/knowledge/knowledge.js';
import { testDb } from '../../support/database.js';
import { SEARCH_ALONE } from '../../support/search.js';

const HELP = {
  returns: 'You can return any item within 30 days of delivery. Send it back in the box that it came in.',
  shipping:
    '# Shipping\n\nShipping is free in the United States and takes 3 to 5 days.\n\n## Canada\n\nShipping to Canada takes 8 days and costs $12.',
  stores: '# Stores\n\nOur only store in Canada is in Toronto.',
  warranty: '# Warranty\n\nAll of the tents have a warranty of two years.',
};

let database;
let knowledge;
const opened = [];
const embedders = new Map();
const parents = new Map();

async function open(options = {}) {
  const instance = await Knowledge.open({
    db: database.db,
    log: pino({ level: 'silent' }),
    embedder: async (tenant) => embedders.get(tenant),
    parentsOf: async (tenant) => parents.get(tenant) ?? [],
    search: SEARCH_ALONE,
    ...options,
  });
  opened.push(instance);
  return instance;
}

async function tenantWith(documents = {}, embedder = undefined) {
  const tenant = randomUUID();
  embedders.set(tenant, embedder);
  const base = knowledge.forTenant(tenant);
  for (const [id, text] of Object.entries(documents)) await base.put('help', { id, text });
  const found = async (query, options = {}) => (await base.search('help', query, options)).map((hit) => hit.documentId);
  return { tenant, base, found };
}

const stored = (name, filter) => database.db.collection(`knowledge_${name}`).countDocuments(filter);
const later = (seconds) => vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + seconds * 1000 });

beforeAll(async () => {
  database = await testDb();
  knowledge = await open();
});
afterEach(() => vi.useRealTimers());
afterAll(async () => {
  await Promise.all(opened.map((instance) => instance.close()));
  await database.close();
});

describe('documents', () => {
  test('a passage keeps its title, URL and headings', async () => {
    const { base } = await tenantWith();
    await base.put('help', { id: 'shipping', url: 'https://acme.example/shipping', text: HELP.shipping });
    expect(await base.search('help', 'Canada')).toEqual([
      {
        documentId: 'shipping',
        title: 'Shipping',
        url: 'https://acme.example/shipping',
        text: 'Canada\nShipping to Canada takes 8 days and costs $12.',
        score: expect.any(Number),
      },
    ]);
  });

  test('put says what it did, and delete leaves nothing', async () => {
    const { tenant, base, found } = await tenantWith();
    const statuses = [];
    for (const text of ['walrus', 'walrus', 'penguin'])
      statuses.push((await base.put('help', { id: 'a', text })).status);
    expect(statuses).toEqual(['added', 'unchanged', 'changed']);
    expect([await found('walrus'), await found('penguin')]).toEqual([[], ['a']]);
    expect([await base.delete('help', 'a'), await base.delete('help', 'a')]).toEqual([true, false]);
    expect(await found('penguin')).toEqual([]);
    expect(await stored('chunks', { tenant })).toBe(0);
  });

  test('lists by pages, and counts namespaces', async () => {
    const { base } = await tenantWith(HELP);
    await base.put('legal', { id: 'terms', text: 'Terms' });
    await base.put('notes', { id: 'mine', text: 'Mine' }, { userId: 'kim' });
    const first = await base.list('help', { limit: 3 });
    const second = await base.list('help', { limit: 3, after: first.next });
    expect([...first.documents, ...second.documents].map(({ id }) => id)).toEqual(Object.keys(HELP));
    expect(second.next).toBeUndefined();
    expect(await base.namespaces()).toEqual([
      { namespace: 'help', documents: 4 },
      { namespace: 'legal', documents: 1 },
    ]);
  });

  test('bad arguments are named', async () => {
    const { base } = await tenantWith();
    await expect(base.put('help', { id: 'a', text: ' ' })).rejects.toThrow('document.text: must not be empty');
    await expect(base.put('help', { id: 'a', text: 'x', url: 'javascript:alert(1)' })).rejects.toThrow('document.url');
    await expect(base.put('help', { id: 'a', text: 'x'.repeat(51 * 2 ** 20) })).rejects.toThrow('over 50 MB');
    await expect(base.search({ $ne: '' }, 'x')).rejects.toThrow('namespace:');
    await expect(base.search('help', 'x', { userId: { $ne: '' } })).rejects.toThrow('options.userId');
    await expect(knowledge.shared.put('help', { id: 'a', text: 'x' }, { userId: 'kim' })).rejects.toThrow('Shared');
    await expect(knowledge.eraseUser('acme', undefined)).rejects.toThrow('userId');
  });

  test('a put that fails leaves the old version whole, and the sweep clears its remains', async () => {
    const { tenant, base, found } = await tenantWith({ a: 'walrus' });
    const refuse = (validator) => database.db.command({ collMod: 'knowledge_documents', validator });
    await refuse({ title: { $ne: 'Refused' } });
    await expect(base.put('help', { id: 'a', title: 'Refused', text: 'penguin' })).rejects.toThrow('validation');
    await refuse({});
    expect([await found('walrus'), await found('penguin')]).toEqual([['a'], []]);
    expect(await stored('chunks', { tenant })).toBe(2);
    later(2 * 60 * 60);
    await knowledge.sweep();
    expect(await stored('chunks', { tenant })).toBe(1);
    expect(await found('walrus')).toEqual(['a']);
  });

  test('a document expires', async () => {
    const { tenant, base, found } = await tenantWith();
    await base.put('help', { id: 'sale', text: 'walrus' }, { ttlSeconds: 600 });
    expect(await found('walrus')).toEqual(['sale']);
    later(601);
    expect([await found('walrus'), (await base.list('help')).documents]).toEqual([[], []]);
    await knowledge.sweep();
    expect(await stored('chunks', { tenant })).toBe(0);
  });
});

describe('keywords', () => {
  test('finds the passage, and nothing for a question that shares only common words', async () => {
    const { found } = await tenantWith(HELP);
    expect((await found('can I send it back?'))[0]).toBe('returns');
    expect((await found('is my tent covered?'))[0]).toBe('warranty');
    for (const query of [
      'What is the capital of France?',
      'is it in the',
      'the',
      'can you do that',
      'how do I bake a cake',
      '?!',
      '',
    ]) {
      expect(await found(query), query).toEqual([]);
    }
  });

  test('searches every script, across endings, prefixes and compounds', async () => {
    const cases = {
      de: ['Die Versandkosten betragen fünf Euro.', 'Was kostet der Versand?'],
      ru: ['Стоимость доставки зависит от веса посылки.', 'Сколько стоит доставка?'],
      ar: ['يمكنك إرجاع المنتجات خلال ثلاثين يوماً.', 'هل يمكن ارجاع منتج؟'],
      hi: ['आप तीस दिनों में सामान वापस कर सकते हैं।', 'सामान की वापसी कैसे करें'],
      th: ['คุณสามารถคืนสินค้าได้ภายในสามสิบวัน', 'คืนสินค้าอย่างไร'],
      tr: ['Siparişlerinizi otuz gün içinde iade edebilirsiniz.', 'SİPARİŞ iadesi'],
      el: ['Οι επιστροφές γίνονται εντός τριάντα ημερών.', 'επιστροφη'],
      vi: ['Bạn có thể đổi trả hàng trong ba mươi ngày.', 'doi tra hang'],
      zh: ['您可以在三十天内申请退货。', '怎么退货？'],
      ja: ['返品は三十日以内に受け付けます。', '返品できますか'],
      ko: ['배송비는 무료입니다.', '배송비가 얼마예요?'],
    };
    const { found } = await tenantWith(Object.fromEntries(Object.entries(cases).map(([id, [text]]) => [id, text])));
    for (const [id, [, query]] of Object.entries(cases)) expect((await found(query))[0], query).toBe(id);
  });

  test('a follow-up is searched with its context, and a new subject is not', async () => {
    const { base, found } = await tenantWith(HELP);
    const best = async (query, earlier) => (await base.search('help', query, { earlier: [earlier] }))[0]?.text;
    expect(await best('and in Canada?', 'How long does shipping take?')).toContain('8 days');
    expect(await best('and in Canada?', 'Do you have a store?')).toContain('Toronto');
    expect(await best('for how long?', 'Is there a warranty?')).toContain('two years');
    expect(await found('What is the capital of France?', { earlier: ['How long does shipping take?'] })).toEqual([]);
  });
});

describe('scopes', () => {
  test("others' documents are neither found nor counted", async () => {
    const { base, found } = await tenantWith(HELP);
    const before = await base.search('help', 'Canada', { userId: 'kim', conversationId: 'c1' });
    await tenantWith({ other: 'Canada Canada' });
    await base.put('legal', { id: 'namespace', text: 'Canada Canada' });
    await base.put('help', { id: 'user', text: 'Canada Canada' }, { userId: 'lee' });
    await base.put('help', { id: 'conversation', text: 'Canada Canada' }, { userId: 'kim', conversationId: 'c2' });
    expect(await base.search('help', 'Canada', { userId: 'kim', conversationId: 'c1' })).toEqual(before);
    expect(await found('Canada', { userId: 'lee', k: 1 })).toEqual(['user']);
    expect(await found('Canada', { conversationId: 'c2', k: 1 })).toEqual(['conversation']);
  });

  test('every tenant reads the shared documents, and none can delete them', async () => {
    const { base } = await tenantWith();
    await knowledge.shared.put('law', { id: 'rights', text: 'Statutory rights' });
    expect(await base.delete('law', 'rights')).toBe(false);
    expect(await base.search('law', 'statutory')).toMatchObject([{ documentId: 'rights' }]);
    expect(() => knowledge.forTenant('*')).toThrow('no tenant');
  });

  test("a tenant inherits documents, and its own take the place of a parent's", async () => {
    const template = await tenantWith(HELP);
    const own = { warranty: 'We repair canoes for life.' };
    const { tenant, base, found } = await tenantWith(own);
    parents.set(tenant, [template.tenant]);
    const flat = await tenantWith({ ...HELP, ...own });
    expect(await base.search('help', 'Canada')).toEqual(await flat.base.search('help', 'Canada'));
    expect([await found('tents'), await found('canoes'), await template.found('canoes')]).toEqual([
      [],
      ['warranty'],
      [],
    ]);
    await base.delete('help', 'warranty');
    expect(await found('tents')).toEqual(['warranty']);
  });

  test("retrieve adds the conversation's text whatever the namespace, within a budget", async () => {
    const { tenant } = await tenantWith(HELP);
    const owner = { tenant, userId: 'kim', conversationId: 'c1' };
    await knowledge.remember({ ...owner, id: 'order', title: 'Order', text: 'Your parcel has reached Canada.' });
    const retrieve = (changes) =>
      knowledge.retrieve({ ...owner, query: 'Canada', earlier: [], k: 5, maxChars: 999, ...changes });
    expect(await retrieve({})).toMatchObject([{ documentId: 'order' }]);
    expect(await retrieve({ namespace: 'help' })).toHaveLength(3);
    expect((await retrieve({ namespace: 'help', maxChars: 20 })).map(({ text }) => text.length)).toEqual([20]);
    expect(await retrieve({ conversationId: 'c2' })).toEqual([]);
    await knowledge.eraseConversation(tenant, 'c1');
    expect(await retrieve({})).toEqual([]);
  });

  test("a user's documents are moved, exported and erased", async () => {
    const { tenant, base, found } = await tenantWith({ public: 'walrus' });
    await base.put('help', { id: 'note', text: 'walrus note' }, { userId: 'anon:1' });
    await base.put('help', { id: 'result', text: 'walrus result' }, { userId: 'anon:1', conversationId: 'c1' });
    expect(await found('walrus', { userId: 'anon:1' })).toHaveLength(2);
    await knowledge.moveUser(tenant, 'anon:1', 'kim');
    expect(await found('walrus', { userId: 'anon:1' })).toEqual(['public']);
    const texts = (await knowledge.exportUser(tenant, 'kim')).map(({ text }) => text);
    expect(texts.sort()).toEqual(['walrus note', 'walrus result']);
    expect(await found('walrus', { userId: 'kim', conversationId: 'c1' })).toHaveLength(3);
    await knowledge.eraseUser(tenant, 'kim');
    expect(await found('walrus', { userId: 'kim', conversationId: 'c1' })).toEqual(['public']);
    expect(await stored('chunks', { tenant })).toBe(1);
    await knowledge.eraseTenant(tenant);
    await base.put('help', { id: 'new', text: 'walrus' });
    expect(await found('walrus')).toEqual(['new']);
  });
});

describe('several processes', () => {
  test('an index that followed many changes ranks like one built afresh', async () => {
    const { tenant, base } = await tenantWith();
    const follower = (await open()).forTenant(tenant);
    for (let step = 0; step < 20; step++) {
      const id = `d${(step * 7) % 13}`;
      if (step % 5 === 4) await base.delete('help', id);
      else await base.put('help', { id, text: `# One\n${'walrus '.repeat(step + 1)}\n# Two\npenguin ${step}` });
      await follower.search('help', 'walrus');
    }
    const ask = (from) => from.search('help', 'walrus penguin', { k: 50 });
    expect((await ask(follower)).length).toBeGreaterThan(15);
    expect(await ask(follower)).toEqual(await ask((await open()).forTenant(tenant)));
  });

  test('a process that is further behind than the list of changes catches up', async () => {
    const { tenant, base, found } = await tenantWith({ a: 'walrus', b: 'walrus' });
    await found('walrus');
    await base.delete('help', 'a');
    await base.put('help', { id: 'c', text: 'walrus' });
    await database.db
      .collection('knowledge_shelves')
      .updateOne({ tenant }, { $push: { recent: { $each: [], $slice: -1 } } });
    expect(await found('walrus')).toEqual(['b', 'c']);
  });

  test('searches see one whole version while others replace it', async () => {
    const version = (name) => `# A\nwalrus ${name}\n# B\nwalrus ${name}\n# C\nwalrus ${name}`;
    const { tenant, base } = await tenantWith({ a: version('first') });
    const other = (await open()).forTenant(tenant);
    let writing = true;
    const write = async (from, name) => {
      for (let round = 0; round < 4; round++) await from.put('help', { id: 'a', text: version(name + round) });
    };
    const written = Promise.all([write(base, 'x'), write(other, 'y')]).finally(() => {
      writing = false;
    });
    while (writing) {
      const names = (await other.search('help', 'walrus')).map(({ text }) => text.split(' ')[1]);
      expect(names).toEqual([names[0], names[0], names[0]]);
    }
    await written;
    expect(await stored('chunks', { tenant })).toBe(3);
  });

  test('the indexes of many tenants stay under the limit', async () => {
    const small = await open({ maxIndexBytes: 20_000, search: undefined });
    const tenants = await Promise.all([1, 2, 3, 4, 5].map(() => tenantWith(HELP)));
    for (const { tenant } of [...tenants, ...tenants]) {
      expect(await small.forTenant(tenant).search('help', 'Toronto')).toHaveLength(1);
    }
    await knowledge.forTenant(tenants[0].tenant).search('help', 'Toronto');
    expect(small.indexBytes).toBeGreaterThan(0);
    expect(small.indexBytes).toBeLessThanOrEqual(20_000);
  });
});

describe('embeddings', () => {
  const TOPICS = [/return|money/i, /shipping|courier/i, /store|visit/i, /warranty|broken/i];
  const byTopic = (model, topics = TOPICS) => {
    const texts = [];
    const embed = async (batch) => {
      texts.push(...batch);
      return batch.map((text) => topics.map((topic) => Number(topic.test(text))));
    };
    return { model, texts, embed };
  };
  const eventually = (read) => expect.poll(read, { timeout: 50_000 });

  test('finds by meaning and by keywords, and embeds each chunk once', async () => {
    const embedder = byTopic('test/one');
    const { tenant, found } = await tenantWith(HELP, embedder);
    expect((await found('broken Toronto')).sort()).toEqual(['stores', 'warranty']);
    expect(await (await open()).forTenant(tenant).search('help', 'money')).toMatchObject([{ documentId: 'returns' }]);
    expect(embedder.texts).toHaveLength(5 + 2);
  });

  test('a new model embeds everything again, and never meets the old vectors', async () => {
    const { tenant, found } = await tenantWith(HELP, byTopic('test/one'));
    expect(await found('broken')).toEqual(['warranty']);
    embedders.set(tenant, byTopic('test/two', TOPICS.toReversed()));
    expect(await found('broken')).not.toContain('returns');
    await eventually(() => found('broken')).toEqual(['warranty']);
    expect(await stored('vectors', { reader: tenant, model: 'test/one' })).toBe(0);
    embedders.set(tenant, byTopic('test/two', [/nothing/, ...TOPICS]));
    await eventually(() => found('money')).toEqual(['returns']);
  });

  test.each([
    ['throws', () => Promise.reject(new Error('down'))],
    ['answers nonsense', async () => [[Number.NaN]]],
  ])('keywords answer while the model %s, and vectors follow once it is back', async (_, embed) => {
    const { tenant, found } = await tenantWith(HELP, { model: 'test/one', embed });
    expect(await found('Toronto')).toEqual(['stores']);
    embedders.set(tenant, byTopic('test/one'));
    await eventually(() => found('broken')).toEqual(['warranty']);
  });

  test('finds the nearest of more chunks than are compared in full', async () => {
    const noise = (seed) => Array.from({ length: 64 }, (_, at) => (Math.abs(Math.sin(seed * 64 + at)) * 1e4) % 1);
    const embed = async (texts) =>
      texts.map((text) => {
        const near = /^x+$/.test(text);
        const seed = near ? text.length : Number(/\d+$/.exec(text));
        return noise(seed).map((value, at) => value + (near ? 0.5 * noise(-seed)[at] : 0));
      });
    const text = Array.from({ length: 2200 }, (_, seed) => `# Row\n${seed}`).join('\n');
    const { base } = await tenantWith({ many: text }, { model: 'test/noise', embed });
    for (const seed of [7, 300, 1025, 1999]) {
      expect(await base.search('help', 'x'.repeat(seed), { k: 1 })).toMatchObject([{ text: String(seed) }]);
    }
  });
});
