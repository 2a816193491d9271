import type { AgentConfig, McpServerConfig } from '../../../shared/config/config.js';
import type { AgentContractTool, ApprovedContract } from '../../../shared/contract.js';
import type { ModelTool } from '../../models/model.js';
import { sourceName, toolsIn } from '../../tenants/rules/coverage.js';
import { isSignInTool } from '../../tools/contracts/review/sign-in-tool.js';
import { HAND_OFF_TOOL, isLocal } from '../../tools/local/local-tools.js';
import { isOpenPage, knownPages } from '../../tools/page/page-tools.js';
import { openSchemaOf } from '../gateway/bound-arguments.js';
import type { GrantedTool } from '../gateway/call-request.js';

/** A granted tool that has no name yet. */
export type Found = Omit<GrantedTool, 'name'>;

export function modelToolOf(granted: GrantedTool): ModelTool {
  const { name, tool } = granted;
  const { title, description, intents, risk, output_hints } = tool;
  const marks = {
    ...(!output_hints && { undrawn: true }),
    ...(isSignInTool(tool) && { revealsTools: true }),
    ...(tool.binding?.handler === HAND_OFF_TOOL && { handsOff: true }),
    ...(isOpenPage(tool) && { pages: knownPages(tool) }),
  };
  return { name, title, description, input_schema: openSchemaOf(granted), intents, risk, ...marks };
}

/** The tools that an agent's config names: in `tools`, in `mcp_servers`, or only in a skill. */
export function grantedTo(
  name: string,
  agent: AgentConfig,
  local: ApprovedContract,
  contracts: ApprovedContract[],
): Found[] {
  const submitted = contracts.filter(({ configured }) => !configured);
  const find = (reference: string): Found[] => {
    const own = toolsOf(local).filter(({ tool }) => tool.name === reference);
    if (own.length > 0) return own;
    return submitted.flatMap((source) =>
      toolsOf(source).filter(({ tool }) =>
        [tool.name, '*'].some((suffix) => reference === `${source.contract.agent_id}.${suffix}`),
      ),
    );
  };
  const offered = [
    ...agent.tools.flatMap(find),
    ...agent.mcp_servers.flatMap((server) => servedBy(name, server, contracts)),
  ];
  const inSkills = Object.values(agent.skills).flatMap(({ steps }) =>
    steps.flatMap((step) =>
      'tool' in step && step.tool && (step.source ?? 'builtin') === 'builtin' ? find(step.tool) : [],
    ),
  );
  const unique = new Map<AgentContractTool, Found>();
  for (const found of [...offered, ...inSkills.map((found) => ({ ...found, skillOnly: true }))]) {
    if (!unique.has(found.tool)) unique.set(found.tool, found);
  }
  return [...unique.values()];
}

/** In the order that the config lists them, which is the order that a sequential strategy follows. */
function servedBy(agent: string, server: McpServerConfig, contracts: ApprovedContract[]): Found[] {
  const found = contracts
    .filter(({ configured }) => configured?.agent === agent && configured.server === server.name)
    .flatMap(toolsOf);
  const listed =
    server.tools === '*' ? [] : server.tools.map((entry) => (typeof entry === 'string' ? entry : entry.name));
  return found.sort((a, b) => listed.indexOf(a.tool.name) - listed.indexOf(b.tool.name));
}

export function toolsOf(source: ApprovedContract): Found[] {
  return toolsIn([source]);
}

/** A tool keeps its own name unless the agent has two of that name. Then the remote ones take their contract's as a prefix. */
export function withNames(found: Found[]): GrantedTool[] {
  const uses = new Map<string, number>();
  for (const { tool } of found) uses.set(tool.name, (uses.get(tool.name) ?? 0) + 1);
  return found.map((granted) => {
    const isPlain = uses.get(granted.tool.name) === 1 || isLocal(granted.source);
    return {
      ...granted,
      name: isPlain ? granted.tool.name : `${sourceName(granted.source)}.${granted.tool.name}`,
    };
  });
}
