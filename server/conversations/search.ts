import type { Document } from 'mongodb';
import type { z } from 'zod';
import type {
  ConversationPage,
  ConversationSummary,
  conversationQuerySchema,
} from '../../shared/admin/conversations.js';
import { textOf } from '../../shared/messages.js';
import type { User } from '../../shared/user.js';
import { shorten } from '../../shared/words.js';
import { readCursor, writeCursor } from '../platform/database/cursor.js';
import type { Archive } from './archive.js';
import type { Conversation } from './conversation.js';
import { type ConversationDocument, fromDocument } from './conversation-document.js';
import type { Conversations } from './conversations.js';
import { figureFilter, outcomeNow } from './digest.js';
import { pageBefore } from './reading.js';
import { excerptOf } from './search/excerpt.js';
import {
  BY_TIME,
  BY_USER,
  conversationFilters,
  explainSlowSearch,
  following,
  MAX_SEARCH_MS,
  markFilters,
  NEWEST_FIRST,
} from './search/filters.js';
import { withoutSecrets } from './secrets.js';

const LAST_CHARS = 140;
const EXCERPTED_MESSAGES = 50;

/** One demand on a conversation's messages. Some are in the archive, and some still in the conversation itself. */
export interface MessageTest {
  archived: Document;
  /** Narrows the unsettled conversations by their JSON, before `holds` reads them. */
  hint: string;
  holds(conversation: Conversation): boolean;
}

export const HAS_UNKNOWN_OUTCOME: MessageTest = {
  archived: { 'stats.unknownOutcomes': { $gt: 0 } },
  hint: '"outcome":"unknown"',
  holds: ({ turns }) => turns.some(({ calls }) => calls.some(({ outcome }) => outcome === 'unknown')),
};

export async function searchConversations(
  conversations: Conversations,
  tenant: string,
  query: z.output<typeof conversationQuerySchema>,
): Promise<ConversationPage> {
  const { userId, search, after, limit } = query;
  const figure = figureFilter(query);
  const filters = [
    ...conversationFilters(tenant, query),
    // An entry that is current spares the look into the archive.
    ...markFilters(query).map((marked) => ({ $or: [marked, { digestedBy: { $exists: false } }] })),
    ...(after === undefined ? [] : [following(readCursor(after))]),
  ];
  // Otherwise MongoDB tries a search on several indexes at once.
  const hint = search?.trim() ? (userId === undefined ? BY_TIME : BY_USER) : undefined;
  const pipeline: Document[] = [{ $match: { $and: filters } }, { $sort: NEWEST_FIRST }];
  for (const [test, wanted] of testsOf(query)) {
    // Read before the archive, so that a message which moves meanwhile is seen at least once.
    const unsettled = (await unsettledWith(conversations, tenant, test)).map(({ id }) => id);
    const archived = [{ $match: test.archived }, { $limit: 1 }, { $project: { _id: 1 } }];
    const source = {
      from: conversations.archive.collection.collectionName,
      localField: '_id',
      foreignField: 'conversationId',
    };
    pipeline.push(
      { $lookup: { ...source, pipeline: archived, as: 'hits' } },
      { $match: { [wanted ? '$or' : '$nor']: [{ 'hits.0': { $exists: true } }, { _id: { $in: unsettled } }] } },
    );
  }
  const found = await conversations.collection
    .aggregate<ConversationDocument>([...pipeline, { $limit: limit + 1 }, { $unset: 'search' }], {
      maxTimeMS: MAX_SEARCH_MS,
      hint,
    })
    .toArray()
    .catch(explainSlowSearch);
  const last = found.length > limit ? found[limit - 1] : undefined;
  return {
    conversations: await Promise.all(
      found.slice(0, limit).map(async (document) => ({
        ...(await listed(conversations.archive, fromDocument(document), search?.trim())),
        outcome:
          document.digest && (figure || document.digestedBy)
            ? outcomeNow(document.digest, query.quietMinutes)
            : undefined,
      })),
    ),
    next: last && writeCursor({ at: last.updatedAt, id: last._id }),
  };
}

