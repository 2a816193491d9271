import { Agent, GenericAgent, ToolError } from 'foyer-chat';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { scrubber } from '../../../server/platform/text/scrubber.js';
import { textOf } from '../../../shared/messages.js';
import { answer, partsOf, pendingCard, say, until } from '../../support/foyer.js';
import { startMcpShop } from '../../support/mcp-shop.js';
import { calls, callThenReport, gate, resultsIn, route, type Stage, startStage, textIn } from '../../support/stage.js';

let stage: Stage;
beforeAll(async () => {
  stage = await startStage();
});
afterAll(() => stage.server.close());

function chatWith(Custom, agent = {}) {
  stage.server.foyer.register({ agents: { Custom } });
  return stage.chat({ agents: { shop: { description: 'Shop', class: 'Custom', ...agent } } });
}
const running = (run) =>
  class extends Agent {
    run = run;
  };
const two = (tools = []) => ({ agents: { a: { description: 'A', tools }, b: { description: 'B' } } });
async function retried(chat) {
  await chat.retry();
  await chat.idle();
  return textOf(chat.messages.at(-1));
}

it('fills in an agent that calls super() with nothing, and keeps its own fields and getters', async () => {
  class Custom extends GenericAgent {
    description = 'Mine';
    // biome-ignore lint/complexity/noUselessConstructor: it drops the options, which is the case under test
    constructor() {
      super();
    }
    get ragNamespace() {
      return 'own';
    }
    async run(turn) {
      return [this.name, this.description, this.ragNamespace, await super.run(turn)].join();
    }
  }
  stage.script(() => 'streamed');
  expect(textOf(await say(await chatWith(Custom), 'hi'))).toBe('shop,Mine,own,streamed');
});

it('redoes an empty answer at a retry', async () => {
  stage.script(() => '');
  const chat = await stage.chat([]);
  await say(chat, 'hi');
  stage.script(() => 'hello');
  expect(await retried(chat)).toBe('hello');
});

it('redoes the agents in a sequence that saw an earlier one fail', async () => {
  let isDown = true;
  stage.script((request) => {
    const { kind, agent, outputs } = request.purpose;
    if (kind === 'route') return { json: { ...route('a', 'b').json, mode: 'sequential' } };
    if (kind !== 'agent') return outputs.map(({ text }) => text).join();
    if (agent === 'a') return isDown ? Promise.reject(new Error('down')) : 'found';
    return textIn(request).includes('found') ? 'saw it' : 'saw nothing';
  });
  const chat = await stage.chat(two());
  await say(chat, 'go');
  isDown = false;
  expect(await retried(chat)).toBe('found,saw it');
});

it('offers no retry of a failure that a card followed', async () => {
  const look = stage.tool('look', { risk: 'read', run: () => Promise.reject(new Error('down')) });
  stage.script(callThenReport([look, { amount: 1 }], [stage.tool('pay'), { amount: 1 }]));
  const chat = await stage.chat([look, 'pay']);
  await say(chat, 'go');
  expect(partsOf(await answer(chat), 'error')).toMatchObject([{ code: 'tool_failed', retry: false }]);
});

it('offers no retry once its card has been dismissed', async () => {
  const look = stage.tool('look', { risk: 'read', run: () => Promise.reject(new Error('down')) });
  stage.script(callThenReport([look, { amount: 1 }], [stage.tool('pay'), { amount: 1 }]));
  const chat = await stage.chat([look, 'pay']);
  const { id } = await say(chat, 'go');
  await chat.stop();
  await until(chat, () => chat.messages[1].status === 'stopped');
  expect(partsOf(chat, 'error')).toMatchObject([{ code: 'tool_failed', retry: false }]);
  await expect(chat.retry(id)).rejects.toMatchObject({ code: 'conflict' });
});

it("withdraws a second turn's card for an action whose outcome has become unknown", async () => {
  const bothSent = gate();
  const script = callThenReport(['pay', { amount: 1 }]);
  stage.script((...asked) => bothSent.then(() => script(...asked)));
  const chat = await stage.chat([stage.tool('pay', { run: () => Promise.reject(new Error('cut')) })]);
  await chat.send('pay');
  await chat.send('pay');
  bothSent.open();
  await until(chat, () => partsOf(chat, 'card').length === 2);
  await chat.idle();
  await answer(chat);
  const [first, second] = partsOf(chat, 'card');
  expect([first.status, second.status]).toEqual(['accepted', 'superseded']);
  await say(chat, 'pay');
  expect([pendingCard(chat).mayHaveRun, stage.ran.length]).toEqual([true, 1]);
});

it('tells the next agent what a failed one had already done', async () => {
  stage.script((request) => {
    if (request.purpose.kind === 'route') return { json: { ...route('a', 'b').json, mode: 'sequential' } };
    if (request.purpose.agent !== 'a') return 'ok';
    return resultsIn(request).length > 0 ? Promise.reject(new Error('down')) : calls(['tip', { amount: 7 }]);
  });
  await say(await stage.chat(two([stage.tool('tip', { confirmation: 'none' })])), 'go');
  expect(textIn(stage.requests.at(-1))).toContain('tip {"amount":7}\n=> {"ok":true}');
});

