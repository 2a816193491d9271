import { approvalId } from '../../shared/admin/approval-id.js';
import type { Approval, ApprovalStatus } from '../../shared/admin/approvals.js';
import type { ApprovalCard } from '../../shared/cards.js';
import { cardsOf, type Message } from '../../shared/messages.js';
import { type AgentCall, type Conversation, note, replyOf, type TurnRecord } from './conversation.js';
import { withoutSecrets } from './secrets.js';

// An approval has no record of its own. It is a card in a reply, with that card's step and its turn's decision.

export interface HeldApproval {
  turn: TurnRecord;
  card: ApprovalCard;
}

const STATUSES: Record<ApprovalCard['status'], ApprovalStatus> = {
  pending: 'pending',
  accepted: 'approved',
  declined: 'declined',
  expired: 'expired',
  superseded: 'cancelled',
};

export function approvalStatus(card: ApprovalCard): ApprovalStatus {
  return card.withdrawn ? 'withdrawn' : STATUSES[card.status];
}

export function approvalCards(reply: Message | undefined): ApprovalCard[] {
  return reply ? cardsOf(reply).filter((card) => card.kind === 'approval') : [];
}

export function pendingApprovals(conversation: Conversation, turns = conversation.turns): HeldApproval[] {
  return turns.flatMap((turn) =>
    approvalCards(replyOf(conversation, turn)).flatMap((card) => (card.status === 'pending' ? { turn, card } : [])),
  );
}

/** As of its turn's last pause. Staff may have decided since, but the call has not gone on. */
export function isWithStaff({ outcome, approval }: AgentCall): boolean {
  return outcome === 'dismissed' && approval === 'pending';
}

export function approvalOf(
  conversation: Conversation,
  { turn, card }: HeldApproval,
  messages = conversation.messages,
): Approval {
  const step = turn.steps.filter((step) => step.kind === 'card').find(({ value }) => value?.cardId === card.id);
  const { rules = [], arguments: args = card.arguments, action, setback } = step?.value?.review ?? {};
  const { title, description, rows, mayHaveRun, doneAt } = card;
  const approval: Approval = {
    id: approvalId(conversation.id, card.id),
    status: approvalStatus(card),
    conversationId: conversation.id,
    turnId: turn.id,
    userId: conversation.userId,
    userName: turn.user.name ?? turn.user.email,
    tool: card.tool,
    arguments: args,
    rule: rules[0]?.rule ?? '',
    rules,
    card: { title, description, rows, mayHaveRun, doneAt },
    createdAt: new Date(step?.startedAt ?? turn.createdAt).toISOString(),
    expiresAt: card.expiresAt,
    setback,
    decision: turn.decisions?.[card.id],
    result: card.status === 'accepted' ? resultOf(turn, action) : undefined,
  };
  return withoutSecrets(approval, messages);
}

function resultOf({ calls, status }: TurnRecord, action: string | undefined): Approval['result'] {
  const call = calls.findLast((made) => made.action === action);
  const isOpen = call?.outcome === 'dismissed' && status !== 'ended';
  return call && !isOpen ? { outcome: call.outcome, reason: call.reason } : undefined;
}

/** Tells listeners, webhooks and the audit log how an approval stands now. */
export function noteApproval(conversation: Conversation, held: HeldApproval): void {
  const { id, status, turnId, tool, arguments: args, rule, expiresAt, decision } = approvalOf(conversation, held);
  const { operator, note: remark, message } = decision ?? {};
  const about = { approvalId: id, status, turnId, tool, arguments: args, rule, title: held.card.title, expiresAt };
  note(conversation, 'approval', { ...about, operator, note: remark, message });
}

/** A key for each waiting approval. The keys sort in the order of the queue. */
export function queueKeys(conversation: Conversation): string[] | undefined {
  const keys = pendingApprovals(conversation).map((held) => queueKey(approvalOf(conversation, held)));
  return keys.length > 0 ? keys : undefined;
}

export function queueKey({ createdAt, id }: Approval): string {
  return `${Date.parse(createdAt)}_${id}`;
}
