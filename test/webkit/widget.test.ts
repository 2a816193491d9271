import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, expect, it, onTestFinished } from 'vitest';
import { startSite } from '../e2e/widget-site.js';
import { startTour } from '../e2e/widget-tour.js';
import { calls, callThenReport, gate, resultsIn } from '../support/stage.js';
import { DESKTOP, launchWebKit, PHONE } from './browser.js';

/** The driver reads no log, so each page keeps its own, through reloads. */
const NOTE_ERRORS = `for (const type of ['error', 'unhandledrejection', 'securitypolicyviolation'])
  addEventListener(type, (event) => {
    sessionStorage.errors = (sessionStorage.errors ?? '') + (event.message ?? event.reason ?? event.violatedDirective);
  });`;
const QUEUE = `window.Foyer ??= (...call) => { (Foyer.q ??= []).push(call); };`;
const WIDGET = 'foyer-chat, foyer-launcher, foyer-prompt';
/** A card is a form with the role of a group, which this rule frowns on in any browser and WCAG allows. */
const RULES = { 'aria-allowed-role': { enabled: false } };
const eventually = (read) => expect.poll(read, { timeout: 45_000 });

let site, page;
beforeAll(async () => {
  site = await startSite({ proxied: true, launch: launchWebKit });
  ({ page } = site.browser);
});
beforeEach(async () => {
  site.proxy.mend();
  site.stage.script(() => 'Hello from the shop');
  await site.browser.resize(DESKTOP);
});
afterEach(async ({ task }) => {
  if (task.result.state === 'fail') await page.photograph(`failed-${task.name.replace(/\W+/g, '-')}`);
  await page.goto(`${site.origin}/blank`);
  const errors = await page.evaluate(() => sessionStorage.errors);
  await page.evaluate(() => [sessionStorage.clear(), localStorage.clear()]);
  expect(errors).toBe(null);
});
afterAll(() => site?.close());

const html = (tenant, script = '') =>
  `<!doctype html><html lang="en"><meta charset="utf-8"><title>Shop</title><meta name="viewport" content="width=device-width">
  <link rel="icon" href="data:,"><script nonce="own">${NOTE_ERRORS}${QUEUE}${script}</script><h1>Shop</h1>${site.tag(tenant)}`;
const at = (selector) => page.locator(selector).last();
const launcher = () => page.locator('[part~=launcher]');
const shown = (text) => at(`[role=log]:has-text("${text}")`).waitFor();
const draft = () => at('[part=input]').evaluate((box) => box.value);

async function open(tenant, { script, headers } = {}) {
  await page.goto(site.publish(html(tenant, script), headers));
  await launcher().click();
  await at('.welcome').waitFor();
}

async function say(text) {
  await at('[part=input]').fill(text);
  await page.press('Enter');
}

it('confirms a card after a reload and keeps the draft, under a strict content security policy', async () => {
  const { stage, url } = site;
  const preview = () => ({ title: 'Refund your order', rows: [{ label: 'Total', value: '$5.00' }] });
  const agents = { shop: { description: 'The shop', tools: [stage.tool('refund', { preview })] } };
  const tenant = await site.tenant({ agents, widget: { accent: '#ffe600' } });
  stage.script((request) =>
    resultsIn(request)[0] ? 'Your **refund** is on its way.' : calls(['refund', { amount: 5 }]),
  );
  const { origin } = new URL(url);
  const policy = `default-src 'none'; img-src data:; script-src 'nonce-own' ${origin}; connect-src ${origin} ${origin.replace('http', 'ws')}; require-trusted-types-for 'script'; trusted-types foyer`;
  await open(tenant, { headers: { 'content-security-policy': policy } });
  await say('Refund me');
  await at('.pending').waitFor();
  await page.type('my draft');
  await page.reload();
  await at('.pending .primary').click();
  await at('.assistant.done strong:has-text("refund")').waitFor();
  expect([await draft(), stage.ran.length]).toEqual(['my draft', 1]);
  expect(await at('.bubble').evaluate((bubble) => getComputedStyle(bubble).color)).toMatch(/\b0,? 0,? 0\)/);
  await at('[part=input]').click();
  await page.press('Escape');
  await at('[part~=launcher][aria-expanded=false]:focus').waitFor();
});

