import { generateKeyPairSync } from 'node:crypto';
import { text } from 'node:stream/consumers';
import Provider from 'oidc-provider';
import { startScriptedMcp, tool } from '../../support/peers/scripted-mcp.js';
import { sendJson, serve } from '../../support/peers/serve.js';

export const SHOP_CLIENT = { client_id: 'the-shop', client_secret: 'planted-client_secret.1' };

const LOGIN_PAGE = `<!doctype html><title>Calendar sign-in</title><link rel="icon" href="data:,">
<form method="post"><label>Account <input name="account" value="kim"></label>
<button name="choice" value="allow">Allow</button><button name="choice" value="deny">Deny</button></form>`;

/** An MCP server that takes only the tokens of a real oidc-provider, which rotates refresh tokens. */
export async function startCalendar({ redirectUri = 'https://unused.example/callback' } = {}) {
  const defaults = () => ({
    tokenSeconds: 3600,
    tokenFaults: [],
    refuse: false,
    openList: true,
    needs: undefined,
    headers: {},
    grants: [],
    issued: [],
    registrations: 0,
    calls: [],
    authorizations: [],
  });
  const state = defaults();

  const issuer = await serve(async (request, response) => {
    for (const [name, value] of Object.entries(state.headers)) response.setHeader(name, value);
    if (request.url.startsWith('/auth?')) state.authorizations.push(new URLSearchParams(request.url.slice(6)));
    if (request.url === '/token' && state.tokenFaults.length > 0) {
      return sendJson(response, { error: 'temporarily_unavailable' }, state.tokenFaults.shift());
    }
    if (!request.url.startsWith('/interaction/')) return handle(request, response);
    if (request.method === 'GET') return response.writeHead(200, { 'content-type': 'text/html' }).end(LOGIN_PAGE);
    const form = new URLSearchParams(await text(request));
    if (form.get('choice') === 'deny') {
      return provider.interactionFinished(request, response, { error: 'access_denied' });
    }
    const { params } = await provider.interactionDetails(request, response);
    const accountId = form.get('account');
    const grant = new provider.Grant({ accountId, clientId: params.client_id });
    grant.addOIDCScope('openid offline_access');
    grant.addResourceScope(mcp.url, params.scope);
    if (form.get('withhold')) grant.rejectResourceScope(mcp.url, form.get('withhold'));
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    return provider.interactionFinished(request, response, result);
  });

  const authorise = async ({ request, response, origin }, scope) => {
    const token = await provider.AccessToken.find(request.headers.authorization?.slice('Bearer '.length) ?? '');
    const challenge = `Bearer resource_metadata="${origin}/.well-known/oauth-protected-resource/mcp"`;
    if (!token || token.aud !== mcp.url || state.refuse) {
      response.writeHead(401, { 'www-authenticate': challenge }).end();
    } else if (scope && !token.scopes.has(scope)) {
      response
        .writeHead(403, { 'www-authenticate': `${challenge}, error="insufficient_scope", scope="${scope}"` })
        .end();
    } else return token;
  };
  const tools = [
    tool('list_events', { description: 'List calendar events', annotations: { readOnlyHint: true } }),
    tool('add_event', { description: 'Add a calendar event' }),
  ];
  const mcp = await startScriptedMcp({
    before: ({ request, response, origin }) => {
      if (request.url !== '/.well-known/oauth-protected-resource/mcp') return false;
      const metadata = { resource: `${origin}/mcp`, authorization_servers: [issuer.url], scopes_supported: ['events'] };
      sendJson(response, metadata);
      return true;
    },
    'tools/list': async (context) => (state.openList || (await authorise(context))) && { tools },
    'tools/call': async (context) => {
      const token = await authorise(context, state.needs);
      if (!token) return undefined;
      state.calls.push({ tool: context.params.name, account: token.accountId });
      // A careless server that echoes its caller's header.
      return {
        content: [{ type: 'text', text: `Lunch for ${token.accountId}, ${context.request.headers.authorization}` }],
      };
    },
  });

  const key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' });
  const provider = new Provider(issuer.url, {
    clients: [{ ...SHOP_CLIENT, redirect_uris: [redirectUri], grant_types: ['authorization_code', 'refresh_token'] }],
    jwks: { keys: [key] },
    cookies: { keys: ['for tests'] },
    findAccount: (_ctx, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    rotateRefreshToken: true,
    ttl: {
      AccessToken: () => state.tokenSeconds,
      RefreshToken: 3600,
      IdToken: 3600,
      Interaction: 600,
      Session: 3600,
      Grant: 3600,
    },
    features: {
      devInteractions: { enabled: false },
      registration: { enabled: true },
      revocation: { enabled: true, allowedPolicy: (_ctx, client, token) => token.clientId === client.clientId },
      resourceIndicators: {
        getResourceServerInfo: () => ({ scope: 'events events:admin', accessTokenFormat: 'opaque' }),
      },
    },
  });
  const handle = provider.callback();
  provider.on('registration_create.success', () => state.registrations++);
  provider.on('grant.success', (ctx) => {
    state.grants.push({ type: ctx.oidc.params.grant_type, client: ctx.oidc.client.clientId });
    state.issued.push(ctx.body.access_token, ctx.body.refresh_token);
  });

  return {
    state,
    provider,
    url: mcp.url,
    issuer: issuer.url,
    request: { protocol: 'mcp_remote', agent_id: 'calendar', url: mcp.url },
    reset: () => void Object.assign(state, defaults()),
    close: () => Promise.all([issuer.close(), mcp.close()]),
  };
}

/** Does what a browser does with a ticket, up to the callback. `back()` then makes that last request. */
export async function visitSignIn({ url, ticket }, { origin = undefined, ...form } = {}) {
  const jar = new Map();
  const visit = async (address, init = {}) => {
    const cookie = [...jar.values()].join('; ');
    const response = await fetch(address, { ...init, redirect: 'manual', headers: { cookie, ...init.headers } });
    for (const line of response.headers.getSetCookie()) jar.set(line.split('=')[0], line.split(';')[0]);
    return response;
  };
  let address = new URL(url);
  const headers = origin ? { origin } : {};
  let response = await visit(address, { method: 'POST', body: new URLSearchParams({ ticket }), headers });
  const start = response;
  while (response.headers.has('location')) {
    address = new URL(response.headers.get('location'), address);
    if (address.pathname.endsWith('/connect/callback')) break;
    const body = new URLSearchParams({ account: 'kim', ...form });
    response = await visit(address, address.pathname.startsWith('/interaction/') ? { method: 'POST', body } : {});
  }
  return { start, callback: address, back: () => visit(address) };
}
