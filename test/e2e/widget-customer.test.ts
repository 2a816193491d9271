import { readFile } from 'node:fs/promises';
import { afterAll, afterEach, beforeAll, beforeEach, expect, it } from 'vitest';
import { storageKey } from '../../widget/loader/tenure.js';
import { say } from '../support/foyer.js';
import { LONG } from '../support/long.js';
import { callThenReport, gate } from '../support/stage.js';
import { startSite } from './widget-site.js';

let site;
beforeAll(async () => {
  site = await startSite();
});
beforeEach(() => site.stage.script(() => 'Hello from the shop'));
afterEach(() => site.closePages());
afterAll(() => site?.close());

const storage = (page) => page.evaluate(() => JSON.stringify([localStorage, sessionStorage]));

it.runIf(LONG)(
  'keeps a draft through a failed token fetch, and a refused message until its conversation is deleted',
  async () => {
    const tenant = await site.tenant({
      guardrails: { input: [{ type: 'max_length', config: { max_characters: 9 } }] },
    });
    const { page, launcher, open, type, box, shown, menu } = await site.visit(site.tag(tenant));
    const token = await site.sign(tenant, 'kim');
    const identify = (failures) =>
      page.evaluate(
        ([given, left]) => Foyer('identify', async () => (left-- > 0 ? Promise.reject(new Error('503')) : given)),
        [token, failures],
      );
    await launcher.waitFor();
    await identify(0);
    await open();
    await type('Far too many words');
    await page.locator('.unsent').waitFor();
    site.stage.script(() => Promise.reject(new Error('down')));
    await type('Fewer');
    await page.locator('[part~=error]').getByRole('button').waitFor();
    await box.fill('A draft');
    await page.reload();
    await box.waitFor();
    await identify(1);
    await shown('Fewer');
    await expect.poll(() => box.inputValue(), { timeout: 30_000 }).toBe('Far too many words\nA draft');

    await box.press('Enter');
    await page.locator('.unsent').waitFor();
    await menu('Conversations');
    await page.getByRole('button', { name: 'Delete Fewer' }).click();
    await page.getByRole('button', { name: 'Delete', exact: true }).click();
    await page.locator('.doomed').waitFor({ state: 'detached' });
    expect(await storage(page)).not.toContain('Far too many');
  },
);

it('counts a reply that comes while it is closed, on the next page too', async () => {
  const answer = gate<string>();
  site.stage.script(() => answer);
  const { page, open, type, foyer } = await site.visit(site.tag(await site.tenant()));
  await open();
  await type('Hello');
  await page.locator('.assistant.working').waitFor();
  await foyer('close');
  answer.open('At last');
  const launcher = page.getByRole('button', { name: 'Open chat. Unread messages: 1' });
  await launcher.waitFor();
  await page.reload();
  await launcher.click();
  await page.locator('[part=badge]').waitFor({ state: 'hidden' });
});

it('lists, opens, downloads and deletes conversations, and pages in a long one', { timeout: 180_000 }, async () => {
  const tenant = await site.tenant({ limits: { messages_per_minute_per_user: 1000 } });
  const chat = await site.stage.server.chat(tenant, { user: { id: 'kim' } });
  for (let count = 0; count < 21; count++) await say(chat, `Question ${count}`);
  const { page, launcher, foyer, open, menu, type, shown, violations } = await site.visit(site.tag(tenant));
  await launcher.waitFor();
  await foyer('identify', chat.token);
  await open();
  await page.locator('.message').nth(39).waitFor();
  expect(await page.locator('.message').count()).toBe(40);
  const [download] = await Promise.all([page.waitForEvent('download'), menu('Download transcript')]);
  expect((await readFile(await download.path(), 'utf8')).match(/Question \d+/g)).toHaveLength(21);
  await menu('New conversation');
  await page.locator('.welcome').waitFor();
  expect(await violations()).toEqual([]);
  await type('Another matter');
  await shown('Hello from the shop');
  await menu('Conversations');
  await page.getByRole('button', { name: 'Delete Another matter' }).click();
  expect(await violations()).toEqual([]);
  await page.getByRole('button', { name: 'Delete', exact: true }).click();
  await page.locator('.doomed').waitFor({ state: 'detached' });
  await page.locator('.entry').click();
  await page.locator('.message').nth(39).waitFor();
  await page.getByRole('log').press('Home');
  await shown('Question 0');
});

it('chats on while the later part of its code cannot be fetched, and shows the list once it can', async () => {
  const { page, open, type, shown, menu } = await site.visit(site.tag(await site.tenant()));
  await page.route('**/extras-*', (route) => route.abort());
  await open();
  await type('Hello');
  await shown('Hello from the shop');
  await page.getByRole('button', { name: 'Helpful', exact: true }).waitFor();
  await menu('Conversations');
  await page.locator('.blank').waitFor();
  await page.unroute('**/extras-*');
  await page.getByRole('button', { name: 'Try again' }).click();
  await page.locator('.entry').click();
  await page.getByRole('button', { name: 'Helpful', exact: true }).waitFor();
});