it.each([
  ['desktop', DESKTOP],
  ['phone', PHONE],
])('walks through every card and result at the size of a %s', async (name, size) => {
  const tour = await startTour(site);
  onTestFinished(tour.close);
  await site.browser.resize(size);
  await page.goto(site.publish(html(tour.tenant)));
  // The tour begins to wait for the window before it clicks.
  const context = { waitForEvent: () => page.opened() };
  await tour.walk({ page, context, launcher: launcher() }, async (stop) => {
    await page.photograph(`${name}-${stop}`);
    expect.soft(await page.violations(WIDGET, RULES), stop).toEqual([]);
    const spill = await page.evaluate(() => {
      const boxes = document.querySelector('foyer-chat').shadowRoot.querySelectorAll('.panel, .scroller');
      return [...boxes].filter((box) => box.scrollWidth > box.clientWidth).map(({ className }) => className);
    });
    expect.soft(spill, `${stop} scrolls sideways`).toEqual([]);
  });
  await at('.sending').waitFor({ state: 'detached' });
});

it('streams under a guardrail, follows the end of a long reply, and stops', async () => {
  const more = gate();
  site.stage.script(async (_request, { onText }) => {
    onText('Write to kim@example.com. ');
    await more;
    onText(`\n\n${'One more line.\n\n'.repeat(60)}The last line.\n\nThen`);
    return gate();
  });
  await open(await site.tenant({ guardrails: { output: [{ type: 'pii_detection', fail_action: 'redact' }] } }));
  await say('Tell me all');
  await shown('Write to [EMAIL].');
  more.open();
  await shown('The last line');
  const gap = () => at('.scroller').evaluate((box) => box.scrollHeight - box.clientHeight - box.scrollTop);
  await eventually(gap).toBeLessThan(2);
  await at('[part=send]').click();
  await at('.last:not(.working)').waitFor();
});

it('keeps an attachment through a reload, and sends it', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'foyer-note-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  await writeFile(join(folder, 'note.txt'), 'The lamp is cracked.');
  await open(await site.tenant({ attachments: { enabled: true } }));
  await at('[type=file]').setInputFiles(join(folder, 'note.txt'));
  await at('.uploads .i-file').waitFor();
  await page.reload();
  await at('.uploads .i-file').waitFor();
  await page.photograph('attachment');
  expect(await at('[part=input]').evaluate((box) => box.offsetWidth)).toBeGreaterThan(200);
  await say('See the note');
  await shown('Hello from the shop');
  await shown('note.txt');
  expect(JSON.stringify(site.stage.requests)).toContain('The lamp is cracked.');
});

it("fills a phone's screen, and closes on Back without leaving the page", async () => {
  await site.browser.resize(PHONE);
  await open(await site.tenant());
  const address = await page.evaluate(() => location.href);
  const fills = (panel) => panel.offsetWidth === innerWidth && panel.offsetHeight === innerHeight;
  expect(await at('.floating').evaluate(fills)).toBe(true);
  await eventually(() => page.evaluate(() => !!history.state?.foyer)).toBe(true);
  await page.evaluate(() => history.back());
  await at('[part=input]').waitFor({ state: 'hidden' });
  await launcher().waitFor();
  expect(await page.evaluate(() => location.href)).toBe(address);
});

