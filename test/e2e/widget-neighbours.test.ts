import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { build } from 'vite';
import { afterAll, afterEach, beforeAll, beforeEach, expect, it } from 'vitest';
import { compileScript, parse } from 'vue/compiler-sfc';
import { startSite } from './widget-site.js';

// The widget beside what else a page has: banners, dialogs, old habits and frameworks.
let site;
beforeAll(async () => {
  site = await startSite();
});
beforeEach(() => site.stage.script(() => 'Hello from the shop'));
afterEach(() => site.closePages());
afterAll(() => site?.close());

const inRepository = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

it("moves nothing of the page's, and changes none of its styles", async () => {
  const init = () => {
    window.shifts = [];
    new PerformanceObserver((list) => shifts.push(...list.getEntries())).observe({ type: 'layout-shift' });
  };
  const { page, launcher, foyer } = await site.visit(
    '<style>html{display:grid;gap:9px}</style><h1>Shop</h1><p>Text <a href="/">link</a> <button>Buy</button><div style="height:2000px"></div>',
    { init },
  );
  const look = () =>
    page.evaluate(() => [
      ...[...document.querySelectorAll('html, body, body :not(script)')].map((element) => {
        const style = getComputedStyle(element);
        return [
          [...style].map((name) => style.getPropertyValue(name)).join(),
          element.getBoundingClientRect().toJSON(),
        ];
      }),
      document.styleSheets.length + document.adoptedStyleSheets.length,
    ]);
  const before = await look();
  await page.evaluate(
    (tag) => document.head.append(document.createRange().createContextualFragment(tag)),
    site.tag(await site.tenant({ widget: { side: 'left' }, attachments: { enabled: true } })),
  );
  await launcher.waitFor();
  expect(await look()).toEqual(before);
  // With no click, since a shift that follows one would not count.
  await foyer('open');
  await page.locator('.welcome').waitFor();
  expect(await look()).toEqual(before);
  expect(await page.evaluate(() => shifts.reduce((sum, { value }) => sum + value, 0))).toBeLessThan(0.001);
});

it('takes clicks only where it shows, and stays under a cookie banner when told to', async () => {
  const { page, launcher, open, foyer, box } = await site.visit(
    `<style>:root{--foyer-z-index:5}</style><aside hidden style="position:fixed;z-index:6;inset:50% 0 0"></aside>${site.tag(await site.tenant())}`,
  );
  await launcher.waitFor();
  const { x, y, width } = await launcher.boundingBox();
  const around = [
    [x - 3, y + 28],
    [x + width + 3, y + 28],
    [x + 28, y - 3],
    [x + 2, y + 2],
    [x - 100, y - 100],
  ];
  const hit = (...points) =>
    page.evaluate((all) => all.map((point) => document.elementFromPoint(...point).localName), points);
  const [centre, panel] = [[x + 28, y + 28], around[4]];
  expect(await hit(centre, ...around)).toEqual(['foyer-launcher', ...around.map(() => 'html')]);
  await open();
  expect(await hit(panel)).toEqual(['foyer-chat']);
  await page.locator('aside').evaluate((banner) => banner.toggleAttribute('hidden'));
  expect(await hit(centre, panel)).toEqual(['aside', 'aside']);
  await page.locator('aside').evaluate((banner) => banner.remove());
  await foyer('close');
  await box.waitFor({ state: 'hidden' });
  await page.mouse.move(0, 0);
  expect(await hit(...around)).toEqual(around.map(() => 'html'));
});

it("starts no focus loop with the page's dialogs, and keeps the draft", async () => {
  const { page, box, open, foyer } = await site.visit(
    `<div role="dialog"><input id="field"></div><dialog><input id="native"></dialog>${site.tag(await site.tenant())}`,
  );
  await open();
  await box.fill('my');
  const trap = (capture) =>
    page.evaluate((capture) => {
      window.trap?.abort();
      Object.assign(window, { trap: new AbortController(), pulls: 0 });
      field.focus();
      const pull = ({ target }) => target !== field && ++pulls < 50 && field.focus();
      document.addEventListener('focusin', pull, { capture, signal: trap.signal });
    }, capture);
  const focus = () => page.evaluate(() => [document.activeElement.id, pulls]);

  await trap(false);
  await box.click();
  await page.keyboard.type(' draft');
  expect(await focus()).toEqual(['', 0]);

  await trap(true);
  await box.click();
  await foyer('open');
  await page.keyboard.type('x');
  expect(await focus()).toEqual(['field', 2]);

  await page.evaluate(() => [trap.abort(), document.querySelector('dialog').showModal()]);
  await foyer('open');
  await page.keyboard.type('x');
  expect(await focus()).toEqual(['native', 2]);
  await page.keyboard.press('Escape');
  await box.click();
  expect(await box.inputValue()).toBe('my draft');
});

