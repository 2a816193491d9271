import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { RegisteredClient } from '../contracts/registry/tenant-secrets.js';
import type { Connection, ConnectionSecret, ConnectionState, ConnectionStore } from './connection-store.js';
import type { OAuthClients } from './oauth-clients.js';
import { OAuthFailure } from './oauth-failure.js';
import { type OAuthPeer, type OAuthRequests, TOKEN_TIMEOUT_MS } from './oauth-requests.js';
import { afterRefresh } from './scopes.js';
import type { Tokens } from './token-response.js';

const LEASE_MS = 2 * TOKEN_TIMEOUT_MS;
const MARGIN_MS = 30_000;
const MAX_LIFETIME_SECONDS = 10 * 365 * 24 * 60 * 60;
/** With any other answer, the grant may be good and the credential is kept. */
const GRANT_IS_GONE =
  /^(invalid_(grant|token|scope|target)|unauthorized_client|unsupported_grant_type|access_denied|invalid_code|token_(revoked|expired)|account_inactive|\w+_required)$/;

type Renewed = Connection | 'gone' | 'unavailable';

interface Options {
  store: ConnectionStore;
  requests(tenant: string): OAuthRequests;
  clients: OAuthClients;
  log: Logger;
}

/**
 * Keeps access tokens fresh. A server that rotates refresh tokens revokes the grant when it sees one twice,
 * so only the holder of the lease refreshes, and everyone else waits for its result.
 */
export class TokenRenewal {
  readonly #options: Options;

  constructor(options: Options) {
    this.#options = options;
  }

  async fresh(connection: Connection, registered?: RegisteredClient): Promise<Renewed> {
    const { store } = this.#options;
    const { rejected, refresh_at } = connection.state;
    if (!rejected && !(refresh_at && refresh_at <= new Date())) return connection;
    const { peer, refresh_token } = connection.secret;
    if (!peer || !refresh_token) return stillWorks(connection) ? connection : this.#drop(connection);

    const deadline = Date.now() + LEASE_MS + TOKEN_TIMEOUT_MS;
    for (let pauseMs = 20; Date.now() < deadline; pauseMs = Math.min(pauseMs * 2, 500)) {
      const release = await store.lease(connection, LEASE_MS);
      if (release) return this.#refresh(connection, withSecretOf(peer, registered), refresh_token).finally(release);
      const now = await store.get(connection);
      if (now?.revision !== connection.revision) return now ?? 'gone';
      await sleep(pauseMs);
    }
    return 'unavailable';
  }

  /** Tells the authorization server, where it has a way to be told. The connection is gone from Foyer either way. */
  async revoke(tenant: string, { peer, token, refresh_token }: ConnectionSecret): Promise<void> {
    // The request carries the client's secret, which was given for the token endpoint's origin and no other.
    if (!peer?.revocation_url || new URL(peer.revocation_url).origin !== new URL(peer.token_url).origin) return;
    const { log } = this.#options;
    const requests = this.#options.requests(peer.owner ?? tenant);
    const warn = ({ message }: Error): void => log.warn({ reason: message }, 'could not revoke a token');
    await Promise.all([
      refresh_token && requests.revoke(peer, refresh_token, 'refresh_token').catch(warn),
      requests.revoke(peer, token, 'access_token').catch(warn),
    ]);
  }

  async #refresh(connection: Connection, peer: OAuthPeer, refreshToken: string): Promise<Renewed> {
    const { store, requests, clients, log } = this.#options;
    try {
      const tokens = await requests(peer.owner ?? connection.tenant).refresh(peer, refreshToken);
      const { rejected, ...state } = connection.state;
      const secret = { peer, token: tokens.access_token, refresh_token: tokens.refresh_token ?? refreshToken };
      const renewed = { ...state, ...grantLifetime(tokens), recovered_at: rejected ? new Date() : undefined };
      const stored = await store.renew(connection, { ...renewed, ...afterRefresh(state, tokens.scopes) }, secret);
      const now = await store.get(connection);
      if (!stored && !now) await this.revoke(connection.tenant, secret);
      return now ?? 'gone';
    } catch (error) {
      if (!(error instanceof OAuthFailure)) throw error;
      const { tenant, agent_id } = connection;
      log.warn({ tenant, agent_id, reason: error.message }, 'could not refresh a token');
      // The reviewer can mend their own client's secret. One that Foyer registered is simply lost.
      const isForgotten = error.error === 'invalid_client' && peer.client.registration !== undefined;
      if (isForgotten) await clients.forget(peer.client);
      if (isForgotten || GRANT_IS_GONE.test(error.error ?? '')) return this.#drop(connection);
      return stillWorks(connection) ? connection : 'unavailable';
    }
  }

  async #drop(connection: Connection): Promise<'gone'> {
    await this.#options.store.drop(connection);
    return 'gone';
  }
}

/** Some servers write a lifetime of 0 for a token that never expires. */
export function grantLifetime({ expires_in }: Tokens): ReturnType<typeof lifetime> {
  return lifetime(expires_in || undefined);
}

export function lifetime(seconds: number | undefined): Pick<ConnectionState, 'expires_at' | 'refresh_at'> {
  if (seconds === undefined) return { expires_at: undefined, refresh_at: undefined };
  const ms = Math.min(seconds, MAX_LIFETIME_SECONDS) * 1000;
  const end = Date.now() + ms;
  return { expires_at: new Date(end), refresh_at: new Date(end - Math.min(MARGIN_MS, ms / 4)) };
}

function stillWorks({ state }: Connection): boolean {
  return !state.rejected && (!state.expires_at || state.expires_at > new Date());
}

/** The reviewer may have changed the client's secret since the customer signed in. */
function withSecretOf(peer: OAuthPeer, registered?: RegisteredClient): OAuthPeer {
  return registered?.client_id === peer.client.client_id
    ? { ...peer, client: { ...peer.client, ...registered } }
    : peer;
}
