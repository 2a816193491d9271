import { z } from 'zod';

const label = (max: number): z.ZodString =>
  z
    .string()
    .min(1)
    .max(max)
    .regex(/^\P{Cc}*$/u, 'must not hold control characters');

export const namespaceSchema = label(128);
export const documentIdSchema = label(2048);

export const documentSchema = z.strictObject({
  id: documentIdSchema,
  /** Default: the text's opening heading, or else the id. */
  title: z.string().max(1000).optional(),
  /** Where a customer can read the document: an http(s) URL, or a path on the site. */
  url: z
    .string()
    .max(2048)
    .regex(/^(https?:\/\/\S|\/(?![/\\]))/i, 'must start with "https://", "http://" or "/"')
    .optional(),
  /** Plain text or Markdown, whose headings decide where it is cut. */
  text: z.string().regex(/\S/, 'must not be empty'),
  /** Where the document came from. `list` can filter by it. */
  source: label(2048).optional(),
});

const scope = {
  /** Only this user's searches find the document. */
  userId: label(512).optional(),
  /** Only this conversation's searches find the document. */
  conversationId: label(64).optional(),
};

const scopeSchema = z.strictObject(scope);

/** Fail with `conflict` unless this is the stored document's `updatedAt`. `never`: there must be no such document. */
const ifUpdatedAt = z.union([z.iso.datetime(), z.literal('never')], 'must be an "updatedAt", or "never"').optional();

export const deleteOptionsSchema = z.strictObject({ ...scope, ifUpdatedAt });

export const putOptionsSchema = z.strictObject({
  ...scope,
  ifUpdatedAt,
  /** Default: the document never expires. */
  ttlSeconds: z.number().positive().max(1e10).optional(),
});

export const uploadSchema = z.strictObject({
  /** It becomes the document's id, and its ending says how the file is read. */
  name: documentIdSchema,
  /** The file's bytes. */
  base64: z.string(),
});

export const uploadOptionsSchema = z.strictObject({ ifUpdatedAt });

export const searchOptionsSchema = z.strictObject({
  ...scope,
  /** The most passages to return. Default 5. */
  k: z.int().min(1).max(100).default(5),
  /** What the user asked before, oldest first, so that a follow-up is understood. */
  earlier: z.array(z.string()).default([]),
});

export const listOptionsSchema = z.strictObject({
  ...scope,
  /** The `next` of the page before. */
  after: z.string().optional(),
  /** Default 100. */
  limit: z.int().min(1).max(1000).default(100),
  source: z.string().optional(),
  /** Only the document with this id. */
  id: documentIdSchema.optional(),
});

export type KnowledgeDocument = z.input<typeof documentSchema>;
export type KnowledgeScope = z.input<typeof scopeSchema>;
export type DocumentPutOptions = z.input<typeof putOptionsSchema>;
export type DocumentDeleteOptions = z.input<typeof deleteOptionsSchema>;
export type SearchOptions = z.input<typeof searchOptionsSchema>;
export type DocumentQuery = z.input<typeof listOptionsSchema>;

export type FileUpload = z.input<typeof uploadSchema>;
export type UploadOptions = z.input<typeof uploadOptionsSchema>;

export interface PutResult {
  id: string;
  status: 'added' | 'changed' | 'unchanged';
  chunks: number;
}

export interface UploadResult extends PutResult {
  title: string;
  /** What a reader of the file would see, and was not read, such as a scanned page. */
  warnings: string[];
}

export interface Passage {
  documentId: string;
  title: string;
  url?: string;
  /** One chunk, after a line with the headings that it stands under. */
  text: string;
  /** Higher is better. Comparable only within one search. */
  score: number;
}

export interface DocumentSummary {
  id: string;
  title: string;
  url?: string;
  source?: string;
  chunks: number;
  /** ISO 8601. */
  updatedAt: string;
  expiresAt?: string;
}

export interface StoredDocument extends DocumentSummary {
  text: string;
  /** `rebuilt`: joined from its passages, so its spacing may differ. `opening`: only its first 1,000 passages. */
  form: 'exact' | 'rebuilt' | 'opening';
}

export interface DocumentPage {
  documents: DocumentSummary[];
  /** Present when there are more: pass it as `after`. */
  next?: string;
}

export interface NamespaceSummary {
  namespace: string;
  documents: number;
}

export interface ExportedDocument extends DocumentSummary {
  namespace: string;
  conversationId?: string;
  text: string;
}

/** One tenant's documents, or the shared ones. Every argument and result is plain JSON. */
export interface KnowledgeBase {
  /** Adds or replaces a document. Searches see the old version or the new one, never a mix. */
  put(namespace: string, document: KnowledgeDocument, options?: DocumentPutOptions): Promise<PutResult>;
  /** The best passages of the shared and the tenant's documents, and of the user's and conversation's if named. */
  search(namespace: string, query: string, options?: SearchOptions): Promise<Passage[]>;
  /** The documents at exactly one scope, in the order of their ids. */
  list(namespace: string, options?: DocumentQuery): Promise<DocumentPage>;
  /** A document that belongs to no user or conversation, with its text. */
  get(namespace: string, id: string): Promise<StoredDocument>;
  /** Resolves to false if there was no such document. */
  delete(namespace: string, id: string, options?: DocumentDeleteOptions): Promise<boolean>;
  namespaces(): Promise<NamespaceSummary[]>;
}
