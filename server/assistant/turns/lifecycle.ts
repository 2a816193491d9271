import type { CardPart, CardStatus } from '../../../shared/cards.js';
import { cardsOf, type Message } from '../../../shared/messages.js';
import { errorPart } from '../../../shared/turn-errors.js';
import { noteApproval } from '../../conversations/approvals.js';
import { type Conversation, note, replyOf, type TurnRecord, touch } from '../../conversations/conversation.js';
import { isAnswered, standsFor, termsOf } from '../../conversations/journal/cards.js';
import { interrupted, isUnderWay, uncertainActions } from '../../conversations/journal/effects.js';
import type { CallStep } from '../../conversations/journal/step-record.js';
import { turnStats } from '../../conversations/turn-stats.js';
import { mergeNotes, noteSideEffects } from './side-effects.js';

// The life of a turn, as changes to its conversation: queued, running, waiting on a card, queued again, ended.

const MAX_RETRIES = 5;
const MAX_TAKEOVERS = 5;

export function pendingCards(conversation: Conversation, turn: TurnRecord): CardPart[] {
  const reply = replyOf(conversation, turn);
  return reply ? cardsOf(reply).filter(({ status }) => status === 'pending') : [];
}

/** Those that the customer is to answer. An approval card or a page card waits whatever they say or do next. */
function usersCards(conversation: Conversation, turn: TurnRecord): CardPart[] {
  return pendingCards(conversation, turn).filter(({ kind }) => kind !== 'approval' && kind !== 'page');
}

export function closeCard(conversation: Conversation, turn: TurnRecord, card: CardPart, status: CardStatus): void {
  card.status = status;
  if (card.kind === 'approval') noteApproval(conversation, { turn, card });
}

/** Whether a turn may yet say or ask something of its own accord. One that only waits for staff will not. */
export function isActive(conversation: Conversation, turn: TurnRecord): boolean {
  return turn.status === 'waiting' ? usersCards(conversation, turn).length > 0 : turn.status !== 'ended';
}

/** The turn goes on from a later place in the conversation. */
export function moveReply(
  conversation: Conversation,
  turn: TurnRecord,
  place: Pick<Message, 'position' | 'createdAt'>,
): void {
  const reply = replyOf(conversation, turn);
  if (!reply) return;
  turn.position = place.position;
  touch(conversation, Object.assign(reply, place));
}

/** The turn's reply, put into the next change with this status. */
export function markReply(conversation: Conversation, turn: TurnRecord, status: Message['status']): Message {
  const { id, position } = turn;
  const reply = replyOf(conversation, turn) ?? {
    id,
    role: 'assistant',
    parts: [],
    status,
    position,
    seq: 0,
    createdAt: new Date().toISOString(),
  };
  reply.status = status;
  touch(conversation, reply);
  return reply;
}

export function runningTurn({ turns }: Conversation): TurnRecord | undefined {
  return turns.find(({ status }) => status === 'running');
}

/** For the lease's owner, between turns: starts the next one, or, only if there is none, lets the lease go. */
export function startNext(conversation: Conversation): void {
  const next = conversation.turns.find(({ status }) => status === 'queued');
  if (!next) {
    conversation.lease = undefined;
    return;
  }
  next.status = 'running';
  markReply(conversation, next, 'working');
}

/** For a new owner: takes back the turn that the last owner left running. */
export function reclaim(conversation: Conversation): void {
  const turn = runningTurn(conversation);
  if (!turn) return;
  for (const card of pendingCards(conversation, turn)) {
    if (termsOf(turn.steps, card.id).held) card.status = 'expired';
  }
  turn.status = 'queued';
  if (++turn.takeovers < MAX_TAKEOVERS) return;
  markReply(conversation, turn, 'failed').parts.push(errorPart('error', 'internal'));
  end(conversation, turn);
}

/** Lets a turn go on after one of its cards has an answer. */
export function wake(conversation: Conversation, turn: TurnRecord): void {
  if (turn.status === 'waiting') turn.status = 'queued';
  markReply(conversation, turn, 'working');
}