it('attaches a file, stores feedback, and leaves an email when nobody comes', async () => {
  const tenant = await site.tenant({ attachments: { enabled: true }, handoff: { enabled: true, timeout_seconds: 1 } });
  const chat = await site.stage.server.chat(tenant, { user: { id: 'kim' } });
  const { page, launcher, foyer, open, menu, type, shown, violations } = await site.visit(site.tag(tenant));
  await launcher.waitFor();
  await foyer('identify', chat.token);
  await open();
  await page
    .locator('[type=file]')
    .setInputFiles({ name: 'note.txt', mimeType: 'text/plain', buffer: Buffer.from('The lamp is cracked.') });
  await page.locator('.uploads .i-file').waitFor();
  await type('See the note');
  await page.getByRole('button', { name: 'Not helpful' }).click();
  await page.getByRole('textbox', { name: 'Add a comment' }).fill('Too short');
  await page.keyboard.press('Enter');
  await shown('Thanks for your feedback');
  await menu('Talk to a person');
  await page.getByRole('textbox', { name: 'Email address' }).fill('kim@example.com');
  await page.getByRole('button', { name: 'More options' }).click();
  expect(await violations()).toEqual([]);
  await page.getByRole('textbox', { name: 'Email address' }).press('Enter');
  await shown('We will write to kim@example.com');

  const stored = await site.stage.server.chat(tenant, { user: { id: 'kim' } });
  expect(JSON.stringify(site.stage.requests)).toContain('The lamp is cracked.');
  expect(stored.messages[1].feedback).toEqual({ rating: 'down', comment: 'Too short' });
  expect(stored.handoff.email).toBe('kim@example.com');
});

it.runIf(LONG)('keeps a draft and a dropped file with their conversation', async () => {
  const { page, box, open, menu, type, shown } = await site.visit(
    site.tag(await site.tenant({ attachments: { enabled: true } })),
  );
  await open();
  await type('First matter');
  await shown('Hello from the shop');
  await box.fill('About the first');
  const dataTransfer = await page.evaluateHandle(() => {
    const data = new DataTransfer();
    data.items.add(new File(['The lamp is cracked.'], 'note.txt', { type: 'text/plain' }));
    return data;
  });
  await box.dispatchEvent('dragover', { dataTransfer });
  await page.getByText('Drop to attach').waitFor();
  await box.dispatchEvent('drop', { dataTransfer });
  await page.locator('.uploads .i-file').waitFor();

  await menu('New conversation');
  await page.locator('.welcome').waitFor();
  expect([await box.inputValue(), await page.locator('.uploads, .drop').count()]).toEqual(['', 0]);
  await type('Second matter');
  await shown('Hello from the shop');
  await box.fill('About the second');
  const reopen = async (title) => {
    await menu('Conversations');
    await page.locator('.entry', { hasText: title }).click();
    await shown(title);
    return box.inputValue();
  };
  expect(await reopen('First matter')).toBe('About the first');
  await box.press('Enter');
  await page.locator('.user.done [part=file]').waitFor();
  await page.reload();
  expect(await reopen('Second matter')).toBe('About the second');
});

it('asks for a sign-in where the tenant needs one, and then sends what was waiting', async () => {
  const tenant = await site.tenant({ require_sign_in: true });
  const { page, launcher, foyer, shown } = await site.visit(site.tag(tenant));
  await launcher.waitFor();
  await foyer('send', 'Let me in');
  await page.getByText('Please sign in to continue.').waitFor();
  await foyer('identify', await site.sign(tenant, 'kim'));
  await shown('Let me in');
  await shown('Hello from the shop');
});

it.runIf(LONG)(
  'keeps a half-filled form through a reload and a question, without its secrets, and not past a logout',
  async () => {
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
    await page.getByLabel('Note').fill('Order 17 4242 4242 4242 4242 12 28');
    await page.getByLabel('Door pin').fill('pin-9911');
    expect(await storage(page)).not.toMatch(/4242 4242|pin-9911/);
    const values = () =>
      page
        .locator('.pending :is(input, select)')
        .evaluateAll((all) => all.map((each) => (each.type === 'checkbox' ? each.checked : each.value)));
    await page.reload();
    await page.locator('.pending').waitFor();
    expect(await values()).toEqual(['Elm Street 4', '1', true, '', '']);

    await type('What does it cost?');
    await shown('Dismissed');
    await page.getByRole('button', { name: 'Ship it' }).click();
    await page.locator('.pending').waitFor();
    expect(await values()).toEqual(['Elm Street 4', '1', true, '', '']);
    await foyer('logout');
    expect(await storage(page)).not.toContain('Elm');
  },
);

it.runIf(LONG)(
  'keeps an attachment, a comment and an email address through a reload, and lets a refused message be edited',
  async () => {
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
    await page
      .locator('[type=file]')
      .setInputFiles({ name: 'a.txt', mimeType: 'text/plain', buffer: Buffer.from('Hi') });
    await page.locator('.uploads .i-file').waitFor();
    await page.reload();
    await page.locator('.uploads .i-file').waitFor();
    expect([await comment.inputValue(), await email.inputValue()]).toEqual(['Too sho', 'kim@exa']);

    await type('These are far too many words for one message');
    await page.locator('.unsent').waitFor();
    await page.getByRole('button', { name: 'Edit' }).click();
    await page.locator('.uploads .i-file').waitFor();
    expect([await box.inputValue(), await page.locator('.unsent').count()]).toEqual([
      'These are far too many words for one message',
      0,
    ]);
    await type('Fewer words');
    await page.locator('.user.done [part=file]').waitFor();
  },
);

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

it.runIf(LONG)('keeps a message with its conversation when the page reloads while a token is awaited', async () => {
  const tenant = await site.tenant();
  const identify = `<script>Foyer = { q: [['identify', '${await site.sign(tenant, 'ann')}']] }</script>`;
  const { page, open, type, shown } = await site.visit(identify + site.tag(tenant));
  await open();
  await type('First');
  await shown('Hello from the shop');
  await page.evaluate(() => Foyer('identify', () => new Promise(() => {})));
  await type('Second');
  await page.reload();
  await page.locator('.assistant.done').nth(1).waitFor();
  expect(await page.locator('.bubble').allInnerTexts()).toEqual(['First', 'Second']);
});
