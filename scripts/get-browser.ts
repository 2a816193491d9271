import { findOnPath } from '../server/platform/database/programs.js';
import { findBrowser } from './find-browser.js';
import { run, runTool } from './run.js';

/** Makes sure that the tests have a browser: the system's, else Debian's package when root, else Playwright's download. */
export async function getBrowser(): Promise<boolean> {
  if (findBrowser()) return true;

  const apt = process.getuid?.() === 0 ? findOnPath('apt-get', process.env) : undefined;
  if (apt) {
    console.log("Installing Debian's Chromium…");
    const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
    await run(apt, ['update', '-qq'], { env });
    await run(apt, ['install', '-y', '-qq', 'chromium'], { env });
    // Optional, and not in every release: the tests run much faster in it.
    await run(apt, ['install', '-y', '-qq', 'chromium-headless-shell'], { env });
    if (findBrowser()) return true;
  }

  console.log("Downloading Playwright's Chromium…");
  await runTool('playwright-core', ['install', '--no-shell', 'chromium']);
  if (findBrowser()) return true;
  console.error('No browser could be installed. Install Chrome or Chromium, or set FOYER_BROWSER to its path.');
  return false;
}
