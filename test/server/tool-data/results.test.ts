import fc from 'fast-check';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { abridge, lengthOf, WHOLE_CHARS } from '../../../server/tools/contracts/abridge.js';
import { outcomeOfResult } from '../../../server/tools/mcp/result.js';
import { textOf } from '../../../shared/messages.js';
import { partsOf, pendingCard, say, startFoyer } from '../../support/foyer.js';
import { callingModel } from '../../support/peers/calling-model.js';
import { startScriptedMcp, tool } from '../../support/peers/scripted-mcp.js';
import { LOOK, PROTOCOLS, startPartner } from './partner.js';

let app, partner;
beforeAll(async () => {
  [app, partner] = await Promise.all([startFoyer({ providers: { scripted: callingModel() } }), startPartner()]);
});
afterAll(() => Promise.all([app.close(), partner.close()]));

const NAME = '{"name":"Zoë Müller 東京"';
const orders = Array.from({ length: 3000 }, (_, id) => ({ id, note: 'x'.repeat(40) }));
const LARGE = { log: Object.fromEntries(orders.map((order) => [`entry-${order.id}`, order])), orders };
const TABLE = { kind: 'table', path: 'orders', fields: ['id'] };

const KEY = 'k3y/with+signs=and&more';
const headers = {
  'X-Api-Version': '2024-06-20',
  'X-Environment': 'production',
  'X-Account': '123456',
  'X-Signing-Secret': 'hunter2',
};
const WITH_SECRETS = { auth: { type: 'api_key', name: 'X-Door' }, credentials: { api_key: KEY, headers } };
const ORDER = { delivery: '2024-06-20', line: 'In production', id: 'A-9912345678', account: '123456' };

function expectDrawn(reply) {
  const { rows, more } = partsOf(reply, 'result')[0].view;
  expect([rows.flat().map(({ value }) => value), more]).toEqual([orders.slice(0, 20).map(({ id }) => id), 2980]);
  expect(textOf(reply)).toContain(JSON.stringify(LARGE).slice(0, 23_900));
  expect(textOf(reply)).toContain('Truncated');
}

describe.each(PROTOCOLS)('over %s', (protocol) => {
  let tenant, chat;
  beforeAll(async () => {
    tenant = await partner.tenant(app, protocol, { hints: TABLE });
  });
  beforeEach(async () => {
    chat = await partner.visit(app, tenant);
  });

  it('JSON is UTF-8, whatever its label, and with a bad byte', async () => {
    partner.answer = () => Buffer.concat([Buffer.from(`${NAME},"note":"caf`), Buffer.from([0xe9]), Buffer.from('"}')]);
    for (const charset of ['utf8mb4', 'iso-8859-1']) {
      partner.type = `application/json; charset=${charset}`;
      expect(textOf(await say(chat, LOOK))).toContain(`${NAME},"note":"caf\ufffd"}`);
    }
  });

  it('a large result gives the model its start, and the card its rows and count', async () => {
    partner.answer = () => JSON.stringify(LARGE);
    expectDrawn(await say(chat, LOOK));
  });

  it('a call is done however deeply its result nests', async () => {
    // One is read in this process, and the other is too long for that.
    for (const depth of [20_000, 100_000]) {
      partner.answer = () => `{"deep":${'['.repeat(depth)}${']'.repeat(depth)},"total":7}`;
      expect(textOf(await say(chat, LOOK))).toMatch(/^done: .*nested too deeply.*"total":7/);
    }
  });
});

describe('secrets', () => {
  it.each(PROTOCOLS)(
    'are all that a result loses, and are in no error that is cut short, over %s',
    async (protocol) => {
      const hints = { kind: 'record', fields: [...Object.keys(ORDER), 'echo'] };
      const chat = await partner.customer(app, protocol, { ...WITH_SECRETS, hints });
      partner.answer = ({ headers: sent }) =>
        JSON.stringify({ ...ORDER, echo: `${encodeURIComponent(sent['x-door'])} ${sent['x-signing-secret']}` });
      const reply = await say(chat, LOOK);
      expect(textOf(reply)).toContain(JSON.stringify({ ...ORDER, echo: '[hidden] [hidden]' }));
      const cells = partsOf(reply, 'result')[0].view.fields.map(({ value }) => value);
      expect(cells).toEqual([...Object.values(ORDER), '[hidden] [hidden]']);

      // An HTTP error is the same whichever form a result would have had.
      if (protocol.includes('-')) return;
      partner.status = 422;
      partner.answer = () => `Refused ${`${KEY} `.repeat(200)}`;
      const said = textOf(await say(chat, LOOK));
      expect(said).toContain('Refused [hidden] [hidden]');
      expect(said).not.toContain(KEY.slice(0, 8));
    },
  );

  it('are all that a confirm card loses', async () => {
    const chat = await partner.customer(app, 'mcp', { ...WITH_SECRETS, act: { preview_tool: 'look' } });
    partner.answer = () => JSON.stringify({ rows: [{ label: 'Arrives', value: `2024-06-20, by ${KEY}` }] });
    await say(chat, '["act",{}]');
    expect(pendingCard(chat).rows).toEqual([{ label: 'Arrives', value: '2024-06-20, by [hidden]' }]);
  });
});

