import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { WebDriver } from 'selenium-webdriver';
import { Executor, HttpClient } from 'selenium-webdriver/http/index.js';
import { waitForServer } from 'selenium-webdriver/http/util.js';
import { findFreePort } from 'selenium-webdriver/net/portprober.js';
import { findOnPath } from '../../server/platform/database/programs.js';

/** With no window manager, the focus is with the window under the pointer, which rests in the middle of the screen. */
const IN_FRONT = { x: 1500, y: 1000 };
const ASIDE = { x: 0, y: 0 };

export function requireWebKit(): void {
  const missing = ['WebKitWebDriver', 'Xvfb', 'xsettingsd'].filter((program) => !findOnPath(program, process.env));
  if (missing.length > 0)
    throw new Error(`${missing.join(' and ')} not found. On Debian: apt-get install webkit2gtk-driver xvfb xsettingsd`);
}

/** One WebKitGTK with empty storage, on a desktop of its own, since it has no headless mode. `proxy` is a host and port. */
export async function startSession({ proxy, ...preferences } = {}) {
  requireWebKit();
  const home = await mkdtemp(join(tmpdir(), 'foyer-webkit-'));
  await mkdir(join(home, 'gtk-3.0'));
  // The toolbar would keep the window wider than a phone.
  await writeFile(join(home, 'gtk-3.0', 'gtk.css'), 'button, entry { min-width: 0; padding: 0; margin: 0; }');

  /** WebKit answers media queries from the desktop's settings. */
  const settings = join(home, 'xsettings');
  function writeSettings(changes) {
    const { colorScheme, reducedMotion } = Object.assign(preferences, changes);
    const theme = colorScheme === 'dark' ? 'Adwaita-dark' : 'Adwaita';
    return writeFile(settings, `Net/ThemeName "${theme}"\nGtk/EnableAnimations ${+(reducedMotion !== 'reduce')}\n`);
  }
  await writeSettings();

  const screen = spawn('Xvfb', ['-displayfd', '1', '-screen', '0', '3200x2200x24', '-nolisten', 'tcp', '-noreset'], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const [display] = await once(screen.stdout, 'data');
  const folders = { XDG_CONFIG_HOME: home, XDG_DATA_HOME: home, GSETTINGS_BACKEND: 'memory' };
  const env = { ...process.env, ...folders, DISPLAY: `:${Number(display)}`, GDK_BACKEND: 'x11', NO_AT_BRIDGE: '1' };
  // Painting with no emulated GPU costs far less.
  env.WEBKIT_DISABLE_COMPOSITING_MODE = '1';
  const desktop = spawn('xsettingsd', ['--config', settings], { env, stdio: 'ignore' });
  const port = await findFreePort('127.0.0.1');
  const server = spawn('WebKitWebDriver', [`--port=${port}`], { env, stdio: 'ignore' });
  const end = () => [server, desktop, screen].map((child) => child.kill());
  process.once('exit', end);

  const url = `http://127.0.0.1:${port}`;
  await waitForServer(url, 60_000);
  const driver = WebDriver.createSession(new Executor(new HttpClient(url)), {
    timeouts: { script: 45_000, pageLoad: 30_000 },
    ...(proxy && { proxy: { proxyType: 'manual', httpProxy: proxy } }),
  });
  const place = (corner) => driver.manage().window().setRect(corner);
  await place(IN_FRONT);
  let current = await driver.getWindowHandle();
  let queue = Promise.resolve();

  return {
    driver,
    home,
    current: () => current,
    /** The driver has one current window, so commands take turns. */
    inWindow(handle, command) {
      const turn = queue.then(async () => {
        if (handle && handle !== current) {
          // The last window may have closed.
          await place(ASIDE).catch(() => {});
          await driver.switchTo().window(handle);
          current = handle;
          await place(IN_FRONT);
        }
        return command(driver);
      });
      queue = turn.catch(() => {});
      return turn;
    },
    async prefer(changes) {
      await writeSettings(changes);
      desktop.kill('SIGHUP');
    },
    async close() {
      // It takes its turn too: a script that arrives while the session ends crashes the driver.
      await this.inWindow(undefined, () => driver.quit()).finally(end);
      process.off('exit', end);
      await rm(home, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
