import { afterAll, afterEach, beforeAll, beforeEach, expect, it, vi } from 'vitest';
import { say } from '../support/foyer.js';
import { LONG } from '../support/long.js';
import { textIn } from '../support/stage.js';
import { startSite } from './widget-site.js';

let site;
beforeAll(async () => {
  site = await startSite();
});
beforeEach(() => site.stage.script(() => 'Noted'));
afterEach(() => site.closePages());
afterAll(() => site?.close());

const storage = (page) => page.evaluate(() => JSON.stringify([localStorage, sessionStorage]));

it('leaves nothing of one user to the next, in either tab, and gives it back on return', async () => {
  const tenant = await site.tenant();
  const [a, b] = [await site.sign(tenant, 'user-a'), await site.sign(tenant, 'user-b')];
  const first = await site.visit(site.tag(tenant));
  await first.open();
  await first.type('Before signing in');
  await first.shown('Noted');
  await first.page.evaluate((token) => Foyer('identify', async () => token), a);
  await first.type('A secret');
  await first.page.locator('.assistant.done').nth(1).waitFor();
  await first.box.fill('A draft');
  const second = await site.visit(site.tag(tenant));
  await second.launcher.waitFor();
  await second.foyer('identify', a);
  await second.open();
  await second.shown('A secret');

  const expectNothingOfA = async () => {
    for (const { page, box } of [first, second]) {
      await page.locator('.welcome').waitFor();
      expect(await box.inputValue()).toBe('');
      const left = await page.evaluate(() =>
        JSON.stringify([localStorage, sessionStorage, document.querySelector('foyer-chat').shadowRoot.textContent]),
      );
      expect(left).not.toMatch(/A secret|A draft|user-a|Noted/);
      expect(left).not.toContain(b);
    }
  };
  await first.foyer('identify', b);
  await expectNothingOfA();
  await first.foyer('logout');
  for (const { foyer, shown } of [first, second]) {
    await foyer('identify', a);
    await shown('Before signing in');
    await shown('A secret');
  }
  await second.box.fill('A draft');
  await first.foyer('logout');
  await expectNothingOfA();

  // Both tabs connected at once, and are the same new visitor.
  await first.type('As a visitor');
  await first.shown('Noted');
  await second.menu('Conversations');
  await second.page.locator('.entry', { hasText: 'As a visitor' }).waitFor();
});

it.runIf(LONG)('logs out a tab whose chat has not loaded, and sends no context of one user with the next', async () => {
  const tenant = await site.tenant();
  const [a, b] = [await site.sign(tenant, 'user-a'), await site.sign(tenant, 'user-b')];
  const idle = await site.visit(site.tag(tenant));
  await idle.launcher.waitFor();
  await idle.foyer('identify', a);
  const { launcher, foyer, open, type, shown, page } = await site.visit(site.tag(tenant));
  await launcher.waitFor();
  await foyer('identify', a);
  await foyer('setContext', { plan: 'plan-of-a' });
  await open();
  await type('A secret');
  await shown('Noted');
  await foyer('identify', b);
  await page.locator('.welcome').waitFor();
  await type('This is B');
  await shown('Noted');
  expect(site.stage.requests.map((request) => textIn(request).includes('plan-of-a'))).toEqual([true, false]);

  await foyer('logout');
  await idle.open();
  expect(await idle.page.locator('.message').count()).toBe(0);
});

it('borrows a new token from the tab that signed in, when the last has expired', async () => {
  const tenant = await site.tenant();
  const users = site.stage.server.foyer.tenant(tenant);
  await say(await site.stage.server.chat(tenant, { user: { id: 'kim' } }), 'From Kim');
  const borrower = await site.visit(site.tag(tenant));
  await borrower.launcher.waitFor();
  const lender = await site.visit(site.tag(tenant));
  await lender.open();
  const tokens = [await users.signUser({ id: 'kim' }, { expiresInSeconds: -5 }), await site.sign(tenant, 'kim')];
  await lender.page.evaluate((all) => Foyer('identify', async () => (all.length > 1 ? all.shift() : all[0])), tokens);
  await lender.page.getByText('Your session has ended').waitFor();
  await borrower.launcher.click();
  await borrower.shown('From Kim');
});

it('signs in and out through a tag with no tenant, on a page that has no chat', async () => {
  const tenant = await site.tenant();
  await say(await site.stage.server.chat(tenant, { user: { id: 'kim' } }), 'From Kim');
  const tag = `<script src="${site.url}/widget.js"></script>`;
  const first = await site.visit(tag);
  await first.foyer('identify', await site.sign(tenant, 'kim'));
  await first.page.waitForFunction(() => localStorage.length > 0);
  await first.page.evaluate(
    (html) => document.body.insertAdjacentHTML('beforeend', html),
    `<foyer-chat tenant="${tenant}"></foyer-chat>`,
  );
  await first.shown('From Kim');
  await site.visit(`${tag}<script>Foyer('logout')</script>`);
  await first.page.locator('.welcome').waitFor();
});

