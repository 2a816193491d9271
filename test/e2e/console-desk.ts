import { once } from 'node:events';
import { createServer } from 'node:http';
import axe from 'axe-core';
import { expect } from 'vitest';
import { buildConsole } from '../../scripts/console-build.js';
import { buildWidget } from '../../scripts/widget-build.js';
import { launchBrowser } from '../support/browser.js';
import { LONG } from '../support/long.js';
import { startStage } from '../support/stage.js';
import { ensureBuilt } from './builds.js';

export const ADMIN_KEY = 'the-admin-key-of-the-console-tests';
const SHOTS = process.env.SCREENSHOTS_DIR;
const PREFIX = '/support/chat';

/** Runs in the page. `poll()` then makes at once the readings that the console has planned for the next seconds. */
const offerPolls = `{
  const [planned, set, clear] = [new Map(), setTimeout, clearTimeout];
  window.clearTimeout = (id) => void (planned.delete(id), clear(id));
  window.setTimeout = (act, ms, ...args) => {
    if (!(ms >= 1500 && ms <= 3000)) return set(act, ms, ...args);
    const id = set(() => (planned.delete(id), act(...args)), ms);
    return planned.set(id, act), id;
  };
  window.poll = () => [...planned].forEach(([id, act]) => (clearTimeout(id), act()));
}`;

/**
 * The built console, a real server and a browser. One host serves Foyer under a prefix; another is the tenant's site,
 * with a page that has the widget and a loyalty API that has an OpenAPI document.
 */
export async function startDesk(options = {}) {
  await ensureBuilt(buildWidget, buildConsole);
  const host = createServer((_request, response) => response.writeHead(404).end()).listen(0, '127.0.0.1');
  const partner = { document: {}, calls: [] };
  const site = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url, origin);
    if (pathname === '/') {
      const tag = `<script src="${url}/widget.js" data-tenant="${searchParams.get('tenant')}" async></script>`;
      response.writeHead(200, { 'content-type': 'text/html' });
      return response.end(`<!doctype html><html lang="en"><title>Shop</title><link rel="icon" href="data:,">${tag}`);
    }
    if (pathname !== '/openapi.json') partner.calls.push(`${request.method} ${pathname}`);
    response.writeHead(200, { 'content-type': 'application/json' });
    response.end(JSON.stringify(pathname === '/openapi.json' ? partner.document : { points: 120 }));
  }).listen(0, '127.0.0.1');
  await Promise.all([once(host, 'listening'), once(site, 'listening')]);
  const origin = `http://127.0.0.1:${site.address().port}`;
  const url = `http://127.0.0.1:${host.address().port}${PREFIX}`;
  const [stage, browser] = await Promise.all([
    startStage({ adminKey: ADMIN_KEY, publicUrl: url, ...options }),
    launchBrowser(),
  ]);
  const { foyer } = stage.server;
  foyer.attach(host, { path: PREFIX });
  /** Exceptions, and whatever the content security policy refused. */
  const faults = [];

  /** The page that stays open and signed in from test to test. */
  let signedIn;
  let audits = 0;

  async function newPage() {
    const context = await browser.newContext({ reducedMotion: 'reduce', viewport: { width: 1200, height: 800 } });
    await context.addInitScript(offerPolls);
    const page = await context.newPage();
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (line) => /Content Security Policy|Trusted/.test(line.text()) && faults.push(line.text()));
    return page;
  }

  function operate(page, tenant) {
    const button = (name) => page.getByRole('button', { name, exact: true });
    const dialog = page.getByRole('dialog');
    const picture = (name) => SHOTS && page.screenshot({ path: `${SHOTS}/${name}.png` });
    return {
      picture,
      page,
      button,
      dialog,
      go: (path) => page.goto(`${url}/console/#/${tenant}/${path}`),
      poll: () => page.evaluate('poll()'),
      link: (name) => page.getByRole('link', { name }).first(),
      field: (name) => page.getByLabel(name, { exact: true }),
      shown: (text) => page.getByText(text).filter({ visible: true }).first().waitFor(),
      async confirm(name) {
        await dialog.getByRole('button', { name, exact: true }).click();
        await dialog.waitFor({ state: 'detached' });
      },
      /** Every rule in the light scheme, and contrast again in the dark one. Axe is slow, so only the long run has it. */
      async audit(name = `story-${++audits}`) {
        if (!LONG) return;
        await page.locator('console-app .skeleton').first().waitFor({ state: 'detached' });
        if (await page.evaluate('!window.axe')) await page.evaluate(axe.source);
        for (const [colorScheme, options] of [
          ['light', {}],
          ['dark', { runOnly: ['color-contrast', 'link-in-text-block'] }],
        ]) {
          await page.emulateMedia({ colorScheme });
          await picture(`${colorScheme}-${name}`);
          const { violations, passes } = await page.evaluate(
            (more) => window.axe.run({ preload: false, resultTypes: ['violations'], ...more }),
            options,
          );
          const found = violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.target}`));
          expect.soft(found, `${colorScheme} ${page.url()}`).toEqual([]);
          // Colours that axe cannot read would count as neither.
          expect(passes.map(({ id }) => id)).toContain('color-contrast');
        }
        await page.emulateMedia({ colorScheme: 'light' });
      },
    };
  }

  return {
    stage,
    foyer,
    url,
    origin,
    partner,
    faults,
    tenant: (config = {}) =>
      stage.tenant({ origins: [origin], agents: { shop: { description: 'The shop' } }, ...config }),

    /** `operations` are `'METHOD /path'`, each with its id and its summary. */
    publish(title, operations) {
      const paths = Object.entries(operations).map(([route, [operationId, summary]]) => {
        const [method, path] = route.split(' ');
        return [path, { [method.toLowerCase()]: { operationId, summary, responses: { 200: { description: 'OK' } } } }];
      });
      const info = { title, version: '1', description: 'Loyalty points' };
      partner.document = { openapi: '3.0.3', info, servers: [{ url: origin }], paths: Object.fromEntries(paths) };
      partner.calls.length = 0;
      return `${origin}/openapi.json`;
    },

    stranger: async (tenant) => operate(await newPage(), tenant),

    /** Someone who is signed in by a link, at `path`. */
    async staff(tenant, path, name = 'Ben') {
      const person = operate(signedIn ?? (await newPage()), tenant);
      if (!signedIn) {
        signedIn = person.page;
        await person.page.goto(await foyer.consoleLink());
        await person.page.locator('.nav a').first().waitFor();
      }
      await person.page.evaluate((typed) => localStorage.setItem('foyer-console:name', typed), name);
      // The tests' tenants share this page.
      await person.page.evaluate(() => localStorage.setItem('foyer-console:reach', 'here'));
      await person.go(path);
      return person;
    },

    /** A visitor to the tenant's site, with the widget open. */
    async customer(tenant, address = `${origin}/?tenant=${tenant}`) {
      const page = await newPage();
      await page.goto(address);
      await page.locator('foyer-launcher button').click();
      const box = page.getByRole('textbox', { name: 'Message', exact: true });
      return {
        page,
        shown: (text) => page.getByRole('log').getByText(text).first().waitFor(),
        async say(text) {
          await box.fill(text);
          await box.press('Enter');
        },
      };
    },

    /** Closes all but the page of `staff`. */
    closePages() {
      return Promise.all(browser.contexts().map((context) => context === signedIn?.context() || context.close()));
    },
    async close() {
      await browser.close();
      await stage.server.close();
      host.close();
      site.close();
    },
  };
}
