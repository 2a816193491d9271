import type { ContractApproval } from '../../../../shared/admin/reviews.js';
import type { McpServerConfig, TenantConfig } from '../../../../shared/config/config.js';
import type { AgentContract, AgentContractAuth } from '../../../../shared/contract.js';
import { canonicalJson } from '../../../../shared/json.js';
import { type Decisions, decide, NO_DECISIONS } from '../review/decisions.js';
import { mergeDecisions } from '../review/merge.js';
import { type AgentRecord, type Source, servingVersion } from './agent-records.js';
import type { Lineage } from './lineage.js';
import type { Parts } from './parts.js';
import { revokeAgent } from './versions.js';

export const BY_CONFIG = { by: 'config' };

const AUTH_OF_MODE: Record<McpServerConfig['auth']['mode'], AgentContractAuth | undefined> = {
  none: { type: 'none' },
  passthrough: { type: 'user_jwt' },
  // The server's own metadata says how to sign in.
  oauth: undefined,
};

type Used = Pick<Parts, 'records' | 'snapshots' | 'versions' | 'announce'>;

/** Brings the registry in line with a tenant's `mcp_servers`, and gives the agents whose tools are yet to be listed. */
export async function applyConfig(
  parts: Used,
  tenant: string,
  config: TenantConfig,
  { inheritedServers }: Lineage,
): Promise<string[]> {
  const { records, announce } = parts;
  const entries = new Map<string, { owner: string; entry: McpServerConfig }>(
    Object.entries(config.agents).flatMap(([owner, { mcp_servers }]) =>
      mcp_servers.map((entry) => [`${owner}:${entry.name}`, { owner, entry }] as const),
    ),
  );
  for (const inherited of Object.keys(inheritedServers)) entries.delete(inherited);
  for (const { agent_id, configured } of await records.all(tenant)) {
    if (!configured || entries.has(agent_id)) continue;
    await records.change(tenant, agent_id, withdraw);
    await announce(tenant, { action: 'withdraw', agentId: agent_id, ...BY_CONFIG });
  }

  const unlisted: string[] = [];
  for (const [agent_id, { owner, entry }] of entries) {
    const { amended, waits } = await records.change(tenant, agent_id, async (agent) => ({
      amended: await applyEntry(parts, agent, owner, entry),
      waits: agent.configured?.first && !agent.serving,
    }));
    if (amended) await announce(tenant, { action: 'approve', agentId: agent_id, contractId: amended, ...BY_CONFIG });
    if (waits) unlisted.push(agent_id);
  }
  return unlisted;
}

export function entryOf({ configured }: AgentRecord): McpServerConfig | undefined {
  return configured && JSON.parse(configured.entry);
}

export function sourceOfEntry({ url, auth: { mode, ...settings } }: McpServerConfig): Source {
  const isAdjusted = Object.keys(settings).length > 0;
  return { protocol: 'mcp_remote', url, auth: isAdjusted ? { type: 'oauth2', ...settings } : AUTH_OF_MODE[mode] };
}

/** An entry's settings as decisions. Of the earlier ones, only the safeguards that the server itself proposed remain. */
export function configuredDecisions(contract: AgentContract, entry: McpServerConfig, earlier: Decisions): Decisions {
  const tools: ContractApproval['tools'] =
    entry.tools === '*'
      ? '*'
      : entry.tools.map((tool) => {
          if (typeof tool === 'string') return tool;
          const { requires_approval, ...settings } = tool;
          if (requires_approval === undefined || settings.confirmation) return settings;
          if (requires_approval && settings.risk === 'admin') return settings;
          return { ...settings, confirmation: requires_approval ? 'confirm' : 'none' };
        });
  const start = { ...NO_DECISIONS, floors: earlier.floors, distrust: !entry.trust_annotations };
  return decide(contract, start, { install: 'automatic', tools });
}

/** Gives the id of the approved version, if the entry changed its settings. */
async function applyEntry(
  { snapshots, versions }: Used,
  agent: AgentRecord,
  owner: string,
  entry: McpServerConfig,
): Promise<string | undefined> {
  const before = entryOf(agent);
  if (!agent.configured || before?.url !== entry.url || canonicalJson(before.auth) !== canonicalJson(entry.auth)) {
    withdraw(agent);
    agent.configured = { agent: owner, server: entry.name, entry: canonicalJson(entry), first: true };
    agent.check = { due: new Date(Date.now() + 5000), failures: 0 };
    return undefined;
  }
  agent.configured.entry = canonicalJson(entry);
  const settingsOf = ({ tools, trust_annotations }: McpServerConfig): string =>
    canonicalJson([tools, trust_annotations]);
  const version = servingVersion(agent);
  if (!version || settingsOf(before) === settingsOf(entry)) return undefined;
  const { contract } = await snapshots.read(agent.tenant, version.snapshot);
  const reviewed = await versions.earlierDecisions(agent);
  const base = configuredDecisions(contract, before, reviewed);
  const edited = configuredDecisions(contract, entry, reviewed);
  const names = contract.tools.map(({ name }) => name);
  const decisions = mergeDecisions({ base, edited, reviewed }, names);
  await versions.serve(agent, version, decisions, BY_CONFIG);
  return version.id;
}

function withdraw(agent: AgentRecord): void {
  revokeAgent(agent, { ...BY_CONFIG, note: 'No longer in mcp_servers.' });
  for (const version of agent.versions) if (version.status === 'pending') version.status = 'superseded';
  agent.configured = undefined;
  agent.decided = undefined;
}
