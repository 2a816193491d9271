import { once } from 'node:events';
import { createServer } from 'node:http';
import { buildWidget } from '../../scripts/widget-build.js';
import { launchBrowser } from '../support/browser.js';
import { startStage } from '../support/stage.js';

/** The built widget, a real server, a browser, and a site on an origin of its own whose pages each test writes. */
export async function startSite() {
  if (!(await buildWidget())) throw new Error('The widget did not build.');
  const pages = new Map();
  const site = createServer((request, response) => {
    const { html = '', headers = {} } = pages.get(request.url) ?? {};
    response.writeHead(200, { 'content-type': 'text/html', ...headers }).end(html);
  }).listen(0, '127.0.0.1');
  const [stage, browser] = await Promise.all([startStage(), launchBrowser(), once(site, 'listening')]);
  const origin = `http://127.0.0.1:${site.address().port}`;

  return {
    stage,
    origin,
    tenant: (config = {}) =>
      stage.tenant({ origins: [origin], agents: { shop: { description: 'The shop' } }, ...config }),
    tag: (tenant, attributes = '') =>
      `<script src="${stage.server.url}/widget.js" data-tenant="${tenant}" ${attributes} async></script>`,
    sign: (tenant, id) => stage.server.foyer.tenant(tenant).signUser({ id }),

    /** Opens a page with this body. Pass an earlier visit's `context` for a second tab. */
    async visit(body, { headers, context, init, lang = 'en', ...options } = {}) {
      const path = `/${pages.size}`;
      pages.set(path, { html: `<!doctype html><html lang="${lang}"><title>Shop</title><body>${body}`, headers });
      context ??= await browser.newContext({ reducedMotion: 'reduce', ...options });
      const page = await context.newPage();
      const errors = [];
      const sockets = [];
      page.on('pageerror', (error) => errors.push(error.message));
      page.on('console', (line) => line.type() === 'error' && errors.push(line.text()));
      page.on('websocket', (socket) => sockets.push(socket));
      if (init) await page.addInitScript(init);
      await page.goto(origin + path);
      const box = page.getByRole('textbox', { name: 'Message', exact: true });
      const launcher = page.locator('foyer-launcher button');
      return {
        page,
        context,
        errors,
        sockets,
        box,
        launcher,
        foyer: (...call) => page.evaluate((args) => Foyer(...args), call),
        shown: (text) => page.getByRole('log').getByText(text).first().waitFor(),
        async open() {
          await launcher.click();
          await page.locator('.welcome, .message').first().waitFor();
        },
        async type(text) {
          await box.fill(text);
          await box.press('Enter');
        },
        async menu(name) {
          await page.getByRole('button', { name: 'More options' }).click();
          await page.getByRole('menuitem', { name, exact: true }).click();
        },
      };
    },
    closePages: () => Promise.all(browser.contexts().map((context) => context.close())),
    async close() {
      await browser.close();
      await stage.server.close();
      site.close();
    },
  };
}
