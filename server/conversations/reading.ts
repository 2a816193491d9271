import { withoutFacts } from '../../shared/admin/rules.js';
import type { UserExport } from '../../shared/admin/user-data.js';
import type { Responses, Snapshot } from '../../shared/events.js';
import { MESSAGE_PAGE } from '../../shared/limits.js';
import type { Message } from '../../shared/messages.js';
import type { Caller } from '../../shared/user.js';
import { olderThan, readCursor, writeCursor } from '../platform/database/cursor.js';
import type { Archive } from './archive.js';
import { type Conversation, changeOf, mergeMessages } from './conversation.js';
import type { Conversations } from './conversations.js';
import type { StepRecord } from './journal/step-record.js';
import { isRuling } from './journal/step-record.js';

const CONVERSATION_PAGE = 30;

// Each of these reads the archive after the conversation, so a message that moves meanwhile is seen at least once.

/** What a client lacks: the changes after its number, or else the latest page. */
export async function snapshotOf(archive: Archive, conversation: Conversation, after?: number): Promise<Snapshot> {
  if (after !== undefined && after <= conversation.seq) {
    const archived =
      after === conversation.seq ? [] : await archive.changedSince(conversation.id, after, MESSAGE_PAGE + 1);
    const messages = mergeMessages(archived, conversation.messages).filter(({ seq }) => seq > after);
    if (archived.length <= MESSAGE_PAGE) return { ...changeOf(conversation, messages), reset: false, hasOlder: false };
  }
  const { messages, hasOlder } = await pageBefore(archive, conversation, conversation.nextPosition);
  return { ...changeOf(conversation, messages), reset: true, hasOlder };
}

export async function pageBefore(
  archive: Archive,
  conversation: Conversation,
  before: number,
  size = MESSAGE_PAGE,
): Promise<Responses['conversation:older']> {
  const archived = before > 0 ? await archive.before(conversation.id, before, size + 1) : [];
  const messages = mergeMessages(archived, conversation.messages).filter(({ position }) => position < before);
  return { messages: messages.slice(-size), hasOlder: messages.length > size };
}

export async function findMessage(
  archive: Archive,
  conversation: Conversation,
  id: string,
): Promise<Message | undefined> {
  if (conversation.nextPosition === 0) return undefined;
  return conversation.messages.find((message) => message.id === id) ?? archive.find(conversation.id, id);
}

/** The user's latest conversation, or a new one. A `fresh` one has no messages. */
export async function latestConversation(
  conversations: Conversations,
  caller: Caller,
  fresh = false,
): Promise<Conversation> {
  const mine = { tenant: caller.tenant, userId: caller.user.id };
  const latest = fresh
    ? null
    : await conversations.collection.findOne(mine, { sort: { updatedAt: -1 }, projection: { _id: 1 } });
  return latest ? conversations.read(latest._id) : conversations.create(caller);
}

export async function listConversations(
  conversations: Conversations,
  caller: Caller,
  after?: string,
): Promise<Responses['conversation:list']> {
  const filter = {
    tenant: caller.tenant,
    userId: caller.user.id,
    seq: { $gt: 0 },
    ...(after !== undefined && olderThan('updatedAt', readCursor(after))),
  };
  const query = conversations.collection.find(filter, { projection: { title: 1, updatedAt: 1, unread: 1 } });
  const found = await query
    .sort({ updatedAt: -1, _id: -1 })
    .limit(CONVERSATION_PAGE + 1)
    .toArray();
  const last = found.length > CONVERSATION_PAGE ? found[CONVERSATION_PAGE - 1] : undefined;
  return {
    conversations: found.slice(0, CONVERSATION_PAGE).map(({ _id, title, updatedAt, unread }) => ({
      id: _id,
      title,
      updatedAt: updatedAt.toISOString(),
      unread: unread?.count,
    })),
    next: last && writeCursor({ at: last.updatedAt, id: last._id }),
  };
}

/** The ids of a tenant's conversations, or of one user's. */
export async function* conversationIds(
  conversations: Conversations,
  owner: { tenant: string; userId?: string; updatedAt?: { $lt: Date } },
): AsyncGenerator<string> {
  for await (const { _id } of conversations.collection.find(owner, { projection: { _id: 1 } })) yield _id;
}

export type LastChanges = Map<string, Pick<Conversation, 'seq' | 'userId'>>;

/** Each conversation's user, and the number of its last change. One that has been deleted is left out. */
export async function lastChanges(conversations: Conversations, ids: string[]): Promise<LastChanges> {
  const projection = { seq: 1, userId: 1 };
  const found = await conversations.collection.find({ _id: { $in: ids } }, { projection }).toArray();
  return new Map(found.map(({ _id, seq, userId }) => [_id, { seq, userId }]));
}

/** Everything that is stored about one conversation. */
export async function wholeConversation(
  conversations: Conversations,
  id: string,
): Promise<UserExport['conversations'][number]> {
  const { title, summary, email, handoff, messages, turns, staffNotes } = await conversations.read(id);
  const archived = await conversations.archive.whole(id);
  const allTurns = new Map([...archived.flatMap(({ turn }) => turn ?? []), ...turns].map((turn) => [turn.id, turn]));
  // Prompts repeat the messages, and add only the tenant's own instructions.
  for (const turn of allTurns.values()) turn.prompts = undefined;
  for (const step of [...allTurns.values()].flatMap(({ steps }) => steps)) dropFacts(step);
  return {
    id,
    title,
    summary: summary?.text,
    email: email ?? handoff?.email,
    staffNotes: staffNotes?.map(({ text, createdAt }) => ({ text, createdAt })),
    messages: mergeMessages(
      archived.map(({ message }) => message),
      messages,
    ),
    turns: JSON.parse(JSON.stringify([...allTurns.values()].sort((a, b) => a.position - b.position))),
  };
}

/** A rule's facts are for staff, and may be about someone else. */
function dropFacts(step: StepRecord): void {
  if (isRuling(step) && step.value) step.value.verdicts = step.value.verdicts.map(withoutFacts);
  const review = step.kind === 'card' ? step.value?.review : undefined;
  if (review) review.rules = review.rules.map(({ rule, message }) => ({ rule, message, facts: {} }));
}
