import fc from 'fast-check';
import { Agent } from 'foyer-chat';
import { MongoClient } from 'mongodb';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { cutUp } from '../../../server/conversations/prompts/pieces.js';
import { answer, say } from '../../support/foyer.js';
import { calls, resultsIn, route, type Stage, startStage } from '../../support/stage.js';
import { startOpenAi } from '../../support/stand-ins/openai.js';

let stage: Stage;
let client: MongoClient;
beforeAll(async () => {
  stage = await startStage();
  client = await MongoClient.connect(stage.server.options.mongoUri);
});
afterAll(() => stage.server.close().then(() => client.close()));

const tenant = () => stage.server.foyer.tenant(stage.lastTenant);
const stepsOf = async (chat, reply) => (await tenant().conversations.timeline(chat.conversationId, reply.id)).steps;
const promptsOf = async (chat, reply) =>
  (await stepsOf(chat, reply)).filter(({ kind }) => kind === 'model' || kind === 'route').map(({ prompt }) => prompt);
const asSent = ({ system, messages, tools = [], schema }) =>
  JSON.parse(
    JSON.stringify({
      system,
      schema,
      tools: tools.map(({ name, description, input_schema }) => ({ name, description, input_schema })),
      messages: messages.map(({ role, text, calls, results }) => ({
        role,
        text,
        calls,
        results: results?.map(({ callId, content }) => ({ callId, content })),
      })),
    }),
  );

