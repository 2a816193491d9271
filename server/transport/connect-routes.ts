import type Router from '@koa/router';
import type { Context } from 'koa';
import type { AgentTokens } from '../platform/identity/agent-tokens.js';
import type { Connections } from '../tools/connections/connections.js';
import { CALLBACK_PATH, CLIENT_METADATA_PATH, START_PATH } from '../tools/connections/oauth-clients.js';
import { type Ending, endingPage, onwardPage, PAGE_HEADERS } from '../tools/connections/pages.js';
import { SIGN_IN_SECONDS, type SignInEnd } from '../tools/connections/sign-in.js';
import { readForm } from './read-form.js';

const MAX_FORM_BYTES = 4096;

interface Options {
  connections: Connections;
  agentTokens: AgentTokens;
  /** Accepts the card or, with `failure`, tells the customer's sockets. The card may have ended meanwhile. */
  finished(event: SignInEnd): Promise<void>;
}

/** The sign-in window's two requests, and the documents that remote servers fetch. */
export function connectRoutes(router: Router, { connections, agentTokens, finished }: Options): void {
  const conclude = async (ctx: Context, end: SignInEnd | undefined): Promise<void> => {
    if (end) await finished(end);
    show(ctx, end ? (end.failure ?? 'connected') : 'expired');
  };

  router.post(START_PATH, withErrorPage, async (ctx) => {
    const ticket = (await readForm(ctx, MAX_FORM_BYTES)).get('ticket') ?? '';
    const started = await connections.signIn.start(ticket, ctx.get('origin') || undefined);
    if (started.status !== 'redirect') return conclude(ctx, started.status === 'ended' ? started.end : undefined);

    const { protocol, pathname } = new URL(started.callbackUrl);
    const flags = `Path=${pathname}; Max-Age=${SIGN_IN_SECONDS}; HttpOnly; SameSite=Lax`;
    // Written by hand: behind a proxy that ends TLS, Koa refuses to set a secure cookie.
    const cookie = `${cookieName(started.state)}=${started.browserSecret}; ${flags}`;
    ctx.append('set-cookie', protocol === 'https:' ? `${cookie}; Secure` : cookie);
    if (!ctx.get('accept').includes('text/html')) {
      ctx.status = 303;
      ctx.set('location', started.url);
    }
    ctx.type = 'html';
    ctx.body = onwardPage(started.url);
  });

  router.get(CALLBACK_PATH, withErrorPage, async (ctx) => {
    const query = new URLSearchParams(ctx.querystring);
    const browserSecret = ctx.cookies.get(cookieName(query.get('state') ?? ''), { signed: false });
    await conclude(ctx, browserSecret ? await connections.signIn.finish(query, browserSecret) : undefined);
  });

  router.get(CLIENT_METADATA_PATH, (ctx) => publish(ctx, connections.clientMetadata()));
  router.get('/.well-known/jwks.json', (ctx) => publish(ctx, agentTokens.jwks()));
}

async function withErrorPage(ctx: Context, next: () => Promise<unknown>): Promise<void> {
  ctx.set(PAGE_HEADERS);
  try {
    await next();
  } catch (error) {
    show(ctx, 'failed');
    ctx.status = 500;
    ctx.app.emit('error', error, ctx);
  }
}

function show(ctx: Context, ending: Ending): void {
  const { status, html } = endingPage(ending);
  ctx.status = status;
  ctx.type = 'html';
  ctx.body = html;
}

function publish(ctx: Context, document: object): void {
  ctx.set({ 'cache-control': 'public, max-age=300', 'access-control-allow-origin': '*' });
  ctx.body = document;
}

/** One cookie for each sign-in, so that two can be under way in one browser. */
function cookieName(state: string): string {
  return `foyer_connect_${state.slice(0, 12).replace(/[^\w-]/g, '')}`;
}
