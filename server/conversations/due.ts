import { cardsOf } from '../../shared/messages.js';
import { type Conversation, hasWork, settledMessages } from './conversation.js';

/** How long the process that settled a message has to archive it, before a sweep does. */
const ARCHIVE_GRACE_MS = 10_000;

/** When a sweep must next look at a conversation, its lease aside: for unowned work, an expiry, or archiving. */
export function dueAt(conversation: Conversation): Date | undefined {
  const times = conversation.messages
    .flatMap(cardsOf)
    .flatMap(({ status, expiresAt }) => (status === 'pending' ? [Date.parse(expiresAt)] : []));
  if (hasWork(conversation) && !conversation.lease) times.push(Date.now());
  if (conversation.handoffUntil !== undefined) times.push(conversation.handoffUntil);
  if (settledMessages(conversation).length > 0 || conversation.outbox.length > 0)
    times.push(Date.now() + ARCHIVE_GRACE_MS);
  return times.length > 0 ? new Date(Math.min(...times)) : undefined;
}
