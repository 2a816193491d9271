import { Agent } from 'foyer-chat';
import { MongoClient } from 'mongodb';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { textOf } from '../../../shared/messages.js';
import { answer, partsOf, say } from '../../support/foyer.js';
import { startMcpShop } from '../../support/mcp-shop.js';
import { serve } from '../../support/peers/serve.js';
import { calls, callThenReport, resultsIn, route, type Stage, startStage } from '../../support/stage.js';
import { PROTOCOLS, startPartner } from '../tool-data/partner.js';
import { ask, KIM, OWN_ORDERS, object, openShop, sent } from './shop.js';

let stage: Stage;
let mcp, partner;
beforeAll(async () => {
  [stage, mcp, partner] = await Promise.all([startStage(), startMcpShop(), startPartner()]);
});
afterAll(() => Promise.all([stage.server.close(), mcp.close(), partner.close()]));

const lone = (agent) => ({ agents: { shop: { description: 'Shop', ...agent } } });
const reasons = (chat) => partsOf(chat, 'error').map(({ reason }) => reason);
const patch = (changes) => stage.server.foyer.tenants.patch(stage.lastTenant, changes);

describe.each([
  ['A', { sent: [{ order_id: 'A' }], reasons: [] }],
  ['B', { sent: [], reasons: [OWN_ORDERS.message] }],
])('a refund of order %s gets the same verdict from', (order_id, expected) => {
  const refund = ['refund', { order_id }];
  async function run(config, script, then = async (_chat, _reply) => {}) {
    openShop(stage, { confirmation: 'none' });
    stage.script(script);
    const chat = await stage.chat({ ...config, rules: [{ ...OWN_ORDERS, tools: ['refund'] }] }, { user: KIM });
    onTestFinished(() => chat.close());
    await then(chat, await say(chat, 'refund'));
    return { sent: sent(stage), reasons: reasons(chat) };
  }

  it("the model's loop, through call_tool", async () => {
    const others = Array.from({ length: 30 }, (_, index) => stage.tool(`other_${index}`, { risk: 'read' }));
    const script = callThenReport(['call_tool', { name: 'refund', arguments: { order_id } }]);
    expect(await run(lone({ tools: [...others, 'refund'] }), script)).toEqual(expected);
  });

  it('a skill', async () => {
    const skills = { go: { steps: [{ tool: 'refund', arguments: { order_id } }] } };
    expect(await run(lone({ skills }), callThenReport(['skill_go']))).toEqual(expected);
  });

  it('an agent that a skill hands a step to', async () => {
    const agents = {
      front: { description: 'Front', skills: { go: { steps: [{ agent: 'back' }] } } },
      back: { description: 'Back', tools: ['refund'] },
    };
    const script = (request, stream) =>
      request.purpose.kind === 'route'
        ? route('front')
        : callThenReport(request.tools[0].name === 'refund' ? refund : ['skill_go'])(request, stream);
    expect(await run({ agents }, script)).toEqual(expected);
  });

  it('a mini-agent', async () => {
    const tasks = [
      { instruction: 'refund', tools: ['refund'] },
      { instruction: 'greet', tools: ['get_order'] },
    ];
    const script = (request, stream) => {
      if (request.purpose.kind === 'decompose') return { json: { tasks } };
      return request.tools?.[0]?.name === 'refund' ? callThenReport(refund)(request, stream) : 'Hello';
    };
    const config = lone({ tools: ['refund', 'get_order'], mini_agent: { enabled: true } });
    expect(await run(config, script)).toEqual(expected);
    expect(stage.requests.map(({ purpose }) => purpose.kind)).toContain('synthesis');
  });

  it('a custom agent', async () => {
    class Custom extends Agent {
      run = async (turn) => (await turn.callTool(...refund)).outcome;
    }
    stage.server.foyer.register({ agents: { Custom } });
    expect(await run(lone({ tools: ['refund'], class: 'Custom' }), () => 'unused')).toEqual(expected);
  });

  it("a result card's button", async () => {
    const output_hints = {
      kind: 'record',
      actions: [{ label: 'Refund', tool: 'refund', arguments: { order_id: '{id}' } }],
    };
    stage.tool('find', { risk: 'read', input_schema: object({}), output_hints, run: () => ({ id: order_id }) });
    const script = (request, stream) =>
      request.purpose.kind === 'agent' ? callThenReport(['find'])(request, stream) : 'So.';
    const press = async (chat, reply) => {
      await chat.act(reply.id, partsOf(reply, 'actions')[0].id, 0);
      await chat.idle();
    };
    expect(await run(lone({ tools: ['find', 'refund'] }), script, press)).toEqual(expected);
  });

  it('a form that the customer fills in', async () => {
    const script = (request) => (resultsIn(request).length ? 'So.' : { calls: [{ name: 'refund', askUser: true }] });
    expect(await run(lone({ tools: ['refund'] }), script, (chat) => answer(chat, true, { order_id }))).toEqual(
      expected,
    );
  });
});

