import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { buildWidget } from '../../scripts/widget-build.js';
import { startBehindProxy } from '../server/registry/behind-proxy.js';
import { startCalendar } from '../server/registry/calendar.js';
import { launchBrowser } from '../support/browser.js';
import { LONG } from '../support/long.js';
import { serve } from '../support/peers/serve.js';
import { ensureBuilt } from './builds.js';

vi.setConfig({ testTimeout: 180_000 });

const COOP = { 'cross-origin-opener-policy': 'same-origin' };
const ONE_CALL = [{ tool: 'list_events', account: 'kim' }];

// The shop, Foyer and the provider are three sites, and third-party cookies are off throughout.
let server, calendar, browser;
beforeAll(async () => {
  await ensureBuilt(buildWidget);
  [server, calendar] = await Promise.all([startBehindProxy({ host: 'chat.localhost' }), startCalendar()]);
  browser = await launchBrowser({ whole: true, args: ['--test-third-party-cookie-phaseout'] });
});
beforeEach(() => calendar.reset());
afterAll(async () => {
  await browser?.close();
  await Promise.all([server?.close(), calendar?.close()]);
});

async function newProfile() {
  const context = await browser.newContext({ reducedMotion: 'reduce', viewport: { width: 900, height: 720 } });
  context.setDefaultTimeout(45_000);
  onTestFinished(() => context.close());
  return context;
}

/** A shop page on which the connect card is waiting. */
async function openCard(headers = {}) {
  const { id } = await server.tenant(
    calendar.request,
    { display_name: 'Calendar' },
    { origins: ['http://shop.localhost:*'] },
  );
  const html = `<!doctype html><title>Shop</title><script src="${server.url}/widget.js" data-tenant="${id}"></script>`;
  const shop = await serve((_request, response) =>
    response.writeHead(200, { 'content-type': 'text/html', ...headers }).end(html),
  );
  onTestFinished(shop.close);
  const context = await newProfile();
  const violations = [];
  context.on('console', (message) => /Content Security Policy/.test(message.text()) && violations.push(message.text()));
  const page = await context.newPage();
  await page.goto(shop.url.replace('127.0.0.1', 'shop.localhost'));
  await page.getByRole('button', { name: 'Open chat' }).click();
  await page.getByRole('textbox', { name: 'Message' }).fill('list_events');
  await page.keyboard.press('Enter');
  const button = page.getByRole('button', { name: /^(Sign in to|Try again)/ });
  await button.waitFor();
  return {
    page,
    button,
    violations,
    async openWindow() {
      const [popup] = await Promise.all([context.waitForEvent('page'), button.click()]);
      await popup.getByRole('button', { name: 'Allow' }).waitFor();
      return popup;
    },
    async finish(popup) {
      await choose(popup, 'Allow');
      await page.getByText('Outcome done: Lunch for kim').first().waitFor();
    },
  };
}

/** The window may have closed itself before the click is reported as done. */
const choose = (popup, name) =>
  popup
    .getByRole('button', { name })
    .click({ noWaitAfter: true })
    .catch((error) => {
      if (!popup.isClosed()) throw error;
    });

test('signs in under a path prefix and strict policies, only in the profile that began; the window closes and the turn resumes once', async () => {
  const { origin } = new URL(server.url);
  const policy = `default-src 'none'; script-src ${origin}; connect-src ${origin} ${origin.replace('http', 'ws')}; form-action ${origin}`;
  const { page, openWindow, finish, violations } = await openCard({
    'content-security-policy': policy,
    'referrer-policy': 'no-referrer',
  });
  await page.reload();
  const popup = await openWindow();

  const other = await (await newProfile()).newPage();
  await other.goto(`${calendar.issuer}/auth?${calendar.state.authorizations[0]}`);
  await other.getByLabel('Account').fill('sam');
  await choose(other, 'Allow');
  await other.getByRole('heading', { name: 'This sign-in has expired' }).waitFor();
  expect(calendar.state.grants).toEqual([]);

  await finish(popup);
  await expect.poll(() => popup.isClosed(), { timeout: 30_000 }).toBe(true);
  expect(calendar.state.authorizations[0].get('redirect_uri')).toBe(`${server.url}/connect/callback`);
  expect([calendar.state.calls, violations]).toEqual([ONE_CALL, []]);
});

test.runIf(LONG)('completes when the site and the provider both cut the opener', async () => {
  calendar.state.headers = COOP;
  const { openWindow, finish } = await openCard(COOP);
  await finish(await openWindow());
  expect(calendar.state.calls).toEqual(ONE_CALL);
});

test.runIf(LONG)('offers another try after a blocked window, a closed window and a refusal', async () => {
  const { page, button, openWindow, finish } = await openCard();
  await page.evaluate(() => {
    const { open } = window;
    window.open = () => {
      window.open = open;
      return null;
    };
  });
  await button.click();
  await page.getByText('blocked the sign-in window').waitFor();
  await (await openWindow()).close();
  await page.getByText('The sign-in has not finished').waitFor();
  await choose(await openWindow(), 'Deny');
  await page.getByText('Access was not granted').waitFor();
  expect(calendar.state.calls).toEqual([]);
  await finish(await openWindow());
  expect(calendar.state.calls).toEqual(ONE_CALL);
});
