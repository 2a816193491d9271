import { createHmac } from 'node:crypto';
import { connect } from 'foyer-chat/client';
import { io } from 'socket.io-client';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { textOf } from '../../../shared/messages.js';
import { answer, partsOf, pendingCard, say, until } from '../../support/foyer.js';
import { callThenReport, gate, type Stage, startStage } from '../../support/stage.js';

let stage: Stage;
beforeAll(async () => {
  stage = await startStage();
});
afterAll(() => stage.server.close());

const sign = (id: string, options?) => stage.server.foyer.tenant(stage.lastTenant).signUser({ id }, options);
const join = (options) => stage.server.chat(stage.lastTenant, options);
const inAnHour = () => Math.floor(Date.now() / 1000) + 3600;

function jwt(claims: object, secret: string, alg = 'HS256') {
  const body = [{ alg }, claims].map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.');
  return `${body}.${alg === 'none' ? '' : createHmac('sha256', secret).update(body).digest('base64url')}`;
}

describe('a signed-in user', () => {
  it('can be signed in any language, and reaches tools whole', async () => {
    const seen = gate();
    stage.script(callThenReport(['me', { amount: 1 }]));
    const aud = await stage.tenant([stage.tool('me', { risk: 'read', run: (_args, { user }) => seen.open(user) })]);
    const secret = await stage.server.foyer.tenant(aud).identity.secret();
    await say(
      await join({
        token: jwt(
          { sub: 'u1', aud, exp: inAnHour(), name: 'U', email: 'u@example.com', attributes: { plan: 'pro' } },
          secret,
        ),
      }),
      'me',
    );
    expect(await seen).toEqual({
      id: 'u1',
      signedIn: true,
      name: 'U',
      email: 'u@example.com',
      attributes: { plan: 'pro' },
    });
  });

  it('is refused, with the cause, for every kind of bad token', async () => {
    const other = await stage.tenant([]);
    const aud = await stage.tenant([]);
    const secret = await stage.server.foyer.tenant(aud).identity.secret();
    const good = { sub: 'u1', aud, exp: inAnHour() };
    const cases = [
      [jwt({ ...good, exp: 1 }, secret), 'token_expired', /expired/],
      [jwt(good, 'wrong'), 'invalid_token', /identity secret/],
      [jwt(good, secret, 'none'), 'invalid_token', /HS256/],
      [jwt({ ...good, aud: other }, secret), 'invalid_token', /"aud"/],
      [jwt({ ...good, exp: undefined }, secret), 'invalid_token', /"exp"/],
      [jwt({ ...good, sub: 'anon:abc' }, secret), 'invalid_token', /anonymous/],
      [await stage.server.foyer.tenant(other).signUser({ id: 'u1' }), 'invalid_token', /identity secret/],
      [(await stage.server.chat(other)).token, 'invalid_token', /visitor/],
      ['junk', 'invalid_token', /JWT/],
    ];
    for (const [token, code, message] of cases)
      await expect(join({ token })).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
  });

  it('loses the socket when the token expires, unless a function gives a new one', async () => {
    await stage.tenant([]);
    const token = await sign('u1', { expiresInSeconds: 4 });
    const tokens = [token, await sign('u1')];
    const [fixed, renewed] = await Promise.all([join({ token }), join({ token: () => tokens.shift() })]);
    await until(fixed, () => fixed.connection === 'closed');
    expect(fixed.error.code).toBe('token_expired');
    await until(renewed, () => tokens.length === 0 && renewed.connection === 'online');
  });

  it('leaves nothing of one user for the next, and gets it back on return', async () => {
    stage.script(() => 'hello');
    const chat = await stage.chat([], { user: { id: 'a' } });
    await say(chat, 'from a');
    await chat.identify(await sign('b'));
    expect(chat.messages).toEqual([]);
    await chat.logout();
    expect([chat.messages, chat.session.user.signedIn]).toEqual([[], false]);
    await chat.identify(await sign('a'));
    expect((await chat.conversations()).conversations.map(({ title }) => title)).toEqual(['from a']);
    expect(chat.messages.map(textOf)).toEqual(['from a', 'hello']);
  });

  it('stays signed in through a rotation of the identity secret, for its grace period', async () => {
    const { identity } = stage.server.foyer.tenant(await stage.tenant([]));
    const token = await sign('u1');
    await identity.rotate();
    expect((await join({ token })).session.user.id).toBe('u1');
    await identity.rotate({ graceSeconds: 0 });
    await expect(join({ token })).rejects.toMatchObject({ code: 'invalid_token' });
  });
});