/** Ends a turn with no further model call. One that may hold an accepted card, an approval or a sent call finishes that first. */
export function dismiss(conversation: Conversation, turn: TurnRecord, reason: NonNullable<TurnRecord['ending']>): void {
  for (const card of usersCards(conversation, turn)) card.status = reason === 'expired' ? 'expired' : 'superseded';
  turn.ending ??= reason;
  if (turn.status !== 'waiting') markReply(conversation, turn, 'working');
  else if (pendingCards(conversation, turn).length > 0) markReply(conversation, turn, 'waiting');
  else end(conversation, turn);
}

export function supersedeCards(conversation: Conversation, except?: TurnRecord): void {
  for (const turn of conversation.turns) {
    if (turn !== except && usersCards(conversation, turn).length > 0) dismiss(conversation, turn, 'superseded');
  }
}

/** Another turn's card for an action that is now done, or may be, does not say so. */
export function supersedeRepeats(conversation: Conversation, doer: TurnRecord, { call }: CallStep): void {
  const isRepeat = (card: CardPart): boolean =>
    (card.kind === 'confirm' || card.kind === 'approval') &&
    standsFor(card) === standsFor({ kind: card.kind, ...call });
  for (const turn of conversation.turns) {
    const repeats = turn === doer ? [] : pendingCards(conversation, turn).filter(isRepeat);
    for (const card of repeats) closeCard(conversation, turn, card, 'superseded');
    if (repeats.length > 0) dismiss(conversation, turn, 'superseded');
  }
}

export function expireCards(conversation: Conversation): void {
  for (const turn of conversation.turns) {
    for (const card of pendingCards(conversation, turn).filter(({ kind }) => kind !== 'approval')) {
      if (card.status !== 'pending' || Date.parse(card.expiresAt) > Date.now()) continue;
      card.status = 'expired';
      if (termsOf(turn.steps, card.id).held) wake(conversation, turn);
      else dismiss(conversation, turn, 'expired');
    }
  }
}

/** Once a run is over, its calls to the page are in the journal like any others. */
function dropPageCards(turn: TurnRecord, reply: Message): void {
  reply.parts = reply.parts.filter((part) => part.type !== 'card' || part.kind !== 'page');
  turn.pageAnswers = undefined;
}

export function park(conversation: Conversation, turn: TurnRecord): void {
  turn.status = 'waiting';
  turn.takeovers = 0;
  const reply = markReply(conversation, turn, 'waiting');
  dropPageCards(turn, reply);
  reply.parts = reply.parts.filter((part) => part.type !== 'activity' || part.status !== 'running');
}

export function end(conversation: Conversation, turn: TurnRecord): void {
  for (const card of pendingCards(conversation, turn))
    closeCard(conversation, turn, card, card.kind === 'approval' ? 'superseded' : 'expired');
  turn.status = 'ended';
  const reply = markReply(conversation, turn, turn.ending === 'stopped' ? 'stopped' : 'done');
  dropPageCards(turn, reply);
  // Whatever kept a run from reaching it, a side effect that began is never passed over in silence.
  for (const { key, label, call } of turn.steps.filter(isUnderWay)) {
    reply.parts.push(errorPart(`${key}#error`, 'outcome_unknown', label));
    turn.calls.push({ ...call, outcome: 'unknown' });
  }
  const steps = turn.steps.map((step) => (isUnderWay(step) ? interrupted({ ...step }) : step));
  noteSideEffects(conversation, turn, steps);
  turn.steps = steps;
  conversation.notes = mergeNotes(conversation.notes, { uncertain: uncertainActions(steps) });
  // A replay cannot get past a card that was dismissed.
  const isDeadEnd = cardsOf(reply).some((card) => !isAnswered(card) && !termsOf(turn.steps, card.id).held);
  reply.parts = reply.parts.map((part) => {
    if (part.type === 'activity' && part.status === 'running')
      return { ...part, status: 'stopped', progress: undefined };
    return part.type === 'error' && (isDeadEnd || turn.retries >= MAX_RETRIES) ? { ...part, retry: false } : part;
  });
  const canRetry = reply.parts.some((part) => part.type === 'error' && part.retry);
  if (reply.status === 'done' && reply.parts.at(-1)?.id === 'error') reply.status = 'failed';
  if (!canRetry) turn.pins = undefined;
  turn.page = undefined;
  note(conversation, 'message', { message: reply });
  note(conversation, 'turn_ended', { turnId: turn.id, ...turnStats(turn, reply.status) });
}
