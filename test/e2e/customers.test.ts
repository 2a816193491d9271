import { readFile } from 'node:fs/promises';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { join, PASSWORD } from '../server/staff/people.js';
import { answer, say } from '../support/foyer.js';
import { callThenReport } from '../support/stage.js';
import { startDesk } from './console-desk.js';

vi.setConfig({ testTimeout: 240_000 });

const ZOE = { id: 'shop/4711', name: 'Zoë Müller', email: 'zoe@example.com', attributes: { plan: 'Gold', orders: 12 } };
let desk;
beforeAll(async () => {
  desk = await startDesk();
  desk.stage.tool('refund');
}, 240_000);
afterAll(() => desk?.close());

const eventually = (read) => expect.poll(read, { timeout: 30_000 });

async function saved(page, button) {
  const [download] = await Promise.all([page.waitForEvent('download'), button.click()]);
  return readFile(await download.path(), 'utf8');
}

test('a request about personal data is handled from a search, and a viewer can only look', async () => {
  const { stage } = desk;
  const rules = [{ name: 'large', tools: ['refund'], require: 'args.amount < 100', otherwise: 'approve' }];
  const agents = { shop: { description: 'The shop', tools: ['refund'] } };
  const tenant = await desk.tenant({ agents, rules, handoff: { enabled: true } });
  const { page, go, link, field, button, shown, confirm, audit, dialog } = await desk.staff(tenant, 'customers');
  await shown('No customers yet');
  await audit();

  stage.script(callThenReport(['refund', { amount: 42 }]));
  const zoe = await stage.server.chat(tenant, { user: ZOE });
  await say(zoe, 'Refund my kettle, order #A-1042');
  await answer(zoe);
  stage.script(callThenReport(['refund', { amount: 420 }]));
  const wang = await stage.server.chat(tenant, { user: { id: 'u_7', name: '王小明' } });
  await say(wang, '我的订单还没有退款');
  await answer(wang);
  stage.script(() => 'Returns are free for thirty days.');
  await zoe.newConversation();
  await say(zoe, 'Are returns free?');
  await zoe.feedback(zoe.messages.at(-1).id, { rating: 'down' });
  const visitor = await stage.server.chat(tenant);
  await say(visitor, 'Can I speak to someone?');
  await visitor.requestHandoff();
  await visitor.leaveEmail('ada@post.example');

  const titles = () => page.locator('.cover').allInnerTexts();
  await go('conversations');
  await eventually(titles).toHaveLength(4);
  await field('Search messages and customers').fill('muller 1042');
  await eventually(titles).toEqual(['Refund my kettle, order #A-1042']);
  expect((await saved(page, button('Export CSV'))).trim().split('\r\n')).toEqual([
    expect.stringContaining('Conversation,Title'),
    expect.stringContaining('shop/4711,Zoë Müller'),
  ]);
  await audit();
  await link('Zoë Müller').click();
  await shown('Gold');
  await eventually(titles).toEqual(['Are returns free?', 'Refund my kettle, order #A-1042', 'Refund']);
  await audit();
  expect(JSON.parse(await saved(page, button('Export their data'))).conversations).toHaveLength(2);

  for (const [path, text] of [
    ['approvals', '王小明'],
    ['gaps', 'Are returns free?'],
    ['follow-ups', 'Followed up (UTC)'],
    ['settings/audit', 'tenant.users.export'],
  ]) {
    await go(path);
    await page.locator(`console-${path.split('/')[0]}`).waitFor();
    expect(await saved(page, button('Export CSV'))).toContain(text);
    await audit();
  }

  const { email } = await join({ foyer: desk.foyer, url: desk.url }, tenant, 'viewer');
  const viewer = await desk.stranger(tenant);
  await viewer.go('customers/u_7');
  await viewer.field('Email').fill(email);
  await viewer.field('Password').fill(PASSWORD);
  await viewer.page.keyboard.press('Enter');
  await viewer.shown('Nothing has been done for them.');
  expect(await viewer.page.getByRole('button', { name: /Erase|Export/ }).count()).toBe(0);

  await go('customers');
  await eventually(titles).toHaveLength(3);
  await page.setViewportSize({ width: 375, height: 700 });
  const overflow = () => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  await audit();
  await field('Search name, email or id').fill('zoe@exa');
  await eventually(titles).toEqual(['Zoë Müller']);
  await link('Zoë Müller').press('Enter');
  await shown('Gold');
  expect(await overflow()).toBe(0);
  await button('Erase').press('Enter');
  await dialog.getByRole('textbox').press('Enter');
  await shown('Type the word “erase”.');
  await audit();
  await dialog.getByRole('textbox').fill('Erase');
  await confirm('Erase');
  await eventually(titles).toEqual([expect.stringMatching(/^Visitor /), '王小明']);
  expect(desk.faults).toEqual([]);
});