it('signs in and out before the chat has loaded, and for an inline chat that comes later', async () => {
  const tenant = await site.tenant();
  await say(await site.stage.server.chat(tenant, { user: { id: 'bob' } }), 'From Bob');
  const [ann, bob] = [await site.sign(tenant, 'ann'), await site.sign(tenant, 'bob')];
  const { page, launcher, type, shown } = await site.visit(site.tag(tenant));
  await launcher.waitFor();
  await page.evaluate(
    async ([ann, bob]) => {
      Foyer('identify', ann);
      Foyer('setContext', { plan: 'plan-of-ann' });
      await new Promise((resolve) => setTimeout(resolve));
      Foyer('logout');
      Foyer('identify', async () => bob);
    },
    [ann, bob],
  );
  expect(await page.evaluate(() => customElements.get('foyer-chat'))).toBeUndefined();
  await page.evaluate(
    (id) => document.body.insertAdjacentHTML('beforeend', `<foyer-chat tenant="${id}"></foyer-chat>`),
    tenant,
  );
  await shown('From Bob');
  await type('More');
  await page.locator('.assistant.done').nth(1).waitFor();
  expect(JSON.stringify(site.stage.requests)).not.toContain('plan-of-ann');
});

it('logs out after the widget was destroyed, whether or not its chat had loaded', async () => {
  const tenant = await site.tenant();
  const { page, launcher, foyer, open, type, shown } = await site.visit(site.tag(tenant));
  for (const hasLoaded of [false, true]) {
    await launcher.waitFor();
    await foyer('identify', await site.sign(tenant, 'ann-the-last'));
    if (hasLoaded) {
      await open();
      await type('From Ann');
      await shown('Noted');
    }
    expect(await storage(page)).toContain('ann-the-last');
    await foyer('destroy');
    await foyer('logout');
    expect(await storage(page)).not.toContain('ann-the-last');
    await foyer('boot');
  }
});

it.each(['in the page', 'fetched'])(
  'does not let Back sign in a user who has left, with a cached token %s',
  async (how) => {
    const tenant = await site.tenant();
    await say(await site.stage.server.chat(tenant, { user: { id: 'ann' } }), 'From Ann');
    const token = await site.sign(tenant, 'ann');
    const cached = { 'cache-control': 'private, max-age=600' };
    const source =
      how === 'fetched' ? `() => fetch('${site.publish(token, cached)}').then((it) => it.text())` : `'${token}'`;
    const withCalls = (calls) => `<script>Foyer = { q: [${calls}] }</script>${site.tag(tenant)}`;
    const { page, type, shown, foyer } = await site.visit(
      withCalls(`['identify', ${source}], ['setContext', { plan: 'plan-of-ann' }], ['open']`),
      { headers: cached },
    );
    await shown('From Ann');
    const goodbye = site.publish(withCalls("['logout']"));
    await page.goto(site.publish(site.tag(tenant)));
    await page.goBack();
    await shown('From Ann');
    await page.goto(goodbye);
    await page.goBack();
    await page.locator('.welcome').waitFor();
    await type('From the next person');
    await shown('Noted');
    expect(await page.locator('.bubble').allInnerTexts()).toEqual(['From the next person']);
    expect(JSON.stringify(site.stage.requests)).not.toContain('plan-of-ann');
    await foyer('identify', token);
    await page.getByRole('button', { name: 'More options' }).click();
    await page.getByRole('menuitem', { name: 'Conversations', exact: true }).click();
    await page.locator('.entry', { hasText: 'From Ann' }).waitFor();
  },
);

it('signs in a user who comes Back with a token that was signed after the logout', async ({ skip }) => {
  const tenant = await site.tenant();
  await say(await site.stage.server.chat(tenant, { user: { id: 'bob' } }), 'From Bob');
  const withCalls = (calls) => `<script>Foyer = { q: [${calls}] }</script>${site.tag(tenant)}`;
  const headers = { 'cache-control': 'no-store' };
  const { page, open, shown } = await site.visit(site.tag(tenant), { headers });
  await open();
  const { pathname } = new URL(page.url());
  await page.evaluate('window.isKept = true');
  await page.goto(site.publish(withCalls("['logout']")));
  // A token gives its time in whole seconds.
  vi.setSystemTime(Date.now() + 2000);
  const token = await site.sign(tenant, 'bob').finally(vi.useRealTimers);
  site.publish(withCalls(`['identify', '${token}'], ['open']`), headers, pathname);
  await page.goBack();
  skip(await page.evaluate('!!window.isKept'), 'This browser keeps a no-store page for Back, over plain HTTP.');
  await shown('From Bob');
});

it("moves a visitor's conversation to the user who signs in, though the chat stays closed", async () => {
  const tenant = await site.tenant();
  const { page, open, type, shown, foyer, launcher } = await site.visit(site.tag(tenant));
  await open();
  await type('Before signing in');
  await shown('Noted');
  await foyer('close');
  const identify = `<script>Foyer = { q: [['identify', '${await site.sign(tenant, 'ann')}']] }</script>`;
  await page.goto(site.publish(identify + site.tag(tenant)));
  const { conversations } = site.stage.server.foyer.tenant(tenant);
  await expect.poll(async () => (await conversations.list()).conversations[0].userId, { timeout: 30_000 }).toBe('ann');
  expect(await launcher.getAttribute('aria-expanded')).toBe('false');
});
