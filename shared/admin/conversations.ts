import { z } from 'zod';
import type { CardPart } from '../cards.js';
import type { Handoff } from '../events.js';
import type { Json, JsonObject } from '../json.js';
import { MAX_FILES_PER_MESSAGE } from '../limits.js';
import type { Message } from '../messages.js';
import type { PageContext } from '../requests.js';
import type { Usage } from '../usage.js';
import type { User } from '../user.js';
import type { Page } from './access.js';
import type { TurnStats } from './events.js';
import { type ConversationOutcome, figureFields } from './insights.js';
import type { Prompt } from './prompts.js';
import type { RuleVerdict } from './rules.js';

const time = z.union([z.iso.datetime({ offset: true }), z.iso.date()], 'must be an ISO 8601 date or time');
const page = {
  /** The `next` of the page before. */
  after: z.string().optional(),
  limit: z.int().min(1).max(200).default(50),
};
export const personName = z.string().trim().min(1).max(80);
export const resendId = z.string().regex(/^[\w-]{1,64}$/, 'must be 1 to 64 letters, digits, "_" or "-"');
const seenSeq = z.int().min(0).optional();

export const conversationFilterSchema = z.strictObject({
  /** Words, or parts of words, from its messages, forms, cards and comments, or from its customer's name, address or id. */
  search: z.string().max(200).optional(),
  userId: z.string().optional(),
  /** `any` is the first three: the inbox. `ever` is those and `ended`. */
  handoff: z.enum(['requested', 'active', 'missed', 'ended', 'any', 'ever']).optional(),
  feedback: z.enum(['up', 'down']).optional(),
  unknownOutcome: z.boolean().optional(),
  /** Of the last message. `from` is included and `before` is not. */
  from: time.optional(),
  before: time.optional(),
  ...figureFields,
});

export const conversationQuerySchema = conversationFilterSchema.extend(page);

export const messagePageSchema = z.strictObject({
  /** The `position` of the oldest message that you have. */
  before: z.int().min(0).optional(),
  limit: z.int().min(1).max(500).default(100),
});

export const postSchema = z
  .strictObject({
    /** Markdown. It may be empty if there are files. */
    text: z.string().max(30_000),
    /** Ids from `inbox.attach`. */
    files: z.array(resendId).max(MAX_FILES_PER_MESSAGE).optional(),
    /** The person who writes. Default: the one who has taken over, or else the assistant. */
    author: personName.optional(),
    /** Makes a resend harmless. */
    id: resendId.optional(),
    /** The name that you took over as. An SDK client fills it in. If they have lost the conversation, it is a `conflict`. */
    operator: personName.optional(),
    /** The conversation's `seq` as you read it. If it has left your hands since, it is a `conflict`. */
    seenSeq,
  })
  .refine(({ text, files }) => text.trim() || files?.length, { path: ['text'], error: 'must not be empty' });

export const takeOverSchema = z.strictObject({
  /** The name that the customer sees. */
  operator: personName,
  /** Take it from a colleague. Without this, that is a `conflict`. */
  force: z.boolean().default(false),
  /** The conversation's `seq` as you read it. If its hand-off has changed since, it is a `conflict`, even with `force`. */
  seenSeq,
});

export const handBackSchema = z.strictObject({
  /** With `queue`, a conversation that someone holds waits for a colleague. Default: `assistant`. */
  to: z.enum(['assistant', 'queue']).optional(),
  /** Who hands back. An SDK client fills it in. If a colleague has the conversation, it is a `conflict`. */
  operator: personName.optional(),
  /** The conversation's `seq` as you read it. If its hand-off has changed since, it is a `conflict`. */
  seenSeq,
});

export const deleteSchema = z.strictObject({
  /** The conversation's `seq` as you read it. If anything has changed since, it is a `conflict`. */
  seenSeq,
});

export const unknownOutcomeQuerySchema = z.strictObject({
  /** Default: both kinds. */
  followedUp: z.boolean().optional(),
  ...page,
});

export const followUpSchema = z.strictObject({
  by: personName.optional(),
  note: z.string().max(2000).optional(),
  /** Makes it a `conflict` if someone has marked it already. Otherwise their mark is kept under `earlier`. */
  ifOpen: z.boolean().optional(),
});

export const statsQuerySchema = z.strictObject({ days: z.int().min(1).max(366).default(30) });

export type ConversationQuery = z.input<typeof conversationQuerySchema>;
export type NewPost = z.input<typeof postSchema>;
export type TakeOverOptions = z.input<typeof takeOverSchema>;
export type HandBackOptions = z.input<typeof handBackSchema>;
export type DeleteOptions = z.input<typeof deleteSchema>;

/** A member of staff. `id` is there if they have an account. */
export interface Colleague {
  id?: string;
  name: string;
}

/** Times in these shapes are ISO 8601. */
export interface ConversationSummary {
  id: string;
  userId: string;
  title: string;
  createdAt: string;
  updatedAt: string;
  /** Goes up with every change that a customer can see. */
  seq: number;
  /** `summary` is written for the person who takes over. At `until`, a request is missed, or an unanswered chat is queued again. */
  handoff?: Handoff & { summary?: string; until?: string };
  /** Whose hand-off it is: they have taken it over, or it has been assigned to them. */
  assignee?: Colleague;
  /** How many of staff's messages and decisions the customer has yet to see. */
  unread?: number;
  /** True from its first hand-off on. */
  handedOff?: boolean;
  /** An address that the customer left for staff. It outlasts the hand-off. */
  email?: string;
  /** This and the next two come only in a list. Their name or email address, as their token last gave it. */
  userName?: string;
  /** The start of the last message that has text. */
  last?: { role: Message['role']; text: string };
  /** Of its ended turns. One `down` outweighs any `up`. */
  flags?: { feedback?: 'up' | 'down'; unknownOutcome: boolean };
  /** Only in a search: a passage that holds one of its words, if the last 50 messages have one. */
  match?: string;
  /** Only in a list. It may be absent for some minutes after a change, unless the list is filtered by `outcome`. */
  outcome?: ConversationOutcome;
}

