import { afterAll, afterEach, beforeAll, expect, it } from 'vitest';
import { launchBrowser } from '../support/browser.js';
import { LONG } from '../support/long.js';
import { calls, callThenReport, gate, resultsIn } from '../support/stage.js';
import { startSite } from './widget-site.js';

let site;
beforeAll(async () => {
  const args = ['--enable-features=WebMCP', '--enable-blink-features=WebMCP'];
  site = await startSite({ launch: () => launchBrowser({ args }) });
});
afterEach(() => site.closePages());
afterAll(() => site?.close());

const QUEUE = `window.Foyer ??= (...call) => { (Foyer.q ??= []).push(call); return () => Foyer('off', 'tool', call[1]); };`;
/** Counts runs where every tab and every load of the site can see them. */
const COUNT = 'localStorage.runs = Number(localStorage.runs ?? 0) + 1';
const ADD = ['add', { sku: 'a' }];

function shop(more = {}) {
  return site.tenant({
    page_tools: {
      add: { description: 'Add', confirmation: 'none', parameters: { sku: 'string' } },
      pay: { description: 'Pay', risk: 'read' },
    },
    agents: { shop: { description: 'Shop', tools: ['add', 'pay', 'open_page'] } },
    ...more,
  });
}
const pageWith = (tenant, script) => `<script>${QUEUE}${script}</script>${site.tag(tenant)}`;
const offered = () =>
  site.stage.requests.map(({ tools }) =>
    tools
      .map(({ name }) => name)
      .sort()
      .join(),
  );
const inSteps =
  (...steps) =>
  (request) =>
    steps[resultsIn(request).length] ?? `Ended with ${resultsIn(request).at(-1).content}`;

it('acts on one page, opens another with the chat still open, and goes on with its tools', async () => {
  const tenant = await shop();
  site.publish(
    `<title>Till</title>${pageWith(tenant, `Foyer('tool', { name: 'pay', execute: () => 'paid' })`)}`,
    {},
    '/till',
  );
  site.stage.script(inSteps(calls(ADD), calls(['open_page', { url: '/till' }]), calls(['pay'])));
  const customer = await site.visit(
    pageWith(
      tenant,
      `Foyer('tool', { name: 'add', execute: () => { ${COUNT} } }); Foyer('tool', { name: 'pay', execute() {} })();`,
    ),
  );
  await customer.page.setViewportSize({ width: 390, height: 800 });
  await customer.open();
  await customer.type('Buy it');
  await customer.shown('Ended with paid');
  expect(customer.page.url()).toBe(`${site.origin}/till`);
  expect(offered()).toEqual(['add,open_page', 'add,open_page', 'open_page,pay', 'open_page,pay']);
  expect(JSON.parse(resultsIn(site.stage.requests.at(-1))[1].content)).toEqual({
    url: `${site.origin}/till`,
    title: 'Till',
  });
  expect(await customer.page.evaluate(() => localStorage.runs)).toBe('1');
  expect(await customer.page.locator('foyer-card').count()).toBe(0);
  expect(customer.errors).toEqual([]);

  // On a phone the chat leaves most of the new page to be seen, until the customer writes again.
  const top = async () => (await customer.page.getByRole('dialog').boundingBox()).y;
  expect(await top()).toBeGreaterThan(400);
  await customer.box.click();
  await expect.poll(top).toBe(0);
});

it('runs a call in the acting tab and not in its duplicate, and not again after a reload', async () => {
  const tenant = await shop();
  const thought = gate();
  site.stage.script((request) => thought.then(() => callThenReport(ADD)(request)));
  const hangs = `Foyer('tool', { name: 'add', execute: () => { ${COUNT}; window.began = true; return new Promise(() => {}); } })`;
  const customer = await site.visit(
    `<button onclick="window.open(location.href)">Duplicate</button>${pageWith(tenant, hangs)}`,
  );
  const { page, context } = customer;
  await customer.open();
  await customer.type('Add it');
  await expect.poll(() => site.stage.requests.length).toBe(1);
  // A window that a page opens gets a copy of its sessionStorage, as a duplicated tab does.
  const [twin] = await Promise.all([context.waitForEvent('page'), page.getByText('Duplicate').click()]);
  await twin.getByRole('log').getByText('Add it').waitFor();
  thought.open();
  await page.waitForFunction('window.began');
  await page.reload();
  await twin.locator('[part~=error]').waitFor();
  await customer.shown('unknown');
  expect(await twin.evaluate(() => [localStorage.runs, window.began])).toEqual(['1', undefined]);
  await twin.close();
});

