// Every page of the console, empty and full, in both schemes, at two widths and in each role. SCREENSHOTS_DIR keeps pictures.
import { MongoClient } from 'mongodb';
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { VIEWS } from '../../widget/console/setup/config/places.js';
import { CONFIG, seedConversations, TOOLS } from '../bench/console/seed.js';
import { join, PASSWORD } from '../server/staff/people.js';
import { TEST_SECRET, testMongoUri } from '../support/database.js';
import { answer, say } from '../support/foyer.js';
import { calls, resultsIn, route } from '../support/stage.js';
import { startDesk } from './console-desk.js';

vi.setConfig({ testTimeout: 900_000, hookTimeout: 400_000 });
const [LAPTOP, PHONE] = [
  { width: 1280, height: 800 },
  { width: 375, height: 720 },
];
const FULL = 'fern';

const LISTS = [
  ...['overview', 'inbox', 'inbox?page=replies', 'inbox?page=hours', 'approvals', 'conversations', 'customers'],
  ...['gaps', 'follow-ups', 'review', 'tests', 'account'],
  ...['team', 'keys', 'identity', 'webhooks', 'audit'].map((tab) => `settings/${tab}`),
  ...['site', 'pages', 'assistant', 'trial', 'live'].map((step) => `setup/start?step=${step}`),
  ...VIEWS.map(([view]) => `setup/config?view=${view}`),
  ...['knowledge', 'appearance', 'install', 'versions'].map((tab) => `setup/${tab}`),
];

let desk, items;
beforeAll(async () => {
  const mongoUri = testMongoUri();
  const client = new MongoClient(mongoUri);
  const options = { mongoUri, secret: TEST_SECRET, logLevel: 'silent' };
  await seedConversations(client.db(), { tenant: FULL, count: 400, days: 30, options }).finally(() => client.close());
  desk = await startDesk({ mongoUri, tools: TOOLS });
  items = await addWork();
});
afterEach(async () => {
  await desk.closePages();
  expect(desk.faults.splice(0)).toEqual([]);
});
afterAll(() => desk?.close());

/** Puts something on each page that the seed leaves empty, and gives the paths of the pages about one item. */
async function addWork() {
  const { stage, foyer } = desk;
  const api = foyer.tenant(FULL);
  const refund = stage.tool('refund', {
    preview: ({ amount }) => ({ title: 'Refund your order', rows: [{ label: 'Amount', value: `$${amount}.00` }] }),
    run: () => Promise.reject(new Error('The line went dead')),
  });
  const large = { name: 'large-refunds', tools: [refund], require: 'args.amount <= 200', otherwise: 'approve' };
  await foyer.tenants.patch(FULL, {
    origins: [desk.origin],
    defaults: { llm: { model: 'scripted/main' } },
    agents: { orders: { tools: [...CONFIG.agents.orders.tools, refund] } },
    rules: [...CONFIG.rules, { ...large, message: 'Refunds over $200 need a second look.' }],
  });
  stage.script((request) => {
    if (request.purpose.kind === 'route') return route('orders');
    if (request.purpose.kind !== 'agent') return 'Their teapot arrived cracked, and they want a new one by Saturday.';
    const [, amount] = /\$(\d+)/.exec(request.purpose.query) ?? [];
    if (amount && !resultsIn(request)[0]) return calls([refund, { amount: Number(amount) }]);
    return 'I am sorry about that. Would you like a refund, or to talk to the team?';
  });
  const asking = async (name, text) => {
    const id = name.split(' ')[0].toLowerCase();
    const chat = await stage.server.chat(FULL, { user: { id, name, email: `${id}@example.com` } });
    await say(chat, text);
    return chat;
  };
  const lost = await asking('Omar Haddad', 'Please refund the $42 for my tea');
  await answer(lost);
  await answer(await asking('Mei Chen', 'I was charged $480 twice for the tea set'));
  await (await asking('Lucas Silva', 'Can I change the address on A-1077?')).requestHandoff();
  const waiting = await asking('Kim Larsen', 'My teapot arrived cracked, and it is a gift for Saturday');
  await waiting.requestHandoff();
  await waiting.send('Could you send another today?');

  const url = desk.publish('Rewards', { 'GET /points': ['points', 'See your points'] });
  const contract = await api.contracts.submit({ protocol: 'sdk_api', agent_id: 'rewards', url });
  await api.tests.put('refund', {
    text: 'name: asks before a refund\nsteps:\n  - say: Refund $5\n    expect: { card: confirm }\n',
  });
  await api.savedReplies.put('sorry', { text: 'I am sorry about that. We will send another today.' });
  await api.grants.set({ tools: [...CONFIG.agents.orders.tools, refund], providers: ['scripted'] });
  await api.keys.create({ name: 'Deploys' });
  await api.webhooks.create({ url: `${desk.origin}/hook`, events: ['handoff'] });
  await api.staff.invite({ email: 'ben@fern.example', name: 'Ben Okafor', role: 'support' });
  await vi.waitFor(async () => expect((await api.outcomes()).pending).toBeFalsy(), { timeout: 120_000, interval: 500 });
  await vi.waitFor(async () => expect((await api.gaps.list()).pending).toBeFalsy(), {
    timeout: 120_000,
    interval: 500,
  });
  const [{ gaps }, { approvals }] = await Promise.all([api.gaps.list(), api.approvals.list()]);
  return [
    `inbox/${waiting.conversationId}`,
    `approvals/${approvals[0].id}`,
    `conversations/${lost.conversationId}`,
    'customers/omar',
    `gaps/${gaps[0].id}`,
    `review/${contract.id}`,
    'tests/refund',
    'setup/document?namespace=help&document=policy',
  ];
}

