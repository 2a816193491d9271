import { EventEmitter, on } from 'node:events';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Key } from 'selenium-webdriver';
import { finders } from './locator.js';
import { fits } from './network.js';
import { callOf, decode, Source, scriptOf } from './script.js';
import { unsupported } from './unsupported.js';

const PATIENCE_MS = 20_000;
const DOUBLE_CLICK_MS = 400;
/** A page that is being left fails a script in one of these ways. */
const LEAVING = /unload|no longer reachable|frame|script timeout/i;

const keyOf = (name) => (name.length === 1 ? name : Key[name.replace(/\B[A-Z]/g, '_$&').toUpperCase()]);

export async function nextEvent(emitter, name, isMeant = () => true) {
  for await (const [event] of on(emitter, name, { signal: AbortSignal.timeout(PATIENCE_MS) }))
    if (isMeant(event)) return event;
}

/** One window, with the part of Playwright's `Page` that the tests use. Clicks and keys are real. */
export function pageOf(context, handle) {
  const { session, network } = context;
  const page = new EventEmitter();
  const command = (send) => session.inWindow(handle, send);
  let address = 'about:blank';
  let viewport;
  let pressed;

  /** Turns what `observe` noted into Playwright's events. */
  const REPORTS = {
    pageerror: ({ message }) => new Error(message),
    console: ({ type, text }) => ({ type: () => type, text: () => text }),
    download: ({ name, url }) => ({
      suggestedFilename: () => name,
      async path() {
        const path = join(session.home, crypto.randomUUID());
        await writeFile(path, (await fetch(url)).body);
        return path;
      },
    }),
  };

  async function evaluate(code, arg) {
    const answer = await command((driver) => driver.executeScript(scriptOf(callOf(code, arg))));
    if (!answer) throw new Error('The page was unloaded.');
    const { value, events, url } = decode(answer);
    address = url;
    for (const [name, detail] of events) for (const each of [page, context]) each.emit(name, REPORTS[name](detail));
    return value;
  }

  /** Resolves to the first truthy value of `look`, through any loads of the page. */
  async function until(what, look, timeout = PATIENCE_MS) {
    const late = new Error(`Waited in vain for ${what}`);
    for (const end = performance.now() + timeout; performance.now() < end; await sleep(80)) {
      const found = await look().catch((error) => {
        if (!LEAVING.test(error.message)) throw Object.assign(late, { message: `${what}: ${error}` });
      });
      if (found) return found;
    }
    const path = join(process.env.SCREENSHOTS_DIR ?? tmpdir(), `foyer-webkit-failed-${Date.now()}.png`);
    await page.screenshot({ path });
    throw Object.assign(late, { message: `${late.message}. The page: ${path}` });
  }
  const waitForFunction = async (code, arg) => {
    const value = await until(code, () => evaluate(code, arg));
    return { jsonValue: async () => value };
  };
  const navigate = async (go) => {
    await command(go);
    await waitForFunction('document.readyState === "complete"');
  };
  /** A click or a key may close its own window before the driver has answered. */
  const perform = (plan) =>
    command((driver) => plan(driver.actions({ async: true })).perform()).catch((error) => {
      if (error.name !== 'NoSuchWindowError') throw error;
    });
  /** GTK takes a click that comes soon after another, and near it, for the second of a double click. */
  async function press(x, y, how) {
    if (pressed && Math.hypot(x - pressed.x, y - pressed.y) < 10) await pressed.forgotten;
    await perform((actions) => how(actions.move({ x, y, duration: 0 })));
    pressed = { x, y, forgotten: sleep(DOUBLE_CLICK_MS) };
  }

  return Object.assign(page, finders(page), {
    handle,
    evaluate,
    until,
    waitForFunction,
    context: () => context,
    request: context.request,
    url: () => address,
    title: () => evaluate('document.title'),
    content: () => evaluate('document.documentElement.outerHTML'),
    isClosed: () => !context.pages().includes(page),
    close: () => command((driver) => driver.close()).then(context.findWindows),

    async goto(url) {
      const [here, [there, fragment]] = [await evaluate('location.href'), url.split('#')];
      // The driver's own way would load the page afresh.
      if (fragment === undefined || there !== here.split('#')[0]) return navigate((driver) => driver.get(url));
      await evaluate((to) => new Promise((done) => setTimeout(done, 0, location.assign(to))), url);
    },
    reload: () => navigate((driver) => driver.navigate().refresh()),
    goBack: () => navigate((driver) => driver.navigate().back()),
    waitForURL: (pattern) => until(pattern, async () => fits(pattern, await evaluate('location.href'))),
    waitForEvent: (name) => nextEvent(page, name),
    setDefaultTimeout() {},
    waitForResponse: (isMeant) => nextEvent(page, 'response', isMeant),

    async evaluateHandle(code) {
      const place = `window[Symbol.for('${crypto.randomUUID()}')]`;
      await evaluate(`void (${place} = ${callOf(code)})`);
      return new Source(place);
    },
    addScriptTag: async ({ path, url, type }) =>
      path
        ? evaluate(await readFile(path, 'utf8'))
        : evaluate(
            (given) =>
              new Promise((done) =>
                document.head.append(Object.assign(document.createElement('script'), given, { onload: () => done() })),
              ),
            { src: url, type },
          ),

    keyboard: {
      type: (text) => perform((actions) => actions.sendKeys(text.replaceAll('\n', Key.RETURN))),
      press(chord) {
        const keys = chord.split('+').map(keyOf);
        return perform((actions) => {
          for (const key of keys) actions.keyDown(key);
          for (const key of keys.reverse()) actions.keyUp(key);
          return actions;
        });
      },
    },
    mouse: {
      move: (x, y) => perform((actions) => actions.move({ x, y, duration: 0 })),
      click: (x, y) => press(x, y, (actions) => actions.click()),
      dblclick: (x, y) => press(x, y, (actions) => actions.doubleClick()),
    },

    viewportSize: () => viewport,
    async setViewportSize({ width, height }) {
      viewport = { width, height };
      context.toolbar ??= await evaluate('outerHeight - innerHeight');
      await command((driver) =>
        driver
          .manage()
          .window()
          .setRect({ width, height: height + context.toolbar }),
      );
      await waitForFunction(`innerWidth === ${width} && innerHeight === ${height}`);
    },
    async emulateMedia(preferences) {
      await session.prefer(preferences);
      const { colorScheme, reducedMotion } = preferences;
      if (colorScheme) await waitForFunction(`matchMedia('(prefers-color-scheme: ${colorScheme})').matches`);
      if (reducedMotion) await waitForFunction(`matchMedia('(prefers-reduced-motion: ${reducedMotion})').matches`);
    },
    async screenshot({ path } = {}) {
      // The driver waits for the next painting, which a still page never has.
      await evaluate(() => void document.documentElement.animate({ opacity: [0.9999, 1] }, 2000));
      const picture = Buffer.from(await command((driver) => driver.takeScreenshot()), 'base64');
      if (path) await mkdir(dirname(path), { recursive: true }).then(() => writeFile(path, picture));
      return picture;
    },
    clock: {
      install() {},
      fastForward: sleep,
      pauseAt: () => unsupported('WebDriver cannot stop the clock'),
    },

    // The proxy cannot tell windows apart, so these hold for the whole profile.
    addInitScript: context.addInitScript,
    setExtraHTTPHeaders: (headers) => Object.assign(network.state, { headers }),
    route: (pattern, handler) => network.state.routes.push({ pattern, handler }),
    unroute(meant) {
      network.state.routes = network.state.routes.filter(({ pattern }) => pattern !== meant);
    },
    unrouteAll: () => Object.assign(network.state, { routes: [] }),
  });
}
