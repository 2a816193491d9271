import type { RulesStatus } from '../../../shared/admin/rules.js';
import type { Finding } from '../../../shared/contract.js';
import { Findings, toProblem } from '../check/findings.js';
import type { Draft } from '../draft.js';
import { brokenRules } from './broken-rules.js';
import { checkRules } from './check-rules.js';
import type { Source } from './coverage.js';
import { unguardedTools } from './unguarded.js';

interface Readers {
  live(tenant: string): Promise<Draft>;
  sourcesOf(tenant: string, draft: Draft): Promise<Source[]>;
}

/** How tenants' rules stand against their tools, which can change without the config. */
export class TenantRules {
  readonly #readers: Readers;

  constructor(readers: Readers) {
    this.#readers = readers;
  }

  async status(tenant: string): Promise<RulesStatus> {
    const live = await this.#readers.live(tenant);
    const sources = await this.#readers.sourcesOf(tenant, live);
    const findings = new Findings();
    checkRules(live.config, sources, findings);
    const problems = [...findings.errors, ...findings.warnings].map(toProblem);
    return { unguarded: unguardedTools(live.config, sources), problems };
  }

  async brokenBy(tenant: string, candidate: Source): Promise<Finding[]> {
    const live = await this.#readers.live(tenant);
    if (live.config.rules.length === 0) return [];
    return brokenRules(live.config, await this.#readers.sourcesOf(tenant, live), candidate);
  }
}
