import { createHash } from 'node:crypto';
import type Router from '@koa/router';
import type { Context } from 'koa';
import { followLink, type LinkPage, type LinkServices } from '../management/notices/link-pages.js';
import { MAIL_PATH } from '../management/notices/links.js';
import { escapeHtml } from '../platform/text/html.js';

const STYLE = `:root{color-scheme:light dark;font:16px/1.5 system-ui,sans-serif}
body{margin:0;min-height:100vh;display:grid;place-items:center;text-align:center}
main{max-width:26rem;padding:2rem;overflow-wrap:anywhere}h1{font-size:1.375rem;line-height:1.3;margin:0 0 .5rem}p{margin:0 0 1.5rem}
button{padding:.65rem 1.25rem;border:0;border-radius:.5rem;background:CanvasText;color:Canvas;font:inherit;font-weight:600;cursor:pointer}`;

const HEADERS = {
  'content-security-policy': `default-src 'none'; img-src data:; style-src 'sha256-${createHash('sha256').update(STYLE).digest('base64')}'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'`,
  'cache-control': 'no-store',
  'referrer-policy': 'no-referrer',
  'x-robots-tag': 'noindex',
};

/** The pages behind a mail's links: confirming an address, and stopping the mail. */
export function mailRoutes(router: Router, services: LinkServices): void {
  const path = `${MAIL_PATH}/:token`;
  router.get(path, async (context) => show(context, await followLink(services, context.params.token ?? '', 'look')));
  router.post(path, async (context) => {
    const act = 'undo' in context.query ? 'undo' : 'do';
    show(context, await followLink(services, context.params.token ?? '', act));
  });
}

function show(context: Context, { isValid, language, site, text, button }: LinkPage): void {
  const form = button
    ? `<form method="post" action="?${button.undoes ? 'undo' : ''}"><button>${escapeHtml(button.label)}</button></form>`
    : '';
  const words = site ? `<h1>${escapeHtml(site)}</h1><p>${escapeHtml(text)}</p>` : `<h1>${escapeHtml(text)}</h1>`;
  context.set(HEADERS);
  context.status = isValid ? 200 : 410;
  context.type = 'html';
  context.body = `<!doctype html><html lang="${language.tag}" dir="${language.isRightToLeft ? 'rtl' : 'ltr'}"><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1"><link rel="icon" href="data:,"><title>${escapeHtml(site || text)}</title><style>${STYLE}</style><main>${words}${form}</main>`;
}
