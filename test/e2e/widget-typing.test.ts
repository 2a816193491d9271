import { afterAll, afterEach, beforeAll, beforeEach, expect, it } from 'vitest';
import { storageKey } from '../../widget/loader/tenure.js';
import { say } from '../support/foyer.js';
import { callThenReport } from '../support/stage.js';
import { startSite } from './widget-site.js';

let site;
beforeAll(async () => {
  site = await startSite();
});
beforeEach(() => site.stage.script(() => 'Noted'));
afterEach(() => site.closePages());
afterAll(() => site?.close());

const storage = (page) => page.evaluate(() => JSON.stringify([localStorage, sessionStorage]));
const shoot = (page, name) => process.env.SHOTS && page.screenshot({ path: `/tmp/br_${name}.png` });

it('keeps a half-filled form through a reload and a question, without its secrets, and not past a logout', async () => {
  const text = { type: 'string' };
  const properties = {
    street: text,
    speed: { enum: ['slow', 'fast'] },
    gift: { type: 'boolean' },
    note: text,
    doorPin: text,
  };
  site.stage.tool('ship', { input_schema: { type: 'object', properties, required: Object.keys(properties) } });
  const actions = [{ label: 'Ship it', tool: 'ship' }];
  site.stage.tool('order', {
    risk: 'read',
    input_schema: { type: 'object' },
    output_hints: { kind: 'record', title: 'Your order', actions },
  });
  site.stage.script(callThenReport(['order', {}]));
  const tenant = await site.tenant({ agents: { shop: { description: 'The shop', tools: ['order', 'ship'] } } });
  const { page, open, type, foyer, shown } = await site.visit(site.tag(tenant));
  await open();
  await type('My order');
  await page.getByRole('button', { name: 'Ship it' }).click();
  await page.getByLabel('Street').fill('Elm Street 4');
  await page.getByLabel('Speed').selectOption('1');
  await page.getByLabel('Gift').check();
  await page.getByLabel('Note').fill('Use 4242 4242 4242 4242');
  await page.getByLabel('Door pin').fill('pin-9911');
  expect(await storage(page)).not.toMatch(/4242 4242|pin-9911/);
  const values = () =>
    page
      .locator('.pending :is(input, select)')
      .evaluateAll((all) => all.map((each) => (each.type === 'checkbox' ? each.checked : each.value)));
  await page.reload();
  await page.locator('.pending').waitFor();
  expect(await values()).toEqual(['Elm Street 4', '1', true, '', '']);
  await shoot(page, 'form');

  await type('What does it cost?');
  await shown('Dismissed');
  await page.getByRole('button', { name: 'Ship it' }).click();
  await page.locator('.pending').waitFor();
  expect(await values()).toEqual(['Elm Street 4', '1', true, '', '']);
  await foyer('logout');
  expect(await storage(page)).not.toContain('Elm');
});

it('keeps an attachment, a comment and an email address through a reload, and lets a refused message be edited', async () => {
  const tenant = await site.tenant({
    attachments: { enabled: true },
    handoff: { enabled: true, timeout_seconds: 1 },
    guardrails: { input: [{ type: 'max_length', config: { max_characters: 25 } }] },
  });
  const { page, open, type, box, menu } = await site.visit(site.tag(tenant));
  const [comment, email] = ['Add a comment', 'Email address'].map((name) => page.getByRole('textbox', { name }));
  await open();
  await type('Hello');
  await page.getByRole('button', { name: 'Not helpful' }).click();
  await comment.fill('Too sho');
  await menu('Talk to a person');
  await email.fill('kim@exa');
  await page.locator('[type=file]').setInputFiles({ name: 'a.txt', mimeType: 'text/plain', buffer: Buffer.from('Hi') });
  await page.locator('.uploads .i-file').waitFor();
  await page.reload();
  await page.locator('.uploads .i-file').waitFor();
  expect([await comment.inputValue(), await email.inputValue()]).toEqual(['Too sho', 'kim@exa']);

  await type('These are far too many words for one message');
  await page.locator('.unsent').waitFor();
  await shoot(page, 'refused');
  await page.getByRole('button', { name: 'Edit' }).click();
  await page.locator('.uploads .i-file').waitFor();
  expect([await box.inputValue(), await page.locator('.unsent').count()]).toEqual([
    'These are far too many words for one message',
    0,
  ]);
  await type('Fewer words');
  await page.locator('.user.done [part=file]').waitFor();
});

it('opens the draft and the unsent message that release 0.1 left in a tab', async () => {
  const visitor = await site.stage.server.chat(await site.tenant());
  await say(visitor, 'Before');
  const unsent = {
    id: 'm1',
    createdAt: new Date().toISOString(),
    parts: [{ type: 'text', id: 'text', text: 'Queued' }],
  };
  const desk = { conversationId: visitor.conversationId, started: true, draft: 'A draft', refused: '', parked: '' };
  const key = storageKey(site.url, site.stage.lastTenant);
  const kept = (area, name, value) => `${area}.setItem('${name}', ${JSON.stringify(JSON.stringify(value))});`;
  const { page, open, box } = await site.visit(
    `<script>${kept('localStorage', key, { anonymousToken: visitor.token })}
      ${kept('sessionStorage', `${key}:visitor`, { ...desk, outbox: JSON.stringify([unsent]) })}</script>
      ${site.tag(site.stage.lastTenant)}`,
  );
  await open();
  await page.locator('.assistant.done').nth(1).waitFor();
  expect([await page.locator('.bubble').allInnerTexts(), await box.inputValue()]).toEqual([
    ['Before', 'Queued'],
    'A draft',
  ]);
});

it('signs in and out before the chat has loaded, and for an inline chat that comes later', async () => {
  const tenant = await site.tenant();
  await say(await site.stage.server.chat(tenant, { user: { id: 'bob' } }), 'From Bob');
  const [ann, bob] = [await site.sign(tenant, 'ann'), await site.sign(tenant, 'bob')];
  const { page, launcher, type, shown } = await site.visit(site.tag(tenant));
  await launcher.waitFor();
  await page.evaluate(
    async ([ann, bob]) => {
      Foyer('identify', ann);
      Foyer('setContext', { plan: 'plan-of-ann' });
      await new Promise((resolve) => setTimeout(resolve));
      Foyer('logout');
      Foyer('identify', async () => bob);
    },
    [ann, bob],
  );
  expect(await page.evaluate(() => customElements.get('foyer-chat'))).toBeUndefined();
  await page.evaluate(
    (id) => document.body.insertAdjacentHTML('beforeend', `<foyer-chat tenant="${id}"></foyer-chat>`),
    tenant,
  );
  await shown('From Bob');
  await type('More');
  await page.locator('.assistant.done').nth(1).waitFor();
  expect(JSON.stringify(site.stage.requests)).not.toContain('plan-of-ann');
});
