import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { buildWidget } from '../../scripts/widget-build.js';
import { launchBrowser } from '../support/browser.js';
import { startStage } from '../support/stage.js';
import { ensureBuilt } from './builds.js';
import { startProxy } from './widget-proxy.js';

const VIEWPORT = { width: 1280, height: 720 };

/**
 * The built widget, a real server, a browser, and a site on an origin of its own whose pages each test writes.
 * With `proxied`, pages reach the server through a proxy, under a path prefix.
 */
export async function startSite({ proxied = false, launch = launchBrowser } = {}) {
  await ensureBuilt(buildWidget);
  const pages = new Map([['/wipe', { html: '<script>localStorage.clear(); sessionStorage.clear()</script>' }]]);
  const requested = [];
  const site = createServer((request, response) => {
    requested.push(request.url);
    const { html = '', headers = {} } = pages.get(request.url) ?? {};
    response.writeHead(200, { 'content-type': 'text/html', ...headers }).end(html);
  }).listen(0, '127.0.0.1');
  const listening = once(site, 'listening');
  const proxy = proxied ? await startProxy(() => stage.server.url) : undefined;
  const [stage, browser] = await Promise.all([startStage({ publicUrl: proxy?.url }), launch(), listening]);
  const url = proxy?.url ?? stage.server.url;
  const origin = `http://127.0.0.1:${site.address().port}`;

  // A new profile or tab costs more than most tests. Each test has its own tenant, so they share one profile and reuse its tabs.
  let shared;
  let idle = [];
  async function tab() {
    shared ??= await browser.newContext({ reducedMotion: 'reduce', viewport: VIEWPORT });
    return idle.pop() ?? shared.newPage();
  }
  async function recycle(page) {
    for (const event of ['pageerror', 'console', 'websocket']) page.removeAllListeners(event);
    if (page.viewportSize().width !== VIEWPORT.width) await page.setViewportSize(VIEWPORT);
    await page.goto(`${origin}/wipe`);
  }

  return {
    tab,
    stage,
    origin,
    url,
    proxy,
    browser,
    requested,
    /** Adds a page or a script to the site, and gives its address. */
    publish(html, headers = {}, path = `/${pages.size}`) {
      pages.set(path, { html, headers });
      return origin + path;
    },
    tenant: (config = {}) =>
      stage.tenant({ origins: [origin], agents: { shop: { description: 'The shop' } }, ...config }),
    tag: (tenant, attributes = '') =>
      `<script src="${url}/widget.js" data-tenant="${tenant}" ${attributes} async></script>`,
    sign: (tenant, id) => stage.server.foyer.tenant(tenant).signUser({ id }),

    /** Opens a page with this body. Visits are tabs of one browser, but for one that has `options` for a profile of its own. */
    async visit(body, { headers, init, lang = 'en', doctype = '<!doctype html>', ...options } = {}) {
      const isApart = Object.keys(options).length > 0;
      const first = init && !isApart ? `<script>(${init})()</script>` : '';
      const address = this.publish(`${doctype}<html lang="${lang}"><title>Shop</title>${first}<body>${body}`, headers);
      const page = isApart ? await browser.newPage({ reducedMotion: 'reduce', ...options }) : await tab();
      const errors = [];
      const sockets = [];
      page.on('pageerror', (error) => errors.push(error.message));
      page.on('console', (line) => line.type() === 'error' && errors.push(line.text()));
      page.on('websocket', (socket) => sockets.push(socket));
      if (init && isApart) await page.addInitScript(init);
      await page.goto(address);
      const box = page.getByRole('textbox', { name: 'Message', exact: true });
      const launcher = page.locator('foyer-launcher button');
      return {
        page,
        context: page.context(),
        errors,
        sockets,
        box,
        launcher,
        foyer: (...call) => page.evaluate((args) => Foyer(...args), call),
        shown: (text) => page.getByRole('log').getByText(text).first().waitFor(),
        /** What axe finds wrong with the widget as it stands, but for the chat's elements that match `except`. */
        async violations(except?) {
          if (!(await page.evaluate(() => 'axe' in window)))
            await page.evaluate(await readFile(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8'));
          const include = 'foyer-chat, foyer-facade, foyer-launcher, foyer-prompt';
          const { violations } = await page.evaluate(
            (context) => axe.run(context, { preload: false, resultTypes: ['violations'] }),
            { include, exclude: except ? [{ fromShadowDom: ['foyer-chat', except] }] : [] },
          );
          return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
        },
        async open() {
          await launcher.click();
          await page.locator('.welcome, .message').first().waitFor();
          // A newcomer is greeted before the chat has connected.
          await page.evaluate(async () => {
            const chats = document.getElementsByTagName('foyer-chat');
            while (![...chats].some(({ shell, visit }) => shell && (visit?.chat?.conversationId || visit?.chat?.error)))
              await new Promise((resolve) => setTimeout(resolve, 20));
          });
        },
        async type(text) {
          await box.fill(text);
          await box.press(options.hasTouch ? 'Control+Enter' : 'Enter');
        },
        async menu(name) {
          await page.getByRole('button', { name: 'More options' }).click();
          await page.getByRole('menuitem', { name, exact: true }).click();
        },
      };
    },
    async closePages() {
      const pages = shared?.pages() ?? [];
      const used = pages.filter((page) => !idle.includes(page));
      const apart = browser.contexts().filter((context) => context !== shared);
      await Promise.all([...used.map(recycle), ...apart.map((context) => context.close())]);
      idle = pages;
    },
    async close() {
      await browser.close();
      await stage.server.close();
      await proxy?.close();
      site.close();
    },
  };
}
