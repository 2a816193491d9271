import type { JsonObject } from '../../shared/json.js';
import type { FilePart, Message } from '../../shared/messages.js';
import type { ExportedDocument } from '../knowledge/store/catalogue.js';
import type { AuditEntry } from '../platform/events/audit.js';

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
