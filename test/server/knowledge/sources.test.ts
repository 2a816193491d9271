import { fork } from 'node:child_process';
import { once } from 'node:events';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { startFoyer } from '../../support/foyer.js';
import { LONG } from '../../support/long.js';
import { startAdminStage } from '../admin/rig.js';
import { databaseOf } from '../admin/stored.js';
import { paragraph, wordFile, workbook } from './office-samples.js';
import { HELP, page, startSite } from './sources-site.js';

let stage;
let database;
beforeAll(async () => {
  stage = await startAdminStage();
  database = databaseOf(stage.server);
});
afterAll(() => database.close());

const collection = (name) => database.db.collection(name);
// A sync that nobody asks for starts only after a second or two.
const eventually = (check) => vi.waitFor(check, { timeout: 45_000, interval: 250 });
const TWO_PAGES = { '/help/': page('Help', 'Ask us anything.', 'hours'), '/help/hours': HELP['/help/hours'] };
const ALL = ['Help', 'Hours', 'Labels', 'Returns', 'Shipping'];

/** A tenant whose source "help" follows a site. */
async function follow(files = HELP, path = '/help/', sdk = stage.server.foyer) {
  const [site, tenant] = await Promise.all([startSite(files), stage.server.tenant()]);
  const { knowledge } = sdk.tenant(tenant);
  await knowledge.sources.put('help', { url: site.url(path), everyHours: 24 });
  const sync = async () => (await knowledge.sources.sync('help')).lastSync;
  const titles = async (namespace = 'help') =>
    (await knowledge.list(namespace)).documents.map(({ title }) => title).sort();
  return { site, tenant, knowledge, sources: knowledge.sources, sync, titles };
}

test('a source is synced by itself, at first and whenever it is due', async () => {
  const files = {
    '/help/': page('Help', 'Ask us anything.', 'shipping', 'terms.docx', 'fees.xlsx'),
    '/help/shipping': HELP['/help/shipping'],
    '/help/terms.docx': await wordFile(paragraph('Dutch law applies.')),
    '/help/fees.xlsx': await workbook({
      Sheet1: {
        rows: [
          ['Zone', 'Fee'],
          ['Iceland', 9],
        ],
      },
    }),
  };
  const { site, tenant, knowledge, sources } = await follow(files, '/help/', stage.admin);
  const synced = (counts) =>
    eventually(async () => {
      const [source] = await sources.list();
      expect(source).toMatchObject({
        id: 'help',
        namespace: 'help',
        state: 'idle',
        lastSync: { status: 'ok', ...counts },
      });
      return source;
    });
  const first = await synced({ added: 4 });
  expect(Date.parse(first.nextSyncAt) - Date.parse(first.lastSync.finishedAt)).toBe(24 * 3_600_000);
  expect((await knowledge.search('help', 'fee for Iceland'))[0].text).toContain('| Iceland | 9 |');
  expect(await sources.put('help', { url: site.url() })).toEqual(first);

  site.files['/help/shipping'] = page('Shipping', 'Parcels leave on Fridays.');
  await collection('knowledge_sources').updateOne({ tenant }, { $set: { dueAt: new Date() } });
  await synced({ changed: 1, unchanged: 3 });
  expect((await knowledge.search('help', 'when do parcels leave'))[0].text).toContain('Fridays');
});

