import fc from 'fast-check';
import { io, type Socket } from 'socket.io-client';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { textOf } from '../../../shared/messages.js';
import { requestSchemas } from '../../../shared/requests.js';
import { pendingCard, say, until } from '../../support/foyer.js';
import { LONG } from '../../support/long.js';
import { callThenReport, gate, type Stage, startStage } from '../../support/stage.js';

let stage: Stage;
beforeAll(async () => {
  stage = await startStage();
});
afterAll(() => stage.server.close());

const roomy = { messages_per_minute_per_user: 10_000 };

async function rawSocket(tenant: string, token?: string): Promise<Socket> {
  const socket = io(stage.server.url, {
    auth: { tenant, token },
    transports: ['websocket'],
    forceNew: true,
    reconnection: false,
  });
  onTestFinished(() => void socket.close());
  await new Promise((resolve) => socket.once('session', resolve));
  return socket;
}

describe('sync', () => {
  it('stores one message, and runs the model once, for one id sent many times', async () => {
    stage.script(() => 'hello');
    const chat = await stage.chat([]);
    await Promise.all(Array.from({ length: 5 }, () => chat.send('hi', { id: 'same' })));
    await chat.idle();
    await stage.restart();
    await Promise.all(Array.from({ length: 5 }, () => chat.send('hi', { id: 'same' })));
    await chat.idle();
    expect([chat.messages.map(textOf), stage.requests.length]).toEqual([['hi', 'hello'], 1]);
  });

  it('numbers changes without gaps, and answers messages from two tabs in order', async () => {
    stage.script(({ purpose }) => `re ${purpose.query}`);
    const chat = await stage.chat([]);
    const tab = await stage.server.chat(stage.lastTenant, { token: chat.token });
    const watcher = await rawSocket(stage.lastTenant, chat.token);
    const numbers = [];
    watcher.on('change', ({ seq }) => numbers.push(seq));
    await watcher.emitWithAck('conversation:open', {});
    await Promise.all([1, 2, 3, 4].flatMap((count) => [chat.send(`a${count}`), tab.send(`b${count}`)]));
    await Promise.all([chat, tab].map((client) => until(client, () => client.messages.length === 16 && !client.busy)));
    const texts = chat.messages.map(textOf);
    expect(texts.filter((_, index) => index % 2 === 1)).toEqual(
      texts.filter((_, index) => index % 2 === 0).map((text) => `re ${text}`),
    );
    expect(tab.messages).toEqual(chat.messages);
    const { result } = await watcher.emitWithAck('conversation:open', {});
    expect(numbers).toEqual(Array.from({ length: result.seq }, (_, index) => index + 1));
  });

  it('gives a tab that opens in mid-answer the text so far, and the rest as it comes', async () => {
    const [more, finish] = [gate(), gate()];
    stage.script(async (_request, { onText }) => {
      onText('One');
      await more;
      onText(' two');
      await finish;
      return 'One two three';
    });
    const chat = await stage.chat([]);
    await chat.send('count');
    await until(chat, () => textOf(chat.messages[1]) === 'One');
    const tab = await stage.server.chat(stage.lastTenant, { token: chat.token });
    await until(tab, () => textOf(tab.messages[1]) === 'One');
    more.open();
    await until(tab, () => textOf(tab.messages[1]) === 'One two');
    finish.open();
    await tab.idle();
    expect(textOf(tab.messages[1])).toBe('One two three');
  });

  it('keeps a message whose conversation went while the client was offline', async () => {
    stage.script(() => 'ok');
    const tenant = stage.server.foyer.tenant(await stage.tenant([]));
    const [signed, back] = [await tenant.signUser({ id: 'kim' }), gate()];
    let connections = 0;
    const chat = await stage.server.chat(tenant.id, {
      token: () => (connections++ ? back.then(() => signed) : signed),
    });
    await stage.restart();
    const sent = chat.send('still here?', { id: 'kept' });
    await stage.server.foyer.tenant(tenant.id).conversations.delete(chat.conversationId);
    back.open();
    await expect(sent).rejects.toMatchObject({ code: 'not_found' });
    expect(chat.messages).toMatchObject([{ id: 'kept', status: 'unsent' }]);
    await chat.resend('kept');
    await chat.idle();
    expect(chat.messages.map(textOf)).toEqual(['still here?', 'ok']);
  });

  it('loads a long conversation a page at a time, and keeps conversations apart', async () => {
    stage.script(() => 'ok');
    const chat = await stage.chat({
      agents: { shop: { description: 'Shop' } },
      limits: roomy,
      supervisor: { history_summary_enabled: false },
    });
    for (let count = 0; count < 22; count++) await say(chat, `m${count}`);
    const tab = await stage.server.chat(stage.lastTenant, { token: chat.token });
    expect([tab.messages.length, tab.hasOlder]).toEqual([40, true]);
    await tab.loadOlder();
    expect([tab.messages, tab.hasOlder]).toEqual([chat.messages, false]);
    const first = chat.conversationId;
    await tab.newConversation();
    await say(tab, 'another');
    expect((await tab.conversations()).conversations.map(({ title }) => title)).toEqual(['another', 'm0']);
    await expect(tab.conversations('yesterday')).rejects.toThrow('"next"');
    await tab.deleteConversation(first);
    await until(chat, () => chat.conversationId && chat.conversationId !== first);
    await expect(tab.open(first)).rejects.toMatchObject({ code: 'not_found' });
  });

  it('keeps a refused message on the client, and stores any text as it was written', async () => {
    stage.script(() => 'ok');
    const chat = await stage.chat([]);
    await expect(chat.send('x'.repeat(4001))).rejects.toMatchObject({ code: 'too_large' });
    await expect(chat.send('  ')).rejects.toMatchObject({ code: 'invalid_request' });
    expect(chat.messages.map(({ status }) => status)).toEqual(['unsent', 'unsent']);
    const odd = '$where \u0000 \ud800 👩‍👩‍👧 {"$ref":"a"}';
    await chat.send(odd, { context: { data: { $ref: 'a', $id: 'b', 'a.b': 1 } } });
    await chat.idle();
    expect(textOf((await stage.server.chat(stage.lastTenant, { token: chat.token })).messages[0])).toBe(odd);
  });
});

