import type { Conversations } from '../conversations/conversations.js';
import type { Sessions } from '../management/admin/sessions.js';
import { needsStaff } from '../management/inbox/entries.js';
import { InboxFeed } from '../management/inbox/feed.js';
import { serveInboxSockets } from '../transport/inbox-sockets.js';
import type { Foundations } from './foundations.js';

/** Feeds the inbox from this process's writes and the others' notices, and serves it where there are sessions. */
export function openLiveInbox(
  { transport, life, log }: Pick<Foundations, 'transport' | 'life' | 'log'>,
  conversations: Conversations,
  sessions: Sessions | undefined,
): InboxFeed {
  const { io, mounts, viewers } = transport;
  const feed = new InboxFeed(conversations, log);
  conversations.onCommit(({ conversation, changed }) => {
    const { id: conversationId, tenant } = conversation;
    if (changed && needsStaff(conversation)) viewers.announce({ type: 'inbox', tenant, conversationId });
    else feed.changed(conversationId);
  });
  viewers.onNotice((notice) => {
    if (notice.type === 'inbox') feed.changed(notice.conversationId, notice.tenant);
    else if (notice.type === 'changed' || notice.type === 'deleted') feed.changed(notice.conversationId);
    else if (notice.type === 'typing') feed.typing(notice.typist);
  });
  life.atClose(async () => feed.close());
  life.every(5000, 'Checking the inbox for missed changes', () => feed.reconcile());
  if (sessions) serveInboxSockets(io, { sessions, feed, isOwnOrigin: (origin) => mounts.isOwnOrigin(origin), log });
  return feed;
}
