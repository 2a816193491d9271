import { generateRandomCodeVerifier } from 'oauth4webapi';
import type { Logger } from 'pino';
import type { ApprovedContract, OAuthAuth } from '../../../shared/contract.js';
import { FoyerError } from '../../../shared/errors.js';
import type { Caller } from '../../../shared/user.js';
import type { Registry } from '../contracts/registry/registry.js';
import { ownerOf } from '../contracts/registry/snapshots.js';
import { authorizationUrl } from './authorization-url.js';
import { type ConnectionStore, connectionKey, digest } from './connection-store.js';
import { type FlowStore, randomSecret } from './flow-store.js';
import { CALLBACK_PATH, type OAuthClients, START_PATH } from './oauth-clients.js';
import { OAuthFailure } from './oauth-failure.js';
import type { OAuthPeer, OAuthRequests } from './oauth-requests.js';
import { providerOf } from './scopes.js';
import { grantLifetime } from './token-renewal.js';

const TICKET_SECONDS = 120;
export const SIGN_IN_SECONDS = 20 * 60;

export interface TicketRequest {
  caller: Caller;
  approved: ApprovedContract;
  /** The connect card's scopes. */
  scopes: string[];
  conversationId: string;
  cardId: string;
  /** The `Origin` of the socket that asks. The ticket is good only when posted from there. */
  origin?: string;
  /** The server's address as the browser sees it, path prefix included. */
  baseUrl: string;
}

/** How a sign-in ended, for the card that began it. */
export interface SignInEnd {
  caller: Caller;
  conversationId: string;
  cardId: string;
  failure?: 'denied' | 'failed';
}

export type SignInStart =
  | { status: 'redirect'; url: string; state: string; browserSecret: string; callbackUrl: string }
  | { status: 'ended'; end: SignInEnd }
  | { status: 'expired' };

type Ticket = Omit<TicketRequest, 'approved'> & { release: string };
type Pending = Ticket & { peer: OAuthPeer; verifier: string };

interface Options {
  flows: FlowStore;
  store: ConnectionStore;
  clients: OAuthClients;
  requests(tenant: string): OAuthRequests;
  registry: Pick<Registry, 'pinned' | 'isRevoked' | 'tenantCredentials'>;
  log: Logger;
}

/**
 * The authorization code flow. The socket's ticket ties it to the customer, the `Origin` of the post to the site, and
 * a cookie to the browser: so nobody can be tricked into connecting their account to someone else's chat.
 */
export class SignIn {
  readonly #options: Options;

  constructor(options: Options) {
    this.#options = options;
  }

  async ticket({ approved, baseUrl, ...request }: TicketRequest): Promise<{ path: string; ticket: string }> {
    if (approved.contract.auth.type !== 'oauth2') {
      throw new FoyerError('invalid_request', `${approved.contract.display_name} has no sign-in page.`);
    }
    const ticket = randomSecret();
    const step: Ticket = { ...request, baseUrl: baseUrl.replace(/\/$/, ''), release: approved.id };
    await this.#options.flows.put(['ticket', ticket], step, TICKET_SECONDS);
    return { path: START_PATH, ticket };
  }

  /** `origin` is the header of the post. Every browser sends one; other clients have no session to be abused. */
  async start(secret: string, origin: string | undefined): Promise<SignInStart> {
    const { flows, clients, registry } = this.#options;
    const ticket = await flows.take<Ticket>(['ticket', secret]);
    if (!ticket) return { status: 'expired' };
    const { caller, baseUrl } = ticket;
    try {
      // A page on the server's own origin sends no `Origin` when its socket polls.
      if (origin !== ticket.origin && origin !== (ticket.origin ?? new URL(baseUrl).origin)) {
        throw new OAuthFailure(
          `the ticket was posted from ${origin?.slice(0, 200)}, not from the page that asked for it`,
        );
      }
      const { approved, auth } = await this.#contractOf(ticket);
      const registered = (await registry.tenantCredentials(approved)).client;
      const owner = ownerOf(approved.contract);
      const client = await clients.forSignIn({ tenant: caller.tenant, owner }, auth, ticket, registered);
      const { token_url, revocation_url, resource } = auth;
      const peer = { token_url, revocation_url, resource, client, owner };
      const pending: Pending = { ...ticket, peer, verifier: generateRandomCodeVerifier() };
      const [state, browserSecret] = [randomSecret(), randomSecret()];
      await flows.put(['pending', state, browserSecret], pending, SIGN_IN_SECONDS);
      const callbackUrl = `${baseUrl}${CALLBACK_PATH}`;
      const { scopes, verifier } = pending;
      const url = await authorizationUrl(auth, {
        clientId: client.client_id,
        redirectUri: callbackUrl,
        scopes,
        state,
        verifier,
      });
      return { status: 'redirect', url, state, browserSecret, callbackUrl };
    } catch (error) {
      return { status: 'ended', end: this.#failed(ticket, error) };
    }
  }

  /** Gives nothing when the sign-in is unknown, used or too old, or was begun in another browser. */
  async finish(query: URLSearchParams, browserSecret: string): Promise<SignInEnd | undefined> {
    const { flows, clients, requests, store } = this.#options;
    const state = query.get('state') ?? '';
    const pending = await flows.take<Pending>(['pending', state, browserSecret]);
    if (!pending) return undefined;
    const { caller, conversationId, cardId, peer, verifier, baseUrl } = pending;
    try {
      const { approved, auth } = await this.#contractOf(pending);
      await clients.worked(peer.client);
      const redirectUri = `${baseUrl}${CALLBACK_PATH}`;
      const { tokens, peer: issuer } = await requests(ownerOf(approved.contract)).redeem(auth, peer, {
        query,
        state,
        redirectUri,
        verifier,
      });
      const key = connectionKey(caller, approved.contract);
      const account = tokens.subject ? digest('account', caller.tenant, key.audience, tokens.subject) : randomSecret();
      await store.put(
        key,
        {
          method: 'oauth2',
          provider: providerOf(auth),
          scopes: tokens.scopes ?? pending.scopes,
          asked: pending.scopes,
          account,
          connected_at: new Date(),
          ...grantLifetime(tokens),
        },
        { peer: issuer, token: tokens.access_token, refresh_token: tokens.refresh_token },
      );
      return { caller, conversationId, cardId };
    } catch (error) {
      if (error instanceof OAuthFailure && error.error === 'invalid_client') await clients.forget(peer.client);
      return this.#failed(pending, error);
    }
  }

  async #contractOf({ caller, release }: Ticket): Promise<{ approved: ApprovedContract; auth: OAuthAuth }> {
    const { registry } = this.#options;
    const isRevoked = await registry.isRevoked(caller.tenant, release);
    const [approved] = isRevoked ? [] : await registry.pinned(caller.tenant, [release]);
    if (approved?.contract.auth.type !== 'oauth2') throw new OAuthFailure('the contract has been revoked');
    return { approved, auth: approved.contract.auth };
  }

  #failed({ caller, conversationId, cardId }: Ticket, error: unknown): SignInEnd {
    if (!(error instanceof OAuthFailure)) throw error;
    if (error.error === 'access_denied') return { caller, conversationId, cardId, failure: 'denied' };
    this.#options.log.warn({ tenant: caller.tenant, conversationId, reason: error.message }, 'a sign-in failed');
    return { caller, conversationId, cardId, failure: 'failed' };
  }
}