test('an unchanged page is not sent again, its links are still followed, and one that is dropped is removed', async () => {
  const dated = (text, modified) => ({ body: page('Hours', text), modified });
  const { site, knowledge, sync, titles } = await follow({ ...HELP, '/help/hours': dated('At nine.', 1e12) });
  await sync();
  await knowledge.delete('help', site.url('/help/shipping'));
  site.files['/help/labels'] = page('Labels', 'Labels come in the box.');
  site.answers.length = 0;
  expect(await sync()).toMatchObject({ status: 'ok', added: 1, changed: 1, unchanged: 3 });
  expect(site.answers.filter((answer) => !answer.endsWith('404')).sort()).toEqual(
    ['/ 304', '/hours 304', '/labels 200', '/returns 304', '/shipping 304'].map((answer) => `/help${answer}`),
  );

  site.files['/help/returns'] = page('Returns', 'Send it back within thirty days.');
  expect(await sync()).toMatchObject({ status: 'ok', removed: 1 });
  site.files['/help/shipping'] = 410;
  expect(await sync()).toMatchObject({
    removed: 1,
    problems: [{ url: site.url('/help/shipping'), cause: 'The server answered 410.' }],
  });
  expect(await titles()).toEqual(['Help', 'Hours', 'Returns']);

  // The page that it now leads to is older, so the server says "not modified".
  Object.assign(site.files, { '/sitemap.xml': `<urlset><url><loc>${site.url('/help/hours')}</loc></url></urlset>` });
  Object.assign(site.files, { '/help/hours': { to: '/old' }, '/old': dated('At noon.', 1e11) });
  expect(await sync()).toMatchObject({ changed: 1 });
  expect(await titles()).toEqual(['Help', 'Hours', 'Returns']);
});

describe('a site loses no documents', () => {
  const everywhere = (file) => Object.fromEntries(Object.keys(HELP).map((path) => [path, file]));
  const notice = page('Back soon', 'We are doing maintenance.');
  const sitemap = (site) =>
    `<urlset>${Object.keys(HELP)
      .map((path) => `<url><loc>${site.url(path)}</loc></url>`)
      .join('')}</urlset>`;

  const OUTAGES = [
    ['it is down', everywhere(503), 'failed'],
    ['it answers 404 to all', everywhere(404), 'failed'],
    ['all but its first page are gone', { ...everywhere(404), '/help/': HELP['/help/'] }, 'partial'],
    ['a page with links fails', { '/help/returns': 500 }, 'partial'],
    ['every page is a notice', everywhere(notice), 'failed'],
    ['some pages are a notice', { '/help/hours': notice, '/help/returns': notice }, 'partial'],
    [
      'some pages lead to a notice',
      { '/help/hours': { to: '/' }, '/help/labels': { to: '/' }, '/': notice },
      'partial',
    ],
  ];

  test('while it is out of order, in whole or in part', async () => {
    const { site, knowledge, sync } = await follow();
    await sync();
    const { documents } = await knowledge.list('help');
    for (const [outage, broken, status] of OUTAGES) {
      site.files = { ...HELP, ...broken };
      for (const _ of [1, 2]) expect(await sync(), outage).toMatchObject({ status, removed: 0, changed: 0 });
      expect((await knowledge.list('help')).documents, outage).toEqual(expect.arrayContaining(documents));
      site.files = HELP;
      expect(await sync(), outage).toMatchObject({ status: 'ok', unchanged: 5, kept: 0 });
    }
  });

  test('while the pages in its sitemap are a notice, or the sitemap is gone', async () => {
    const { site, sync, titles } = await follow({ ...HELP, '/help/returns': page('Returns', 'No links here.') });
    site.files['/sitemap.xml'] = sitemap(site);
    await sync();
    const sound = { ...site.files };
    Object.assign(site.files, everywhere(notice));
    expect(await sync()).toMatchObject({ status: 'failed', failed: 5, error: expect.stringContaining('maintenance') });
    site.files = { ...sound, '/sitemap.xml': 404 };
    expect(await sync()).toMatchObject({ status: 'partial', kept: 1 });
    expect(await titles()).toEqual(ALL);
  });

  test('until they have been missing for three days', async () => {
    const { site, tenant, sync, titles } = await follow();
    await sync();
    site.files = { '/help/': page('Support', 'We have moved.') };
    expect(await sync()).toMatchObject({ kept: 4, removed: 0 });
    const age = (hours) =>
      collection('knowledge_source_pages').updateMany(
        { tenant, missingSince: { $exists: true } },
        { $set: { missingSince: new Date(Date.now() - hours * 3_600_000) } },
      );
    await age(71);
    expect(await sync()).toMatchObject({ kept: 4, removed: 0 });
    await age(73);
    expect(await sync()).toMatchObject({ status: 'ok', changed: 1, kept: 0, removed: 4 });
    expect(await titles()).toEqual(['Support']);
  });
});

