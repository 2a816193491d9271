import type { Logger } from 'pino';
import type { UserConnection } from '../../../shared/admin/customers.js';
import type { ApprovedContract } from '../../../shared/contract.js';
import type { JsonObject } from '../../../shared/json.js';
import type { UserAgent } from '../../../shared/session.js';
import type { Caller } from '../../../shared/user.js';
import type { Collections } from '../../platform/database/collections.js';
import { forEvery } from '../../platform/database/every.js';
import type { AgentTokens } from '../../platform/identity/agent-tokens.js';
import type { Keyring } from '../../platform/identity/keyring.js';
import type { Outbound } from '../../platform/outbound/outbound.js';
import type { Credential } from '../contracts/adapter.js';
import type { Lineage } from '../contracts/registry/lineage.js';
import type { Registry } from '../contracts/registry/registry.js';
import { type Access, AccessBroker } from './access.js';
import { ConnectionStore, connectionKey } from './connection-store.js';
import { FlowStore } from './flow-store.js';
import { Installs } from './installs.js';
import { OAuthClients } from './oauth-clients.js';
import { OAuthRequests } from './oauth-requests.js';
import { shownScopes } from './scopes.js';
import { SignIn, type TicketRequest } from './sign-in.js';
import { TokenRenewal } from './token-renewal.js';

export interface ConnectionsOptions {
  collections: Collections;
  keyring: Keyring;
  /** The way out for this tenant, with its host rules as they are now. */
  outboundOf(tenant: string): Promise<Outbound>;
  registry: Registry;
  agentTokens: AgentTokens;
  log: Logger;
}

interface Stores {
  installs: Installs;
  store: ConnectionStore;
  flows: FlowStore;
  clients: OAuthClients;
}

/** What each customer has installed and connected, and the credential that each of their calls carries. */
export class Connections {
  /** The browser's half of OAuth, for the HTTP routes. */
  readonly signIn: SignIn;
  readonly #stores: Stores;
  readonly #registry: Registry;
  readonly #renewal: TokenRenewal;
  readonly #broker: AccessBroker;

  constructor({ collections, keyring, outboundOf, registry, agentTokens, log }: ConnectionsOptions) {
    const requests = (tenant: string): OAuthRequests =>
      new OAuthRequests({ fetch: async (input, init) => (await outboundOf(tenant)).fetch(input, init) });
    const store = new ConnectionStore(collections, keyring);
    const flows = new FlowStore(collections, keyring);
    const clients = new OAuthClients({ collections, keyring, requests, publicUrl: agentTokens.issuer });
    const renewal = new TokenRenewal({ store, requests, clients, log });
    this.signIn = new SignIn({ flows, store, clients, requests, registry, log });
    this.#stores = { installs: new Installs(collections), store, flows, clients };
    this.#registry = registry;
    this.#renewal = renewal;
    this.#broker = new AccessBroker({ store, renewal, clients, requests, registry, agentTokens, log });
  }

