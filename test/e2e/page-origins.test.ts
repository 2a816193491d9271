import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { LONG } from '../support/long.js';
import { calls, resultsIn } from '../support/stage.js';
import { startSite } from './widget-site.js';

let site;
beforeAll(async () => {
  site = await startSite();
});
afterEach(() => site.closePages());
afterAll(() => site?.close());

const ONE_DOMAIN = ['www.shop.localhost', 'till.shop.localhost'];
const TWO_SITES = ['shop.localhost', 'till.localhost'];
const QUEUE = 'window.Foyer ??= (...call) => (Foyer.q ??= []).push(call);';
const PAY = `Foyer('tool', { name: 'pay', execute: () => 'paid' });`;
const on = (host) => site.origin.replace('127.0.0.1', host);
const pageWith = (tenant, script) => `<script>${QUEUE}${script}</script>${site.tag(tenant)}`;
const lastResult = () => resultsIn(site.stage.requests.at(-1) ?? { messages: [] }).at(-1)?.content;
const staysBehind = () => expect.poll(lastResult, { timeout: 18_000 }).toContain('could not follow');

/** A customer on one host, who asks for a page on another. `users` are signed in on each, and `there` runs on the second. */
async function trip(hosts, { users = [], there = '', fragment = '', headers = {} } = {}) {
  const [from, to] = hosts.map(on);
  const tenant = await site.tenant({
    origins: [from, to],
    page_tools: { pay: { description: 'Pay', risk: 'read' } },
    agents: { shop: { description: 'Shop', tools: ['pay', 'open_page'] } },
  });
  const signIn = async (id) => (id ? `Foyer('identify', '${await site.sign(tenant, id)}');` : '');
  const [start, url] = [`${from}/${tenant}`, `${to}/${tenant}/till${fragment}`];
  site.publish(
    pageWith(tenant, await signIn(users[0])),
    { 'referrer-policy': 'no-referrer', ...headers },
    `/${tenant}`,
  );
  site.publish(pageWith(tenant, PAY + there + (await signIn(users[1]))), {}, `/${tenant}/till`);
  const customer = await site.visit('', { locale: 'en' });
  const address = () => customer.page.evaluate(() => location.href).catch(() => '');
  const go = async () => {
    const steps = [calls(['open_page', { url }]), calls(['pay'])];
    site.stage.script((request) =>
      lastResult()?.includes('could not follow')
        ? 'Left'
        : (steps[resultsIn(request).length] ?? `It is ${lastResult()}`),
    );
    await customer.page.goto(start);
    await customer.open();
    await customer.type('To the till');
    await expect.poll(address, { timeout: 18_000 }).toBe(url);
  };
  return { ...customer, address, go, start, url, tenant };
}

/** As Safari and Firefox do between sites. */
const shortenReferrers = (page) =>
  page.addInitScript(() =>
    Object.defineProperty(document, 'referrer', { value: document.referrer.replace(/(?<=\w\/).*/, '') }),
  );

