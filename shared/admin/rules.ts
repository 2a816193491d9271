import type { Problem } from '../errors.js';
import type { JsonObject } from '../json.js';

/** What one rule said of one call. It is for staff: only `message` reaches the customer or a model. */
export interface RuleVerdict {
  rule: string;
  /** With the mode `observe`, what would have happened. */
  verdict: 'allow' | 'deny' | 'approve';
  mode: 'enforce' | 'observe';
  /** What its lookups gave. A long one is cut. */
  facts: JsonObject;
  message?: string;
  /** Why the rule could not be evaluated, which denies the call. */
  error?: string;
  /** That was an outage, so the call may pass later. */
  unavailable?: boolean;
}

export interface RulesStatus {
  /** The tools that change something and have no enforced rule. */
  unguarded: string[];
  /** What is wrong with its rules, given the tools as they are now. */
  problems: Problem[];
}

/** For a customer's export. A rule may have looked at someone else's order, and an error may quote a tool. */
export function withoutFacts<Verdict extends RuleVerdict>(verdict: Verdict): Verdict {
  return { ...verdict, facts: {}, error: undefined };
}

/** A call other than a read that was done or may have been, as it is kept for rules to count. */
export interface RememberedAction {
  tool: string;
  /** Its contract's `agent_id`, or its MCP server's name. Absent for a registered tool. */
  source?: string;
  arguments: JsonObject;
  /** ISO 8601. */
  at: string;
}
