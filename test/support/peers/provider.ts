import { createHash, randomUUID } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { startScriptedMcp, tool } from './scripted-mcp.js';
import { sendJson, serve } from './serve.js';

/**
 * A sign-in provider with an MCP server behind it. It checks PKCE, rotates refresh tokens, and asks the customer
 * nothing. The options, which a test may change later, make it depart from the standards as a real one does:
 * `refuseSignIn(query)` gives an error code, `refuseTrade(form, request)` a status and a body, and `reshape(tokens, query)`
 * the body to send. `toolsFor(n)` gives the tools of whoever made the nth sign-in, from 0, and `introduce(n)` what
 * the server tells them of itself.
 */
export async function startProvider(options = {}) {
  const { path = '', authorize = '/authorize', scopes = ['read'], hidesTools = false } = options;
  const [signIns, trades, calls] = [[], [], []];
  const grants = new Map();
  const live = new Map();

  const auth = await serve(async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, auth.url);
    if (pathname === `${path}/.well-known/openid-configuration`) {
      const own = { issuer: auth.url + path, code_challenge_methods_supported: ['S256'] };
      const endpoints = { authorization_endpoint: auth.url + authorize, token_endpoint: `${auth.url}/token` };
      return sendJson(response, { ...own, ...endpoints, ...options.metadata?.(auth.url) });
    }
    if (pathname === authorize) {
      const asked = Object.fromEntries(query);
      const [code, error] = [randomUUID(), options.refuseSignIn?.(asked)];
      signIns.push(asked);
      grants.set(code, asked);
      const back = { ...(error ? { error } : { code }), state: asked.state, ...options.callback?.(auth.url) };
      return response.writeHead(302, { location: `${asked.redirect_uri}?${new URLSearchParams(back)}` }).end();
    }
    if (pathname !== '/token') return response.writeHead(404).end();

    const form = Object.fromEntries(new URLSearchParams(await text(request)));
    trades.push(form);
    const [status, refusal] = options.refuseTrade?.(form, request) || [];
    if (refusal) return sendJson(response, refusal, status);
    const asked = grants.get(form.code ?? form.refresh_token);
    const proof = form.code && createHash('sha256').update(form.code_verifier).digest('base64url');
    grants.delete(form.code ?? form.refresh_token);
    if (!asked || (form.code && proof !== asked.code_challenge))
      return sendJson(response, { error: 'invalid_grant' }, 400);
    const tokens = { access_token: randomUUID(), token_type: 'Bearer', refresh_token: randomUUID() };
    grants.set(tokens.refresh_token, asked);
    live.set(`Bearer ${tokens.access_token}`, signIns.indexOf(asked));
    sendJson(response, options.reshape?.(tokens, asked, form) ?? tokens);
  });

  const mcp = await startScriptedMcp({
    stateless: true,
    before({ request, response, origin, method, id }) {
      if (request.url === '/.well-known/oauth-protected-resource/mcp') {
        const resource = { resource: `${origin}/mcp`, authorization_servers: [auth.url + path] };
        return !sendJson(response, { ...resource, scopes_supported: scopes });
      }
      if (method !== 'tools/call' && !hidesTools) return false;
      if (!live.has(request.headers.authorization)) return response.writeHead(401).end();
      if (method === 'server/discover' && options.introduce) {
        const about = options.introduce(live.get(request.headers.authorization));
        const result = {
          resultType: 'complete',
          supportedVersions: ['2026-07-28'],
          capabilities: { tools: {} },
          ...about,
        };
        return !sendJson(response, { jsonrpc: '2.0', id, result: { ...result, ttlMs: 0, cacheScope: 'private' } });
      }
      if (method !== 'tools/call') return false;
      if (options.forbids) return response.writeHead(403, options.forbids).end();
      return !calls.push(request.headers.authorization);
    },
    'tools/list': async ({ request }) => {
      const own = await options.toolsFor?.(live.get(request.headers.authorization));
      return { tools: own ?? options.tools ?? [tool('look', { annotations: { readOnlyHint: true } })] };
    },
  });

  return Object.assign(options, {
    url: mcp.url,
    origin: auth.url,
    signIns,
    trades,
    calls,
    expireTokens: () => live.clear(),
    close: () => Promise.all([auth.close(), mcp.close()]),
  });
}
