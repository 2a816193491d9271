import { MongoClient } from 'mongodb';
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { textOf } from '../../../shared/messages.js';
import { answer, partsOf, pendingCard, say } from '../../support/foyer.js';
import { testModel } from '../../support/local-model.js';
import { calls, gate, resultsIn, route, type Stage, startStage } from '../../support/stage.js';

let stage: Stage;
let mongo: MongoClient;
const patiently = { timeout: 30_000, interval: 300 };
const none = { type: 'object', properties: {} };
const keyless = { llm: { model: 'offline/keywords' } };

beforeAll(async () => {
  stage = await startStage({ localModel: await testModel() });
  mongo = new MongoClient(stage.server.options.mongoUri);
}, 600_000);
afterAll(() => Promise.all([stage.server.close(), mongo.close()]));

// A chat that is left open connects again at every restart.
const chats = [];
afterEach(() => {
  for (const chat of chats.splice(0)) chat.close();
});
async function visitorOf(tenant: string, options = {}) {
  const chat = await stage.server.chat(tenant, options);
  chats.push(chat);
  return chat;
}

describe('with no key', () => {
  let tenant: string;
  const ask = async (text: string) => {
    const chat = await visitorOf(tenant);
    stage.ran.length = 0;
    const reply = await say(chat, text);
    const [buttons] = partsOf(reply, 'actions');
    const press = async (label: string) => {
      const index = buttons.actions.findIndex((action) => action.label === label);
      await chat.act(reply.id, buttons.id, index);
      await chat.idle();
    };
    const labels = buttons?.actions.map(({ label }) => label).sort();
    return { chat, text: textOf(reply), labels, press, ran: stage.ran.map(({ tool }) => tool) };
  };

  beforeAll(async () => {
    const read = (name, description, more = {}) =>
      stage.tool(name, { description, risk: 'read', input_schema: none, ...more });
    const query = { type: 'object', properties: { query: { type: 'string' } }, required: ['query'] };
    const end = { description: 'End the membership for good', intents: ['I want to quit the gym'], input_schema: none };
    const agents = {
      classes: { description: 'Classes', tools: [read('timetable', 'The times of yoga and spinning classes')] },
      shop: {
        description: 'The shop',
        tools: [read('search_shop', 'Search mugs and towels', { input_schema: query })],
      },
      pool: { description: 'Opening hours of the pool', tools: [read('pool_hours', 'Opening hours of the pool')] },
      sauna: { description: 'Opening hours of the sauna', tools: [read('sauna_hours', 'Opening hours of the sauna')] },
      members: { description: 'Memberships', tools: [stage.tool('end_membership', { ...end, confirmation: 'none' })] },
    };
    tenant = await stage.tenant({ defaults: keyless, agents });
    await vi.waitFor(async () => expect((await ask('When is pilates?')).ran).toEqual(['timetable']), patiently);
  }, 60_000);

  it('understands a paraphrase and a typo, and says when a message is none of its business', async () => {
    expect((await ask('Until when can I go swimming?')).ran).toEqual(['pool_hours']);
    expect((await ask('is there spinnnig')).ran).toEqual(['timetable']);
    expect(await ask('Who painted the Mona Lisa?')).toMatchObject({ ran: [], text: expect.stringMatching(/^Sorry/) });
  });

  it('offers two close readings as buttons, and follows the one that is pressed', async () => {
    const { labels, ran, press } = await ask('What are the opening hours?');
    expect({ labels, ran }).toEqual({ labels: ['Pool', 'Sauna'], ran: [] });
    await press('Sauna');
    expect(stage.ran).toMatchObject([{ tool: 'sauna_hours' }]);
  });

  it('makes no change on meaning alone, until its button is pressed', async () => {
    const { labels, ran, press } = await ask('I am done with working out here');
    expect({ labels, ran }).toEqual({ labels: ['End membership'], ran: [] });
    await press('End membership');
    expect(stage.ran).toMatchObject([{ tool: 'end_membership' }]);
  });

  it('does not offer to sell what arrived broken, and finds the page that no description names', async () => {
    expect((await ask('Do you sell mugs?')).ran).toEqual(['search_shop']);
    expect(await ask('My mug showed up cracked')).toMatchObject({ ran: [], labels: undefined });
    expect((await ask('I hate the mugs and towels I bought')).ran).toEqual([]);
    const site = stage.server.foyer.tenant(tenant);
    await site.knowledge.put('help', { id: 'a', text: 'If a mug or another item arrives broken, we replace it.' });
    const agents = {
      shop: { description: 'The shop', tools: ['search_shop'] },
      faq: { description: 'Questions', rag: { namespace: 'help' } },
    };
    await stage.server.foyer.tenants.put(tenant, { defaults: keyless, agents });
    await vi.waitFor(async () => expect((await ask('My mug showed up cracked')).text).toMatch(/we replace/), patiently);
  });
});

