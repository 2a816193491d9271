import { isDeepStrictEqual } from 'node:util';
import type { McpServerConfig, TenantConfig } from '../../../shared/config/config.js';
import type { AgentContract, AgentContractTool, ApprovedContract } from '../../../shared/contract.js';
import type { Outbound } from '../../platform/outbound/outbound.js';
import type { Draft } from '../../tenants/draft.js';
import { toolsIn } from '../../tenants/rules/coverage.js';
import { listedTools } from '../../tenants/rules/listed-tools.js';
import type { Registry } from '../../tools/contracts/registry/registry.js';
import type { LocalTools } from '../../tools/local/local-tools.js';
import type { DraftTools } from './trial-records.js';

export interface DraftToolServices {
  local: Pick<LocalTools, 'contractFor' | 'riskInCode'>;
  registry: Pick<Registry, 'approved' | 'foresee'>;
  outboundUnder(draft: Draft): Outbound;
}

export function toolKey({ agent_id }: AgentContract, { name }: AgentContractTool): string {
  return JSON.stringify([agent_id, name]);
}

/** Learns what a draft could call, and stores nothing. A new MCP server is asked for its tools with no credential. */
export async function readDraftTools(
  { local, registry, outboundUnder }: DraftToolServices,
  tenant: string,
  draft: Draft,
  live: TenantConfig,
): Promise<{ tools: DraftTools; notices: string[] }> {
  const approved = await registry.approved(tenant, draft.lineage);
  const tools: DraftTools = { foreseen: [], keptServers: [], doubtedReads: [] };
  const notices: string[] = [];

  for (const [agent, { mcp_servers }] of Object.entries(draft.config.agents)) {
    for (const entry of mcp_servers) {
      const agentId = `${agent}:${entry.name}`;
      const isServing = approved.some(({ contract }) => contract.agent_id === agentId);
      const isInherited = Object.hasOwn(draft.lineage.inheritedServers, agentId);
      if (isServing && (isInherited || isDeepStrictEqual(entry, entryIn(live, agent, entry.name)))) {
        tools.keptServers.push(agentId);
        continue;
      }
      const contract = await registry.foresee(tenant, agent, entry, outboundUnder(draft));
      const configured = { agent, server: entry.name };
      if (contract) tools.foreseen.push({ id: `draft/${agentId}`, contract, install: 'automatic', configured });
      else notices.push(`The MCP server "${entry.name}" did not list its tools, so agent "${agent}" lacks them here.`);
    }
  }

  tools.doubtedReads = [...doubtedInCode(local, draft.config, live), ...doubtedAtServers(tools.foreseen, approved)];
  return { tools, notices };
}

function entryIn({ agents }: TenantConfig, agent: string, server: string): McpServerConfig | undefined {
  return Object.hasOwn(agents, agent) ? agents[agent]?.mcp_servers.find(({ name }) => name === server) : undefined;
}

/** A slip in a draft's `risk` must not send a real refund. */
function doubtedInCode(local: DraftToolServices['local'], config: TenantConfig, live: TenantConfig): string[] {
  const named = [...Object.keys(live.tools), ...listedTools(live)];
  const inUse = toolsIn([local.contractFor(live)]).filter(({ tool }) => named.includes(tool.name));
  const isDoubted = (handler: string): boolean => {
    const risks = inUse.filter(({ tool }) => tool.binding?.handler === handler).map(({ tool }) => tool.risk);
    return risks.length > 0 ? !risks.includes('read') : (local.riskInCode(handler) ?? 'read') !== 'read';
  };
  return toolsIn([local.contractFor(config)])
    .filter(({ tool }) => tool.risk === 'read' && isDoubted(String(tool.binding?.handler)))
    .map(({ tool, source }) => toolKey(source.contract, tool));
}

function doubtedAtServers(foreseen: ApprovedContract[], approved: ApprovedContract[]): string[] {
  const actions = toolsIn(approved).filter(({ tool }) => tool.risk !== 'read');
  return toolsIn(foreseen)
    .filter(
      ({ tool, source }) =>
        tool.risk === 'read' &&
        actions.some(
          (known) =>
            known.tool.name === tool.name && isDeepStrictEqual(known.source.contract.locator, source.contract.locator),
        ),
    )
    .map(({ tool, source }) => toolKey(source.contract, tool));
}
