import { FoyerError } from '../../shared/errors.js';
import type { Request } from '../../shared/requests.js';
import type { Caller } from '../../shared/user.js';
import type { Conversations } from '../conversations/conversations.js';
import { findMessage } from '../conversations/reading.js';

/**
 * A sign-in in another tab can move a visitor's conversation between the storing of a message and its answer. The repeat then
 * finds no conversation, and a refusal would have the customer send it twice. Only who wrote it has both of its random ids.
 */
export async function wasStoredBeforeMove(
  conversations: Conversations,
  { tenant, user }: Caller,
  { conversationId, id }: Request<'message:send'>,
  error: unknown,
): Promise<boolean> {
  if (user.signedIn || !(error instanceof FoyerError) || error.code !== 'not_found') return false;
  const conversation = await conversations.read(conversationId);
  if (conversation.tenant !== tenant) return false;
  return (await findMessage(conversations.archive, conversation, id))?.role === 'user';
}
