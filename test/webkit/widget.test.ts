import { afterAll, afterEach, beforeAll, beforeEach, expect, it, onTestFinished } from 'vitest';
import { startSite } from '../e2e/widget-site.js';
import { startTour } from '../e2e/widget-tour.js';
import { gate } from '../support/stage.js';

// Stories that have no twin in test/e2e/.
let site;
beforeAll(async () => {
  site = await startSite({ proxied: true });
});
beforeEach(() => {
  site.proxy.mend();
  site.stage.script(() => 'Hello from the shop');
});
afterEach(() => site.closePages());
afterAll(() => site?.close());

const SHOTS = process.env.SCREENSHOTS_DIR;

it.each([
  ['desktop', { viewport: { width: 1280, height: 860 } }],
  ['phone', { viewport: { width: 375, height: 760 }, hasTouch: true }],
])('walks through every card and result on a %s', async (device, options) => {
  const tour = await startTour(site, { widget: { accent: '#ffe600' } });
  onTestFinished(tour.close);
  const visit = await site.visit(site.tag(tour.tenant), options);
  const { page, violations, errors } = visit;
  await tour.walk(visit, async (stop) => {
    if (SHOTS) await page.screenshot({ path: `${SHOTS}/webkit-${device}-${stop}.png` });
    expect.soft(await violations(), stop).toEqual([]);
    const spill = await page
      .locator('foyer-chat :is(.panel, .scroller)')
      .evaluateAll((all) => all.filter((box) => box.scrollWidth > box.clientWidth).map(({ className }) => className));
    expect.soft(spill, `${stop} scrolls sideways`).toEqual([]);
  });
  await page.locator('.sending').waitFor({ state: 'detached' });
  const bubble = page.locator('.bubble').last();
  expect(await bubble.evaluate((it) => getComputedStyle(it).color)).toMatch(/\b0,? 0,? 0\)/);
  expect(errors).toEqual([]);
});

it('streams under a guardrail, follows the end of a long reply, and stops', async () => {
  const more = gate();
  site.stage.script(async (_request, { onText }) => {
    onText('Write to kim@example.com. ');
    await more;
    onText(`\n\n${'One more line.\n\n'.repeat(60)}The last line.\n\nThen`);
    return gate();
  });
  const tenant = await site.tenant({ guardrails: { output: [{ type: 'pii_detection', fail_action: 'redact' }] } });
  const { page, open, type, shown } = await site.visit(site.tag(tenant));
  await open();
  await type('Tell me all');
  await shown('Write to [EMAIL].');
  more.open();
  await shown('The last line');
  const gap = () => page.getByRole('log').evaluate((box) => box.scrollHeight - box.clientHeight - box.scrollTop);
  await expect.poll(gap, { timeout: 30_000 }).toBeLessThan(2);
  await page.locator('[part=send]').click();
  await page.locator('.last:not(.working)').waitFor();
});

it('shows a visitor who returns the reply that staff wrote meanwhile', async () => {
  const tenant = await site.tenant({ handoff: { enabled: true } });
  const { page, launcher, open, type, shown } = await site.visit(site.tag(tenant));
  await open();
  await type('My lamp is cracked');
  await shown('Hello from the shop');
  const { conversations } = site.stage.server.foyer.tenant(tenant);
  const [{ id }] = (await conversations.list()).conversations;
  await conversations.takeOver(id, { operator: 'Ana' });
  await page.locator('[part=header]', { hasText: 'Ana' }).waitFor();
  await page.keyboard.press('Escape');
  const address = page.url();
  await page.goto(`${site.origin}/blank`);
  await conversations.post(id, { text: 'A new one is on its way' });
  await page.goto(address);
  await page.locator('[part=prompt]', { hasText: 'A new one is on its way' }).waitFor();
  await launcher.click();
  await shown('A new one is on its way');
});

it('says only that the team is away, with no model', async () => {
  const day = (ahead) => new Date(Date.now() + ahead * 86_400_000).toISOString().slice(0, 10);
  const hours = { time_zone: 'UTC', weekdays: '09:00-17:00', holidays: [`${day(-1)} to ${day(2)}`] };
  const config = { defaults: { llm: { model: 'offline/keywords' } }, handoff: { enabled: true, hours } };
  const { page, open, type } = await site.visit(site.tag(await site.tenant(config)));
  await open();
  await type('I want to talk to a person');
  await page.locator('[part=handoff]', { hasText: 'away' }).waitFor();
  expect(await page.locator('.last.done').textContent()).not.toContain('That’s');
});
