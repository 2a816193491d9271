import type { ContractVersion } from '../../../../shared/admin/contracts.js';
import {
  agentIdSchema,
  approveSchema,
  decisionSchema,
  revokeSchema,
  submitSchema,
} from '../../../../shared/admin/reviews.js';
import { FoyerError } from '../../../../shared/errors.js';
import { parseInput } from '../../../platform/schemas/parse-input.js';
import { checkToolNames, decide } from '../review/decisions.js';
import { awaitsSignIn } from '../review/sign-in-tool.js';
import { type AgentRecord, servingVersion, type VersionRecord } from './agent-records.js';
import { lastServed } from './catalogue.js';
import type { Parts } from './parts.js';
import { checkNotOvertaken, checkPending, checkRevision } from './staleness.js';
import { mark, revokeAgent, supersedePending } from './versions.js';

/** What a reviewer can do. Each decision is one write, then one audit event. */
export class Reviews {
  readonly #parts: Omit<Parts, 'log' | 'events'>;

  constructor(parts: Omit<Parts, 'log' | 'events'>) {
    this.#parts = parts;
  }

  async submit(tenant: string, request: unknown): Promise<ContractVersion> {
    const { adapters, versions, secrets, records, announce, catalogue } = this.#parts;
    const parsed = parseInput('contracts.submit', submitSchema, request);
    const { agent_id: agentId, document, credential, by, note, if_pending, ...source } = parsed;
    const { protocol, url, base_url: baseUrl, auth } = source;
    const known = agentId && url && !credential ? await records.get(tenant, agentId) : null;
    const discovery = await adapters.discover(tenant, protocol, {
      agentId,
      url,
      document,
      baseUrl,
      auth,
      credential: credential ?? (known && url ? secrets.forDiscovery(known, url) : undefined),
    });
    const { agent_id } = discovery.contract;
    if (!agentIdSchema.safeParse(agent_id).success) {
      throw new FoyerError('invalid_contract', `"${agent_id}" cannot be an agent's id. Submit it with an "agent_id".`);
    }

    const settle = (agent: AgentRecord, version: VersionRecord): string => {
      if (credential && url) secrets.keepForDiscovery(agent, url, credential);
      version.source = JSON.stringify(source);
      if (version.status !== 'approved') {
        version.cause = 'submitted';
        mark(version, 'pending', { by, note });
      }
      supersedePending(agent, version, 'submitted');
      return version.id;
    };
    const id = await versions.admit({ tenant, discovery, source, cause: 'submitted' }, settle, (agent) => {
      checkPending(agent, if_pending);
      return true;
    });
    await announce(tenant, { action: 'submit', agentId: agent_id, contractId: id, by, note });
    return catalogue.get(tenant, id ?? agent_id);
  }

