import { z } from 'zod';
import type { CardPart, CardStatus } from '../cards.js';
import type { Handoff } from '../events.js';
import type { JsonObject } from '../json.js';
import type { Feedback, Message } from '../messages.js';
import type { Usage } from '../usage.js';
import type { Approval } from './approvals.js';
import type { ContractDiff } from './contracts.js';
import type { ManagedEntry } from './managed.js';
import type { RuleVerdict } from './rules.js';

export interface TurnStats {
  status: Message['status'];
  agents: string[];
  /** From the customer's message to the first text of the reply. Absent if there was none, or a card came first. */
  firstTextMs?: number;
  usage: Usage;
  modelCalls: number;
  toolCalls: number;
  toolFailures: number;
  unknownOutcomes: number;
}

/** What happens in a conversation. Each of these is stored by the same write as the change that it tells of. */
export interface ConversationEvents {
  /** A message from a customer or staff, or a finished reply. */
  message: { message: Message };
  turn_ended: { turnId: string } & TurnStats;
  card_answered: { cardId: string; kind: CardPart['kind']; tool: string; status: CardStatus; arguments?: JsonObject };
  /** A call has been put before staff, or its wait has ended. The last three fields are those of a decision. */
  approval: Pick<Approval, 'status' | 'turnId' | 'tool' | 'arguments' | 'rule' | 'expiresAt'> & {
    approvalId: string;
    title: string;
    operator?: string;
    note?: string;
    message?: string;
  };
  /** A call that is not a read: once as it is about to be sent, and once with its end. */
  side_effect: {
    turnId: string;
    step: string;
    agent: string;
    tool: string;
    /** The tool's contract or MCP server. Absent for a registered tool. */
    source?: string;
    arguments: JsonObject;
    outcome: 'started' | 'done' | 'refused' | 'unknown';
  };
  /** A rule has been applied to a call: before its card, and again before it is sent. */
  rule: { turnId: string; step: string; agent: string; tool: string; arguments: JsonObject } & RuleVerdict;
  /** `cancelled`: the customer stopped waiting. */
  handoff: Omit<Handoff, 'status'> & { status: Handoff['status'] | 'ended'; summary?: string; cancelled?: true };
  feedback: { messageId: string; feedback: Feedback | null };
}

export interface TenantEvents {
  contract_drift: { agentId: string; contractId: string; diff: ContractDiff };
  /** A review decision. It names the credentials that were supplied, and never holds them. */
  contract_reviewed: {
    action: 'submit' | 'approve' | 'reject' | 'revoke' | 'rollback' | 'drift' | 'withdraw';
    agentId: string;
    /** Absent when an entry of `mcp_servers` is withdrawn. */
    contractId?: string;
    by?: string;
    note?: string;
    details?: JsonObject;
  };
  /** Once a day for each level. */
  budget: { level: 'warning' | 'exceeded'; used: number; limit: number };
  guardrail: {
    direction: 'input' | 'output';
    rule: string;
    action: 'block' | 'redact' | 'warn';
    conversationId: string;
    agent?: string;
  };
}

export interface EventHeading<Type> {
  /** The same each time that this event is delivered. */
  id: string;
  type: Type;
  tenant: string;
  /** ISO 8601. */
  at: string;
}

export type FoyerEvents = {
  [Type in keyof ConversationEvents]: EventHeading<Type> & {
    conversationId: string;
    userId: string;
  } & ConversationEvents[Type];
} & { [Type in keyof TenantEvents]: EventHeading<Type> & TenantEvents[Type] };

export type FoyerEvent = FoyerEvents[keyof FoyerEvents];

export const EVENT_TYPES = [
  'message',
  'turn_ended',
  'card_answered',
  'approval',
  'side_effect',
  'rule',
  'handoff',
  'feedback',
  'contract_drift',
  'contract_reviewed',
  'budget',
  'guardrail',
] as const satisfies readonly (keyof FoyerEvents)[];

export const AUDITED = [
  'card_answered',
  'approval',
  'side_effect',
  'rule',
  'contract_reviewed',
  'managed',
] as const satisfies AuditEntry['type'][];

export type AuditEntry =
  FoyerEvents['card_answered' | 'approval' | 'side_effect' | 'rule' | 'contract_reviewed'] | ManagedEntry;

export const auditQuerySchema = z.strictObject({
  type: z.enum(AUDITED).optional(),
  userId: z.string().optional(),
  conversationId: z.string().optional(),
  /** The `id` of the last entry of the page before. */
  after: z.string().optional(),
  limit: z.int().min(1).max(500).default(100),
});

export type AuditQuery = z.input<typeof auditQuerySchema>;
