import { FoyerError } from '../../../shared/errors.js';
import type { Conversation } from '../../conversations/conversation.js';

// Whether a member of staff may still do what they asked. Each check throws a `conflict` that says how things stand.

/** Who acts, and the conversation's `seq` as they last read it. */
export interface Claim {
  operator?: string;
  /** Their account, since two colleagues may share a name. */
  staffId?: string;
  seenSeq?: number;
}

export function checkTakeOver(conversation: Conversation, claim: Claim & { force: boolean }): void {
  const holder = conversation.handoff?.operator;
  if (isHolder(conversation, claim)) return;
  if (isBehind(conversation, claim)) throw overtaken(conversation, 'Read it again before you take over.');
  if (holder && !claim.force) throw overtaken(conversation, 'To take it from them, pass "force".');
}

/** Someone who has never held the conversation may add a message under their own name, as a program that reports a delivery does. */
export function checkPost(conversation: Conversation, claim: Claim): void {
  const { operator } = claim;
  if (operator === undefined) checkUnnamed(conversation, 'author');
  else if (isHolder(conversation, claim)) return;
  if ((hasLost(conversation, operator) && !mayResume(conversation, operator)) || isBehind(conversation, claim))
    throw overtaken(conversation, 'Your reply was not sent. Take over to send it.');
}

export function checkHandBack(conversation: Conversation, claim: Claim): void {
  const { handoff } = conversation;
  const { operator, seenSeq } = claim;
  if (!handoff) return;
  if (operator === undefined) checkUnnamed(conversation, 'operator');
  const isColleagues = operator !== undefined && handoff.operator !== undefined && !isHolder(conversation, claim);
  // Someone who went quiet may not know that the customer is in the queue again.
  const isUnaware =
    seenSeq === undefined
      ? handoff.status === 'requested' && hasLost(conversation, operator)
      : isBehind(conversation, claim);
  if (isColleagues || isUnaware) throw overtaken(conversation, 'Nothing was handed back.');
}

export function checkAssign(conversation: Conversation, claim: Claim): void {
  if (conversation.handoff?.status === 'active' && claim.operator !== undefined && !isHolder(conversation, claim))
    throw overtaken(conversation, 'Take it over before you assign it.');
}

export function isHolder({ handoff, assignee }: Conversation, { operator, staffId }: Claim): boolean {
  if (handoff?.status !== 'active') return false;
  return staffId !== undefined && assignee?.id !== undefined ? staffId === assignee.id : operator === handoff.operator;
}

/** Once a hand-off has changed hands, a call that names nobody could be from either of them. */
function checkUnnamed(conversation: Conversation, field: string): void {
  if (conversation.handoff?.status === 'active' && (conversation.handoffs?.involved.length ?? 0) > 1)
    throw overtaken(conversation, `It has changed hands, so say who you are with "${field}".`);
}

/** For someone who does not hold it now: they did. */
function hasLost({ handoffs }: Conversation, staff: string | undefined): boolean {
  return handoffs?.operators.some((name) => name === staff) ?? false;
}

/** They were the last to hold it, and it has been handed back since. */
function mayResume({ handoffs }: Conversation, staff: string | undefined): boolean {
  return handoffs?.involved.length === 0 && handoffs.operators.at(-1) === staff;
}

function isBehind({ handoffs }: Conversation, { seenSeq }: Claim): boolean {
  return seenSeq !== undefined && seenSeq < (handoffs?.seq ?? 0);
}

function overtaken({ handoff }: Conversation, advice: string): FoyerError {
  const states = {
    none: 'The assistant has this conversation now.',
    requested: 'This conversation is in the queue now, waiting for a person.',
    active: `${handoff?.operator} has this conversation.`,
    missed: 'Nobody answered in time, so the assistant has this conversation.',
  };
  const address = handoff?.email ? ` The customer left the address ${handoff.email}.` : '';
  return new FoyerError('conflict', `${states[handoff?.status ?? 'none']}${address} ${advice}`);
}
