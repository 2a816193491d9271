import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { until } from '../support/foyer.js';
import { startDesk } from './console-desk.js';

vi.setConfig({ testTimeout: 180_000 });

// Ana and Ben each have the console open. Ben's page is the one that falls behind.
let desk, ana, ben, tenant, api;
beforeAll(async () => {
  desk = await startDesk();
  tenant = await desk.tenant();
  [ana, ben] = await Promise.all(
    ['Ana', 'Ben'].map(async (name) => {
      const operator = await desk.operator(tenant, 'overview');
      await operator.page.evaluate((typed) => localStorage.setItem('foyer-console:name', typed), name);
      return operator;
    }),
  );
});
afterEach(() => expect(desk.faults.splice(0)).toEqual([]));
afterAll(() => desk?.close());

async function freshTenant(config = {}) {
  tenant = await desk.tenant(config);
  api = desk.foyer.tenant(tenant);
}
const open = (path, ...operators) =>
  Promise.all(operators.map(({ page }) => page.goto(`${desk.url}/console/#/${tenant}/${path}`)));
const theirChanges = ({ page }) => page.getByRole('group', { name: 'What changed' }).innerText();
const config = async () => (await desk.foyer.tenants.get(tenant)).config;

/** Holds back a page's readings of a conversation, as a hidden tab does, until it next writes. */
async function fallBehind({ page }, id) {
  const pattern = new RegExp(`/conversations/${id}`);
  const held = [];
  const stalled = new Promise((resolve) => {
    void page.route(pattern, async (route) => {
      if (route.request().method() === 'GET' && held.length === 0) return resolve(held.push(route));
      await route.continue();
    });
  });
  await stalled;
  return () => page.unroute(pattern);
}

function submit(summary) {
  const url = desk.publish('Rewards', { 'GET /points': ['points', summary] });
  desk.partner.document.info.version = summary;
  return api.contracts.submit({ protocol: 'sdk_api', agent_id: 'rewards', url, by: 'Ana' });
}

test('a contract page that is behind overwrites nothing, keeps what was entered, and can still stop the agent', async () => {
  await freshTenant();
  const first = await api.contracts.approve((await submit('1')).id, { install: 'automatic' });
  await open(`review/${first.id}`, ana, ben);
  await ben.field('Note').fill('Checked with legal');
  await ana.field('Install').selectOption('required');
  await ana.button('Save changes').click();
  await ana.shown('Saved');
  await ben.button('Save changes').click();
  await ben.shown('Ana saved changes to this version meanwhile');
  expect(await theirChanges(ben)).toMatch(/install.*On for every customer.*Each customer adds it first/s);
  await ben.button('Save changes').click();
  await ben.shown('by Ben');
  expect(await api.contracts.get('rewards')).toMatchObject({ install: 'required', note: 'Checked with legal' });

  await ben.field('Note').fill('Needs a card');
  await ben.field('Confirmation of points').selectOption('confirm');
  const second = await submit('2');
  await open(`review/${second.id}`, ana);
  await ana.button('Approve').click();
  await ana.button('Revoke').waitFor();
  await ben.button('Save changes').click();
  await ben.shown('Ana approved another version (2) meanwhile');
  await ben.audit();
  expect([(await api.contracts.get('rewards')).id, await ben.field('Note').inputValue()]).toEqual([
    second.id,
    'Needs a card',
  ]);
  await ben.button('Take my changes to that version').click();
  await ben.button('Save changes').click();
  await ben.shown('by Ben');
  const effective = { tools: [{ confirmation: 'confirm' }] };
  expect(await api.contracts.get('rewards')).toMatchObject({ id: second.id, note: 'Needs a card', effective });

  await open(`review/${first.id}`, ana);
  await ana.button('Roll back to this version').click();
  await api.contracts.approve((await submit('3')).id, { by: 'Cy' });
  await ana.dialog.getByRole('button', { name: 'Roll back' }).click();
  await ana.shown('Cy approved another version (3) meanwhile');
  await ana.confirm('Cancel');
  await ben.button('Revoke').click();
  await ben.confirm('Revoke');
  expect(await api.contracts.list({ status: 'approved' })).toEqual([]);

  await open('review', ben);
  await ben.shown('Nothing is waiting');
  await ben.button('Submit an agent').click();
  await ben.field('URL').fill(`${desk.origin}/openapi.json`);
  await ben.field('Agent id').fill('rewards');
  await submit('4');
  await ben.button('Submit').click();
  await ben.shown('Ana submitted version 4');
  await ben.confirm('Submit');
});

