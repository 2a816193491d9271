import type { Colleague } from '../../../shared/admin/conversations.js';
import { FoyerError } from '../../../shared/errors.js';
import type { Handoff } from '../../../shared/events.js';
import type { FilePart, Part } from '../../../shared/messages.js';
import type { Absence } from '../../../shared/office-hours.js';
import { append, type Conversation, note, replyOf } from '../../conversations/conversation.js';
import { dismiss, isActive } from './lifecycle.js';

// A hand-off, as changes to its conversation. While one is requested or active, a message's turn is held: a person's
// reply drops it, and otherwise it runs when the assistant is back.

export const MAX_HELD_TURNS = 10;
const MAX_HOLDERS = 50;

type Handoffs = NonNullable<Conversation['handoffs']>;

export function isWithPerson({ handoff }: Conversation): boolean {
  return handoff?.status === 'requested' || handoff?.status === 'active';
}

/** `exceptTurn` is the turn of an agent that asks: it may still tell the customer so. With an `absence`, nobody waits. */
export function requestHandoff(
  conversation: Conversation,
  request: { timeoutSeconds: number; summary: string; exceptTurn?: string; absence?: Absence },
): void {
  if (isWithPerson(conversation)) return;
  conversation.handoffSummary = request.summary;
  if (request.absence) {
    miss(conversation, request.absence);
    return;
  }
  become(conversation, { status: 'requested' });
  silence(conversation, request.timeoutSeconds, request.exceptTurn);
  startWaiting(conversation);
}

export function takeOver(conversation: Conversation, colleague: Colleague, timeoutSeconds: number): void {
  const staff = colleague.name;
  const { id: holderId } = conversation.assignee ?? {};
  if (conversation.handoff?.operator === staff && (colleague.id ?? holderId) === holderId) return;
  const handoffs = handoffsOf(conversation);
  if (!handoffs.involved.includes(staff)) handoffs.involved.push(staff);
  handoffs.operators = [...handoffs.operators.filter((name) => name !== staff), staff].slice(-MAX_HOLDERS);
  become(conversation, { status: 'active', operator: staff });
  conversation.assignee = colleague;
  silence(conversation, timeoutSeconds);
}

/** The customer is told that someone has joined only once they have, so a conversation that changes hands waits for them. */
export function assign(conversation: Conversation, to: Colleague | undefined, timeoutSeconds: number): void {
  const { handoff, assignee } = conversation;
  if (!handoff) throw new FoyerError('conflict', 'Only a hand-off can be assigned. Take the conversation over first.');
  if (to && to.id === assignee?.id && to.name === (assignee?.name ?? handoff.operator)) return;
  requeue(conversation, timeoutSeconds);
  conversation.assignee = to;
}

/** Once someone has joined, it is too late. A customer who had left word for staff before stays among the missed. */
export function cancelHandoff(conversation: Conversation): void {
  if (conversation.handoff?.status !== 'requested') return;
  if (handoffsOf(conversation).leftWord) miss(conversation);
  else handBack(conversation, { cancelled: true });
}

export function handBack(conversation: Conversation, how?: { cancelled: true }): void {
  if (!conversation.handoff) return;
  conversation.handoffSummary = undefined;
  Object.assign(handoffsOf(conversation), { involved: [], leftWord: undefined });
  become(conversation, undefined, how);
  releaseTurns(conversation);
}

/** For staff who leave a conversation that they hold: it waits for a colleague. */
export function requeue(conversation: Conversation, timeoutSeconds: number): void {
  if (conversation.handoff?.status !== 'active') return;
  become(conversation, { status: 'requested' });
  holdTurns(conversation, timeoutSeconds);
  startWaiting(conversation);
}

/** Staff who leave the customer waiting lose the conversation to the queue, and the queue to the assistant. */
export function expireHandoff(conversation: Conversation, absence: Absence | undefined): void {
  if (conversation.handoff?.status === 'active' && !absence)
    requeue(conversation, handoffsOf(conversation).timeoutMs / 1000);
  else miss(conversation, absence);
}

export function isOverdue({ handoffUntil }: Conversation): boolean {
  return handoffUntil !== undefined && handoffUntil <= Date.now();
}

/** Nobody came, or nobody is in. The assistant is back, and the request stays in the inbox. */
export function miss(conversation: Conversation, absence?: Absence): void {
  become(conversation, { status: 'missed', ...(absence && { closed: true, ...absence }) });
  releaseTurns(conversation);
}

