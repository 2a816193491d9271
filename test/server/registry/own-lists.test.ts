import { scriptedModel } from 'foyer-chat/testing';
import { MongoClient } from 'mongodb';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { answer, partsOf, startFoyer, until } from '../../support/foyer.js';
import { connectCard, nextCard } from '../../support/peers/customer.js';
import { startProvider } from '../../support/peers/provider.js';
import { tool } from '../../support/peers/scripted-mcp.js';

/** Makes the call that the customer spells out, and signs in first if its tool is not there. */
const model = scriptedModel(({ purpose, messages, tools }) => {
  if (messages.at(-1).role === 'tool') return `Outcome ${messages.at(-1).results[0].outcome}`;
  const [name, calendar] = purpose.query.split(' ');
  const signsIn = !tools.some((tool) => tool.name === name) && messages.every(({ role }) => role !== 'tool');
  return { calls: [signsIn ? { name: 'sign_in' } : { name, arguments: calendar ? { calendar } : {} }] };
});

let server;
beforeAll(async () => {
  server = await startFoyer({ providers: { scripted: model } });
});
afterAll(() => server.close());

const PEOPLE = ['Kimiko', 'Leandro'];
const READ = { annotations: { readOnlyHint: true } };

function toolsOf(name) {
  const calendar = { type: 'string', description: 'Which calendar', enum: [`${name}-home`] };
  return [
    tool('today', { ...READ, description: 'The date' }),
    tool('agenda', { ...READ, title: `${name}'s agenda`, description: `What ${name} has planned` }),
    tool('events', { ...READ, inputSchema: { type: 'object', properties: { calendar }, required: ['calendar'] } }),
    tool('tidy', name === 'Kimiko' ? READ : {}),
    tool(`only_${name}`, READ),
  ];
}

/** Kimiko signs in first, then Leandro. */
async function calendarSite({ agent, ...options } = {}) {
  const calendar = await startProvider({
    hidesTools: true,
    toolsFor: (n) => toolsOf(PEOPLE[n]),
    introduce: (n) => ({ instructions: `The calendars of ${PEOPLE[n]}` }),
    ...options,
  });
  onTestFinished(calendar.close);
  const mcp_servers = [{ name: 'calendar', url: calendar.url, auth: { mode: 'oauth' }, trust_annotations: true }];
  const agents = { help: { description: 'Help', mcp_servers, ...agent } };
  const tenant = await server.tenant({ defaults: { llm: { model: 'scripted/any' } }, agents });
  const { contracts } = server.foyer.tenant(tenant);
  await contracts.approve('help:calendar', { credentials: { client_id: 'shop' } });
  const [kim, lee] = await Promise.all(['u1', 'u2'].map((id) => server.chat(tenant, { user: { id } })));
  onTestFinished(() => [kim, lee].forEach((chat) => void chat.close()));
  return { tenant, calendar, contracts, kim, lee };
}

async function ask(chat, text) {
  const count = chat.messages.length;
  await chat.send(text);
  await until(chat, () => chat.messages.length === count + 2);
  return nextCard(chat);
}

async function askAndSignIn(chat, text) {
  await connectCard(chat, (await ask(chat, text)).id);
  return nextCard(chat);
}

const lastWords = (chat) => partsOf(chat, 'text').at(-1).text;
const offered = () => Object.fromEntries(model.requests.at(-1).tools.map((tool) => [tool.name, tool]));

test("a later customer works in the same turn, and nothing of the first one's list reaches them", async () => {
  const { calendar, contracts, kim, lee } = await calendarSite();
  expect(await askAndSignIn(kim, 'events Kimiko-home')).toBeUndefined();
  const from = model.requests.length;
  expect(await askAndSignIn(lee, 'agenda')).toBeUndefined();
  expect([lastWords(lee), new Set(calendar.calls).size]).toEqual(['Outcome done', 2]);

  await ask(lee, 'today');
  expect(Object.keys(offered())).toEqual(['today', 'agenda', 'events']);
  expect(offered().today.description).toBe('The date');
  expect(offered().events.input_schema.properties).toEqual({
    calendar: { type: 'string', description: 'Which calendar' },
  });
  const shown = JSON.stringify([model.requests.slice(from), lee.messages, await lee.agents()]);
  expect(shown).not.toMatch(/Kimiko|Leandro/);
  expect(await contracts.list({ status: 'pending' })).toEqual([]);

  await ask(kim, 'only_Kimiko');
  expect([lastWords(kim), offered().agenda.description]).toEqual(['Outcome done', 'What Kimiko has planned']);
  expect(await kim.agents()).toMatchObject([{ description: 'The calendars of Kimiko' }]);
});

