import { type Browser, chromium } from 'playwright-core';
import { findBrowser } from '../../scripts/find-browser.js';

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

export function launchBrowser(): Promise<Browser> {
  return chromium.launch({ executablePath: browserPath(), args: BROWSER_ARGS });
}
