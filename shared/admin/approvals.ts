import { z } from 'zod';
import type { ApprovalCardContent } from '../cards.js';
import type { JsonObject } from '../json.js';

export const approvalQuerySchema = z.strictObject({
  /** The `next` of the page before. */
  after: z.string().optional(),
  limit: z.int().min(1).max(200).default(50),
});

export const approvalDecisionSchema = z.strictObject({
  approve: z.boolean(),
  /** The member of staff who decides. */
  operator: z.string().trim().min(1).max(80).optional(),
  /** For colleagues and the audit log. Neither the customer nor the model sees it. */
  note: z.string().trim().max(2000).optional(),
  /** For the customer, who reads it on the card. */
  message: z.string().trim().max(1000).optional(),
});

export type ApprovalQuery = z.input<typeof approvalQuerySchema>;
export type ApprovalDecision = z.input<typeof approvalDecisionSchema>;

/** `cancelled`: Foyer closed it, as when its conversation was deleted or its visitor signed in. */
export type ApprovalStatus = 'pending' | 'approved' | 'declined' | 'withdrawn' | 'expired' | 'cancelled';

/** A rule that asks for approval, with the facts that it read. */
export interface ApprovalReason {
  rule: string;
  /** Its expression, which this call does not meet. */
  require?: string;
  message?: string;
  facts: JsonObject;
}

/** A call that a rule has put before staff. */
export interface Approval {
  id: string;
  status: ApprovalStatus;
  conversationId: string;
  /** The reply that holds its card. */
  turnId: string;
  userId: string;
  userName?: string;
  tool: string;
  arguments: JsonObject;
  /** The first of `rules`. */
  rule: string;
  rules: ApprovalReason[];
  /** What the customer sees. */
  card: Pick<ApprovalCardContent, 'title' | 'description' | 'rows' | 'mayHaveRun' | 'doneAt'>;
  /** ISO 8601. */
  createdAt: string;
  expiresAt: string;
  /** Staff have approved this call before, and this is why it could not be made then. */
  setback?: string;
  decision?: ApprovalDecision & { at: string };
  /** How an approved call ended, once its turn has paused or ended. `dismissed`: a later card went unanswered. */
  result?: {
    outcome: 'done' | 'refused' | 'invalid' | 'declined' | 'dismissed' | 'failed' | 'unknown';
    reason?: string;
  };
}

export interface ApprovalPage {
  approvals: Approval[];
  /** How many are waiting, on all pages. */
  total: number;
  next?: string;
}

export interface ApprovalsApi {
  /** Those that are waiting, the oldest first. */
  list(query?: ApprovalQuery): Promise<ApprovalPage>;
  /** In any status, for as long as its conversation is kept. */
  get(id: string): Promise<Approval>;
  /**
   * Resolves once the decision is stored. An approved call is then checked again and sent. Throws `conflict`, and says
   * why, if the approval is no longer waiting.
   */
  decide(id: string, decision: ApprovalDecision): Promise<Approval>;
}
