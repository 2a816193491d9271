import type { Colleague, ConversationSummary, Principal } from 'foyer-chat/admin';
import { staffName } from '../shell/staff-name.js';

/** By account where both have one, since two colleagues may share a name. */
export function isMe(colleague: Partial<Colleague> | undefined, principal: Principal): boolean {
  if (colleague?.id !== undefined && principal.scope === 'staff') return colleague.id === principal.id;
  return colleague?.name !== undefined && colleague.name === staffName();
}

/** Who is in the conversation, or else whom it has been assigned to. */
export function ownerOf({ assignee, handoff }: ConversationSummary): Colleague | undefined {
  return handoff?.operator ? { ...assignee, name: handoff.operator } : assignee;
}

export function isHeldByMe(conversation: ConversationSummary, principal: Principal): boolean {
  return conversation.handoff?.status === 'active' && isMe(ownerOf(conversation), principal);
}
