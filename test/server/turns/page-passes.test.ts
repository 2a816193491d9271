import { randomBytes } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { textOf } from '../../../shared/messages.js';
import { partsOf, say, until } from '../../support/foyer.js';
import { calls, resultsIn, type Stage, startStage } from '../../support/stage.js';

let stage: Stage;
beforeAll(async () => {
  stage = await startStage();
});
afterAll(() => stage.server.close());

const [SHOP, TILL] = ['https://shop.example', 'https://till.example'];
const newSeed = () => `seed:${randomBytes(12).toString('hex')}:0`;

/** A chat on the shop that has been given a pass for the till. `show` and `relay` send what a browser would. */
async function departed(user?: string) {
  const tenant = await stage.tenant({
    origins: [SHOP, TILL],
    agents: { shop: { description: 'Shop', tools: ['open_page'] } },
  });
  const sign = (id) => stage.server.foyer.tenant(tenant).signUser({ id });
  const chat = await stage.server.chat(tenant, { token: user && (await sign(user)) });
  const { socket } = chat.link;
  socket.disconnect().io.opts.extraHeaders = { origin: SHOP };
  await new Promise((resolve) => socket.connect().once('session', resolve));
  chat.tool({ name: 'open_page', execute: () => new Promise(() => {}) });
  stage.script((request) => resultsIn(request)[0]?.content ?? calls(['open_page', { url: `${TILL}/pay` }]));
  await chat.send('To the till');
  const load = await until(chat, () => partsOf(chat, 'card')[0]?.takenBy);
  const { conversationId } = chat;
  const { pass } = await chat.link.request('page:pass', { conversationId, load });
  const post = (path, body, headers) =>
    fetch(`${stage.server.url}/tenants/${tenant}/${path}`, { method: 'POST', body, headers });
  const show = async (shown, headers = {}) => {
    const body = JSON.stringify({ pass, tab: 'new', relayed: true, ...shown });
    return (await post('pass', body, { origin: TILL, ...headers })).json();
  };
  const relay = (origin, url) => post('pass/relay', new URLSearchParams({ pass, url }), { origin });
  const listedFor = async (options) =>
    (await (await stage.server.chat(tenant, options)).conversations()).conversations.map(({ id }) => id);
  return { tenant, chat, conversationId, sign, show, relay, listedFor };
}

describe('a visitor’s pass', () => {
  it('is good once, after its way is known, and gives out no token', async () => {
    const { conversationId, show, listedFor } = await departed();
    const [first, second] = [{ anonymousToken: newSeed() }, { anonymousToken: newSeed() }];
    expect(await show({ ...second, relayed: undefined })).toEqual({ mustCheck: true });
    expect([await show(first), await show(second)]).toEqual([{ conversationId }, {}]);
    expect([await listedFor(first), await listedFor(second)]).toEqual([[conversationId], []]);
  });

  it.each([
    ['from another network', {}, { 'x-forwarded-for': '203.0.113.9' }],
    ['on another origin', {}, { origin: SHOP }],
    ['in a tab that did not come through the relay', { relayed: false }, {}],
    ['beside a token that is not good', { token: 'kim' }, {}],
  ])('ends the turn, and takes nobody along, %s', async (_name, way, headers) => {
    const { chat, show, listedFor } = await departed();
    const here = { anonymousToken: newSeed() };
    expect(await show({ ...here, ...way }, headers)).toEqual({});
    await chat.idle();
    expect([textOf(chat.messages[1]), await listedFor(here)]).toEqual([expect.stringMatching('not follow'), []]);
  });

  it('makes one visitor of two, whose conversations all move at a sign-in on either origin', async () => {
    const { tenant, chat, conversationId, sign, show, listedFor } = await departed();
    const resident = await stage.server.chat(tenant);
    stage.script(() => 'Hello');
    await say(resident, 'An older question');
    const [both, here] = [[conversationId, resident.conversationId].sort(), { anonymousToken: resident.token }];
    await show(here);
    for (const who of [here, { token: chat.token }, { ...here, token: await sign('kim') }])
      expect((await listedFor(who)).sort()).toEqual(both);
    expect([await listedFor(here), await listedFor({ anonymousToken: chat.token })]).toEqual([[], []]);
  });

  it('is checked only for the tenant’s origins, and relayed only from its own page to where it was for', async () => {
    const { tenant, relay } = await departed();
    const check = async (query) => (await fetch(`${stage.server.url}/tenants/${tenant}/pass/check?${query}`)).status;
    const queries = [`origin=${TILL}`, 'origin=https://forum.example', `origin=${TILL}@forum.example`, 'origin=', ''];
    expect(await Promise.all(queries.map(check))).toEqual([200, 403, 403, 403, 403]);

    const url = `${TILL}/pay#"><script>`;
    const refused = [relay('https://forum.example', url), relay('null', url), relay(SHOP, `${TILL}.example/`)];
    expect((await Promise.all(refused)).map(({ status }) => status)).toEqual([403, 403, 403]);
    expect((await (await relay(SHOP, url)).text()).match(/<script/g)).toHaveLength(1);
  });
});

it('takes a user’s chat along only to where the site has signed in that user, from any network', async () => {
  const { conversationId, sign, show } = await departed('kim');
  const elsewhere = { 'x-forwarded-for': '203.0.113.9' };
  expect(await show({ token: await sign('kim'), relayed: undefined }, elsewhere)).toEqual({ conversationId });
  for (const other of ['lee', '']) {
    const trip = await departed('kim');
    const here = other ? { token: await trip.sign(other) } : { anonymousToken: newSeed() };
    expect([await trip.show(here), await trip.listedFor(here)]).toEqual([{}, []]);
  }
});