it('takes functions from WebMCP, for declared tools only and while they are registered', async ({ skip }) => {
  const tenant = await shop();
  site.stage.script(inSteps(calls(ADD)));
  const customer = await site.visit(site.tag(tenant));
  const { page } = customer;
  skip(!(await page.evaluate(() => !!document.modelContext?.executeTool)), 'This browser has no WebMCP.');
  await page.evaluate(async () => {
    window.life = new AbortController();
    for (const name of ['add', 'wipe'])
      await document.modelContext.registerTool({ name, description: name, execute: (given) => ({ given }) }, life);
  });
  await customer.open();
  await customer.type('Add it');
  await customer.shown('Ended with {"given":{"sku":"a"}}');
  await page.evaluate(() => life.abort());
  await customer.type('Again');
  await customer.shown('cannot do that');
  expect(offered()).toEqual(['add,open_page', 'add,open_page', 'open_page', 'open_page']);
});

it.runIf(LONG)('follows a single-page app from view to view, with no load', async () => {
  const router = `
    let leave = Foyer('tool', { name: 'add', execute() {} });
    Foyer('tool', { name: 'open_page', execute({ url }) {
      history.pushState({}, '', url);
      leave();
      leave = Foyer('tool', { name: 'pay', execute: () => 'paid' });
    } });`;
  site.stage.script(inSteps(calls(['open_page', { url: '/view' }]), calls(['pay'])));
  const customer = await site.visit(pageWith(await shop(), router));
  await customer.open();
  await customer.type('Pay');
  await customer.shown('Ended with paid');
  expect(offered()).toEqual(['add,open_page', 'open_page,pay', 'open_page,pay']);
  expect([await customer.page.evaluate(() => location.pathname), site.requested.includes('/view')]).toEqual([
    '/view',
    false,
  ]);
});

it.runIf(LONG)('goes on where the next page signs the visitor in', async () => {
  const tenant = await shop();
  const script = `Foyer('identify', '${await site.sign(tenant, 'kim')}'); Foyer('tool', { name: 'pay', execute: () => 'paid' });`;
  site.publish(pageWith(tenant, script), {}, '/account');
  site.stage.script(inSteps(calls(['open_page', { url: '/account' }]), calls(['pay'])));
  const customer = await site.visit(pageWith(tenant, ''));
  await customer.open();
  await customer.type('Pay');
  await customer.shown('Ended with paid');
});

it.runIf(LONG)('opens a place on the same page', async () => {
  site.stage.script(inSteps(calls(['open_page', { url: '#reviews' }])));
  const customer = await site.visit(site.tag(await shop()));
  await customer.open();
  await customer.type('Go');
  await customer.shown('Ended with');
  expect(customer.page.url()).toMatch(/#reviews$/);
});

it.runIf(LONG)(
  'serves an inline chat, from the script tag and the element, and names a tool that the config lacks',
  async () => {
    const tenant = await shop();
    site.stage.script(callThenReport(ADD, ['pay']));
    const script = `Foyer('tool', { name: 'add', execute() {} }); Foyer('tool', { name: 'ad', execute() {} });`;
    const customer = await site.visit(
      `<script>${QUEUE}${script}</script><script src="${site.url}/widget.js" async></script><foyer-chat tenant="${tenant}"></foyer-chat>`,
    );
    await customer.box.waitFor();
    await customer.page.evaluate(() => void document.querySelector('foyer-chat').tool({ name: 'pay', execute() {} }));
    await customer.type('Both');
    await customer.shown('done,done');
    expect(customer.errors).toEqual([`[Foyer] "ad" is not among the tenant's page_tools.`]);
  },
);
