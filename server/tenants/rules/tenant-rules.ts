import { isDeepStrictEqual } from 'node:util';
import type { RulesStatus } from '../../../shared/admin/rules.js';
import type { McpServerConfig } from '../../../shared/config/config.js';
import type { AgentContract, Finding } from '../../../shared/contract.js';
import { Findings, toProblem } from '../check/findings.js';
import type { Draft } from '../draft.js';
import { brokenRules } from './broken-rules.js';
import { checkRules } from './check-rules.js';
import type { Source } from './coverage.js';
import { unguardedTools } from './unguarded.js';

/** Where a tenant's tools are learned. */
export interface ToolReaders {
  /** The registered tools and the contracts that it would have with this draft. */
  sourcesOf(tenant: string, draft: Draft): Promise<Source[]>;
  /** Asks a server that is new in the draft for its tools. */
  foresee(tenant: string, draft: Draft, agent: string, entry: McpServerConfig): Promise<AgentContract | undefined>;
}

interface Readers extends ToolReaders {
  live(tenant: string): Promise<Draft>;
}

/** How tenants' rules stand against their tools, which can change without the config. */
export class TenantRules {
  readonly #readers: Readers;

  constructor(readers: Readers) {
    this.#readers = readers;
  }

  /** `asksServers`: new MCP servers may be asked for their tools, which a check of half-typed text must not do. */
  async check(tenant: string, draft: Draft, earlier: Draft | undefined, asksServers: boolean): Promise<Findings> {
    const findings = new Findings();
    if (draft.config.rules.length === 0) return findings;
    const isUnchanged = ({ configured }: Source): boolean =>
      !configured || isDeepStrictEqual(entryIn(draft, configured), entryIn(earlier, configured));
    const serving = (await this.#readers.sourcesOf(tenant, draft)).filter(isUnchanged);
    const foreseen = asksServers ? await this.#newServers(tenant, draft, earlier) : [];
    checkRules(draft.config, [...serving, ...foreseen], findings);
    return findings;
  }

  async status(tenant: string): Promise<RulesStatus> {
    const live = await this.#readers.live(tenant);
    const sources = await this.#readers.sourcesOf(tenant, live);
    const findings = new Findings();
    checkRules(live.config, sources, findings);
    const problems = [...findings.errors, ...findings.warnings].map(toProblem);
    return { unguarded: unguardedTools(live.config, sources), problems };
  }

  async sources(tenant: string): Promise<Source[]> {
    return this.#readers.sourcesOf(tenant, await this.#readers.live(tenant));
  }

  async brokenBy(tenant: string, candidate: Source): Promise<Finding[]> {
    const live = await this.#readers.live(tenant);
    if (live.config.rules.length === 0) return [];
    return brokenRules(live.config, await this.#readers.sourcesOf(tenant, live), candidate);
  }

  async #newServers(tenant: string, draft: Draft, earlier: Draft | undefined): Promise<Source[]> {
    const asked = Object.entries(draft.config.agents).flatMap(([agent, { mcp_servers }]) =>
      mcp_servers.map(async (entry) => {
        const configured = { agent, server: entry.name };
        const isNew = entryIn(earlier, configured)?.url !== entry.url;
        const contract = isNew && (await this.#readers.foresee(tenant, draft, agent, entry));
        return contract ? [{ contract, configured }] : [];
      }),
    );
    return (await Promise.all(asked)).flat();
  }
}

function entryIn(
  draft: Draft | undefined,
  { agent, server }: NonNullable<Source['configured']>,
): McpServerConfig | undefined {
  return draft?.config.agents[agent]?.mcp_servers?.find(({ name }) => name === server);
}
