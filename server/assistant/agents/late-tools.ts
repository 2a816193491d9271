import type { ApprovedContract } from '../../../shared/contract.js';
import { CHECK, type Scope } from '../../conversations/journal/scope.js';
import { awaitsSignIn, isSignInTool } from '../../tools/contracts/review/sign-in-tool.js';
import type { GrantedTool } from '../gateway/call-request.js';
import { toolsOf, withNames } from './granted-tools.js';

/**
 * The tools of `mcp_servers` entries that list them only after a sign-in. A turn pins its contracts when it starts, so
 * one that signs in pins the approved list here, and the request that led to the sign-in goes on.
 */
export class LateTools {
  /** Stored with the turn, whose replays are given those contracts again. */
  readonly pins: string[];
  readonly #contracts: ApprovedContract[];
  readonly #serving: () => Promise<ApprovedContract[]>;

  constructor(pinned: ApprovedContract[], serving: () => Promise<ApprovedContract[]>) {
    this.pins = pinned.map(({ id }) => id);
    this.#contracts = [...pinned];
    this.#serving = serving;
  }

  /** What an agent that has the tools `held` gains from a call of `used` that was done. */
  async gainedBy(scope: Scope, used: GrantedTool, held: GrantedTool[]): Promise<GrantedTool[]> {
    if (!isSignInTool(used.tool) || !used.source.configured) return [];
    const id = await scope.step(CHECK, () => this.#pin(used.source.contract.agent_id));
    const listed = this.#contracts.find((contract) => contract.id === id);
    if (!listed || held.some(({ source }) => source.id === id)) return [];
    const others = held.map(({ name, tool, source }) => ({ tool: { ...tool, name }, source }));
    return withNames([...others, ...toolsOf(listed)]).slice(held.length);
  }

  async #pin(agentId: string): Promise<string | null> {
    const listed = (await this.#serving()).find(({ contract }) => contract.agent_id === agentId);
    if (!listed || awaitsSignIn(listed.contract)) return null;
    this.#contracts.push(listed);
    this.pins.push(listed.id);
    return listed.id;
  }
}
