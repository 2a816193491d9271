import { type AgentConfig, type TenantConfig, tenantConfigSchema } from '../../../shared/config/config.js';
import type { ApprovedContract } from '../../../shared/contract.js';
import { humanise } from '../../../shared/words.js';
import type { ModelTool } from '../../models/model.js';
import { HAND_OFF_TOOL, isLocal } from '../../tools/local/local-tools.js';
import { withBound } from '../gateway/bound-arguments.js';
import type { GrantedTool } from '../gateway/call-request.js';
import { type Found, grantedTo, modelToolOf, toolsOf, withNames } from './granted-tools.js';
import { agentSystemPrompt } from './prompts.js';

export const SKILL_PREFIX = 'skill_';

/** An agent that the supervisor can pick, with the tools that it has been granted. */
export interface Member {
  name: string;
  title: string;
  /** With the tenant's `defaults` merged in. */
  config: AgentConfig;
  system: string;
  grantedTools: GrantedTool[];
  tools: ModelTool[];
  /** Its skills, as they are offered to a model beside its tools. */
  skills: ModelTool[];
  /** The agents whose tools' results its model may read. It is one of them. */
  seesResultsOf: Set<string>;
  /** One of those agents has a tool with `inject_to_rag`. */
  recallsResults: boolean;
}

export type Team = Map<string, Member>;

/** A tenant's configured agents, then one agent for each approved contract that is not among `toolsOnly`. */
export function assembleTeam(
  config: TenantConfig,
  local: ApprovedContract,
  contracts: ApprovedContract[],
  toolsOnly: string[],
): Team {
  const team: Team = new Map();
  const handOff = toolsOf(local).filter(({ tool }) => config.handoff.enabled && tool.name === HAND_OFF_TOOL);
  const join = (name: string, agent: AgentConfig, found: Found[]): void => {
    const own = found.filter(({ tool }) => tool.binding?.handler !== HAND_OFF_TOOL);
    const granted = withNames([...own, ...handOff]).map((tool) => withBound(tool, config.rules));
    team.set(name, memberOf(name, agent, granted, config));
  };
  for (const [name, agent] of Object.entries(config.agents))
    join(name, agent, grantedTo(name, agent, local, contracts));
  for (const source of contracts.filter(
    ({ configured, contract }) => !configured && !toolsOnly.includes(contract.agent_id),
  )) {
    const { agent_id, display_name, description, intents } = source.contract;
    const agent = agentOf({ title: display_name, description: description || display_name, intents });
    join(team.has(agent_id) ? `${agent_id}-contract` : agent_id, agent, toolsOf(source));
  }
  // Where there is routing, "I want a person" needs somewhere to go. A lone agent has the tool itself.
  const { title, description, intents } = handOff[0]?.tool ?? {};
  if (description && team.size !== 1 && !team.has('handoff'))
    join('handoff', agentOf({ title, description, intents }), []);
  for (const member of team.values()) shareResults(member, [...team.values()]);
  return team;
}

/**
 * A model can put whatever it has read into a call, so one that can call a remote agent reads no other agent's results.
 * Nor does any read those of an agent with output rules of its own, which it would not be held to.
 */
function shareResults(reader: Member, members: Member[]): void {
  const callsOut = reader.grantedTools.some(({ source }) => !isLocal(source));
  const seen = members.filter(
    (other) => other === reader || (!callsOut && other.config.guardrails.output.length === 0),
  );
  reader.seesResultsOf = new Set(seen.map(({ name }) => name));
  reader.recallsResults = seen.some(({ grantedTools }) => grantedTools.some(({ tool }) => tool.inject_to_rag));
}

/** An agent that no config describes, with every default. */
function agentOf(agent: { title?: string; description: string; intents?: string[] }): AgentConfig {
  return tenantConfigSchema.shape.agents.unwrap().valueType.parse(agent);
}

function memberOf(
  name: string,
  agent: AgentConfig,
  grantedTools: GrantedTool[],
  { defaults, supervisor }: TenantConfig,
): Member {
  const tools = grantedTools.filter(({ skillOnly }) => !skillOnly).map(modelToolOf);
  const skills = Object.entries(agent.skills).map(([skill, { description, intents, steps }]): ModelTool => {
    const isRead = (step: (typeof steps)[number]): boolean =>
      'tool' in step && grantedTools.some(({ tool }) => tool.name === step.tool && tool.risk === 'read');
    const isDrawn = (step: (typeof steps)[number]): boolean =>
      'tool' in step && grantedTools.some(({ tool }) => tool.name === step.tool && tool.output_hints);
    const heading = {
      name: SKILL_PREFIX + skill,
      title: humanise(skill),
      description: description || humanise(skill),
      intents,
    };
    return {
      ...heading,
      input_schema: { type: 'object', properties: {} },
      risk: steps.every(isRead) ? 'read' : 'write',
      ...(!steps.some(isDrawn) && { undrawn: true }),
    };
  });
  const { embedding_model: _, ...rag } = defaults.rag;
  return {
    name,
    title: agent.title ?? humanise(name),
    grantedTools,
    tools,
    skills,
    seesResultsOf: new Set([name]),
    recallsResults: false,
    config: { ...agent, llm: { ...defaults.llm, ...agent.llm }, rag: { ...rag, ...agent.rag } },
    system: agentSystemPrompt(supervisor.assistant_name, agent.description, agent.prompt),
  };
}
