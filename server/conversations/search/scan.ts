import type { Collection, Document, FindOptions } from 'mongodb';
import type { ConversationDocument } from '../conversation-document.js';
import { NEWEST_FIRST } from './filters.js';

interface Scan extends Pick<FindOptions, 'projection' | 'hint' | 'batchSize'> {
  /** Only the first conversation with each value of this field is given. */
  once: '_id' | 'userId';
  /** A message moves its conversation to the top, where the scan has been already. With this, those come at the end. */
  whole?: boolean;
}

/** The conversations that pass all of `filters`, in batches, the newest first. */
export async function* scan(
  collection: Collection<ConversationDocument>,
  filters: Document[],
  { once, whole, ...options }: Scan,
): AsyncGenerator<ConversationDocument[]> {
  const moved = { updatedAt: { $gte: new Date() } };
  const seen = new Set<string>();
  for (const $and of whole ? [filters, [...filters, moved]] : [filters]) {
    const cursor = collection.find({ $and }, { ...options, sort: NEWEST_FIRST });
    try {
      while (await cursor.hasNext()) {
        const fresh = cursor.readBufferedDocuments().filter((one) => !seen.has(one[once]) && seen.add(one[once]));
        if (fresh.length > 0) yield fresh;
      }
    } finally {
      await cursor.close();
    }
  }
}
