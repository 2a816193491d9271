/** Whose contracts serve a tenant beside its own. */
export interface Lineage {
  /** The nearest first. */
  templates: string[];
  /** The entries of `mcp_servers` that it inherits unchanged, by agent id, each with the template that wrote it. */
  inheritedServers: Record<string, string>;
}

export const NO_LINEAGE: Lineage = { templates: [], inheritedServers: {} };

type Serving = { tenant: string; agent_id: string; configured?: object };

/** Of the agents that serve along a lineage, those that serve this tenant: for each id, the nearest. Keeps their order. */
export function nearest<Agent extends Serving>(agents: Agent[], tenant: string, lineage: Lineage): Agent[] {
  const owners = [tenant, ...lineage.templates];
  const chosen = new Map<string, Agent>();
  for (const agent of agents) {
    if (agent.configured && agent.tenant !== (lineage.inheritedServers[agent.agent_id] ?? tenant)) continue;
    const rival = chosen.get(agent.agent_id);
    if (!rival || owners.indexOf(agent.tenant) < owners.indexOf(rival.tenant)) chosen.set(agent.agent_id, agent);
  }
  return [...chosen.values()];
}
