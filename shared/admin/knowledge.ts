import { z } from 'zod';
import { type ErrorCode, FoyerError } from '../errors.js';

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
export type PutOptions = z.input<typeof putOptionsSchema>;
export type DeleteOptions = z.input<typeof deleteOptionsSchema>;
export type SearchOptions = z.input<typeof searchOptionsSchema>;
export type ListOptions = z.input<typeof listOptionsSchema>;

export interface PutResult {
  id: string;
  status: 'added' | 'changed' | 'unchanged';
  chunks: number;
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

export interface DocumentPage {
  documents: DocumentSummary[];
  /** Present when there are more: pass it as `after`. */
  next?: string;
}

export interface NamespaceSummary {
  namespace: string;
  documents: number;
}

export interface Embedder {
  model: string;
  /** How long one batch of documents may take. Default: 60,000. */
  stallMs?: number;
  embed(texts: string[], signal: AbortSignal): Promise<number[][]>;
}

/** Parses one argument of a public method, or throws an error that names it. */
export function parseArgument<Schema extends z.ZodType>(
  name: string,
  schema: Schema,
  value: unknown,
  code: ErrorCode = 'invalid_request',
): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path, message }) => ({ path: [name, ...path].join('.'), message }));
  throw new FoyerError(code, problems.map(({ path, message }) => `${path}: ${message}`).join('\n'), { problems });
}