export interface ConversationPage {
  conversations: ConversationSummary[];
  /** Present when there are more: pass it as `after`. */
  next?: string;
  /** Present while a search has yet to read this many conversations, as just after an upgrade. Ask again soon. */
  pending?: number;
}

export interface ConversationDetail extends ConversationSummary {
  /** As their token last described them. */
  user?: User;
  /** The oldest first. */
  messages: Message[];
  hasOlder: boolean;
  busy: boolean;
}

export interface TimelineStep {
  /** Its position, such as `orders/round-2/call-1`. */
  key: string;
  kind: 'route' | 'model' | 'retrieval' | 'card' | 'preview' | 'tool' | 'rules' | 'check' | 'custom';
  /** The agent or mini-agent; empty for the supervisor. */
  branch: string;
  label: string;
  status: 'running' | 'waiting' | 'done' | 'refused' | 'failed' | 'unknown';
  /** From the customer's message to the step's start. */
  startMs: number;
  /** Time at work, without time on a card. */
  ms?: number;
  error?: string;
  /** On `route` and `model`. */
  model?: string;
  usage?: Usage;
  text?: string;
  calls?: { name: string; arguments: Json }[];
  /** On `route` and `model`: what the call was sent. Absent in a turn of format 1, and past 400,000 new characters in a turn. */
  prompt?: Prompt;
  /** On `route`. */
  route?: { mode: string; agents: { name: string; task: string }[]; skill?: string; reply?: string };
  /** On `retrieval`, the best first. A `score` compares only with those of the same search. */
  passages?: {
    documentId: string;
    title: string;
    url?: string;
    text: string;
    score?: number;
    confidence?: 'sure' | 'likely' | 'faint';
  }[];
  /** On `card`. */
  card?: CardPart;
  /** On `rules`. */
  verdicts?: RuleVerdict[];
  /** On `tool` and `rules`. */
  call?: { agent: string; tool: string; source?: string; arguments: JsonObject; sideEffect: boolean };
  /** On `tool`, `preview` and `custom`. */
  result?: Json;
}

/** One turn, as its journal has it. A running turn shows only the steps that it has written. */
export interface Timeline extends TurnStats {
  turnId: string;
  createdAt: string;
  tenantVersion: number;
  input: { text: string; context?: PageContext };
  /** Its OpenTelemetry trace, if it was traced. */
  traceId?: string;
  steps: TimelineStep[];
}

export interface FollowUp {
  at: string;
  by?: string;
  note?: string;
}

/** A turn in which actions were sent, and nobody can say whether they took effect. */
export interface UnknownOutcome {
  conversationId: string;
  turnId: string;
  userId: string;
  at: string;
  actions: { agent: string; tool: string; arguments: JsonObject }[];
  /** Their name or email address, as of that turn. */
  userName?: string;
  /** The latest mark, and any before it, the oldest first. */
  followUp?: FollowUp;
  earlier?: FollowUp[];
  /** Only this entry is left of the conversation. */
  conversationDeleted?: boolean;
}

export interface UnknownOutcomePage {
  outcomes: UnknownOutcome[];
  next?: string;
}

export interface PeriodStats {
  /** Conversations that began. */
  conversations: number;
  /** Turns that ended. */
  turns: number;
  /** Absent when no turn had text. */
  firstTextMs?: { median: number; p95: number };
  usage: Usage;
  toolCalls: number;
  toolFailures: number;
  unknownOutcomes: number;
  feedback: { up: number; down: number };
}

export interface Stats {
  /** Every day of the period, the oldest first. `date` is YYYY-MM-DD, in UTC. */
  days: (PeriodStats & { date: string })[];
  total: PeriodStats;
}

export interface ConversationsApi {
  /** The most recently written to first. */
  list(query?: ConversationQuery): Promise<ConversationPage>;
  /** With its last 100 messages, or those before a position. */
  get(id: string, page?: { before?: number; limit?: number }): Promise<ConversationDetail>;
  /** Why the assistant wrote this reply. Throws `not_found` for a message that no turn wrote. */
  timeline(id: string, turnId: string): Promise<Timeline>;
  /** Adds a message, which starts no turn. It is from staff if it has an author, and else the assistant's. */
  post(id: string, message: NewPost): Promise<Message>;
  /** Silences the assistant until `handBack`. If a colleague has the conversation, it needs `force`. */
  takeOver(id: string, options: TakeOverOptions): Promise<void>;
  /** The assistant then answers what the customer wrote after staff last replied. */
  handBack(id: string, options?: HandBackOptions): Promise<void>;
  delete(id: string, options?: DeleteOptions): Promise<void>;
  /** `fileId` is the id of a `file` part. */
  attachment(id: string, fileId: string): Promise<File>;
  /** The newest first. */
  unknownOutcomes(query?: Page & { followedUp?: boolean }): Promise<UnknownOutcomePage>;
  /** Records that someone has looked into a turn's unknown outcome. */
  followUp(id: string, turnId: string, options?: { by?: string; note?: string; ifOpen?: boolean }): Promise<void>;
}
