import { createHash } from 'node:crypto';
import type { ContractStatus, Signature } from '../../../../shared/admin/reviews.js';
import { canonicalJson } from '../../../../shared/json.js';
import type { Discovery } from '../adapter.js';
import { type Decisions, NO_DECISIONS } from '../review/decisions.js';
import {
  type AgentRecord,
  type AgentRecords,
  isShared,
  type Source,
  sourceOf,
  type VersionRecord,
} from './agent-records.js';
import { hashContract, type Snapshots } from './snapshots.js';

/** Drafts that were overtaken before anyone decided on them. An agent that changes daily would fill its record. */
const KEPT_DRAFTS = 20;

interface Arrival {
  tenant: string;
  discovery: Discovery;
  source: Source;
  cause: VersionRecord['cause'];
}

/** How a version enters an agent's record, and how it begins and ceases to serve. */
export class Versions {
  readonly #records: AgentRecords;
  readonly #snapshots: Snapshots;
  readonly #refreshMs: number;

  constructor(records: AgentRecords, snapshots: Snapshots, refreshMs: number) {
    this.#records = records;
    this.#snapshots = snapshots;
    this.#refreshMs = refreshMs;
  }

  /**
   * Finds the version with this content, or stores it as a pending one, and lets `settle` edit the record in the same
   * write. Where `wanted` says no, nothing is stored.
   */
  async admit<Result>(
    { tenant, discovery, source, cause }: Arrival,
    settle: (agent: AgentRecord, version: VersionRecord, isNew: boolean) => Result | Promise<Result>,
    wanted: (agent: AgentRecord) => boolean = () => true,
  ): Promise<Result | undefined> {
    const { agent_id, display_name, version: label, protocol, tools } = discovery.contract;
    const hash = await hashContract(discovery.contract);
    const id = `ctr_${createHash('sha256').update(`${tenant}/${hash}`).digest('hex').slice(0, 24)}`;
    let written: string | undefined;
    let unused: string[] = [];

    const result = await this.#records.change(tenant, agent_id, async (agent) => {
      unused = written ? [written] : [];
      if (!wanted(agent)) return undefined;
      const known = agent.versions.find((version) => version.id === id);
      if (known) return settle(agent, known, false);

      written ??= await this.#snapshots.write(tenant, discovery);
      const version: VersionRecord = {
        id,
        hash,
        snapshot: written,
        status: 'pending',
        cause,
        source: JSON.stringify(source),
        display_name: display_name.slice(0, 200),
        version: label.slice(0, 100),
        protocol,
        tool_count: tools.length,
        created_at: new Date(),
        callable: [],
      };
      const stale = agent.versions.filter((old) => old.status === 'superseded' && !old.release).slice(0, -KEPT_DRAFTS);
      agent.versions = [...agent.versions.filter((old) => !stale.includes(old)), version];
      unused = stale.map(({ snapshot }) => snapshot);
      return settle(agent, version, true);
    });
    await this.#snapshots.discard(tenant, unused);
    return result;
  }

  /** What the next approval of this agent starts from. */
  async earlierDecisions({ tenant, decided }: AgentRecord): Promise<Decisions> {
    return decided ? this.#snapshots.decisions(tenant, decided) : NO_DECISIONS;
  }

  /** Makes `version` the one that serves. Turns that pinned an earlier release can still call it. */
  async serve(agent: AgentRecord, version: VersionRecord, decisions: Decisions, signature: Signature): Promise<void> {
    const release = await this.#releaseFor(agent, version, decisions);
    for (const other of agent.versions) if (other.status === 'approved') other.status = 'superseded';
    if (agent.serving !== release) version.served_at = agent.revision;
    mark(version, 'approved', signature);
    version.release = release;
    version.callable = [...new Set([...version.callable, release])];
    version.rolled_back = undefined;
    agent.serving = release;
    agent.decided = release;
    const isWatched = this.#refreshMs > 0 && sourceOf(version).url !== undefined;
    agent.check = isWatched ? (agent.check ?? { due: new Date(Date.now() + this.#refreshMs), failures: 0 }) : undefined;
  }

  /** A revoked release is never used again, so a card that a revocation stopped stays stopped. */
  async #releaseFor(agent: AgentRecord, version: VersionRecord, decisions: Decisions): Promise<string> {
    const { release, callable, snapshot } = version;
    if (release && callable.includes(release)) {
      const earlier = await this.#snapshots.decisions(agent.tenant, release);
      if (canonicalJson(earlier) === canonicalJson(decisions)) return release;
    }
    const configured = agent.configured && { agent: agent.configured.agent, server: agent.configured.server };
    return this.#snapshots.release(agent.tenant, snapshot, decisions, configured);
  }
}

export function mark(version: VersionRecord, status: ContractStatus, { by, note }: Signature): void {
  version.shared = isShared(version);
  Object.assign(version, { status, by, note, decided_at: status === 'pending' ? undefined : new Date() });
}

/** Stops the agent, and every call that a turn has pinned to any of its versions. */
export function revokeAgent(agent: AgentRecord, signature: Signature): void {
  for (const version of agent.versions) {
    if (version.status === 'approved') mark(version, 'revoked', signature);
    version.callable = [];
  }
  agent.serving = undefined;
  agent.check = undefined;
}

/** Sets aside the pending versions that `newest` overtakes. What a reviewer submitted gives way only to another submission. */
export function supersedePending(agent: AgentRecord, newest: VersionRecord, cause: VersionRecord['cause']): void {
  for (const version of agent.versions) {
    const overtaken = version !== newest && (cause === 'submitted' || version.cause !== 'submitted');
    if (version.status === 'pending' && overtaken) version.status = 'superseded';
  }
}
