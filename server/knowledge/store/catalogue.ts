import type {
  DocumentPage,
  DocumentQuery,
  DocumentSummary,
  ExportedDocument,
  NamespaceSummary,
} from '../../../shared/admin/knowledge.js';
import { passageText } from '../chunker.js';
import { type Collections, type DocumentRecord, type Shelf, shelfKey } from './records.js';

// Says which documents there are. One that has expired is gone, whether or not the sweep has deleted it.

export async function listDocuments(
  collections: Collections,
  shelf: Shelf,
  page: DocumentQuery & { limit: number },
): Promise<DocumentPage> {
  const { after = '', limit, source } = page;
  const id = page.id ?? { $gt: after };
  const records = await collections.documents
    .find({ shelf: shelfKey(shelf), id, ...(source !== undefined && { source }), ...unexpired() })
    .sort({ id: 1 })
    .limit(limit + 1)
    .toArray();
  const documents = records.slice(0, limit).map(summaryOf);
  return records.length > limit ? { documents, next: documents.at(-1)?.id } : { documents };
}

export function listNamespaces(collections: Collections, tenant: string): Promise<NamespaceSummary[]> {
  return collections.documents
    .aggregate<NamespaceSummary>([
      { $match: { tenant, userId: null, scope: 'tenant', ...unexpired() } },
      { $group: { _id: '$namespace', documents: { $sum: 1 } } },
      { $sort: { _id: 1 } },
      { $project: { _id: 0, namespace: '$_id', documents: 1 } },
    ])
    .toArray();
}

export async function exportDocuments(
  { documents, chunks }: Collections,
  tenant: string,
  userId: string,
): Promise<ExportedDocument[]> {
  const exported: ExportedDocument[] = [];
  for (const record of await documents.find({ tenant, userId, ...unexpired() }).toArray()) {
    const { namespace, conversationId, version } = record;
    const parts = await chunks.find({ version }).sort({ position: 1 }).toArray();
    const text = parts.map(passageText).join('\n\n');
    exported.push({ ...summaryOf(record), namespace, ...(conversationId && { conversationId }), text });
  }
  return exported;
}

export function unexpired(): { expiresAt: { $not: { $lte: Date } } } {
  return { expiresAt: { $not: { $lte: new Date() } } };
}

export function summaryOf({ id, title, url, source, chunks, updatedAt, expiresAt }: DocumentRecord): DocumentSummary {
  return {
    id,
    title,
    ...(url && { url }),
    ...(source && { source }),
    chunks,
    updatedAt: updatedAt.toISOString(),
    ...(expiresAt && { expiresAt: expiresAt.toISOString() }),
  };
}
