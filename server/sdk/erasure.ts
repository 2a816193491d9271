import type { Connections } from '../connections/connections.js';
import type { Registry } from '../contracts/registry/registry.js';
import type { Conversations } from '../conversations/conversations.js';
import { conversationIds } from '../conversations/reading.js';
import type { Files } from '../files/files.js';
import type { Knowledge } from '../knowledge/knowledge.js';
import type { Viewers } from '../transport/viewers.js';

export interface Holders {
  conversations: Conversations;
  connections: Connections;
  registry: Registry;
  knowledge: Knowledge;
  files: Files;
  viewers: Pick<Viewers, 'announce'>;
}

// What owns a thing goes last, so that an erasure which fails midway can be asked for again.

export async function eraseConversation(
  { conversations, knowledge, files, viewers }: Holders,
  tenant: string,
  conversationId: string,
): Promise<void> {
  await Promise.all([
    files.eraseConversation(tenant, conversationId),
    knowledge.eraseConversation(tenant, conversationId),
  ]);
  await conversations.delete(conversationId);
  viewers.announce({ type: 'deleted', conversationId });
}

export async function eraseTenant(holders: Holders, tenant: string): Promise<void> {
  const { conversations, connections, registry, knowledge, files, viewers } = holders;
  viewers.announce({ type: 'dismissed', tenant });
  for await (const id of conversationIds(conversations, { tenant })) await eraseConversation(holders, tenant, id);
  await Promise.all([connections, registry, knowledge, files].map((holder) => holder.eraseTenant(tenant)));
}
