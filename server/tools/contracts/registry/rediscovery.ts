import { FoyerError, messageOf } from '../../../../shared/errors.js';
import { ANONYMOUS_PREFIX } from '../../../../shared/user.js';
import type { AgentTokens } from '../../../platform/identity/agent-tokens.js';
import type { Credential, Discovery } from '../adapter.js';
import { originOf } from '../review/findings.js';
import { awaitsSignIn, listedToCustomer } from '../review/sign-in-tool.js';
import { type AgentRecord, type Source, servingVersion, sourceOf, type VersionRecord } from './agent-records.js';
import { BY_CONFIG, configuredDecisions, entryOf, sourceOfEntry } from './configured.js';
import type { Parts } from './parts.js';
import { mark, supersedePending } from './versions.js';

const FIRST_RETRY_MS = 2000;
const LAST_RETRY_MS = 60_000;
const LISTER = { id: `${ANONYMOUS_PREFIX}discovery`, signedIn: false, attributes: {} };

type Effect = 'none' | 'approved' | 'drift';

export interface Look {
  /** In place of the stored one, for this look only. */
  credential?: Credential;
  /** A reviewer asked, so a configured server's version that was turned down is offered again. */
  requested?: boolean;
  /** The credential is a customer's, so what it shows may be meant for them alone. */
  byCustomer?: boolean;
}

/** Asks an agent again what it offers. A change becomes a pending version, while the approved one keeps serving. */
export class Rediscovery {
  readonly #parts: Parts;
  readonly #refreshMs: number;
  readonly #agentTokens?: Pick<AgentTokens, 'mint'>;

  constructor(parts: Parts, refreshMs: number, agentTokens?: Pick<AgentTokens, 'mint'>) {
    this.#parts = parts;
    this.#refreshMs = refreshMs;
    this.#agentTokens = agentTokens;
  }

  /** Gives the id of the version that the agent describes now, or nothing if it told no more than before. */
  async look(agent: AgentRecord, look: Look = {}): Promise<string | undefined> {
    try {
      const id = await this.#look(agent, look);
      await this.#schedule(agent);
      return id;
    } catch (error) {
      if (!(error instanceof FoyerError && error.code === 'closed')) await this.#schedule(agent, messageOf(error));
      throw error;
    }
  }