it('reports a side effect that a replay never comes to', async () => {
  let runs = 0;
  const tools = [
    stage.tool('tip', { confirmation: 'none', run: () => Promise.reject(new Error('cut')) }),
    stage.tool('pay'),
  ];
  const run = async (turn) => {
    if (runs++ === 0) for (const tool of tools) await turn.callTool(tool, { amount: 1 });
    return 'changed my mind';
  };
  const chat = await chatWith(running(run), { tools });
  await say(chat, 'go');
  expect(partsOf(await answer(chat), 'error')).toMatchObject([{ code: 'outcome_unknown', subject: 'Tip' }]);
});

it('raises no further card for a contract that has been revoked', async ({ onTestFinished }) => {
  const mcp = await startMcpShop();
  onTestFinished(mcp.close);
  const tenant = await stage.tenant({});
  const { contracts } = stage.server.foyer.tenant(tenant);
  const draft = await contracts.submit({ protocol: 'mcp_remote', agent_id: 'shop', url: mcp.url });
  await contracts.approve(draft.id, { install: 'automatic' });
  stage.script(callThenReport(['book', { item: 'a' }], ['book', { item: 'b' }]));
  const chat = await stage.server.chat(tenant);
  await say(chat, 'book');
  await contracts.revoke(draft.id);
  expect([textOf(await answer(chat)), partsOf(chat, 'card').length, mcp.received]).toEqual(['refused,refused', 1, []]);
});

it("keeps a skill's own arguments off the form", async () => {
  const properties = { amount: { type: 'number' }, iban: { type: 'string' } };
  const tool = stage.tool('send', { input_schema: { type: 'object', properties, required: ['amount', 'iban'] } });
  stage.script(({ purpose }) => (purpose.kind === 'plan' ? 'no idea' : calls(['skill_go'])));
  const chat = await chatWith(GenericAgent, { skills: { go: { steps: [{ tool, arguments: { amount: 5 } }] } } });
  await say(chat, 'go');
  await answer(chat, true, { amount: 9999, iban: 'X' });
  expect(pendingCard(chat).arguments).toEqual({ amount: 5, iban: 'X' });
});

it.each([
  '<think>Maybe {"mode":"direct","reply":"hello there, this one is wrong"}</think>{"agents":["A"]}',
  'For {order}: {"mode":"parallel","agents":[{"name":"a","task":"x"},{"name":"a","task":"x"}]} {done}',
])('reads the routing answer %s', async (decision) => {
  stage.script(({ purpose }) => (purpose.kind === 'route' ? decision : `from ${purpose.agent}`));
  expect([textOf(await say(await stage.chat(two()), 'go')), stage.requests.length]).toEqual(['from a', 2]);
});

it('keeps what it can of an odd result, and takes a subclass of ToolError as a refusal', async () => {
  class SoldOut extends ToolError {
    name = 'SoldOut';
  }
  const odd = { ids: new Set([1]), prices: new Map([['a', 2n]]) };
  const tools = [
    stage.tool('odd', { risk: 'read', run: () => Object.assign(odd, { self: odd }) }),
    stage.tool('buy', { confirmation: 'none', run: () => Promise.reject(new SoldOut('Sold out')) }),
  ];
  stage.script(callThenReport(['odd', { amount: 1 }], ['buy', { amount: 1 }]));
  expect(textOf(await say(await stage.chat(tools), 'go'))).toBe('done,refused');
  expect(resultsIn(stage.requests[1])[0].content).toBe('{"ids":[1],"prices":{"a":"2"},"self":"[circular]"}');
});

it("keeps what stands beside a preview's rows off the card", async () => {
  const rows = [{ label: 'Total', value: '$1' }];
  stage.script(callThenReport([stage.tool('pay', { preview: () => ({ rows, margin: 0.4 }) }), { amount: 1 }]));
  const chat = await stage.chat(['pay']);
  await say(chat, 'pay');
  expect(pendingCard(chat).rows).toEqual(rows);
});

it('removes an echoed credential from keys too', () => {
  expect(scrubber(['secret-token'])({ 'secret-token': 1 })).toEqual({ '[hidden]': 1 });
});

it("gives a local tool its schema's defaults, and shows them on the card", async () => {
  const input_schema = {
    type: 'object',
    properties: { amount: { type: 'number', default: 1 }, currency: { type: 'string', default: 'EUR' } },
  };
  stage.script(callThenReport(['pay', { amount: 5 }]));
  const chat = await stage.chat([stage.tool('pay', { input_schema })]);
  await say(chat, 'pay');
  expect(pendingCard(chat).arguments).toEqual({ amount: 5, currency: 'EUR' });
  await answer(chat);
  expect(stage.ran[0].args).toEqual({ amount: 5, currency: 'EUR' });
});
