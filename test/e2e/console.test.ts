import { readFile } from 'node:fs/promises';
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { HELP, page as helpPage, startSite } from '../server/knowledge/sources-site.js';
import { answer, say } from '../support/foyer.js';
import { LONG } from '../support/long.js';
import { calls, callThenReport, resultsIn } from '../support/stage.js';
import { startDesk } from './console-desk.js';

vi.setConfig({ testTimeout: 180_000 });

let desk;
beforeAll(async () => {
  desk = await startDesk();
});
afterEach(async () => {
  await desk.closePages();
  expect(desk.faults.splice(0)).toEqual([]);
});
afterAll(() => desk?.close());

test('the page is served under a prefix, with a policy that runs nothing inline', async () => {
  const response = await fetch(`${desk.url}/console`);
  expect([response.status, response.url]).toEqual([200, `${desk.url}/console/`]);
  const policy = response.headers.get('content-security-policy');
  expect(policy).toMatch(/default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
  expect(policy).not.toMatch(/unsafe/);
  for (const file of ['missing.js', '..%2Findex.html'])
    expect((await fetch(`${desk.url}/console/assets/${file}`)).status).toBe(404);
});

test("a newcomer with no model key gets from a site's address to a widget that answers from its pages, and does a day's work", async () => {
  const site = await startSite({ ...HELP, '/': helpPage('Fern', 'Teas.', '/help/') });
  const tenant = await desk.stage.server.tenant();
  const { page, go, poll, link, field, button, dialog, shown, confirm, audit } = await desk.staff(tenant, 'setup');
  await field('Your site’s address').fill('my shop');
  await button('Read my site').click();
  await shown('This is not a whole address');
  await field('Your site’s address').fill(site.host);
  await button('Read my site').click();
  await shown('What it knows');
  await desk.foyer.tenant(tenant).knowledge.sources.sync('site');
  await poll();
  await shown('Read 6 pages');
  await audit();
  await button('Continue').click();
  await field('The assistant’s name').fill('Fern');
  await field('Customers can ask for a person').check();
  await button('Save and continue').click();
  await field('Message to try').fill('When do parcels leave?');
  await button('Send').click();
  await shown('on Mondays');
  await button('Continue').click();

  await go('overview');
  await go('setup');
  await button('Check').click();
  await shown('The tag is not on this page');
  site.files['/'] += await page.locator('.snippet pre').innerText();
  await button('Check').click();
  await shown('Your assistant is live');
  await audit();
  const customer = await desk.customer(tenant, site.url('/'));
  await customer.say('When do parcels leave?');
  await customer.shown('on Mondays');

  await link('Invite your team').click();
  await button('Invite').press('Enter');
  await field('Email').fill('ana@fern.example');
  await field('Name').fill('Ana');
  await field('Name').press('Enter');
  await shown(`${desk.url}/console/#`);
  await audit();

  await customer.say('I want to talk to a person');
  await link('Inbox').press('Enter');
  await link('talk to a person').press('Enter');
  await button('Take over').press('Enter');
  await field('Your reply').fill('Ben here.');
  await field('Your reply').press('Enter');
  await customer.shown('Ben here.');
  await audit();

  await link('Customers').press('Enter');
  await page.locator('console-customers .cover').press('Enter');
  await button('Erase').press('Enter');
  await dialog.getByRole('textbox').fill('erase');
  await confirm('Erase');
  await shown('No customers yet');
});

test.runIf(LONG)(
  'forms and YAML are one draft, which outlasts a reload without its key, and whose rule has staff approve',
  async () => {
    const tenant = await desk.tenant({
      agents: { shop: { description: 'The shop', tools: [desk.stage.tool('pay')] } },
    });
    const { page, link, field, button, shown, confirm, audit } = await desk.staff(tenant, 'setup/config?view=yaml');
    const editor = field('Config, in YAML');
    await editor.fill((await editor.inputValue()).replace('The shop', 'The shop # on the sign'));
    await link('Agents').click();
    await field('What it helps with').fill('');
    await field('What it helps with').fill('Payments');
    await link('Rules').click();
    await button('Add a rule').click();
    await page.getByLabel('Up to an amount').check();
    await confirm('Add rule');
    await page.getByLabel(/^Pay/).check();
    await field('Which detail is the amount').selectOption('amount');
    await field('At most').fill('1,000');
    await shown('Give a number in digits');
    await audit();
    await field('At most').fill('50');
    await field('Otherwise').selectOption('approve');
    await link('Model').click();
    await button('Add a provider').click();
    await field('Name').fill('openai');
    await confirm('Add');
    await field('API key').last().fill('sk-typed-and-not-saved');
    expect(await page.evaluate('JSON.stringify(localStorage)')).not.toContain('sk-typed');
    await page.reload();
    await shown('Enter it again');
    await field('API key').last().fill('sk-typed-a-second-time');
    await button('Save').click();
    await shown('Saved as version 2');

    await desk.foyer.tenants.patch(tenant, { retention_days: 30 });
    await link('Versions').click();
    await link('Assistant').click();
    await link('YAML').click();
    expect(await editor.inputValue()).toMatch(/description: Payments # on the sign.*"\[hidden\]".*retention_days: 30/s);
    desk.stage.script(callThenReport(['pay', { amount: 51 }]));
    const chat = await desk.stage.server.chat(tenant);
    await say(chat, 'Pay');
    await answer(chat);
    expect(desk.stage.ran).toEqual([]);
    await link('Approvals').click();
    await page.locator('console-approvals li a').click();
    await button('Approve').click();
    await confirm('Approve');
    await shown('It was done');
    expect(desk.stage.ran).toMatchObject([{ args: { amount: 51 } }]);
  },
);

test('what customers, models and contracts wrote stays text, on every page and in the export', async () => {
  const markup = (who) => `<img src=x onerror="window.ran=1"><i id=${who}>${who}</i>`;
  const tool = desk.stage.tool('note', {
    input_schema: { type: 'object' },
    preview: () => ({ title: markup('preview') }),
    run: () => Promise.reject(new Error(markup('error'))),
  });
  const tenant = await desk.tenant({
    agents: { shop: { description: 'Shop', tools: [tool] } },
    handoff: { enabled: true },
  });
  const api = desk.foyer.tenant(tenant);
  const reply = `${markup('model')} [run](javascript:window.ran=1) ![pixel](${desk.origin}/pixel.png)`;
  desk.stage.script((request) =>
    resultsIn(request)[0] ? reply : calls([tool, { [markup('key')]: markup('argument') }]),
  );
  const chat = await desk.stage.server.chat(tenant, { user: { id: 'u1', name: markup('name') } });
  await say(chat, markup('customer'));
  await chat.feedback((await answer(chat)).id, { rating: 'down', comment: markup('comment') });
  await chat.requestHandoff();
  const url = desk.publish(markup('agent'), { 'GET /points': ['points', markup('tool')] });
  const contract = await api.contracts.submit({ protocol: 'sdk_api', agent_id: 'marked', url });
  await api.knowledge.put('help', { id: 'marked', title: markup('document'), text: 'Text' });

  const { page, go, button, shown } = await desk.staff(tenant, 'overview');
  for (const [path, ...writers] of [
    ['conversations', 'name', 'model'],
    [`inbox/${chat.conversationId}`, 'customer', 'name', 'preview', 'model', 'comment'],
    ['follow-ups', 'key'],
    ['review', 'agent'],
    [`review/${contract.id}`, 'tool', 'agent'],
    ['setup/knowledge', 'document'],
    [`conversations/${chat.conversationId}`, 'customer', 'argument', 'model'],
  ]) {
    await go(path);
    for (const who of writers) await shown(`<i id=${who}>${who}</i>`);
    expect(await page.locator('img, i[id], [href^="javascript"]').count(), path).toBe(0);
  }
  expect(await page.evaluate('window.ran')).toBeUndefined();
  expect(desk.partner.calls).toEqual([]);

  const [download] = await Promise.all([page.waitForEvent('download'), button('Export').click()]);
  expect(download.suggestedFilename()).toMatch(/\.json$/);
  const { messages, turns } = JSON.parse(await readFile(await download.path(), 'utf8'));
  expect([messages[0].parts[0].text, turns[0].steps.at(-1).text]).toEqual([markup('customer'), reply]);
});
