import type { Filter } from 'mongodb';
import type { InboxEntry } from '../../../shared/admin/inbox.js';
import { MAX_MISSED_IN_INBOX } from '../../../shared/limits.js';
import { type Message, textOf } from '../../../shared/messages.js';
import { shorten } from '../../../shared/words.js';
import { approvalOf, pendingApprovals } from '../../conversations/approvals.js';
import type { Archive } from '../../conversations/archive.js';
import type { Conversation } from '../../conversations/conversation.js';
import { type ConversationDocument, fromDocument } from '../../conversations/conversation-document.js';
import type { Conversations } from '../../conversations/conversations.js';
import { pageBefore } from '../../conversations/reading.js';
import { summaryOf, userOf } from '../../conversations/search.js';
import { withoutSecrets } from '../../conversations/secrets.js';

const LAST_CHARS = 140;

const MAX_WAITING = 1000;

export type Reach = string[] | 'all';
/** The versions of conversations' documents, by id. */
export type Versions = Map<string, number>;

export function needsStaff(conversation: Conversation): boolean {
  return conversation.handoff !== undefined || pendingApprovals(conversation).length > 0;
}

export async function inboxVersions({ collection }: Conversations, reach: Reach): Promise<Versions> {
  const latest = (filter: Filter<ConversationDocument>, limit: number): Promise<{ _id: string; version: number }[]> =>
    collection
      .find(filter, { projection: { version: 1 }, sort: { updatedAt: -1 }, limit })
      .hint({ tenant: 1, [filter.handoff ? 'handoff' : 'approvals']: 1 })
      .toArray();
  // The tenant is always named, so that the partial indexes serve.
  const tenant = reach === 'all' ? { $gt: '' } : { $in: reach };
  // Each has its own limit, so that missed requests crowd out neither someone who waits nor another team's.
  const found = await Promise.all([
    latest({ tenant, handoff: { $exists: true, $in: ['requested', 'active'] } }, MAX_WAITING),
    latest({ tenant, approvals: { $exists: true } }, MAX_WAITING),
    ...(reach === 'all' ? [tenant] : reach).map((one) =>
      latest({ tenant: one, handoff: { $exists: true, $eq: 'missed' } }, MAX_MISSED_IN_INBOX),
    ),
  ]);
  return new Map(found.flat().map(({ _id, version }) => [_id, version]));
}

export interface Reading {
  tenant: string;
  version: number;
  /** Differs whenever anything does that staff see of it. */
  mark: string;
  /** Absent if it needs no staff. */
  entry?: InboxEntry;
}

/** A conversation that has been deleted is left out. */
export async function readEntries(
  { collection, archive }: Conversations,
  ids: string[],
): Promise<Map<string, Reading>> {
  const documents = await collection.find({ _id: { $in: ids } }).toArray();
  const readings = documents.map(async (document): Promise<[string, Reading]> => {
    const conversation = fromDocument(document);
    const { id, tenant, seq, userId, assignee, unread, staffNotes } = conversation;
    const mark = JSON.stringify([seq, userId, assignee, unread, staffNotes?.map((note) => note.id)]);
    const entry = needsStaff(conversation) ? await entryOf(archive, conversation) : undefined;
    return [id, { tenant, version: document.version, mark, entry }];
  });
  return new Map(await Promise.all(readings));
}

async function entryOf(archive: Archive, conversation: Conversation): Promise<InboxEntry> {
  const { tenant, handoff, handoffs, staffNotes = [] } = conversation;
  const [{ messages }, user] = await Promise.all([
    pageBefore(archive, conversation, conversation.nextPosition, 2),
    userOf(archive, conversation),
  ]);
  const last = messages.findLast(previewOf);
  return {
    ...summaryOf(conversation),
    tenant,
    userName: user?.name ?? user?.email,
    last: last && { role: last.role, text: shorten(withoutSecrets(previewOf(last), messages), LAST_CHARS) },
    since: handoff && (handoffs?.since ?? conversation.updatedAt),
    unanswered: Boolean(handoffs?.held.length) || handoffs?.leftWord === 'message',
    approvals: pendingApprovals(conversation).map((held) => {
      const { id, card, createdAt } = approvalOf(conversation, held);
      return { id, title: card.title, createdAt };
    }),
    noteCount: staffNotes.length,
  };
}

function previewOf(message: Message): string {
  return textOf(message) || (message.parts.find((part) => part.type === 'file')?.name ?? '');
}
