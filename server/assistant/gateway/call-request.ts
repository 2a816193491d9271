import type { Logger } from 'pino';
import type { RuleConfig } from '../../../shared/config/rules.js';
import type { AgentContractTool, ApprovedContract } from '../../../shared/contract.js';
import type { Json, JsonObject } from '../../../shared/json.js';
import type { Caller } from '../../../shared/user.js';
import { argumentsText } from '../../conversations/call-lines.js';
import type { CallNotes, TurnLedger } from '../../conversations/conversation.js';
import type { Outcome } from '../../models/model.js';
import { fingerprint } from '../../platform/text/fingerprint.js';
import { sourceName } from '../../tenants/rules/coverage.js';
import { isLocal } from '../../tools/local/local-tools.js';

/** One tool of one approved snapshot, under the name that one agent knows it by. */
export interface GrantedTool {
  name: string;
  tool: AgentContractTool;
  source: ApprovedContract;
  /** Granted for the agent's skills alone; the model cannot call it. */
  skillOnly?: boolean;
  /** The arguments that rules fill in. */
  bound?: string[];
}

/** Undefined for a registered tool. */
export function sourceOf({ source }: GrantedTool): string | undefined {
  return isLocal(source) ? undefined : sourceName(source);
}

/** Names an action by what it does, whichever agent asks for it. */
export function actionId({ source, tool }: GrantedTool, args: JsonObject): string {
  return fingerprint([source.contract.agent_id, tool.name, args]);
}

/** Arguments for a span. A preview has those of its call, so all of the turn's secrets are hidden. */
export function tracedArguments({ ledger }: CallSetting, args: JsonObject): () => string {
  return () =>
    argumentsText(
      args,
      ledger.calls.flatMap(({ secrets = [] }) => secrets),
    );
}

/** Who is calling, in which turn. */
export interface CallSetting {
  turnId: string;
  caller: Caller;
  conversationId: string;
  agent: string;
  grantedTools: GrantedTool[];
  /** The page tools that the customer's page has, as far as this turn has heard. */
  pageTools(): string[];
  timeoutMs: number;
  /** The rules that the turn began under, and those in force for this run of it. */
  rules: { pinned: RuleConfig[]; current: RuleConfig[] };
  /** The registered tools and every contract, where a rule's lookups are found. */
  sources: ApprovedContract[];

  /** What earlier turns left, and what this one adds. */
  notes: CallNotes;
  ledger: TurnLedger;
  log: Logger;
}

export interface CallRequest {
  tool: string;
  arguments: JsonObject;
  /** Ask the customer for missing or wrong arguments with a form card. */
  askUser?: boolean;
  /** Arguments that such a form does not offer for change, unless they are wrong. */
  fixed?: string[];
  /** The tenant's config has this call as a skill's step. */
  fromSkill?: boolean;
}

export interface CallResult {
  tool: string;
  /** What was really sent, with what the customer filled in. */
  arguments: JsonObject;
  /** The names of the arguments that the customer typed into a secret field. No model may be told their values. */
  secrets?: string[];
  outcome: Outcome;
  /** For `done`. */
  result?: Json;
  /** For any other outcome. */
  reason?: string;
  /** A rule refused it, and the customer has been shown why. */
  explained?: boolean;
}

/** A stage's way to end a call. It never leaves the gateway. */
export class CallEnded extends Error {
  readonly outcome: Exclude<Outcome, 'done'>;

  constructor(outcome: Exclude<Outcome, 'done'>, reason: string) {
    super(reason);
    this.outcome = outcome;
  }
}

/** A rule's refusal, which the customer has been shown. */
export class CallDenied extends CallEnded {
  constructor(message = "The site's rules do not allow it.") {
    super('refused', message);
  }
}
