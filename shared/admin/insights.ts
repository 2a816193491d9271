import { z } from 'zod';
import type { Usage } from '../usage.js';
import { idSchema } from './tenants.js';

export const CONVERSATION_OUTCOMES = [
  'confirmed',
  'assumed',
  'handed_off',
  'unanswered',
  'abandoned',
  'open',
] as const satisfies ConversationOutcome[];

/**
 * How a conversation ended. `confirmed` and `assumed` are the two kinds of resolution. `open` has not ended yet.
 * One that holds only greetings has no outcome.
 */
export type ConversationOutcome = 'confirmed' | 'assumed' | 'handed_off' | 'unanswered' | 'abandoned' | 'open';

const days = z.int().min(1).max(366);
const day = z.iso.date('must be a date, as YYYY-MM-DD');
/** A customer who has been silent this long has left. Default 30. */
const quietMinutes = z.int().min(0).max(43_200).optional();

export const outcomeQuerySchema = z.strictObject({ days: days.default(30), quietMinutes });

/** The part of a query for conversations that opens a figure of `outcomes`. */
export const figureFields = {
  /** `resolved` is `confirmed` and `assumed`. `any` leaves out only the conversations that have no outcome. */
  outcome: z.enum([...CONVERSATION_OUTCOMES, 'resolved', 'any']).optional(),
  /** The agent that it counts for, or `-` for none. */
  agent: z.string().min(1).max(200).optional(),
  /** It adds to this figure. */
  having: z.enum(['actions', 'refusals', 'tokens', 'toolFailures', 'firstReply', 'up', 'down', 'rating']).optional(),
  /** The days that it may count on, in UTC. Both are included. */
  firstDay: day.optional(),
  lastDay: day.optional(),
  quietMinutes,
};

/** Stands for the agent of a conversation that no agent took. */
export const NO_AGENT = '-';

export const gapPeriodSchema = z.strictObject({ days: days.default(90) });

export const gapQuerySchema = gapPeriodSchema.extend({
  status: z.enum(['open', 'answered', 'dismissed']).default('open'),
  limit: z.int().min(1).max(500).default(25),
});

export const gapAnswerSchema = z.strictObject({
  /** The question that it answers. Customers see it as the name of a source. */
  title: z.string().trim().min(1, 'must not be empty').max(300),
  /** Markdown. */
  text: z.string().trim().min(1, 'must not be empty').max(10_000),
  /** The agent whose knowledge gets it. Default: the first of the gap's `readers`. */
  agent: idSchema.optional(),
});

export type OutcomeQuery = z.input<typeof outcomeQuerySchema>;
export type GapQuery = z.input<typeof gapQuerySchema>;
export type NewGapAnswer = z.input<typeof gapAnswerSchema>;

/** Each conversation is under exactly one of the six outcomes. The other figures are sums over those conversations. */
export interface OutcomeFigures extends Record<ConversationOutcome, number> {
  conversations: number;
  /** `confirmed` and `assumed`. */
  resolved: number;
  /** Calls other than reads that were done. */
  actions: number;
  /** Calls that a rule denied. */
  refusals: number;
  usage: Usage;
  /** All the tokens, divided by `resolved`. Absent when that is 0. */
  tokensPerResolution?: number;
  toolCalls: number;
  toolFailures: number;
  feedback: { up: number; down: number };
  /** The wait for the first text of a conversation's first reply. */
  firstReplyMs?: { median: number; p95: number };
}

export interface OutcomeReport {
  /** Every day of the period, the oldest first. A conversation counts on the UTC day of its last question. */
  days: (OutcomeFigures & { date: string })[];
  /** The busiest first. A conversation counts for the last agent that took part, or for `-`. */
  agents: (OutcomeFigures & { agent: string })[];
  total: OutcomeFigures;
  /** Conversations whose latest changes are not counted yet, as just after an upgrade. Ask again soon. */
  pending: number;
}

export type GapReason = 'no_answer' | 'rated_down' | 'handed_off';
export type GapStatus = 'open' | 'answered' | 'dismissed';

/** Times in these shapes are ISO 8601. */
export interface GapQuestion {
  conversationId: string;
  text: string;
  at: string;
  reasons: GapReason[];
  agent?: string;
  /** What the customer wrote with a bad rating. */
  comment?: string;
  staffReplies: { author?: string; text: string }[];
}

/** Questions that mean the same. */
export interface Gap {
  id: string;
  /** Its most typical question. */
  title: string;
  /** An answered gap opens again when another such question finds no answer. A dismissed one stays dismissed. */
  status: GapStatus;
  /** Its questions in the period. An open gap counts only those since its answer. */
  count: number;
  /** A question may have several. */
  reasons: Record<GapReason, number>;
  lastAt: string;
  /** Up to three other wordings. */
  examples: string[];
  /** How many of its questions staff replied to. */
  staffReplied: number;
}

export interface GapPage {
  /** The most asked first. */
  gaps: Gap[];
  /** How many gaps have this status, whatever the limit. */
  total: number;
  /** Conversations and questions that are still being read. Ask again soon. */
  pending: number;
}

export interface GapAnswer {
  title: string;
  text: string;
  agent: string;
  namespace: string;
  documentId: string;
  at: string;
}

export interface GapDetail extends Gap {
  /** The latest 50. `findsAnswer`: the agent's search for this question now gives the gap's answer. */
  questions: (GapQuestion & { findsAnswer?: boolean })[];
  /** The latest five different replies that staff wrote to any of its questions. */
  staffReplies: { conversationId: string; author?: string; text: string }[];
  /** The agents that read knowledge, those that were asked these questions first. */
  readers: { agent: string; namespace: string }[];
  /** As it was written here. Absent once its document has been deleted. */
  answer?: GapAnswer;
}

export interface GapsApi {
  /** Default: the open gaps of the last 90 days. */
  list(query?: GapQuery): Promise<GapPage>;
  get(id: string, period?: { days?: number }): Promise<GapDetail>;
  /** Adds the answer to an agent's knowledge, in place of any earlier answer to this gap. */
  answer(id: string, answer: NewGapAnswer): Promise<GapDetail>;
  dismiss(id: string): Promise<void>;
  /** Undoes `dismiss`. */
  restore(id: string): Promise<void>;
}