describe('every event', () => {
  it('refuses another customer, and the same user id of another tenant', async () => {
    stage.script(callThenReport(['pay', { amount: 1 }]));
    const config = {
      agents: { shop: { description: 'Shop', tools: [stage.tool('pay')] } },
      attachments: { enabled: true },
      handoff: { enabled: true },
    };
    const otherTenant = await stage.tenant(config);
    const victim = await stage.chat(config, { user: { id: 'victim' } });
    const { id: messageId } = await say(victim, 'pay');
    const before = structuredClone(victim.messages);
    const { foyer } = stage.server;
    const strangers = [
      await rawSocket(stage.lastTenant),
      await rawSocket(stage.lastTenant, await foyer.tenant(stage.lastTenant).signUser({ id: 'other' })),
      await rawSocket(otherTenant, await foyer.tenant(otherTenant).signUser({ id: 'victim' })),
    ];
    const request = {
      conversationId: victim.conversationId,
      messageId,
      cardId: pendingCard(victim).id,
      accept: true,
      before: 9,
      seq: 1,
      tab: 't',
      load: 'l',
      outcome: { status: 'lost' },
      page: { tab: 't', tools: [] },
      typing: true,
      id: 'm',
      text: 'hi',
      feedback: null,
      email: 'a@example.com',
    };
    const names = Object.entries(requestSchemas).flatMap(([name, schema]) =>
      'conversationId' in schema.shape ? [name] : [],
    );
    expect(Object.keys(requestSchemas).filter((name) => !names.includes(name))).toEqual([
      'conversation:list',
      'agent:list',
      'agent:disconnect',
      'agent:uninstall',
    ]);
    for (const stranger of strangers) {
      // A hint of typing is dropped without a word.
      for (const name of names.filter((name) => name !== 'typing'))
        expect([name, (await stranger.emitWithAck(name, request)).error?.code]).toEqual([name, 'not_found']);
      expect((await stranger.emitWithAck('conversation:list', {})).result.conversations).toEqual([]);
    }
    expect((await stage.server.chat(stage.lastTenant, { user: { id: 'victim' } })).messages).toEqual(before);
    expect(stage.ran).toEqual([]);
  });

  it('answers any payload with a result or a named error, and harms nobody', async () => {
    stage.script(() => 'still here');
    const bystander = await stage.chat({ agents: { shop: { description: 'Shop' } }, limits: roomy });
    const socket = await rawSocket(stage.lastTenant);
    const { conversationId } = (await socket.emitWithAck('conversation:open', {})).result;
    const nested = (depth: number) => JSON.parse(`${'{"a":'.repeat(depth)}1${'}'.repeat(depth)}`);
    const hostile = fc.oneof(
      fc.jsonValue(),
      fc.constantFrom(
        { $ne: null },
        { $gt: '' },
        JSON.parse('{"__proto__":{"polluted":1}}'),
        nested(500),
        Buffer.from('x'),
        'x'.repeat(200_000),
        '\u0000',
        -1,
        2 ** 53,
      ),
    );
    const valid = {
      conversationId,
      id: 'm',
      text: 'hi',
      messageId: 'm',
      cardId: 'c',
      accept: true,
      before: 1,
      agentId: 'a',
      feedback: null,
      email: 'a@example.com',
    };
    const keys = [...Object.keys(valid), 'context', 'values', 'files', 'action', 'after', 'fileId'];
    const payload = fc.oneof(
      hostile,
      fc
        .dictionary(fc.constantFrom(...keys), hostile, { minKeys: 1, maxKeys: 2 })
        .map((wrong) => ({ ...valid, ...wrong })),
    );
    const name = fc.constantFrom(
      ...Object.keys(requestSchemas).filter((event) => event !== 'conversation:delete'),
      'nothing',
      'constructor',
      '__proto__',
    );
    await fc.assert(
      fc.asyncProperty(name, payload, async (event, body) => {
        const reply = await socket.emitWithAck(event, body);
        expect(reply.ok || reply.error.code).not.toBe('internal');
      }),
      { seed: 7, numRuns: LONG ? 400 : 100 },
    );
    expect({}.polluted).toBeUndefined();
    expect(textOf(await say(bystander, 'hi'))).toBe('still here');
  });

  it('that is too large gets an error, and past the frame limit only its own socket closes', async () => {
    stage.script(() => 'still here');
    const bystander = await stage.chat([]);
    const socket = await rawSocket(stage.lastTenant);
    expect((await socket.emitWithAck('message:send', { text: 'x'.repeat(500_000) })).error.code).toBe('too_large');
    const problem = new Promise((resolve) => socket.once('problem', resolve));
    socket.emit('message:send', 42);
    expect(await problem).toMatchObject({ code: 'invalid_request' });
    await expect(socket.emitWithAck('message:send', { text: 'x'.repeat(2_000_000) })).rejects.toThrow(/disconnected/);
    expect(textOf(await say(bystander, 'hi'))).toBe('still here');
  });
});
