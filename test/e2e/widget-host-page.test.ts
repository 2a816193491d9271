import { readdir, readFile } from 'node:fs/promises';
import { afterAll, afterEach, beforeAll, expect, it } from 'vitest';
import { gate } from '../support/stage.js';
import { startSite } from './widget-site.js';

let site;
beforeAll(async () => {
  site = await startSite();
  site.stage.script(() => 'Hello from the **shop**');
});
afterEach(() => site.closePages());
afterAll(() => site?.close());

const PATIENCE = { timeout: 30_000 };

it('stores and connects nothing before it is opened, and adds no global but Foyer', async () => {
  const init = () => Object.defineProperty(window, 'before', { value: new Set(Object.keys(window)) });
  const { page, context, launcher, sockets, foyer, open, errors } = await site.visit(site.tag(await site.tenant()), {
    init,
  });
  await launcher.hover();
  await foyer('logout');
  await foyer('setContext', { plan: 'pro' });
  const stored = await page.evaluate(() => localStorage.length + sessionStorage.length);
  expect([stored, sockets, await context.cookies()]).toEqual([0, [], []]);
  await open();
  expect(await page.evaluate(() => Object.keys(window).filter((key) => !before.has(key)))).toEqual(['Foyer']);
  expect([sockets.length, errors]).toEqual([1, []]);
});

it("looks the same under the page's important rules and root font size", async () => {
  const tag = site.tag(await site.tenant());
  const hostile = `<style>html{font-size:62.5%}:not(:defined){display:none}*{color:red!important;line-height:3!important;
    letter-spacing:4px!important;text-transform:uppercase!important;margin:9px!important;font-family:serif!important}</style>`;
  const looksOf = (page) =>
    page.locator('.panel, .welcome h3, textarea, foyer-launcher button').evaluateAll((elements) =>
      elements.map((element) => {
        const { color, font, letterSpacing, textTransform } = getComputedStyle(element);
        return [color, font, letterSpacing, textTransform, element.getBoundingClientRect().toJSON()];
      }),
    );
  const { page, open } = await site.visit(tag);
  await open();
  const looks = [await looksOf(page)];
  await site.closePages();
  const styled = await site.visit(hostile + tag);
  await styled.open();
  looks.push(await looksOf(styled.page));
  await styled.page.evaluate(() => document.documentElement.style.setProperty('font-size', '50px'));
  looks.push(await looksOf(styled.page));
  expect(looks[0]).toHaveLength(4);
  expect(looks.slice(1)).toEqual([looks[0], looks[0]]);
});

it('keeps its keys from the page, and gives the focus back on Escape', async () => {
  const init = () => {
    const shortcut = ({ key }) => {
      if (key.length === 1) document.title += key;
    };
    for (const type of ['keydown', 'keypress', 'keyup']) {
      addEventListener(type, shortcut);
      document.addEventListener(type, shortcut, { capture: true });
    }
  };
  const { page, box, launcher } = await site.visit(site.tag(await site.tenant({ widget: { starters: ['Hello'] } })), {
    init,
  });
  await launcher.press('Enter');
  await page.locator('textarea:focus').waitFor();
  await page.getByRole('button', { name: 'Hello' }).press('Enter');
  await page.locator('textarea:focus').waitFor();
  await page.keyboard.type('s/ ');
  expect([await box.inputValue(), await page.title()]).toEqual(['s/ ', 'Shop']);
  await page.keyboard.press('Escape');
  await page.locator('foyer-launcher button:focus').waitFor();
  await box.waitFor({ state: 'hidden' });
  await page.keyboard.press('s');
  expect(await page.title()).toContain('Shops');
});

it('keeps one open widget, its draft and the whole answer when the body is replaced or the page reloads', async () => {
  const rest = gate();
  site.stage.script(async (_, stream) => {
    stream.onText('First half, ');
    await rest;
    stream.onText('second half.');
    return { text: 'First half, second half.' };
  });
  const tag = site.tag(await site.tenant());
  const { page, box, open, type, shown, sockets } = await site.visit(tag + tag);
  await open();
  await type('Hello');
  await shown('First half,');
  await box.fill('my draft');
  await page.evaluate(() => document.body.replaceWith(document.body.cloneNode(true)));
  await page.evaluate(() => document.documentElement.replaceChildren(document.createElement('body')));
  await shown('First half,');
  expect([await page.locator('foyer-chat, foyer-launcher').count(), sockets.length]).toEqual([2, 1]);
  await page.reload();
  await shown('First half,');
  rest.open();
  await shown('First half, second half.');
  expect(await box.inputValue()).toBe('my draft');
  await expect.poll(() => page.locator('[aria-live=polite]').innerText(), PATIENCE).toBe('First half, second half.');
});