test('a source that hangs or fails stops no other, and is tried again within the hour', async () => {
  const { site, sources, sync } = await follow({ ...TWO_PAGES, '/down': 503 }, '/help/', stage.admin);
  site.stallAt = '/slow';
  for (const id of ['slow', 'down']) await sources.put(id, { url: site.url(`/${id}`), namespace: 'help' });
  await sources.sync('slow', { wait: false });
  await site.untilStalled();
  const { lastSync, nextSyncAt } = await sources.sync('down');
  expect(lastSync).toMatchObject({ status: 'failed', error: expect.stringContaining('answered 503') });
  expect(Date.parse(nextSyncAt) - Date.parse(lastSync.finishedAt)).toBe(3_600_000);
  expect(await sync()).toMatchObject({ status: 'ok' });
  expect((await sources.list()).map(({ state }) => state)).toEqual(['idle', 'idle', 'syncing']);
  expect(await sources.delete('slow')).toBe(true);
});

test("a new address or a deletion takes the source's own documents, and no others", async () => {
  const { site, knowledge, sources, sync, titles } = await follow(TWO_PAGES, '/help/', stage.admin);
  await knowledge.put('help', { id: 'mine', title: 'Mine', text: 'By hand.' });
  await sync();
  await sources.put('help', { url: site.url('/new') });
  expect(await sync()).toMatchObject({ status: 'failed' });
  expect(await titles()).toHaveLength(3);
  site.files['/new'] = page('New', 'All on one page.');
  expect(await sync()).toMatchObject({ added: 1, removed: 2 });

  await sources.put('other', { url: site.url('/help/hours'), namespace: 'help' });
  await sources.sync('other');
  expect([await sources.delete('other', { keepDocuments: true }), await sources.delete('help')]).toEqual([true, true]);
  expect([await titles(), await sources.list(), await sources.delete('help')]).toEqual([['Hours', 'Mine'], [], false]);
  await expect(sync()).rejects.toMatchObject({ code: 'not_found' });
});

test('a page that two sources reach is written once, and outlives either', async () => {
  const { site, sources, sync, titles } = await follow(TWO_PAGES);
  await sync();
  await sources.put('hours', { url: site.url('/help/hours'), namespace: 'help' });
  expect((await sources.sync('hours')).lastSync).toMatchObject({ unchanged: 1 });
  await sources.delete('help');
  await eventually(async () => expect(await titles()).toEqual(['Hours']));
});

test('a style sheet counts when it alone has changed, and while it fails', async () => {
  const offer = `${page('Offer', '<i>$12</i> $9')}<link rel="stylesheet" href="/site.css">`;
  const { site, sync } = await follow({ '/offer': offer, '/site.css': 'b { color: red }' }, '/offer');
  await sync();
  site.files['/site.css'] = 'i { text-decoration: line-through }';
  expect(await sync()).toMatchObject({ changed: 1 });
  site.files['/site.css'] = 503;
  expect(await sync()).toMatchObject({ unchanged: 1 });
});

test('bad input is refused with its cause', async () => {
  const { site, sources } = await follow({}, '/help/', stage.admin);
  for (const [source, cause] of [
    [{ url: '/etc' }, 'whole address'],
    [{ url: 'file:///tmp' }, 'whole address'],
    [{ url: `http://kim:secret@${site.host}/` }, 'no password'],
    [{ url: site.url(), everyHours: 0 }, 'everyHours'],
    [{ url: site.url(), every: 2 }, 'every'],
    [{ url: `${site.url()}#top`, namespace: 'help' }, 'already reads'],
  ])
    await expect(sources.put('other', source)).rejects.toThrow(cause);
  await expect(stage.server.foyer.tenant('nobody').knowledge.sources.list()).rejects.toMatchObject({
    code: 'unknown_tenant',
  });
  expect(await stage.admin.tenant(await stage.server.tenant()).knowledge.sources.list()).toEqual([]);
});

