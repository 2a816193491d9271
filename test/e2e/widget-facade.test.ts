import { afterAll, afterEach, beforeAll, expect, it } from 'vitest';
import { LONG } from '../support/long.js';
import { startSite } from './widget-site.js';

// The panel's first screen, between a first tap and the arrival of the chat's code.

let site;
beforeAll(async () => {
  site = await startSite();
  site.stage.script(() => 'Hello from the shop');
});
afterEach(() => site.closePages());
afterAll(() => site?.close());

const PHONE = { viewport: { width: 390, height: 800 }, isMobile: true, hasTouch: true };
const DESKTOP = { viewport: { width: 1280, height: 720 } };
const FITS = '<meta name="viewport" content="width=device-width">';
const WIDGET = { name: 'Acme', accent: '#ffd23f', starters: ['Where is my order?', 'Return an item'] };

/** A first visit, on which the chat's code comes only when the test lets it. */
async function visit(options = PHONE, { before = '', attributes = '', config = {} } = {}) {
  const tenant = await site.tenant({ widget: WIDGET, ...config });
  const visitor = await site.visit(FITS + before + site.tag(tenant, attributes), options);
  const { page } = visitor;
  await page.locator('foyer-launcher').waitFor({ state: 'attached' });
  const held = new Promise((resolve) => page.route('**/widget/chat.js', resolve));
  const facade = page.locator('foyer-facade [role=dialog]');
  const arrive = async () => {
    await facade.waitFor();
    await (await held).continue();
    await facade.waitFor({ state: 'detached' });
  };
  return { ...visitor, tenant, held, facade, arrive, early: facade.getByRole('textbox') };
}

const looksOf = (locator) =>
  locator.evaluateAll((all) =>
    all.map((element) => {
      const { x, y, width, height } = element.getBoundingClientRect();
      const { color, backgroundColor, fontSize, fontWeight, fontFamily, direction } = getComputedStyle(element);
      const place = [x, y, width, height].map(Math.round);
      return {
        place,
        text: element.textContent.trim(),
        color,
        backgroundColor,
        fontSize,
        fontWeight,
        fontFamily,
        direction,
      };
    }),
  );

it('fetches only the loader and the appearance until it is touched, answers a tap at once, and hands text and caret to the chat', async () => {
  const { page, launcher, tenant, facade, early, arrive, box, sockets, errors } = await visit();
  await page.evaluate(() => document.addEventListener('keydown', ({ key }) => (document.title += key)));
  const frame = page.locator('foyer-launcher p');
  const fetched = await page.evaluate(async () => {
    await new Promise((resolve) => requestAnimationFrame(() => (window.requestIdleCallback ?? setTimeout)(resolve)));
    return performance.getEntriesByType('resource').map(({ name }) => name);
  });
  expect(fetched.filter((name) => name.startsWith(site.url))).toEqual([
    `${site.url}/widget.js`,
    `${site.url}/tenants/${tenant}/appearance`,
  ]);
  expect([await page.locator('foyer-facade').count(), await frame.isVisible()]).toEqual([0, false]);
  const slow = new Promise((resolve) => page.route('**/widget/facade.js', resolve));
  await launcher.tap();
  await frame.waitFor();
  const [title, place] = [await frame.innerText(), await frame.boundingBox()];
  await (await slow).continue();
  await facade.waitFor();
  expect([title, place, await frame.isVisible()]).toEqual(['Acme', await facade.boundingBox(), false]);

  await early.tap();
  await page.keyboard.type('my oder');
  for (const _ of 'der') await page.keyboard.press('ArrowLeft');
  expect([await page.evaluate(() => localStorage.length + sessionStorage.length), sockets]).toEqual([0, []]);
  await arrive();
  await page.keyboard.type('r');
  expect([await box.inputValue(), await page.title(), errors]).toEqual(['my order', 'Shop', []]);
});

it.runIf(LONG)('grows its box with the text, as the chat does', async () => {
  const { launcher, early, arrive, box } = await visit();
  await launcher.tap();
  await early.fill('One\nTwo\nThree');
  const first = await early.boundingBox();
  await arrive();
  expect(first.height).toBe(78);
  expect(await box.boundingBox()).toEqual(first);
});

it('keeps what was sent and typed while the chat could not be fetched, sends it once, and then has its later parts', async () => {
  const config = { handoff: { enabled: true } };
  const { page, launcher, facade, early, held, shown, box, menu, violations } = await visit(PHONE, { config });
  await launcher.tap();
  await facade.getByRole('button', { name: 'Return an item' }).tap();
  await early.fill('And another');
  await (await held).abort();
  await facade.getByText('Chat is not available right now.').waitFor();
  expect(await facade.innerText()).toContain('Return an item');
  expect(await violations()).toEqual([]);
  await facade.getByRole('button', { name: 'Try again' }).tap();
  await shown('Hello from the shop');
  expect([await page.locator('.bubble').allInnerTexts(), await box.inputValue()]).toEqual([
    ['Return an item'],
    'And another',
  ]);
  await menu('Talk to a person');
  await page.getByRole('button', { name: 'Go back to the assistant' }).waitFor();
});