it('runs early commands, and boots again after destroy', async () => {
  site.stage.script(() => 'Hello from the shop');
  const early = `<script>window.Foyer ??= (...call) => (Foyer.q ??= []).push(call); heard = [];
    for (const name of ['ready', 'open', 'message']) Foyer('on', name, (detail) => heard.push(detail?.role ?? name));
    Foyer('setContext', { plan: 'platinum' }); Foyer('send', 'Early')</script>`;
  const { page, foyer, shown, open, sockets, errors } = await site.visit(early + site.tag(await site.tenant()));
  await page.waitForFunction(() => heard.length >= 4);
  expect((await page.evaluate(() => heard)).sort()).toEqual(['assistant', 'open', 'ready', 'user']);
  expect(JSON.stringify(site.stage.requests)).toContain('platinum');
  await foyer('destroy');
  expect(await page.locator('foyer-chat, foyer-launcher').count()).toBe(0);
  await foyer('boot');
  await open();
  await shown('Early');
  expect([sockets.map((socket) => socket.isClosed()), errors]).toEqual([[true, false], []]);
});

it.each([
  [
    'throws',
    () =>
      ['localStorage', 'sessionStorage'].map((area) =>
        Object.defineProperty(window, area, { get: () => decodeURI('%') }),
      ),
  ],
  ['is full', () => Object.assign(Storage.prototype, { setItem: () => decodeURI('%') })],
  [
    'holds junk',
    () =>
      Object.assign(Storage.prototype, {
        getItem: () => '{"draft":7,"outbox":"[1]","anonymousToken":"x","conversationId":"?"}',
      }),
  ],
])('chats when storage %s', async (_, init) => {
  site.stage.script(() => 'Hello from the shop');
  const { open, type, shown, errors } = await site.visit(site.tag(await site.tenant()), { init });
  await open();
  await type('Hello');
  await shown('Hello from the shop');
  expect(errors).toEqual([]);
});

it('leaves scroll and focus alone when inline, and keeps two tenants apart', async () => {
  site.stage.script(() => 'Hello from the shop');
  const [one, two] = [await site.tenant(), await site.tenant()];
  const { page } = await site.visit(`<div style="height:3000px"></div><foyer-chat tenant="${one}"></foyer-chat>
    <foyer-chat tenant="${two}"></foyer-chat><script src="${site.stage.server.url}/widget.js"></script>`);
  await page.locator('.welcome').nth(1).waitFor();
  await page.evaluate(() =>
    document.querySelectorAll('foyer-chat').forEach((chat) => void chat.send(`For ${chat.tenant}`)),
  );
  await page.locator('.assistant.done').nth(1).waitFor();
  await page.reload();
  await page.locator('.assistant.done').nth(1).waitFor();
  expect(await page.locator('.bubble').allInnerTexts()).toEqual([`For ${one}`, `For ${two}`]);
  expect(await page.evaluate(() => [scrollY, document.activeElement.tagName])).toEqual([0, 'BODY']);
});

it("works inline from the site's own copy, with a token set before the element is defined", async () => {
  site.stage.script(() => 'Hello from the shop');
  const tenant = await site.tenant({ require_sign_in: true });
  const built = new URL('../../dist/browser/', import.meta.url);
  for (const name of await readdir(built, { recursive: true })) {
    if (name.endsWith('.js'))
      site.publish(await readFile(new URL(name, built)), { 'content-type': 'text/javascript' }, `/${name}`);
  }
  const { page, shown, errors } = await site.visit(
    `<foyer-chat server="${site.stage.server.url}" tenant="${tenant}"></foyer-chat>`,
    { lang: 'de' },
  );
  await page
    .locator('foyer-chat')
    .evaluate((chat, token) => void Object.assign(chat, { token }), await site.sign(tenant, 'kim'));
  await page.addScriptTag({ type: 'module', url: '/element.js' });
  await page.getByRole('textbox', { name: 'Nachricht' }).fill('Hallo');
  await page.keyboard.press('Enter');
  await shown('Hello from the shop');
  expect(errors).toEqual([]);
  await page.locator('foyer-chat').evaluate((chat) => void Object.assign(chat, { token: undefined }));
  await page.getByText('Bitte melden Sie sich an').waitFor();
});

it('tells the developer about an unknown tenant, a wrong origin, a bad token and a wrong command', async () => {
  const complaint = async (tenant, ...calls) => {
    const { launcher, foyer, errors } = await site.visit(site.tag(tenant));
    await launcher.waitFor();
    for (const call of calls) await foyer(...call);
    const said = () => errors.filter((line) => line.includes('[Foyer]')).join();
    return { names: (text) => expect.poll(said, PATIENCE).toContain(text) };
  };
  await (await complaint('nobody')).names('"nobody"');
  await site.closePages();
  await (await complaint(await site.tenant({ origins: ['https://elsewhere.example'] }))).names(site.origin);
  await site.closePages();
  const { names } = await complaint(await site.tenant(), ['opne'], ['identify', 'not a token'], ['open']);
  await names('no command "opne"');
  await names('invalid_token');
});
