import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Command, Name } from 'selenium-webdriver/lib/command.js';
import { observe, pretend } from './in-page.js';
import { BLANK, startNetwork } from './network.js';
import { nextEvent, pageOf } from './page.js';
import { callOf } from './script.js';
import { startSession } from './session.js';
import { unsupported } from './unsupported.js';

/** A profile, with the part of Playwright's `BrowserContext` that the tests use. Each is a browser of its own. */
export async function startContext(options = {}) {
  const { viewport = { width: 1280, height: 720 }, colorScheme, reducedMotion, locale, hasTouch } = options;
  if (options.forcedColors) unsupported('WebKit has no forced colours');
  if (options.userAgent?.includes('Android')) unsupported('WebKit does not run on Android');

  const context = new EventEmitter();
  const pages = new Map();
  const scripts = [callOf(observe), callOf(pretend, { locale, hasTouch })];
  const network = await startNetwork({
    emit: (...event) => [context, ...pages.values()].map((each) => each.emit(...event)),
    // Pages differ in their character sets.
    firstScript: () =>
      scripts.join(';').replace(/[\u0080-\uffff]/g, (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, '0')}`),
  });
  const session = await startSession({ proxy: network.address, colorScheme, reducedMotion });
  /** Windows that the driver opened, as against those that pages did. */
  const own = new Set([session.current()]);
  const unused = [...own];
  let isOpen = true;

  const openWindow = () =>
    unused.pop() ??
    session.inWindow([...own][0], async (driver) => {
      const { handle } = await driver.execute(new Command(Name.SWITCH_TO_NEW_WINDOW).setParameter('type', 'window'));
      own.add(handle);
      return handle;
    });

  async function findWindows() {
    const handles = await session.inWindow(undefined, (driver) => driver.getAllWindowHandles());
    for (const known of [...own, ...pages.keys()].filter((handle) => !handles.includes(handle))) {
      own.delete(known);
      pages.delete(known);
    }
    for (const handle of handles.filter((handle) => !own.has(handle) && !pages.has(handle))) {
      pages.set(handle, pageOf(context, handle));
      context.emit('page', pages.get(handle));
    }
  }

  /** The driver announces nothing, so it is asked. Only the current window is, since a switch would move the focus. */
  async function watch() {
    while (await sleep(250).then(() => isOpen))
      await findWindows()
        .then(() => pages.get(session.current())?.evaluate('0'))
        .catch(() => {});
  }

  /** Cookies can be read and sent only from a page at their address. */
  let errands;
  async function pageAt(url) {
    errands ??= pageOf(context, await openWindow());
    await errands.goto(url.split('?')[0] + BLANK);
    return errands;
  }
  const requester =
    (method) =>
    async (url, { data, headers } = {}) => {
      const init = {
        method,
        body: JSON.stringify(data),
        headers: { ...(data && { 'content-type': 'application/json' }), ...headers },
      };
      const [ok, text] = await (await pageAt(url)).evaluate(
        (args) => fetch(...args).then(async (response) => [response.ok, await response.text()]),
        [url, init],
      );
      return { ok: () => ok, text: async () => text };
    };

  void watch();
  return Object.assign(context, {
    session,
    network,
    findWindows,
    waitForEvent: (name) => nextEvent(context, name),
    request: { get: requester('GET'), post: requester('POST'), delete: requester('DELETE') },
    pages: () => [...pages.values()],
    isOpen: () => isOpen,
    async newPage() {
      const page = pageOf(context, await openWindow());
      pages.set(page.handle, page);
      await page.setViewportSize(viewport);
      return page;
    },
    async cookies() {
      const found = new Map();
      const read = async ({ handle }) => {
        for (const cookie of await session.inWindow(handle, (driver) => driver.manage().getCookies()))
          found.set(cookie.name, cookie);
      };
      for (const page of pages.values()) await read(page);
      for (const url of network.state.cookieUrls) await read(await pageAt(url));
      return [...found.values()];
    },
    addInitScript(code) {
      if (!scripts.includes(callOf(code))) scripts.push(callOf(code));
    },
    setOffline(isOffline) {
      network.state.isOffline = isOffline;
      if (isOffline) network.cut();
    },
    setDefaultTimeout() {},
    newCDPSession: () => unsupported('it needs Chromium’s DevTools protocol'),
    async close() {
      if (!isOpen) return;
      isOpen = false;
      await session.close().finally(network.close);
    },
  });
}
