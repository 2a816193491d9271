import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, it } from 'vitest';
import { parse } from 'yaml';
import { orderTools } from '../../demo/assistant/order-tools.js';
import { RULES } from '../../demo/assistant/rules.js';
import { rewardsService } from '../../demo/services/rewards.js';
import { openShop } from '../../demo/shop/orders.js';
import { snippetsOf } from '../package/markdown.js';
import { answer, partsOf, say } from '../support/foyer.js';
import { serve } from '../support/peers/serve.js';
import { calls, resultsIn, route, startStage } from '../support/stage.js';

const SHOWN = snippetsOf('docs/guides/rules.md', 'yaml').flatMap((text) => parse(text).rules);
const folder = mkdtempSync(join(tmpdir(), 'foyer-rules-'));
const shop = openShop(join(folder, 'orders.json'));
const takes = (properties) => ({ type: 'object', properties, required: Object.keys(properties) });
const basket = takes({ products: { type: 'array', items: { type: 'string' } } });
const changes = () => shop.data.entries.map(({ text }) => text);
const editOrder = (id, fields) =>
  shop.change(({ orders }) =>
    Object.assign(
      orders.find((order) => order.id === id),
      fields,
    ),
  );

let stage;
beforeAll(async () => {
  stage = await startStage({ tools: orderTools(shop) });
  stage.tool('set_newsletter', { input_schema: takes({ customer_id: { type: 'string' } }) });
  stage.tool('get_product', {
    risk: 'read',
    input_schema: takes({ id: { type: 'string' } }),
    run: () => ({ price: 50 }),
  });
  stage.tool('get_quote', { risk: 'read', input_schema: basket });
  stage.tool('place_order', { input_schema: basket });
  stage.script((request) => {
    if (request.purpose.kind === 'route') return route('shop');
    const [name, args] = JSON.parse(request.purpose.query);
    const offered = request.tools.find((tool) => tool.name.endsWith(name));
    return resultsIn(request)[0]?.outcome ?? calls([offered.name, args]);
  });
});
beforeEach(() => shop.reset());
afterAll(async () => {
  await stage?.server.close();
  rmSync(folder, { recursive: true });
});

/** A shop with these of the guide's rules. `call` confirms its card, and gives the refusal, `approval` or the outcome. */
async function customerUnder(names: string[], { attributes = {}, partner = [] } = {}) {
  const tools = [...orderTools(shop).map(({ name }) => name), 'set_newsletter', 'get_quote', 'place_order', ...partner];
  const rules = SHOWN.filter(({ name }) => names.includes(name));
  const tenant = await stage.tenant({ agents: { shop: { description: 'The shop', tools } }, rules });
  const chat = await stage.server.chat(tenant, { user: { id: shop.data.customer.id, attributes } });
  async function call(name, args, meanwhile = () => {}) {
    let reply = await say(chat, JSON.stringify([name, args]));
    meanwhile();
    if (reply.status === 'waiting') reply = await answer(chat);
    if (partsOf(reply, 'card').some(({ kind }) => kind === 'approval')) return 'approval';
    return partsOf(reply, 'error')[0]?.reason ?? partsOf(reply, 'text')[0].text;
  }
  return { tenant, call };
}

it("shows the demo's rules as they are", () => {
  const names = ['own-orders', 'before-shipping', 'large-refunds', 'two-rewards-a-day'];
  expect(SHOWN.slice(0, 4)).toEqual(RULES.filter(({ name }) => names.includes(name)));
});

it("says the same of another customer's order as of one that does not exist", async () => {
  const { call } = await customerUnder(['own-orders']);
  expect(await call('order_status', { order: 'TC-1042' })).toBe('done');
  for (const order of ['TC-2077', 'TC-9999'])
    expect(await call('cancel_order', { order })).toBe('That order is not on your account.');
  expect(changes()).toEqual([]);
});

it('cancels no order that has shipped, even while its card waited', async () => {
  const { call } = await customerUnder(['before-shipping']);
  expect(await call('cancel_order', { order: 'TC-1042' })).toMatch(/only while/);
  const ship = () => editOrder('TC-1043', { status: 'Shipped' });
  expect(await call('cancel_order', { order: 'TC-1043' }, ship)).toMatch(/only while/);
  expect(changes()).toEqual([]);
});

it('leaves a large refund to staff', async () => {
  const { call } = await customerUnder(['large-refunds']);
  expect(await call('refund_order', { order: 'TC-1041' })).toBe('done');
  expect(await call('refund_order', { order: 'TC-1040' })).toBe('approval');
  expect(changes()).toEqual(['Refunded $40.00 for order TC-1041']);
});

it("limits a partner's tool", async () => {
  const { tenant, call } = await customerUnder(['two-rewards-a-day'], { partner: ['rewards.*'] });
  const partner = await serve(rewardsService({ folder, foyerUrl: stage.server.url, tenant }).listener);
  const { contracts } = stage.server.foyer.tenant(tenant);
  const draft = await contracts.submit({ protocol: 'sdk_api', url: `${partner.url}/manifest.json` });
  await contracts.approve(draft.id, { install: 'automatic' });
  const redeem = () => call('redeem_reward', { reward: 'Free shipping' });
  const outcomes = [await redeem(), await redeem(), await redeem()];
  await partner.close();
  expect(outcomes).toEqual(['done', 'done', 'You can redeem two rewards a day.']);
});

it("fills in the customer's id", async () => {
  const { call } = await customerUnder(['own-account']);
  await call('set_newsletter', { customer_id: 'another-customer' });
  expect(stage.ran.map(({ args }) => args)).toEqual([{ customer_id: shop.data.customer.id }]);
});

it("leaves a late refund to staff, unless it is a member's", async () => {
  editOrder('TC-1040', { delivery: '2020-01-01' });
  const { call } = await customerUnder(['late-refunds']);
  expect(await call('refund_order', { order: 'TC-1041' })).toBe('done');
  expect(await call('refund_order', { order: 'TC-1040' })).toBe('approval');
  const member = await customerUnder(['late-refunds'], { attributes: { plan: 'member' } });
  expect(await member.call('refund_order', { order: 'TC-1040' })).toBe('done');
});

it('adds up a basket, and wants a quote for it first', async () => {
  const { call } = await customerUnder(['small-baskets', 'quoted-first']);
  const products = ['a', 'b', 'b'];
  expect(await call('place_order', { products: [...products, 'c'] })).toMatch(/over \$150/);
  expect(await call('place_order', { products })).toMatch(/a price first/);
  await call('get_quote', { products });
  expect(await call('place_order', { products })).toBe('done');
});

it('only notes what an observing rule would refuse', async () => {
  const { call } = await customerUnder(['no-po-boxes']);
  const denied = new Promise((resolve) =>
    stage.server.foyer.on('rule', (event) => event.mode === 'observe' && resolve(event)),
  );
  const address = { order: 'TC-1043', street: 'P.O. Box 12', city: 'Salem', postcode: '97301' };
  expect(await call('change_address', address)).toBe('done');
  expect(await denied).toMatchObject({ rule: 'no-po-boxes', verdict: 'deny' });
});
