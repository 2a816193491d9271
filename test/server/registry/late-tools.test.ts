import { defineTool } from 'foyer-chat';
import { scriptedModel } from 'foyer-chat/testing';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { answer, partsOf, startFoyer, until } from '../../support/foyer.js';
import { connectCard, nextCard } from '../../support/peers/customer.js';
import { startProvider } from '../../support/peers/provider.js';
import { tool } from '../../support/peers/scripted-mcp.js';

/** Calls the tool that the customer names, and signs in first if it is not there. */
const model = scriptedModel(({ purpose, messages, tools }) => {
  if (messages.at(-1).role === 'tool') return `Outcome ${messages.at(-1).results[0].outcome}`;
  return { calls: [{ name: tools.some(({ name }) => name === purpose.query) ? purpose.query : 'sign_in' }] };
});

let server;
beforeAll(async () => {
  server = await startFoyer({
    providers: { scripted: model },
    tools: [defineTool({ name: 'book', description: 'Ours', input_schema: { type: 'object' }, run: () => 1 })],
  });
});
afterAll(() => server.close());

async function calendarChat(llm, agent = {}, entry = {}) {
  const tools = [tool('list_events', { annotations: { readOnlyHint: true } }), tool('book')];
  const calendar = await startProvider({ hidesTools: true, tools });
  onTestFinished(calendar.close);
  const mcp_servers = [
    { name: 'calendar', url: calendar.url, auth: { mode: 'oauth' }, trust_annotations: true, ...entry },
  ];
  const agents = { help: { description: 'Help', mcp_servers, ...agent } };
  const tenant = await server.tenant({ defaults: { llm }, agents });
  const { contracts } = server.foyer.tenant(tenant);
  await contracts.approve('help:calendar', { credentials: { client_id: 'shop' } });
  const chat = await server.chat(tenant);
  onTestFinished(() => chat.close());
  const askAndSignIn = async (text) => {
    await chat.send(text);
    await connectCard(chat, (await nextCard(chat)).id);
    return nextCard(chat);
  };
  return { calendar, contracts, chat, askAndSignIn };
}

const SCRIPTED = { model: 'scripted/any' };

test.each([
  ['a model', SCRIPTED, 'list_events'],
  ['the keyword model', {}, 'list my events'],
])('with %s, the request that led to the first sign-in goes on by itself', async (_, llm, text) => {
  const { calendar, chat, askAndSignIn } = await calendarChat(llm);
  expect(await askAndSignIn(text)).toBeUndefined();
  expect([chat.messages.length, calendar.calls.length]).toEqual([2, 1]);
});

test("a revealed action is confirmed first, keeps apart from the agent's own tool, and outlasts a restart", async () => {
  const { calendar, chat, askAndSignIn } = await calendarChat(SCRIPTED, { tools: ['book'] });
  expect(await askAndSignIn('calendar.book')).toMatchObject({ kind: 'confirm', tool: 'calendar.book' });
  expect(calendar.calls).toEqual([]);
  await server.restart();
  await until(chat, () => chat.connection === 'online');
  expect(partsOf(await answer(chat), 'text').at(-1).text).toBe('Outcome done');
  expect(calendar.calls).toHaveLength(1);
});

test('a tool that the entry does not choose stays hidden, and a revealed action is not sent once revoked', async () => {
  const { calendar, contracts, chat, askAndSignIn } = await calendarChat(SCRIPTED, {}, { tools: ['book'] });
  expect(await askAndSignIn('book')).toMatchObject({ kind: 'confirm' });
  expect(model.requests.at(-1).tools.map(({ name }) => name)).toEqual(['sign_in', 'book']);
  await contracts.revoke('help:calendar');
  expect([partsOf(await answer(chat), 'text').at(-1).text, calendar.calls]).toEqual(['Outcome refused', []]);
});
