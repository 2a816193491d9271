// biome-ignore-all lint/performance/useDomNodeTextContent: the tests ask for the text as it is drawn
import { createRequire } from 'node:module';
import { getByLabelSelector, getByRoleSelector, getByTextSelector, getByTitleSelector } from 'ivya';
import { build } from 'vite';
import { aim, arm, choose, disarm, fill, isVisible } from './in-page.js';
import { callOf, Source } from './script.js';

/** Playwright's own way of finding elements, as a script. */
const [{ output }] = await build({
  configFile: false,
  logLevel: 'error',
  build: {
    write: false,
    lib: { entry: createRequire(import.meta.url).resolve('ivya'), formats: ['iife'], name: 'ivya' },
  },
});
const ENGINE = `window[Symbol.for('engine')]`;
const INSTALL = `${output[0].code}; ${ENGINE} = ivya.Ivya.create({ browser: 'webkit' });`;

/** The ways to find an element within `scope`, or anywhere in the page. */
export function finders(page, scope = '') {
  const within = (selector) => locatorOf(page, scope ? `${scope} >> ${selector}` : selector);
  return {
    locator: (selector, options) => within(selector).filter(options),
    getByRole: (...args) => within(getByRoleSelector(...args)),
    getByText: (...args) => within(getByTextSelector(...args)),
    getByLabel: (...args) => within(getByLabelSelector(...args)),
    getByTitle: (...args) => within(getByTitleSelector(...args)),
  };
}

function locatorOf(page, selector) {
  const narrowed = (...parts) => locatorOf(page, [selector, ...parts.filter(Boolean)].join(' >> '));
  const query = (method) => new Source(`${ENGINE}.${method}(${JSON.stringify(selector)}, document)`);
  const [one, all] = [query('queryLocatorSelector'), query('queryLocatorSelectorAll')];

  async function run(code, ...args) {
    for (;;) {
      const found = await page.evaluate(`${ENGINE} && Promise.all([${callOf(code, ...args)}])`);
      if (found) return found[0];
      await page.evaluate(INSTALL);
    }
  }
  const until = (code, ...args) => page.until(selector, () => run(code, ...args));
  /** Waits for the element to show, and for `act` to give something. */
  const whenShown = (act, arg) =>
    until((element, shows, act, arg) => shows(element) && act(element, arg), one, isVisible, act, arg);
  /** Waits for the element, shown or not. */
  const evaluate = async (read, arg) =>
    (await until(async (element, read, arg) => element && [await read(element, arg)], one, read, arg))[0];
  async function press(action) {
    do await page.mouse[action](...(await whenShown(aim, arm)));
    while (
      // A press that hit may have closed the window.
      await page.evaluate(disarm).catch(() => false)
    );
  }
  const click = () => press('click');
  const focus = () => evaluate((element) => element.focus());
  const isChecked = () => evaluate(({ checked }) => checked);
  const evaluateAll = (read, arg) => run(read, all, arg);

  return {
    ...finders(page, selector),
    filter: ({ hasText, visible } = {}) =>
      narrowed(hasText && getByTextSelector(hasText).replace(':text', ':has-text'), visible && 'visible=true'),
    nth: (index) => narrowed(`nth=${index}`),
    first: () => narrowed('nth=0'),
    last: () => narrowed('nth=-1'),
    all: async () =>
      (await evaluateAll((found) => found.map((_, index) => `nth=${index}`))).map((nth) => narrowed(nth)),

    waitFor({ state = 'visible', timeout } = {}) {
      const test = /tached/.test(state) ? (element) => !!element : isVisible;
      const wanted = state === 'visible' || state === 'attached';
      return page.until(`${selector} to be ${state}`, async () => (await run(test, one)) === wanted, timeout);
    },
    evaluate,
    evaluateAll,
    isChecked,
    isVisible: () => run(isVisible, one),
    count: () => evaluateAll(({ length }) => length),
    // WebKit ends the text of a last paragraph with a line break.
    allInnerTexts: () => evaluateAll((found) => found.map(({ innerText }) => innerText.replace(/\n+$/, ''))),
    allTextContents: () => evaluateAll((found) => found.map(({ textContent }) => textContent)),
    innerText: () => evaluate(({ innerText }) => innerText.replace(/\n+$/, '')),
    textContent: () => evaluate(({ textContent }) => textContent),
    inputValue: () => evaluate(({ value }) => value),
    getAttribute: (name) => evaluate((element, name) => element.getAttribute(name), name),
    boundingBox: () =>
      evaluate((element) => {
        const { x, y, width, height } = element.getBoundingClientRect();
        return element.checkVisibility() ? { x, y, width, height } : null;
      }),

    click,
    tap: click,
    focus,
    blur: () => evaluate((element) => element.blur()),
    hover: async () => page.mouse.move(...(await whenShown(aim))),
    dblclick: () => press('dblclick'),
    check: async () => (await isChecked()) || click(),
    uncheck: async () => (await isChecked()) && click(),
    press: (key) => focus().then(() => page.keyboard.press(key)),
    pressSequentially: (text) => focus().then(() => page.keyboard.type(text)),
    fill: (text) => whenShown(fill, text),
    selectOption: (option) => whenShown(choose, { option }),
    setInputFiles(given) {
      const files = [given]
        .flat()
        .map((file) => ({ name: file.name, type: file.mimeType, base64: file.buffer.toString('base64') }));
      return until((input, choose, files) => input && choose(input, { files }), one, choose, files);
    },
    dispatchEvent: (type, init) =>
      evaluate(
        (element, { type, init }) => {
          const Kind = init?.dataTransfer ? DragEvent : type === 'click' ? MouseEvent : Event;
          element.dispatchEvent(new Kind(type, { bubbles: true, cancelable: true, composed: true, ...init }));
        },
        { type, init },
      ),
  };
}
