import * as oauth from 'oauth4webapi';
import type { OAuthAuth } from '../../../shared/contract.js';
import { FoyerError } from '../../../shared/errors.js';
import type { Outbound } from '../../platform/outbound/outbound.js';
import { fillsIssuer } from '../contracts/sign-in-dialects.js';
import { OAuthFailure, safeCode } from './oauth-failure.js';
import { fieldsOf, type Tokens, tokensFrom } from './token-response.js';

export const TOKEN_TIMEOUT_MS = 15_000;
const TOKEN_BYTES = 256 * 1024;

export interface OAuthClient {
  client_id: string;
  client_secret?: string;
  method: 'none' | 'client_secret_basic' | 'client_secret_post';
  /** Set when Foyer registered it itself: its id in the client store. */
  registration?: string;
}

/** An authorization server, and who Foyer is to it. */
export interface OAuthPeer {
  token_url: string;
  revocation_url?: string;
  resource?: string;
  client: OAuthClient;
  /** The tenant whose host rules hold: the one that approved the contract. Default: the customer's. */
  owner?: string;
}

/** Everything that Foyer says to an authorization server. Each method fails with an `OAuthFailure`. */
export class OAuthRequests {
  readonly #options: oauth.HttpRequestOptions<'POST', URLSearchParams | string>;

