import { readFile } from 'node:fs/promises';
import { afterAll, afterEach, beforeAll, beforeEach, expect, it } from 'vitest';
import { say } from '../support/foyer.js';
import { gate, textIn } from '../support/stage.js';
import { startSite } from './widget-site.js';

let site;
beforeAll(async () => {
  site = await startSite();
});
beforeEach(() => site.stage.script(() => 'Hello from the shop'));
afterEach(() => site.closePages());
afterAll(() => site?.close());

it('leaves nothing of one user to the next, in either tab, and gives it back on return', async () => {
  const tenant = await site.tenant();
  const [a, b] = [await site.sign(tenant, 'user-a'), await site.sign(tenant, 'user-b')];
  const first = await site.visit(site.tag(tenant));
  await first.open();
  await first.type('Before signing in');
  await first.shown('Hello from the shop');
  await first.page.evaluate((token) => Foyer('identify', async () => token), a);
  await first.type('A secret');
  await first.page.locator('.assistant.done').nth(1).waitFor();
  await first.box.fill('A draft');
  const second = await site.visit(site.tag(tenant), { context: first.context });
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
      expect(left).not.toMatch(/A secret|A draft|user-a|Hello from the shop/);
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
  await first.shown('Hello from the shop');
  await second.menu('Conversations');
  await second.page.locator('.entry', { hasText: 'As a visitor' }).waitFor();
});

it('logs out a tab whose chat has not loaded, and sends no context of one user with the next', async () => {
  const tenant = await site.tenant();
  const [a, b] = [await site.sign(tenant, 'user-a'), await site.sign(tenant, 'user-b')];
  const idle = await site.visit(site.tag(tenant));
  await idle.launcher.waitFor();
  await idle.foyer('identify', a);
  const { launcher, foyer, open, type, shown, page } = await site.visit(site.tag(tenant), { context: idle.context });
  await launcher.waitFor();
  await foyer('identify', a);
  await foyer('setContext', { plan: 'plan-of-a' });
  await open();
  await type('A secret');
  await shown('Hello from the shop');
  await foyer('identify', b);
  await page.locator('.welcome').waitFor();
  await type('This is B');
  await shown('Hello from the shop');
  expect(site.stage.requests.map((request) => textIn(request).includes('plan-of-a'))).toEqual([true, false]);

  await foyer('logout');
  await idle.open();
  expect(await idle.page.locator('.message').count()).toBe(0);
});

it('keeps a draft through a failed token fetch, and the words of a refused message through a reload', async () => {
  const tenant = await site.tenant({ guardrails: { input: [{ type: 'max_length', config: { max_characters: 9 } }] } });
  const { page, launcher, open, type, box, shown } = await site.visit(site.tag(tenant));
  const token = await site.sign(tenant, 'kim');
  const identify = (failures) =>
    page.evaluate(
      ([given, left]) => Foyer('identify', async () => (left-- > 0 ? Promise.reject(new Error('503')) : given)),
      [token, failures],
    );
  await launcher.waitFor();
  await identify(0);
  await open();
  await type('Far too many words');
  await page.locator('.unsent').waitFor();
  site.stage.script(() => Promise.reject(new Error('down')));
  await type('Fewer');
  await page.locator('[part~=error]').getByRole('button').waitFor();
  await box.fill('A draft');
  await page.reload();
  await box.waitFor();
  await identify(1);
  await shown('Fewer');
  await expect.poll(() => box.inputValue(), { timeout: 30_000 }).toBe('Far too many words\nA draft');
});

it('counts a reply that comes while it is closed, on the next page too', async () => {
  const answer = gate<string>();
  site.stage.script(() => answer);
  const { page, open, type, foyer } = await site.visit(site.tag(await site.tenant()));
  await open();
  await type('Hello');
  await page.locator('.assistant.working').waitFor();
  await foyer('close');
  answer.open('At last');
  const launcher = page.getByRole('button', { name: 'Open chat. Unread messages: 1' });
  await launcher.waitFor();
  await page.reload();
  await launcher.click();
  await page.locator('[part=badge]').waitFor({ state: 'hidden' });
});

it('queues a message while offline, and sends it once from the next page', async () => {
  const { page, open, type, shown } = await site.visit(site.tag(await site.tenant()));
  let link;
  let cut = false;
  await page.route('**/socket.io/**', (route) => route.abort());
  await page.routeWebSocket(/socket\.io/, (socket) => {
    link = socket;
    if (!cut) return socket.connectToServer();
    // A socket that closes before its handshake, with no error, would leave the client to wait out its time-out.
    socket.send('0{"sid":"cut","upgrades":[],"pingInterval":25000,"pingTimeout":20000}');
    return socket.close();
  });
  await page.reload();
  await open();
  cut = true;
  await link.close();
  await page.getByText('Reconnecting').waitFor();
  await type('Are you there?');
  await shown('Will be sent when you are back online');
  await page.reload();
  await shown('Are you there?');
  cut = false;
  await shown('Hello from the shop');
  expect(await page.locator('.bubble').allInnerTexts()).toEqual(['Are you there?']);
});

