import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { calls, resultsIn } from '../support/stage.js';
import { startDesk } from './console-desk.js';

vi.setConfig({ testTimeout: 180_000 });

let desk;
beforeAll(async () => {
  desk = await startDesk();
});
afterAll(() => desk?.close());

function openShop() {
  const { stage } = desk;
  const input_schema = {
    type: 'object',
    properties: { order: { type: 'string' }, amount: { type: 'number' } },
    required: ['order'],
  };
  stage.tool('get_order', { input_schema, risk: 'read', run: () => ({ status: 'delivered', earlier_refunds: 2 }) });
  const preview = ({ order, amount }) => ({
    title: `Refund order ${order}`,
    rows: [
      { label: 'Amount', value: `$${amount}.00` },
      { label: 'To', value: 'Visa ending 4242' },
    ],
  });
  stage.tool('refund', { input_schema, preview });
  stage.script((request) => {
    const [result] = resultsIn(request);
    if (result) return result.outcome === 'done' ? 'Your refund is on its way.' : 'Nothing was refunded.';
    const [, order] = /order (\S+)\./.exec(request.purpose.query) ?? [];
    return order ? calls(['refund', { order, amount: 480 }]) : 'We ship to all of Europe.';
  });
  const rule = {
    name: 'large-refunds',
    tools: ['refund'],
    facts: { order: { tool: 'get_order', arguments: { order: 'args.order' } } },
    require: 'args.amount <= 200 && order.earlier_refunds == 0',
    otherwise: 'approve',
    message: 'Refunds over $200 need a second look.',
  };
  return desk.tenant({ agents: { shop: { description: 'The shop', tools: ['refund'] } }, rules: [rule] });
}

test('a customer waits, chats on and withdraws, while staff approve, decline and come too late', async () => {
  const tenant = await openShop();
  const { approvals } = desk.foyer.tenant(tenant);
  const customer = await desk.customer(tenant);
  const frames = [];
  const chat = customer.page;
  const waitingCards = chat.locator('[part="card approval"]');
  const request = async (order) => {
    await customer.say(`Please refund order ${order}.`);
    await chat.getByRole('button', { name: 'Confirm', exact: true }).click();
    await waitingCards.filter({ hasText: order }).waitFor();
  };
  await request('A-1');
  expect(await waitingCards.getByRole('button').allInnerTexts()).toEqual(['Withdraw']);
  expect(await chat.getByText('dismisses the request').count()).toBe(0);
  for (const order of ['A-2', 'A-3', 'A-4']) await request(order);
  await customer.say('Do you ship abroad?');
  await customer.shown('all of Europe');

  const { link, button, field, dialog, shown, confirm, audit } = await desk.staff(tenant, 'approvals');
  await link(/Approvals\s*4/).waitFor();
  await link(/Refund order A-1/).click();
  for (const text of ['"earlier_refunds": 2', '3 other requests waiting', 'Do you ship abroad?']) await shown(text);
  await audit();
  await button('Approve').click();
  await field('Note for colleagues').fill('Checked the photo');
  await confirm('Approve');
  await customer.shown('on its way');
  await shown(/Ben approved this.*It was done/s);
  expect(await chat.locator('foyer-message').last().innerText()).toMatch(/A-1\s+Approved.*on its way/s);

  await link(/Refund order A-2/).click();
  await button('Decline').click();
  await field('Message to the customer').fill('Please send us a photo of the damage.');
  await confirm('Decline');
  await customer.shown('a photo of the damage');

  await link(/Refund order A-3/).click();
  await button('Approve').click();
  await approvals.decide((await approvals.list()).approvals[0].id, { approve: false, operator: 'Ana' });
  await dialog.getByRole('button', { name: 'Approve' }).click();
  await shown('Ana has already declined this request.');
  await confirm('Cancel');

  chat.on('websocket', (socket) => socket.on('framereceived', ({ payload }) => frames.push(payload)));
  await chat.reload();
  await link(/Refund order A-4/).click();
  await waitingCards.getByRole('button', { name: 'Withdraw' }).click();
  const withdrawn = chat.locator('summary:focus', { hasText: 'Withdrawn' });
  await expect
    .poll(async () => (await withdrawn.boundingBox()).y)
    .toBeLessThan((await chat.getByRole('textbox').boundingBox()).y);
  await shown('The customer withdrew this request.');
  await shown('Nothing to approve');

  expect(frames.join()).toContain('Visa ending 4242');
  expect(frames.join()).not.toMatch(/earlier_refunds|Checked the photo/);
  expect(desk.stage.ran.filter(({ tool }) => tool === 'refund')).toMatchObject([{ args: { order: 'A-1' } }]);
  expect(desk.faults).toEqual([]);
});
