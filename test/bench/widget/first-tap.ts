import { setTimeout as sleep } from 'node:timers/promises';
import { median, SLOWDOWN } from './visit.js';

const TAPS = 15;
const PHONE = { viewport: { width: 390, height: 800 }, isMobile: true, hasTouch: true };
const FITS = '<meta name="viewport" content="width=device-width">';

/**
 * In the page: from the finger's landing to each stage. The facade is drawn by the click itself, so the browser's Event Timing
 * says when it reached the screen, to within 8 ms. The chat is timed to the end of the main thread's frame that draws it.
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
      const shown = Math.max(first, (await presented) - timeStamp);
      return [shown, Math.max(shown, chat)];
    };
    addEventListener('pointerdown', (event) => resolve(time(event)), { capture: true });
  });
}

/** A first visit on a phone: an empty cache, and none of the chat's code until the tap. The page has had a second to fetch the facade. */
async function tap(site, tenant) {
  // tsx wraps named functions in this call, those that run in the page included.
  const init = 'window.__name = (named) => named';
  const options = { ...PHONE, init, reducedMotion: 'no-preference' };
  const { page, context, launcher } = await site.visit(FITS + site.tag(tenant, 'data-name="Acme"'), options);
  await launcher.waitFor();
  const { x, y } = await launcher.boundingBox();
  await page.evaluate(watch);
  await (await context.newCDPSession(page)).send('Emulation.setCPUThrottlingRate', { rate: SLOWDOWN });
  await sleep(1000);
  await page.touchscreen.tap(x + 28, y + 28);
  const times = await page.evaluate(() => window.times);
  await context.close();
  return times;
}

export async function reportFirstTap(site, tenant) {
  const taps = [];
  for (let run = 0; run < TAPS; run++) taps.push(await tap(site, tenant));
  const ms = (values) => `median ${median(values).toFixed(0)} ms (${values.map(Math.round).join(', ')})`;
  console.log(`From a first tap to the panel's header, greeting and message box: ${ms(taps.map(([first]) => first))}`);
  console.log(`The same to the whole chat in their place: ${ms(taps.map(([, whole]) => whole))}`);
}
