import { closest } from 'fastest-levenshtein';
import type { ContractApproval, ToolDecision } from '../../../../shared/admin/reviews.js';
import { type AgentContract, type ApprovedContract, defaultConfirmation } from '../../../../shared/contract.js';
import { FoyerError } from '../../../../shared/errors.js';
import { higherConfirmation, proposedSafeguards, SAFEGUARDS, type Safeguards, stricter } from './safeguards.js';

/** Everything that reviewers have decided about an agent. It passes from each approved version to the next. */
export interface Decisions {
  install: ApprovedContract['install'];
  display_name?: string;
  description?: string;
  intents?: string[];
  provider?: string;
  scope_descriptions?: Record<string, string>;
  /** The chosen tools. Absent: all that are not in `without`, new ones included. */
  only?: string[];
  without: string[];
  /** Pairs, because a remote server chooses the names and one could be `__proto__`. */
  tools: [name: string, ToolDecision][];
  /** The strictest that the agent has proposed for each tool in any approved version, even a tool that has gone. */
  floors: [name: string, Safeguards][];
  /** A tool is a `write` unless a decision gives its risk. */
  distrust?: boolean;
}

export const NO_DECISIONS: Decisions = { install: 'required', without: [], tools: [], floors: [] };

/** Adds an approval of `contract` to the decisions that came before it. */
export function decide(contract: AgentContract, earlier: Decisions, approval: ContractApproval): Decisions {
  const floors = new Map(earlier.floors);
  const tools = new Map(earlier.tools);
  for (const tool of contract.tools) {
    const before = floors.get(tool.name);
    const floor = stricter(proposedSafeguards(tool), before);
    const decision = tools.get(tool.name);
    if (before && decision) tools.set(tool.name, withoutOutdated(decision, before, floor));
    floors.set(tool.name, floor);
  }

  for (const [name, decision] of toolDecisions(approval)) {
    const { confirmation, ...kept } = tools.get(name) ?? {};
    // A waiver that was given for one risk does not stretch to another.
    const usual = decision.risk && decision.risk !== kept.risk ? defaultConfirmation(decision.risk) : 'none';
    const carried = confirmation && higherConfirmation(confirmation, usual);
    tools.set(name, { ...kept, ...defined({ confirmation: carried }), ...defined(decision) });
  }

  const { install, display_name, description, intents, provider, scope_descriptions } = approval;
  return {
    ...earlier,
    ...defined({ install, display_name, description, intents, provider, scope_descriptions }),
    ...choose(earlier, approval.tools),
    tools: [...tools],
    floors: [...floors],
  };
}

/** Throws when an approval names a tool that the contract lacks, since a typo must not pass for a decision. */
export function checkToolNames(contract: AgentContract, approval: ContractApproval): void {
  const known = contract.tools.map(({ name }) => name);
  const previews = toolDecisions(approval).flatMap(([, { preview_tool }]) => preview_tool ?? []);
  const problems = [...namedTools(approval.tools), ...previews]
    .filter((name) => !known.includes(name))
    .map((name) => ({
      path: 'tools',
      message: `"${contract.agent_id}" has no tool "${name}".${known.length > 0 ? ` Did you mean "${closest(name, known)}"?` : ''}`,
    }));
  if (problems.length > 0) {
    throw new FoyerError('invalid_request', problems.map(({ message }) => message).join(' '), { problems });
  }
}

/** When an agent says that a tool has become more dangerous, what was waived for the milder tool lapses. */
function withoutOutdated(decision: ToolDecision, before: Safeguards, now: Safeguards): ToolDecision {
  const strict = stricter({ ...now, ...defined(decision) }, now);
  const lapsed = SAFEGUARDS.filter(
    (key) => (before[key] !== now[key] || before.risk !== now.risk) && decision[key] !== strict[key],
  );
  const kept = { ...decision };
  for (const key of lapsed) delete kept[key];
  return kept;
}

function choose(earlier: Decisions, tools: ContractApproval['tools']): Pick<Decisions, 'only' | 'without'> {
  if (tools === '*') return { only: undefined, without: [] };
  if (Array.isArray(tools)) return { only: namedTools(tools), without: [] };
  const on = Object.entries(tools ?? {}).flatMap(([name, decision]) => (decision === false ? [] : name));
  const off = namedTools(tools).filter((name) => !on.includes(name));
  return {
    only: earlier.only && [...new Set([...earlier.only, ...on])],
    without: [...new Set([...earlier.without, ...off])].filter((name) => !on.includes(name)),
  };
}

function namedTools(tools: ContractApproval['tools']): string[] {
  if (tools === undefined || tools === '*') return [];
  return Array.isArray(tools) ? tools.map((tool) => (typeof tool === 'string' ? tool : tool.name)) : Object.keys(tools);
}

function toolDecisions({ tools }: ContractApproval): [string, ToolDecision][] {
  const decisions: [string, ToolDecision][] = [];
  if (Array.isArray(tools)) {
    for (const tool of tools) {
      if (typeof tool === 'string') continue;
      const { name, ...decision } = tool;
      decisions.push([name, decision]);
    }
  } else if (typeof tools === 'object') {
    for (const [name, decision] of Object.entries(tools)) {
      if (typeof decision === 'object') decisions.push([name, decision]);
    }
  }
  return decisions;
}

/** Without the keys that hold `undefined`, so that spreading it overrides nothing by accident. */
export function defined<Shape extends object>(object: Shape): Partial<Shape> {
  // Object.fromEntries forgets which keys it was given.
  return Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined)) as Partial<Shape>;
}
