import { afterAll, afterEach, beforeAll, expect, it } from 'vitest';
import { buildConsole } from '../../scripts/console-build.js';
import { buildWidget } from '../../scripts/widget-build.js';
import { textOf } from '../../shared/messages.js';
import { waitingForStaff } from '../server/approvals/desk.js';
import { join, PASSWORD } from '../server/staff/people.js';
import { say, until } from '../support/foyer.js';
import { startStage } from '../support/stage.js';
import { DESKTOP, launchWebKit, PHONE } from './browser.js';

let stage, browser, page, tenant, approval, customer, email;
beforeAll(async () => {
  if (!(await Promise.all([buildWidget(), buildConsole()])).every(Boolean)) throw new Error('A build failed.');
  [stage, browser] = await Promise.all([startStage({ adminKey: 'the-admin-key-of-the-webkit-tests' }), launchWebKit()]);
  ({ page } = browser);
  approval = await waitingForStaff(stage, { config: { handoff: { enabled: true } } });
  tenant = stage.lastTenant;
  ({ email } = await join(stage.server, tenant, 'owner'));
});
afterEach(async ({ task }) => {
  if (task.result.state === 'fail') await page.photograph(`failed-${task.name.replace(/\W+/g, '-')}`);
});
afterAll(() => Promise.all([browser?.close(), stage?.server.close()]));

const at = (selector) => page.locator(selector);
const go = (path) => page.goto(`${stage.server.url}/console/#/${tenant}/${path}`);
const hrefs = (selector) =>
  page.evaluate((links) => [...document.querySelectorAll(links)].map(({ href }) => href), selector);

it('signs in with a password, and stays signed in after a reload', async () => {
  await go('overview');
  await at('[name=username]').fill(email);
  await at('[name=passphrase]').fill('not the password');
  await page.press('Enter');
  await at('[name=passphrase][aria-invalid=true]').waitFor();
  await page.photograph('console-sign-in');
  await at('[name=passphrase]').fill(PASSWORD);
  await page.press('Enter');
  await at('.nav a').waitFor();
  await page.reload();
  await at('.nav a:has-text("Inbox")').waitFor();
});

it('answers a customer in the inbox', async () => {
  stage.script(() => 'I am sorry to hear that.');
  customer = await stage.server.chat(tenant, { user: { id: 'lee', name: 'Lee Park' } });
  await say(customer, 'My parcel has not come');
  await go('inbox');
  await customer.requestHandoff();
  await at('console-inbox a:has-text("Lee Park")').click();
  await at('button:has-text("Take over")').click();
  await at('textarea[aria-label="Your reply"]').fill('I am on it');
  await page.press('Enter');
  await until(customer, () => customer.messages.some((message) => textOf(message) === 'I am on it'));
  await customer.send('Thank you kindly');
  await at('[role=log]:has-text("Thank you kindly")').waitFor();
  await page.photograph('console-live-chat');
});

it.each([
  ['desktop', DESKTOP],
  ['phone', PHONE],
])('shows every section and tab at the size of a %s', async (name, size) => {
  await browser.resize(size);
  await go('overview');
  await page.evaluate(() => {
    window.faults = [];
    for (const type of ['error', 'unhandledrejection', 'securitypolicyviolation'])
      addEventListener(type, (event) => faults.push(String(event.message ?? event.reason ?? event.violatedDirective)));
  });
  const addresses = new Set(await hrefs('.nav a'));
  addresses.add(`${stage.server.url}/console/#/${tenant}/conversations/${customer.conversationId}`);
  for (const address of addresses) {
    const place = address.split(`${tenant}/`)[1];
    // The driver's own way would load the console afresh.
    await page.evaluate((to) => location.assign(to), address);
    await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
    await at('console-app .skeleton').waitFor({ state: 'detached' });
    expect.soft(await page.violations('html'), place).toEqual([]);
    await page.photograph(`console-${name}-${place.replace(/\W+/g, '-')}`);
    expect.soft(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth), place).toBeLessThan(1);
    for (const tab of await hrefs('.tabs a:not([aria-current=page], [href*="?"])')) addresses.add(tab);
  }
  expect([...addresses].join()).toContain('setup/knowledge');
  expect(await page.evaluate(() => window.faults)).toEqual([]);
});

it('approves a refund', async () => {
  await browser.resize(DESKTOP);
  await go('approvals');
  await at('console-approvals a:has-text("Kim")').click();
  await at('button:has-text("Approve")').click();
  await at('dialog button:has-text("Approve")').click();
  await approval.settled();
  expect(stage.ran).toMatchObject([{ tool: 'refund' }]);
});
