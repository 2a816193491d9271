import { afterAll, afterEach, beforeAll, beforeEach, expect, it } from 'vitest';
import { calls, gate, resultsIn } from '../support/stage.js';
import { startSite } from './widget-site.js';

// Reading and writing, with whatever screen, settings and input method the customer has.
let site;
beforeAll(async () => {
  site = await startSite();
});
beforeEach(() => site.stage.script(() => 'Hello from the shop'));
afterEach(() => site.closePages());
afterAll(() => site?.close());

const style = (locator, name) => locator.evaluate((element, name) => getComputedStyle(element)[name], name);

it('holds its place when the customer scrolls up at chunk 50 of 300, and follows again on request', async () => {
  const [scrolled, seen] = [gate(), gate()];
  const chunks = Array.from({ length: 300 }, (_, at) => `Line ${at}.\n\n`);
  site.stage.script(async (_, stream) => {
    for (const [at, chunk] of chunks.entries()) {
      await { 50: scrolled, 200: seen }[at];
      stream.onText(chunk);
    }
    return { text: chunks.join('') };
  });
  const { page, open, type, shown } = await site.visit(site.tag(await site.tenant()));
  await open();
  await type('Hello');
  await shown('Line 49.');
  const log = page.getByRole('log');
  const atEnd = () => log.evaluate((box) => box.scrollHeight - box.scrollTop - box.clientHeight < 2);
  await expect.poll(atEnd, { timeout: 30_000 }).toBe(true);
  await log.evaluate((box) => box.scrollTo(0, 400));
  scrolled.open();
  await shown('Line 199.');
  seen.open();
  await page.locator('.assistant.done').waitFor();
  expect(await log.evaluate((box) => box.scrollTop)).toBe(400);
  expect(await page.locator('.prose p').allTextContents()).toEqual(chunks.map((chunk) => chunk.trim()));
  expect(await page.locator('.message > .prose > *').count()).toBeLessThan(150);
  await page.getByRole('button', { name: 'Go to the latest message' }).click();
  expect(await atEnd()).toBe(true);
});

it.each([
  ['a key', (log) => log.press('PageUp')],
  [
    'a key whose scroll starts with one pixel',
    (log) =>
      log.evaluate((box) => {
        box.dispatchEvent(new KeyboardEvent('keydown', { key: 'PageUp' }));
        box.scrollBy(0, -1);
        box.dispatchEvent(new Event('scroll'));
      }),
  ],
  ['a few pixels', (log) => log.evaluate((box) => box.scrollBy(0, -5))],
])('lets go of a reply that grows at every frame when the customer scrolls up by %s', async (_, scroll) => {
  let [text, isWriting] = ['A line.\n\n'.repeat(60), true];
  const { page, open, type, shown } = await site.visit(site.tag(await site.tenant()));
  site.stage.script(async (_, { onText }) => {
    for (onText(text); isWriting; text += 'More.\n\n') {
      await page.evaluate(() => new Promise(requestAnimationFrame));
      onText('More.\n\n');
    }
    return { text };
  });
  await open();
  await type('Hello');
  await shown('More.');
  await scroll(page.getByRole('log'));
  await page.getByRole('button', { name: 'Go to the latest message' }).waitFor();
  isWriting = false;
  await page.locator('.assistant.done').waitFor();
  expect(await page.getByRole('button', { name: 'Go to the latest message' }).isVisible()).toBe(true);
});

it('runs and fetches nothing from markup in a reply, a message or a card', async () => {
  const { stage, origin } = site;
  const markup = `<img src="${origin}/leak" onerror="ran=1"><svg onload="ran=1"> [a](javascript:ran=1) ![b](${origin}/leak)`;
  const preview = () => ({ title: markup, description: markup, rows: [{ label: markup, value: markup }] });
  stage.script(async (request, stream) => {
    if (resultsIn(request).length === 0) return calls(['refund', { amount: 5 }]);
    for (const character of markup) stream.onText(character);
    return { text: markup };
  });
  const agents = { shop: { description: 'The shop', tools: [stage.tool('refund', { preview })] } };
  const { page, open, type } = await site.visit(site.tag(await site.tenant({ agents })));
  await open();
  await type(markup);
  await page.getByRole('button', { name: 'Confirm' }).click();
  await page.locator('.assistant.done .prose').waitFor();
  expect(await page.locator('.bubble').innerText()).toBe(markup);
  expect(await page.locator('.thread :is(img, [onload], [href^=javascript])').count()).toBe(0);
  expect([await page.evaluate(() => window.ran), site.requested.includes('/leak')]).toEqual([undefined, false]);
});