describe('an anonymous visitor', () => {
  it('signs in once: conversations move, cards are superseded, and the old token is retired', async () => {
    stage.script(callThenReport(['pay', { amount: 1 }]));
    const chat = await stage.chat([stage.tool('pay')]);
    await say(chat, 'pay');
    const { token: anonymousToken, conversationId } = chat;
    const card = pendingCard(chat);
    const otherTab = await join({ token: anonymousToken });
    await chat.identify(await sign('u1'));
    expect(chat.conversationId).toBe(conversationId);
    expect(await chat.answer(card.id, { accept: true })).toBe('superseded');
    await until(otherTab, () => otherTab.messages.length === 0 && otherTab.token !== anonymousToken);
    await expect(join({ token: anonymousToken })).rejects.toMatchObject({ code: 'invalid_token' });
    expect((await join({ token: await sign('thief'), anonymousToken })).messages).toEqual([]);
    await say(chat, 'pay');
    await answer(chat);
    expect(stage.ran.map(({ user }) => user)).toEqual(['u1']);
  });

  it('has the same token at every moment of a reconnect', async () => {
    const chat = await stage.chat([]);
    const tokens = new Set([chat.token]);
    let reconnected = false;
    const watch = () => tokens.add(chat.token) && !reconnected && setImmediate(watch);
    watch();
    await stage.restart();
    await chat.ready();
    reconnected = true;
    expect(tokens.size).toBe(1);
  });

  it('is held to require_sign_in on a tenant, an agent and a tool', async () => {
    stage.script(callThenReport(['mine', { amount: 1 }]));
    await expect(stage.chat({ require_sign_in: true })).rejects.toMatchObject({ code: 'sign_in_required' });
    const guardedAgent = await stage.chat({ agents: { shop: { description: 'Shop', require_sign_in: true } } });
    expect([partsOf(await say(guardedAgent, 'hi'), 'error')[0].code, stage.requests]).toEqual(['sign_in_required', []]);
    const guardedTool = await stage.chat([stage.tool('mine', { risk: 'read', require_sign_in: true })]);
    expect([partsOf(await say(guardedTool, 'hi'), 'error')[0].code, stage.ran]).toEqual(['sign_in_required', []]);
    expect(textOf(await say(await join({ user: { id: 'u1' } }), 'hi'))).toBe('done');
  });
});

describe('a connection', () => {
  const from = (origin: string, transport: string) =>
    new Promise((resolve) => {
      const socket = io(stage.server.url, {
        auth: { tenant: stage.lastTenant },
        extraHeaders: { origin },
        transports: [transport],
        forceNew: true,
      });
      const end = (verdict) => resolve(socket.close() && verdict);
      socket.on('session', () => end('admitted')).on('connect_error', (error) => end(error.data?.code));
    });

  it.each(['websocket', 'polling'])("must come from one of the tenant's origins, over %s", async (transport) => {
    await stage.tenant({ origins: ['https://*.acme.example'] });
    const origins = [
      'https://shop.acme.example',
      'https://acme.example.evil.example',
      'http://shop.acme.example',
      'null',
    ];
    expect(await Promise.all(origins.map((origin) => from(origin, transport)))).toEqual([
      'admitted',
      ...Array(3).fill('origin_not_allowed'),
    ]);
  });

  it('to an unknown tenant or a dead address says so', async () => {
    await expect(connect({ url: stage.server.url, tenant: 'nobody' })).rejects.toMatchObject({
      code: 'unknown_tenant',
      message: expect.stringContaining('nobody'),
    });
    await expect(connect({ url: `${stage.server.url}/elsewhere`, tenant: 'x' })).rejects.toMatchObject({
      code: 'unreachable',
    });
  });
});
