import { type Message, textOf } from '../../../shared/messages.js';
import { approvalCards, approvalStatus } from '../../conversations/approvals.js';
import type { Archive } from '../../conversations/archive.js';
import type { Conversation } from '../../conversations/conversation.js';
import { pageBefore } from '../../conversations/reading.js';

export const MAX_NEWS = 30;

/** Something that staff said or decided. `id` is its message's or its card's. */
export type News = { id: string; text: string } & (
  | { kind: 'reply'; author?: string; files: string[] }
  | { kind: 'approved' | 'declined' | 'expired'; title: string }
);

/** What the customer has neither seen nor been mailed, the oldest first. Nothing that they wrote is in it. */
export async function newsOf(archive: Archive, conversation: Conversation): Promise<News[]> {
  const { unread, nextPosition, mail } = conversation;
  if (!unread) return [];
  const { messages } = await pageBefore(archive, conversation, nextPosition, MAX_NEWS);
  // A client that never says what it has read shows as much by writing.
  const since = messages.slice(messages.findLastIndex(({ role }) => role === 'user') + 1);
  return since
    .flatMap(newsIn)
    .slice(-unread.count)
    .filter(({ id }) => !mail?.told?.includes(id));
}

function newsIn(message: Message): News[] {
  const { id, role, author, parts } = message;
  if (role === 'operator') {
    const files = parts.flatMap((part) => (part.type === 'file' ? part.name : []));
    return [{ kind: 'reply', id, author, text: textOf(message), files }];
  }
  return approvalCards(message).flatMap((card) => {
    const kind = approvalStatus(card);
    const isNews = kind === 'approved' || kind === 'declined' || kind === 'expired';
    return isNews ? { kind, id: card.id, title: card.title, text: card.message ?? '' } : [];
  });
}
