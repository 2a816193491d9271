import type { UserExport } from '../../shared/admin/user-data.js';

/**
 * A part that keeps a tenant's or a user's data, with what it does when that data is asked for, moved or removed.
 * Each removal may be repeated, so one that fails midway can be asked for again.
 */
export interface DataStore {
  exportUser?(tenant: string, userId: string): Promise<Partial<Omit<UserExport, 'userId' | 'conversations'>>>;
  /** A visitor has signed in. */
  moveUser?(tenant: string, visitorId: string, userId: string): Promise<void>;
  eraseConversation?(tenant: string, conversationId: string): Promise<void>;
  eraseUser?(tenant: string, userId: string): Promise<void>;
  /** For `retention_days`: what does not go with a conversation. */
  eraseBefore?(tenant: string, cutoff: Date): Promise<void>;
  eraseTenant?(tenant: string): Promise<void>;
  /** Encrypts what it has sealed again, under the present secret. */
  reseal?(): Promise<void>;
}
