import type { IncomingMessage } from 'node:http';
import type Router from '@koa/router';
import type { RouterContext } from '@koa/router';
import type { Context, Next } from 'koa';
import type { Actor } from '../../shared/admin/access.js';
import type { Management } from '../../shared/admin/api.js';
import { ADMIN_PATH, CONSOLE_HEADER, type Route, adminRoutes as routeTable } from '../../shared/admin/operations.js';
import { FoyerError } from '../../shared/errors.js';
import { withoutAddressKeys } from '../management/admin/address-keys.js';
import { DEFAULT_BODY_BYTES, INPUTS } from '../management/admin/inputs.js';
import { openApiDocument } from '../management/admin/openapi.js';
import { authorise, perform } from '../management/admin/perform.js';
import { type ManagedLog, performRecorded } from '../management/admin/recorded.js';
import { SESSION_SECONDS } from '../management/admin/sessions.js';
import { signed } from '../management/admin/signatures.js';
import { accountApi } from '../management/staff/account-api.js';
import { type SignInServices, sessionApi, type Visit } from '../management/staff/session-api.js';
import { bearerOf } from '../platform/identity/admin-key.js';
import type { Whereabouts } from '../tenants/limits/rate-limits.js';
import { discardRest, readJson } from './admin-routes-body.js';
import type { ClientAddresses } from './client-address.js';

const COOKIE = 'foyer_console';
const SLOW_BODY_MS = 1000;

export interface AdminServices extends SignInServices {
  audit: ManagedLog;
  sdkFor(actor: Actor): Management;
  baseUrlOf(request: IncomingMessage): string;
  addresses: Pick<ClientAddresses, 'ofKeyHolder'>;
}

/** One route for each operation of the table. */
export function adminRoutes(router: Router, services: AdminServices): void {
  for (const route of routeTable()) {
    const handle = async (context: RouterContext): Promise<void> =>
      respond(context, await answer(services, route, context));
    router.register(ADMIN_PATH + route.path, [route.method], [boundary, handle], { strict: true, sensitive: true });
  }

  // The health routes answer this one. Here a wrong key is counted, or it would be a way round the limit on guesses.
  router.get('/metrics', async (context, next) => {
    const key = bearerOf(context.headers.authorization);
    if (key) await services.sessions.ofKey(key, whereFrom(services, context.req));
    await next();
  });

  let document: object | undefined;
  router.get(`${ADMIN_PATH}/openapi.json`, boundary, (context) => {
    document ??= openApiDocument('');
    context.body = { ...document, servers: [{ url: services.baseUrlOf(context.req) + ADMIN_PATH }] };
  });

  router.options(`${ADMIN_PATH}/*rest`, boundary, (context) => {
    context.set({
      'Access-Control-Allow-Methods': 'GET, POST, PUT, PATCH, DELETE',
      'Access-Control-Allow-Headers': 'Authorization, Content-Type',
      'Access-Control-Max-Age': '600',
    });
    context.status = 204;
  });
}

/** Any origin may call with a key. None may use the cookie: credentials and the console's header are never allowed. */
async function boundary(context: Context, next: Next): Promise<void> {
  context.set({
    'Access-Control-Allow-Origin': '*',
    'Access-Control-Expose-Headers': 'Content-Disposition',
    'Cache-Control': 'no-store',
    'Content-Security-Policy': "default-src 'none'; sandbox",
  });
  await next().finally(() => discardRest(context.req));
}

async function answer(services: AdminServices, route: Route, context: RouterContext): Promise<unknown> {
  const { req: request, params: parameters } = context;
  const admit = async (): Promise<Visit> => {
    const admitted = await visitOf(services, route, context);
    if (admitted.caller) authorise(route, admitted.caller.principal, parameters.tenant);
    return admitted;
  };
  const visit = await admit();
  const { caller } = visit;
  const admittedAt = Date.now();
  const query = new URLSearchParams(context.querystring);
  const body = await readJson(request, INPUTS[route.name].maxBytes ?? DEFAULT_BODY_BYTES);
  // Otherwise someone could hold a request open, and finish it after their removal.
  if (Date.now() - admittedAt > SLOW_BODY_MS) await admit();
  if (!caller || route.access === 'signed_in' || route.access === 'person') {
    const own = { session: sessionApi(services, visit), account: accountApi(services, visit) };
    return perform(own, route, { parameters, query, body });
  }

  const { actor, principal } = caller;
  const call = { parameters, query, body: signed(route.name, actor, body) };
  const result = await performRecorded({ sdk: services.sdkFor(actor), audit: services.audit, actor }, route, call);
  return withoutAddressKeys(result, { name: route.name, principal, tenant: parameters.tenant });
}

/** Throws `invalid_token` unless the route is open to anyone, or the request has a good key or cookie. */
async function visitOf(services: AdminServices, { access }: Route, context: RouterContext): Promise<Visit> {
  const { sessions } = services;
  const baseUrl = services.baseUrlOf(context.req);
  const from = whereFrom(services, context.req);
  const visit = {
    from,
    browser: context.get('user-agent'),
    consoleUrl: `${baseUrl}/console/`,
    setCookie: (token?: string) => setCookie(context, baseUrl, token),
  };
  if (access === 'anyone') return { ...visit, cookie: cookieOf(context) };
  const key = bearerOf(context.headers.authorization);
  if (key !== undefined) return { ...visit, caller: await sessions.ofKey(key, from) };
  const cookie = context.cookies.get(COOKIE) && cookieOf(context);
  if (!cookie) throw new FoyerError('invalid_token', 'Sign in, or send the header "Authorization: Bearer <key>".');
  return { ...visit, cookie, caller: await sessions.ofCookie(cookie) };
}

function whereFrom({ addresses }: AdminServices, { headers, socket }: IncomingMessage): Whereabouts {
  return addresses.ofKeyHolder({ headers, peer: socket.remoteAddress });
}

/** SameSite alone would let in a page on another port or subdomain, which cannot send the header. */
function cookieOf(context: Context): string | undefined {
  const site = context.get('sec-fetch-site');
  if (!context.get(CONSOLE_HEADER) || (site && site !== 'same-origin'))
    throw new FoyerError(
      'forbidden',
      `A session serves only the console's own origin, with the header "${CONSOLE_HEADER}".`,
    );
  return context.cookies.get(COOKIE);
}

/** With no token, removes it. It names no path, so the browser keeps it for the API's, whatever prefix a proxy adds. */
function setCookie(context: Context, baseUrl: string, token = ''): void {
  const attributes = [`Max-Age=${token ? SESSION_SECONDS : 0}`, 'HttpOnly', 'SameSite=Strict'];
  // Koa's own cookies refuse Secure behind a proxy that ends TLS.
  if ((context.get('origin') || baseUrl).startsWith('https:')) attributes.push('Secure');
  context.set('Set-Cookie', [`${COOKIE}=${token}`, ...attributes].join('; '));
}

async function respond(context: Context, result: unknown): Promise<void> {
  if (result === undefined) {
    context.status = 204;
  } else if (result instanceof File) {
    const name = encodeURIComponent(result.name).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
    context.set({ 'Content-Type': result.type, 'Content-Disposition': `attachment; filename*=UTF-8''${name}` });
    context.body = Buffer.from(await result.arrayBuffer());
  } else {
    context.type = 'application/json';
    context.body = JSON.stringify(result);
  }
}