it.runIf(LONG).each(['chat.js', 'chat-*.js'])(
  'says that a person is awaited after %s had to be fetched again',
  async (file) => {
    const { page, launcher, menu } = await site.visit(
      site.tag(await site.tenant({ handoff: { enabled: true } })),
      DESKTOP,
    );
    await launcher.waitFor();
    await page.route(`**/widget/${file}`, (route) => route.abort());
    await launcher.dispatchEvent('click');
    const retry = page.getByRole('button', { name: 'Try again' });
    await retry.waitFor();
    await page.unroute(`**/widget/${file}`);
    await retry.click();
    await menu('Talk to a person');
    await page.getByRole('button', { name: 'Go back to the assistant' }).waitFor();
  },
);

it('shows the next person nothing of what was written before a logout', async () => {
  const { page, launcher, facade, early, arrive, box, foyer } = await visit(DESKTOP);
  await launcher.click();
  await facade.waitFor();
  await page.keyboard.type('My secret\nAnd more');
  await facade.getByText('My secret').waitFor();
  await foyer('logout');
  expect([await facade.getByText('My secret').count(), await early.inputValue()]).toEqual([0, '']);
  await arrive();
  expect([await page.locator('.bubble').count(), await box.inputValue()]).toEqual([0, '']);
});

it.each([
  ['a phone', PHONE, ''],
  ...(LONG
    ? [
        ['a dark desktop, on the left', { ...DESKTOP, colorScheme: 'dark' }, 'data-side="left"'],
        ['a phone in Arabic', { ...PHONE, lang: 'ar' }, ''],
        ['a site with its own words', { ...PHONE, lang: 'de' }, `data-strings='{"de":{"greeting":"Moin"}}'`],
      ]
    : []),
])('looks like the panel that takes its place, on %s', async (_, options, attributes) => {
  const { page, launcher, facade, arrive } = await visit(options, { attributes });
  await launcher.click();
  await facade.waitFor();
  await page.mouse.move(0, 0);
  const shared = '[role=dialog], h2 bdi, h3, textarea';
  const first = await looksOf(
    page.locator('foyer-facade').locator(`${shared}, .top > button, .choices button, .bottom button`),
  );
  await arrive();
  const whole = await looksOf(page.locator('foyer-chat').locator(`${shared}, .b-close, .starters button, .send`));
  // The whole panel has more words for screen readers.
  whole[0].text = first[0].text;
  expect(first).toHaveLength(8);
  expect(first).toEqual(whole);
});

it.runIf(LONG)('leaves the focus with a customer who has gone back to the page', async () => {
  const { page, launcher, facade, arrive } = await visit(DESKTOP, { before: '<input>' });
  await launcher.click();
  await facade.waitFor();
  await page.locator('body > input').click();
  await arrive();
  await page.keyboard.type('lamp');
  expect(await page.locator('body > input').inputValue()).toBe('lamp');
});

it.runIf(LONG)("closes on the system's close request", async ({ skip }) => {
  const { page, launcher, facade } = await visit();
  skip(!(await page.evaluate(() => 'CloseWatcher' in window)), 'This browser has no CloseWatcher.');
  await launcher.tap();
  // Outside the panel, Escape is a desktop's close request.
  await facade.blur();
  await page.keyboard.press('Escape');
  await facade.waitFor({ state: 'detached' });
});

it.runIf(LONG)("names the launcher in the page's language", async () => {
  const { page } = await visit({ ...PHONE, lang: 'de-AT' });
  await page.getByRole('button', { name: 'Chat öffnen' }).waitFor();
});

it.runIf(LONG)('stays closed if it was closed, with the draft kept and the focus back where it was', async () => {
  const before = `<button onclick="Foyer('open')">Help</button>`;
  const { page, facade, held, box } = await visit(DESKTOP, { before, attributes: 'data-launcher="none"' });
  const help = page.getByRole('button', { name: 'Help' });
  await help.click();
  await facade.waitFor();
  await page.keyboard.type('Later');
  await page.keyboard.press('Escape');
  await facade.waitFor({ state: 'detached' });
  await (await held).continue();
  await page.locator('.floating.closed').waitFor({ state: 'attached' });
  expect(await help.evaluate((button) => button === document.activeElement)).toBe(true);
  await help.click();
  expect(await box.inputValue()).toBe('Later');
});

it.runIf(LONG)("gives the focus back to the site's own button when the chat that took its place closes", async () => {
  const before = `<button onclick="Foyer('open')">Help</button>`;
  const { page, arrive } = await visit(DESKTOP, { before, attributes: 'data-launcher="none"' });
  await page.getByRole('button', { name: 'Help' }).click();
  await arrive();
  await page.keyboard.press('Escape');
  await page.waitForFunction(() => document.activeElement.textContent === 'Help');
});
