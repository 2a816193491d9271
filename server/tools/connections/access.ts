import type { Logger } from 'pino';
import type { AgentContract, ApprovedContract, OAuthAuth } from '../../../shared/contract.js';
import { FoyerError, messageOf } from '../../../shared/errors.js';
import type { Caller } from '../../../shared/user.js';
import type { AgentTokens } from '../../platform/identity/agent-tokens.js';
import type { Credential } from '../contracts/adapter.js';
import type { Registry } from '../contracts/registry/registry.js';
import { ownerOf } from '../contracts/registry/snapshots.js';
import { keyCredential, type RegisteredClient } from '../contracts/registry/tenant-secrets.js';
import { awaitsSignIn } from '../contracts/review/sign-in-tool.js';
import { type Connection, type ConnectionStore, connectionKey, digest } from './connection-store.js';
import { randomSecret } from './flow-store.js';
import type { OAuthClients } from './oauth-clients.js';
import { OAuthFailure, UNKNOWN_ERROR } from './oauth-failure.js';
import type { OAuthRequests } from './oauth-requests.js';
import { holdsScopes, providerOf, scopesToAsk, shownScopes, unlistedScopes } from './scopes.js';
import { lifetime, type TokenRenewal } from './token-renewal.js';

/** A token that replaced a refused one and is refused this soon shows that refreshing does not help. */
const RECOVERY_MS = 60_000;
const EXCHANGED_SECONDS = 60;
const TENANT_ACCOUNT = 'tenant';

export type Access =
  /** `account` is the same for as long as calls go to the same remote account. It holds no secret. */
  | { status: 'ready'; credential?: Credential; account: string }
  | {
      status: 'connect';
      method: 'oauth2' | 'api_key';
      provider: string;
      scopes: { name: string; description?: string }[];
    }
  /** `reason` is fit for the customer. The log has the cause, and `advice` is for the people who run the tenant. */
  | { status: 'unavailable'; reason: string; advice?: string };

interface Options {
  store: ConnectionStore;
  renewal: TokenRenewal;
  clients: OAuthClients;
  requests(tenant: string): OAuthRequests;
  registry: Pick<Registry, 'tenantCredentials' | 'ownListings'>;
  agentTokens: Pick<AgentTokens, 'mint'>;
  log: Logger;
}

/** Finds what one customer's call to one contract must carry, for each way that an agent can authenticate. */
export class AccessBroker {
  readonly #options: Options;

  constructor(options: Options) {
    this.#options = options;
  }

  async access(caller: Caller, approved: ApprovedContract, scopes: string[]): Promise<Access> {
    const { contract } = approved;
    const { credential: shared, client } = await this.#options.registry.tenantCredentials(approved);
    if (!shared) return this.#notSetUp(caller, contract, 'approve it with "credentials.api_key"');
    const own = await this.#customerAccess(caller, contract, scopes, client);
    if (own.status !== 'ready') return own;

    const headers = new Headers(shared.headers);
    for (const [name, value] of Object.entries(own.credential?.headers ?? {})) headers.set(name, value);
    const credential: Credential = { ...shared, ...own.credential, headers: Object.fromEntries(headers) };
    if (awaitsSignIn(contract)) {
      try {
        await this.#listTools(caller, approved, credential);
      } catch (error) {
        if (error instanceof FoyerError && error.code === 'invalid_contract')
          await this.rejected(caller, approved, credential);
        return this.#unreachable(caller, contract, messageOf(error));
      }
    }
    const isEmpty = !credential.query && Object.keys(credential.headers).length === 0;
    return isEmpty ? { status: 'ready', account: own.account } : { ...own, credential };
  }

  async rejected(
    caller: Caller,
    { contract }: ApprovedContract,
    sent?: Credential,
    scopes: string[] = [],
  ): Promise<void> {
    const { store } = this.#options;
    const connection = await store.get(connectionKey(caller, contract));
    if (!connection) return;
    const { method, recovered_at } = connection.state;
    // Another call may have replaced the token since this one was sent.
    if (!carries(sent, credentialOf(contract, connection))) return;
    // The token is still good for what it holds, and a customer who declines the wider grant keeps the use of it.
    const withheld = method === 'oauth2' ? unlistedScopes(scopes, connection.state) : [];
    if (withheld.length > 0) return store.markWithheld(connection, withheld);
    const hasJustRecovered = recovered_at !== undefined && Date.now() - recovered_at.getTime() < RECOVERY_MS;
    return method === 'oauth2' && !hasJustRecovered ? store.markRejected(connection) : store.drop(connection);
  }

  async forbidden(caller: Caller, { contract }: ApprovedContract, scopes: string[]): Promise<void> {
    const { store } = this.#options;
    const connection = contract.auth.type === 'oauth2' && (await store.get(connectionKey(caller, contract)));
    if (connection) await store.markWithheld(connection, unlistedScopes(scopes, connection.state));
  }

