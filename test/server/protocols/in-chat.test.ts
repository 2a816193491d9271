import { once } from 'node:events';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { textOf } from '../../../shared/messages.js';
import { partsOf, startFoyer, until } from '../../support/foyer.js';
import { LONG } from '../../support/long.js';
import { startA2aPeer } from '../../support/peers/a2a-peer.js';
import { callingModel } from '../../support/peers/calling-model.js';
import { connectCard, nextCard } from '../../support/peers/customer.js';
import { startEverything } from '../../support/peers/everything.js';
import { startSignInServer } from '../../support/peers/sign-in-server.js';
import { startStatelessMcp } from '../../support/peers/stateless-mcp.js';

let app;
beforeAll(async () => {
  app = await startFoyer({ providers: { scripted: callingModel() }, allowHosts: ['127.0.0.1'] });
});
afterAll(() => app.close());

/** A customer of a new tenant whose one agent is the approved contract. */
async function customerOf(protocol, url, { submit = {}, approve = {} } = {}) {
  const tenant = await app.tenant({ defaults: { llm: { model: 'scripted/any' } }, agents: {} });
  const { contracts } = app.foyer.tenant(tenant);
  const draft = await contracts.submit({ protocol, url, ...submit });
  await contracts.approve(draft.id, { install: 'automatic', ...approve });
  const chat = await app.chat(tenant);
  onTestFinished(() => chat.close());
  return {
    chat,
    ask: (tool, input = {}) => chat.send(JSON.stringify([tool, input])),
    async answer(expected, values, accept = true) {
      const card = await nextCard(chat);
      expect(card, textOf(chat.messages.at(-1))).toMatchObject(expected);
      await chat.answer(card.id, { accept, values });
    },
    async reply() {
      expect(await nextCard(chat)).toBeUndefined();
      return textOf(chat.messages.at(-1));
    },
    progress: () => until(chat, () => chat.messages.at(-1).parts.find((part) => part.progress?.message)?.progress),
  };
}

async function started(starting) {
  const server = await starting;
  onTestFinished(server.close);
  return server;
}

it('shows the question of server-everything as a form card', async () => {
  const server = await started(startEverything('streamableHttp'));
  const kim = await customerOf('mcp_remote', server.url);
  await kim.ask('echo', { message: 'hi' });
  expect(await kim.reply()).toContain('Echo: hi');

  await kim.ask('trigger-elicitation-request');
  await kim.answer({ kind: 'confirm' });
  await kim.answer({ kind: 'form' }, { name: 'Kim', email: 'kim@example.com' });
  expect(await kim.reply()).toContain('Name: Kim');
});

describe('a 2026-07-28 server', () => {
  it('books once, after a confirm card and two forms with a restart between them', async () => {
    const server = await started(startStatelessMcp());
    const kim = await customerOf('mcp_remote', server.url);
    await kim.ask('book', { day: 'Friday' });
    await kim.answer({ kind: 'confirm', arguments: { day: 'Friday' } });
    await kim.answer({ kind: 'form', description: 'How many?' }, { seats: 4 });
    await nextCard(kim.chat);
    await app.restart();
    await kim.answer({ kind: 'form', description: 'What name?' }, { name: 'Kim' });
    expect(await kim.reply()).toContain('Booked for Kim');
    expect(server.bookings).toEqual([{ day: 'Friday', seats: 4, terrace: false, name: 'Kim', hold: 'hold-7' }]);
  });

  it('shows progress, and has a read cancelled by Stop', async () => {
    const server = await started(startStatelessMcp());
    const kim = await customerOf('mcp_remote', server.url, { approve: { tools: { cook: { risk: 'read' } } } });
    await kim.ask('cook');
    expect(await kim.progress()).toEqual({ message: 'Chopping', fraction: 0.25 });
    await Promise.all([once(server.events, 'cancelled'), kim.chat.stop()]);
  });
});

// What sets the lines apart ends at the adapter, and a2a-peers.test.ts tests that on both.
describe.each(LONG ? ['0.3', '1.0'] : ['1.0'])('an A2A %s peer', (line) => {
  it('takes an answer after a restart, then a follow-up in the same context, with progress', async () => {
    const peer = await started(startA2aPeer({ line }));
    const kim = await customerOf('a2a_peer', peer.url);
    await kim.ask('quote', { message: 'ship a box' });
    await kim.answer({ kind: 'confirm', risk: 'write' });
    await nextCard(kim.chat);
    await app.restart();
    await kim.answer({ kind: 'form', description: 'To which city?' }, { answer: 'Oslo' });
    expect(await kim.reply()).toContain('Shipped.');

    await kim.ask('ship', { message: 'track it' });
    await kim.answer({ kind: 'confirm' });
    expect(await kim.progress()).toEqual({ message: 'On the van' });
    peer.events.emit('arrive');
    expect(await kim.reply()).toContain('Shipped.');
    const [taskId] = peer.states.keys();
    const contextId = expect.stringMatching(peer.received[1].contextId);
    expect(peer.received.slice(1)).toEqual([
      { said: 'Oslo', taskId, contextId },
      { said: 'track it', taskId: undefined, contextId },
    ]);
  });

  it('has its task cancelled when the form is declined', async () => {
    const peer = await started(startA2aPeer({ line }));
    const kim = await customerOf('a2a_peer', peer.url);
    await kim.ask('ship', { message: 'ship a box' });
    await kim.answer({ kind: 'confirm' });
    await kim.answer({ kind: 'form' }, undefined, false);
    await kim.reply();
    expect([...peer.states.values()]).toEqual([expect.stringMatching(/canceled/i)]);
  });

  it('has an unknown outcome when a running task is lost sight of for want of a key', async () => {
    const peer = await started(startA2aPeer({ line }));
    const kim = await customerOf('a2a_peer', peer.url, {
      submit: { auth: { type: 'api_key' } },
      approve: { credentials: { api_key: 'a-key-that-expires' } },
    });
    await kim.ask('ship', { message: 'track it' });
    await kim.answer({ kind: 'confirm' });
    await kim.progress();
    peer.before = (_request, response) => response.sendStatus(401);
    peer.server.closeAllConnections();
    await kim.reply();
    expect(partsOf(kim.chat, 'error')).toMatchObject([{ code: 'outcome_unknown' }]);
    expect(peer.received).toHaveLength(1);
  });

  it('brings the connect card back on auth-required, and goes on with the same task', async () => {
    const peer = await started(startA2aPeer({ line }));
    const { auth } = await started(startSignInServer());
    const kim = await customerOf('a2a_peer', peer.url, {
      submit: { auth },
      approve: { credentials: { client_id: 'foyer' } },
    });
    const signIn = async () => {
      const card = await nextCard(kim.chat);
      expect(card).toMatchObject({ kind: 'connect' });
      await connectCard(kim.chat, card.id);
    };
    await kim.ask('ship', { message: 'account balance' });
    await signIn();
    await kim.answer({ kind: 'confirm' });
    await signIn();
    expect(await kim.reply()).toContain('Shipped.');
    expect(peer.states.size).toBe(1);
  });
});
