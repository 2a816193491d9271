import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { TenantContracts } from '../../../../shared/admin/contracts.js';
import { refreshSchema } from '../../../../shared/admin/reviews.js';
import type { McpServerConfig, TenantConfig } from '../../../../shared/config/config.js';
import type { AgentContract, ApprovedContract } from '../../../../shared/contract.js';
import { FoyerError, messageOf } from '../../../../shared/errors.js';
import type { Collections } from '../../../platform/database/collections.js';
import { forEvery } from '../../../platform/database/every.js';
import type { Events } from '../../../platform/events/events.js';
import type { AgentTokens } from '../../../platform/identity/agent-tokens.js';
import type { Keyring } from '../../../platform/identity/keyring.js';
import type { Outbound } from '../../../platform/outbound/outbound.js';
import { parseInput } from '../../../platform/schemas/parse-input.js';
import { withTraceHeaders } from '../../../platform/tracing/tracing.js';
import type { CallOutcome, Credential, ToolCall } from '../adapter.js';
import { NO_DECISIONS } from '../review/decisions.js';
import { effectiveContract } from '../review/effective.js';
import { Adapters } from './adapters.js';
import { type AgentRecord, AgentRecords } from './agent-records.js';
import { Catalogue, type Objections } from './catalogue.js';
import { applyConfig, configuredDecisions, sourceOfEntry } from './configured.js';
import { announcer } from './events.js';
import { type Lineage, NO_LINEAGE } from './lineage.js';
import { OwnListings } from './own-listings.js';
import type { Parts } from './parts.js';
import { Rediscovery } from './rediscovery.js';
import { Reviews } from './reviews.js';
import { ownerOf, releaseOf, Snapshots } from './snapshots.js';
import { type RegisteredClient, TenantSecrets } from './tenant-secrets.js';
import { Versions } from './versions.js';

const POLL_MS = 3000;
/** Longer than a discovery may take. */
const CLAIM_MS = 120_000;
const PARALLEL_CHECKS = 4;
const SYNC_WAIT_MS = 10_000;

export interface RegistryOptions {
  collections: Collections;
  keyring: Keyring;
  /** The way out for this tenant's contracts, with its host rules as they are now. */
  outboundOf(tenant: string): Promise<Outbound>;
  /** Default: no tenant has a template. */
  lineageOf?(tenant: string): Promise<Lineage>;
  objections?: Objections;
  events: Pick<Events, 'raise'>;
  log: Logger;
  /** Signs the request that lists the tools of a `passthrough` server. */
  agentTokens?: Pick<AgentTokens, 'mint'>;
  /** Seconds between looks for drift in each approved agent. Default 3600; 0 turns them off. */
  refreshSeconds?: number;
}

/** Every remote agent's contracts: their review, their drift, and the way to call them. */
export class Registry {
  readonly ownListings: OwnListings;
  readonly #parts: Parts;
  readonly #reviews: Reviews;
  readonly #rediscovery: Rediscovery;
  readonly #lineageOf: (tenant: string) => Promise<Lineage>;
  readonly #timer: NodeJS.Timeout;
  readonly #background = new Set<Promise<void>>();
  /** The tenants whose agents the timer is asking. One at a time each, so that one tenant's slow agents delay no other's. */
  readonly #checking = new Set<string>();
  #closed = false;

