import { afterAll, afterEach, beforeAll, beforeEach, expect, it } from 'vitest';
import { LONG } from '../support/long.js';
import { startSite } from './widget-site.js';

let site;
beforeAll(async () => {
  site = await startSite({ proxied: true });
});
beforeEach(() => {
  site.proxy.mend();
  site.stage.script(() => 'Hello from the shop');
});
afterEach(() => site.closePages());
afterAll(() => site?.close());

const PATIENCE = { timeout: 30_000 };
const PHONE = { viewport: { width: 390, height: 800 }, isMobile: true, hasTouch: true };
const FITS = '<meta name="viewport" content="width=device-width">';
const fetchedChat = () => site.proxy.state.paths.some((path) => path.includes('/widget/chat'));
const go = (page, path) => page.evaluate((to) => history.pushState({ page: to }, '', to), path);

it('prompts and greets by address, with no chat and no storage until it is touched', async () => {
  const pages = [
    { url: '/pricing', prompt: 'Questions about <b>plans</b>?', prompt_after_seconds: 0, starters: ['Compare plans'] },
    { url: '/cart/*', prompt: 'Need a hand?', prompt_after_seconds: 0, greeting: 'Nearly there' },
  ];
  const tenant = await site.tenant({ widget: { greeting: 'Welcome', pages } });
  const { page, launcher, sockets, errors, foyer, violations } = await site.visit(site.tag(tenant));
  const prompt = page.locator('[part=prompt]');
  const says = (text) => prompt.getByText(text).waitFor();
  await launcher.waitFor();
  await go(page, '/cart/2');
  await says('Need a hand?');
  await go(page, '/about');
  await prompt.waitFor({ state: 'detached' });
  await foyer('update', { prompt: 'Stuck?' });
  await says('Stuck?');
  await foyer('update', { prompt: undefined });
  await go(page, '/pricing');
  await says('Questions about <b>plans</b>?');
  const stored = await page.evaluate(() => localStorage.length + sessionStorage.length);
  expect([stored, sockets, fetchedChat()]).toEqual([0, [], false]);

  expect(await violations()).toEqual([]);
  await page.getByRole('button', { name: 'Dismiss' }).click();
  await prompt.waitFor({ state: 'detached' });
  expect(fetchedChat()).toBe(false);
  await go(page, '/cart');
  await prompt.getByText('Need a hand?').click();
  await page.getByRole('heading', { name: 'Nearly there' }).waitFor();
  await go(page, '/pricing');
  await page.getByRole('button', { name: 'Compare plans' }).waitFor();
  await go(page, '/about');
  await page.getByRole('heading', { name: 'Welcome' }).waitFor();
  expect([await prompt.count(), errors]).toEqual([0, []]);
});

it('shows a reply from staff to a user in a new browser, and opens its conversation', async () => {
  const tenant = await site.tenant({ handoff: { enabled: true } });
  const chat = await site.stage.server.chat(tenant, { user: { id: 'kim' } });
  const staff = site.stage.server.foyer.tenant(tenant).conversations;
  await chat.send('My lamp is cracked');
  await chat.idle();
  const first = chat.conversationId;
  await staff.takeOver(first, { operator: 'Ana' });
  await staff.post(first, { text: 'A **new** one is on its way', operator: 'Ana' });
  await chat.newConversation();
  await chat.send('Another matter');

  const identify = `<script>Foyer = { q: [['identify', '${chat.token}']] }</script>`;
  const { page, sockets, shown } = await site.visit(identify + site.tag(tenant));
  await page.getByRole('button', { name: 'Open chat. Unread messages: 1' }).waitFor();
  expect(sockets).toEqual([]);
  await page.getByRole('button', { name: 'Ana A new one is on its way' }).click();
  await shown('My lamp is cracked');
  await expect.poll(async () => (await chat.conversations()).conversations[1].unread, PATIENCE).toBe(undefined);
  await page.getByRole('button', { name: 'Close chat' }).first().click();
  await page.getByRole('button', { name: 'Open chat', exact: true }).waitFor();

  await staff.post(first, { text: 'It has left', operator: 'Ana' });
  await page.locator('[part=prompt]').getByText('It has left').waitFor();
  await page.evaluate(() => Foyer('logout'));
  await page.locator('[part=prompt]').waitFor({ state: 'detached' });
  await page.getByRole('button', { name: 'Open chat', exact: true }).waitFor();
});

it("on a phone, makes a new line of Enter, and closes on Back with no word to the site's router", async () => {
  // As Turbo does, it wipes the entry's state when it starts, and would draw the page again at any popstate.
  const router = `<script>history.replaceState({ router: 1 }, ''); heard = [];
    addEventListener('popstate', () => heard.push(location.pathname))</script>`;
  const html = FITS + router + site.tag(await site.tenant());
  const { page, launcher, box, foyer, shown } = await site.visit(html, PHONE);
  const home = page.url();
  site.publish(html, {}, '/shop');
  const back = () => page.evaluate(() => history.back());
  const open = async () => {
    await launcher.tap();
    await box.waitFor();
  };
  await launcher.waitFor();
  await go(page, '/shop');
  await open();
  await box.fill('One');
  await box.press('Enter');
  await page.keyboard.type('Two');
  await page.getByRole('button', { name: 'Send' }).tap();
  await shown('Hello from the shop');
  expect(await page.locator('.bubble').textContent()).toBe('One\nTwo');
  await back();
  await box.waitFor({ state: 'hidden' });
  await open();
  await page.getByRole('dialog').getByRole('button', { name: 'Close chat' }).tap();
  await open();
  expect(await page.evaluate(() => heard)).toEqual([]);
  await page.reload();
  await box.waitFor();

  // The site moves on under the open chat.
  await go(page, '/cart');
  await page.waitForFunction(() => history.state.foyer === location.href);
  await back();
  await box.waitFor({ state: 'hidden' });
  expect([page.url(), await page.evaluate(() => heard)]).toEqual([`${site.origin}/cart`, []]);
  // From here on, each Back is one page.
  await back();
  await page.waitForURL('**/shop');
  await page.evaluate(() => new Promise((resolve) => setTimeout(resolve)));
  await back();
  await page.waitForURL(home);

  // The page closes the chat and navigates in one go.
  await open();
  await page.evaluate(() => [Foyer('close'), history.pushState({ page: '/next' }, '', '/next')]);
  await foyer('update', {});
  expect(await page.evaluate(() => history.state)).toEqual({ page: '/next' });
});