  /** The contracts that serve, less whatever a server has listed only to another customer. */
  async offeredTo(caller: Caller, lineage?: Lineage): Promise<ApprovedContract[]> {
    const offered = (approved: ApprovedContract): Promise<ApprovedContract> =>
      this.#registry.ownListings.offered(approved, () =>
        this.#stores.store.listed(connectionKey(caller, approved.contract)),
      );
    return Promise.all((await this.#registry.approved(caller.tenant, lineage)).map(offered));
  }

  async isInstalled({ tenant, user }: Caller, { install, contract }: ApprovedContract): Promise<boolean> {
    return install === 'automatic' || this.#stores.installs.has(tenant, user.id, contract.agent_id);
  }

  install({ tenant, user }: Caller, { contract }: ApprovedContract): Promise<void> {
    return this.#stores.installs.add(tenant, user.id, contract.agent_id);
  }

  /** The credential for a call that needs `scopes`, refreshed if need be, or what the customer must do first. */
  access(caller: Caller, approved: ApprovedContract, scopes: string[]): Promise<Access> {
    return this.#broker.access(caller, approved, scopes);
  }

  /**
   * The agent refused `credential`. Where it is the customer's, the next `access` renews it or says to connect; where it
   * is the tenant's or Foyer's own, `access` stays ready, so callers limit their retries. If the agent named `scopes`,
   * pass them to the next `access` too.
   */
  rejected(caller: Caller, approved: ApprovedContract, credential?: Credential, scopes?: string[]): Promise<void> {
    return this.#broker.rejected(caller, approved, credential, scopes);
  }

  /** The agent answered a bare 403 to a call that needs `scopes`. The next `access` asks again for any that were never listed as granted. */
  forbidden(caller: Caller, approved: ApprovedContract, scopes: string[]): Promise<void> {
    return this.#broker.forbidden(caller, approved, scopes);
  }

  /** Throws `invalid_answer` for what cannot be an API key. */
  saveKey(caller: Caller, approved: ApprovedContract, key: unknown): Promise<void> {
    return this.#broker.saveKey(caller, approved, key);
  }

  ticket(request: TicketRequest): Promise<{ path: string; ticket: string }> {
    return this.signIn.ticket(request);
  }

  clientMetadata(): JsonObject {
    return this.#stores.clients.document();
  }

  /** Includes agents that have been revoked or have moved, so that the customer can still remove what they gave. */
  async list(caller: Caller): Promise<UserAgent[]> {
    const { tenant, user } = caller;
    const [installs, stored, approved] = await Promise.all([
      this.#stores.installs.ofUser(tenant, user.id),
      this.#stores.store.ofUser(tenant, user.id),
      this.offeredTo(caller),
    ]);
    const connections = stored.filter(({ state }) => state.method !== 'token_exchange');
    const agentIds = new Set([...installs, ...connections].map(({ agent_id }) => agent_id));
    return [...agentIds].sort().map((agentId) => {
      const contract = approved.find((candidate) => candidate.contract.agent_id === agentId)?.contract;
      const audience = contract && connectionKey(caller, contract).audience;
      const own = connections.filter(({ agent_id }) => agent_id === agentId);
      const state = (own.find((connection) => connection.audience === audience) ?? own[0])?.state;
      return {
        agentId,
        name: contract?.display_name ?? agentId,
        description: contract?.description ?? '',
        installed: installs.some(({ agent_id }) => agent_id === agentId),
        ...(state && { connection: { provider: state.provider, scopes: shownScopes(state.scopes) } }),
      };
    });
  }

  /** Forgets the tokens, and revokes them where the authorization server allows. */
  disconnect({ tenant, user }: Caller, agentId: string): Promise<void> {
    return this.#revoke({ tenant, user: user.id, agent_id: agentId });
  }

  async uninstall(caller: Caller, agentId: string): Promise<void> {
    await this.#stores.installs.remove({ tenant: caller.tenant, user: caller.user.id, agent_id: agentId });
    await this.disconnect(caller, agentId);
  }

  /** Without tokens or keys. */
  async exportUser(tenant: string, userId: string): Promise<{ installs: JsonObject[]; connections: JsonObject[] }> {
    const installs = await this.#stores.installs.ofUser(tenant, userId);
    const connections = await this.#stores.store.ofUser(tenant, userId);
    return {
      installs: installs.map(({ agent_id, installed_at }) => ({ agent_id, installed_at: installed_at.toISOString() })),
      connections: connections.map(({ agent_id, state: { method, provider, scopes, connected_at } }) => {
        return { agent_id, method, provider, scopes, connected_at: connected_at.toISOString() };
      }),
    };
  }

  /** For staff. */
  async describeUser(tenant: string, userId: string): Promise<UserConnection[]> {
    const agents = new Map<string, UserConnection>();
    for (const { agent_id: agentId, installed_at } of await this.#stores.installs.ofUser(tenant, userId))
      agents.set(agentId, { agentId, installedAt: installed_at.toISOString() });
    for (const { agent_id: agentId, state } of await this.#stores.store.ofUser(tenant, userId)) {
      const { method, provider, scopes } = state;
      const connectedAt = state.connected_at.toISOString();
      agents.set(agentId, { ...agents.get(agentId), agentId, connectedAt, method, provider, scopes });
    }
    return [...agents.values()];
  }

  /** Sign-ins under way end, as do the cards that began them. */
  async moveUser(tenant: string, fromId: string, toId: string): Promise<void> {
    if (fromId === toId) return;
    await this.#stores.flows.remove({ tenant, user: fromId });
    await this.#stores.installs.moveUser(tenant, fromId, toId);
    await this.#stores.store.moveUser(tenant, fromId, toId);
  }

  async eraseUser(tenant: string, userId: string): Promise<void> {
    await this.#stores.flows.remove({ tenant, user: userId });
    await this.#stores.installs.remove({ tenant, user: userId });
    await this.#revoke({ tenant, user: userId });
  }

  async eraseTenant(tenant: string): Promise<void> {
    const { flows, installs, store, clients } = this.#stores;
    await flows.remove({ tenant });
    await Promise.all([installs.remove({ tenant }), store.eraseTenant(tenant), clients.eraseTenant(tenant)]);
  }

  /** Encrypts every token and client again under the current secret. */
  reseal(): Promise<void> {
    return forEvery(
      [this.#stores.store, this.#stores.clients],
      () => 'connections',
      (holder) => holder.reseal(),
    );
  }

  async #revoke(filter: { tenant: string; user: string; agent_id?: string }): Promise<void> {
    const secrets = await this.#stores.store.take(filter);
    await Promise.all(secrets.map((secret) => this.#renewal.revoke(filter.tenant, secret)));
  }
}
