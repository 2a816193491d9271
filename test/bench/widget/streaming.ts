import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { MESSAGE_PAGE } from '../../../shared/limits.js';
import { converse, slowedVisit } from './visit.js';

const RUNS = 3;
const FAST_MS = 45;
/** At the fast pace the thread has little rest, so frames would be dropped before a growing cost could show. */
const CALM_MS = 100;
const SECTION =
  '## Delivery\n\nYour parcel left **the warehouse** and is with [the carrier](https://example.com). It should arrive within `two` working days.\n\n- Check the address\n- Keep the receipt\n\n| Zone | Days |\n| --- | --: |\n| Home | 2 |\n\n```\nTRACK-1042\n```\n\n';
const filled = (piece, start = '') => start + piece.repeat(Math.ceil(20_480 / piece.length));

/** An answer of many blocks, and answers that are one block each. */
export const ANSWERS = {
  mixed: filled(SECTION),
  paragraph: filled('Your parcel left **the warehouse** and should arrive within two working days. '),
  lines: filled('Your parcel left **the warehouse** today\n'),
  list: filled('- Check the **address** on the parcel\n'),
  nested: filled('  - Check the **address** on the parcel\n', '- Before you send it\n'),
  table: filled('| Parcel to the north | 2 |\n', '| Zone | Days |\n| --- | --: |\n'),
  code: filled('track(parcel, "TRACK-1042");\n', '```\n'),
};

function watchLongTasks() {
  window.long = [];
  const began = performance.now();
  const describe = ({ duration, startTime }) => `${duration} ms at ${((startTime - began) / 1000).toFixed(1)} s`;
  const note = (list) => window.long.push(...list.getEntries().map(describe));
  new PerformanceObserver(note).observe({ type: 'longtask' });
}

/** Ends with a long task of its own, to show that the watch could see one. */
async function readLongTasks(page) {
  const long = await page.evaluate(() => {
    setTimeout(() => {
      for (const end = performance.now() + 60; performance.now() < end; );
    });
    return window.long.splice(0);
  });
  await page.waitForFunction(() => window.long.length > 0);
  return long;
}

/** Streams the answer under a page of history, in batches of 80 characters, and reads the thread's busy time at each quarter. */
async function stream(site, tenant, answer, paceMs) {
  const user = randomUUID();
  (await converse(site, tenant, user, MESSAGE_PAGE)).chat.close();
  const { page, devtools, open, type, sockets, context } = await slowedVisit(site, tenant, user);
  await devtools.send('Performance.enable');
  await open();
  await sleep(2000);
  let deltas = 0;
  sockets[0].on('framereceived', ({ payload }) => payload.includes('"delta"') && deltas++);
  const marks = [];
  const mark = async () => {
    const { metrics } = await devtools.send('Performance.getMetrics');
    marks.push({ deltas, busy: metrics.find(({ name }) => name === 'TaskDuration').value * 1000 });
  };
  const batches = answer.match(/.{1,80}/gs);
  site.stage.script(async ({ purpose }, { onText }) => {
    if (purpose.kind === 'history') return 'The customer asked about parcels.';
    await sleep(500);
    await page.evaluate(watchLongTasks);
    for (const [at, batch] of batches.entries()) {
      if (at % Math.ceil(batches.length / 4) === 0) await mark();
      onText(batch);
      await sleep(paceMs);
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
  const long = await readLongTasks(page);
  await context.close();
  assert.equal(marks.length, 5, 'The answer must stream once.');
  const quarters = marks.slice(1).map(({ busy, deltas }, at) => (busy - marks[at].busy) / (deltas - marks[at].deltas));
  return { long, quarters };
}

export async function reportStream(site, tenant, shape) {
  const runs = [];
  while (runs.length < RUNS) runs.push((await stream(site, tenant, ANSWERS[shape], FAST_MS)).long.join(', ') || 'none');
  const { quarters } = await stream(site, tenant, ANSWERS[shape], CALM_MS);
  const costs = quarters.map((cost) => cost.toFixed(1)).join(', ');
  const growth = (quarters[3] / quarters[0]).toFixed(2);
  console.log(
    `${shape}: tasks over 50 ms, by run: ${runs.join('; ')}. Ms per delta, by quarter: ${costs} (× ${growth})`,
  );
}