/** Conversations that pass `test` with messages or turns that are not archived yet. */
export async function unsettledWith(
  conversations: Conversations,
  tenant: string,
  test: MessageTest,
): Promise<Conversation[]> {
  const unsettled = [{ dueAt: { $exists: true } }, { 'lease.until': { $exists: true } }];
  const filter = { tenant, $or: unsettled, state: { $regex: literal(test.hint), $options: 'i' } };
  return (await conversations.collection.find(filter).toArray()).map(fromDocument).filter(test.holds);
}

export function summaryOf(conversation: Conversation): ConversationSummary {
  const { id, userId, title, createdAt, updatedAt, seq, handoff, handoffSummary: summary, handoffUntil } = conversation;
  const until = handoffUntil === undefined ? undefined : new Date(handoffUntil).toISOString();
  return {
    id,
    userId,
    title,
    createdAt,
    updatedAt,
    seq,
    handoff: handoff && { ...handoff, summary, until },
    assignee: conversation.assignee,
    unread: conversation.unread?.count,
    handedOff: handoff || conversation.handoffs ? true : undefined,
    email: conversation.email ?? handoff?.email,
  };
}

async function listed(archive: Archive, conversation: Conversation, search?: string): Promise<ConversationSummary> {
  const flagged = { conversationId: conversation.id, $or: [{ rating: { $ne: null } }, HAS_UNKNOWN_OUTCOME.archived] };
  const [{ messages }, user, marked] = await Promise.all([
    pageBefore(archive, conversation, conversation.nextPosition, search ? EXCERPTED_MESSAGES : 2),
    userOf(archive, conversation),
    archive.collection.find(flagged, { projection: { rating: 1, stats: 1 } }).toArray(),
  ]);
  const last = messages.findLast(textOf);
  return {
    ...summaryOf(conversation),
    userName: user?.name ?? user?.email,
    last: last && { role: last.role, text: shorten(withoutSecrets(textOf(last), messages), LAST_CHARS) },
    match: search ? excerptOf(messages, search) : undefined,
    flags: {
      feedback: (['down', 'up'] as const).find((wanted) => marked.some(({ rating }) => rating === wanted)),
      unknownOutcome: marked.some(({ stats }) => stats?.unknownOutcomes),
    },
  };
}

/** Format 1 kept a user's name only in their turns. */
export async function userOf({ collection }: Archive, { id, user, turns }: Conversation): Promise<User | undefined> {
  if (user) return user;
  if (turns.length > 0) return turns.at(-1)?.user;
  const filter = { conversationId: id, turn: { $exists: true } };
  const found = await collection.findOne(filter, { projection: { turn: 1 }, sort: { position: -1 } });
  return found?.turn ? JSON.parse(found.turn).user : undefined;
}

/** The users whose token gave this address, or who left it for staff. */
export async function usersWithEmail(conversations: Conversations, tenant: string, email: string): Promise<string[]> {
  const state = { $regex: literal(`"email":${JSON.stringify(email.trim())}`), $options: 'i' };
  return conversations.collection.distinct('userId', { tenant, state }, { maxTimeMS: MAX_SEARCH_MS });
}

function testsOf(query: z.output<typeof conversationQuerySchema>): [MessageTest, wanted: boolean][] {
  const { feedback, unknownOutcome } = query;
  const tests: [MessageTest, boolean][] = [];
  if (unknownOutcome !== undefined) tests.push([HAS_UNKNOWN_OUTCOME, unknownOutcome]);
  if (feedback) tests.push([hasRating(feedback), true]);
  return tests;
}

function hasRating(rating: string): MessageTest {
  return {
    archived: { rating },
    hint: `"rating":"${rating}"`,
    holds: ({ messages }) => messages.some(({ feedback }) => feedback?.rating === rating),
  };
}

function literal(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
