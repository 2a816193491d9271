// Foyer's two blank pages on a trip between origins. Each takes its own place in the history, so Back leads to the page
// that the customer left. They share this tab's storage on Foyer's origin, which no other site or subdomain can write.
import { createHash } from 'node:crypto';
import type { Context } from 'koa';
import { escapeHtml } from '../platform/text/html.js';

const RELAY = `const { key, pass, url } = document.currentScript.dataset;
try { sessionStorage.setItem(key, pass); } catch {}
location.replace(url);`;

const CHECK = `const { key, origin } = document.currentScript.dataset;
const asked = new URLSearchParams(location.hash.slice(1));
let relayed;
try { relayed = sessionStorage.getItem(key); sessionStorage.removeItem(key); } catch {}
const url = asked.get(relayed && relayed === asked.get('pass') ? 'yes' : 'no');
if (url?.startsWith(origin + '/')) location.replace(url);`;

const keyOf = (tenant: string): string => `foyer:${tenant}:relayed`;

/** Notes that this tab has carried `pass`, and goes on to `url`. After a redirect, the referrer would be the page before. */
export function sendRelayPage(context: Context, tenant: string, onward: { pass: string; url: string }): void {
  // The page's address holds nothing. Where a browser passes it on whole, it saves the next page the check.
  send(context, RELAY, { key: keyOf(tenant), ...onward }, 'unsafe-url');
}

/** Goes back to one of the two addresses in its fragment, by whether this tab has carried the pass there. Both are on `origin`. */
export function sendCheckPage(context: Context, tenant: string, origin: string): void {
  send(context, CHECK, { key: keyOf(tenant), origin }, 'no-referrer');
}

function send(context: Context, script: string, data: Record<string, string>, referrerPolicy: string): void {
  const hash = createHash('sha256').update(script).digest('base64');
  context.set({
    'content-security-policy': `default-src 'none'; img-src data:; script-src 'sha256-${hash}'; base-uri 'none'`,
    'cache-control': 'no-store',
    'referrer-policy': referrerPolicy,
    'x-content-type-options': 'nosniff',
  });
  const attributes = Object.entries(data).map(([name, value]) => ` data-${name}="${escapeHtml(value)}"`);
  context.type = 'html';
  context.body = `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><script${attributes.join('')}>${script}</script>`;
}
