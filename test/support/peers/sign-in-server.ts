import { randomUUID } from 'node:crypto';
import { generateKeyPair, SignJWT } from 'jose';
import { sendJson, serve } from './serve.js';

/** An authorization server that signs the same account in at once, and gives no refresh token. */
export async function startSignInServer() {
  const { privateKey } = await generateKeyPair('RS256');
  const http = await serve(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, http.url);
    if (pathname === '/authorize') {
      const back = new URLSearchParams({ code: randomUUID(), state: searchParams.get('state') });
      return response.writeHead(302, { location: `${searchParams.get('redirect_uri')}?${back}` }).end();
    }
    const claims = new SignJWT({ iss: http.url, sub: 'kim', aud: 'foyer' }).setIssuedAt().setExpirationTime('1h');
    const id_token = await claims.setProtectedHeader({ alg: 'RS256' }).sign(privateKey);
    sendJson(response, { access_token: randomUUID(), token_type: 'Bearer', id_token });
  });
  const endpoints = { authorization_url: `${http.url}/authorize`, token_url: `${http.url}/token` };
  return { ...http, auth: { type: 'oauth2', issuer: http.url, ...endpoints, scopes: ['openid'] } };
}