it('draws a large result of an in-process tool in the same way', async () => {
  app.foyer.register({
    tools: [{ name: 'look', description: 'Look', risk: 'read', output_hints: TABLE, run: () => LARGE }],
  });
  const agents = { shop: { description: 'Shop', tools: ['look'] } };
  expectDrawn(
    await say(await app.chat(await app.tenant({ defaults: { llm: { model: 'scripted/any' } }, agents })), LOOK),
  );
});

it('reads JSON as UTF-8 when it is sent as text, and other text by its label', async () => {
  const chat = await partner.customer(app, 'openapi');
  partner.type = 'text/plain; charset=iso-8859-1';
  partner.answer = () => `\ufeff${NAME}}`;
  expect(textOf(await say(chat, LOOK))).toBe(`done: ${NAME}}`);
  partner.answer = () => Buffer.from('[note] café', 'latin1');
  expect(textOf(await say(chat, LOOK))).toBe('done: [note] café');
});

it("keeps a value whole inside a card's link", async () => {
  const hints = { kind: 'link', url: 'https://shop.example/{path}?q={name}&page=1' };
  const chat = await partner.customer(app, 'mcp', { hints });
  partner.answer = () => '{"path":"a/b c","name":"Salt & pepper #2"}';
  const [{ view }] = partsOf(await say(chat, LOOK), 'result');
  expect(view.url).toBe('https://shop.example/a/b%20c?q=Salt%20%26%20pepper%20%232&page=1');
});

it.each([
  ['The parcel is late.', { id: 7, text: 'The parcel is late.' }],
  ['{"id":7}', { id: 7 }],
  ['7', { id: 7 }],
])("keeps an MCP result's text beside its structured content only if it says more: %s", (text, result) => {
  expect(outcomeOfResult({ content: [{ type: 'text', text }], structuredContent: { id: 7 } }).result).toEqual(result);
});

describe('a long list of MCP tools', () => {
  async function submitted(tools, stateless = false) {
    const server = await startScriptedMcp({ stateless, 'tools/list': () => ({ tools }) });
    const { contracts } = app.foyer.tenant(await app.tenant());
    return contracts.submit({ protocol: 'mcp_remote', url: server.url }).finally(server.close);
  }

  it.each([false, true])('is read whole, but for a tool that is too large (stateless: %s)', async (stateless) => {
    const tools = Array.from({ length: 40 }, (_, index) => tool(`act_${index}`, { description: 'é'.repeat(2000) }));
    const { contract, findings } = await submitted(
      [...tools, tool('big', { description: 'a'.repeat(300_000) })],
      stateless,
    );
    expect(contract.tools).toMatchObject(tools.map(({ name, description }) => ({ name, description })));
    expect(findings).toContainEqual(expect.objectContaining({ code: 'unusable_tool', tool: 'big' }));
  });

  it('is refused past its limit, with the cause', async () => {
    await expect(submitted(Array(400_001).fill(0))).rejects.toThrow('more than 400,000 values');
  });
});

describe('abridging', () => {
  it('changes no small value, and keeps the start and the length of any other', () => {
    fc.assert(
      fc.property(fc.jsonValue(), fc.integer({ min: 1, max: 4000 }), (item, count) => {
        const json = JSON.stringify(Array(count).fill(item));
        const kept = abridge(abridge(JSON.parse(json)));
        expect(JSON.stringify(kept).slice(0, WHOLE_CHARS)).toBe(json.slice(0, WHOLE_CHARS));
        expect(lengthOf(kept)).toBe(count);
      }),
      { seed: 13, numRuns: 40 },
    );
  });
});