  async saveKey(caller: Caller, { contract }: ApprovedContract, given: unknown): Promise<void> {
    if (contract.auth.type !== 'api_key' || contract.auth.owner !== 'user') {
      throw new FoyerError('invalid_answer', `${contract.display_name} does not take a customer's API key.`);
    }
    const token = typeof given === 'string' ? given.trim() : '';
    if (!/^[\x20-\x7e]{1,4096}$/.test(token)) {
      const message = 'Enter the API key on one line, exactly as you were given it.';
      throw new FoyerError('invalid_answer', message, { problems: [{ path: 'apiKey', message }] });
    }
    const key = connectionKey(caller, contract);
    if ((await this.#options.store.get(key))?.secret.token === token) return;
    const state = { provider: contract.display_name, scopes: [], account: randomSecret(), connected_at: new Date() };
    await this.#options.store.put(key, { method: 'api_key', ...state }, { token });
  }

  async #listTools(caller: Caller, approved: ApprovedContract, credential: Credential): Promise<void> {
    const { store, registry } = this.#options;
    const connection = await store.get(connectionKey(caller, approved.contract));
    const listed = await registry.ownListings.list(approved, credential, connection?.state.listed);
    if (connection && listed) await store.markListed(connection, listed);
  }

  async #customerAccess(
    caller: Caller,
    contract: AgentContract,
    scopes: string[],
    client?: RegisteredClient,
  ): Promise<Access> {
    const { store, agentTokens } = this.#options;
    const { auth } = contract;
    if (auth.type === 'oauth2') return this.#oauthAccess(caller, contract, auth, { needed: scopes, client });
    if (auth.type === 'token_exchange') return this.#exchangedAccess(caller, contract, auth.token_url);
    if (auth.type === 'user_jwt') {
      const credential = bearer(await agentTokens.mint(caller, contract.agent_id));
      return { status: 'ready', credential, account: accountOf(caller) };
    }
    if (auth.type === 'none' || auth.owner === 'tenant') return { status: 'ready', account: TENANT_ACCOUNT };
    const connection = await store.get(connectionKey(caller, contract));
    if (connection) return ready(contract, connection);
    return { status: 'connect', method: 'api_key', provider: contract.display_name, scopes: [] };
  }

  async #oauthAccess(
    caller: Caller,
    contract: AgentContract,
    auth: OAuthAuth,
    { needed, client }: { needed: string[]; client?: RegisteredClient },
  ): Promise<Access> {
    const { store, renewal, clients } = this.#options;
    const connection = await store.get(connectionKey(caller, contract));
    if (connection && holdsScopes(needed, connection.state)) {
      const fresh = await renewal.fresh(connection, client);
      if (fresh === 'unavailable') return this.#unreachable(caller, contract, 'its token could not be refreshed');
      if (fresh !== 'gone' && holdsScopes(needed, fresh.state)) return ready(contract, fresh);
    }
    if (!clients.canIdentify(auth, client)) {
      return this.#notSetUp(caller, contract, 'approve it with "credentials.client_id"');
    }
    const words = new Map(Object.entries(auth.scopes));
    const asked = shownScopes(scopesToAsk(contract, auth, needed, connection?.state));
    const described = asked.map((name) => (words.get(name) ? { name, description: words.get(name) } : { name }));
    return { status: 'connect', method: 'oauth2', provider: providerOf(auth), scopes: described };
  }

  async #exchangedAccess(caller: Caller, contract: AgentContract, tokenUrl: string): Promise<Access> {
    const { store, requests, agentTokens } = this.#options;
    const key = connectionKey(caller, contract);
    const cached = await store.get(key);
    if (cached?.state.refresh_at && cached.state.refresh_at > new Date()) return ready(contract, cached);
    try {
      const tokens = await requests(ownerOf(contract)).exchange(
        tokenUrl,
        await agentTokens.mint(caller, contract.agent_id),
      );
      const account = accountOf(caller);
      const state = { provider: contract.display_name, scopes: [], account, connected_at: new Date() };
      const expiry = lifetime(tokens.expires_in ?? EXCHANGED_SECONDS);
      await store.put(key, { method: 'token_exchange', ...state, ...expiry }, { token: tokens.access_token });
      return { status: 'ready', credential: bearer(tokens.access_token), account };
    } catch (error) {
      if (!(error instanceof OAuthFailure)) throw error;
      const unreachable = this.#unreachable(caller, contract, error.message);
      if (!error.error || error.error === UNKNOWN_ERROR) return unreachable;
      const advice = caller.user.signedIn ? '' : ' Signing in to the site may help.';
      return { status: 'unavailable', reason: `${contract.display_name} did not accept this customer.${advice}` };
    }
  }

  #notSetUp({ tenant }: Caller, { agent_id, display_name }: AgentContract, fix: string): Access {
    this.#options.log.error({ tenant, agent_id }, `a contract lacks a credential for its origin: ${fix}`);
    return {
      status: 'unavailable',
      reason: `${display_name} is not available right now.`,
      advice: `${display_name} lacks a credential: ${fix}.`,
    };
  }

  #unreachable({ tenant }: Caller, { agent_id, display_name }: AgentContract, reason: string): Access {
    this.#options.log.warn({ tenant, agent_id, reason }, 'could not get access to an agent');
    return { status: 'unavailable', reason: `${display_name} cannot be reached right now. Try again in a moment.` };
  }
}

function ready(contract: AgentContract, connection: Connection): Access {
  return { status: 'ready', credential: credentialOf(contract, connection), account: connection.state.account };
}

function credentialOf({ auth }: AgentContract, { secret }: Connection): Credential {
  return auth.type === 'api_key' ? keyCredential(auth, secret.token) : bearer(secret.token);
}

function bearer(token: string): Credential {
  return { headers: { authorization: `Bearer ${token}` } };
}

function carries(sent: Credential | undefined, own: Credential): boolean {
  const values = ({ headers, query }: Credential): string[] => Object.values({ ...headers, ...query });
  return sent === undefined || values(own).every((value) => values(sent).includes(value));
}

function accountOf({ tenant, user }: Caller): string {
  return digest('user', tenant, user.id);
}
