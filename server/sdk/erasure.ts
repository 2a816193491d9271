import type { JsonObject } from '../../shared/json.js';
import type { FilePart, Message } from '../../shared/messages.js';
import type { Connections } from '../connections/connections.js';
import type { Registry } from '../contracts/registry/registry.js';
import type { Conversations } from '../conversations/conversations.js';
import { conversationIds, wholeConversation } from '../conversations/reading.js';
import type { Audit, AuditEntry } from '../events/audit.js';
import type { Files } from '../files/files.js';
import type { Knowledge } from '../knowledge/knowledge.js';
import type { ExportedDocument } from '../knowledge/store/catalogue.js';
import type { Tenants } from '../tenants/tenants.js';
import type { Viewers } from '../transport/viewers.js';
import type { Webhooks } from '../webhooks/webhooks.js';

const DAY_MS = 24 * 60 * 60 * 1000;
const TENANT_PAGE = 200;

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

export async function exportUser(
  { conversations, connections, knowledge, files, audit }: Holders,
  tenant: string,
  userId: string,
): Promise<UserExport> {
  const whole: UserExport['conversations'] = [];
  for await (const id of conversationIds(conversations, { tenant, userId }))
    whole.push(await wholeConversation(conversations, id));
  return {
    userId,
    conversations: whole,
    ...(await connections.exportUser(tenant, userId)),
    files: await files.exportUser(tenant, userId),
    knowledge: await knowledge.exportUser(tenant, userId),
    audit: await audit.exportUser(tenant, userId),
  };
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

export async function eraseUser(holders: Holders, tenant: string, userId: string): Promise<void> {
  const { conversations, connections, knowledge, files, audit, webhooks } = holders;
  for await (const id of conversationIds(conversations, { tenant, userId }))
    await eraseConversation(holders, tenant, id);
  await Promise.all([connections, knowledge, files, audit, webhooks].map((holder) => holder.eraseUser(tenant, userId)));
}

export async function eraseTenant(holders: Holders, tenant: string): Promise<void> {
  const { conversations, connections, registry, knowledge, files, audit, webhooks, viewers } = holders;
  viewers.announce({ type: 'dismissed', tenant });
  await webhooks.eraseTenant(tenant);
  for await (const id of conversationIds(conversations, { tenant })) await eraseConversation(holders, tenant, id);
  await Promise.all([connections, registry, knowledge, files, audit].map((holder) => holder.eraseTenant(tenant)));
}

/** Removes what is older than each tenant's `retention_days`. A conversation's age is that of its last message. */
export async function applyRetention(holders: Holders, tenants: Pick<Tenants, 'list' | 'current'>): Promise<void> {
  for (
    let page = await tenants.list({ limit: TENANT_PAGE });
    page.length > 0;
    page = await tenants.list({ after: page.at(-1)?.id, limit: TENANT_PAGE })
  ) {
    for (const { id: tenant } of page) {
      const days = (await tenants.current(tenant)).config.retention_days;
      if (days === undefined) continue;
      const cutoff = new Date(Date.now() - days * DAY_MS);
      for await (const id of conversationIds(holders.conversations, { tenant, updatedAt: { $lt: cutoff } })) {
        if (await holders.conversations.closeIfIdleSince(id, cutoff)) await eraseConversation(holders, tenant, id);
      }
      await holders.audit.eraseBefore(tenant, cutoff);
    }
  }
}