/** It starts no turn. If staff have closed the request meanwhile, it returns to the inbox. */
export function leaveMessage(conversation: Conversation, left: { id: string; text: string; email?: string }): void {
  const { handoff, handoffs, handoffUntil } = conversation;
  if (!handoff && !handoffs)
    throw new FoyerError('conflict', 'A message can be left once a person has been asked for.');
  append(conversation, { id: left.id, role: 'user', parts: [{ type: 'text', id: 'text', text: left.text }] });
  conversation.email = left.email ?? conversation.email;
  handoffsOf(conversation).leftWord = 'message';
  become(conversation, isWithPerson(conversation) ? handoff : { ...handoff, status: 'missed', messageLeft: true });
  conversation.handoffUntil = handoffUntil;
}

export function leaveEmail(conversation: Conversation, email: string): void {
  const { handoff, handoffs, handoffUntil } = conversation;
  if (!handoff && !handoffs)
    throw new FoyerError('conflict', 'An email address can be left once a person has been asked for.');
  if ((conversation.email ?? handoff?.email) === email) return;
  conversation.email = email;
  handoffsOf(conversation).leftWord ??= 'address';
  // Staff may have closed the request while the address was being typed. It needs their reply, so it returns to the inbox.
  become(conversation, handoff ?? { status: 'missed' });
  conversation.handoffUntil = handoffUntil;
}

/** A message from staff answers those that they had seen: by default, all. While someone holds the conversation, only theirs does. */
export function post(
  conversation: Conversation,
  message: { id: string; text: string; files: FilePart[]; role: 'operator' | 'assistant'; author?: string },
  seenSeq = Number.POSITIVE_INFINITY,
): void {
  const { text, files, ...heading } = message;
  const parts: Part[] = text.trim() ? [{ type: 'text', id: 'text', text }, ...files] : files;
  append(conversation, { ...heading, parts });
  const { handoff, handoffs } = conversation;
  if (message.role !== 'operator' || !handoffs || (handoff?.operator ?? message.author) !== message.author) return;
  handoffs.leftWord = undefined;
  handoffs.held = handoffs.held.filter(({ seq }) => seq > seenSeq);
  if (handoff?.status !== 'active') return;
  conversation.handoffUntil = undefined;
  if (handoffs.held.length > 0) startWaiting(conversation);
}

/** Sets aside the turns that have not begun. From the first of them, staff have `timeoutSeconds` to reply. */
export function holdTurns(conversation: Conversation, timeoutSeconds: number): void {
  const handoffs = handoffsOf(conversation);
  handoffs.timeoutMs = timeoutSeconds * 1000;
  const unbegun = conversation.turns.filter((turn) => turn.status === 'queued' && !replyOf(conversation, turn));
  conversation.turns = conversation.turns.filter((turn) => !unbegun.includes(turn));
  // Past the limit the newest takes the last place, and reads the messages between as history.
  for (const turn of unbegun) handoffs.held.splice(MAX_HELD_TURNS - 1, 1, { seq: conversation.seq + 1, turn });
  if (handoffs.held.length > 0 && conversation.handoffUntil === undefined) startWaiting(conversation);
}

function releaseTurns(conversation: Conversation): void {
  // The wait for a person is no part of a turn's times, and the customer may have signed in meanwhile.
  const createdAt = new Date().toISOString();
  for (const { turn } of handoffsOf(conversation).held.splice(0))
    conversation.turns.push({ ...turn, createdAt, user: conversation.user ?? turn.user });
}

function silence(conversation: Conversation, timeoutSeconds: number, exceptTurn?: string): void {
  holdTurns(conversation, timeoutSeconds);
  for (const turn of conversation.turns) {
    if (isActive(conversation, turn) && turn.id !== exceptTurn) dismiss(conversation, turn, 'superseded');
  }
}

function startWaiting(conversation: Conversation): void {
  conversation.handoffUntil = Date.now() + handoffsOf(conversation).timeoutMs;
}

/** Every change of a hand-off passes here, so none drops the customer's address. It stops the clock. */
function become(conversation: Conversation, next: Handoff | undefined, how?: { cancelled: true }): void {
  handoffsOf(conversation).seq = conversation.seq + 1;
  const was = conversation.handoff?.status;
  if (next?.status !== was) {
    handoffsOf(conversation).since = new Date().toISOString();
    // Whoever leaves a conversation gives it up. A request that is missed stays with the one it was assigned to.
    if (!next || was === 'active' || next.status === 'requested') conversation.assignee = undefined;
  }
  conversation.email ??= conversation.handoff?.email;
  const { email } = conversation;
  conversation.handoff = next && { ...next, email };
  conversation.handoffUntil = undefined;
  note(conversation, 'handoff', { status: 'ended', ...next, ...how, email, summary: conversation.handoffSummary });
}

function handoffsOf(conversation: Conversation): Handoffs {
  const holders = conversation.handoff?.operator ? [conversation.handoff.operator] : [];
  conversation.handoffs ??= { seq: 0, timeoutMs: 0, operators: holders, involved: [...holders], held: [] };
  return conversation.handoffs;
}
