import type { InboxEntry, Principal } from 'foyer-chat/admin';
import { customerName, lastWords } from '../conversations/customer.js';
import { isMe, ownerOf } from './me.js';
import { addressOf } from './queue.js';

export interface News {
  title: string;
  body: string;
  address: string;
}

/** What a change to an entry should ring this person for, if anything. */
export function newsOf(before: InboxEntry | undefined, entry: InboxEntry, principal: Principal): News | undefined {
  const { handoff, last, updatedAt } = entry;
  const name = customerName(entry);
  const approval = entry.approvals.find(({ id }) => !before?.approvals.some((known) => known.id === id));
  if (approval)
    return { title: `${name} needs an approval`, body: approval.title, address: addressOf(entry, approval.id) };

  const owner = ownerOf(entry);
  const isMine = isMe(owner, principal);
  if (!handoff || (owner && !isMine)) return undefined;
  const news = (title: string): News => ({
    title,
    body: last?.role === 'user' ? lastWords(entry) : entry.title,
    address: addressOf(entry),
  });
  const hasWritten = last?.role === 'user' && updatedAt !== before?.updatedAt;
  if (handoff.status === 'active') return hasWritten && before?.handoff ? news(`${name} wrote to you`) : undefined;
  if (isMine && !(before && isMe(ownerOf(before), principal))) return news(`${name} is assigned to you`);
  if (handoff.status === 'requested')
    return before?.handoff?.status === 'requested' ? undefined : news(`${name} is waiting for a person`);
  return handoff.messageLeft && !before?.handoff?.messageLeft ? news(`${name} left a message`) : undefined;
}
