import { afterAll, beforeAll, expect, test } from 'vitest';
import { partsOf, say } from '../../support/foyer.js';
import { calls, resultsIn, startStage, textIn } from '../../support/stage.js';
import { PNG } from './samples.js';

const OFFLINE = { llm: { model: 'offline/keywords' } };
const HELP_AGENT = { help: { description: 'Answers questions', rag: { namespace: 'help' } } };

let stage;
beforeAll(async () => {
  stage = await startStage();
});
afterAll(() => stage.server.close());

async function helpCentre(config = {}) {
  const tenant = await stage.tenant({ agents: HELP_AGENT, ...config });
  const { knowledge } = stage.server.foyer.tenant(tenant);
  await knowledge.put('help', {
    id: 'returns',
    title: 'Returns',
    url: '/returns',
    text: 'You can send any item back within 30 days.',
  });
  await knowledge.put('help', {
    id: 'shipping',
    text: '# Shipping\nShipping takes 3 days.\n## Canada\nShipping to Canada takes 8 days.',
  });
  return { tenant, knowledge };
}

const textOf = (reply) =>
  partsOf(reply, 'text')
    .map(({ text }) => text)
    .join('\n');
const sourcesOf = (reply) => partsOf(reply, 'sources').flatMap(({ sources }) => sources);
const lastPassages = () =>
  (stage.requests.findLast(({ purpose }) => purpose.kind === 'agent').purpose.passages ?? []).map(({ text }) => text);

test('the last row of a long table is found, and quoted, with its header', async () => {
  const { tenant, knowledge } = await helpCentre({ defaults: OFFLINE });
  const rows = Array.from(
    { length: 80 },
    (_, at) => `| ${at === 79 ? 'Walrus' : `No. ${at}`} mug | ${at + 20} | ${at} |`,
  );
  const head = '| Item | Retail | Trade |\n| --- | --- | --- |';
  await knowledge.put('help', { id: 'mugs', text: `# Mugs\n\n${head}\n${rows.join('\n')}` });
  const [best] = await knowledge.search('help', 'walrus');
  expect([best.text.startsWith(head), best.text.endsWith('| Walrus mug | 99 | 79 |')]).toEqual([true, true]);
  const reply = await say(await stage.server.chat(tenant), 'How much is the walrus mug?');
  expect(textOf(reply)).toMatch(/Retail \| Trade.*Walrus mug \| 99 \| 79/s);
});

test('with no model, the answer quotes the best passage, follows up, and admits when there is none', async () => {
  const chat = await stage.server.chat((await helpCentre({ defaults: OFFLINE })).tenant);
  const reply = await say(chat, 'Can I send it back?');
  expect(textOf(reply)).toContain('within 30 days');
  expect(sourcesOf(reply)).toMatchObject([{ documentId: 'returns', title: 'Returns', url: '/returns' }]);
  await say(chat, 'How long does shipping take?');
  expect(textOf(await say(chat, 'and in Canada?'))).toContain('8 days');
  const unknown = await say(chat, 'What is the capital of France?');
  expect(textOf(unknown)).not.toContain('days');
  expect(sourcesOf(unknown)).toEqual([]);
});

test('a model reads the passages, and only those that were retrieved become sources', async () => {
  const chat = await stage.server.chat((await helpCentre()).tenant);
  stage.script(() => 'Yes [1], and for free [7].');
  const reply = await say(chat, 'Can I send it back?');
  const [request] = stage.requests;
  expect(request.system + textIn(request)).toContain('within 30 days');
  expect(sourcesOf(reply)).toMatchObject([{ number: 1, documentId: 'returns' }]);
});

test("a user's documents reach that user's turns alone", async () => {
  const { tenant, knowledge } = await helpCentre();
  await knowledge.put('help', { id: 'deal', text: 'Your discount is 15 percent.' }, { userId: 'kim' });
  stage.script(() => 'Noted.');
  const other = await stage.tenant({ agents: HELP_AGENT });
  const seen = [];
  for (const [at, user] of [[tenant, { id: 'kim' }], [tenant, { id: 'lee' }], [tenant], [other, { id: 'kim' }]]) {
    await say(await stage.server.chat(at, { user }), 'I am kim. What is my discount?');
    seen.push(lastPassages());
  }
  expect(seen).toEqual([['Your discount is 15 percent.'], [], [], []]);
});

test("an inject_to_rag tool's result is found in later turns of its conversation, until rag_ttl", async () => {
  const tools = [stage.tool('track', { risk: 'read', run: () => ({ courier: 'Walrus Express' }) })];
  const { tenant } = await helpCentre({
    agents: { help: { ...HELP_AGENT.help, tools } },
    tools: { track: { inject_to_rag: true, rag_ttl: 600 } },
  });
  stage.script((request) =>
    request.purpose.query === 'Track it' && resultsIn(request).length === 0
      ? calls(['track', { amount: 1 }])
      : 'Noted.',
  );
  const chat = await stage.server.chat(tenant);
  await say(chat, 'Track it');
  await say(chat, 'Which courier?');
  expect(lastPassages()).toEqual([expect.stringContaining('Walrus Express')]);
  await say(await stage.server.chat(tenant), 'Which courier?');
  expect(lastPassages()).toEqual([]);

  const { knowledge } = stage.server.foyer.tenant(tenant);
  const [stored] = (await knowledge.list('conversation', { conversationId: chat.conversationId })).documents;
  expect(Date.parse(stored.expiresAt) - Date.parse(stored.updatedAt)).toBe(600_000);
});

test('attachments reach the model, stay searchable, and belong to their sender', async () => {
  const tenant = await stage.tenant({ agents: { shop: { description: 'The shop' } }, attachments: { enabled: true } });
  stage.script(() => 'Noted.');
  const chat = await stage.server.chat(tenant);
  const note = await chat.upload(new Blob(['The serial number is WX4417.']), 'note.txt');
  await chat.send('Here you are', { files: [note, await chat.upload(new Blob([PNG]), 'tent.png')] });
  await chat.idle();
  expect(textIn(stage.requests[0])).toContain('WX4417');
  expect(stage.requests[0].messages.flatMap(({ images }) => images ?? [])).toEqual([
    { mediaType: 'image/png', base64: PNG.toString('base64') },
  ]);
  await say(chat, 'What was my serial number?');
  expect(lastPassages()).toEqual(['The serial number is WX4417.']);
  expect(await (await fetch(await chat.fileUrl(note.id))).text()).toBe('The serial number is WX4417.');

  const stranger = await stage.server.chat(tenant);
  expect((await fetch(await stranger.fileUrl(note.id))).status).toBe(404);
  await expect(stranger.send('Read this', { files: [note] })).rejects.toMatchObject({ code: 'not_found' });
});

test('a tenant takes no attachments unless it says so', async () => {
  const chat = await stage.chat({ agents: HELP_AGENT });
  await expect(chat.upload(new Blob([PNG]), 'tent.png')).rejects.toMatchObject({ code: 'forbidden' });
});