describe('on a page of another origin, the chat', () => {
  it.each([
    [TWO_SITES, '', 'shortened'],
    [ONE_DOMAIN, '#step=2', 'whole'],
    ...(LONG
      ? [
          [TWO_SITES, '#/pay?step=2', 'shortened'],
          [TWO_SITES, '', 'whole'],
        ]
      : []),
  ])(
    'of a visitor is open, and goes on with that page’s tools: %j %s, referrer %s',
    async (hosts, fragment, referrer) => {
      const there = 'window.cookieAtLoad = document.cookie;';
      const { page, address, start, go, shown, errors } = await trip(hosts, { fragment, there });
      if (referrer === 'shortened') await shortenReferrers(page);
      await go();
      await shown('It is paid');
      // Any other host of the domain could read a cookie, or set one.
      expect([await page.evaluate(() => window.cookieAtLoad), errors]).toEqual(['', []]);
      await page.reload();
      await shown('To the till');
      await page.goBack();
      await expect.poll(address).toBe(start);
      await shown('It is paid');
    },
  );

  it.runIf(LONG).each([
    ['a user whom the site signs in there too', 'kim', 'kim'],
    ['a visitor who is signed in there, as on one origin', '', 'lee'],
  ])('goes on for %s', async (_name, ...users) => {
    const { go, shown } = await trip(TWO_SITES, { users });
    await go();
    await shown('It is paid');
  });

  it.runIf(LONG)('goes on for a visitor who has chatted there, and keeps that conversation', async () => {
    const { page, url, open, type, shown, go, menu } = await trip(TWO_SITES);
    site.stage.script(() => 'Said at the till');
    await page.goto(url);
    await open();
    await type('An older question');
    await shown('Said at the till');
    await go();
    await shown('It is paid');
    await page.reload();
    await shown('It is paid');
    await menu('Conversations');
    await page.getByText('An older question').first().click();
    await shown('Said at the till');
  });

  it.runIf(LONG).each([
    ['another user', 'lee'],
    ['nobody', ''],
  ])('of a user stays behind where %s is signed in, and the turn ends', async (_name, other) => {
    const { page, go, box, shown } = await trip(TWO_SITES, { users: ['kim', other] });
    await go();
    await staysBehind();
    expect(await box.isVisible()).toBe(false);
    await page.goBack();
    await shown('Left');
  });

  it.runIf(LONG)('goes on from a page whose CSP allows Foyer and nothing else', async () => {
    const { url } = site;
    const policy = `default-src 'none'; script-src ${url} 'unsafe-inline'; connect-src ${url} ${url.replace('http', 'ws')}; form-action ${url}`;
    const { go, shown } = await trip(TWO_SITES, { headers: { 'content-security-policy': policy } });
    await go();
    await shown('It is paid');
  });

  it.runIf(LONG)('stays behind where the site forbids the form, and the page still opens', async () => {
    const { go } = await trip(TWO_SITES, { headers: { 'content-security-policy': "form-action 'self'" } });
    await go();
    await staysBehind();
  });
});

describe.runIf(LONG)('a pass that one visitor has kept is not taken up by another on the same network', () => {
  async function keptLink() {
    const there = `if (window.keeps) { window.kept = location.href; history.replaceState(null, '', location.pathname); }`;
    const maker = await trip(TWO_SITES, { there });
    await maker.page.addInitScript('window.keeps = true');
    await maker.go();
    return maker.page.evaluate(() => window.kept);
  }

  it('from a link, even one on the site', async () => {
    site.publish(`<a href="${await keptLink()}">A review</a>`, {}, '/reviews');
    const other = await site.visit('', { locale: 'en' });
    await other.page.goto(`${on(TWO_SITES[0])}/reviews`);
    await other.page.locator('a').click();
    await staysBehind();
    expect(await other.box.isVisible()).toBe(false);
  });

  it('by way of another tenant’s relay', async () => {
    const link = await keptLink();
    const redirect = createServer((_request, response) =>
      response.writeHead(302, { location: link, 'referrer-policy': 'origin' }).end(),
    ).listen(0, '127.0.0.1');
    onTestFinished(() => void redirect.close());
    await once(redirect, 'listening');
    const [from, url] = [on('forum.localhost'), `http://127.0.0.1:${redirect.address().port}`];
    const forum = await site.tenant({
      origins: [from, url],
      agents: { forum: { description: 'Forum', tools: ['open_page'] } },
    });
    site.publish(pageWith(forum, ''), {}, '/forum');
    site.stage.script(() => (lastResult() ? 'Done' : calls(['open_page', { url }])));
    const other = await site.visit('', { locale: 'en' });
    await other.page.goto(`${from}/forum`);
    await other.open();
    await other.type('Onward');
    await expect.poll(lastResult, { timeout: 18_000 }).toBeDefined();
    expect([lastResult(), await other.box.isVisible()]).toEqual([expect.stringMatching('could not follow'), false]);
  });
});

it.runIf(LONG)('Foyer’s check leads to no other origin than the one that asks', async () => {
  const { page, tenant, address } = await trip(TWO_SITES);
  const till = on(TWO_SITES[1]);
  const check = `${site.url}/tenants/${tenant}/pass/check?origin=${till}#no=`;
  await page.goto(`${check}${site.origin}/elsewhere`);
  expect(await address()).toContain('/pass/check');
  await page.goto('about:blank');
  await page.goto(`${check}${till}/back`);
  await expect.poll(address).toBe(`${till}/back`);
  expect(site.requested).not.toContain('/elsewhere');
});
