import { setTimeout as sleep } from 'node:timers/promises';
import { median, SLOWDOWN } from './visit.js';

const TAPS = 15;
/** An instant tap, and about as long as a finger stays down. */
const PRESSES_MS = [0, 80];
const PHONE = { viewport: { width: 390, height: 800 }, isMobile: true, hasTouch: true };
const FITS = '<meta name="viewport" content="width=device-width">';

/**
 * In the page: from the finger's lifting, which is the click's time, to each stage. The browser's Event Timing says when the
 * click's own frame reached the screen, to within 8 ms. What is drawn later is timed to the end of the main thread's frame.
 */
function watch() {
  const inFacade = (selector) => document.querySelector('foyer-facade')?.shadowRoot.querySelector(selector);
  const inChat = (selector) => document.querySelector('foyer-chat')?.shadowRoot?.querySelector(selector);
  const painted = async (isDrawn, start) => {
    do await new Promise(requestAnimationFrame);
    while (!isDrawn());
    await scheduler.postTask(() => {}, { priority: 'user-blocking' });
    return performance.now() - start;
  };
  const whole = () => inChat('.floating:not(.closed) .welcome') && inChat('textarea');
  const presented = new Promise((resolve) => {
    const hear = (list) => {
      const [click] = list.getEntriesByName('click');
      if (click) resolve(click.startTime + click.duration);
    };
    new PerformanceObserver(hear).observe({ type: 'event', durationThreshold: 16 });
    // A click that is on the screen within 16 ms is not reported.
    addEventListener('click', ({ timeStamp }) => setTimeout(resolve, 5000, timeStamp + 16));
  });
  window.times = new Promise((resolve) => {
    const time = async ({ timeStamp }) => {
      const stages = [() => (inFacade('h3') && inFacade('textarea')) || whole(), whole];
      const [first, chat] = await Promise.all(stages.map((stage) => painted(stage, timeStamp)));
      const answer = (await presented) - timeStamp;
      return { answer, first: Math.max(answer, first), chat: Math.max(answer, chat) };
    };
    addEventListener('click', (event) => resolve(time(event)), { capture: true });
  });
}

/** A first visit on a phone: an empty cache, and nothing but the loader until the finger lands. */
async function tap(site, tenant, pressMs) {
  // tsx wraps named functions in this call, those that run in the page included.
  const init = 'window.__name = (named) => named';
  const options = { ...PHONE, init, reducedMotion: 'no-preference' };
  const { page, context, launcher } = await site.visit(FITS + site.tag(tenant, 'data-name="Acme"'), options);
  await launcher.waitFor();
  const { x, y } = await launcher.boundingBox();
  await page.evaluate(watch);
  const devtools = await context.newCDPSession(page);
  await devtools.send('Emulation.setCPUThrottlingRate', { rate: SLOWDOWN });
  await sleep(1000);
  const touch = (type, touchPoints) => devtools.send('Input.dispatchTouchEvent', { type, touchPoints });
  // A finger does not wait for the page to hear of it.
  const landing = touch('touchStart', [{ x: x + 28, y: y + 28 }]);
  if (pressMs) await sleep(pressMs);
  await Promise.all([landing, touch('touchEnd', [])]);
  const times = await page.evaluate(() => window.times);
  await context.close();
  return times;
}

export async function reportFirstTap(site, tenant) {
  const ms = (values) => `median ${median(values).toFixed(0)} ms (${values.map(Math.round).join(', ')})`;
  for (const pressMs of PRESSES_MS) {
    const taps = [];
    for (let run = 0; run < TAPS; run++) taps.push(await tap(site, tenant, pressMs));
    console.log(`From the end of a first tap that lasts ${pressMs} ms`);
    console.log(`  to the panel's outline and title: ${ms(taps.map(({ answer }) => answer))}`);
    console.log(`  to the panel's header, greeting and message box: ${ms(taps.map(({ first }) => first))}`);
    console.log(`  to the whole chat in their place: ${ms(taps.map(({ chat }) => chat))}`);
  }
}
