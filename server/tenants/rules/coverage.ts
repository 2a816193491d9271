import type { RuleConfig } from '../../../shared/config/rules.js';
import type { AgentContractTool, ApprovedContract } from '../../../shared/contract.js';

/** A contract, as far as rules care. */
export type Source = Pick<ApprovedContract, 'contract' | 'configured'>;

export interface SourcedTool<Of extends Source = Source> {
  tool: AgentContractTool;
  source: Of;
}

/** What stands before the dot in `shop.refund`: a contract's `agent_id`, or the name of an entry of `mcp_servers`. */
export function sourceName({ contract, configured }: Source): string {
  return configured?.server ?? contract.agent_id;
}

export function toolsIn<Of extends Source>(sources: Of[]): SourcedTool<Of>[] {
  return sources.flatMap((source) =>
    source.contract.tools.filter(({ binding }) => !binding?.preview_only).map((tool) => ({ tool, source })),
  );
}

/** A bare name means every tool of that name, so a second contract cannot slip one past a rule. */
export function isNamed(reference: string, { tool, source }: SourcedTool): boolean {
  return reference === tool.name || reference === `${sourceName(source)}.${tool.name}`;
}

export function covers(reference: string, found: SourcedTool): boolean {
  return reference === '*' || reference === `${sourceName(found.source)}.*` || isNamed(reference, found);
}

export function rulesFor(rules: RuleConfig[], found: SourcedTool): RuleConfig[] {
  return rules.filter(({ tools }) => tools.some((reference) => covers(reference, found)));
}

/** The tools that a fact of a rule on `guarded` may mean. Of several with one name, that of the same contract wins. */
export function lookupTools<Of extends Source>(reference: string, guarded: Source, sources: Of[]): SourcedTool<Of>[] {
  const named = sources.flatMap((source) =>
    source.contract.tools
      .filter(({ name, binding }) => reference.endsWith(name) && !binding?.preview_only)
      .map((tool) => ({ tool, source }))
      .filter((found) => isNamed(reference, found)),
  );
  const own = named.filter(({ source }) => source.contract.agent_id === guarded.contract.agent_id);
  if (own.length > 0) return own.slice(0, 1);
  // Several agents may each list the same server.
  const places = named.map((found) => [JSON.stringify(found.source.contract.locator), found] as const);
  return [...new Map(places).values()];
}
