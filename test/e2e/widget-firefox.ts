import assert from 'node:assert/strict';
import { launch } from 'puppeteer-core';
import startDatabase from '../support/global-setup.js';
import { calls, resultsIn } from '../support/stage.js';
import { startSite } from './widget-site.js';

// The main story in Firefox, over WebDriver BiDi: npm run test:firefox -- <path of Firefox> [screenshot.png]
const [executablePath, screenshot] = process.argv.slice(2);
if (!executablePath) throw new Error('Name the browser: npm run test:firefox -- /usr/bin/firefox-esr');

const stopDatabase = await startDatabase();
const site = await startSite({ launch: () => launch({ browser: 'firefox', executablePath, timeout: 120_000 }) });
try {
  const { stage, browser, url } = site;
  const preview = () => ({ title: 'Refund your order', rows: [{ label: 'Total', value: '$5.00' }] });
  const agents = { shop: { description: 'The shop', tools: [stage.tool('refund', { preview })] } };
  const tenant = await site.tenant({ agents, widget: { accent: '#ffe600' } });
  stage.script((request) =>
    resultsIn(request).length > 0
      ? 'Your **refund** is on its way.\n\n- Allow two days'
      : calls(['refund', { amount: 5 }]),
  );
  const policy = `default-src 'none'; script-src ${url}; connect-src ${url} ${url.replace('http', 'ws')}; require-trusted-types-for 'script'; trusted-types foyer`;
  const page = await browser.newPage();
  const errors = [];
  page.on('pageerror', ({ message }) => message.includes('favicon') || errors.push(message));
  await page.setViewport({ width: 900, height: 800 });
  await page.goto(
    site.publish(`<!doctype html><title>Shop</title>${site.tag(tenant)}`, { 'content-security-policy': policy }),
  );

  /** Puppeteer's own waiting evaluates text as code, which the page's policy forbids. */
  const find = async (selector, host = 'foyer-chat') => {
    const handle = await page.evaluateHandle(
      async (host, selector) => {
        for (const end = Date.now() + 60_000; Date.now() < end; await new Promise(requestAnimationFrame)) {
          const root = document.querySelector(host)?.shadowRoot;
          const found = root?.querySelector(selector);
          if (found && root.getAnimations().length === 0) return found;
        }
        throw new Error(`Nothing matches ${selector}`);
      },
      host,
      selector,
    );
    const centre = await handle.evaluate((element) => {
      const { x, y, width, height } = element.getBoundingClientRect();
      return [x + width / 2, y + height / 2];
    });
    return { read: (reader) => handle.evaluate(reader), click: () => page.mouse.click(...centre) };
  };

  await (await find('button', 'foyer-launcher')).click();
  await find('.welcome');
  await (await find('textarea')).click();
  await page.keyboard.type('Refund me\n');
  await find('.pending');
  await page.keyboard.type('my draft');
  await page.reload();
  await (await find('.pending .primary')).click();
  assert.equal(await (await find('.assistant.done strong')).read((bold) => bold.textContent), 'refund');
  assert.equal(await (await find('textarea')).read((box) => box.value), 'my draft');
  const ink = await (await find('.bubble')).read((bubble) => getComputedStyle(bubble).color);
  assert.match(ink, /\b0,? 0,? 0\)/, 'Text on a yellow accent is black.');
  if (screenshot) await page.screenshot({ path: screenshot });
  await (await find('textarea')).click();
  await page.keyboard.press('Escape');
  await find('button[aria-expanded=false]', 'foyer-launcher');
  assert.equal(stage.ran.length, 1);

  // On to another host of one domain, and then to another site.
  const origins = ['www.shop.localhost', 'till.shop.localhost', 'bank.localhost'].map((host) =>
    site.origin.replace('127.0.0.1', host),
  );
  const travelling = await site.tenant({
    origins,
    agents: { shop: { description: 'The shop', tools: ['open_page'] } },
  });
  site.publish(
    `<!doctype html><title>Shop</title>${site.tag(travelling)}`,
    { 'referrer-policy': 'no-referrer' },
    '/on',
  );
  const stops = origins.map((origin) => `${origin}/on`);
  stage.script((request) => {
    const next = stops[resultsIn(request).length + 1];
    return next ? calls(['open_page', { url: next }]) : '**Arrived**';
  });
  await page.goto(stops[0]);
  await (await find('button', 'foyer-launcher')).click();
  await find('.welcome');
  await (await find('textarea')).click();
  await page.keyboard.type('Take me there\n');
  await page.waitForFunction((last) => location.href === last, { timeout: 60_000 }, stops.at(-1));
  assert.equal(await (await find('.assistant.done strong')).read((bold) => bold.textContent), 'Arrived');
  assert.deepEqual(errors, []);
  console.log(`The story passed in ${await browser.version()}.`);
} finally {
  await site.close();
  await stopDatabase();
}
