import * as oauth from 'oauth4webapi';
import { FoyerError, messageOf } from '../../../shared/errors.js';
import type { OidcOptions } from './oidc-options.js';

const TIMEOUT_MS = 15_000;

/** What the browser's tab holds, sealed, between leaving for the provider and coming back. */
export interface Challenge {
  redirectUri: string;
  state: string;
  nonce: string;
  verifier: string;
}

export interface Identity {
  /** The issuer and the subject: the one thing about a person that a provider promises never to give to another. */
  sso: string;
  email?: string;
  /** Absent where the provider does not say. */
  isVerified?: boolean;
}

/** The start of the authorization code flow, with PKCE. */
export async function challenge(options: OidcOptions, redirectUri: string): Promise<{ url: string; sent: Challenge }> {
  const server = await discover(options);
  const sent = {
    redirectUri,
    state: oauth.generateRandomState(),
    nonce: oauth.generateRandomNonce(),
    verifier: oauth.generateRandomCodeVerifier(),
  };
  const url = new URL(server.authorization_endpoint ?? '');
  const query = {
    client_id: options.clientId,
    redirect_uri: redirectUri,
    response_type: 'code',
    scope: 'openid email',
    state: sent.state,
    nonce: sent.nonce,
    code_challenge: await oauth.calculatePKCECodeChallenge(sent.verifier),
    code_challenge_method: 'S256',
  };
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  return { url: url.href, sent };
}

/** Trades the code in `query`, and says whom the provider vouches for. */
export async function identify(options: OidcOptions, sent: Challenge, query: string): Promise<Identity> {
  const server = await discover(options);
  const client = { client_id: options.clientId };
  const http = httpOf(options);
  try {
    const answer = oauth.validateAuthResponse(server, client, new URLSearchParams(query), sent.state);
    const proof = clientProof(server, options);
    const tokens = await oauth.processAuthorizationCodeResponse(
      server,
      client,
      await oauth.authorizationCodeGrantRequest(server, client, proof, answer, sent.redirectUri, sent.verifier, http),
      { expectedNonce: sent.nonce, requireIdToken: true },
    );
    const claims = oauth.getValidatedIdTokenClaims(tokens);
    if (!claims) throw new Error('it gave no ID token');
    const { email, email_verified: verified } =
      claims.email === undefined && server.userinfo_endpoint
        ? await oauth.processUserInfoResponse(
            server,
            client,
            claims.sub,
            await oauth.userInfoRequest(server, client, tokens.access_token, http),
          )
        : claims;
    return {
      sso: JSON.stringify([claims.iss, claims.sub]),
      email: typeof email === 'string' ? lowerAscii(email) : undefined,
      // Some providers send this as text.
      isVerified: verified === undefined ? undefined : String(verified) === 'true',
    };
  } catch (error) {
    const isRefusal = error instanceof oauth.AuthorizationResponseError || error instanceof oauth.ResponseBodyError;
    const reason = isRefusal ? (error.error_description ?? error.error) : messageOf(error);
    throw new FoyerError('invalid_token', `The provider did not sign you in: ${reason}`, { cause: error });
  }
}

/** `toLowerCase` alone would turn the Kelvin sign into "k", and so one person's address into another's. */
function lowerAscii(email: string): string {
  return email.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
}

async function discover(options: OidcOptions): Promise<oauth.AuthorizationServer> {
  const issuer = new URL(options.issuer);
  try {
    return await oauth.processDiscoveryResponse(issuer, await oauth.discoveryRequest(issuer, httpOf(options)));
  } catch (error) {
    const message = `The OpenID Connect provider at ${options.issuer} could not be read: ${messageOf(error)}`;
    throw new FoyerError('unreachable', message, { cause: error });
  }
}

function clientProof(server: oauth.AuthorizationServer, { clientSecret }: OidcOptions): oauth.ClientAuth {
  if (!clientSecret) return oauth.None();
  // Providers disagree on how a Basic header is encoded, so the form is safer where it is offered.
  return server.token_endpoint_auth_methods_supported?.includes('client_secret_post')
    ? oauth.ClientSecretPost(clientSecret)
    : oauth.ClientSecretBasic(clientSecret);
}

function httpOf({ issuer }: OidcOptions): { signal(): AbortSignal; [oauth.allowInsecureRequests]: boolean } {
  return { signal: () => AbortSignal.timeout(TIMEOUT_MS), [oauth.allowInsecureRequests]: issuer.startsWith('http:') };
}
