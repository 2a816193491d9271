import type { TenantConfig } from '../../../shared/config/config.js';

/** What agents name under `tools` and in their skills: registered tools, and contracts' as `shop.refund` or `shop.*`. */
export function listedTools({ agents }: Pick<TenantConfig, 'agents'>): string[] {
  return Object.values(agents).flatMap(({ tools, skills }) => [
    ...tools,
    ...Object.values(skills)
      .flatMap(({ steps }) => steps)
      .flatMap((step) => ('tool' in step && (step.source ?? 'builtin') === 'builtin' && step.tool) || []),
  ]);
}

export function prefixOf(reference: string): string | undefined {
  return /^([^.]+)\./.exec(reference)?.[1];
}

/** The contracts that serve only the agents that list them. An agent of their own would answer without those agents' prompts. */
export function withoutOwnAgent(config: Pick<TenantConfig, 'agents' | 'supervisor'>): string[] {
  const listed = new Set(listedTools(config).flatMap((reference) => prefixOf(reference) ?? []));
  return [...listed].filter((id) => !config.supervisor.contract_agents.includes(id));
}
