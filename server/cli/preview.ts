import type { IncomingMessage, ServerResponse } from 'node:http';
import type { TenantConfig } from '../../shared/config/config.js';
import { escapeHtml } from '../platform/text/html.js';
import { appearanceOf } from '../tenants/appearance.js';
import { OFFLINE_NOTICE } from './report.js';

export interface PreviewState {
  tenant: string;
  version: number;
  config: TenantConfig;
  offline: boolean;
  /** The address for the script tag. */
  url: string;
  /** The files now hold errors, so this is the last good config. */
  stale: boolean;
}

export function scriptTag(url: string, tenant: string): string {
  return `<script src="${url}/widget.js" data-tenant="${tenant}" async></script>`;
}

/** Answers the preview page and its poll for changes, and says whether the request was one of them. */
export function servePreview({ url = '' }: IncomingMessage, response: ServerResponse, state: PreviewState): boolean {
  const [path] = url.split('?');
  if (path !== '/' && path !== '/preview-state') return false;
  const type = path === '/' ? 'text/html' : 'text/plain';
  response.writeHead(200, { 'content-type': `${type}; charset=utf-8`, 'cache-control': 'no-store' });
  response.end(path === '/' ? page(state) : stampOf(state));
  return true;
}

function stampOf({ version, stale, offline }: PreviewState): string {
  return `${version} ${stale} ${offline}`;
}

/** Anyone who can reach the server can open it, so it shows nothing that the widget would not. */
function page(state: PreviewState): string {
  const { tenant, config, offline, url, stale } = state;
  const name = escapeHtml(appearanceOf(config).name);
  const note = (text: string): string => `<p class="note">${escapeHtml(text)}</p>`;
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="robots" content="noindex">
<link rel="icon" href="data:,">
<title>${name}: preview</title>
<style>
  :root { color-scheme: light dark; font: 16px/1.6 system-ui, sans-serif; }
  body { margin: 0; padding: 10vh clamp(20px, 7vw, 120px); }
  main { max-width: 34rem; }
  @media (min-width: 800px) { main { max-width: min(34rem, 100% - 380px); margin-${config.widget.side === 'left' ? 'left' : 'right'}: auto; } }
  h1 { margin: 0; font-size: 2.2rem; line-height: 1.2; letter-spacing: -0.02em; }
  h2 { margin: 2.5rem 0 0.5rem; font-size: 1.1rem; }
  pre, .note { padding: 14px 16px; border-radius: 10px; background: #8881; }
  pre { font-size: 0.85rem; white-space: pre-wrap; overflow-wrap: anywhere; user-select: all; }
  .note { background: #f59e0b22; font-size: 0.92rem; }
</style>
<main>
  <h1>${name}</h1>
  <p>This is a preview of your assistant. Save a change to its config, and this page follows.</p>
  ${stale ? note('The config has errors, which are listed where "foyer serve" runs. This is the last good one.') : ''}
  ${offline ? note(OFFLINE_NOTICE) : ''}
  <h2>Put it on your site</h2>
  <p>Add your site's address to <code>origins</code> in the config, and this line to its pages:</p>
  <pre>${escapeHtml(scriptTag(url, tenant))}</pre>
</main>
<script>
  window.Foyer ??= (...call) => (Foyer.q ??= []).push(call);
  if (innerWidth >= 800) Foyer('open');
  setInterval(async () => {
    const response = document.hidden ? undefined : await fetch('preview-state').catch(() => undefined);
    if (response?.ok && (await response.text()) !== '${stampOf(state)}') location.reload();
  }, 1000);
</script>
<script src="widget.js" data-tenant="${tenant}" async></script>
</html>`;
}
