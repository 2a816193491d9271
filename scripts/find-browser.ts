import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { findOnPath, isExecutable } from '../server/platform/database/programs.js';

/** A Chrome or Chromium for the tests: FOYER_BROWSER or CHROME_PATH, the system's, or the one Playwright downloaded. */
export function findBrowser(env: NodeJS.ProcessEnv = process.env): string | undefined {
  const chosen = env.FOYER_BROWSER || env.CHROME_PATH;
  if (chosen) {
    if (isExecutable(chosen)) return chosen;
    throw new Error(`${env.FOYER_BROWSER ? 'FOYER_BROWSER' : 'CHROME_PATH'} is "${chosen}", which is not a program.`);
  }
  const windowsRoots = [env.PROGRAMFILES, env['PROGRAMFILES(X86)'], env.LOCALAPPDATA].filter(
    (root) => root !== undefined,
  );
  return [
    ...['chromium', 'google-chrome', 'google-chrome-stable', 'chromium-browser'].map((name) => findOnPath(name, env)),
    '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
    '/Applications/Chromium.app/Contents/MacOS/Chromium',
    ...windowsRoots.map((root) => join(root, 'Google', 'Chrome', 'Application', 'chrome.exe')),
    ...windowsRoots.map((root) => join(root, 'Microsoft', 'Edge', 'Application', 'msedge.exe')),
    chromium.executablePath(),
  ].find((file) => file !== undefined && isExecutable(file));
}