describe("an agent's MCP server", () => {
  const server = () => ({ name: 'store', url: mcp.url, tools: ['price', 'advise'], trust_annotations: true });

  it.each(['all', 'sequential', 'llm_decides'])(
    'keeps to the rules under the strategy "%s"',
    async (tool_call_strategy) => {
      const mcp_servers = [{ ...server(), tools: ['price'], tool_call_strategy }];
      const rules = [{ name: 'mugs', tools: ['store.*'], require: "args.item == 'mug'", message: 'Only mugs.' }];
      const items = ['mug', 'gold'];
      const skills = Object.fromEntries(
        items.map((item) => [item, { steps: [{ source: 'store', arguments: { item } }] }]),
      );
      const chat = await stage.chat({ ...lone({ mcp_servers, skills }), rules });
      onTestFinished(() => chat.close());
      for (const item of items) {
        mcp.received.length = 0;
        stage.script((request, stream) =>
          request.purpose.kind === 'plan'
            ? calls(['price', { item }])
            : callThenReport([`skill_${item}`])(request, stream),
        );
        await say(chat, 'go');
        expect([mcp.received.length, reasons(chat)]).toEqual(item === 'mug' ? [1, []] : [0, ['Only mugs.']]);
      }
    },
  );

  it('is asked for its tools by the save that adds it, so that a slip is an error', async () => {
    const rules = [{ name: 'mugs', tools: ['price'], require: "args.itme == 'mug'" }];
    const put = stage.server.foyer.tenants.put('new-server', { ...lone({ mcp_servers: [server()] }), rules });
    await expect(put).rejects.toThrow('Did you mean "item"');
  });

  it('is not asked by a check, or by a tenant that may not reach it', async () => {
    const asked = [];
    const http = await serve((request, response) => response.writeHead(404).end(asked.push(request.url) && ''));
    onTestFinished(http.close);
    const id = await stage.tenant([]);
    const config = {
      ...lone({ mcp_servers: [{ ...server(), url: http.url }] }),
      rules: [{ name: 'no', tools: ['price'], require: false }],
    };
    await stage.server.foyer.tenants.check(id, config);
    await stage.server.foyer.tenant(id).grants.set({ providers: ['scripted'] });
    expect([(await stage.server.foyer.tenants.put(id, config)).warnings.length, asked]).toEqual([1, []]);
  });

  it('can gain a tool and a rule on it in one save, and a slip then still guards it', async () => {
    const chat = await stage.chat(lone({ mcp_servers: [{ ...server(), tools: ['advise'] }] }));
    const rules = [{ name: 'never', tools: ['store.prise'], require: false }];
    const { warnings } = await patch({ ...lone({ mcp_servers: [server()] }), rules });
    expect(warnings).toMatchObject([{ message: expect.stringContaining('Did you mean "store.price"') }]);
    expect(textOf(await ask(stage, chat, ['price', { item: 'mug' }]))).toBe('refused');
  });
});