it('sends only on the Enter after a composition, and announces the reply once and history never', async () => {
  const { page, context, box, open, shown } = await site.visit(site.tag(await site.tenant()));
  await open();
  await page.locator('textarea:focus').waitFor();
  const browser = await context.newCDPSession(page);
  const enter = (windowsVirtualKeyCode) =>
    browser.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode });
  await browser.send('Input.imeSetComposition', { text: 'にほん', selectionStart: 3, selectionEnd: 3 });
  await enter(13);
  await browser.send('Input.insertText', { text: '日本' });
  await enter(229);
  expect([await box.inputValue(), await page.locator('.bubble').count()]).toEqual(['日本', 0]);

  const live = page.locator('[aria-live=polite]');
  await live.evaluate((region) => {
    window.said = [];
    const note = (records) => said.push(...records.flatMap(({ addedNodes }) => [...addedNodes]));
    new MutationObserver(note).observe(region, { childList: true });
  });
  await enter(13);
  await live.getByText('Hello from the shop').waitFor({ state: 'attached' });
  await page.getByRole('button', { name: 'Helpful', exact: true }).press('Enter');
  await page.locator('[aria-pressed=true]').waitFor();
  const said = await page.evaluate(() => said.filter(({ tagName }) => tagName).map((node) => node.textContent));
  expect(said).toEqual(['Hello from the shop']);
  await page.reload();
  await shown('Hello from the shop');
  expect(await live.textContent()).toBe('');
});

it('fills a phone, and keeps the composer and the last message clear of its keyboard', async () => {
  site.stage.script(() => `${'A line.\n\n'.repeat(30)}The end.`);
  const { page, box, open, type } = await site.visit(
    `<meta name="viewport" content="width=device-width">${site.tag(await site.tenant())}`,
    { viewport: { width: 390, height: 800 }, isMobile: true, hasTouch: true },
  );
  await open();
  expect(await page.getByRole('dialog').boundingBox()).toEqual({ x: 0, y: 0, width: 390, height: 800 });
  await type('Hello');
  await page.locator('.assistant.done').waitFor();
  await page.evaluate(() =>
    Object.defineProperty(visualViewport, 'height', { value: 500 }).dispatchEvent(new Event('resize')),
  );
  const bottom = (locator) => locator.boundingBox().then(({ y, height }) => y + height);
  const { y } = await box.boundingBox();
  expect(await bottom(box)).toBeLessThan(500);
  await expect.poll(() => bottom(page.getByRole('log').getByText('The end.')), { timeout: 30_000 }).toBeLessThan(y);
  expect(await style(box, 'fontSize')).toBe('16px');
});

it('expands, and fits the window at 200 % and 400 % zoom', async () => {
  const { page, box, open, type, shown } = await site.visit(site.tag(await site.tenant()));
  await open();
  await type('Hello');
  await shown('Hello from the shop');
  const panel = page.getByRole('dialog');
  await page.getByRole('button', { name: 'Expand' }).click();
  await page.reload();
  expect(await style(panel, 'width')).toBe('720px');
  await page.getByRole('button', { name: 'Shrink' }).click();
  expect(await style(panel, 'width')).toBe('400px');
  // Zoom divides the window's size in CSS pixels.
  for (const zoom of [2, 4]) {
    const size = { width: 1280 / zoom, height: 800 / zoom };
    await page.setViewportSize(size);
    await expect.poll(() => panel.boundingBox(), { timeout: 30_000 }).toEqual({ x: 0, y: 0, ...size });
    expect(await page.getByRole('log').evaluate((log) => log.scrollWidth - log.clientWidth)).toBe(0);
    await box.click();
    await page.getByRole('button', { name: 'More options' }).click();
    await page.keyboard.press('End');
    const { y, height } = await page.getByRole('menuitem').last().boundingBox();
    expect([
      y + height <= size.height,
      (await panel.boundingBox()).y,
      await panel.evaluate((it) => it.scrollTop),
    ]).toEqual([true, 0, 0]);
    await page.keyboard.press('Escape');
  }
});

it('keeps its outlines in forced colours, and moves only where motion is welcome', async () => {
  const { page, launcher, open, type, shown } = await site.visit(site.tag(await site.tenant()), {
    forcedColors: 'active',
  });
  await open();
  await type('Hello');
  await shown('Hello from the shop');
  for (const part of ['panel', 'bubble', 'composer', 'send'])
    expect(await style(page.locator(`[part=${part}]`), 'borderTopWidth')).toBe('1px');
  expect(await style(launcher, 'outlineStyle')).toBe('solid');
  expect(await style(launcher, 'color')).not.toBe(await style(launcher, 'backgroundColor'));

  const moving = () =>
    page
      .locator('.root *, foyer-launcher button')
      .evaluateAll(
        (all) =>
          all
            .map((element) => getComputedStyle(element))
            .filter(({ animationName, transitionDuration }) => animationName !== 'none' || transitionDuration !== '0s')
            .length,
      );
  expect(await moving()).toBe(0);
  await page.emulateMedia({ reducedMotion: 'no-preference' });
  expect(await moving()).toBeGreaterThan(0);
});
