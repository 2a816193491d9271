import { cpus, loadavg } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { startSite } from '../e2e/widget-site.js';
import startDatabase from '../support/global-setup.js';

// The widget's speed in Chromium with the CPU slowed four times, against a real server. See docs/embedding.md.
const SLOWDOWN = 4;
const RUNS = 3;
const MESSAGES = 2000;
const SECTION =
  '## Delivery\n\nYour parcel left **the warehouse** and is with [the carrier](https://example.com). It should arrive within `two` working days.\n\n- Check the address\n- Keep the receipt\n\n| Zone | Days |\n| --- | --: |\n| Home | 2 |\n\n```\nTRACK-1042\n```\n\n';
const ANSWER = SECTION.repeat(Math.ceil(20_480 / SECTION.length));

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
async function stream(tenant, run) {
  const { page, browser, open, type, sockets, context } = await slowed(tenant, `reader-${run}`);
  await browser.send('Performance.enable');
  await open();
  let deltas = 0;
  sockets[0].on('framereceived', ({ payload }) => payload.includes('"delta"') && deltas++);
  const marks = [];
  const mark = async () => {
    const { metrics } = await browser.send('Performance.getMetrics');
    marks.push({ deltas, busy: metrics.find(({ name }) => name === 'TaskDuration').value * 1000 });
  };
  const batches = ANSWER.match(/.{1,80}/gs);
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
    return { text: ANSWER };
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
        const frame = () => new Promise(requestAnimationFrame);
        const root = () => document.querySelector('foyer-chat')?.shadowRoot;
        const start = performance.now();
        if (again) root().querySelector('foyer-panel').view.open(id);
        else Foyer('open');
        while (!root()?.querySelector('.message.last')) await frame();
        await new Promise((painted) => setTimeout(painted));
        return performance.now() - start;
      },
      [again, conversationId],
    );
  const cold = await time(false);
  await page.getByRole('log').evaluate((log) => log.scrollTo(0, 0));
  await page.locator('.message').nth(79).waitFor();
  await page.evaluate(() => Foyer('newConversation'));
  await page.locator('.welcome').waitFor();
  const warm = await time(true);
  await context.close();
  return { cold, warm };
}

const stopDatabase = await startDatabase();
const site = await startSite();
try {
  const tenant = await site.tenant({ limits: { messages_per_minute_per_user: 100_000 } });
  const chat = await site.stage.server.chat(tenant, { user: { id: 'regular' } });
  site.stage.script(() => 'Your parcel left **the warehouse** today.\n\n- Check the address\n- Keep the receipt');
  while (chat.messages.length < MESSAGES) {
    await chat.send(`Where is parcel ${chat.messages.length}?`);
    await chat.idle();
  }
  const [opens, streams] = [[], []];
  for (let run = 0; run < RUNS; run++) opens.push(await opening(tenant, chat.conversationId));
  for (let run = 0; run < RUNS; run++) streams.push(await stream(tenant, run));

  const ms = (values) => `${median(values).toFixed(0)} ms (${values.map(Math.round).join(', ')})`;
  const quarters = [0, 1, 2, 3].map((at) => median(streams.map(({ quarters }) => quarters[at])).toFixed(1));
  console.log(`Chromium ${site.browser.version()}, CPU slowed ${SLOWDOWN} times, median of ${RUNS} runs`);
  console.log(`${cpus().length} x ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)}`);
  console.log(
    `Tasks over 50 ms while ${ANSWER.length} characters stream: ${JSON.stringify(streams.map(({ long }) => long))}`,
  );
  console.log(`Main thread per delta, by quarter of the answer: ${quarters.join(', ')} ms`);
  console.log(`Opening ${MESSAGES} messages from the list: ${ms(opens.map(({ warm }) => warm))}`);
  console.log(`The same from a closed, unconnected widget: ${ms(opens.map(({ cold }) => cold))}`);
} finally {
  await site.close();
  await stopDatabase();
}
