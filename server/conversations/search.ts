import { type Document, MongoServerError } from 'mongodb';
import type { z } from 'zod';
import type {
  ConversationPage,
  ConversationSummary,
  conversationQuerySchema,
} from '../../shared/admin/conversations.js';
import { FoyerError } from '../../shared/errors.js';
import { textOf } from '../../shared/messages.js';
import type { User } from '../../shared/user.js';
import { shorten } from '../../shared/words.js';
import { olderThan, readCursor, writeCursor } from '../platform/database/cursor.js';
import type { Archive } from './archive.js';
import type { Conversation } from './conversation.js';
import { type ConversationDocument, fromDocument } from './conversation-document.js';
import type { Conversations } from './conversations.js';
import { figureFilter, outcomeNow } from './digest.js';
import { pageBefore } from './reading.js';

const LAST_CHARS = 140;
const MAX_SEARCH_MS = 30_000;
const IN_THE_INBOX = ['requested', 'active', 'missed'];
const HANDOFF_GROUPS: Record<string, string[]> = { any: IN_THE_INBOX, ever: [...IN_THE_INBOX, 'ended'] };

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
  const { userId, handoff, from, before, after, limit } = query;
  const figure = figureFilter(query);
  const filters = [
    { tenant, seq: { $gt: 0 } },
    userId !== undefined && { userId },
    handoff && { handoff: { $exists: true, $in: HANDOFF_GROUPS[handoff] ?? [handoff] } },
    from && { updatedAt: { $gte: new Date(from) } },
    before && { updatedAt: { $lt: new Date(before) } },
    figure,
    after !== undefined && olderThan('updatedAt', readCursor(after)),
  ];
  const pipeline: Document[] = [{ $match: { $and: filters.filter(Boolean) } }, { $sort: { updatedAt: -1, _id: -1 } }];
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
    .aggregate<ConversationDocument>([...pipeline, { $limit: limit + 1 }], { maxTimeMS: MAX_SEARCH_MS })
    .toArray()
    .catch(explainSlowSearch);
  const last = found.length > limit ? found[limit - 1] : undefined;
  return {
    conversations: await Promise.all(
      found.slice(0, limit).map(async (document) => ({
        ...(await listed(conversations.archive, fromDocument(document))),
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

async function listed(archive: Archive, conversation: Conversation): Promise<ConversationSummary> {
  const flagged = { conversationId: conversation.id, $or: [{ rating: { $ne: null } }, HAS_UNKNOWN_OUTCOME.archived] };
  const [{ messages }, user, marked] = await Promise.all([
    pageBefore(archive, conversation, conversation.nextPosition, 2),
    userOf(archive, conversation),
    archive.collection.find(flagged, { projection: { rating: 1, stats: 1 } }).toArray(),
  ]);
  const last = messages.findLast(textOf);
  return {
    ...summaryOf(conversation),
    userName: user?.name ?? user?.email,
    last: last && { role: last.role, text: shorten(textOf(last), LAST_CHARS) },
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
  const { search = '', feedback, unknownOutcome } = query;
  const words = search.match(/[^\s\p{Cc}]+/gu) ?? [];
  const tests: [MessageTest, boolean][] = [];
  if (unknownOutcome !== undefined) tests.push([HAS_UNKNOWN_OUTCOME, unknownOutcome]);
  if (feedback) tests.push([hasRating(feedback), true]);
  if (words.length > 0) tests.push([hasWords(words), true]);
  return tests;
}

function hasRating(rating: string): MessageTest {
  return {
    archived: { rating },
    hint: `"rating":"${rating}"`,
    holds: ({ messages }) => messages.some(({ feedback }) => feedback?.rating === rating),
  };
}

function hasWords(words: string[]): MessageTest {
  const patterns = words.map((word) => new RegExp(literal(word), 'iu'));
  return {
    archived: { $and: words.map((word) => ({ text: { $regex: literal(word), $options: 'i' } })) },
    hint: JSON.stringify(words[0]).slice(1, -1),
    holds: ({ messages }) => messages.map(textOf).some((text) => patterns.every((pattern) => pattern.test(text))),
  };
}

function literal(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

function explainSlowSearch(error: unknown): never {
  if (!(error instanceof MongoServerError) || error.codeName !== 'MaxTimeMSExpired') throw error;
  throw new FoyerError('too_large', 'This search covers too many conversations. Narrow it by date or by user.');
}
