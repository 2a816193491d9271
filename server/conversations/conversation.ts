import { randomUUID } from 'node:crypto';
import type { Approval, ApprovalStatus } from '../../shared/admin/approvals.js';
import type { Colleague } from '../../shared/admin/conversations.js';
import type { ConversationEvents, FoyerEvent } from '../../shared/admin/events.js';
import type { Note } from '../../shared/admin/inbox.js';
import type { Risk } from '../../shared/cards.js';
import type { Change, Handoff } from '../../shared/events.js';
import type { Json } from '../../shared/json.js';
import type { Message } from '../../shared/messages.js';
import type { PageContext, PageOffer, PageOutcome } from '../../shared/requests.js';
import type { User } from '../../shared/user.js';
import { shorten } from '../../shared/words.js';
import type { PastCall } from '../models/model.js';
import type { SpanAddress } from '../platform/tracing/tracing.js';
import type { StepCall, StepRecord } from './journal/step-record.js';
import type { TurnPrompts } from './prompts/pieces.js';

export interface TurnInput {
  text: string;
  context?: PageContext;
  /** The page tools that the customer's page had when they wrote. */
  pageTools?: string[];
  files: string[];
  /** A follow-up button that calls a tool. */
  action?: StepCall;
}

export interface AgentCall extends PastCall {
  agent: string;
  risk?: Risk;
  /** On one that was done: when, in ISO 8601, and the contract or MCP server of a tool that has one. */
  at?: string;
  source?: string;
  /** Its result is a page's word, which no rule may read. */
  onPage?: boolean;
  /** The customer accepted a confirm card for it. Known only in a turn's history. */
  accepted?: boolean;
  /** For a call that was put before staff: how that stands, and the fingerprint of its action. */
  approval?: ApprovalStatus;
  action?: string;
}

/** What a turn knows of the turns before it. */
export interface History {
  summary?: string;
  /** A message from staff has the role `user`, a `staff` name, and text that is marked as theirs. */
  messages: { role: 'user' | 'assistant'; text: string; staff?: string }[];
  calls: AgentCall[];
  /** The calls other than reads from before `messages`, without their results. */
  olderActions?: AgentCall[];
  /** The calls whose cards had no answer yet. */
  waiting?: AgentCall[];
  /** The latest images in `messages`. */
  images?: { id: string; name: string }[];
  /** When the last of `messages` was written, in ISO 8601. */
  lastAt?: string;
  missedHandoff?: boolean;
  lastAgent?: string;
  hasFiles?: boolean;
}

export const MAX_NOTED_NUMBERS = 500;

/** What calls leave behind for later calls in the same conversation. */
export interface CallNotes {
  /** Each contract's own state, such as an A2A context id, by agent id. */
  memory: [agentId: string, value: Json][];
  /** Fingerprints of the calls that ended with an unknown outcome, and of the cards that a restore withdrew. */
  uncertain: string[];
  /** The latest actions that were done, each with its time in ISO 8601. */
  done?: [fingerprint: string, at: string][];
  /** The latest long numbers that a result or a model wrote without quotes. */
  numbers?: string[];
}

/** What a run gathers beside its steps and parts. */
export interface TurnLedger extends Pick<TurnRecord, 'pins' | 'calls' | 'agents'> {
  notes: CallNotes;
  /** The page's tools, as of the latest call that it was sent. */
  pageTools?: string[];
}

export interface TurnRecord {
  /** Also the id and the position of its reply. */
  id: string;
  position: number;
  status: 'queued' | 'running' | 'waiting' | 'ended';
  user: User;
  input: TurnInput;
  /** ISO 8601. */
  createdAt: string;
  tenantVersion: number;
  /** What the turn read at its start, so that every replay sees the same. */
  pins?: { contracts: string[]; late?: string[]; toolsOnly?: string[]; history: History; notes: CallNotes };
  steps: StepRecord[];
  /** What its model calls were sent. */
  prompts?: TurnPrompts;
  /** The span of its first traced run. */
  trace?: SpanAddress;
  calls: AgentCall[];
  agents: string[];
  /** What staff said to its approval cards, by the card's id. */
  decisions?: Record<string, Approval['decision']>;
  /** The tab in which the customer last acted on this turn. It runs the turn's page tools. */
  page?: PageOffer;
  /** What it said to page cards, by the card's id. Kept until the run has ended. */
  pageAnswers?: Record<string, { outcome: PageOutcome; tools: string[] }>;
  /** Once set, the turn calls no model and asks the customer nothing. A confirmed call may still wait for staff. */
  ending?: 'stopped' | 'superseded' | 'expired';
  /** Owners that died while running it, since it last paused. */
  takeovers: number;
  retries: number;
  /** From the customer's message to the first text of the reply. */
  firstTextMs?: number;
}

/**
 * Everything about a conversation that can still change, as one document, so that any change to it is atomic.
 * Messages whose turn has ended move from here to the archive.
 */
