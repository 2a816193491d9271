import { FoyerError } from '../../shared/errors.js';
import type { Caller } from '../../shared/user.js';
import type { Conversations } from '../conversations/conversations.js';
import { isDuplicateKey } from '../platform/database/errors.js';

/**
 * Makes the conversation that a client has named, unless it exists. A client names its new conversations so that a
 * message written offline has a place, and two tabs that both send it make one. Whose it is, the caller must still check.
 */
export async function beginNamed(conversations: Conversations, caller: Caller, id: string): Promise<void> {
  if (!/^[0-9a-f]{24}$/.test(id))
    throw new FoyerError('invalid_request', 'The id of a new conversation must be 24 random hexadecimal digits.');
  try {
    await conversations.create(caller, id);
  } catch (error) {
    if (!isDuplicateKey(error)) throw error;
  }
}
