import type { Conversations } from './conversations.js';
import { HAS_UNKNOWN_OUTCOME } from './search.js';

/** For the lists that staff read. The partial ones cost an ordinary turn nothing. */
export async function createStaffIndexes({ collection, archive }: Conversations): Promise<void> {
  await Promise.all([
    collection.createIndexes([
      { key: { tenant: 1, updatedAt: -1, _id: -1 } },
      { key: { tenant: 1, handoff: 1 }, partialFilterExpression: { handoff: { $exists: true } } },
    ]),
    archive.collection.createIndex(
      { tenant: 1, createdAt: -1, _id: -1 },
      { partialFilterExpression: HAS_UNKNOWN_OUTCOME.archived },
    ),
  ]);
}
