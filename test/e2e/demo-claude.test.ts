import { createFoyer } from 'foyer-chat';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { launchBrowser } from '../support/browser.js';
import { TEST_SECRET, testMongoUri } from '../support/database.js';
import { startAnthropic } from '../support/stand-ins/anthropic.js';
import { visitShop } from './demo-customer.js';
import { runDemo } from './demo-process.js';

let browser;
let claude;
let demo;
const mongoUri = testMongoUri();

/** Routes, calls one tool, and then repeats the status that the tool returned. */
function script({ structured, said, tools, results }) {
  if (said.includes('checkout')) return shopping({ structured, said, tools, results });
  const calendar = said.includes('tasting');
  if (structured) {
    return {
      json: {
        mode: 'parallel',
        agents: [{ name: calendar ? 'calendar' : 'orders', task: said }],
        skill: '',
        reply: '',
      },
    };
  }
  if (results.length > 0) {
    return `The answer is **${/Preparing|Cancelled|2030-05-04/.exec(JSON.stringify(results))}**.`;
  }
  const [wanted, args] = calendar
    ? ['add_event', { title: 'Tasting', date: '2030-05-04' }]
    : [said.includes('cancel it') ? 'cancel_order' : 'order_status', { order: 'TC-1043' }];
  return { calls: [{ name: tools.find((name) => name.endsWith(wanted)), arguments: args }] };
}

/** Knows the product only from the request, and uses a tool that only the checkout page has. */
function shopping({ structured, said, tools, results }) {
  if (structured) return { json: { mode: 'parallel', agents: [{ name: 'cart', task: said }], skill: '', reply: '' } };
  const [, product] = /"product\\":\\"([\w ]+)/.exec(JSON.stringify(claude.requests.at(-1))) ?? [];
  const call = (name, args) => ({ name, arguments: args });
  if (results.length === 0)
    return { calls: [call('add_to_cart', { product, quantity: 2 }), call('open_page', { url: '/checkout' })] };
  const hasWritten = JSON.stringify(claude.requests.at(-1)).includes('Enjoy');
  return tools.includes('add_gift_note') && !hasWritten
    ? { calls: [call('add_gift_note', { note: 'Enjoy' })] }
    : 'All set.';
}

beforeAll(async () => {
  claude = await startAnthropic(script);
  const env = {
    ANTHROPIC_API_KEY: claude.apiKey,
    ANTHROPIC_BASE_URL: claude.url,
    MONGODB_URI: mongoUri,
    FOYER_SECRET: TEST_SECRET,
  };
  [browser, demo] = await Promise.all([launchBrowser(), runDemo(env)]);
}, 240_000);
afterAll(() => Promise.all([browser?.close(), demo?.close(), claude?.close()]));

it('cancels an order once on the Anthropic API, across a restart that adds no contract', {
  timeout: 240_000,
}, async () => {
  expect(demo.output()).toMatch(/Model +anthropic\/claude/);
  const customer = await visitShop(browser, demo.url);
  await customer.page.getByRole('button', { name: 'Open chat' }).click();
  await customer.type('Where is my kettle?');
  await customer.page.locator('[part~=assistant] strong', { hasText: 'Preparing' }).waitFor();
  await customer.type('Please cancel it');
  await customer.card('confirm').waitFor();
  const asked = claude.requests.length;

  await demo.stop();
  await demo.start();
  await customer.page.reload();
  await customer.accept('confirm');
  await customer.reply('The answer is Cancelled.');
  await customer.order('TC-1043', 'Cancelled');

  expect(await customer.ledger()).toEqual(['Cancelled order TC-1043']);
  expect(claude.requests.length).toBe(asked + 1);
  expect(claude.violations).toEqual([]);
  await customer.close();

  const operator = await createFoyer({ mongoUri, secret: TEST_SECRET, logLevel: 'silent' });
  const contracts = await operator.tenant('tern').contracts.list().finally(operator.close);
  expect(contracts.map(({ agent_id, status }) => `${agent_id} ${status}`).sort()).toEqual([
    'calendar approved',
    'courier approved',
    'rewards approved',
  ]);
});

it('carries a call through install, OAuth and confirm without asking the model again', {
  timeout: 240_000,
}, async () => {
  const customer = await visitShop(browser, demo.url);
  await customer.suggest('Add a coffee tasting to my calendar');
  await customer.card('install').waitFor();
  const asked = claude.requests.length;
  await customer.accept('install');
  await customer.signIn();
  await customer.accept('confirm');
  await customer.result('Added to Daybook');
  await customer.reply('The answer is 2030-05-04.');

  expect(await customer.ledger()).toEqual(['Added “Tasting” on 2030-05-04']);
  expect(claude.requests.length).toBe(asked + 1);
  expect(claude.violations).toEqual([]);
  await customer.close();
});

it('fills the cart from a product’s page, goes to checkout, and uses that page’s tool', {
  timeout: 240_000,
}, async () => {
  const customer = await visitShop(browser, demo.url);
  await customer.page.goto(`${demo.url}/products/dripper`);
  await customer.suggest('Put two of these in my cart and take me to checkout');
  await customer.accept('confirm');
  await customer.reply('All set.');

  expect(await customer.cart()).toEqual(['Ceramic Dripper $64.00 Quantity 2 · Remove']);
  expect(await customer.page.getByLabel('Gift note').inputValue()).toBe('Enjoy');
  expect(claude.violations).toEqual([]);
  await customer.close();
});
