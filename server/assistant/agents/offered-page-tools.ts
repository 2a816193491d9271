import { CHECK, type Scope } from '../../conversations/journal/scope.js';
import type { ModelTool } from '../../models/model.js';
import { isPageTool } from '../../tools/page/page-tools.js';
import type { AgentModelRequest } from './agent-turn.js';
import type { Member } from './team.js';
import type { TurnFacts } from './turn-facts.js';

type Facts = Pick<TurnFacts, 'ledger' | 'input'>;

/** Keeps the page tools in a run's list of tools to those that the customer's page has now. */
export class OfferedPageTools {
  readonly #facts: Facts;
  readonly #member: Member;
  readonly #tools: ModelTool[];
  /** The last retry whose page this run has looked at. */
  #followedRetry = 0;

  /** It changes `tools` in place. */
  constructor(facts: Facts, member: Member, tools: ModelTool[]) {
    this.#facts = facts;
    this.#member = member;
    this.#tools = tools;
    this.follow();
  }

  get present(): string[] {
    const { ledger, input } = this.#facts;
    return ledger.pageTools ?? input.pageTools ?? [];
  }

  /** The others stay granted, so a skill's step is told why it cannot run. */
  follow(): void {
    const { present } = this;
    const { grantedTools, tools } = this.#member;
    for (const { name } of grantedTools.filter(({ tool }) => isPageTool(tool))) {
      const at = this.#tools.findIndex((tool) => tool.name === name);
      if (at >= 0 && !present.includes(name)) this.#tools.splice(at, 1);
      if (at < 0 && present.includes(name)) this.#tools.push(...tools.filter((tool) => tool.name === name));
    }
  }

  isBehind({ pageState }: Scope): boolean {
    return pageState.retries > this.#followedRetry;
  }

  /**
   * Try again may be pressed on another page. Earlier calls must replay among the tools of their time, so the page is
   * looked at before the first model call that is really made. That is a step, which later runs replay in its place.
   */
  async followRetries(scope: Scope, request: AgentModelRequest): Promise<AgentModelRequest> {
    const before = [...this.#tools];
    const { retries } = scope.pageState;
    for (let retry = this.#followedRetry + 1; retry <= retries; retry++) {
      const look = scope.at(`page-tools-${retry}`);
      if (!look.isRecorded && (scope.isRecorded || retry < retries)) continue;
      this.#facts.ledger.pageTools = await look.step(CHECK, async () => scope.pageState.page?.tools ?? []);
      this.#followedRetry = retry;
      this.follow();
    }
    return withToolsChanged(request, before, this.#tools);
  }
}

/** A request that was written when its agent had the tools `before`. One that chose among them gains none. */
function withToolsChanged(request: AgentModelRequest, before: ModelTool[], now: ModelTool[]): AgentModelRequest {
  const has = (tools: ModelTool[], { name }: ModelTool): boolean => tools.some((tool) => tool.name === name);
  const { tools, messages } = request;
  if (!tools) return request;
  const kept = tools.filter((tool) => has(now, tool) || !has(before, tool));
  const gained = before.every((tool) => has(tools, tool)) ? now.filter((tool) => !has(tools, tool)) : [];
  if (kept.length === tools.length && gained.length === 0) return request;
  return {
    ...request,
    tools: [...kept, ...gained],
    // A provider may have signed its reasoning together with the tools of that time.
    messages: messages?.map((message) => (message.role === 'assistant' ? { ...message, raw: undefined } : message)),
  };
}
