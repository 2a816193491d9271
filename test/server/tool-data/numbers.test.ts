import fc from 'fast-check';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { check } from '../../../server/platform/schemas/check.js';
import { parseExact, stringifyExact } from '../../../shared/long-numbers.js';
import { textOf } from '../../../shared/messages.js';
import { answer, partsOf, pendingCard, say, startFoyer } from '../../support/foyer.js';
import { callingModel } from '../../support/peers/calling-model.js';
import { startAnthropic } from '../../support/stand-ins/anthropic.js';
import { startGemini, startOllama, startOpenAi } from '../../support/stand-ins/openai.js';
import { imported } from '../openapi/fixtures.js';
import { LOOK, PROTOCOLS, startPartner } from './partner.js';

const ID = '9007199254740993';
const RATE = '0.12345678901234567891';
const integer = { type: 'integer', format: 'int64' };
const SCHEMA = {
  type: 'object',
  properties: {
    id: integer,
    code: { type: 'string' },
    rate: { type: 'number' },
    lines: { type: 'array', uniqueItems: true, items: { type: 'object', properties: { id: integer } } },
    parent: { anyOf: [integer, { type: 'string', enum: [''] }] },
    free: { type: 'object' },
  },
};
const RECORD = `{"id":${ID},"id_str":"${ID}","rate":${RATE},"code":"9007199254740995"}`;
const call = (...made) => JSON.stringify(made);

let app, partner, standIns;
beforeAll(async () => {
  const [anthropic, openai, google, ollama] = await Promise.all([
    startAnthropic(),
    startOpenAi(),
    startGemini(),
    startOllama(),
  ]);
  standIns = { anthropic, openai, google, ollama };
  const providers = Object.fromEntries(Object.entries(standIns).map(([name, { provider }]) => [name, provider]));
  [app, partner] = await Promise.all([
    startFoyer({ providers: { ...providers, scripted: callingModel() } }),
    startPartner(SCHEMA),
  ]);
  partner.answer = () => RECORD;
});
afterAll(() => Promise.all([app, partner, ...Object.values(standIns)].map((server) => server.close())));

it.each(PROTOCOLS)("shows every digit, and leaves others' noncharacters as they are, over %s", async (protocol) => {
  const chat = await partner.customer(app, protocol, { hints: { kind: 'record', fields: ['id', 'rate'] } });
  const reply = await say(chat, LOOK);
  expect(textOf(reply)).toContain(`{"id":"${ID}","id_str":"${ID}","rate":"${RATE}"`);
  expect(partsOf(reply, 'result')[0].view.fields.map(({ value }) => value)).toEqual([ID, RATE]);

  const own = [`\ufdd0${ID}`, '\ufdd0', `a\ufdd0${RATE}`];
  try {
    partner.answer = () => `{"own":${JSON.stringify(own)},"\ufdd1":1}`;
    const said = textOf(await say(chat, call('look', { message: own[0] })));
    expect(said).toContain(`{"own":${JSON.stringify(own)},"\ufdd1":1}`);
    const { url, body } = partner.requests.at(-1);
    expect(decodeURIComponent(url) + body).toContain(own[0]);

    // One number is too long to keep whole, and the other stands where words belong.
    partner.answer = () => `{"id":${ID},"huge":${'7'.repeat(40_000)}}`;
    const cut = await say(chat, LOOK);
    expect(textOf(cut)).toContain('777');
    Object.assign(partner, { status: 422, answer: () => `{"error":{"code":"refused","message":${ID}}}` });
    expect(JSON.stringify([cut, await say(chat, LOOK)])).not.toMatch(/[\ufdd0-\ufdef]/);
  } finally {
    partner.answer = () => RECORD;
  }
});

it.each(['openapi', 'mcp'])(
  "sends them over %s from a result's button and from a form, which refuses a number that was rounded on the way",
  async (protocol) => {
    const actions = [
      { label: 'Cancel', tool: 'act', arguments: { lines: [{ id: '{id}' }], free: { id: '{id}' } } },
      { label: 'Cancel another', tool: 'act', arguments: { id: 'which?' } },
    ];
    const chat = await partner.customer(app, protocol, { hints: { kind: 'record', actions } });
    const reply = await say(chat, LOOK);
    const press = (index) => chat.act(reply.id, partsOf(reply, 'actions')[0].id, index).then(() => chat.idle());
    await press(0);
    await answer(chat);
    expect(partner.requests.at(-1).body).toContain(`{"lines":[{"id":${ID}}],"free":{"id":${ID}}}`);

    await press(1);
    await expect(answer(chat, true, { id: Number(ID) })).rejects.toMatchObject({ code: 'invalid_answer' });
    await answer(chat, true, { id: '18446744073709551615' });
    await answer(chat);
    expect(partner.requests.at(-1).body).toContain('{"id":18446744073709551615}');
  },
);

it('sends them in a path and a query, and never a rounded one', async () => {
  const chat = await partner.customer(app, 'openapi');
  for (const id of [Number(ID), '12', ID]) await say(chat, call('find', { id, ids: [1, `-${ID}`] }));
  expect(partner.requests.map(({ url }) => url)).toEqual([`/openapi/find/${ID}?ids=1&ids=-${ID}`]);
});

