// How long the console's pages take with many conversations: npm run bench:console -- [--conversations 100000]
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { createFoyer } from 'foyer-chat';
import { createAdmin } from 'foyer-chat/admin';
import { MongoClient } from 'mongodb';
import { buildConsole } from '../../../scripts/console-build.js';
import { startEmbedded } from '../../../server/platform/database/embedded.js';
import { launchBrowser } from '../../support/browser.js';
import { log } from '../knowledge/database.js';
import { searchCases } from './search.js';
import { PLAYED, seedConversations, TOOLS } from './seed.js';

const ADMIN_KEY = 'the-admin-key-of-the-console-benchmark';
const TENANT = 'shop';
const RUNS = 5;
const { values } = parseArgs({ options: { conversations: { type: 'string', default: '100000' } } });
const count = Number(values.conversations);

async function timed(work) {
  const start = performance.now();
  await work();
  return Math.round(performance.now() - start);
}

async function once(name, work) {
  console.log(`${name}: ${((await timed(work)) / 1000).toFixed(1)} s`);
}

async function measure(foyer, url) {
  const api = createAdmin({ url, key: ADMIN_KEY }).tenant(TENANT);
  // As after an upgrade. From then on, only what has changed is read.
  await once('Reading every conversation, for outcomes and search', async () => {
    while ((await api.outcomes({ days: 1 })).pending) await new Promise((resolve) => setTimeout(resolve, 1000));
  });
  await once('Grouping every question, by words', async () => {
    while ((await api.gaps.list({ limit: 1, days: 1 })).pending)
      await new Promise((resolve) => setTimeout(resolve, 1000));
  });
  const { total, days } = await api.outcomes();
  const { conversations, confirmed, assumed, handed_off, unanswered, abandoned, open } = total;
  console.log({ conversations, confirmed, assumed, handed_off, unanswered, abandoned, open });

  const browser = await launchBrowser();
  try {
    const page = await browser.newPage();
    await page.goto(await foyer.consoleLink());
    await page.locator('.nav a').first().waitFor();
    const load = (path, shown) => async () => {
      await page.goto('about:blank');
      await page.goto(`${url}/console/#/${TENANT}/${path}`);
      await page.locator(shown).first().waitFor();
    };
    const cases = {
      'Overview, in the browser': load('overview', '.breakdown a'),
      'Gaps, in the browser': load('gaps', '.gaps a'),
      'outcomes()': () => api.outcomes(),
      'The resolved conversations': () => api.conversations.list({ outcome: 'resolved', firstDay: days[0].date }),
      'The oldest day’s refusals': () =>
        api.conversations.list({ having: 'refusals', firstDay: days[0].date, lastDay: days[0].date }),
      'A figure with nothing behind it': () => api.conversations.list({ outcome: 'abandoned', agent: 'help' }),
      'gaps.list()': () => api.gaps.list(),
      ...searchCases(api),
      'A search, in the browser': load('conversations?search=%23A-100001+zzz', '.blank'),
      'Customers, in the browser': load('customers', 'td a'),
    };
    const rows = {};
    for (const [name, work] of Object.entries(cases)) {
      const times = [];
      for (let run = 0; run < RUNS; run++) times.push(await timed(work));
      times.sort((a, b) => a - b);
      rows[name] = { 'median ms': times[Math.floor(RUNS / 2)], 'slowest ms': times.at(-1) };
    }
    console.table(rows);
    for (const list of ['conversations', 'users']) {
      await once(`All ${list} as CSV`, async () => {
        console.log(`${(await (await api.csv[list]()).text()).split('\r\n').length - 2} rows`);
      });
    }
  } finally {
    await browser.close();
  }
}

if (!(await buildConsole())) process.exit(1);
const dataDir = await mkdtemp(join(tmpdir(), 'foyer-bench-'));
const mongod = await startEmbedded({ dataDir, log });
const client = new MongoClient(mongod.uri);
try {
  const options = { mongoUri: mongod.uri, secret: ADMIN_KEY, logLevel: 'silent', localModel: 'none' };
  await once(`Seeding ${count} conversations over 30 days`, async () => {
    const { messages } = await seedConversations(client.db(), { tenant: TENANT, count, days: 30, options });
    console.log(`${messages} messages`);
  });
  const foyer = await createFoyer({ ...options, adminKey: ADMIN_KEY, tools: TOOLS, providers: { played: PLAYED } });
  const { url } = await foyer.listen({ port: 0, host: '127.0.0.1' });
  await measure(foyer, url).finally(() => foyer.close());
} finally {
  await client.close();
  await mongod.stop();
  await rm(dataDir, { recursive: true, force: true });
}
