import { FoyerError } from '../../shared/errors.js';
import type { JsonObject } from '../../shared/json.js';
import type { FilePart, Message } from '../../shared/messages.js';
import type { Conversations } from '../conversations/conversations.js';
import type { Files } from '../conversations/files/files.js';
import { conversationIds, wholeConversation } from '../conversations/reading.js';
import { usersWithEmail } from '../conversations/search.js';
import type { Knowledge } from '../knowledge/knowledge.js';
import type { ExportedDocument } from '../knowledge/store/catalogue.js';
import type { Audit, AuditEntry } from '../platform/events/audit.js';
import type { Webhooks } from '../tenants/webhooks/webhooks.js';
import type { Connections } from '../tools/connections/connections.js';
import type { Registry } from '../tools/contracts/registry/registry.js';
import type { Viewers } from '../transport/viewers.js';

export interface Holders {
  conversations: Conversations;
  connections: Connections;
  registry: Registry;
  knowledge: Knowledge;
  files: Files;
  audit: Audit;
  webhooks: Webhooks;
  viewers: Pick<Viewers, 'announce'>;
}

export interface UserExport {
  userId: string;
  conversations: {
    id: string;
    title: string;
    summary?: string;
    email?: string;
    messages: Message[];
    turns: JsonObject[];
  }[];
  installs: JsonObject[];
  connections: JsonObject[];
  files: (FilePart & { conversationId: string; createdAt: string })[];
  knowledge: ExportedDocument[];
  audit: AuditEntry[];
}

/** How much was erased. `found` is false when nothing was stored under that id. */
export type UserErasure = { userId: string; found: boolean } & Record<Exclude<keyof UserExport, 'userId'>, number>;

type Belongings = Omit<UserExport, 'userId' | 'conversations'> & { conversations: string[] };

export async function exportUser(holders: Holders, tenant: string, userId: string): Promise<UserExport> {
  const belongings = await belongingsOf(holders, tenant, userId);
  const whole: UserExport['conversations'] = [];
  for (const id of belongings.conversations) whole.push(await wholeConversation(holders.conversations, id));
  return { userId, ...belongings, conversations: whole };
}

/** Requests to export or erase arrive by email. Given that address in place of the id, "nothing" would be a wrong answer. */
async function belongingsOf(holders: Holders, tenant: string, userId: string): Promise<Belongings> {
  const { conversations, connections, knowledge, files, audit } = holders;
  const ids: string[] = [];
  for await (const id of conversationIds(conversations, { tenant, userId })) ids.push(id);
  const belongings = {
    conversations: ids,
    ...(await connections.exportUser(tenant, userId)),
    files: await files.exportUser(tenant, userId),
    knowledge: await knowledge.exportUser(tenant, userId),
    audit: await audit.exportUser(tenant, userId),
  };
  const owners = isEmpty(belongings) && userId.includes('@') ? await usersWithEmail(conversations, tenant, userId) : [];
  if (owners.length === 0) return belongings;
  const named = owners.map((id) => JSON.stringify(id)).join(', ');
  throw new FoyerError('not_found', `There is no user with the id "${userId}". That address was given by ${named}.`);
}

function isEmpty(belongings: Belongings): boolean {
  return Object.values(belongings).every((list) => list.length === 0);
}

// What owns a thing goes last, so that an erasure which fails midway can be asked for again.

export async function eraseConversation(
  { conversations, knowledge, files, webhooks, viewers }: Holders,
  tenant: string,
  conversationId: string,
): Promise<void> {
  await Promise.all([files, knowledge].map((holder) => holder.eraseConversation(tenant, conversationId)));
  await conversations.delete(conversationId);
  // Deleting hands over the conversation's last events, and a turn or an upload may have written meanwhile.
  await Promise.all([files, knowledge, webhooks].map((holder) => holder.eraseConversation(tenant, conversationId)));
  viewers.announce({ type: 'deleted', conversationId });
}

export async function eraseUser(holders: Holders, tenant: string, userId: string): Promise<UserErasure> {
  const { conversations, connections, knowledge, files, audit, webhooks } = holders;
  const had = await belongingsOf(holders, tenant, userId);
  for await (const id of conversationIds(conversations, { tenant, userId }))
    await eraseConversation(holders, tenant, id);
  await conversations.looseEnds.erase({ tenant, userId });
  await Promise.all([connections, knowledge, files, audit, webhooks].map((holder) => holder.eraseUser(tenant, userId)));
  return {
    userId,
    found: !isEmpty(had),
    conversations: had.conversations.length,
    installs: had.installs.length,
    connections: had.connections.length,
    files: had.files.length,
    knowledge: had.knowledge.length,
    audit: had.audit.length,
  };
}

export async function eraseTenant(holders: Holders, tenant: string): Promise<void> {
  const { conversations, connections, registry, knowledge, files, audit, webhooks, viewers } = holders;
  viewers.announce({ type: 'dismissed', tenant });
  await webhooks.eraseTenant(tenant);
  for await (const id of conversationIds(conversations, { tenant })) await eraseConversation(holders, tenant, id);
  await conversations.looseEnds.erase({ tenant });
  await Promise.all([connections, registry, knowledge, files, audit].map((holder) => holder.eraseTenant(tenant)));
}
