import { setTimeout as sleep } from 'node:timers/promises';
import { median, SLOWDOWN } from './visit.js';

const TAPS = 15;
const PHONE = { viewport: { width: 390, height: 800 }, isMobile: true, hasTouch: true };
const FITS = '<meta name="viewport" content="width=device-width">';

/** In the page: from the finger's landing to the end of the first frame that draws each stage. */
function watch() {
  const launcher = document.querySelector('foyer-launcher').shadowRoot;
  const inChat = (selector) => document.querySelector('foyer-chat')?.shadowRoot?.querySelector(selector);
  const painted = async (isDrawn, start) => {
    do await new Promise(requestAnimationFrame);
    while (!isDrawn());
    await scheduler.postTask(() => {}, { priority: 'user-blocking' });
    return performance.now() - start;
  };
  const whole = () => inChat('.floating:not(.closed) .welcome') && inChat('textarea');
  window.times = new Promise((resolve) => {
    const time = ({ timeStamp }) =>
      Promise.all(
        [() => !launcher.querySelector('p').hidden || whole(), whole].map((stage) => painted(stage, timeStamp)),
      );
    addEventListener('pointerdown', (event) => resolve(time(event)), { capture: true });
  });
}

/** A first visit on a phone: an empty cache, and none of the chat's code until the tap. */
async function tap(site, tenant) {
  // tsx wraps named functions in this call, those that run in the page included.
  const init = 'window.__name = (named) => named';
  const options = { ...PHONE, init, reducedMotion: 'no-preference' };
  const { page, context, launcher } = await site.visit(FITS + site.tag(tenant), options);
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
  console.log(`From a first tap to the panel's frame and title: ${ms(taps.map(([frame]) => frame))}`);
  console.log(`The same to its greeting and composer: ${ms(taps.map(([, whole]) => whole))}`);
}
