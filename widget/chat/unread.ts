import type { Unread } from '../../shared/events.js';
import type { Visit } from './visit.js';

/** The conversations in which staff wait to be read. What a tab of this browser has just shown is not among them. */
export function unreadConversations({ memory, pigeonhole }: Visit): Unread['conversations'] {
  const { seenIn, seen } = memory.browser.read();
  return pigeonhole.unread?.conversations.filter(({ id, seq }) => id !== seenIn || seq > seen) ?? [];
}

/** Counts the unread replies in every conversation. With the customer `looking`, the open one has none from now on. */
export function countUnread(visit: Visit, looking: boolean): number {
  const { chat } = visit;
  const here = chat ? visit.memory.unread(chat, looking) : 0;
  if (chat && looking) {
    chat.markRead().catch(() => {});
    visit.pigeonhole.take(chat.conversationId);
  }
  return unreadConversations(visit).reduce(
    (sum, { id, count }) => sum + (id === chat?.conversationId ? Math.max(0, count - here) : count),
    here,
  );
}