test('a confined tenant reaches only the private hosts that it is granted, by redirects too', async () => {
  const [site, other, tenant] = await Promise.all([startSite(), startSite(), stage.server.tenant()]);
  const { sources } = (await stage.keyed(tenant)).tenant(tenant).knowledge;
  await sources.put('help', { url: site.url('/help/hours') });
  expect((await sources.sync('help')).lastSync.status).toBe('failed');
  expect(site.answers).toEqual([]);
  await stage.admin.tenant(tenant).grants.set({ hosts: [site.host] });
  expect((await sources.sync('help')).lastSync.status).toBe('ok');
  site.files['/help/hours'] = { to: other.url() };
  expect((await sources.sync('help')).lastSync.status).toBe('failed');
  expect(other.answers).toEqual([]);
});

describe('with two servers', () => {
  let other;
  beforeAll(async () => {
    other = await startFoyer(stage.server.options);
  });
  afterAll(() => other.close());

  test('one syncs at a time, and a request made meanwhile gets a sync of its own', async () => {
    const { site, tenant, sources, sync } = await follow();
    site.stallAt = '/help/labels';
    const first = sync();
    await site.untilStalled();
    site.files['/help/hours'] = page('Hours', 'We open at ten.');
    const elsewhere = other.foyer.tenant(tenant).knowledge.sources;
    expect(await elsewhere.sync('help', { wait: false })).toMatchObject({ state: 'syncing' });
    const second = elsewhere.sync('help');
    await sources.sync('help', { wait: false });
    site.resume();
    await first;
    expect((await second).lastSync.status).toBe('ok');
    expect(site.stalled).toBe(1);
    expect(site.answers.filter((answer) => answer.startsWith('/help/hours')).slice(0, 2)).toEqual([
      '/help/hours 200',
      '/help/hours 200',
    ]);
  });

  test('deleting the tenant on one stops its sync on the other, and leaves nothing', async () => {
    const { site, tenant, sources } = await follow();
    site.stallAt = '/help/labels';
    await sources.sync('help', { wait: false });
    await site.untilStalled();
    await other.foyer.tenants.delete(tenant);
    for (const name of ['sources', 'source_pages', 'documents', 'chunks'])
      expect(await collection(`knowledge_${name}`).countDocuments({ tenant }), name).toBe(0);
  });
});

test.runIf(LONG)('a sync that is closed, and then killed, is finished by the next process', async () => {
  const [site, first] = await Promise.all([startSite(), startFoyer()]);
  const tenant = await first.tenant();
  site.stallAt = '/help/labels';
  await first.foyer.tenant(tenant).knowledge.sources.put('help', { url: site.url() });
  const waiting = first.foyer
    .tenant(tenant)
    .knowledge.sources.sync('help')
    .catch((error) => error);
  await site.untilStalled();
  await first.close();
  expect(await waiting).toMatchObject({ code: 'closed' });

  const script = new URL('../../support/process-server.ts', import.meta.url);
  const child = fork(script, [JSON.stringify(first.options)], { execArgv: ['--import', 'tsx'] });
  onTestFinished(() => void child.kill('SIGKILL'));
  await site.untilStalled(2);
  const last = await startFoyer(first.options);
  onTestFinished(last.close);
  const { knowledge } = last.foyer.tenant(tenant);
  child.kill('SIGKILL');
  await once(child, 'exit');
  expect(await knowledge.sources.sync('help', { wait: false })).toMatchObject({ state: 'syncing' });
  site.resume();
  const db = database.db.client.db(new URL(first.options.mongoUri).pathname.slice(1));
  await db.collection('knowledge_sources').updateOne({ tenant }, { $set: { heldUntil: new Date(0) } });
  expect((await knowledge.sources.sync('help')).lastSync).toMatchObject({ status: 'ok', added: 1, unchanged: 4 });
});
