import type { ConversationSummary, ConversationsApi } from 'foyer-chat/admin';
import { staffName } from './staff-name.js';

export function isMine({ handoff }: ConversationSummary): boolean {
  return handoff?.status === 'active' && handoff.operator === staffName();
}

/** Puts the conversations that this person holds back in the queue. One that a colleague takes meanwhile stays theirs. */
export async function requeueMine(api: ConversationsApi, after?: string): Promise<void> {
  const operator = staffName();
  if (!operator) return;
  const { conversations, next } = await api.list({ handoff: 'active', limit: 200, after });
  await Promise.allSettled(conversations.filter(isMine).map(({ id }) => api.handBack(id, { operator, to: 'queue' })));
  if (next) await requeueMine(api, next);
}
