import { createHash } from 'node:crypto';
import { escapeHtml } from '../platform/text/html.js';

/** It takes its own place in the history, so Back leads to the page that the customer left. */
const SCRIPT = 'location.replace(document.currentScript.dataset.url)';

export const RELAY_HEADERS = {
  'content-security-policy': `default-src 'none'; img-src data:; script-src 'sha256-${createHash('sha256').update(SCRIPT).digest('base64')}'; base-uri 'none'`,
  'cache-control': 'no-store',
  // The page's address holds nothing, and is the next page's proof of the way that the browser came.
  'referrer-policy': 'unsafe-url',
  'x-content-type-options': 'nosniff',
};

/** Goes on to `url`. After a redirect, the referrer would be that of any link on the page before. */
export function relayPage(url: string): string {
  return `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><script data-url="${escapeHtml(url)}">${SCRIPT}</script>`;
}