  async approve(tenant: string, id: string, options: unknown): Promise<ContractVersion> {
    const { snapshots, versions, secrets, announce, catalogue } = this.#parts;
    const parsed = parseInput('contracts.approve', approveSchema, options);
    const { credentials, by, note, if_revision, ...approval } = parsed;
    const decided = await this.#edit({ tenant, id, if_revision }, async (agent, version) => {
      // An agent's id would approve whichever version had arrived last, seen or not.
      if (version.id !== id && version.status !== 'approved') {
        throw new FoyerError('invalid_request', `Approve a version by its own id, such as "${version.id}".`);
      }
      if (version.status === 'rejected' || version.status === 'revoked') {
        const again = agent.configured ? 'Refresh' : 'Submit';
        throw new FoyerError('conflict', `Contract "${id}" was ${version.status}. ${again} it again to approve it.`);
      }
      checkStillConfigured(agent, version);
      checkNotOvertaken(agent, version);
      const { contract } = await snapshots.read(tenant, version.snapshot);
      checkToolNames(contract, approval);
      if (credentials) secrets.supply(agent, contract, credentials);
      const decisions = decide(contract, await versions.earlierDecisions(agent), approval);
      if (agent.configured && !awaitsSignIn(contract)) agent.configured.first = false;
      // Changing a key says nothing of the list.
      if (!credentials || version.status !== 'approved') version.shared = true;
      await versions.serve(agent, version, decisions, { by, note });
      return version;
    });
    const details = JSON.parse(JSON.stringify({ ...approval, credentials: credentials && Object.keys(credentials) }));
    await announce(tenant, { action: 'approve', ...decided, by, note, details });
    return catalogue.get(tenant, decided.contractId);
  }

  async reject(tenant: string, id: string, options: unknown): Promise<ContractVersion> {
    const { if_revision, ...signature } = parseInput('contracts.reject', decisionSchema, options);
    const decided = await this.#edit({ tenant, id, if_revision }, (_agent, version) => {
      if (version.status !== 'pending' && version.status !== 'rejected') {
        const instead = version.callable.length > 0 ? ' To stop it, revoke it.' : '';
        throw new FoyerError('conflict', `Contract "${id}" is ${version.status}, not pending.${instead}`);
      }
      if (version.status === 'pending') mark(version, 'rejected', signature);
      return version;
    });
    await this.#parts.announce(tenant, { action: 'reject', ...decided, ...signature });
    return this.#parts.catalogue.get(tenant, decided.contractId);
  }

  /** Whoever revokes wants the agent stopped, even if a colleague has approved another of its versions meanwhile. */
  async revoke(tenant: string, id: string, options: unknown): Promise<ContractVersion> {
    const { if_revision, version_only, ...signature } = parseInput('contracts.revoke', revokeSchema, options);
    let served: VersionRecord | undefined;
    const decided = await this.#edit({ tenant, id, if_revision }, (agent, version) => {
      if (!version.release) {
        throw new FoyerError('conflict', `Contract "${id}" was never approved. To turn it down, reject it.`);
      }
      served = version_only && version.status !== 'approved' ? undefined : servingVersion(agent);
      if (served) {
        revokeAgent(agent, signature);
        if (agent.configured) agent.configured.first = false;
      }
      if (version.status !== 'revoked') mark(version, 'revoked', signature);
      version.callable = [];
      return version;
    });
    for (const revoked of new Set([decided.contractId, served?.id ?? decided.contractId]))
      await this.#parts.announce(tenant, { action: 'revoke', ...decided, contractId: revoked, ...signature });
    return this.#parts.catalogue.get(tenant, decided.contractId);
  }

  /** Serves an earlier version as it was approved: the one named, or the one before the approved one. */
  async rollback(tenant: string, id: string, options: unknown): Promise<ContractVersion> {
    const { snapshots, versions, announce, catalogue } = this.#parts;
    const { if_revision, ...signature } = parseInput('contracts.rollback', decisionSchema, options);
    const decided = await this.#edit({ tenant, id, if_revision }, async (agent, version) => {
      const current = servingVersion(agent);
      const isEarlier = (other: VersionRecord): boolean => other.status === 'superseded' && !other.rolled_back;
      const goesBackOne = version === current || version.id !== id || version.status === 'revoked';
      const target = goesBackOne ? lastServed(agent, version, isEarlier) : version;
      if (!target?.release || target.status === 'rejected' || (current && version.status === 'revoked')) {
        throw new FoyerError('conflict', `Contract "${id}" names no earlier approved version to go back to.`);
      }
      checkStillConfigured(agent, target);
      await versions.serve(agent, target, await snapshots.decisions(tenant, target.release), signature);
      if (current) current.rolled_back = true;
      return target;
    });
    await announce(tenant, { action: 'rollback', ...decided, ...signature });
    return catalogue.get(tenant, decided.contractId);
  }

  async #edit(
    { tenant, id, if_revision }: { tenant: string; id: string; if_revision?: string },
    edit: (agent: AgentRecord, version: VersionRecord) => VersionRecord | Promise<VersionRecord>,
  ): Promise<{ agentId: string; contractId: string }> {
    const found = await this.#parts.catalogue.locate(tenant, id);
    return this.#parts.records.change(tenant, found.agent.agent_id, async (agent) => {
      const version = agent.versions.find((candidate) => candidate.id === found.version.id);
      if (!version) throw new FoyerError('not_found', `Tenant "${tenant}" has no contract "${id}".`);
      checkRevision(agent, version, if_revision);
      return { agentId: agent.agent_id, contractId: (await edit(agent, version)).id };
    });
  }
}

function checkStillConfigured(agent: AgentRecord, version: VersionRecord): void {
  if (!agent.agent_id.includes(':')) return;
  if (agent.configured && JSON.parse(agent.configured.entry).url === JSON.parse(version.source).url) return;
  throw new FoyerError('conflict', `The server of contract "${version.id}" is no longer in "mcp_servers".`);
}
