import { readApprovalId } from '../../shared/admin/approval-id.js';
import type { Approval, ApprovalPage } from '../../shared/admin/approvals.js';
import { FoyerError } from '../../shared/errors.js';
import { readCursor } from '../platform/database/cursor.js';
import { approvalCards, approvalOf, pendingApprovals, queueKey } from './approvals.js';
import type { Archive } from './archive.js';
import type { Conversation } from './conversation.js';
import { fromDocument } from './conversation-document.js';
import type { Conversations } from './conversations.js';
import { findMessage } from './reading.js';

const HAS_APPROVALS = { approvals: { $exists: true } };

interface Queued {
  page: { _id: string; approvals: string }[];
  all: { total: number }[];
}

export function noSuchApproval(): FoyerError {
  return new FoyerError('not_found', 'There is no such approval. Its conversation may have been deleted.');
}

/** A tenant's waiting approvals, the oldest first. */
export async function waitingApprovals(
  { collection }: Pick<Conversations, 'collection'>,
  tenant: string,
  { after, limit }: { after?: string; limit: number },
): Promise<ApprovalPage> {
  if (after !== undefined) readCursor(after);
  const page = [{ $match: { approvals: { $gt: after ?? '' } } }, { $sort: { approvals: 1 } }, { $limit: limit + 1 }];
  const queued = await collection
    .aggregate<Queued>([
      { $match: { tenant, ...HAS_APPROVALS } },
      { $project: { approvals: 1 } },
      { $unwind: '$approvals' },
      { $facet: { page, all: [{ $count: 'total' }] } },
    ])
    .next();
  const found = queued?.page ?? [];
  const wanted = found.slice(0, limit);
  const documents = await collection.find({ _id: { $in: wanted.map(({ _id }) => _id) } }).toArray();
  const waiting = documents
    .map(fromDocument)
    .flatMap((conversation) => pendingApprovals(conversation).map((held) => approvalOf(conversation, held)));
  const byKey = new Map(waiting.map((approval) => [queueKey(approval), approval]));
  return {
    approvals: wanted.flatMap(({ approvals: key }) => byKey.get(key) ?? []),
    total: queued?.all[0]?.total ?? 0,
    next: found.length > limit ? wanted.at(-1)?.approvals : undefined,
  };
}

export async function hasApprovals({ collection }: Pick<Conversations, 'collection'>, id: string): Promise<boolean> {
  return (await collection.countDocuments({ _id: id, ...HAS_APPROVALS })) > 0;
}

/** One approval of this conversation, in any status. */
export async function findApproval(archive: Archive, conversation: Conversation, id: string): Promise<Approval> {
  const { turnId, cardId } = readApprovalId(id);
  const reply = await findMessage(archive, conversation, turnId);
  const card = approvalCards(reply).find((card) => card.id === cardId);
  const turn =
    card && (conversation.turns.find((turn) => turn.id === turnId) ?? (await archive.turn(conversation.id, turnId)));
  if (!reply || !turn) throw noSuchApproval();
  return approvalOf(conversation, { turn, card }, [reply]);
}