  constructor(options: RegistryOptions) {
    const { collections, keyring, outboundOf, events, log, agentTokens, refreshSeconds = 3600 } = options;
    const refreshMs = refreshSeconds * 1000;
    const records = new AgentRecords(collections);
    const snapshots = new Snapshots(collections);
    const versions = new Versions(records, snapshots, refreshMs);
    this.#parts = {
      records,
      snapshots,
      versions,
      catalogue: new Catalogue(records, snapshots, versions, options.objections),
      secrets: new TenantSecrets(keyring),
      adapters: new Adapters({ outboundOf, log }),
      announce: announcer(events, log),
      events,
      log,
    };
    this.#lineageOf = options.lineageOf ?? (async () => NO_LINEAGE);
    this.#reviews = new Reviews(this.#parts);
    this.#rediscovery = new Rediscovery(this.#parts, refreshMs, agentTokens);
    this.ownListings = new OwnListings(this.#parts, this.#rediscovery);
    const poll = (): void => {
      if (this.#background.size < PARALLEL_CHECKS) void this.#inBackground(this.#checkDue());
    };
    this.#timer = setInterval(poll, Math.min(POLL_MS, refreshMs || POLL_MS)).unref();
  }

  forTenant(tenant: string): TenantContracts {
    const { catalogue, records } = this.#parts;
    const inherited = async (): Promise<AgentRecord[]> => records.inherited(tenant, await this.#lineageOf(tenant));
    /** The template that holds the contract which `id` names, if it is not the tenant's own. */
    const templateOf = async (id: string): Promise<string | undefined> =>
      (await inherited()).find(({ agent_id, versions }) => agent_id === id || versions[0]?.id === id)?.tenant;
    const own = async (id: string): Promise<string> => {
      const template = await templateOf(id);
      if (!template) return id;
      throw new FoyerError(
        'forbidden',
        `"${id}" is inherited from "${template}". Review it there, or submit your own.`,
      );
    };
    return {
      submit: (request) => this.#reviews.submit(tenant, request),
      approve: async (id, options = {}) => this.#reviews.approve(tenant, await own(id), options),
      reject: async (id, options = {}) => this.#reviews.reject(tenant, await own(id), options),
      revoke: async (id, options = {}) => this.#reviews.revoke(tenant, await own(id), options),
      rollback: async (id, options = {}) => this.#reviews.rollback(tenant, await own(id), options),
      refresh: async (id, options = {}) => {
        const { credential } = parseInput('contracts.refresh', refreshSchema, options);
        const agent = typeof id === 'string' ? await records.get(tenant, await own(id)) : null;
        const subject = agent ?? (await catalogue.locate(tenant, id)).agent;
        const found = await this.#rediscovery.look(subject, { credential, requested: true });
        const version = await catalogue.get(tenant, found ?? id);
        return { ...version, changed: version.status !== 'approved' };
      },
      get: async (id) => {
        const template = await templateOf(id);
        return template
          ? { ...(await catalogue.get(template, id)), inherited_from: template }
          : catalogue.get(tenant, id);
      },
      list: async (options = {}) => catalogue.list(tenant, options, await inherited()),
      diff: async (id, against) =>
        catalogue.diff((against === undefined && (await templateOf(id))) || tenant, id, against),
    };
  }

  /** What serves now. Given the lineage, it is one query when nothing has changed. The same objects each time. */
  async approved(tenant: string, known?: Lineage): Promise<ApprovedContract[]> {
    const lineage = known ?? (await this.#lineageOf(tenant));
    return this.pinned(tenant, await this.#parts.records.serving(tenant, lineage), lineage);
  }

  /** What these ids stood for when a turn began, even if they have been superseded or revoked since. */
  async pinned(tenant: string, ids: string[], known?: Lineage): Promise<ApprovedContract[]> {
    const { templates } = known ?? (await this.#lineageOf(tenant));
    return Promise.all(ids.map((id) => this.#parts.snapshots.approved([tenant, ...templates], id)));
  }

  /** Never cached. An id that the registry does not know counts as revoked, as does one of a former template. */
  async isRevoked(tenant: string, id: string): Promise<boolean> {
    const { templates } = await this.#lineageOf(tenant);
    return !(await this.#parts.records.isCallable([tenant, ...templates], releaseOf(id)));
  }

  /** Applies a tenant's `mcp_servers`. Waits a little for new servers; those that are slow or down are left to the timer. */
  async syncConfigured(tenant: string, config: TenantConfig): Promise<void> {
    const unlisted = await applyConfig(this.#parts, tenant, config, await this.#lineageOf(tenant));
    const agents = await Promise.all(unlisted.map((agentId) => this.#parts.records.get(tenant, agentId)));
    const looks = agents.map((agent) => agent && this.#inBackground(this.#check(agent)));
    await patiently(Promise.all(looks));
  }

  /** What a new entry of `mcp_servers` would serve, if its server says so soon. Nothing is stored. */
  async foresee(
    tenant: string,
    owner: string,
    entry: McpServerConfig,
    outbound: Outbound,
  ): Promise<AgentContract | undefined> {
    const request = { agentId: `${owner}:${entry.name}`, url: entry.url, auth: sourceOfEntry(entry).auth };
    const listing = this.#parts.adapters.discover(tenant, 'mcp_remote', request, outbound).catch(() => undefined);
    const { contract } = (await patiently(listing)) ?? {};
    return contract && effectiveContract(contract, configuredDecisions(contract, entry, NO_DECISIONS));
  }

  call(call: ToolCall): Promise<CallOutcome> {
    return withTraceHeaders((traceHeaders) =>
      this.#parts.adapters.call(ownerOf(call.contract), { ...call, traceHeaders }),
    );
  }

  /** What the reviewer supplied for this contract's origins. `credential` is absent where a key is needed and missing. */
  async tenantCredentials({
    contract,
  }: ApprovedContract): Promise<{ credential?: Credential; client?: RegisteredClient }> {
    const { records, secrets } = this.#parts;
    const agent = await records.get(ownerOf(contract), contract.agent_id);
    if (!agent) return {};
    const client = contract.auth.type === 'oauth2' ? secrets.client(agent, contract.auth.token_url) : undefined;
    return { credential: secrets.forCalls(agent, contract), client };
  }

  /** Encrypts every credential again under the current secret. */
  reseal(): Promise<void> {
    const { records, secrets } = this.#parts;
    const resealAll = ({ tenant, agent_id, secrets: sealed }: AgentRecord): Promise<void> =>
      forEvery(
        sealed,
        ({ use }) => `tenant "${tenant}", the ${use} credential of "${agent_id}"`,
        (secret) => records.change(tenant, agent_id, (agent) => secrets.reseal(agent, secret)),
      );
    return forEvery(records.withSecrets(), ({ tenant }) => `tenant "${tenant}"`, resealAll);
  }

  async eraseTenant(tenant: string): Promise<void> {
    await this.#parts.records.eraseTenant(tenant);
    await this.#parts.snapshots.eraseTenant(tenant);
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearInterval(this.#timer);
    await this.#parts.adapters.close();
    await Promise.all(this.#background);
  }

  async #checkDue(): Promise<void> {
    while (!this.#closed) {
      const agent = await this.#parts.records.claimDue(new Date(Date.now() + CLAIM_MS), [...this.#checking]);
      if (!agent) return;
      this.#checking.add(agent.tenant);
      await this.#check(agent);
      this.#checking.delete(agent.tenant);
    }
  }

  async #check(agent: AgentRecord): Promise<void> {
    try {
      await this.#rediscovery.look(agent);
    } catch (error) {
      const about = { tenant: agent.tenant, agent_id: agent.agent_id, reason: messageOf(error) };
      if (!this.#closed) this.#parts.log.warn(about, "could not list an agent's tools; will try again");
    }
  }

  #inBackground(work: Promise<void>): Promise<void> {
    const tracked = work
      .catch((error) => this.#parts.log.warn({ reason: messageOf(error) }, 'could not look for drift'))
      .finally(() => this.#background.delete(tracked));
    this.#background.add(tracked);
    return tracked;
  }
}

/** Undefined if the work takes longer than a save should wait. It goes on regardless. */
function patiently<Value>(work: Promise<Value>): Promise<Value | undefined> {
  return Promise.race([work, sleep(SYNC_WAIT_MS, undefined, { ref: false })]);
}
