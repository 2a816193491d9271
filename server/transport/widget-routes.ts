import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type Router from '@koa/router';
import type { Context } from 'koa';

const BUILD = new URL(import.meta.url.endsWith('.ts') ? '../../dist/browser/' : '../../browser/', import.meta.url);
const EXTENSIONS: Record<string, string> = { br: '.br', gzip: '.gz', identity: '' };

/** Serves the script tag's loader, greeter and facade, the chat's stable entry, and its hashed chunks. */
export function widgetRoutes(router: Router): void {
  for (const name of ['widget.js', 'widget/greeter.js', 'widget/facade.js'])
    router.get(`/${name}`, (context) => serve(context, new URL(name, BUILD), 'public, max-age=300'));
  router.get('/widget/:file', async (context) => {
    const { file = '' } = context.params;
    // The entry names this build's chunk, so a loader of any age reaches the chat that fits this server.
    if (file === 'chat.js') await serve(context, new URL('widget/chat.js', BUILD), 'no-cache');
    else if (/^[\w-]+\.js$/.test(file)) {
      await serve(context, new URL(`widget/${file}`, BUILD), 'public, max-age=31536000, immutable');
    }
  });
}

async function serve(context: Context, file: URL, caching: string): Promise<void> {
  // Browsers list gzip first, though they prefer neither.
  const encoding = context.acceptsEncodings('br') || context.acceptsEncodings('gzip') || 'identity';
  const bytes = await readFile(new URL(file.href + EXTENSIONS[encoding])).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT' && error.code !== 'ENAMETOOLONG') throw error;
  });
  context.set({ 'Access-Control-Allow-Origin': '*', 'Cross-Origin-Resource-Policy': 'cross-origin' });
  if (!bytes) {
    context.status = 404;
    context.set('Cache-Control', 'no-store');
    context.body = 'This build of the widget has no such file. In a checkout, run "npm run build".';
    return;
  }
  context.status = 200;
  context.type = 'text/javascript; charset=utf-8';
  context.etag = createHash('sha256').update(bytes).digest('base64url').slice(0, 22);
  context.vary('Accept-Encoding');
  context.set({ 'Cache-Control': caching, 'X-Content-Type-Options': 'nosniff' });
  if (encoding !== 'identity') context.set('Content-Encoding', encoding);
  if (context.fresh) context.status = 304;
  else context.body = bytes;
}
