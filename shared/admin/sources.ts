import { z } from 'zod';
import {
  type FileUpload,
  type KnowledgeBase,
  namespaceSchema,
  type UploadOptions,
  type UploadResult,
} from './knowledge.js';

export const sourceIdSchema = namespaceSchema.regex(/[^.]/, 'must be more than dots');

function isWebAddress(text: string): boolean {
  if (!/^https?:\/\/\S+$/i.test(text) || !URL.canParse(text)) return false;
  const { username, password } = new URL(text);
  return username === '' && password === '';
}

export const sourceSchema = z.strictObject({
  /** A page, a sitemap, or an address that ends in `/` for the pages under it. */
  url: z
    .string()
    .trim()
    .max(2000)
    .refine(isWebAddress, 'must be a whole address that starts with "https://" or "http://", with no password in it'),
  /** Hours from the end of one sync to the next. Default 24. */
  everyHours: z.number().positive().max(8784).default(24),
  /** Where its documents go. Default: the source's id. */
  namespace: namespaceSchema.optional(),
});

export const syncOptionsSchema = z.strictObject({
  /** With false, the call returns at once, and `list` shows the result later. Default true. */
  wait: z.boolean().default(true),
});

export const sourceDeleteOptionsSchema = z.strictObject({
  /** Leave its documents in the namespace. Default false. */
  keepDocuments: z.boolean().default(false),
});

export type SourceInput = z.input<typeof sourceSchema>;
export type SyncOptions = z.input<typeof syncOptionsSchema>;
export type SourceDeleteOptions = z.input<typeof sourceDeleteOptionsSchema>;

/** What one sync did. The numbers count documents. */
export interface SyncResult {
  /** `partial`: some pages failed, or are missing and kept. `failed`: nothing could be read, and `error` says why. */
  status: 'ok' | 'partial' | 'failed';
  /** ISO 8601. */
  startedAt: string;
  finishedAt: string;
  added: number;
  changed: number;
  unchanged: number;
  removed: number;
  /** Missing from a site that looks out of order, and so not yet removed. */
  kept: number;
  /** Each keeps the version that it had. */
  failed: number;
  error?: string;
  /** The first 50 of what failed, what was kept and what was read only in part, in that order. */
  problems: { url: string; cause: string }[];
}

export interface KnowledgeSource {
  id: string;
  namespace: string;
  url: string;
  everyHours: number;
  /** `waiting`: a sync is due, and no process has started it. */
  state: 'idle' | 'waiting' | 'syncing';
  /** ISO 8601. */
  nextSyncAt: string;
  /** Absent until its first sync has ended. */
  lastSync?: SyncResult;
  /** Up to nine syncs before that one, the newest first. */
  earlierSyncs?: Omit<SyncResult, 'problems'>[];
  /** While it is syncing: the pages read, and those found so far. */
  progress?: { done: number; total: number };
}

/** Sites that a tenant's documents follow. */
export interface SourcesApi {
  /** Adds or replaces a source. A new address is synced within seconds, in the background. */
  put(id: string, source: SourceInput): Promise<KnowledgeSource>;
  /** In the order of their ids. */
  list(): Promise<KnowledgeSource[]>;
  /** Syncs now, or after the sync that is running. A site that fails is no error: see `lastSync`. */
  sync(id: string, options?: SyncOptions): Promise<KnowledgeSource>;
  /** Stops its sync and deletes it with its documents. Resolves to false if there was no such source. */
  delete(id: string, options?: SourceDeleteOptions): Promise<boolean>;
}

export interface TenantKnowledge extends KnowledgeBase {
  readonly sources: SourcesApi;
  /** Reads a file into the document of its name. One that cannot be read throws `invalid_document`, with the cause. */
  upload(namespace: string, file: FileUpload, options?: UploadOptions): Promise<UploadResult>;
}
