import type { ApprovalReason } from '../../../shared/admin/approvals.js';
import type { ApprovalCard, ApprovalCardContent, ConfirmCardContent } from '../../../shared/cards.js';
import { approvalStatus, isWithStaff } from '../../conversations/approvals.js';
import type { AgentCall } from '../../conversations/conversation.js';
import { CHECK, type Scope } from '../../conversations/journal/scope.js';
import type { Call } from './call.js';
import { actionId, CallEnded } from './call-request.js';
import { confirmCard } from './card-contents.js';
import { releaseClaim } from './claims.js';
import { takePreview, warningsFor } from './confirm-stage.js';
import type { GatewayServices } from './dispatch.js';

/** Each keeps a turn in the conversation's document, and takes a member of staff's time. */
const MAX_WAITING = 10;

const REPEATS: Partial<Record<NonNullable<AgentCall['approval']>, string>> = {
  declined: 'A member of staff has turned this request down.',
  expired: 'No member of staff got to this request in time.',
  withdrawn: 'This request has been withdrawn.',
};

/**
 * Puts the call before staff, if a rule asks for that and they have not yet approved this card under that rule.
 * Resolves to whether it waited, and ends the call unless they approve.
 */
export async function approve(services: GatewayServices, call: Call): Promise<boolean> {
  const rules = unapproved(call);
  if (rules.length === 0) return false;
  releaseClaim(services, call);
  const scope = call.attempt.next('approve');
  const confirmed = call.confirmation?.card !== undefined;
  const preview = confirmed ? call.confirmation?.preview : await takePreview(services, call, scope.at('preview'));
  const shown = call.confirmation?.card ?? confirmCard(call.granted, call.arguments, preview, warningsFor(call));
  await refuseRepeat(call, scope.at('repeat'));

  const { record } = call.report;
  const action = actionId(call.granted, call.arguments);
  Object.assign(record, { approval: 'pending', action });
  const reasons = rules.map((reason) => withExpression(call, reason));
  const review = { rules: reasons, arguments: call.arguments, action, setback: call.setback };
  call.setback = undefined;
  const card = await scope.approval(approvalCard(shown, rules), { review }, confirmed);
  record.approval = approvalStatus(card);
  if (card.status !== 'accepted') throw endOf(card);

  const staffApproved = [...(call.confirmation?.staffApproved ?? []), ...rules];
  // With no confirm card, what staff saw is the card that must still be true.
  call.confirmation = { account: call.account, card: shown, preview, staffApproved };
  await catchUp(call, scope.at('meanwhile'));
  return true;
}

/**
 * An outage must not use an approval up, since the customer may have left hours ago. For an attempt that certainly
 * changed nothing: readies a new one that asks staff again, and says whether they had approved.
 */
export function returnToStaff(call: Call, setback: string): boolean {
  const { confirmation, report } = call;
  if (!confirmation?.staffApproved || report.isUncertain) return false;
  call.needsApproval = confirmation.staffApproved;
  call.confirmation = { ...confirmation, staffApproved: undefined };
  call.setback = setback;
  return true;
}

/** Spares the customer a confirm card for a call that staff have already been asked about. */
export async function ensureNotWithStaff(call: Call): Promise<void> {
  if (unapproved(call).length > 0) await refuseRepeat(call, call.attempt.at('repeat'));
}

function unapproved({ needsApproval, confirmation }: Call): ApprovalReason[] {
  return needsApproval.filter(({ rule }) => !confirmation?.staffApproved?.some((approved) => approved.rule === rule));
}

async function refuseRepeat(
  { setting, granted, arguments: args, report, confirmation }: Call,
  scope: Scope,
): Promise<void> {
  const step = { ...CHECK, confirmed: confirmation?.card !== undefined };
  const elsewhere = await scope.step(step, async () => scope.otherTurns.withStaff);
  const action = actionId(granted, args);
  const own = setting.ledger.calls.filter((call) => call !== report.record);
  const waiting = [...elsewhere, ...own.filter(isWithStaff).map((call) => call.action)];
  if (waiting.includes(action))
    throw new CallEnded('refused', 'This request is already waiting for a member of staff, and needs nothing more.');
  const earlier = own.findLast((call) => call.action === action)?.approval;
  const answer = earlier && REPEATS[earlier];
  if (answer) throw new CallEnded('refused', answer);
  if (waiting.length >= MAX_WAITING)
    throw new CallEnded('refused', `This conversation already has ${MAX_WAITING} requests waiting for staff.`);
}

/** Other turns have run during the wait. What they did must warn this call and the turn's later ones. */
async function catchUp({ setting: { ledger } }: Call, scope: Scope): Promise<void> {
  const { uncertain, done } = await scope.step({ ...CHECK, confirmed: true }, async () => {
    const { uncertain, done = [] } = scope.otherTurns.notes;
    return { uncertain, done };
  });
  ledger.notes.uncertain.push(...uncertain.filter((action) => !ledger.notes.uncertain.includes(action)));
  ledger.notes.done = done;
}

function withExpression({ setting: { rules } }: Call, reason: ApprovalReason): ApprovalReason {
  const configured = [...rules.current, ...rules.pinned].find(({ name }) => name === reason.rule);
  return { ...reason, require: configured?.require?.toString() };
}

function approvalCard(shown: ConfirmCardContent, rules: ApprovalReason[]): ApprovalCardContent {
  const { title, description, rows, tool, arguments: args, risk, mayHaveRun, doneAt } = shown;
  const reason = [...new Set(rules.flatMap(({ message }) => message ?? []))].join(' ') || undefined;
  return { kind: 'approval', title, description, rows, tool, arguments: args, risk, mayHaveRun, doneAt, reason };
}

function endOf(card: ApprovalCard): CallEnded {
  if (card.withdrawn) return new CallEnded('declined', 'They withdrew the request while it waited for staff.');
  const reason = REPEATS[approvalStatus(card)];
  return new CallEnded('refused', [reason, card.message].filter(Boolean).join(' '));
}