async function signedIn(tenant, role) {
  const { email } = await join(desk, tenant, role, { name: 'Ana Ruiz' });
  const person = await desk.stranger(tenant);
  const { page } = person;
  const refused = [];
  await page.setViewportSize(LAPTOP);
  await person.go('overview');
  await person.field('Email').fill(email);
  await person.field('Password').fill(PASSWORD);
  await page.keyboard.press('Enter');
  await page.locator('.nav a').first().waitFor();
  const pending = new Set();
  page.on('request', (request) => pending.add(request));
  for (const end of ['requestfinished', 'requestfailed']) page.on(end, (request) => pending.delete(request));
  page.on('response', (response) => response.status() >= 400 && refused.push(`${response.status()} ${response.url()}`));
  const open = async (path) => {
    await person.go(path);
    const isBusy = async () => (await page.locator('.skeleton').count()) + pending.size;
    await expect.poll(isBusy, { timeout: 60_000 }).toBe(0);
  };
  return { ...person, open, refused };
}

test.each(['full', 'empty'])('every page passes axe and fits a phone, when %s', async (state) => {
  const tenant = state === 'full' ? FULL : await desk.stage.server.tenant();
  const { page, open, audit, picture, refused } = await signedIn(tenant, 'owner');
  for (const path of state === 'full' ? [...LISTS, ...items] : LISTS) {
    const name = `${state}-${items.includes(path) ? `${path.split('/')[0]}-item` : path.replace(/\W+/g, '-')}`;
    await page.setViewportSize(LAPTOP);
    await open(path);
    await audit(name);
    await page.setViewportSize(PHONE);
    const overflow = await page.evaluate(
      () =>
        [...document.querySelectorAll('html, main, console-conversations .scroll')].filter(
          (box) => box.scrollWidth > box.clientWidth,
        ).length,
    );
    expect.soft(overflow, path).toBe(0);
    await picture(`phone-${name}`);
  }
  expect(refused).toEqual([]);
});

/** The controls that need a role. */
const NEEDS = {
  support: /^(Take over|Hand back|Assign|Decline|New reply|Mark as followed up)$/,
  builder:
    /^(Submit an agent|Reject|New test|Run all|Run|Make a test|Add to knowledge|Get started|Config version \d+)$/,
  owner: /^(Invite|Change role.*|Create a key|Add a webhook|Show the secret)$/,
};

test.each(['viewer', 'support', 'builder'])('no page asks for or offers what a %s would be refused', async (role) => {
  const { page, open, refused } = await signedIn(FULL, role);
  const offered = new Set();
  for (const path of [...LISTS, ...items].filter((one) => role === 'builder' || !one.startsWith('setup/'))) {
    await open(path);
    const names = await page
      .locator('main :is(button, a):not([aria-disabled=true], :disabled)')
      .evaluateAll((all) => all.map((one) => one.ariaLabel ?? one.textContent.trim()));
    for (const name of names) offered.add(name);
  }
  const roles = Object.keys(NEEDS).filter((needed) => [...offered].some((name) => NEEDS[needed].test(name)));
  expect([roles, refused], [...offered].join(', ')).toEqual([role === 'viewer' ? [] : [role], []]);
});

test('what is typed on any page is still there after a reload', async () => {
  const { page, open } = await signedIn(FULL, 'owner');
  const boxes = page.locator('main :is(input[type=text], textarea):not([readonly], :disabled):visible');
  const texts = () =>
    boxes.evaluateAll((all) => all.filter((box) => box.getRootNode() === document).map((box) => box.value));
  let pages = 0;
  for (const path of [...items, ...LISTS]) {
    await open(path);
    const first = (await texts()).slice(0, 2);
    if (first.length === 0) continue;
    // The last first, since YAML that cannot be read shuts the chat beside it.
    for (const [index, text] of [...first.entries()].reverse()) await boxes.nth(index).fill(`${text}7`);
    const typed = await texts();
    await page.reload();
    await page.locator('.nav a').first().waitFor();
    await open(path);
    await expect.poll(texts, { message: path, timeout: 20_000 }).toEqual(typed);
    pages++;
  }
  expect(pages).toBeGreaterThan(10);
});
