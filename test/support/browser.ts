import { type Browser, chromium } from 'playwright-core';
import { findBrowser } from '../../scripts/find-browser.js';
import { findOnPath } from '../../server/platform/database/programs.js';

export const IN_WEBKIT = Boolean(process.env.FOYER_TEST_WEBKIT);

/** Keeps Chromium off the network, but for the pages that a test opens. */
export const BROWSER_ARGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

export function browserPath(): string {
  const path = findBrowser();
  if (!path) throw new Error('No Chrome or Chromium was found. "npm test" installs one, or set FOYER_BROWSER.');
  return path;
}

/** The same engine without a browser's own windows and services, which cost more than most tests' pages. */
export function lightBrowserPath(): string {
  const isChosen = process.env.FOYER_BROWSER || process.env.CHROME_PATH;
  return (!isChosen && findOnPath('chromium-headless-shell', process.env)) || browserPath();
}

/** Chromium, with these `args` added, and `whole` if the light one will not do. Under `npm run test:webkit`, WebKit. */
export async function launchBrowser({ args = [], whole = false } = {}): Promise<Browser> {
  if (IN_WEBKIT) return (await import('../webkit/browser.js')).launchWebKit();
  const executablePath = whole ? browserPath() : lightBrowserPath();
  return chromium.launch({ executablePath, args: [...BROWSER_ARGS, ...args] });
}
