import { HAS_APPROVALS } from './approval-queue.js';
import type { Conversations } from './conversations.js';
import { HAS_UNKNOWN_OUTCOME } from './search.js';

/** For the lists that staff read. The partial ones cost an ordinary turn nothing. */
export async function createStaffIndexes({ collection, archive }: Conversations): Promise<void> {
  await Promise.all([
    collection.createIndexes([
      { key: { tenant: 1, updatedAt: -1, _id: -1 } },
      { key: { tenant: 1, handoff: 1 }, partialFilterExpression: { handoff: { $exists: true } } },
      { key: { tenant: 1, approvals: 1 }, partialFilterExpression: HAS_APPROVALS },
    ]),
    archive.collection.createIndex(
      { tenant: 1, createdAt: -1, _id: -1 },
      { partialFilterExpression: HAS_UNKNOWN_OUTCOME.archived },
    ),
  ]);
}