  /** What the agent says of itself now. Nothing is stored. */
  async discover(agent: AgentRecord, credential?: Credential): Promise<Discovery & { source: Source }> {
    const { tenant, agent_id } = agent;
    const source = currentSource(agent);
    if (!source?.url) {
      throw new FoyerError('invalid_request', `"${agent_id}" has no URL to look at. Submit its document again.`);
    }
    const discovery = await this.#parts.adapters.discover(tenant, source.protocol, {
      agentId: agent_id,
      url: source.url,
      baseUrl: source.base_url,
      auth: source.auth,
      credential: credential ?? (await this.#storedCredential(agent, source.url, source)),
    });
    return { ...discovery, source };
  }

  async #look(agent: AgentRecord, look: Look): Promise<string | undefined> {
    const { versions, announce, events, catalogue } = this.#parts;
    const { credential, requested, byCustomer } = look;
    const { tenant, agent_id } = agent;
    const { source, ...described } = await this.discover(agent, credential);
    const discovery = byCustomer ? listedToCustomer(described) : described;
    if (awaitsSignIn(discovery.contract) && (await this.#hasListed(agent))) {
      if (!requested && !credential) return undefined;
      throw new FoyerError(
        'invalid_request',
        `"${agent_id}" lists its tools only after sign-in. Give a valid "credential".`,
      );
    }

    const found = await versions.admit(
      { tenant, discovery, source, cause: agent.configured?.first ? 'config' : 'drift' },
      async (now, version, isNew) => ({
        id: version.id,
        effect: await this.#settle(now, version, discovery, { ...look, isNew }),
      }),
      // While the agent was answering, it may have been erased, withdrawn, moved, or listed to another customer.
      (now) =>
        JSON.stringify(currentSource(now)) === JSON.stringify(source) &&
        (!byCustomer || now.configured?.first === agent.configured?.first),
    );
    if (!found) return undefined;
    const { id, effect } = found;
    const about = { agentId: agent_id, contractId: id };
    if (effect === 'approved') await announce(tenant, { action: 'approve', ...about, ...BY_CONFIG });
    if (effect === 'drift') {
      const diff = await catalogue.diff(tenant, id);
      await announce(tenant, { action: 'drift', ...about, details: { changes: diff.changes.length } });
      await events.raise(tenant, 'contract_drift', { ...about, diff });
    }
    return id;
  }

  async #settle(
    agent: AgentRecord,
    version: VersionRecord,
    { contract }: Discovery,
    { isNew, requested, byCustomer }: Look & { isNew: boolean },
  ): Promise<Effect> {
    const { versions, log } = this.#parts;
    supersedePending(agent, version, 'drift');
    const entry = entryOf(agent);
    if (entry && agent.configured?.first && version.status !== 'approved') {
      const decisions = configuredDecisions(contract, entry, await versions.earlierDecisions(agent));
      agent.configured.first = awaitsSignIn(contract);
      version.shared = !byCustomer;
      await versions.serve(agent, version, decisions, BY_CONFIG);
      const missing = decisions.only?.filter((name) => !contract.tools.some((tool) => tool.name === name)) ?? [];
      if (missing.length > 0 && !agent.configured.first) {
        log.warn(
          { tenant: agent.tenant, agent_id: agent.agent_id, missing },
          'mcp_servers names tools that the server lacks',
        );
      }
      return 'approved';
    }
    const isBack = version.status === 'superseded' && !version.rolled_back;
    const isRetried = requested && entry && (version.status === 'rejected' || version.status === 'revoked');
    if (!isNew && !isBack && !isRetried) return 'none';
    version.cause = 'drift';
    mark(version, 'pending', {});
    return 'drift';
  }

  async #hasListed(agent: AgentRecord): Promise<boolean> {
    if (!agent.serving) return false;
    return !awaitsSignIn((await this.#parts.snapshots.approved([agent.tenant], agent.serving)).contract);
  }

  async #storedCredential(agent: AgentRecord, url: string, source: Source): Promise<Credential | undefined> {
    const { secrets, snapshots } = this.#parts;
    const given = secrets.forDiscovery(agent, url);
    if (given) return given;
    if (agent.configured && source.auth?.type === 'user_jwt' && this.#agentTokens) {
      const token = await this.#agentTokens.mint({ tenant: agent.tenant, user: LISTER }, agent.agent_id);
      return { headers: { authorization: `Bearer ${token}` } };
    }
    if (!agent.serving || source.protocol !== 'mcp_remote') return undefined;
    const { contract } = await snapshots.approved([agent.tenant], agent.serving);
    const usesKey = contract.auth.type === 'api_key' && contract.auth.owner === 'tenant';
    return usesKey && originOf(contract) === new URL(url).origin ? secrets.forCalls(agent, contract) : undefined;
  }

  async #schedule({ tenant, agent_id }: AgentRecord, error?: string): Promise<void> {
    await this.#parts.records.change(tenant, agent_id, (agent) => {
      if (!agent.check) return;
      const failures = error === undefined ? 0 : agent.check.failures + 1;
      const retryMs = Math.min(FIRST_RETRY_MS * 2 ** (failures - 1), LAST_RETRY_MS, this.#refreshMs || Infinity);
      const waitMs = agent.serving ? this.#refreshMs : retryMs;
      const at = new Date();
      const due = new Date(at.getTime() + waitMs);
      agent.check = waitMs > 0 ? { due, at, failures, error: error?.slice(0, 500) } : undefined;
    });
  }
}

export function currentSource(agent: AgentRecord): Source | undefined {
  const entry = entryOf(agent);
  if (entry) return sourceOfEntry(entry);
  const version = agent.agent_id.includes(':') ? undefined : (servingVersion(agent) ?? agent.versions.at(-1));
  return version && sourceOf(version);
}
