import { readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import type Router from '@koa/router';
import type { Context } from 'koa';

const BUILD = new URL(import.meta.url.endsWith('.ts') ? '../../dist/console/' : '../../console/', import.meta.url);

/** Nothing inline runs, no string becomes markup, and no other page can frame it. `https:` is for a widget's avatar. */
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "connect-src 'self'",
  "img-src 'self' data: blob: https:",
  "base-uri 'none'",
  "form-action 'self'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
].join('; ');

/** Serves the console's page and its hashed assets. They hold no data: that comes from the admin API. */
export function consoleRoutes(router: Router): void {
  router.get('/console', async (context) => {
    if (context.path.endsWith('/')) return serve(context, new URL('index.html', BUILD), 'no-cache');
    // Relative, because a mount or a proxy may have taken a prefix off the path.
    context.status = 302;
    context.set('Location', `console/${context.search}`);
  });
  router.get('/console/assets/:file', async (context) => {
    const { file = '' } = context.params;
    if (!/^[\w-]{1,100}\.(js|css|svg)$/.test(file)) return;
    await serve(context, new URL(`assets/${file}`, BUILD), 'public, max-age=31536000, immutable');
  });
}

async function serve(context: Context, file: URL, caching: string): Promise<void> {
  const bytes = await readFile(file).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT') throw error;
  });
  context.set({
    'Cache-Control': bytes ? caching : 'no-store',
    'Content-Security-Policy': POLICY,
    'Cross-Origin-Resource-Policy': 'same-origin',
    'Referrer-Policy': 'same-origin',
    'X-Content-Type-Options': 'nosniff',
  });
  context.status = bytes ? 200 : 404;
  context.type = bytes ? extname(file.pathname) : 'text';
  context.body = bytes ?? 'This build of the console has no such file. In a checkout, run "npm run build".';
}
