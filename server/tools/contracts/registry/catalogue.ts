import type { ContractDiff, ContractSummary, ContractVersion } from '../../../../shared/admin/contracts.js';
import { listSchema } from '../../../../shared/admin/reviews.js';
import type { ApprovedContract, Finding } from '../../../../shared/contract.js';
import { FoyerError } from '../../../../shared/errors.js';
import { parseInput } from '../../../platform/schemas/parse-input.js';
import { decide } from '../review/decisions.js';
import { diffContracts } from '../review/diff.js';
import { effectiveContract } from '../review/effective.js';
import { successionFindings } from '../review/findings.js';
import { type AgentRecord, type AgentRecords, servingVersion, type VersionRecord } from './agent-records.js';
import type { Snapshots } from './snapshots.js';
import { revisionOf } from './staleness.js';
import type { Versions } from './versions.js';

export interface Located {
  agent: AgentRecord;
  version: VersionRecord;
}

/** What the tenant's config has against a version that would serve like this. */
export type Objections = (
  tenant: string,
  candidate: Pick<ApprovedContract, 'contract' | 'configured'>,
) => Promise<Finding[]>;

/** Reads contracts for reviewers. */
export class Catalogue {
  readonly #records: AgentRecords;
  readonly #snapshots: Snapshots;
  readonly #versions: Versions;
  readonly #objections: Objections | undefined;

  constructor(records: AgentRecords, snapshots: Snapshots, versions: Versions, objections?: Objections) {
    this.#records = records;
    this.#snapshots = snapshots;
    this.#versions = versions;
    this.#objections = objections;
  }

  /** `id` names a version, or an agent: then its approved version, or else its newest. */
  async locate(tenant: string, id: string): Promise<Located> {
    if (typeof id !== 'string') throw new FoyerError('invalid_request', "A contract's id must be a string.");
    const agent = (await this.#records.withVersion(tenant, id)) ?? (await this.#records.get(tenant, id));
    const named = agent?.versions.find((version) => version.id === id);
    const version = agent && (named ?? servingVersion(agent) ?? agent.versions.at(-1));
    if (agent && version) return { agent, version };
    const why = agent?.check?.error ? ` Its server has not answered yet: ${agent.check.error}` : '';
    throw new FoyerError('not_found', `Tenant "${tenant}" has no contract "${id}".${why}`);
  }

  async get(tenant: string, id: string): Promise<ContractVersion> {
    const { agent, version } = await this.locate(tenant, id);
    const { contract, findings } = await this.#snapshots.read(tenant, version.snapshot);
    const isPending = version.status === 'pending';
    const decisions =
      version.release && !isPending
        ? await this.#snapshots.decisions(tenant, version.release)
        : decide(contract, await this.#versions.earlierDecisions(agent), {});
    const effective = effectiveContract(contract, decisions);
    const serving = isPending && servingVersion(agent);
    if (serving) {
      const before = await this.#snapshots.read(tenant, serving.snapshot);
      findings.unshift(...successionFindings(before.contract, contract, effective));
    }
    findings.unshift(
      ...((await this.#objections?.(tenant, { contract: effective, configured: agent.configured })) ?? []),
    );
    return { ...summarise({ agent, version }), contract, findings, effective, install: decisions.install };
  }

  /** Newest first. */
  async list(tenant: string, options: unknown, inherited: AgentRecord[]): Promise<ContractSummary[]> {
    const { status, agent_id, after, limit } = parseInput('contracts.list', listSchema, options);
    const all = [...(await this.#records.all(tenant)), ...inherited]
      .flatMap((agent) =>
        agent.versions.map((version) => ({
          ...summarise({ agent, version }),
          ...(agent.tenant !== tenant && { inherited_from: agent.tenant }),
        })),
      )
      .sort((a, b) => (`${a.created_at}${a.id}` < `${b.created_at}${b.id}` ? 1 : -1));
    const start = all.findIndex(({ id }) => id === after) + 1;
    if (after !== undefined && start === 0) {
      throw new FoyerError('invalid_request', `Cannot list contracts: after: there is no contract "${after}".`);
    }
    return all
      .slice(start)
      .filter((entry) => (!status || entry.status === status) && (!agent_id || entry.agent_id === agent_id))
      .slice(0, limit);
  }

  /** Compares snapshots. Default for `against`: the version of that agent that served last, other than this one. */
  async diff(tenant: string, id: string, against?: string): Promise<ContractDiff> {
    const { agent, version } = await this.locate(tenant, id);
    const base = against === undefined ? lastServed(agent, version) : (await this.locate(tenant, against)).version;
    const before = base && (await this.#snapshots.read(tenant, base.snapshot));
    const after = await this.#snapshots.read(tenant, version.snapshot);
    return { from: base?.id ?? null, to: version.id, ...diffContracts(before?.contract, after.contract) };
  }
}

export function lastServed(
  agent: AgentRecord,
  except: VersionRecord,
  fits: (version: VersionRecord) => boolean = () => true,
): VersionRecord | undefined {
  return agent.versions
    .filter((version) => version !== except && version.release && fits(version))
    .sort((a, b) => (a.served_at ?? 0) - (b.served_at ?? 0))
    .at(-1);
}

function summarise({ agent, version }: Located): ContractSummary {
  const { snapshot, source, release, callable, served_at, rolled_back, shared, ...shown } = version;
  const { agent_id, configured, check } = agent;
  const summary = {
    ...shown,
    revision: revisionOf(agent, version),
    agent_id,
    configured: configured && { agent: configured.agent, server: configured.server },
    last_check: version.status === 'approved' && check?.at ? { at: check.at, error: check.error } : undefined,
  };
  return JSON.parse(JSON.stringify(summary));
}
