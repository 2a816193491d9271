import { calculatePKCECodeChallenge } from 'oauth4webapi';
import type { OAuthAuth } from '../../../shared/contract.js';
import { dialectOf, extraParameters } from '../contracts/sign-in-dialects.js';
import { OAuthFailure } from './oauth-failure.js';
import { withSessionScopes } from './scopes.js';

interface Flow {
  clientId: string;
  redirectUri: string;
  scopes: string[];
  state: string;
  verifier: string;
}

/** Where the customer's browser goes to sign in. */
export async function authorizationUrl(auth: OAuthAuth, flow: Flow): Promise<string> {
  const url = new URL(auth.authorization_url);
  if (!/^https?:$/.test(url.protocol)) throw new OAuthFailure('the authorization URL is not a web address');
  const scopes = withSessionScopes(auth, flow.scopes);
  const separator = auth.scope_separator ?? dialectOf(auth.authorization_url).scopeSeparator ?? ' ';
  const parameters = {
    // OpenID providers ignore `offline_access` without it.
    ...(scopes.includes('offline_access') && { prompt: 'consent' }),
    ...extraParameters(auth),
    response_type: 'code',
    client_id: flow.clientId,
    redirect_uri: flow.redirectUri,
    state: flow.state,
    code_challenge: await calculatePKCECodeChallenge(flow.verifier),
    code_challenge_method: 'S256',
    ...(scopes.length > 0 && { scope: scopes.join(separator) }),
    ...(auth.resource && { resource: auth.resource }),
  };
  for (const [name, value] of Object.entries<string | false>(parameters)) {
    if (value === false) url.searchParams.delete(name);
    else if (url.searchParams.getAll(name).at(-1) !== value) url.searchParams.set(name, value);
  }
  return url.href;
}
