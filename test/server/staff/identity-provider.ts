import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import Provider from 'oidc-provider';

const PAGE = '<!doctype html><title>Acme ID</title><form method="post"><label>User <input name="user"></label>';

/** A real OpenID Connect provider on loopback. `people` holds each subject's claims. Call `register` once Foyer listens. */
export async function startIdentityProvider() {
  const people = new Map<string, object>();
  let provider;
  const server = createServer(async (request, response) => {
    if (!request.url.startsWith('/interaction/')) return provider.callback()(request, response);
    if (request.method === 'GET') return response.writeHead(200, { 'content-type': 'text/html' }).end(PAGE);
    const accountId = new URLSearchParams(await text(request)).get('user');
    if (!people.has(accountId)) return provider.interactionFinished(request, response, { error: 'access_denied' });
    const grant = new provider.Grant({ accountId, clientId: oidc.clientId });
    grant.addOIDCScope('openid email');
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    await provider.interactionFinished(request, response, result);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const oidc = { issuer, clientId: 'foyer', clientSecret: 'the-client_secret', name: 'Acme ID' };
  return {
    oidc,
    people,
    register(foyerUrl: string) {
      provider = new Provider(issuer, {
        clients: [{ client_id: 'foyer', client_secret: oidc.clientSecret, redirect_uris: [`${foyerUrl}/console/`] }],
        claims: { email: ['email', 'email_verified'] },
        cookies: { keys: ['the cookie key'] },
        features: { devInteractions: { enabled: false } },
        ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
        findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub, ...people.get(sub) }) }),
      });
    },
    /** Signs in as a new browser would, and gives the query that it is sent back with. */
    async visit(start: string, user: string) {
      const jar = [];
      let url = new URL(start);
      while (url.origin === issuer) {
        const form = url.pathname.startsWith('/interaction/') && {
          method: 'POST',
          body: new URLSearchParams({ user }),
        };
        const response = await fetch(url, { redirect: 'manual', headers: { cookie: jar.join('; ') }, ...form });
        jar.push(...response.headers.getSetCookie().map((cookie) => cookie.split(';')[0]));
        if (!response.headers.has('location')) throw new Error(await response.text());
        url = new URL(response.headers.get('location'), url);
      }
      return url.search;
    },
    close: () => server.close().closeAllConnections(),
  };
}
