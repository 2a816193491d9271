import type { ApprovalReason } from '../../../shared/admin/approvals.js';
import type { RuleVerdict } from '../../../shared/admin/rules.js';
import type { Preview } from '../../../shared/cards.js';
import type { JsonObject, JsonSchema } from '../../../shared/json.js';
import type { Action } from '../../../shared/messages.js';
import type { ResultView } from '../../../shared/results.js';
import type { Confidence } from '../../models/model.js';
import type { CallOutcome, InputRequest } from '../../tools/contracts/adapter.js';

// What steps leave in the journal. These shapes are stored, so a field may be added and never changed.

/** A call's outcome: capped, and with what the browser may see of it. */
export type SentOutcome = CallOutcome & {
  /** The result's long numbers, which it holds as strings. */
  numbers?: string[];
  /** When it was done, in ISO 8601. */
  at?: string;
  /** It is a page tool's. These are the tools that the page had afterwards. */
  page?: { tools: string[] };
  view?: ResultView;
  actions?: Action[];
  /** The tool itself refused, so other arguments may work. Journaled, since a replay must not open a form that its first run did not. */
  correctable?: boolean;
  /** The agent's own form that came before such a refusal. */
  answered?: AnsweredForm;
};

/** An agent's form of several fields, with what the customer put in it. */
export interface AnsweredForm {
  request: InputRequest;
  values: JsonObject;
}

export type Previewed =
  { status: 'done'; preview?: Preview } | Extract<SentOutcome, { status: 'refused' | 'unauthorized' }>;

/** One look at the rules of a call. */
export interface Judged {
  agent: string;
  tool: string;
  arguments: JsonObject;
  verdicts: RuleVerdict[];
  /** A lookup needs the customer to connect again. */
  unauthorized?: Extract<SentOutcome, { status: 'unauthorized' }>;
}

export interface FoundPassage {
  documentId: string;
  title: string;
  url?: string;
  text: string;
  score?: number;
  isResult?: boolean;
  confidence?: Confidence;
}

/** What the server keeps about a card and the browser never sees. */
export interface CardTerms {
  /** What a form's values, laid over the card's arguments, must fit. */
  schema?: JsonSchema;
  /** The approved contract that a connect card is for. */
  contractId?: string;
  /** A request stays open for the answer, so the card dies with this process. */
  held?: boolean;
  /** For a page card: how long a tab has to take it, and how long from then to answer. */
  page?: { takeMs: number; runMs: number };
  /** What staff are shown beside an approval card. */
  review?: { rules: ApprovalReason[]; arguments: JsonObject; action: string; setback?: string };
}
