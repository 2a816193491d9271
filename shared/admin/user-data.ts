import type { JsonObject } from '../json.js';
import type { FilePart, Message } from '../messages.js';
import type { AuditEntry } from './events.js';
import type { ConversationOutcome, GapQuestion } from './insights.js';
import type { ExportedDocument } from './knowledge.js';
import type { RememberedAction } from './rules.js';
import type { StoredTest } from './tests.js';

export interface UserExport {
  userId: string;
  conversations: {
    id: string;
    title: string;
    summary?: string;
    email?: string;
    /** What staff noted in private is data about the user too. Who wrote it is not. */
    staffNotes?: { text: string; createdAt: string }[];
    messages: Message[];
    turns: JsonObject[];
  }[];
  installs: JsonObject[];
  connections: JsonObject[];
  files: (FilePart & { conversationId: string; createdAt: string })[];
  knowledge: ExportedDocument[];
  audit: AuditEntry[];
  actions: RememberedAction[];
  /** What has been worked out from each conversation so far: how it ended, and its questions that are in gaps. */
  insights: { conversationId: string; outcome: ConversationOutcome; questions: GapQuestion[] }[];
  /** Those that were made from their conversations, if there are any. */
  tests?: StoredTest[];
}

/** How much was erased. `found` is false when nothing was stored under that id. */
export type UserErasure = { userId: string; found: boolean } & { [Kind in keyof Omit<UserExport, 'userId'>]: number };
