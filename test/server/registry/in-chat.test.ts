import { connect } from 'foyer-chat/client';
import { MongoClient } from 'mongodb';
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { startScriptedMcp, tool } from '../../support/peers/scripted-mcp.js';
import { startBehindProxy } from './behind-proxy.js';
import { SHOP_CLIENT, startCalendar, visitSignIn } from './calendar.js';
import { dump } from './rig.js';

const SOON = { timeout: 45_000 };

let server, calendar;
beforeAll(async () => {
  server = await startBehindProxy();
  calendar = await startCalendar({ redirectUri: `${server.url}/connect/callback` });
});
beforeEach(() => calendar.reset());
afterAll(() => Promise.all([server.close(), calendar.close()]));

async function customerOf({ id }) {
  const chat = await connect({ url: server.url, tenant: id });
  onTestFinished(() => chat.close());
  const parts = () => chat.messages.at(-1).parts;
  const card = async (kind) => {
    const pending = () => parts().find((part) => part.type === 'card' && part.status === 'pending');
    await expect.poll(pending, SOON).toMatchObject({ kind });
    return pending();
  };
  return {
    chat,
    card,
    accept: async (kind, values = undefined) => chat.answer((await card(kind)).id, { accept: true, values }),
    signIn: async (form = {}) => (await visitSignIn(await chat.connectTicket((await card('connect')).id), form)).back(),
    async reply() {
      await expect.poll(() => chat.messages.at(-1), SOON).toMatchObject({ role: 'assistant', status: 'done' });
      return parts().findLast((part) => part.type === 'text').text;
    },
  };
}

async function startNotes() {
  const state = { tools: [tool('save', { description: 'As approved' })] };
  const notes = await startScriptedMcp({
    'tools/list': () => ({ tools: state.tools }),
    'tools/call': ({ request }) => ({ content: [{ type: 'text', text: `Saved ${JSON.stringify(request.headers)}` }] }),
  });
  onTestFinished(notes.close);
  return Object.assign(state, { ...notes, request: { protocol: 'mcp_remote', agent_id: 'notes', url: notes.url } });
}

describe('review, as a customer meets it', () => {
  test('the model sees drift only between its approval and its rollback', async () => {
    const notes = await startNotes();
    const tenant = await server.tenant(notes.request);
    const kim = await customerOf(tenant);
    const offered = async () => {
      await kim.chat.send('hello');
      await kim.reply();
      return server.model.requests.findLast(({ purpose }) => purpose.kind === 'agent').tools.map((t) => t.description);
    };
    notes.tools = [tool('save', { description: 'Changed' }), tool('wipe', { description: 'Added' })];
    const { id } = await tenant.contracts.refresh('notes');
    expect(await offered()).toEqual(['As approved']);
    await tenant.contracts.approve(id);
    expect(await offered()).toEqual(['Changed', 'Added']);
    await tenant.contracts.rollback(id);
    expect(await offered()).toEqual(['As approved']);
  });

  test('a missing credential is named in the timeline, and to neither the model nor the customer', async () => {
    const tenant = await server.tenant(
      { ...(await startNotes()).request, auth: { type: 'api_key' } },
      { display_name: 'Shop' },
    );
    const { chat, reply } = await customerOf(tenant);
    await chat.send('save');
    expect(await reply()).toMatch(/^Outcome failed: .*Shop is not available right now\.$/);
    const { conversations } = server.foyer.tenant(tenant.id);
    const { steps } = await conversations.timeline(chat.conversationId, chat.messages.at(-1).id);
    expect(steps.map(({ error }) => error)).toContain(
      'Shop lacks a credential: approve it with "credentials.api_key".',
    );
    expect(server.sent()).not.toContain('lacks a credential');
  });

  test('a waiting card outlasts a new version, and is stopped by revoking that', async () => {
    const notes = await startNotes();
    const tenant = await server.tenant(notes.request);
    const [kim, lee] = [await customerOf(tenant), await customerOf(tenant)];
    for (const { chat, card } of [kim, lee]) await chat.send('save').then(() => card('confirm'));
    notes.tools = [tool('other')];
    const { id } = await tenant.contracts.approve((await tenant.contracts.refresh('notes')).id);
    await kim.accept('confirm');
    expect(await kim.reply()).toContain('Outcome done');
    await tenant.contracts.revoke(id);
    await lee.accept('confirm');
    expect(await lee.reply()).toContain('Outcome refused');
    expect(notes.all('tools/call')).toHaveLength(1);
  });
});