it.runIf(LONG)("on Android, closes on the system's close request, of which the router hears nothing", async () => {
  const router = `<script>heard = 0; addEventListener('popstate', () => heard++)</script>`;
  const android = { ...PHONE, userAgent: 'Mozilla/5.0 (Linux; Android 15) Chrome/156.0 Mobile' };
  const { page, open, box } = await site.visit(FITS + router + site.tag(await site.tenant()), android);
  await open();
  // Outside the panel, Escape is a desktop's close request.
  await page.evaluate(() => document.activeElement.shadowRoot?.activeElement.blur());
  await page.keyboard.press('Escape');
  await box.waitFor({ state: 'hidden' });
  await open();
  await page.getByRole('dialog').getByRole('button', { name: 'Close chat' }).tap();
  await box.waitFor({ state: 'hidden' });
  expect(await page.evaluate(() => heard)).toBe(0);
  await page.evaluate(() => history.back());
  await page.waitForURL('about:blank');
});

it('says what is waiting while offline, and then does it', async () => {
  const tenant = await site.tenant({ attachments: { enabled: true } });
  const { page, open, type, shown, menu } = await site.visit(site.tag(tenant));
  const waits = (within) => page.locator(within).getByText('Waiting for a connection').waitFor();
  const cut = async () => {
    site.proxy.cut();
    await page.getByText('Connection lost').waitFor();
  };
  await open();
  await type('First matter');
  await shown('Hello from the shop');
  await cut();
  await page.getByRole('button', { name: 'Helpful', exact: true }).click();
  await waits('.feedback:has([aria-pressed=true])');
  await page.locator('[type=file]').setInputFiles({ name: 'a.txt', mimeType: 'text/plain', buffer: Buffer.from('Hi') });
  await waits('.composer');
  await menu('Conversations');
  await waits('.page');
  site.proxy.mend();
  await page.locator('.entry').waitFor();
  await page.getByRole('button', { name: 'New conversation' }).click();
  await menu('Conversations');
  await page.locator('.entry').waitFor();
  await cut();
  await page.locator('.entry').click();
  await waits('.thread');
  site.proxy.mend();
  await page.locator('.uploads .i-file').waitFor();
  await page.locator('.feedback [aria-pressed=true]').waitFor();

  // A page that is left offline hands its rating on to the next, which owns up to the file.
  await cut();
  await page.getByRole('button', { name: 'Not helpful' }).click();
  await page.locator('[type=file]').setInputFiles({ name: 'b.txt', mimeType: 'text/plain', buffer: Buffer.from('Hi') });
  await waits('.composer');
  const address = page.url();
  await page.goto(`${site.origin}/blank`);
  site.proxy.mend();
  await page.goto(address);
  const rating = () => document.querySelector('foyer-chat')?.visit?.chat?.messages[1]?.feedback?.rating;
  await expect.poll(() => page.evaluate(rating), PATIENCE).toBe('down');
  await page.getByText('b.txt could not be uploaded.').waitFor();
});

it('waits with the list of conversations when the network has gone unnoticed', async () => {
  const { page, open, type, shown, menu } = await site.visit(site.tag(await site.tenant()));
  await open();
  await type('First matter');
  await shown('Hello from the shop');
  await page.route('**/widget/extras-*.js', (route) => route.abort());
  site.proxy.deafen();
  await menu('Conversations');
  await page.locator('.page .skeleton').waitFor();
  site.proxy.cut();
  await page.locator('.page').getByText('Waiting for a connection').waitFor();
  await page.unroute('**/widget/extras-*.js');
  site.proxy.mend();
  await page.locator('.entry').waitFor();
});

it("gives an inline chat the script tag's options, under its own", async () => {
  const tenant = await site.tenant({ widget: { name: 'Config', greeting: 'From the config' } });
  const { page, foyer } = await site.visit(
    `<foyer-chat tenant="${tenant}" name="Own"></foyer-chat>
    <script src="${site.url}/widget.js" data-name="Tag" data-locale="de" data-starters='["Hallo"]'></script>`,
  );
  await page.getByRole('button', { name: 'Hallo' }).waitFor();
  await page.getByRole('textbox', { name: 'Nachricht' }).waitFor();
  expect(await page.getByRole('heading').allInnerTexts()).toEqual(['Own', 'From the config']);
  await foyer('update', { name: 'Updated' });
  await page.getByRole('heading', { name: 'Updated' }).waitFor();
});