test('arguments that the approved list does not cover are confirmed, on a card that outlasts a restart but not a revocation', async () => {
  const { tenant, calendar, kim, lee } = await calendarSite();
  await askAndSignIn(kim, 'today');
  expect(await askAndSignIn(lee, 'events Leandro-home')).toMatchObject({ kind: 'confirm', tool: 'events' });
  await server.restart();
  await until(lee, () => lee.connection === 'online');
  await answer(lee);
  expect([lastWords(lee), calendar.calls.length]).toEqual(['Outcome done', 2]);

  await ask(lee, 'events Leandro-home');
  await server.foyer.tenant(tenant).contracts.revoke('help:calendar');
  await answer(lee);
  expect([lastWords(lee), calendar.calls.length]).toEqual(['Outcome refused', 2]);
});

test('two customers whose first lists cross each get their own view', async () => {
  const [kimIsListing, leeIsDone] = [0, 1].map(() => {
    const gate = {};
    return Object.assign(gate, { opened: new Promise((resolve) => Object.assign(gate, { open: resolve })) });
  });
  const toolsFor = async (n) => {
    if (n === 0) kimIsListing.open();
    if (n === 0) await leeIsDone.opened;
    return toolsOf(PEOPLE[n]);
  };
  const { contracts, kim, lee } = await calendarSite({ toolsFor });
  const slow = askAndSignIn(kim, 'agenda');
  await kimIsListing.opened;
  await askAndSignIn(lee, 'agenda');
  leeIsDone.open();
  await slow;
  expect([lastWords(kim), lastWords(lee)]).toEqual(['Outcome done', 'Outcome done']);
  expect(JSON.stringify([offered(), kim.messages])).not.toContain('Leandro');
  expect(await contracts.list({ status: 'pending' })).toEqual([]);
});

test('a list serves everyone once staff approve it, which changing a key does not do', async () => {
  const { contracts, kim, lee } = await calendarSite();
  await askAndSignIn(kim, 'today');
  const { findings } = await contracts.approve('help:calendar', { credentials: { client_id: 'new' } });
  expect(findings.map(({ code }) => code)).toContain('listed_to_customer');
  expect(await ask(lee, 'agenda')).toMatchObject({ kind: 'connect', tool: 'sign_in' });
  await contracts.approve('help:calendar');
  expect(await ask(lee, 'agenda')).toMatchObject({ kind: 'connect', tool: 'agenda' });
});

test.each([
  ['the config', 'config', ['sign_in', 'today', 'agenda', 'events', 'tidy', 'only_Kimiko'], 'sign_in'],
  ['staff', 'Ana', ['today', 'agenda', 'events', 'tidy', 'only_Kimiko'], 'agenda'],
])('a list in format 1 that %s approved serves those whom it may', async (_, by, kimsTools, leesFirstCall) => {
  const { tenant, calendar, kim, lee } = await calendarSite();
  await askAndSignIn(kim, 'today');
  const client = await MongoClient.connect(server.options.mongoUri);
  onTestFinished(() => client.close());
  const asStored = { $unset: { 'versions.$[].shared': 1 }, $set: { 'versions.$[].by': by } };
  await client.db().collection('contract_agents').updateOne({ tenant }, asStored);
  await client
    .db()
    .collection('connections')
    .updateOne({ tenant }, { $unset: { 'state.listed': 1 } });
  expect(await ask(kim, 'agenda')).toBeUndefined();
  expect([Object.keys(offered()), calendar.calls.length]).toEqual([kimsTools, 2]);
  expect(await ask(lee, 'agenda')).toMatchObject({ kind: 'connect', tool: leesFirstCall });
});

test('a skill signs each customer in before its step', async () => {
  const skills = { plan: { description: 'Plan the day', steps: [{ source: 'calendar', tool: 'agenda' }] } };
  const { calendar, kim, lee } = await calendarSite({ agent: { skills } });
  for (const chat of [kim, lee]) await askAndSignIn(chat, 'skill_plan');
  expect(new Set(calendar.calls).size).toBe(2);
});