  constructor(outbound: Pick<Outbound, 'fetch'>) {
    this.#options = {
      // The reviewer approved these URLs, and a finding told them of any without TLS.
      [oauth.allowInsecureRequests]: true,
      [oauth.customFetch]: (url, init) =>
        outbound.fetch(url, { ...init, timeoutMs: TOKEN_TIMEOUT_MS, maxBytes: TOKEN_BYTES }),
    };
  }

  /** Checks the authorization response, its `iss` included, and only then trades the code. Gives the peer as it worked. */
  redeem(
    auth: OAuthAuth,
    peer: OAuthPeer,
    flow: { query: URLSearchParams; state: string; redirectUri: string; verifier: string },
  ): Promise<{ tokens: Tokens; peer: OAuthPeer }> {
    return guarded(async () => {
      const server = {
        ...serverOf(peer),
        issuer: expectedIssuer(auth, flow.query.get('iss')),
        authorization_response_iss_parameter_supported:
          auth.metadata?.authorization_response_iss_parameter_supported === true,
      };
      const client = { client_id: peer.client.client_id };
      const checked = oauth.validateAuthResponse(server, client, flow.query, flow.state);
      const trade = async (as: OAuthPeer): Promise<{ tokens: Tokens; peer: OAuthPeer }> => {
        const response = await oauth.authorizationCodeGrantRequest(
          server,
          client,
          authenticationOf(as.client),
          checked,
          flow.redirectUri,
          flow.verifier,
          this.#withResource(peer),
        );
        return { tokens: await tokensFrom(response), peer: as };
      };
      return trade(peer).catch((error: unknown) => {
        const other = secondTry(peer, error);
        if (!other) throw error;
        return trade(other).catch(() => Promise.reject(error));
      });
    });
  }

  refresh(peer: OAuthPeer, refreshToken: string): Promise<Tokens> {
    return guarded(async () => {
      const options = this.#withResource(peer);
      return tokensFrom(await oauth.refreshTokenGrantRequest(...partiesOf(peer), refreshToken, options));
    });
  }

  /** RFC 8693. */
  exchange(tokenUrl: string, userJwt: string): Promise<Tokens> {
    const peer: OAuthPeer = { token_url: tokenUrl, client: { client_id: 'foyer', method: 'none' } };
    const grant = 'urn:ietf:params:oauth:grant-type:token-exchange';
    const subject = { subject_token: userJwt, subject_token_type: 'urn:ietf:params:oauth:token-type:jwt' };
    return guarded(async () =>
      tokensFrom(await oauth.genericTokenEndpointRequest(...partiesOf(peer), grant, subject, this.#options)),
    );
  }

  revoke(peer: OAuthPeer, token: string, hint: 'access_token' | 'refresh_token'): Promise<void> {
    const options = { ...this.#options, additionalParameters: { token_type_hint: hint } };
    return guarded(async () =>
      oauth.processRevocationResponse(await oauth.revocationRequest(...partiesOf(peer), token, options)),
    );
  }

  /** RFC 7591. */
  register(url: string, metadata: Partial<oauth.OmitSymbolProperties<oauth.Client>>): Promise<oauth.Client> {
    return guarded(async () => {
      const server = { issuer: url, registration_endpoint: url };
      const response = await oauth.dynamicClientRegistrationRequest(server, metadata, this.#options);
      if (!response.ok) return oauth.processDynamicClientRegistrationResponse(response);
      // Many servers answer 200, leave the secret's expiry out, or write null for what they do not give.
      const present = Object.entries(await fieldsOf(response)).filter(([, value]) => value !== null && value !== '');
      const body = { client_secret_expires_at: 0, ...Object.fromEntries(present) };
      return oauth.processDynamicClientRegistrationResponse(Response.json(body, { status: 201 }));
    });
  }

  #withResource({ resource }: OAuthPeer): oauth.TokenEndpointRequestOptions {
    return { ...this.#options, additionalParameters: resource ? { resource } : undefined };
  }
}

/**
 * Servers must take a client's secret as HTTP Basic, but many, such as HubSpot and LinkedIn, read it only from the
 * form. They refuse before they look at the code, so the same code can be offered again.
 */
function secondTry(peer: OAuthPeer, error: unknown): OAuthPeer | undefined {
  const mayBeTheClient = error instanceof OAuthFailure && error.error && error.error !== 'invalid_grant';
  if (!mayBeTheClient || peer.client.method !== 'client_secret_basic') return undefined;
  return { ...peer, client: { ...peer.client, method: 'client_secret_post' } };
}

/** A contract from an OpenAPI document names no issuer. Then `iss` must at least be on one of its own hosts. */
function expectedIssuer(auth: OAuthAuth, claimed: string | null): string {
  if (auth.issuer) return claimed && fillsIssuer(auth.issuer, claimed) ? claimed : auth.issuer;
  const origins = [auth.authorization_url, auth.token_url].map((url) => new URL(url).origin);
  return claimed && URL.canParse(claimed) && origins.includes(new URL(claimed).origin) ? claimed : auth.token_url;
}

function serverOf({ token_url, revocation_url }: OAuthPeer): oauth.AuthorizationServer {
  return { issuer: token_url, token_endpoint: token_url, revocation_endpoint: revocation_url };
}

function partiesOf(peer: OAuthPeer): [oauth.AuthorizationServer, oauth.Client, oauth.ClientAuth] {
  return [serverOf(peer), { client_id: peer.client.client_id }, authenticationOf(peer.client)];
}

function authenticationOf({ method, client_id, client_secret }: OAuthClient): oauth.ClientAuth {
  if (!client_secret || method === 'none') return oauth.None();
  if (method === 'client_secret_post') return oauth.ClientSecretPost(client_secret);
  // oauth4webapi also escapes "-", "_" and ".", which the many servers that do not decode the header then refuse.
  const pair = `${encodeURIComponent(client_id)}:${encodeURIComponent(client_secret)}`;
  return (_server, _client, _body, headers) => headers.set('authorization', `Basic ${btoa(pair)}`);
}

/** The library's errors carry whole responses, tokens and all, so none of them gets out. */
async function guarded<Result>(request: () => Promise<Result>): Promise<Result> {
  try {
    return await request();
  } catch (error) {
    if (error instanceof OAuthFailure) throw error;
    if (error instanceof oauth.AuthorizationResponseError || error instanceof oauth.ResponseBodyError) {
      throw new OAuthFailure(`the authorization server said ${safeCode(error.error)}`, safeCode(error.error));
    }
    const isPlain = error instanceof FoyerError || error instanceof oauth.OperationProcessingError;
    throw new OAuthFailure(isPlain ? error.message : 'the authorization server gave an answer that cannot be used');
  }
}
