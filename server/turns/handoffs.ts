import { FoyerError } from '../../shared/errors.js';
import { append, type Conversation } from '../conversations/conversation.js';
import { dismiss } from './lifecycle.js';

// A hand-off, as changes to its conversation. While one is requested or active, messages are stored and get no turn.

export function isWithPerson({ handoff }: Conversation): boolean {
  return handoff?.status === 'requested' || handoff?.status === 'active';
}

/** `exceptTurn` is the turn of an agent that asks: it may still tell the customer so. */
export function requestHandoff(conversation: Conversation, timeoutSeconds: number, exceptTurn?: string): void {
  if (isWithPerson(conversation)) return;
  conversation.handoff = { status: 'requested' };
  conversation.handoffUntil = Date.now() + timeoutSeconds * 1000;
  silence(conversation, exceptTurn);
}

export function takeOver(conversation: Conversation, operator: string): void {
  conversation.handoff = { status: 'active', operator, email: conversation.handoff?.email };
  conversation.handoffUntil = undefined;
  silence(conversation);
}

export function handBack(conversation: Conversation): void {
  conversation.handoff = undefined;
  conversation.handoffUntil = undefined;
}

export function expireHandoff(conversation: Conversation): void {
  if (conversation.handoffUntil === undefined || conversation.handoffUntil > Date.now()) return;
  conversation.handoff = { status: 'missed', email: conversation.handoff?.email };
  conversation.handoffUntil = undefined;
}

export function leaveEmail(conversation: Conversation, email: string): void {
  if (!conversation.handoff)
    throw new FoyerError('conflict', 'An email address can be left once a person has been asked for.');
  conversation.handoff.email = email;
}

export function post(
  conversation: Conversation,
  message: { id: string; text: string; role: 'operator' | 'assistant'; author?: string },
): void {
  const { text, ...heading } = message;
  append(conversation, { ...heading, parts: [{ type: 'text', id: 'text', text }] });
}

function silence(conversation: Conversation, exceptTurn?: string): void {
  conversation.turns = conversation.turns.filter(
    ({ id, status }) => status !== 'queued' || conversation.messages.some((reply) => reply.id === id),
  );
  for (const turn of conversation.turns) {
    if (turn.status !== 'ended' && turn.id !== exceptTurn) dismiss(conversation, turn, 'superseded');
  }
}