describe('with no key, and staff to ask', () => {
  let tenant: string;
  const ask = async (text: string) => {
    const chat = await visitorOf(tenant);
    stage.ran.length = 0;
    const reply = await say(chat, text);
    const [buttons] = partsOf(reply, 'actions');
    const pressLast = async () => {
      await chat.act(reply.id, buttons.id, buttons.actions.length - 1);
      await chat.idle();
    };
    return { chat, labels: buttons?.actions.map(({ label }) => label), pressLast, ran: [...stage.ran] };
  };

  beforeAll(async () => {
    const tool = (name, description, risk, intents = []) =>
      stage.tool(name, { description, risk, intents, input_schema: none });
    const tools = [
      tool('list_orders', 'List the orders of the customer', 'read'),
      tool('refund_order', 'Refund an order', 'side_effect', ['I want my money back']),
      tool('delete_history', 'Delete the record of every order', 'side_effect', ['forget what I bought']),
    ];
    const agents = {
      orders: { description: 'Orders and refunds', tools },
      billing: { description: 'Invoices, payments and insurance claims.' },
      faq: { description: 'Questions', rag: { namespace: 'help' } },
    };
    tenant = await stage.tenant({ defaults: keyless, agents, handoff: { enabled: true } });
    await stage.server.foyer.tenant(tenant).knowledge.put('help', { id: 'a', text: 'We ship to Canada.' });
  });

  it('offers a change that is wished for in other words', async () => {
    const offered = async () => (await ask('I’d like to be reimbursed for my order')).labels;
    await vi.waitFor(async () => expect(await offered()).toContain('Refund order'), patiently);
  }, 60_000);

  it.each(['Are you hiring?', 'Who painted the Mona Lisa?', 'purple elephants dance', 'I forgot my password'])(
    'offers a person for "%s", and no change, and the button reaches one',
    async (text) => {
      const { chat, labels, pressLast } = await ask(text);
      expect(labels).toEqual(['Ask for a person']);
      await pressLast();
      expect(chat.handoff.status).toBe('requested');
    },
  );

  it('takes "can I talk to…" as the request that it is', async () => {
    expect((await ask('Can I talk to a human?')).chat.handoff.status).toBe('requested');
  });

  it('does not answer a question with a look-up that shares one word with it', async () => {
    expect(await ask('Can I get a discount on my order?')).toMatchObject({ ran: [] });
    expect(await ask('Can I see my orders?')).toMatchObject({ ran: [{ tool: 'list_orders' }] });
  });
});

it('shortlists by meaning among many tools, and keeps the list across a card', async () => {
  const filler = Array.from({ length: 30 }, (_, n) => stage.tool(`report_${n}`, { description: `Sales report ${n}` }));
  const tenant = await stage.tenant([
    ...filler,
    stage.tool('forecast', { description: 'Weather', input_schema: none }),
  ]);
  const offered = () => stage.requests.at(-1).tools.map(({ name }) => name);
  stage.script((request) => (resultsIn(request).length > 0 ? 'Done.' : calls(['forecast'])));
  const chat = await vi.waitFor(async () => {
    const fresh = await visitorOf(tenant);
    await say(fresh, 'Will I need an umbrella?');
    expect(offered()[0]).toBe('forecast');
    return fresh;
  }, patiently);
  const before = offered();
  expect(pendingCard(chat).tool).toBe('forecast');
  await answer(chat);
  expect(offered()).toEqual(before);
});

describe('the guess', () => {
  const agents = { north: { description: 'The northern desk' }, south: { description: 'The southern desk' } };
  const config = { agents, supervisor: { speculation: true } };
  const stored = (tenant: string) => mongo.db().collection('routing_lessons').countDocuments({ tenant });
  const untilStored = (tenant, count) => vi.waitFor(async () => expect(await stored(tenant)).toBe(count), patiently);

  /** Routing answers only once an agent's call has begun, and this resolves to that agent. */
  async function guessed(tenant: string, text: string) {
    const early = gate<string>();
    stage.script(({ purpose }) => {
      if (purpose.kind === 'route') return new Promise(() => {});
      early.open(purpose.agent);
      return 'Hello.';
    });
    const chat = await visitorOf(tenant);
    await chat.send(text);
    const agent = await early;
    await chat.stop();
    return agent;
  }

  async function teach(tenant: string, texts: string[], user = { id: 'kim' }) {
    stage.script(({ purpose }) => (purpose.kind === 'route' ? route('south') : 'Hello.'));
    const chat = await visitorOf(tenant, { user });
    for (const text of texts) await say(chat, text);
    return chat;
  }

  const PARKING = 'Where can I park my car near the northern gate?';

  it('learns what routing decides, for that tenant and that config alone, and still knows after a restart', async () => {
    const [tenant, other] = [await stage.tenant(config), await stage.tenant(config)];
    expect(await guessed(tenant, PARKING)).toBe('north');
    await teach(tenant, [PARKING]);
    await untilStored(tenant, 1);
    expect([await guessed(tenant, PARKING), await guessed(other, PARKING)]).toEqual(['south', 'north']);
    await stage.server.restart();
    await vi.waitFor(async () => expect(await guessed(tenant, PARKING)).toBe('south'), patiently);
    const moved = { ...agents, south: { description: 'The southern desk, for bicycles' } };
    await stage.server.foyer.tenants.put(tenant, {
      ...config,
      agents: moved,
      defaults: { llm: { model: 'scripted/main' } },
    });
    expect(await guessed(tenant, PARKING)).toBe('north');
  }, 90_000);

  it('takes three lessons at most from a conversation, and forgets them with its user', async () => {
    const tenant = await stage.tenant(config);
    await teach(tenant, [PARKING, 'Are dogs welcome?', 'Lost umbrella', 'Vegan lunch options', 'Wheelchair access']);
    await untilStored(tenant, 3);
    await teach(tenant, ['Student discounts'], { id: 'lee' });
    await untilStored(tenant, 4);
    await stage.server.foyer.tenant(tenant).users.erase('kim');
    expect([await stored(tenant), await guessed(tenant, PARKING)]).toEqual([1, 'north']);
    await stage.server.foyer.tenants.delete(tenant);
    expect(await stored(tenant)).toBe(0);
  });
});