export interface Conversation {
  id: string;
  tenant: string;
  userId: string;
  title: string;
  /** ISO 8601: when it began, and when its last message came. */
  createdAt: string;
  updatedAt: string;
  /** The number of the last change that clients can see. */
  seq: number;
  nextPosition: number;
  messages: Message[];
  turns: TurnRecord[];
  /** `until` is in epoch milliseconds. */
  lease?: { owner: string; until: number };
  /** Covers the messages before position `upTo`. */
  summary?: { text: string; upTo: number; actions?: (AgentCall & { position: number })[] };
  notes: CallNotes;
  hasFiles?: boolean;
  /** Staff's messages and decisions that the user has not seen, with the change and the message of the last. */
  unread?: { count: number; seq: number; messageId: string };
  /** Retention is erasing it, and until this time it takes no message. In epoch milliseconds. */
  erasingUntil?: number;
  handoff?: Handoff;
  /** When a request is missed, or a conversation that staff have not replied to goes back to the queue. In epoch milliseconds. */
  handoffUntil?: number;
  /** For the person who takes over. */
  handoffSummary?: string;
  /** Present from the first hand-off on. */
  handoffs?: {
    /** The change in which a hand-off last began, ended, changed hands or got an address. */
    seq: number;
    /** When it reached its status, in ISO 8601. */
    since?: string;
    timeoutMs: number;
    /** Who has held the conversation, the latest last. */
    operators: string[];
    /** Who has held it since it was last handed back. */
    involved: string[];
    /** The turns of messages that wait for a person's reply, each with the change that set it aside. */
    held: { seq: number; turn: TurnRecord }[];
    /** What the customer has left for staff, who have yet to answer. */
    leftWord?: 'message' | 'address';
  };
  /** Whose hand-off it is. The customer is not told. */
  assignee?: Colleague;
  /** For staff alone: nothing that reaches a customer, a model or a mail may read these. */
  staffNotes?: Note[];
  /** The hashes of the addresses that confirmed and that were reminded to, the ids of what was mailed, and when, in epoch milliseconds. */
  mail?: { confirmed?: string; reminded?: string; told?: string[]; toldAt?: number };
  /** An address that the customer left for staff. It outlasts the hand-off. */
  email?: string;
  /** As of their latest message, request for a person or sign-in. */
  user?: User;
  /** Events that are committed with their change, and stay here until the audit log and the webhooks have them. */
  outbox: FoyerEvent[];
}

/** A message takes one position and leaves the next for its reply. */
export const POSITIONS_PER_TURN = 2;
const TITLE_CHARS = 60;

/** Puts a new or changed message into the next change. */
export function touch(conversation: Conversation, message: Message): void {
  message.seq = conversation.seq + 1;
  if (!conversation.messages.includes(message)) conversation.messages.push(message);
}

export function note<Type extends keyof ConversationEvents>(
  conversation: Conversation,
  type: Type,
  content: ConversationEvents[Type],
): void {
  const { id: conversationId, tenant, userId } = conversation;
  // The signature ties the type to its content.
  const event = {
    id: randomUUID(),
    type,
    tenant,
    at: new Date().toISOString(),
    conversationId,
    userId,
    ...content,
  } as unknown as FoyerEvent;
  conversation.outbox.push(event);
}

/** The next change holds something that the user did not ask for just now, and may not be there to see. */
export function markUnread(conversation: Conversation, messageId: string): void {
  conversation.unread = { count: (conversation.unread?.count ?? 0) + 1, seq: conversation.seq + 1, messageId };
}

/** Adds a message at the end of the conversation. */
export function append(
  conversation: Conversation,
  content: Pick<Message, 'id' | 'role' | 'parts' | 'author'>,
): Message {
  const createdAt = new Date().toISOString();
  const message: Message = { ...content, status: 'done', position: conversation.nextPosition, seq: 0, createdAt };
  conversation.nextPosition += POSITIONS_PER_TURN;
  conversation.updatedAt = createdAt;
  touch(conversation, message);
  if (message.role !== 'user') markUnread(conversation, message.id);
  note(conversation, 'message', { message });
  return message;
}

/** A conversation is named after the first thing that its customer wrote. */
export function entitle(conversation: Conversation, text: string): void {
  conversation.title ||= shorten(text.trim().replace(/\s+/g, ' '), TITLE_CHARS);
}

export function replyOf(conversation: Conversation, turn: TurnRecord): Message | undefined {
  return conversation.messages.find(({ id }) => id === turn.id);
}

export function hasWork({ turns }: Conversation): boolean {
  return turns.some(({ status }) => status === 'queued' || status === 'running');
}

export function isBusy({ turns, messages }: Conversation): boolean {
  return turns.some(({ status }) => status === 'queued') || messages.some(({ status }) => status === 'working');
}

export function changeOf(conversation: Conversation, messages: Message[]): Change {
  const { id, seq, handoff, unread } = conversation;
  return { conversationId: id, seq, messages, busy: isBusy(conversation), handoff, unread: unread?.count };
}

/** The messages that no unfinished turn will change. */
export function settledMessages({ messages, turns }: Conversation): Message[] {
  const open = new Set(turns.flatMap(({ status, position }) => (status === 'ended' ? [] : [position - 1, position])));
  return messages.filter(({ position }) => !open.has(position));
}

/** The later version of each message, in order. */
export function mergeMessages(...lists: Message[][]): Message[] {
  const latest = new Map<string, Message>();
  for (const message of lists.flat()) {
    if (message.seq > (latest.get(message.id)?.seq ?? -1)) latest.set(message.id, message);
  }
  return [...latest.values()].sort((a, b) => a.position - b.position);
}