it('prompts above the launcher, and shows a reply from staff on a return visit', async () => {
  const pages = [{ url: '/*', prompt: 'Need a hand?', prompt_after_seconds: 0 }];
  const tenant = await site.tenant({ widget: { pages }, handoff: { enabled: true } });
  const address = site.publish(html(tenant));
  await page.goto(address);
  await at('[part=prompt]').waitFor();
  await page.photograph('prompt');
  await at('[part=prompt] button:has-text("Need a hand?")').click();
  await say('My lamp is cracked');
  await shown('Hello from the shop');
  const id = await page.evaluate(() => document.querySelector('foyer-chat').visit.chat.conversationId);
  const { conversations } = site.stage.server.foyer.tenant(tenant);
  await conversations.takeOver(id, { operator: 'Ana' });
  await at('[part=header]:has-text("Ana")').waitFor();
  await page.press('Escape');
  await page.goto(`${site.origin}/blank`);
  await conversations.post(id, { text: 'A new one is on its way' });
  await page.goto(address);
  await at('[part=prompt]:has-text("A new one is on its way")').waitFor();
  await page.photograph('unread');
  await launcher().click();
  await shown('A new one is on its way');
});

it('says only that the team is away, with no model', async () => {
  const day = (ahead) => new Date(Date.now() + ahead * 86_400_000).toISOString().slice(0, 10);
  const hours = { time_zone: 'UTC', weekdays: '09:00-17:00', holidays: [`${day(-1)} to ${day(2)}`] };
  await open(
    await site.tenant({ defaults: { llm: { model: 'offline/keywords' } }, handoff: { enabled: true, hours } }),
  );
  await say('I want to talk to a person');
  await at('[part=handoff]:has-text("away")').waitFor();
  await at('.last.done').waitFor();
  await page.photograph('away');
  expect(await at('.last').evaluate(({ textContent }) => textContent)).not.toContain('That’s');
});

const shop = () =>
  site.tenant({
    page_tools: {
      add: { description: 'Add', confirmation: 'none', parameters: { sku: 'string' } },
      pay: { description: 'Pay', risk: 'read' },
    },
    agents: { shop: { description: 'Shop', tools: ['add', 'pay', 'open_page'] } },
  });
const COUNT = 'localStorage.runs = Number(localStorage.runs ?? 0) + 1';

it('acts on one page, opens another with the chat still open, and goes on with its tools', async () => {
  const tenant = await shop();
  site.publish(html(tenant, `Foyer('tool', { name: 'pay', execute: () => 'paid' })`), {}, '/till');
  const steps = [calls(['add', { sku: 'a' }]), calls(['open_page', { url: '/till' }]), calls(['pay'])];
  site.stage.script((request) => steps[resultsIn(request).length] ?? `It is ${resultsIn(request).at(-1).content}`);
  await open(tenant, { script: `Foyer('tool', { name: 'add', execute() { ${COUNT} } })` });
  await say('Buy it');
  await shown('It is paid');
  expect(await page.evaluate(() => [location.pathname, localStorage.runs])).toEqual(['/till', '1']);
});

it('runs a page tool in the acting tab and not in its duplicate, and not again after a reload', async () => {
  const thought = gate();
  site.stage.script((request) => thought.then(() => callThenReport(['add', { sku: 'a' }])(request)));
  const script = `Foyer('tool', { name: 'add', execute() { ${COUNT}; window.began = true; return new Promise(() => {}); } });
    addEventListener('click', ({ target }) => target.localName === 'h1' && open(location.href));`;
  await open(await shop(), { script });
  await say('Add it');
  await eventually(() => site.stage.requests.length).toBe(1);
  const twin = await page.opened(() => at('h1').click());
  await twin.locator('[role=log]:has-text("Add it")').waitFor();
  thought.open();
  await eventually(() => page.evaluate(() => window.began)).toBe(true);
  await page.reload();
  await shown('unknown');
  expect(await twin.evaluate(() => [localStorage.runs, window.began])).toEqual(['1', null]);
  await twin.close();
});

it.for([
  ['makes a new line of Enter on a touch screen', 'the driver cannot emulate a touch screen'],
  ['stays above the keyboard of a phone', 'WebKitGTK has no keyboard on screen'],
  ['takes functions from WebMCP', 'WebKit has no WebMCP'],
])('%s', ([, reason], { skip }) => skip(reason));
