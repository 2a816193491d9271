import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { promisify } from 'node:util';
import express from 'express';
import { launchBrowser } from '../support/browser.js';
import { MANUAL, ORDERS } from './shop.js';
import { RAW } from './trials.js';

const TURN_MS = 25 * 60 * 1000;
const CLI = join(import.meta.dirname, '../../server/cli/bin.ts');

export const VISITS = {
  async 'a routed message, a tool call and a confirm card'({ page, turn, type, ran }) {
    const [routing] = await turn('card', type('Cancel order A-17.'));
    assert.ok(routing.body.response_format ?? routing.body.format, 'The message was not routed');
    const accept = page.locator('.pending[part~=card][part~=confirm] [part~=primary]');
    assert.equal(await accept.count(), 1, 'No confirm card');
    assert.ok(!ran.includes('cancel_order A-17'), 'It ran before the card was answered');
    await turn('confirmed', () => accept.click());
    assert.equal(ran.filter((call) => call === 'cancel_order A-17').length, 1);
    return [];
  },

  async 'a question about crawled pages'({ crawl, keepOnly, turn, type, question }) {
    // Routing is the other visit's subject, and a small router may answer by itself.
    await keepOnly({ manual: MANUAL });
    const summary = await crawl();
    const answering = (await turn('manual', type(question))).at(-1);
    assert.match(JSON.stringify(answering.body), /<document/, `No passage reached the model. ${summary}`);
    return [summary];
  },
};

/** Opens the chat on a site that has the script tag, and serves the help pages beside it. */
export async function inBrowser(visit, { server, config, ran, exchanges }, { pages, question, shot }) {
  const app = express();
  const site = app.listen(0, '127.0.0.1');
  await once(site, 'listening');
  const origin = `http://127.0.0.1:${site.address().port}`;
  const withAgents = (agents) => ({ ...config(agents), origins: [origin] });
  const tenant = await server.tenant(withAgents({ orders: ORDERS, manual: MANUAL }));
  const keepOnly = (agents) => server.foyer.tenants.put(tenant, withAgents(agents));
  app.use('/help', express.static(pages, { index: ['index.en.html', 'index.html'] }));
  app.get('/', (_, response) => {
    response.send(`<!doctype html><html lang="en"><title>Shop</title><h1>Computers with Debian</h1>
      <script src="${server.url}/widget.js" data-tenant="${tenant}" async></script>`);
  });

  const browser = await launchBrowser();
  try {
    const crawl = () => ingest(server, tenant, `${origin}/help/`);
    const page = await browser.newPage({ reducedMotion: 'reduce', viewport: { width: 1000, height: 860 } });
    const errors = [];
    page.on('pageerror', (error) => errors.push(error));
    await page.goto(origin);
    await page.getByRole('button', { name: 'Open chat' }).click();
    /** Does something, and waits until the turn has ended or waits on a card. */
    const turn = async (name, act) => {
      const before = exchanges.length;
      await act();
      const stop = page.getByRole('button', { name: /^Stop/ });
      await stop.waitFor();
      await stop.waitFor({ state: 'hidden', timeout: TURN_MS });
      await page.screenshot({ path: shot(name) });
      assert.ok(exchanges.length > before, 'The model was not asked');
      return exchanges.slice(before);
    };
    const type = (text) => async () => {
      await page.getByRole('textbox', { name: 'Message', exact: true }).fill(text);
      await page.keyboard.press('Enter');
    };

    const lines = await visit({ page, turn, type, crawl, keepOnly, ran, question });
    const shown = await page.locator('[part~=assistant]').allInnerTexts();
    assert.doesNotMatch(shown.join('\n'), RAW);
    assert.deepEqual(errors, []);
    return [...lines, ...shown.map((text) => JSON.stringify(text).slice(0, 240))];
  } finally {
    await browser.close();
    site.close().closeAllConnections();
  }
}

async function ingest({ url, options }, tenant, source) {
  const args = ['--import', 'tsx', CLI, 'ingest', source, '--url', url, '--tenant', tenant];
  const env = { PATH: process.env.PATH, FOYER_ADMIN_KEY: options.adminKey, FOYER_ALLOW_HOSTS: '127.0.0.1' };
  // It exits with 1 when a link in the manual is dead.
  const { stdout, stderr } = await promisify(execFile)(process.execPath, args, { env }).catch((failed) => failed);
  return (stdout || stderr).trim().slice(-400);
}