test('two origins are merged in the editor, and every other page of the set-up shows what it missed', async () => {
  await freshTenant({ origins: ['https://old.example'], widget: { starters: ['Old'] } });
  await open('setup/config', ana, ben);
  for (const [{ field }, name] of [
    [ana, 'ana'],
    [ben, 'ben'],
  ]) {
    const text = await field('Config, in YAML').inputValue();
    await field('Config, in YAML').fill(text.replace('old.example', `old.example\n  - https://${name}.example`));
  }
  await ana.button('Save').click();
  await ana.shown('Saved as version 2');
  await ben.button('Save').click();
  await ben.button('Merge with mine').click();
  await ben.shown('Their changes are in your draft now');
  await ben.button('Save').click();
  await ben.shown('Saved as version 3');
  const origins = ['old', 'ana', 'ben'].map((name) => `https://${name}.example`);
  expect((await config()).origins).toEqual(origins);

  const { tenants } = desk.foyer;
  await open('setup', ben);
  await ben.field('Add an origin').fill('https://last.example');
  await tenants.patch(tenant, { origins: origins.slice(1) });
  await ben.button('Add').click();
  await ben.shown('Someone else saved version 4');
  await ben.button('Add').click();
  await ben.shown('Version 5');
  expect((await config()).origins).toEqual([...origins.slice(1), 'https://last.example']);

  await open('setup/appearance', ben);
  await ben.field('Starters').fill('Old\nMine');
  await tenants.patch(tenant, { widget: { starters: ['Old', 'Theirs'] } });
  await ben.button('Save').click();
  await ben.shown('Someone else saved version 6');
  await ben.button('Save on top').click();
  await ben.shown('Version 7');
  expect((await config()).widget.starters).toEqual(['Old', 'Theirs', 'Mine']);

  await open('setup/versions?version=1', ben);
  await ben.button('Roll back to this version').click();
  await tenants.patch(tenant, { retention_days: 30 });
  await ben.dialog.getByRole('button', { name: 'Roll back' }).click();
  await ben.shown('Someone else saved version 8');
  expect([await theirChanges(ben), (await config()).retention_days]).toEqual([
    expect.stringContaining('retention'),
    30,
  ]);
  await ben.confirm('Cancel');

  const titles = async () => (await api.knowledge.list('help')).documents.map(({ title }) => title);
  await open('setup/knowledge', ben);
  await ben.button('Add a document').click();
  await ben.field('Id').fill('returns');
  await ben.field('Text').fill('# Mine');
  await api.knowledge.put('help', { id: 'returns', text: '# Theirs' });
  await ben.button('Add document').click();
  await ben.shown('Someone saved “Theirs” under this id');
  expect(await titles()).toEqual(['Theirs']);
  await ben.confirm('Add document');
  await ben.button('Delete Mine').click();
  await api.knowledge.put('help', { id: 'returns', text: '# Rewritten' });
  await ben.button('Delete').click();
  await ben.shown('Someone saved “Rewritten” under this id');
  await ben.confirm('Cancel');
  expect(await titles()).toEqual(['Rewritten']);
});

test("a page that is behind neither replies nor ends a colleague's chat, and an ended hand-off is found", async () => {
  await freshTenant({ handoff: { enabled: true } });
  const chat = await desk.stage.server.chat(tenant, { user: { id: 'u_42', name: 'Kim', email: 'kim@acme.example' } });
  const id = chat.conversationId;
  await chat.requestHandoff();
  await open(`inbox/${id}`, ana, ben);
  await ben.shown('kim@acme.example');

  for (const [press, refusal] of [
    ['Send', 'Your reply was not sent'],
    ['Hand back', 'Nothing was handed back'],
  ]) {
    await ben.button('Take over').click();
    if (press !== 'Send') await ben.confirm('Take over');
    await ben.field('Reply').fill('A long and careful reply');
    const catchUp = await fallBehind(ben, id);
    await api.conversations.takeOver(id, { operator: 'Ana', force: true });
    await ben.button(press).click();
    await ben.shown(refusal);
    await catchUp();
    expect(await ben.field('Reply').inputValue()).toBe('A long and careful reply');
    expect(await api.conversations.get(id)).toMatchObject({ handoff: { operator: 'Ana' }, messages: [] });
  }

  await ben.link('Timeline').click();
  await ben.button('Delete').click();
  await chat.leaveEmail('kim@home.example');
  await ben.dialog.getByRole('button', { name: 'Delete' }).click();
  await ben.shown('The customer left the address kim@home.example');
  await ben.confirm('Cancel');

  await ana.shown('kim@home.example');
  await ana.button('Hand back').click();
  await until(chat, () => !chat.handoff);
  await open('conversations?show=handoff', ben);
  await ben.shown('Handed back');
  await ben.link('Untitled conversation').click();
  await ben.shown('kim@home.example');
});