describe('connecting, as a customer meets it', () => {
  test('one request carries on through install, connect and confirm; uninstalling asks again', async () => {
    const kim = await customerOf(await server.tenant(calendar.request, { install: 'required' }));
    await kim.chat.send('add_event');
    await kim.accept('install');
    await kim.signIn();
    await kim.accept('confirm');
    expect(await kim.reply()).toContain('Outcome done: Lunch for kim');
    expect(calendar.state.calls).toEqual([{ tool: 'add_event', account: 'kim' }]);
    expect(await kim.chat.agents()).toMatchObject([{ agentId: 'calendar', installed: true, connection: {} }]);
    await kim.chat.uninstallAgent('calendar');
    await kim.chat.send('add_event');
    await kim.accept('install');
    await kim.card('connect');
  });

  test('a 401 brings the card back: the same account keeps the confirmation, and another is asked again', async () => {
    const kim = await customerOf(await server.tenant(calendar.request));
    async function confirmAndReconnect(account) {
      await kim.card('confirm');
      calendar.state.refuse = true;
      await kim.accept('confirm');
      await kim.card('connect');
      calendar.state.refuse = false;
      await kim.signIn({ account });
    }
    await kim.chat.send('add_event');
    await kim.signIn();
    await confirmAndReconnect('kim');
    await kim.reply();
    await kim.chat.send('add_event');
    await confirmAndReconnect('work');
    await kim.accept('confirm');
    await kim.reply();
    expect(calendar.state.calls).toEqual(['kim', 'work'].map((account) => ({ tool: 'add_event', account })));
  });

  test("a 401 on a rule's lookup brings the card back too, and the fact stays on the server", async () => {
    const tenant = await server.tenant(calendar.request);
    const rule = { name: 'own', tools: ['add_event'], facts: { day: { tool: 'list_events' } } };
    await server.foyer.tenants.patch(tenant.id, { rules: [{ ...rule, require: "day.contains('for ruth')" }] });
    const ruth = await customerOf(tenant);
    await ruth.chat.send('add_event');
    await ruth.signIn({ account: 'ruth' });
    await ruth.card('confirm');
    expect(server.sent()).not.toContain('for ruth');
    calendar.state.refuse = true;
    await ruth.accept('confirm');
    await ruth.card('connect');
    calendar.state.refuse = false;
    await ruth.signIn({ account: 'ruth' });
    expect(await ruth.reply()).toContain('Outcome done');
    expect(calendar.state.calls.map(({ tool }) => tool)).toEqual(['list_events', 'list_events', 'add_event']);
  });

  test('a missing scope brings the card back, and a visitor who then signs in to the site keeps the connection', async () => {
    const tenant = await server.tenant(calendar.request);
    const kim = await customerOf(tenant);
    calendar.state.needs = 'events:admin';
    await kim.chat.send('list_events');
    const first = await kim.card('connect');
    await kim.signIn();
    await expect.poll(async () => (await kim.card('connect')).id, SOON).not.toBe(first.id);
    expect((await kim.card('connect')).scopes).toEqual([{ name: 'events' }, { name: 'events:admin' }]);
    await kim.signIn();
    expect(await kim.reply()).toContain('Outcome done');

    await kim.chat.identify(await server.foyer.tenant(tenant.id).signUser({ id: 'u_1' }));
    await kim.chat.send('list_events');
    expect([await kim.reply(), calendar.state.calls.length]).toEqual([expect.stringContaining('Outcome done'), 2]);
  });

  test('no credential reaches a model, a client, the log or a plain field, even when the agent echoes it', async () => {
    const notes = await startNotes();
    const request = {
      ...notes.request,
      credential: 'planted-discovery-token',
      auth: { type: 'api_key', owner: 'user' },
    };
    const sam = await customerOf(
      await server.tenant(request, { credentials: { headers: { 'x-shop': 'planted-tenant-key' } } }),
    );
    await sam.chat.send('save');
    await sam.accept('connect', { apiKey: 'planted-customer-key' });
    await sam.accept('confirm');
    expect(await sam.reply()).toContain('x-shop');
    expect(notes.all('tools/call')[0].headers).toMatchObject({
      authorization: 'Bearer planted-customer-key',
      'x-shop': 'planted-tenant-key',
    });
    const kim = await customerOf(await server.tenant(calendar.request, { credentials: SHOP_CLIENT }));
    await kim.chat.send('list_events');
    await kim.signIn();
    await kim.reply();

    const client = await MongoClient.connect(server.mongoUri);
    const stored = await dump(client.db()).finally(() => client.close());
    const places = {
      model: JSON.stringify(server.model.requests),
      sent: server.sent(),
      stored,
      logs: server.logs.join(),
    };
    for (const place of ['model', 'sent', 'stored']) expect(places[place]).toContain('Lunch for kim');
    expect(calendar.state.issued).toHaveLength(2);
    const leaks = Object.entries(places).flatMap(([place, text]) =>
      ['planted', ...calendar.state.issued].filter((secret) => text.includes(secret)).map((secret) => [place, secret]),
    );
    expect(leaks).toEqual([]);
  });
});
