import { afterAll, afterEach, beforeAll, beforeEach, expect, it } from 'vitest';
import { ProviderFailure } from '../../server/models/failure.js';
import { textOf } from '../../shared/messages.js';
import { answer, say, until } from '../support/foyer.js';
import { LONG } from '../support/long.js';
import { callThenReport, gate } from '../support/stage.js';
import { startSite } from './widget-site.js';
import { startTour } from './widget-tour.js';

// Every page here reaches Foyer through a proxy, at /support/chat/.
let site, stage, proxy;
beforeAll(async () => {
  site = await startSite({ proxied: true });
  ({ stage, proxy } = site);
  stage.tool('refund');
});
beforeEach(() => {
  proxy.mend();
  stage.script(() => 'Grüße from the shop');
});
afterEach(() => site.closePages());
afterAll(() => site?.close());

const REFUNDS = { agents: { shop: { description: 'The shop', tools: ['refund'] } } };

/** Kim's open widget, and `elsewhere()`, which is Kim on another device with a sound link. */
async function openAsKim(config = {}) {
  const tenant = await site.tenant(config);
  const identify = `<script>Foyer = { q: [['identify', '${await site.sign(tenant, 'kim')}']] }</script>`;
  const tab = async () => {
    const visit = await site.visit(identify + site.tag(tenant));
    await visit.open();
    return visit;
  };
  return { ...(await tab()), tab, elsewhere: () => stage.server.chat(tenant, { user: { id: 'kim' } }) };
}

const texts = (page) => page.locator('.bubble, .prose').allInnerTexts();
const traffic = () => ({
  strays: proxy.state.paths.filter((path) => !path.startsWith('/support/chat/')),
  hasPolled: proxy.state.paths.some((path) => path.includes('transport=polling')),
});

it.each([false, 'ignored'])('polls under the path prefix, where WebSocket upgrades are %s', async (upgrades) => {
  proxy.state.upgrades = upgrades;
  const { page, launcher } = await site.visit(site.tag(await site.tenant()), { lang: 'de', locale: 'de' });
  await page.clock.install();
  await launcher.click();
  await expect.poll(() => proxy.state.paths.join(), { timeout: 30_000 }).toContain('transport=websocket');
  if (upgrades === 'ignored') await page.clock.fastForward(5000);
  await page.locator('.welcome').waitFor();
  await page.getByRole('textbox', { name: 'Nachricht' }).fill('Hallo');
  await page.keyboard.press('Enter');
  await page.locator('.assistant.done').waitFor();
  expect(await texts(page)).toEqual(['Hallo', 'Grüße from the shop']);
  expect(traffic()).toEqual({ strays: [], hasPolled: true });
});

it('shows every card and state under a strict CSP with Trusted Types, right to left, with nothing for axe', {
  timeout: 240_000,
}, async () => {
  const { origin } = new URL(site.url);
  const policy = `default-src 'none'; script-src ${origin}; connect-src ${origin} ${origin.replace('http', 'ws')}; img-src ${origin}; require-trusted-types-for 'script'; trusted-types foyer`;
  const init = () => {
    window.blocked = [];
    addEventListener('securitypolicyviolation', (event) => blocked.push(event.violatedDirective));
  };
  const tour = await startTour(site, { widget: { accent: '#ffe600' } });
  const visit = await site.visit(site.tag(tour.tenant), {
    init,
    lang: 'he',
    colorScheme: 'dark',
    headers: { 'content-security-policy': policy },
  });
  const found = [];
  await tour
    .walk(visit, async (name) => {
      // test/widget has axe on each card by itself; these are the states that need a server.
      const except = LONG ? undefined : '[part~=card], [part~=result]';
      if (/welcome|operator|apps|offline/.test(name)) found.push(...(await visit.violations(except)));
      if (name === 'apps') expect(traffic()).toEqual({ strays: [], hasPolled: false });
    })
    .finally(tour.close);
  expect(await visit.page.locator('.root').getAttribute('dir')).toBe('rtl');
  expect([await visit.page.evaluate(() => blocked), found]).toEqual([[], []]);
  expect(stage.ran.map(({ tool }) => tool)).toEqual([
    'list_orders',
    'book_delivery',
    'delivery_prices',
    'cancel_order',
  ]);
  expect(tour.calendar.state.authorizations[0].get('redirect_uri')).toBe(`${site.url}/connect/callback`);
  expect(tour.calendar.state.calls).toHaveLength(1);
});

