import type { ApprovalReason } from '../../../shared/admin/approvals.js';
import type { ConfirmCardContent, FormField, Preview } from '../../../shared/cards.js';
import type { JsonObject } from '../../../shared/json.js';
import type { Claim } from '../../conversations/actions.js';
import type { Scope } from '../../conversations/journal/scope.js';
import type { AnsweredForm, SentOutcome } from '../../conversations/journal/step-values.js';
import type { ToolCall } from '../../tools/contracts/adapter.js';
import type { CallReport } from './call-report.js';
import type { CallRequest, CallSetting, GrantedTool } from './call-request.js';

/** Permission to send a call as one remote account. */
export interface Confirmation {
  account: string;
  /** The card that the customer accepted, if the call needed one, and the preview that filled it. */
  card?: ConfirmCardContent;
  preview?: Preview;
  /** The rules under which staff have approved that card. */
  staffApproved?: ApprovalReason[];
}

/** One call on its way through the gateway. Each stage fills in its part, and a later attempt finds it filled. */
export interface Call {
  readonly setting: CallSetting;
  readonly granted: GrantedTool;
  readonly request: CallRequest;
  readonly report: CallReport;
  /** The position that all attempts with these arguments share, and that of the present attempt. */
  readonly scope: Scope;
  attempt: Scope;
  arguments: JsonObject;
  hasArguments?: boolean;
  /** The form that the arguments came from, filled in, and the tool's reason if it refused them. */
  form?: { fields: FormField[]; refusal?: string };
  isInstalled?: boolean;
  /** The remote account that the call is made as, and the scopes that it needs. */
  account: string;
  scopes: string[];
  /** How often the agent has turned the credential away. */
  rejections: number;
  confirmation?: Confirmation;
  /** The rules that want a member of staff to agree, as of the last time that they ran. */
  needsApproval: ApprovalReason[];
  /** The attempt whose rules have passed in this run, with no wait since. */
  clearedAt?: Scope;
  /** Held from the last look at the rules until the call is sent. */
  claim?: Claim;
  /** Why the attempt that staff last approved could not be made. */
  setback?: string;
  resume?: ToolCall['resume'];
  /** The agent's own form that the customer last answered, and one that they put right before this call began. */
  answered?: AnsweredForm;
  corrected?: AnsweredForm;
}

/** A stage's way to end an attempt before it is sent, as the tool's own answer would have. */
export class AttemptEnded extends Error {
  readonly outcome: SentOutcome;

  constructor(outcome: SentOutcome) {
    super(outcome.status);
    this.outcome = outcome;
  }
}
