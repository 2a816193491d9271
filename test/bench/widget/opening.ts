import { setTimeout as sleep } from 'node:timers/promises';
import { converse, median, slowedVisit } from './visit.js';

const OPENINGS = 15;
const MESSAGES = 2000;

/** From `Foyer('open')` to the frame after the newest message is drawn. `warm` opens it again from the list. */
async function opening(site, tenant, conversationId) {
  const { page, launcher, context } = await slowedVisit(site, tenant, 'regular');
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

/** The same in a browser that has yet to fetch the chat's code. */
async function firstOpening(site, tenant) {
  const { page, context } = await slowedVisit(site, tenant, 'regular');
  await sleep(1000);
  const time = await page.evaluate(async () => {
    const start = performance.now();
    Foyer('open');
    const drawn = () => document.querySelector('foyer-chat')?.shadowRoot.querySelector('.last');
    while (!drawn()) await new Promise(requestAnimationFrame);
    await scheduler.postTask(() => {}, { priority: 'user-blocking' });
    return performance.now() - start;
  });
  await context.close();
  return time;
}

export async function reportOpening(site, tenant) {
  const { chat, ask } = await converse(site, tenant, 'regular', MESSAGES);
  const opens = [];
  for (let run = 0; run < OPENINGS; run++) {
    // This makes it the latest again, after the empty one that the last run began.
    await ask();
    const first = await firstOpening(site, tenant);
    opens.push({ first, ...(await opening(site, tenant, chat.conversationId)) });
  }
  const ms = (values) => `median ${median(values).toFixed(0)} ms (${values.map(Math.round).join(', ')})`;
  console.log(`Opening ${MESSAGES} messages from the list: ${ms(opens.map(({ warm }) => warm))}`);
  console.log(`The same from a closed, unconnected widget: ${ms(opens.map(({ cold }) => cold))}`);
  console.log(`The same with the chat's code still to load: ${ms(opens.map(({ first }) => first))}`);
}