describe('a contract that is routed to directly', () => {
  const customer = async (protocol) => {
    const app = { ...stage.server, tenant: (config) => stage.tenant(config) };
    return partner.customer(app, protocol);
  };

  it.each(PROTOCOLS)('keeps to a rule whose fact comes over %s', async (protocol) => {
    const chat = await customer(protocol);
    const isPeer = protocol.startsWith('a2a');
    const facts = { found: { tool: 'look', arguments: { message: "'Is it open?'" } } };
    const require = isPeer ? 'found.data.open' : 'found.open';
    await patch({ rules: [{ name: 'open', tools: ['look'], facts, require, message: 'Closed.' }] });
    const outcomes = [];
    for (const open of [true, false]) {
      partner.answer = () => JSON.stringify({ open });
      outcomes.push(textOf(await ask(stage, chat, ['look', { message: 'Look' }])));
    }
    expect([outcomes, reasons(chat), partner.requests.length]).toEqual([['done', 'refused'], ['Closed.'], 3]);
  });

  it('refuses a call whose lookup is answered 404, and fails one whose lookup finds the service busy', async () => {
    const chat = await customer('openapi');
    await patch({ rules: [{ name: 'open', tools: ['act'], facts: { found: { tool: 'look' } }, require: true }] });
    const outcomes = [];
    for (const status of [404, 429, 503]) {
      partner.status = status;
      outcomes.push(textOf(await ask(stage, chat, ['act'])));
    }
    expect(outcomes).toEqual(['refused', 'failed', 'failed']);
    expect(partner.requests.map(({ url }) => url)).toEqual(Array(3).fill('/openapi/look'));
  });

  describe('whose tools an agent lists', () => {
    async function listed({ staysAgent = false } = {}) {
      const chat = await customer('mcp');
      const [{ agent_id }] = await stage.server.foyer.tenant(stage.lastTenant).contracts.list();
      const agents = { one: { description: 'One', tools: [`${agent_id}.look`] }, two: { description: 'Two' } };
      await patch({ agents, supervisor: { contract_agents: staysAgent ? [agent_id] : [] } });
      stage.script((request, stream) =>
        request.purpose.kind === 'route'
          ? route(agent_id, 'two')
          : request.tools?.length
            ? callThenReport(['act'])(request, stream)
            : 'So.',
      );
      await say(chat, 'act');
      return { chat, agent_id, offered: stage.requests[0].purpose.agents.map(({ name }) => name) };
    }

    it('is no agent of its own, even to a router that names it', async () => {
      const { chat, offered } = await listed();
      expect([offered, partsOf(chat, 'card')]).toEqual([['one', 'two'], []]);
    });

    it('stays one if the config asks, and finishes a turn that was routed to it before a config could ask', async () => {
      const { chat, agent_id, offered } = await listed({ staysAgent: true });
      expect([offered, partsOf(chat, 'card').length]).toEqual([['one', 'two', agent_id], 1]);
      const client = await MongoClient.connect(stage.server.options.mongoUri);
      onTestFinished(() => client.close());
      const rewrite = (collection, _id, field, find, replacement) =>
        client
          .db()
          .collection(collection)
          .updateOne({ _id }, [{ $set: { [field]: { $replaceAll: { input: `$${field}`, find, replacement } } } }]);
      const changed = [
        await rewrite('conversations', chat.conversationId, 'state', '"toolsOnly":[],', ''),
        await rewrite('tenants', stage.lastTenant, 'live.config', `"contract_agents":["${agent_id}"],`, ''),
      ];
      expect(changed.map(({ modifiedCount }) => modifiedCount)).toEqual([1, 1]);
      await stage.restart();
      await answer(chat);
      expect(partner.requests.map(({ body }) => JSON.parse(body).params.name)).toEqual(['act']);
    });
  });
});
