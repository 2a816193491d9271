import type { Collection, FindCursor } from 'mongodb';
import type { ContractStatus } from '../../../../shared/admin/reviews.js';
import type { ApprovedContract } from '../../../../shared/contract.js';
import { FoyerError } from '../../../../shared/errors.js';
import type { Protocol } from '../../../../shared/protocols.js';
import { batched } from '../../../platform/database/batched.js';
import type { Collections } from '../../../platform/database/collections.js';
import type { GivenAuth } from '../sign-in-settings.js';
import { type Lineage, nearest } from './lineage.js';

/** Where a version was read from, and so where to look again. */
export interface Source {
  protocol: Protocol;
  url?: string;
  base_url?: string;
  auth?: GivenAuth;
}

export interface VersionRecord {
  id: string;
  hash: string;
  /** Its id in the snapshot store. */
  snapshot: string;
  status: ContractStatus;
  cause: 'submitted' | 'drift' | 'config';
  /** A `Source`, as JSON. */
  source: string;
  display_name: string;
  version: string;
  protocol: Protocol;
  tool_count: number;
  created_at: Date;
  decided_at?: Date;
  /** The agent's revision when this version last began to serve. */
  served_at?: number;
  by?: string;
  note?: string;
  /** Its latest approval, revoked or not. */
  release?: string;
  /** Its approvals that a turn may still call. */
  callable: string[];
  /** A reviewer went back from it, so finding it again is no news. */
  rolled_back?: boolean;
  /** False while it is approved only on the word of one customer's connection. Read it with `isShared`. */
  shared?: boolean;
}

export interface SealedSecret {
  use: 'discovery' | 'call' | 'client';
  origin: string;
  sealed: string;
}

/** All that changes about one agent is one document, so that each decision is one atomic write. */
export interface AgentRecord {
  tenant: string;
  agent_id: string;
  revision: number;
  /** Oldest first. */
  versions: VersionRecord[];
  /** The release that serves now. */
  serving?: string;
  /** The release whose decisions the next approval starts from. It outlasts a revocation. */
  decided?: string;
  secrets: SealedSecret[];
  configured?: NonNullable<ApprovedContract['configured']> & {
    /** The `mcp_servers` entry, as JSON. */
    entry: string;
    /** Its tools have not been listed yet, so the next snapshot needs no review. */
    first: boolean;
  };
  check?: { due: Date; failures: number; at?: Date; error?: string };
}

const MAX_ATTEMPTS = 50;

/** The one place that looks up a tenant's agents. */
export class AgentRecords {
  readonly #agents: Collection<AgentRecord>;
  readonly #servingAny = batched((owners: string[][]) => {
    const projection = { tenant: 1, agent_id: 1, serving: 1, 'configured.server': 1 };
    return this.#servingOf([...new Set(owners.flat())])
      .project<AgentRecord>(projection)
      .toArray();
  });

  constructor(collections: Collections) {
    this.#agents = collections.get('contract_agents', [
      { key: { tenant: 1, agent_id: 1 }, unique: true },
      { key: { 'check.due': 1 }, sparse: true },
    ]);
  }

  async serving(tenant: string, lineage: Lineage): Promise<string[]> {
    const owners = [tenant, ...lineage.templates];
    const agents = (await this.#servingAny(owners)).filter((agent) => owners.includes(agent.tenant));
    return nearest(agents, tenant, lineage).flatMap(({ serving }) => serving ?? []);
  }

  /** Its templates' agents that serve this tenant, each with only its approved version. */
  async inherited(tenant: string, lineage: Lineage): Promise<AgentRecord[]> {
    if (lineage.templates.length === 0) return [];
    return nearest(await this.#servingOf([tenant, ...lineage.templates]).toArray(), tenant, lineage)
      .filter((agent) => agent.tenant !== tenant)
      .map((agent) => ({ ...agent, versions: agent.versions.filter(({ status }) => status === 'approved') }));
  }

  async isCallable(owners: string[], release: string): Promise<boolean> {
    const filter = { tenant: { $in: owners }, 'versions.callable': release };
    return (await this.#agents.findOne(filter, { projection: { _id: 1 } })) !== null;
  }

  all(tenant: string): Promise<AgentRecord[]> {
    return this.#agents.find({ tenant }).toArray();
  }

  get(tenant: string, agentId: string): Promise<AgentRecord | null> {
    return this.#agents.findOne({ tenant, agent_id: agentId });
  }

  withVersion(tenant: string, id: string): Promise<AgentRecord | null> {
    return this.#agents.findOne({ tenant, 'versions.id': id });
  }

  withSecrets(): AsyncIterable<AgentRecord> {
    return this.#agents.find({ 'secrets.0': { $exists: true } });
  }

  /** Lets `edit` change the record in place, and runs it again on the newer record if another process wrote first. */
  async change<Result>(
    tenant: string,
    agentId: string,
    edit: (agent: AgentRecord) => Result | Promise<Result>,
  ): Promise<Result> {
    const key = { tenant, agent_id: agentId };
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const stored = await this.#agents.findOne(key, { projection: { _id: 0 } });
      const agent: AgentRecord = stored ?? { ...key, revision: 0, versions: [], secrets: [] };
      const before = JSON.stringify(agent);
      const result = await edit(agent);
      if (JSON.stringify(agent) === before) return result;
      const next = { ...agent, revision: agent.revision + 1 };
      const written = stored
        ? (await this.#agents.replaceOne({ ...key, revision: agent.revision }, next)).matchedCount
        : (await this.#agents.updateOne(key, { $setOnInsert: next }, { upsert: true })).upsertedCount;
      if (written === 1) return result;
    }
    throw new FoyerError('conflict', `The agent "${agentId}" is being changed by others. Try again.`);
  }

  /** Takes an agent that is due for a check. No other process gets it before `until`. */
  claimDue(until: Date, exceptTenants: string[]): Promise<AgentRecord | null> {
    return this.#agents.findOneAndUpdate(
      { 'check.due': { $lte: new Date() }, tenant: { $nin: exceptTenants } },
      { $set: { 'check.due': until }, $inc: { revision: 1 } },
      { sort: { 'check.due': 1 } },
    );
  }

  async eraseTenant(tenant: string): Promise<void> {
    await this.#agents.deleteMany({ tenant });
  }

  #servingOf(owners: string[]): FindCursor<AgentRecord> {
    const filter = { tenant: { $in: owners }, serving: { $exists: true } };
    return this.#agents.find(filter, { sort: { agent_id: 1 }, batchSize: 1e4 });
  }
}

export function servingVersion(agent: AgentRecord): VersionRecord | undefined {
  return agent.versions.find(({ status }) => status === 'approved');
}

/** Format 1 does not say who listed a version, so there one that the config approved may be a customer's. */
export function isShared({ shared, by }: VersionRecord): boolean {
  return shared ?? by !== 'config';
}

export function sourceOf(version: VersionRecord): Source {
  return JSON.parse(version.source);
}