it('lists, opens, downloads and deletes conversations, and pages in a long one', { timeout: 180_000 }, async () => {
  const tenant = await site.tenant({ limits: { messages_per_minute_per_user: 1000 } });
  const chat = await site.stage.server.chat(tenant, { user: { id: 'kim' } });
  for (let count = 0; count < 22; count++) await say(chat, `Question ${count}`);
  const { page, launcher, foyer, open, menu, type, shown, violations } = await site.visit(site.tag(tenant));
  await launcher.waitFor();
  await foyer('identify', chat.token);
  await open();
  await page.locator('.message').nth(39).waitFor();
  expect(await page.locator('.message').count()).toBe(40);
  const [download] = await Promise.all([page.waitForEvent('download'), menu('Download transcript')]);
  expect((await readFile(await download.path(), 'utf8')).match(/Question \d+/g)).toHaveLength(22);
  await menu('New conversation');
  await page.locator('.welcome').waitFor();
  expect(await violations()).toEqual([]);
  await type('Another matter');
  await shown('Hello from the shop');
  await menu('Conversations');
  await page.getByRole('button', { name: 'Delete Another matter' }).click();
  expect(await violations()).toEqual([]);
  await page.getByRole('button', { name: 'Delete', exact: true }).click();
  await page.locator('.doomed').waitFor({ state: 'detached' });
  await page.locator('.entry').click();
  await page.locator('.message').nth(39).waitFor();
  await page.getByRole('log').press('Home');
  await shown('Question 0');
});

it('attaches a file, stores feedback, and leaves an email when nobody comes', async () => {
  const tenant = await site.tenant({ attachments: { enabled: true }, handoff: { enabled: true, timeout_seconds: 1 } });
  const chat = await site.stage.server.chat(tenant, { user: { id: 'kim' } });
  const { page, launcher, foyer, open, menu, type, shown, violations } = await site.visit(site.tag(tenant));
  await launcher.waitFor();
  await foyer('identify', chat.token);
  await open();
  await page
    .locator('[type=file]')
    .setInputFiles({ name: 'note.txt', mimeType: 'text/plain', buffer: Buffer.from('The lamp is cracked.') });
  await page.locator('.uploads .i-file').waitFor();
  await type('See the note');
  await page.getByRole('button', { name: 'Not helpful' }).click();
  await page.getByRole('textbox', { name: 'Add a comment' }).fill('Too short');
  await page.keyboard.press('Enter');
  await shown('Thanks for your feedback');
  await menu('Talk to a person');
  await page.getByRole('textbox', { name: 'Email address' }).fill('kim@example.com');
  await page.getByRole('button', { name: 'More options' }).click();
  expect(await violations()).toEqual([]);
  await page.getByRole('textbox', { name: 'Email address' }).press('Enter');
  await shown('We will write to kim@example.com');

  const stored = await site.stage.server.chat(tenant, { user: { id: 'kim' } });
  expect(JSON.stringify(site.stage.requests)).toContain('The lamp is cracked.');
  expect(stored.messages[1].feedback).toEqual({ rating: 'down', comment: 'Too short' });
  expect(stored.handoff.email).toBe('kim@example.com');
});

it('keeps a draft and a dropped file with their conversation', async () => {
  const { page, box, open, menu, type, shown } = await site.visit(
    site.tag(await site.tenant({ attachments: { enabled: true } })),
  );
  await open();
  await type('First matter');
  await shown('Hello from the shop');
  await box.fill('About the first');
  const dataTransfer = await page.evaluateHandle(() => {
    const data = new DataTransfer();
    data.items.add(new File(['The lamp is cracked.'], 'note.txt', { type: 'text/plain' }));
    return data;
  });
  await box.dispatchEvent('dragover', { dataTransfer });
  await page.getByText('Drop to attach').waitFor();
  await box.dispatchEvent('drop', { dataTransfer });
  await page.locator('.uploads .i-file').waitFor();

  await menu('New conversation');
  await page.locator('.welcome').waitFor();
  expect([await box.inputValue(), await page.locator('.uploads, .drop').count()]).toEqual(['', 0]);
  await type('Second matter');
  await shown('Hello from the shop');
  await box.fill('About the second');
  const reopen = async (title) => {
    await menu('Conversations');
    await page.locator('.entry', { hasText: title }).click();
    await shown(title);
    return box.inputValue();
  };
  expect(await reopen('First matter')).toBe('About the first');
  await box.press('Enter');
  await page.locator('.user.done [part=file]').waitFor();
  await page.reload();
  expect(await reopen('Second matter')).toBe('About the second');
});

it('asks for a sign-in where the tenant needs one, and then sends what was waiting', async () => {
  const tenant = await site.tenant({ require_sign_in: true });
  const { page, launcher, foyer, shown } = await site.visit(site.tag(tenant));
  await launcher.waitFor();
  await foyer('send', 'Let me in');
  await page.getByText('Please sign in to continue.').waitFor();
  await foyer('identify', await site.sign(tenant, 'kim'));
  await shown('Let me in');
  await shown('Hello from the shop');
});

it('says when no language model is on', async () => {
  const { page, open } = await site.visit(
    site.tag(await site.tenant({ defaults: { llm: { model: 'offline/keywords' } } })),
  );
  await open();
  expect(await page.locator('[part=notice]').innerText()).toMatch(/no language model.*ANTHROPIC_API_KEY/s);
});

it('borrows a new token from the tab that signed in, when the last has expired', async () => {
  const tenant = await site.tenant();
  const users = site.stage.server.foyer.tenant(tenant);
  await say(await site.stage.server.chat(tenant, { user: { id: 'kim' } }), 'From Kim');
  const borrower = await site.visit(site.tag(tenant));
  await borrower.launcher.waitFor();
  const lender = await site.visit(site.tag(tenant), { context: borrower.context });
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
  await site.visit(`${tag}<script>Foyer('logout')</script>`, { context: first.context });
  await first.page.locator('.welcome').waitFor();
});
