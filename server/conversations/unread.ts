import type { Unread } from '../../shared/events.js';
import type { Caller } from '../../shared/user.js';
import { assertOwner, type Conversations, unlessGone } from './conversations.js';
import { findMessage } from './reading.js';

const MAX_CONVERSATIONS = 30;

/** What staff have said or decided that the user has not seen, in any of their conversations, the newest first. */
export async function unreadOf(conversations: Conversations, { tenant, user }: Caller): Promise<Unread> {
  const withStaff = [
    { unread: { $exists: true } },
    { approvals: { $exists: true } },
    { handoff: { $in: ['requested', 'active', 'missed'] as const } },
  ];
  const found = await conversations.collection
    .find({ tenant, userId: user.id, $or: withStaff }, { projection: { unread: 1 } })
    .sort({ updatedAt: -1, _id: -1 })
    .limit(MAX_CONVERSATIONS)
    .toArray();
  const unread = found.flatMap(({ _id, unread }) => (unread ? { id: _id, ...unread } : []));
  const [newest] = unread;
  return {
    conversations: unread.map(({ id, count, seq }) => ({ id, count, seq })),
    latest: newest && (await previewOf(conversations, newest.id, newest.messageId)),
    awaited: found.length > 0,
  };
}

/** The user has seen the conversation as far as change `seq`. */
export async function markRead(conversations: Conversations, caller: Caller, id: string, seq: number): Promise<null> {
  await conversations.update(id, (conversation) => {
    assertOwner(conversation, caller);
    if (conversation.unread && conversation.unread.seq <= seq) conversation.unread = undefined;
  });
  return null;
}

/** Of a reply that waited for approval, the decision is the news. */
async function previewOf(conversations: Conversations, id: string, messageId: string): Promise<Unread['latest']> {
  const conversation = await conversations.read(id).catch(unlessGone);
  const message = conversation && (await findMessage(conversations.archive, conversation, messageId));
  const decided = message?.parts.findLast(
    (part) => part.type === 'card' && part.kind === 'approval' && part.status !== 'pending',
  );
  return message && { id: message.id, author: message.author, parts: decided ? [decided] : message.parts };
}
