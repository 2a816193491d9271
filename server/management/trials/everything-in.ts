import type { Message } from '../../../shared/messages.js';
import type { Archive } from '../../conversations/archive.js';
import { type Conversation, mergeMessages, type TurnRecord } from '../../conversations/conversation.js';

/** All of a conversation's messages and turns, archived or not, in order. */
export async function everythingIn(
  archive: Pick<Archive, 'whole'>,
  conversation: Conversation,
): Promise<{ messages: Message[]; turns: TurnRecord[] }> {
  const archived = await archive.whole(conversation.id);
  const turns = [...archived.flatMap(({ turn }) => turn ?? []), ...conversation.turns];
  return {
    messages: mergeMessages(
      archived.map(({ message }) => message),
      conversation.messages,
    ),
    turns: [...new Map(turns.map((turn) => [turn.id, turn])).values()].sort((a, b) => a.position - b.position),
  };
}
