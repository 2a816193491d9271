import type { ApprovalDecision } from '../../../shared/admin/approvals.js';
import type { CardStatus } from '../../../shared/cards.js';
import { FoyerError } from '../../../shared/errors.js';
import { type HeldApproval, pendingApprovals } from '../../conversations/approvals.js';
import {
  type Conversation,
  markUnread,
  POSITIONS_PER_TURN,
  type TurnRecord,
} from '../../conversations/conversation.js';
import { isWithPerson } from './handoffs.js';
import { closeCard, dismiss, moveReply, wake } from './lifecycle.js';

// The ends of an approval, as changes to its conversation. Its turn has been waiting, and others may have run since.

export function decide(conversation: Conversation, held: HeldApproval, decision: ApprovalDecision): void {
  const { turn, card } = held;
  turn.decisions = { ...turn.decisions, [card.id]: { ...decision, at: new Date().toISOString() } };
  card.message = decision.message || undefined;
  resume(conversation, held, decision.approve ? 'accepted' : 'declined');
}

/** The only answer that a customer can give to an approval card is "no". Any other card is left alone. */
export function withdraw(conversation: Conversation, cardId: string, accept: boolean): void {
  const held = pendingApprovals(conversation).find(({ card }) => card.id === cardId);
  if (!held) return;
  if (accept) throw new FoyerError('forbidden', 'Only a member of staff can approve this. It can be withdrawn.');
  held.card.withdrawn = true;
  resume(conversation, held, 'declined');
}

export function expireApprovals(conversation: Conversation): void {
  for (const held of pendingApprovals(conversation)) {
    if (Date.parse(held.card.expiresAt) <= Date.now()) resume(conversation, held, 'expired');
  }
}

/** Takes approvals out of the queue, and ends their turns. */
export function cancelApprovals(conversation: Conversation, turns = conversation.turns): void {
  for (const { turn, card } of pendingApprovals(conversation, turns)) {
    closeCard(conversation, turn, card, 'superseded');
    dismiss(conversation, turn, 'superseded');
  }
}

function resume(conversation: Conversation, { turn, card }: HeldApproval, status: CardStatus): void {
  closeCard(conversation, turn, card, status);
  if (turn.status === 'waiting') bringForward(conversation, turn);
  wake(conversation, turn);
  if (!card.withdrawn) markUnread(conversation, turn.id);
  conversation.updatedAt = new Date().toISOString();
  // An approved call is still sent, but the assistant does not speak over staff.
  if (isWithPerson(conversation)) dismiss(conversation, turn, 'superseded');
}

/** The outcome is news, so it goes below all that was said meanwhile. There the customer sees it, and later turns read it. */
function bringForward(conversation: Conversation, turn: TurnRecord): void {
  const { nextPosition, summary } = conversation;
  if (turn.position === nextPosition - 1) return;
  if (summary) summary.actions = summary.actions?.filter(({ position }) => position !== turn.position);
  conversation.nextPosition += POSITIONS_PER_TURN;
  moveReply(conversation, turn, { position: nextPosition + 1, createdAt: new Date().toISOString() });
  // A turn reads only what is above it, so those that are queued run first, while this call still counts as waiting.
  conversation.turns = [...conversation.turns.filter((other) => other !== turn), turn];
}
