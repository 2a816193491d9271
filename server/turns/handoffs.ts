import { FoyerError } from '../../shared/errors.js';
import { append, type Conversation, note } from '../conversations/conversation.js';
import { dismiss } from './lifecycle.js';

// A hand-off, as changes to its conversation. While one is requested or active, messages are stored and get no turn.

export function isWithPerson({ handoff }: Conversation): boolean {
  return handoff?.status === 'requested' || handoff?.status === 'active';
}

/** `exceptTurn` is the turn of an agent that asks: it may still tell the customer so. */
export function requestHandoff(
  conversation: Conversation,
  request: { timeoutSeconds: number; summary: string; exceptTurn?: string },
): void {
  if (isWithPerson(conversation)) return;
  conversation.handoff = { status: 'requested' };
  conversation.handoffUntil = Date.now() + request.timeoutSeconds * 1000;
  conversation.handoffSummary = request.summary;
  silence(conversation, request.exceptTurn);
  noteHandoff(conversation);
}

export function takeOver(conversation: Conversation, operator: string): void {
  if (conversation.handoff?.status === 'active' && conversation.handoff.operator === operator) return;
  conversation.handoff = { status: 'active', operator, email: conversation.handoff?.email };
  conversation.handoffUntil = undefined;
  silence(conversation);
  noteHandoff(conversation);
}

export function handBack(conversation: Conversation): void {
  if (!conversation.handoff) return;
  conversation.handoff = undefined;
  conversation.handoffUntil = undefined;
  conversation.handoffSummary = undefined;
  noteHandoff(conversation);
}

export function expireHandoff(conversation: Conversation): void {
  if (conversation.handoffUntil === undefined || conversation.handoffUntil > Date.now()) return;
  conversation.handoff = { status: 'missed', email: conversation.handoff?.email };
  conversation.handoffUntil = undefined;
  noteHandoff(conversation);
}

export function leaveEmail(conversation: Conversation, email: string): void {
  if (!conversation.handoff)
    throw new FoyerError('conflict', 'An email address can be left once a person has been asked for.');
  if (conversation.handoff.email === email) return;
  conversation.handoff.email = email;
  noteHandoff(conversation);
}

export function post(
  conversation: Conversation,
  message: { id: string; text: string; role: 'operator' | 'assistant'; author?: string },
): void {
  const { text, ...heading } = message;
  append(conversation, { ...heading, parts: [{ type: 'text', id: 'text', text }] });
}

function noteHandoff(conversation: Conversation): void {
  note(conversation, 'handoff', { status: 'ended', ...conversation.handoff, summary: conversation.handoffSummary });
}

function silence(conversation: Conversation, exceptTurn?: string): void {
  conversation.turns = conversation.turns.filter(
    ({ id, status }) => status !== 'queued' || conversation.messages.some((reply) => reply.id === id),
  );
  for (const turn of conversation.turns) {
    if (turn.status !== 'ended' && turn.id !== exceptTurn) dismiss(conversation, turn, 'superseded');
  }
}
