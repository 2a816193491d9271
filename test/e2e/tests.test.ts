import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { answer, say } from '../support/foyer.js';
import { LONG } from '../support/long.js';
import { calls, resultsIn } from '../support/stage.js';
import { startDesk } from './console-desk.js';

vi.setConfig({ testTimeout: 400_000 });

let desk;
beforeAll(async () => {
  if (LONG) desk = await startDesk();
}, 400_000);
afterAll(() => desk?.close());

test.runIf(LONG)(
  'a conversation becomes a test, which shows what a draft breaks, and a trial sends nothing',
  async () => {
    const { stage, foyer } = desk;
    const input_schema = {
      type: 'object',
      properties: { order: { type: 'string', title: 'Order' } },
      required: ['order'],
    };
    stage.tool('refund', { input_schema });
    stage.script((request) => {
      if (resultsIn(request).length > 0) return 'Your refund is on its way.';
      const order = /A-\d/.exec(request.purpose.query)?.[0];
      return order ? calls(['refund', { order }]) : { calls: [{ name: 'refund', askUser: true }] };
    });
    const rules = [{ name: 'large', tools: ['refund'], require: "args.order != 'A-9'", otherwise: 'approve' }];
    const tenant = await desk.tenant({
      agents: { orders: { description: 'Orders', tools: ['refund'] } },
      rules,
      origins: [],
    });
    const chat = await stage.server.chat(tenant, { user: { id: 'u_42', name: 'Kim Larsen' } });
    await say(chat, 'This is Kim. Please refund A-1');
    await answer(chat);
    const { page, go, button, link, field, shown, audit } = await desk.staff(tenant, 'tests');
    page.setDefaultTimeout(45_000);
    await shown('No tests yet');

    await field('Message to try').fill('One\nTwo\nThree');
    expect((await field('Message to try').boundingBox()).height).toBe(80);
    await field('Message to try').fill('I want a refund');
    await field('Message to try').press('Enter');
    await field('Order').fill('A-9');
    await field('Order').press('Enter');
    await button('Confirm').click();
    await button('Approve as staff').click();
    await shown('Not really sent');
    expect(stage.ran).toHaveLength(1);
    await audit();

    await go(`conversations/${chat.conversationId}`);
    await button('Make a test').click();
    const text = await field('Test, in YAML').inputValue();
    expect(text).toContain('This is Test. Please refund A-1');
    await button('Run').click();
    await shown('Passed');
    await field('Test, in YAML').fill(text.replace('card: confirm', 'crad: confirm'));
    await shown(/Line \d+: .*Did you mean "card"/);
    await field('Test, in YAML').fill(text.replace('{ order: A-1 }', '{ order: A-2 }'));
    await page.reload();
    await button('Run').click();
    await shown('a call with order = "A-1"');
    await audit();
    await button('Discard').click();
    await button('Save').click();
    await shown('Test saved');

    await link('Tests').click();
    await link('New test').click();
    await button('Save').click();
    await button('Delete').waitFor();
    await foyer
      .tenant(tenant)
      .tests.put('j', { text: 'name: is kind\nsteps: [{ say: A-1, expect: { says: sorry } }]' });
    await link('Tests').click();
    await button('Run all').click();
    await shown('1 passed · 2 failed');
    await audit();

    await go('setup/config?view=yaml');
    const config = await field('Config, in YAML').inputValue();
    await field('Config, in YAML').fill(config.replace("'A-9'", "'A-1'"));
    await button('Run on the draft').click();
    await shown('0 passed · 3 failed');
    await page.locator('.test-results summary').last().click();
    await shown('the approval card of refund');
    await audit();
    expect(desk.faults).toEqual([]);
  },
);
