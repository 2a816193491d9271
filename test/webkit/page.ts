import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import axe from 'axe-core';
import { Key, type WebDriver } from 'selenium-webdriver';

const PATIENCE_MS = 45_000;

/** Runs in the page. Looks into the widget's shadow roots too, and knows a closing `:has-text("…")`. */
function matching(selector, mayBeHidden) {
  const [, css, text = ''] = /^(.*?)(?::has-text\("(.*)"\))?$/s.exec(selector);
  const roots = [document, ...[...document.querySelectorAll('*')].flatMap(({ shadowRoot }) => shadowRoot ?? [])];
  const isShown = (element) => element.checkVisibility({ visibilityProperty: true });
  return roots
    .flatMap((root) => [...root.querySelectorAll(css)])
    .filter((element) => element.textContent.includes(text) && (mayBeHidden || isShown(element)));
}

/** Runs in the page. The element's middle, once it stands still and nothing covers it. */
async function aim(element) {
  element.scrollIntoView({ block: 'nearest' });
  const middle = () => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return [Math.round(x + width / 2), Math.round(y + height / 2)];
  };
  const before = middle();
  await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  const isHit = element.isConnected && element.contains(element.getRootNode().elementFromPoint(...before));
  return isHit && String(before) === String(middle()) && before;
}

/** The part of Playwright's page that the stories use, under its names, so that the tour runs in both. Clicks and keys are real. */
export function pageOf(driver: WebDriver, handle: string) {
  const focused = async () => {
    if ((await driver.getWindowHandle().catch(() => '')) !== handle) await driver.switchTo().window(handle);
    return driver;
  };
  const evaluate = async (script, ...args) => (await focused()).executeScript(script, ...args);
  const type = async (...keys) =>
    (await focused())
      .actions()
      .sendKeys(...keys)
      .perform();

  function locator(selector, index = 0) {
    /** Resolves to the first truthy value of `read`, which runs in the page. A page that is loading fails, and is tried again. */
    const until = (read, mayBeHidden = false) => {
      const script = `return (${read})((${matching})(arguments[0], arguments[1]).at(arguments[2]))`;
      const look = () => evaluate(script, selector, mayBeHidden, index).catch(() => false);
      return driver.wait(look, PATIENCE_MS, `Waited in vain on ${selector}`, 50);
    };
    const click = async () => {
      const [x, y] = await until(`(element) => element && (${aim})(element)`);
      await driver.actions().move({ x, y, duration: 0 }).click().perform();
    };
    const read = async (reader) => (await until(`(element) => element && [(${reader})(element)]`))[0];
    return {
      click,
      evaluate: read,
      first: () => locator(selector, 0),
      last: () => locator(selector, -1),
      nth: (place) => locator(selector, place),
      waitFor: ({ state } = {}) => until(state ? (element) => !element : (element) => !!element),
      async fill(text) {
        // A date is typed in the order of the machine's locale.
        if (await read(({ type }) => type === 'date')) return read(setting('value', text));
        await click();
        await read((box) => box.select());
        await type(text);
      },
      // The list of options is a window of GTK's, out of the driver's reach.
      selectOption: ({ index }) => read(setting('selectedIndex', index)),
      setInputFiles: async (path) => (await until((element) => element, true)).sendKeys(path),
    };
  }

  return {
    handle,
    locator,
    evaluate,
    type,
    press: (name) => type(Key[name.toUpperCase()]),
    getByRole: (tag, { name }) => locator(`${tag}:has-text("${name}")`),
    goto: async (url) => (await focused()).get(url),
    reload: async () => (await focused()).navigate().refresh(),
    goBack: async () => (await focused()).navigate().back(),
    /** What axe finds wrong within these elements. */
    async violations(within, rules = {}) {
      if (await evaluate('return !window.axe')) await evaluate(axe.source);
      return evaluate(
        async (within, rules) => {
          const { violations } = await window.axe.run(within, { rules, preload: false, resultTypes: ['violations'] });
          return violations.flatMap(({ id, nodes }) =>
            nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
          );
        },
        within,
        rules,
      );
    },
    /** Saves a picture, if `SCREENSHOTS_DIR` names a folder. */
    async photograph(name) {
      const folder = process.env.SCREENSHOTS_DIR;
      if (!folder) return;
      await mkdir(folder, { recursive: true });
      await writeFile(join(folder, `webkit-${name}.png`), await (await focused()).takeScreenshot(), 'base64');
    },
    /** Resolves to the window that `act` opens. */
    async opened(act = () => {}) {
      const before = await driver.getAllWindowHandles();
      await act();
      const fresh = async () => (await driver.getAllWindowHandles()).find((one) => !before.includes(one));
      return pageOf(driver, await driver.wait(fresh, PATIENCE_MS, 'No window opened'));
    },
    close: async () => (await focused()).close(),
  };
}

function setting(property, value) {
  return `(control) => {
    control.${property} = ${JSON.stringify(value)};
    for (const type of ['input', 'change']) control.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
  }`;
}