it('works on a page with no doctype, a legacy character set and an AMD loader, for two tenants', async () => {
  const [one, two] = [await site.tenant(), await site.tenant()];
  const amd = '<script>define = () => { throw new Error("AMD") }; define.amd = {}; module = { exports: {} }</script>';
  const { page, errors } = await site.visit(amd + site.tag(one) + site.tag(two, 'data-side="left"'), {
    doctype: '',
    lang: 'ja',
    headers: { 'content-type': 'text/html; charset=windows-1252' },
  });
  await page.getByRole('button', { name: 'チャットを開く' }).nth(1).waitFor();
  await page.evaluate((ids) => ids.map((id) => Foyer.tenant(id)('send', id)), [one, two]);
  await page.locator('.assistant.done').nth(1).waitFor();
  await page.reload();
  await page.locator('.assistant.done').nth(1).waitFor();
  const shown = await page
    .locator('foyer-chat')
    .evaluateAll((chats) =>
      chats.map((chat) => [
        chat.tenant,
        ...[...chat.shadowRoot.querySelectorAll('.bubble')].map((bubble) => bubble.textContent),
      ]),
    );
  expect(shown.sort()).toEqual([one, two].sort().map((id) => [id, id]));
  expect(errors).toEqual([]);
});

/** The site's own code around each snippet of the docs. `show(token)` draws it, and `show()` removes it. */
const FRAMEWORKS = {
  jsx: {
    component: (snippet) => snippet,
    main: `import { createElement } from 'react'; import { createRoot } from 'react-dom/client'; import { Help } from './help.jsx';
      const root = createRoot(document.querySelector('main'));
      window.show = (token) => root.render(token && createElement(Help, { token, onMessage }));`,
  },
  vue: {
    component: (snippet) => {
      const templateOptions = { compilerOptions: { isCustomElement: (tag) => tag === 'foyer-chat' } };
      const { descriptor } = parse(snippet, { templateParseOptions: templateOptions.compilerOptions });
      return compileScript(descriptor, { id: 'help', inlineTemplate: true, templateOptions }).content;
    },
    main: `import { h, render } from 'vue'; import Help from './help.jsx';
      window.show = (token) => render(token ? h(Help, { token, onMessage }) : null, document.querySelector('main'));`,
  },
};

it.each(Object.keys(FRAMEWORKS))("runs the docs' %s snippet from a site's own bundle", async (language) => {
  const tenant = await site.tenant({ require_sign_in: true });
  const docs = await readFile(inRepository('docs/guides/embedding.md'), 'utf8');
  const snippet = docs.split(`\`\`\`${language}`)[1].split('```')[0];
  const { component, main } = FRAMEWORKS[language];
  const sources = {
    'main.js': `window.heard = []; const onMessage = ({ detail }) => heard.push(detail.role); ${main}`,
    'help.jsx': component(snippet.replace('https://chat.example.com', site.url).replace('acme', tenant)),
  };
  const sourceOf = (id) => Object.keys(sources).find((name) => id.endsWith(name));
  const { output } = await build({
    configFile: false,
    logLevel: 'error',
    oxc: { jsx: { runtime: 'automatic', development: false } },
    resolve: { alias: { 'foyer-chat/widget': inRepository('dist/browser/element.js') } },
    plugins: [
      {
        name: 'site',
        enforce: 'pre',
        resolveId: (id) => sourceOf(id) && inRepository(sourceOf(id)),
        load: (id) => sources[sourceOf(id)],
      },
    ],
    build: { write: false, minify: false, rolldownOptions: { input: 'main.js' } },
  });
  for (const { fileName, code } of output) site.publish(code, { 'content-type': 'text/javascript' }, `/${fileName}`);
  const { page, type, shown, errors, sockets } = await site.visit(
    `<main></main><script type="module" src="/${output.find(({ isEntry }) => isEntry).fileName}"></script>`,
  );
  const show = (token) => page.evaluate((token) => show(token), token);
  const token = await site.sign(tenant, 'kim');
  await show(token);
  await page.locator('.welcome').waitFor();
  await type('Hello');
  await shown('Hello from the shop');
  await page.waitForFunction(() => heard.join() === 'user,assistant');
  expect(await page.content()).not.toContain(token);
  await show(await site.sign(tenant, 'sam'));
  await page.locator('.welcome').waitFor();
  await show(undefined);
  await expect.poll(() => sockets.every((socket) => socket.isClosed()), { timeout: 30_000 }).toBe(true);
  expect(errors).toEqual([]);
});
