import type { RememberedAction } from '../../shared/admin/rules.js';
import type { Json } from '../../shared/json.js';
import type { Conversations } from './conversations.js';

export type DoneCall = RememberedAction & { result?: Json };

/** The calls that were done in a conversation's other turns, however long ago. Those turns may be later than this one. */
export async function callsBeside(
  conversations: Pick<Conversations, 'read' | 'recent'>,
  conversationId: string,
  turnId: string,
): Promise<DoneCall[]> {
  const conversation = await conversations.read(conversationId);
  const entries = await conversations.recent.between(conversation, 0, conversation.nextPosition);
  return entries
    .filter(({ message }) => message.id !== turnId)
    .flatMap(({ message, calls }) =>
      calls
        .filter(({ outcome }) => outcome === 'done')
        .map(({ tool, source, arguments: args, result, onPage, at = message.createdAt }) => ({
          tool,
          source,
          arguments: args,
          result: onPage ? null : result,
          at,
        })),
    );
}
