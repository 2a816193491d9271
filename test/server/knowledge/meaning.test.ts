import { afterAll, beforeAll, expect, test } from 'vitest';
import { partsOf, say, startFoyer } from '../../support/foyer.js';
import { testModel } from '../../support/local-model.js';
import { databaseOf } from '../admin/stored.js';

const PAGES = {
  returns: '# Returns\n## What if something arrives broken?\nWe refund damaged items in full.',
  shipping:
    '# Shipping\n## Delivery times\nShipping takes 3 days.\n## Canada\nShipping to Canada takes 8 days and costs $12.',
  account: '# Passwords\nChoose Forgot password on the sign-in page, and we email you a link.',
  care: '# Care\n## How should I store my tent?\nStore it dry and loosely packed, out of the sun.',
  parking: '# Parking\nThere are six spaces behind the building. They are free for two hours.',
};
const OFFLINE = { llm: { model: 'offline/keywords' } };
const agents = { help: { description: 'Answers questions', rag: { namespace: 'help' } } };

let server;
let database;
beforeAll(async () => {
  server = await startFoyer({ localModel: await testModel() });
  database = databaseOf(server);
});
afterAll(() => database.close());

const stored = (name) => database.db.collection(`knowledge_${name}`);
const eventually = (read) => expect.poll(read, { timeout: 50_000, interval: 200 });

async function lacksVectors(tenant) {
  const versions = await stored('chunks').distinct('version', { tenant });
  const vectors = await stored('vectors').countDocuments({ version: { $in: versions } });
  return vectors < (await stored('chunks').countDocuments({ tenant }));
}

async function site(pages = PAGES, config = {}) {
  const tenant = await server.tenant({ agents, defaults: OFFLINE, ...config });
  const knowledge = () => server.foyer.tenant(tenant).knowledge;
  for (const [id, text] of Object.entries(pages)) await knowledge().put('help', { id, text });
  const found = async (query, options) =>
    (await knowledge().search('help', query, options)).map(({ documentId }) => documentId);
  return { tenant, found };
}

/** With no search to prompt it. */
async function embeddedSite(pages) {
  const made = await site(pages);
  await eventually(() => lacksVectors(made.tenant)).toBe(false);
  return made;
}

test('by default a search goes by meaning, forgives a slip, and finds nothing for another subject', async () => {
  const { found } = await embeddedSite();
  expect((await found('the pole came snapped in half, can I get my money back'))[0]).toBe('returns');
  expect((await found("I can't log in"))[0]).toBe('account');
  expect(await found('pasword')).toEqual(['account']);
  for (const query of [
    'Who is the prime minister of Spain?',
    'Which hours of sleep are best for building muscle?',
    '?!',
  ])
    expect(await found(query), query).toEqual([]);
});

test('a follow-up leans on the question before it, and a new subject does not', async () => {
  const { found } = await embeddedSite();
  expect((await found('how much is it?', { earlier: ['Where can I leave my car?'] }))[0]).toBe('parking');
  expect((await found('how much is it?', { earlier: ['Do you ship to Canada?'] }))[0]).toBe('shipping');
  expect(await found('Who wrote Hamlet?', { earlier: ['Do you ship to Canada?'] })).toEqual([]);
});

test('names, codes and other languages are still found by their words', async () => {
  const rows = Array.from({ length: 30 }, (_, at) => `| Mug | QX${7100 + at} | ${at === 29 ? 'Okonkwo' : 'Lee'} |`);
  const { found } = await embeddedSite({
    table: `| Item | Code | Maker |\n| --- | --- | --- |\n${rows.join('\n')}`,
    de: 'Die Versandkosten betragen fünf Euro, und wir liefern in drei Tagen.',
    zh: '您可以在三十天内申请退货。',
  });
  expect(await found('Okonkwo')).toEqual(['table']);
  expect(await found('my grandmother would like to hear about QX7129 before her holiday')).toEqual(['table']);
  expect([await found('Wie hoch sind die Versandkosten?'), await found('Versand')]).toEqual([['de'], ['de']]);
  expect(await found('怎么退货？')).toEqual(['zh']);
  expect([await found('Wer ist der Kanzler und wo wohnt er?'), await found('今天天气怎么样')]).toEqual([[], []]);
});

test('with no key, the chat quotes an answer that shares no word with the question, or says that it has none', async () => {
  const { tenant } = await embeddedSite();
  const ask = async (question) => {
    const reply = await say(await server.chat(tenant), question);
    const sources = partsOf(reply, 'sources').flatMap((part) => part.sources.map(({ documentId }) => documentId));
    return [partsOf(reply, 'text')[0].text, sources];
  };
  expect(await ask('Where can I leave my car?')).toEqual([
    expect.stringMatching(/^> There are six spaces/),
    ['parking'],
  ]);
  expect((await ask('How should I keep my tent?'))[0]).toMatch(/^> Store it dry/);
  for (const nearMiss of [
    'Is the parking suitable for vegetarians?',
    'How should I waterproof my tent?',
    'Can I wash my tent with bleach?',
  ])
    expect((await ask(nearMiss))[0], nearMiss).not.toMatch(/^>/);
  expect(await ask('Do you have a physical store I can visit?')).toEqual([
    expect.stringContaining('couldn’t find'),
    [],
  ]);
});

test('"none" keeps to keywords, and an heir shares the vectors of its template', async () => {
  const plain = await site(PAGES, { defaults: { rag: { embedding_model: 'none' } } });
  const heir = await site({}, { extends: plain.tenant, defaults: { rag: { embedding_model: 'local' } } });
  expect([await plain.found("I can't log in"), await lacksVectors(plain.tenant)]).toEqual([[], true]);
  await eventually(async () => (await heir.found("I can't log in"))[0]).toBe('account');
  await server.foyer.tenants.delete(heir.tenant);
  const versions = await stored('chunks').distinct('version', { tenant: plain.tenant });
  await server.foyer.tenants.delete(plain.tenant);
  expect(await stored('vectors').countDocuments({ version: { $in: versions } })).toBe(0);
});

test('documents that were stored with no model are embedded after the next start', async () => {
  await server.restart({ localModel: 'none' });
  const { tenant, found } = await site({ account: PAGES.account });
  expect([await found("I can't log in"), await lacksVectors(tenant)]).toEqual([[], true]);
  await server.restart({ localModel: await testModel() });
  await eventually(() => lacksVectors(tenant)).toBe(false);
  expect((await found("I can't log in"))[0]).toBe('account');
});
