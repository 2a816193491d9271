import { once } from 'node:events';
import { createRequire } from 'node:module';
import { createServer } from 'node:net';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { SUGGESTIONS } from '../../demo/shop/suggestions.js';
import { launchBrowser } from '../support/browser.js';
import { LONG } from '../support/long.js';
import { visitShop } from './demo-customer.js';
import { runDemo, spawnDemo } from './demo-process.js';

let browser;
let demo;
let customer;

beforeAll(async () => {
  [browser, demo] = await Promise.all([launchBrowser(), runDemo()]);
}, 240_000);
afterAll(() => Promise.all([browser?.close(), demo?.close()]));

describe('the demo with no model', { timeout: 240_000 }, () => {
  beforeEach(async () => {
    customer = await visitShop(browser, demo.url);
  });
  afterEach(async () => {
    await customer.close();
    expect(customer.errors).toEqual([]);
    expect([...customer.hosts].filter((host) => !['localhost', '127.0.0.1'].includes(host))).toEqual([]);
  });

  it.runIf(LONG)('cancels an order once, with the server killed while the card waits', async () => {
    expect(demo.output()).toMatch(/offline\/keywords.*\n.*ANTHROPIC_API_KEY/);
    await customer.suggest('Where is order TC-1042?');
    await customer.result('With the courier');
    await customer.type('Where is order TC-1043?');
    await customer.result('At the roastery');
    await customer.type('Cancel it');
    await customer.card('confirm').getByText('Cancel order TC-1043').waitFor();
    await customer.card('confirm').getByText('$83.00').waitFor();

    await demo.stop('SIGKILL');
    expect(await demo.start()).toBe(demo.url);
    await customer.page.reload();
    await customer.card('confirm').waitFor();
    expect(await customer.ledger()).toEqual([]);

    await customer.accept('confirm');
    await customer.result('Cancelled');
    await customer.order('TC-1043', 'Cancelled');
    expect(await customer.ledger()).toEqual(['Cancelled order TC-1043']);

    await customer.page.getByRole('button', { name: 'Reset demo' }).click();
    await customer.order('TC-1043', 'Preparing');
    await customer.page.getByText('Hello! I can track').waitFor();
    expect(await customer.page.locator('[part~=result]').count()).toBe(0);
  });

  it('passes axe in light and dark, fits a phone, and takes two of what a page shows to checkout', async () => {
    const { page } = customer;
    await page.addScriptTag({ path: createRequire(import.meta.url).resolve('axe-core/axe.min.js') });
    const faults = (options) =>
      page.evaluate((more) => axe.run(more).then(({ violations }) => violations.map(({ id }) => id)), {
        resultTypes: ['violations'],
        ...options,
      });
    await page.emulateMedia({ colorScheme: 'dark' });
    expect(await faults({ runOnly: ['color-contrast', 'link-in-text-block'] })).toEqual([]);
    await page.emulateMedia({ colorScheme: 'light' });
    expect(await faults()).toEqual([]);
    const desktop = page.viewportSize();
    await page.setViewportSize({ width: 320, height: 640 });
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(320);
    await page.setViewportSize(desktop);

    await page.goto(`${demo.url}/products/night-crossing`);
    await page.getByRole('button', { name: 'Open chat' }).click();
    await customer.type('put two of these in my cart and take me to checkout');
    await customer.card('confirm').getByText('Night Crossing').waitFor();
    await customer.accept('confirm');
    await customer.reply('I’ve opened the page.');
    expect(page.url()).toBe(`${demo.url}/checkout`);
    expect(await customer.cart()).toEqual(['Night Crossing $34.00 Quantity 2 · Remove']);

    await customer.type('Do you have a physical store I can visit?');
    await customer.reply('I couldn’t find');
    expect(await page.locator('[part~=activity]', { hasText: 'Search the shop' }).count()).toBe(0);
    await page.getByRole('button', { name: 'Place order' }).click();
    await customer.order('TC-3001', '2 × Night Crossing');
  });

  it.runIf(LONG)('answers from an attachment', async () => {
    const { page } = customer;
    await page.getByRole('button', { name: 'Open chat' }).click();
    const buffer = Buffer.from('The office party starts at half past four, on the roof terrace.');
    const uploaded = page.waitForResponse(
      (response) => response.url().includes('/files') && response.request().method() === 'POST',
    );
    await page
      .locator('foyer-chat input[type=file]')
      .setInputFiles({ name: 'party.txt', mimeType: 'text/plain', buffer });
    await uploaded;
    await page.getByRole('textbox', { name: 'Message', exact: true }).fill('When does the office party start?');
    await page.getByRole('button', { name: 'Send', exact: true }).click();
    await customer.reply('half past four');
  });

  it.runIf(LONG)("answers a partner's question after a clean stop and start", async () => {
    await customer.suggest('Book a courier pickup');
    await customer.accept('install');
    await customer.accept('confirm');
    await customer.card('form').waitFor();

    expect(await demo.stop()).toBe(process.platform === 'win32' ? null : 0);
    await demo.start();
    await customer.page.reload();
    await customer.card('form').getByLabel('Day').selectOption({ label: 'Friday' });
    await customer.accept('form');
    await customer.result('Pickup on Friday');
    expect(await customer.ledger()).toEqual(['Booked pickup PP-501 for Friday']);
  });

  async function fill(values) {
    for (const [label, value] of Object.entries(values)) await customer.card('form').getByLabel(label).fill(value);
    await customer.accept('form');
  }
  async function cites(text, path) {
    await customer.reply(text);
    await customer.page.locator(`[part~=sources] a[href^="${demo.url}${path}"]`).first().waitFor({ state: 'attached' });
  }

  /** What the customer does after pressing each suggestion, and the ledger that must come of it. */
  const stories = {
    'Where is order TC-1042?': [() => customer.result('With the courier'), []],
    'Cancel order TC-1043': [
      async () => {
        await customer.accept('confirm');
        await customer.result('Cancelled');
        await customer.suggest('Cancel order TC-1043');
        await customer.reply('only while we are preparing it');
      },
      ['Cancelled order TC-1043'],
    ],
    'Change the delivery address of TC-1043': [
      async () => {
        await fill({ Street: '5 Sample Road', City: 'Salem', 'Postal code': '97301' });
        await customer.accept('confirm');
        await customer.order('TC-1043', '5 Sample Road');
      },
      ['Order TC-1043 now goes to 5 Sample Road, Salem, 97301'],
    ],
    'Refund order TC-1041': [
      async () => {
        await customer.accept('confirm');
        await customer.order('TC-1041', 'Refunded');
      },
      ['Refunded $40.00 for order TC-1041'],
    ],
    'Delete my order history': [
      async () => {
        const card = customer.card('confirm');
        await card.getByRole('textbox').fill(await card.locator('code').innerText());
        await customer.accept('confirm');
        await customer.page.locator('#TC-1041').waitFor({ state: 'detached' });
      },
      ['Deleted the record of TC-1041, TC-1040'],
    ],
    'Cancel order TC-1042': [() => customer.reply('only while we are preparing it'), []],
    'Where is order TC-2077?': [() => customer.reply('That order is not on your account.'), []],
    'Refund order TC-1040': [
      async () => {
        await customer.accept('confirm');
        await customer.reply('need a second look');
        expect(await customer.ledger()).toEqual([]);
        await customer.approveAsStaff('Refund order TC-1040');
        await customer.order('TC-1040', 'Refunded');
      },
      ['Refunded $128.00 for order TC-1040'],
    ],
    'Do you sell decaf coffee?': [
      async () => {
        await customer.result('Low Tide Decaf');
        expect(await customer.page.locator('[part~=result] img').count()).toBe(1);
      },
      [],
    ],
    'What is your return policy?': [() => cites('within 30 days', '/help/returns'), []],
    'How should I store my beans?': [() => cites('cool and dark cupboard', '/help/brewing'), []],
    'Add a mug to my cart and take me to checkout': [
      async () => {
        await customer.accept('confirm');
        await customer.reply('I’ve opened the page.');
        expect(await customer.cart()).toEqual(['Stoneware Mug $22.00 Quantity 1 · Remove']);
      },
      [],
    ],
    'How many reward points do I have?': [
      async () => {
        await customer.accept('install');
        await customer.result('340 points');
        await customer.page.getByRole('button', { name: 'Redeem a reward' }).click();
        await customer.card('form').getByLabel('Reward').selectOption({ label: 'Free shipping' });
        await customer.accept('form');
        await customer.card('confirm').getByText('Redeem 100 points').waitFor();
        await customer.accept('confirm');
        await customer.result('240');
      },
      ['Redeemed 100 points: Free shipping'],
    ],
    'Add a coffee tasting to my calendar': [
      async () => {
        await fill({ Event: 'Tasting', Date: '2030-05-04' });
        await customer.accept('install');
        await customer.signIn('Deny');
        await customer.card('connect').getByText('Access was not granted').waitFor();
        await customer.signIn();
        await customer.accept('confirm');
        await customer.result('Added to Daybook');
        await customer.page.getByRole('button', { name: 'See my calendar' }).click();
        await customer.result(/Your calendar\s*Tasting/);
      },
      ['Added “Tasting” on 2030-05-04'],
    ],
    'Book a courier pickup': [
      async () => {
        await customer.accept('install');
        await customer.accept('confirm');
        await customer.card('form').getByLabel('Day').selectOption({ label: 'Tuesday' });
        await customer.accept('form');
        await customer.result('Pickup on Tuesday');
      },
      ['Booked pickup PP-501 for Tuesday'],
    ],
  };

  const suggested = SUGGESTIONS.flatMap(({ messages }) => messages);
  it.each(LONG ? suggested : ['Refund order TC-1040'])('does what it suggests: %s', async (message) => {
    const [story, ledger] = stories[message];
    await customer.suggest(message);
    await story();
    expect(await customer.ledger()).toEqual(ledger);
  });
});

describe('the start command', () => {
  it.runIf(LONG)('says what to do when the port that was asked for is taken', async () => {
    const taken = createServer().listen(0, '127.0.0.1');
    await once(taken, 'listening');
    const { port } = taken.address();
    const second = spawnDemo({ DEMO_PORT: String(port), DEMO_DATA_DIR: demo.dataDir });
    await second.address;
    taken.close();
    expect(await second.exited).toBe(1);
    expect(second.output()).toMatch(new RegExp(`Port ${port} is taken.*set DEMO_PORT`));
  });
});
