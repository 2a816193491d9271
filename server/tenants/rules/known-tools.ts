import type { TenantConfig } from '../../../shared/config/config.js';
import { awaitsSignIn } from '../../tools/contracts/review/sign-in-tool.js';
import { HAND_OFF_TOOL } from '../../tools/local/local-tools.js';
import { isPageTool } from '../../tools/page/page-tools.js';
import { quote, suggest } from '../check/findings.js';
import type { Draft } from '../draft.js';
import { argumentsOf } from './bindings.js';
import { covers, type Source, type SourcedTool, sourceName, toolsIn } from './coverage.js';
import { either, once } from './language/shapes.js';
import { listedTools, prefixOf } from './listed-tools.js';

/** What a config would have to call: the registered tools that it is granted, and the contracts that it would keep. */
export function sourcesUnder(
  { config, grants }: Pick<Draft, 'config' | 'grants'>,
  local: Source,
  contracts: Source[],
): Source[] {
  const isGranted = ({ name }: { name: string }): boolean =>
    !grants || grants.tools.includes(name) || Object.hasOwn(config.tools, name) || name === HAND_OFF_TOOL;
  const isKept = ({ configured }: Source): boolean =>
    !configured || (config.agents[configured.agent]?.mcp_servers ?? []).some(({ name }) => name === configured.server);
  const granted = {
    contract: { ...local.contract, tools: local.contract.tools.filter((tool) => isGranted(tool) || isPageTool(tool)) },
  };
  return [granted, ...contracts.filter(isKept)];
}

/** The tools that a config's rules can be checked against, and the sources whose tools cannot be known yet. */
export class KnownTools {
  readonly sources: Source[];
  readonly all: SourcedTool[];
  /** Contracts that the config names and that are not approved, and MCP servers that have not listed their tools. */
  readonly #awaited: string[];
  readonly #mayGainContracts: boolean;
  readonly #agents: TenantConfig['agents'];

  constructor({ agents }: Pick<TenantConfig, 'agents'>, sources: Source[]) {
    this.sources = sources.filter(({ contract }) => !awaitsSignIn(contract));
    this.#agents = agents;
    this.all = toolsIn(this.sources);
    const unknown = listedTools({ agents }).filter((reference) => this.named(reference).length === 0);
    const servers = Object.values(agents).flatMap(({ mcp_servers }) => mcp_servers.map(({ name }) => name));
    const listed = [...unknown.flatMap((reference) => prefixOf(reference) ?? []), ...servers];
    this.#awaited = [...new Set(listed)].filter((name) => !this.#hasSource(name));
    this.#mayGainContracts = Object.keys(agents).length === 0 && this.sources.length <= 1;
  }

  named(reference: string): SourcedTool[] {
    return this.all.filter((found) => covers(reference, found));
  }

  /** Every way to name a tool. */
  get spellings(): string[] {
    return this.all.flatMap(({ tool, source }) => [tool.name, `${sourceName(source)}.${tool.name}`]);
  }

  /** What an earlier call's arguments may be. A name that no tool takes is a slip only if it is close to one. */
  readonly anyArguments = once(() =>
    this.#awaited.length > 0 || this.#mayGainContracts ? {} : { ...either(this.all.map(argumentsOf)), isOpen: true },
  );

  /** Why a reference names no tool. It `mayCome` if a contract that is still to be approved could bring it. */
  absence(reference: string): { message: string; mayCome: boolean } {
    const prefix = prefixOf(reference);
    if (prefix && Object.hasOwn(this.#agents, prefix) && !this.#awaited.includes(prefix) && !this.#hasSource(prefix)) {
      const listed = this.#agents[prefix]?.tools ?? [];
      const fix = suggest(reference.slice(prefix.length + 1), listed);
      return {
        mayCome: false,
        message: `${quote(prefix)} is an agent, and a rule names tools as the agent lists them. ${fix}`,
      };
    }
    const names = this.all.map(({ tool, source }) => (prefix ? `${sourceName(source)}.${tool.name}` : tool.name));
    const wildcards = [...this.sources.map(sourceName), ...this.#awaited].map((name) => `${name}.*`);
    const later = prefix ? this.#awaited.map((name) => `${name}${reference.slice(prefix.length)}`) : [];
    const choices = reference.endsWith('.*') ? wildcards : [...names, ...later];
    const fix = suggest(reference, choices, prefix ? '' : "Or name a contract's tool as agent_id.tool.");
    const isSlip = fix.startsWith('Did') && !later.includes(reference);
    const mayCome = prefix
      ? this.#awaited.includes(prefix) || (!this.#hasSource(prefix) && !isSlip)
      : !isSlip && (this.#awaited.length > 0 || this.#mayGainContracts);
    if (!mayCome) return { mayCome, message: `there is no tool ${quote(reference)}. ${fix}`.trim() };
    const message = `no tool ${quote(reference)} is known yet, so this is checked against it when its contract is reviewed.`;
    return { mayCome, message };
  }

  #hasSource(name: string): boolean {
    return this.sources.some((source) => sourceName(source) === name);
  }
}