async function timesStored(text: string, names?: string[]) {
  const collections = names ?? (await client.db().collections()).map(({ collectionName }) => collectionName);
  const all = await Promise.all(collections.map((name) => client.db().collection(name).find().toArray()));
  return JSON.stringify(all).split(text).length - 1;
}
const archived = () =>
  expect
    .poll(() =>
      client
        .db()
        .collection('conversations')
        .countDocuments({ state: /"turns":\[\{/ }),
    )
    .toBe(0);

const POLICY = 'Refunds take five "working" days.\nThey go back to the card that paid, marked zanzibar \\ 🙂.';
const SHOP = {
  agents: {
    orders: { description: 'Orders', prompt: 'Be a marmoset.', tools: ['find', 'refund'], rag: { namespace: 'help' } },
    other: { description: 'Other' },
  },
  supervisor: { speculation: true, history_summary_enabled: false },
};

it('shows exactly what each call was sent, through a card and a restart, and keeps each text once', async () => {
  stage.tool('find', {
    risk: 'read',
    run: ({ amount }) => ({ note: `parcel-${amount} "on its way"\n`.padEnd(90, '.') }),
  });
  stage.tool('refund');
  stage.script((request) => {
    if (request.purpose.kind === 'route') return route('orders');
    if (resultsIn(request).length > 0) return `Done with ${request.purpose.query}`;
    const amount = stage.requests.length;
    return calls([request.purpose.query.includes('now') ? 'refund' : 'find', { amount }]);
  });
  const chat = await stage.chat(SHOP, { user: { id: 'kim', name: 'Kim Quokka' } });
  await tenant().knowledge.put('help', { id: 'refunds', title: 'Refunds', text: POLICY });
  const replies = [];
  for (const text of ['How long do refunds take?', 'And \ud83d "refunds" by card?', 'Refunds again'])
    replies.push(await say(chat, text));
  await archived();
  const [once, prompts] = [await timesStored('Be a marmoset', ['prompt_parts']), []];
  const kept = JSON.stringify(
    (await client.db().collection('messages').find({ role: 'assistant' }).toArray()).map(
      ({ turn }) => JSON.parse(turn).prompts,
    ),
  );
  expect([once, kept.includes('zanzibar'), kept.split('Done with How long').length - 1]).toEqual([1, false, 1]);
  expect(kept.split('Be a marmoset').length - 1).toBeLessThanOrEqual(1);

  await say(chat, 'Give me my refund now');
  await stage.restart();
  replies.push(await answer(chat));
  for (const reply of replies) prompts.push(...(await promptsOf(chat, reply)));
  expect(prompts).toHaveLength(12);
  expect(stage.requests.map(asSent)).toEqual(expect.arrayContaining(prompts));
  expect(new Set(prompts.map((prompt) => JSON.stringify(prompt))).size).toBe(12);
  expect(JSON.stringify(prompts.at(-1))).toContain('zanzibar');
  const { passages } = (await stepsOf(chat, replies[0])).find(({ kind }) => kind === 'retrieval');
  expect(passages).toMatchObject([{ documentId: 'refunds', score: expect.any(Number) }]);

  expect(JSON.stringify(await tenant().users.export('kim'))).not.toContain('marmoset');
  await tenant().users.erase('kim');
  expect([await timesStored('Quokka'), await timesStored('How long do')]).toEqual([0, 0]);
  await stage.server.foyer.tenants.delete(stage.lastTenant);
  expect(await timesStored('marmoset')).toBe(0);
});

it("keeps a custom agent's own prompt with the conversation, as it was when sent, and none that is too large", async () => {
  class Own extends Agent {
    async run(turn) {
      const messages = [{ role: 'user', text: 'first' }];
      await turn.model({ system: `Serve ${turn.user.name}`, messages });
      messages[0].text = 'x'.repeat(500_000);
      return (await turn.model({ messages })).text;
    }
  }
  stage.server.foyer.register({ agents: { Own } });
  stage.script(() => 'Hello');
  const config = { agents: { own: { description: 'Own', class: 'Own' } } };
  const chat = await stage.chat(config, { user: { id: 'lee', name: 'Lee Wombat' } });
  expect(await promptsOf(chat, await say(chat, 'Hi'))).toEqual([
    { system: 'Serve Lee Wombat', messages: [{ role: 'user', text: 'first' }], tools: [] },
    undefined,
  ]);
  await tenant().users.erase('lee');
  expect(await timesStored('Wombat')).toBe(0);
});

it("shows a failed call's prompt, without a rule's facts", async () => {
  stage.tool('account', { risk: 'read', run: () => ({ isGood: false, secret: 'pangolin'.repeat(10) }) });
  const facts = { account: { tool: 'account', arguments: { amount: '1' } } };
  stage.script((request) =>
    resultsIn(request).length > 0 ? Promise.reject(new Error('down')) : calls(['refund', { amount: 1 }]),
  );
  const chat = await stage.chat({
    agents: { shop: { description: 'Shop', tools: [stage.tool('refund')] } },
    rules: [{ name: 'good', tools: ['refund'], facts, require: 'account.isGood', message: 'Not today.' }],
  });
  const failed = (await stepsOf(chat, await say(chat, 'Refund'))).at(-1);
  expect(failed.status).toBe('failed');
  expect(failed.prompt).toEqual(asSent(stage.requests.at(-1)));
  expect(JSON.stringify(failed.prompt)).toMatch(/^(?!.*pangolin).*Not today/);
});

it('keeps the prompts of a reply that is tried again, and of the turn after it', async () => {
  stage.script(() => Promise.reject(new Error('down')));
  const chat = await stage.chat([]);
  const { id } = await say(chat, 'First');
  await archived();
  stage.script(() => 'Up');
  await chat.retry(id);
  await chat.idle();
  const next = await say(chat, 'Second');
  expect([...(await promptsOf(chat, { id })), ...(await promptsOf(chat, next))]).toEqual(
    stage.requests.slice(1).map(asSent),
  );
});

it('shows the request that was cut to fit the model, and not the one that it refused', async () => {
  const model = await startOpenAi(() => 'Fine.');
  onTestFinished(() => model.close());
  const chat = await stage.chat({
    agents: { shop: { description: 'Shop' } },
    defaults: { llm: { model: 'local/small' } },
    providers: { local: { base_url: model.provider.baseUrl, api_key: model.provider.apiKey } },
  });
  await say(chat, `Long ago ${'word '.repeat(300)}`);
  model.queue({ status: 400, message: 'The prompt is too long' });
  const [prompt] = await promptsOf(chat, await say(chat, 'And now?'));
  expect(prompt.messages[0].text).toContain('Earlier messages are left out');
  expect(JSON.stringify(prompt)).not.toContain('Long ago');
});

it('shows what was sent in any conversation', async () => {
  const bits = fc.constantFrom('refunds ', '"', '\\', '\n', '</notes>', '🙂', '\ud83d', POLICY, 'long '.repeat(3000));
  const text = fc.array(bits, { maxLength: 3 }).map((chosen) => `a ${chosen.join('')}`);
  const turn = fc.record({
    said: text.map((whole) => whole.slice(0, 300)),
    agents: fc.subarray(['orders', 'other'], { minLength: 1 }),
    tools: fc.subarray(['find', 'refund']),
    result: fc.oneof(text, fc.record({ note: text })),
    reply: text,
    accepts: fc.boolean(),
    failsAt: fc.nat(8),
  });
  const property = fc.asyncProperty(fc.array(turn, { minLength: 2, maxLength: 4 }), async (turns) => {
    const chat = await stage.chat({ ...SHOP, supervisor: { history_summary_enabled: false } });
    await tenant().knowledge.put('help', { id: 'refunds', title: 'Refunds', text: POLICY });
    const answered = [];
    for (const { said, agents, tools, result, reply, accepts, failsAt } of turns) {
      stage.tool('find', { risk: 'read', run: () => result });
      let asked = 0;
      stage.script((request) => {
        if (asked++ === failsAt) throw new Error('down');
        answered.push(asSent(request));
        if (request.purpose.kind === 'route') return route(...agents);
        const mayCall = request.purpose.agent === 'orders' && tools.length > 0 && resultsIn(request).length === 0;
        return mayCall ? calls(...tools.map((name) => [name, { amount: answered.length }])) : reply;
      });
      const { id } = await say(chat, said);
      for (;;) {
        const { status, parts } = chat.messages.at(-1);
        if (status === 'waiting') await answer(chat, accepts);
        else if (parts.some(({ retry }) => retry)) await chat.retry(id).then(() => chat.idle());
        else break;
      }
    }
    const replies = chat.messages.filter(({ role }) => role === 'assistant');
    const shown = (await Promise.all(replies.map((reply) => promptsOf(chat, reply)))).flat();
    expect(stage.requests.map(asSent)).toEqual(expect.arrayContaining(shown));
    expect(shown).toEqual(expect.arrayContaining(answered));
  });
  stage.tool('find', { risk: 'read' });
  stage.tool('refund');
  await fc.assert(property, { seed: 17, numRuns: 3, endOnFailure: true });
});

it('loses nothing when it cuts a message up', () => {
  const text = fc
    .array(fc.constantFrom('\n', '\\n', '"', 'ab', 'a'.repeat(61), '\ud83d', '🙂'))
    .map((bits) => bits.join(''));
  const property = fc.property(text, fc.array(text.filter(Boolean)), (said, journaled) => {
    const json = JSON.stringify({ role: 'user', text: `<notes>${said}` });
    const known = new Set(journaled.map((each) => JSON.stringify(each).slice(1, -1)));
    expect(cutUp(json, known).join('')).toBe(json);
  });
  fc.assert(property, { seed: 17 });
});
