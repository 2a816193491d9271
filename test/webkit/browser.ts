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
import { pageOf } from './page.js';

export const DESKTOP = { width: 1280, height: 860 };
export const PHONE = { width: 375, height: 760 };

export function requireWebKit(): void {
  const missing = ['WebKitWebDriver', 'Xvfb'].filter((program) => !findOnPath(program, process.env));
  if (missing.length > 0)
    throw new Error(`${missing.join(' and ')} not found. On Debian: apt-get install webkit2gtk-driver xvfb`);
}

/** WebKitGTK on a screen of its own, since it has no headless mode. It asks for reduced motion, as in the other tests. */
export async function launchWebKit() {
  requireWebKit();
  const home = await mkdtemp(join(tmpdir(), 'foyer-webkit-'));
  await mkdir(join(home, 'gtk-3.0'));
  await writeFile(join(home, 'gtk-3.0', 'settings.ini'), '[Settings]\ngtk-enable-animations=false\n');
  // The toolbar would keep the window wider than a phone.
  await writeFile(join(home, 'gtk-3.0', 'gtk.css'), 'button, entry { min-width: 0; padding: 0; margin: 0; }');
  const screen = spawn('Xvfb', ['-displayfd', '1', '-screen', '0', '1400x1000x24', '-nolisten', 'tcp'], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const [display] = await once(screen.stdout, 'data');
  const port = await findFreePort('127.0.0.1');
  const folders = { XDG_CONFIG_HOME: home, XDG_CACHE_HOME: home, XDG_DATA_HOME: home };
  const env = { ...process.env, ...folders, DISPLAY: `:${Number(display)}`, GDK_BACKEND: 'x11', NO_AT_BRIDGE: '1' };
  // Painting with no emulated GPU costs far less, but a screenshot of a still page then never comes.
  if (!process.env.SCREENSHOTS_DIR) env.WEBKIT_DISABLE_COMPOSITING_MODE = '1';
  const server = spawn('WebKitWebDriver', [`--port=${port}`], { env, stdio: 'ignore' });
  const end = () => [server, screen].map((child) => child.kill());
  process.once('exit', end);

  const url = `http://127.0.0.1:${port}`;
  await waitForServer(url, 60_000);
  const driver = WebDriver.createSession(new Executor(new HttpClient(url)), { timeouts: { script: 120_000 } });
  async function resize({ width, height }) {
    await driver.manage().window().setRect({ x: 0, y: 0, width, height });
    await driver.wait(() => driver.executeScript(`return innerWidth === ${width}`), 30_000, `Not ${width} px wide`);
  }
  await resize(DESKTOP);
  return {
    driver,
    resize,
    page: pageOf(driver, await driver.getWindowHandle()),
    async close() {
      await driver.quit().finally(end);
      await rm(home, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
