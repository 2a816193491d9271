import { randomUUID } from 'node:crypto';
import { cpus } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { startSite } from '../e2e/widget-site.js';
import { say } from '../support/foyer.js';
import startDatabase from '../support/global-setup.js';

// The widget's speed in Chromium with the CPU slowed four times, against a real server. See docs/embedding.md.
// npm run bench:widget [-- opening | mixed | paragraph | list | table | code ...]
const SLOWDOWN = 4;
const OPENINGS = 7;
const MESSAGES = 2000;
const SECTION =
  '## Delivery\n\nYour parcel left **the warehouse** and is with [the carrier](https://example.com). It should arrive within `two` working days.\n\n- Check the address\n- Keep the receipt\n\n| Zone | Days |\n| --- | --: |\n| Home | 2 |\n\n```\nTRACK-1042\n```\n\n';
const filled = (piece, start = '') => start + piece.repeat(Math.ceil(20_480 / piece.length));
/** An answer of many blocks, and answers that are one block each. */
const ANSWERS = {
  mixed: filled(SECTION),
  paragraph: filled('Your parcel left **the warehouse** and should arrive within two working days. '),
  list: filled('- Check the **address** on the parcel\n'),
  table: filled('| Parcel to the north | 2 |\n', '| Zone | Days |\n| --- | --: |\n'),
  code: filled('track(parcel, "TRACK-1042");\n', '```\n'),
};

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

async function slowed(tenant, user) {
  // tsx wraps named functions in this call, those that run in the page included.
  const init = 'window.__name = (named) => named';
  const visit = await site.visit(site.tag(tenant), { init, reducedMotion: 'no-preference' });
  const browser = await visit.context.newCDPSession(visit.page);
  await visit.launcher.waitFor();
  await visit.foyer('identify', await site.sign(tenant, user));
  await browser.send('Emulation.setCPUThrottlingRate', { rate: SLOWDOWN });
  return { ...visit, browser };
}

/** Streams the answer in batches of 80 characters, and reads the main thread's busy time at each quarter. */
async function stream(tenant, answer) {
  const { page, browser, open, type, sockets, context } = await slowed(tenant, randomUUID());
  await browser.send('Performance.enable');
  await open();
  let deltas = 0;
  sockets[0].on('framereceived', ({ payload }) => payload.includes('"delta"') && deltas++);
  const marks = [];
  const mark = async () => {
    const { metrics } = await browser.send('Performance.getMetrics');
    marks.push({ deltas, busy: metrics.find(({ name }) => name === 'TaskDuration').value * 1000 });
  };
  const batches = answer.match(/.{1,80}/gs);
  site.stage.script(async (_, { onText }) => {
    await sleep(500);
    await page.evaluate(() => {
      window.long = [];
      const note = (list) => long.push(...list.getEntries().map(({ duration }) => duration));
      new PerformanceObserver(note).observe({ type: 'longtask' });
    });
    for (const [at, batch] of batches.entries()) {
      if (at % Math.ceil(batches.length / 4) === 0) await mark();
      onText(batch);
      await sleep(45);
    }
    await mark();
    return { text: answer };
  });
  // An event, since polling for an element would be part of the measured work.
  const done = page.evaluate(
    () => new Promise((end) => Foyer('on', 'message', ({ role }) => role !== 'user' && end())),
  );
  await type('Tell me everything');
  await done;
  await sleep(500);
  const long = await page.evaluate(() => long);
  await context.close();
  const quarters = marks.slice(1).map(({ busy, deltas }, at) => (busy - marks[at].busy) / (deltas - marks[at].deltas));
  return { long, quarters };
}

/** From `Foyer('open')` to the frame after the newest message is drawn. `warm` opens it again from the list. */
async function opening(tenant, conversationId) {
  const { page, launcher, context } = await slowed(tenant, 'regular');
  await launcher.hover();
  await sleep(1000);
  const time = (again) =>
    page.evaluate(
      async ([again, id]) => {
        const root = document.querySelector('foyer-chat').shadowRoot;
        const drawn = new Promise((resolve) => {
          const observer = new MutationObserver(() => root.querySelector('.last') && resolve(observer.disconnect()));
          observer.observe(root, { childList: true, subtree: true });
        });
        const start = performance.now();
        if (again) root.querySelector('foyer-panel').view.open(id);
        else Foyer('open');
        await drawn;
        await new Promise(requestAnimationFrame);
        await scheduler.postTask(() => {}, { priority: 'user-blocking' });
        return performance.now() - start;
      },
      [again, conversationId],
    );
  const cold = await time(false);
  await page.getByRole('log').evaluate((log) => log.scrollTo(0, 0));
  await page.locator('.message').nth(79).waitFor();
  await page.evaluate(() => Foyer('newConversation'));
  await page.locator('.welcome').waitFor();
  await sleep(1000);
  const warm = await time(true);
  await context.close();
  return { cold, warm };
}

async function reportOpening(tenant) {
  const chat = await site.stage.server.chat(tenant, { user: { id: 'regular' } });
  site.stage.script(() => 'Your parcel left **the warehouse** today.\n\n- Check the address\n- Keep the receipt');
  const ask = () => say(chat, `Where is parcel ${chat.messages.length}?`);
  while (chat.messages.length < MESSAGES) await ask();
  const opens = [];
  for (let run = 0; run < OPENINGS; run++) {
    // This makes it the latest again, after the empty one that the last run began.
    await ask();
    opens.push(await opening(tenant, chat.conversationId));
  }
  const ms = (values) => `median ${median(values).toFixed(0)} ms (${values.map(Math.round).join(', ')})`;
  console.log(`Opening ${MESSAGES} messages from the list: ${ms(opens.map(({ warm }) => warm))}`);
  console.log(`The same from a closed, unconnected widget: ${ms(opens.map(({ cold }) => cold))}`);
}

async function reportStream(tenant, shape) {
  const { long, quarters } = await stream(tenant, ANSWERS[shape]);
  const costs = quarters.map((cost) => cost.toFixed(1)).join(', ');
  console.log(`${shape}: ms per delta, by quarter: ${costs}. Tasks over 50 ms: ${long.join(', ') || 'none'}`);
}

const figures = process.argv.length > 2 ? process.argv.slice(2) : ['opening', ...Object.keys(ANSWERS)];
const stopDatabase = await startDatabase();
const site = await startSite();
try {
  console.log(
    `Chromium ${site.browser.version()}, CPU slowed ${SLOWDOWN} times, ${cpus().length} × ${cpus()[0].model}`,
  );
  const tenant = await site.tenant({ limits: { messages_per_minute_per_user: 100_000, messages_per_minute: 100_000 } });
  for (const figure of figures) await (figure === 'opening' ? reportOpening(tenant) : reportStream(tenant, figure));
} finally {
  await site.close();
  await stopDatabase();
}
