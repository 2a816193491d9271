import type Router from '@koa/router';
import type { Context, Next } from 'koa';
import { type ErrorCode, errorToWire, FoyerError } from '../../shared/errors.js';
import type { Files, UploadScreen } from '../conversations/files/files.js';
import { FILES_PATH } from '../conversations/files/tickets.js';
import { discardRest } from './admin-routes-body.js';

const STATUS: Partial<Record<ErrorCode, number>> = {
  invalid_token: 401,
  token_expired: 401,
  forbidden: 403,
  not_found: 404,
  too_large: 413,
  blocked: 422,
  invalid_document: 415,
  rate_limited: 429,
  closed: 503,
};

export function fileRoutes(router: Router, { files, screen }: { files: Files; screen: UploadScreen }): void {
  const path = `${FILES_PATH}/:ticket`;

  router.options(path, boundary, (ctx) => {
    ctx.set({
      'Access-Control-Allow-Methods': 'GET, POST',
      'Access-Control-Allow-Headers': 'Content-Type',
      'Access-Control-Max-Age': '600',
    });
    ctx.status = 204;
  });

  router.post(path, boundary, async (ctx) => {
    try {
      ctx.body = await files.upload(ctx.params.ticket ?? '', {
        name: new URLSearchParams(ctx.querystring).get('name') ?? '',
        length: ctx.request.length,
        body: ctx.req.iterator({ destroyOnReturn: false }),
        screen,
      });
    } finally {
      discardRest(ctx.req);
    }
  });

  router.get(path, boundary, async (ctx) => {
    const { file, content } = await files.download(ctx.params.ticket ?? '');
    ctx.attachment(file.name, { type: file.mediaType.startsWith('image/') ? 'inline' : 'attachment' });
    ctx.set({
      'Content-Type': file.mediaType,
      'Content-Security-Policy': "default-src 'none'; sandbox",
      'Cross-Origin-Resource-Policy': 'cross-origin',
      'Referrer-Policy': 'no-referrer',
    });
    ctx.body = content;
    ctx.length = file.size;
  });
}

/** Any origin may call: no cookie is involved, and a ticket comes only over a socket whose origin was checked. */
async function boundary(ctx: Context, next: Next): Promise<void> {
  ctx.set({ 'Access-Control-Allow-Origin': '*', 'Cache-Control': 'no-store', 'X-Content-Type-Options': 'nosniff' });
  try {
    await next();
  } catch (error) {
    const status = error instanceof FoyerError ? STATUS[error.code] : undefined;
    const known = status && error instanceof FoyerError ? error : undefined;
    if (!known && !ctx.req.readableAborted) ctx.app.emit('error', error, ctx);
    ctx.status = status ?? 500;
    ctx.body = { error: errorToWire(known ?? new FoyerError('internal', 'The file could not be handled. Try again.')) };
  }
}