it('gives an in-process tool and its preview a bigint, and reads one from its result', async () => {
  const given = [];
  const note = (args) => given.push(args) && { title: 'Cancel' };
  const tools = [
    { name: 'look', description: 'Look', risk: 'read', run: () => ({ id: BigInt(ID) }) },
    { name: 'act', description: 'Act', input_schema: SCHEMA, preview: note, run: note },
  ];
  app.foyer.register({ tools });
  const agents = { shop: { description: 'Shop', tools: ['look', 'act'] } };
  const chat = await app.chat(await app.tenant({ defaults: { llm: { model: 'scripted/any' } }, agents }));
  expect(textOf(await say(chat, LOOK))).toBe(`done: {"id":"${ID}"}`);
  await say(chat, call('act', { id: ID, code: ID, free: { id: ID } }));
  await answer(chat);
  expect(given).toEqual(Array(3).fill({ id: BigInt(ID), code: ID, free: { id: BigInt(ID) } }));
});

it.each([
  `{"openapi":"3.0.3","servers":[{"url":"https://a.example"}],"paths":{"/a":{"get":{"parameters":[{"name":"id","in":"query","schema":{"type":"integer","enum":[${ID}],"maximum":${ID}}}]}}}}`,
  `openapi: 3.0.3\nservers: [{ url: 'https://a.example' }]\npaths: { /a: { get: { parameters: [{ name: id, in: query, schema: { type: integer, enum: [${ID}], maximum: ${ID} } }] } } }`,
])("keeps the digits of a document's own choices (%#)", async (document) => {
  const schema = (await imported(document)).contract.tools[0].input_schema;
  expect(schema.properties.id).toEqual({ type: 'integer', enum: [ID], maximum: Number(ID) });
  expect(await check(schema, { id: ID }, {})).toEqual({ problems: [], numbers: ['/id'] });
});

it.each(['anthropic/claude-sonnet-5-6', 'openai/gpt-6-astra', 'google/gemini-3-flash', 'ollama/qwen3'])(
  'sends the digits that %s writes bare as a number, and those that it quotes as a string',
  async (model) => {
    const standIn = standIns[model.split('/')[0]];
    const written = `{"id":${ID},"free":{"bare":9007199254740997,"quoted":"9007199254740999"}}`;
    standIn.script(({ results, tools }) =>
      results.length > 0
        ? 'Done.'
        : { calls: [{ name: tools.find((name) => name.endsWith('act')), arguments: written }] },
    );
    const chat = await partner.customer(app, 'mcp', { model });
    await say(chat, 'Cancel it');
    await answer(chat);
    expect(partner.requests.map(({ body }) => body)).toEqual([expect.stringContaining(`"arguments":${written}`)]);
  },
);

it('sends the digits that a customer types to the keyword model', async () => {
  await say(await partner.customer(app, 'openapi', { model: 'offline/keywords' }), `find id ${ID}`);
  expect(partner.requests.map(({ url }) => url)).toEqual([`/openapi/find/${ID}`]);
});

it('sends digits as the schema wants them, and else as they came, after a card and a restart', async () => {
  // Neighbours that round to one number, and more of them than a list of problems holds.
  const ids = Array.from({ length: 25 }, (_, index) => BigInt(ID) + BigInt(10 + index));
  const lines = ids.map((id) => ({ id: `${id}` }));
  const free = { id: ID, id_str: ID, deep: [RATE], code: '9007199254740995' };
  const chats = [await partner.customer(app, 'openapi'), await partner.customer(app, 'mcp')];
  for (const chat of chats) {
    await say(chat, LOOK);
    await say(chat, call('act', { id: ID, code: ID, rate: RATE, lines, parent: '9007199254740997', free }));
    expect(pendingCard(chat).rows[0]).toEqual({ label: 'Id', value: ID });
  }
  await app.restart();
  for (const chat of chats) {
    partner.requests.length = 0;
    await answer(chat);
    expect(partner.requests[0].body).toContain(
      `{"id":${ID},"code":"${ID}","rate":${RATE},"lines":[${ids.map((id) => `{"id":${id}}`)}],"parent":9007199254740997,` +
        `"free":{"id":${ID},"id_str":"${ID}","deep":[${RATE}],"code":"9007199254740995"}}`,
    );
  }
});

it('reads and writes any number with its value, and any string as it is', () => {
  const digits = fc.stringMatching(/^[1-9]\d{0,24}$/);
  const number = fc.oneof(
    digits,
    fc.tuple(digits, digits).map(([whole, part]) => `-${whole}.${part}1`),
  );
  const text = fc.oneof(number, fc.constantFrom('\\', '"', `":${ID},"`, `\\",${ID}`));
  fc.assert(
    fc.property(
      fc.array(
        fc.oneof(
          number,
          text.map((value) => JSON.stringify(value)),
        ),
      ),
      (items) => {
        const json = `{"${ID}":[${items}]}`;
        expect(stringifyExact(parseExact(json))).toBe(json);
      },
    ),
    { seed: 13 },
  );
  expect(parseExact('[0.30000000000000004, 1.10000000000000000, 6.02e23, 1e400]', '')).toEqual([
    0.1 + 0.2,
    1.1,
    6.02e23,
    '1e400',
  ]);
});