it('catches up after a cut in mid-stream, and after a lost acknowledgement', async () => {
  const [middle, end] = [gate(), gate()];
  stage.script(async (_, stream) => {
    stream.onText('One, ');
    await middle;
    stream.onText('two, ');
    await end;
    stream.onText('three.');
    return { text: 'One, two, three.' };
  });
  const { page, type, shown, elsewhere } = await openAsKim();
  await type('Count');
  await shown('One,');
  const other = await elsewhere();
  proxy.cut();
  await page.getByText('Reconnecting').waitFor();
  middle.open();
  await until(other, () => textOf(other.messages[1]).includes('two'));
  proxy.mend();
  await shown('One, two,');
  end.open();
  await page.locator('.assistant.done').waitFor();

  stage.script(() => 'Heard you');
  proxy.deafen();
  await type('Did you hear?');
  await until(other, () => other.messages[3]?.status === 'done');
  expect(await page.locator('.sending').count()).toBe(1);
  proxy.cut();
  proxy.mend();
  await shown('Heard you');
  await page.locator('.sending').waitFor({ state: 'detached' });
  expect(await texts(page)).toEqual(['Count', 'One, two, three.', 'Did you hear?', 'Heard you']);
  expect([other.messages.map(textOf), stage.requests.length]).toEqual([await texts(page), 2]);
});

it('never confirms on a typed yes, shows an answer from elsewhere over one given offline, and runs once for two tabs', async () => {
  stage.script(callThenReport(['refund', { amount: 5 }]));
  const { page, type, shown, tab, elsewhere } = await openAsKim(REFUNDS);
  await type('Refund me');
  await page.locator('.pending').waitFor();
  await type('yes');
  await shown('Dismissed');
  await page.locator('.pending').waitFor();
  expect(stage.ran).toEqual([]);

  proxy.cut();
  await page.getByText('Reconnecting').waitFor();
  const other = await elsewhere();
  await answer(other, false);
  await page.getByRole('button', { name: 'Confirm' }).click();
  proxy.mend();
  await page.locator('.last.done').getByText('Declined', { exact: true }).waitFor();
  expect([await page.locator('[part~=card]').count(), stage.ran]).toEqual([2, []]);

  await say(other, 'Refund me after all');
  await page.reload();
  const pages = [page, (await tab()).page];
  for (const each of pages) await each.locator('.pending').waitFor();
  // Neither tab hears of the other's answer, so both are sent.
  proxy.deafen();
  await Promise.all(pages.map((each) => each.getByRole('button', { name: 'Confirm' }).click()));
  proxy.cut();
  proxy.mend();
  for (const each of pages) await each.locator('.last.done').getByText('Confirmed').waitFor();
  expect(stage.ran).toHaveLength(1);
});

it('gives up on a turn that keeps failing, and retries only on request, five times at most', async () => {
  const failing = (retryable) => () => Promise.reject(new ProviderFailure('It is down.', { retryable }));
  stage.script(failing(true));
  const { page, type, shown } = await openAsKim();
  await type('Hello');
  await shown('could not answer');
  expect(stage.requests).toHaveLength(3);
  stage.script(failing(false));
  const retry = page.getByRole('button', { name: 'Try again' });
  for (let count = 1; count <= 5; count++) {
    const before = await page.evaluate(() => document.querySelector('foyer-chat').visit.chat.messages[1].seq);
    await retry.click();
    await page.waitForFunction((seq) => {
      const { messages, busy } = document.querySelector('foyer-chat').visit.chat;
      return messages[1].seq > seq && !busy;
    }, before);
    expect(stage.requests).toHaveLength(3 + count);
  }
  expect([await retry.count(), await page.locator('[part=error]').count()]).toEqual([0, 1]);
});
