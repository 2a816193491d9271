import type { Collection, Document } from 'mongodb';
import type { z } from 'zod';
import type {
  FollowUp,
  UnknownOutcome,
  UnknownOutcomePage,
  unknownOutcomeQuerySchema,
} from '../../shared/admin/conversations.js';
import { FoyerError } from '../../shared/errors.js';
import type { User } from '../../shared/user.js';
import { type Cursor, olderThan, readCursor, writeCursor } from '../platform/database/cursor.js';
import type { AgentCall } from './conversation.js';
import { fromDocument } from './conversation-document.js';
import type { Conversations } from './conversations.js';
import { type KeptOutcomes, MAX_MARKS, shownMarks, turnKey } from './kept-outcomes.js';
import type { FollowedUp } from './loose-ends.js';
import { HAS_UNKNOWN_OUTCOME, unsettledWith } from './search.js';
import { withoutSecrets } from './secrets.js';

type Query = z.output<typeof unknownOutcomeQuerySchema>;

interface UncertainTurn {
  conversationId: string;
  turnId: string;
  at: string;
  user?: User;
  calls: AgentCall[];
}

/** Those of living conversations, merged with those that were kept from deleted ones. */
export async function unknownOutcomes(
  conversations: Conversations,
  tenant: string,
  query: Query,
): Promise<UnknownOutcomePage> {
  const { after, limit, followedUp } = query;
  const cursor = after === undefined ? undefined : readCursor(after);
  // In this order, so that one whose conversation is deleted meanwhile is seen at least once.
  const living = await ofLivingConversations(conversations, tenant, query, cursor);
  const kept = await conversations.looseEnds.kept.list(tenant, { cursor, limit: limit + 1, followedUp });
  const all = [...new Map([...kept, ...living].map((one) => [turnKey(one), one])).values()].sort(newestFirst);
  const last = all.length > limit ? all[limit - 1] : undefined;
  const outcomes = all.slice(0, limit);
  return last ? { outcomes, next: writeCursor({ at: new Date(last.at), id: turnKey(last) }) } : { outcomes };
}

/** Adds a mark, and keeps the earlier ones. With `ifOpen`, an outcome that has one already is a `conflict`. */
export async function followUp(
  conversations: Conversations,
  turn: { tenant: string; conversationId: string; turnId: string },
  { ifOpen = false, ...signature }: Omit<FollowUp, 'at'> & { ifOpen?: boolean },
): Promise<void> {
  const mark = { ...signature, at: new Date().toISOString() };
  const living = await markLiving(conversations, turn, mark, ifOpen);
  const result = living === 'missing' ? await conversations.looseEnds.kept.mark(turn, mark, ifOpen) : living;
  if (result === 'taken') throw new FoyerError('conflict', 'Someone has marked this as followed up already.');
  if (result === 'missing')
    throw new FoyerError('not_found', 'There is no such turn, or none of its actions has an unknown outcome.');
}

async function markLiving(
  conversations: Conversations,
  { tenant, conversationId, turnId }: Parameters<typeof followUp>[1],
  mark: FollowUp,
  ifOpen: boolean,
): ReturnType<KeptOutcomes['mark']> {
  const key = { _id: conversationId, tenant };
  const document = await conversations.collection.findOne(key);
  if (!document) return 'missing';
  const turn =
    fromDocument(document).turns.find(({ id }) => id === turnId) ??
    (await conversations.archive.turn(conversationId, turnId));
  if (!turn?.calls.some(({ outcome }) => outcome === 'unknown')) return 'missing';
  const { matchedCount } = await documentsOf(conversations).updateOne(
    { ...key, ...(ifOpen && { 'followUps.turnId': { $ne: turnId } }) },
    { $push: { followUps: { $each: [{ ...mark, turnId }], $slice: -MAX_MARKS } } },
  );
  if (matchedCount > 0) return 'marked';
  return (await conversations.exists(conversationId)) ? 'taken' : 'missing';
}

/** One more than `limit`, if there are that many. */
async function ofLivingConversations(
  conversations: Conversations,
  tenant: string,
  { limit, followedUp }: Query,
  cursor?: Cursor,
): Promise<UnknownOutcome[]> {
  const outcomes: UnknownOutcome[] = [];
  for await (const { calls, user, ...turn } of uncertainTurns(conversations, tenant, cursor)) {
    const projection = { userId: 1, followUps: 1 };
    const owner = await documentsOf(conversations).findOne({ _id: turn.conversationId }, { projection });
    const marks = owner?.followUps?.filter(({ turnId }) => turnId === turn.turnId) ?? [];
    if (!owner || (followedUp !== undefined && followedUp !== marks.length > 0)) continue;
    const actions = calls
      .filter(({ outcome }) => outcome === 'unknown')
      .map((call) => ({ agent: call.agent, tool: call.tool, arguments: call.arguments }));
    outcomes.push({
      ...turn,
      userId: owner.userId,
      userName: user?.name ?? user?.email,
      actions,
      ...shownMarks(marks),
    });
    if (outcomes.length > limit) break;
  }
  return outcomes;
}

/** The newest first: those of the archive, merged with those that still wait on a card. */
async function* uncertainTurns(
  conversations: Conversations,
  tenant: string,
  cursor?: Cursor,
): AsyncGenerator<UncertainTurn> {
  const unsettled = (await unsettledWith(conversations, tenant, HAS_UNKNOWN_OUTCOME))
    .flatMap(({ id: conversationId, turns, messages }) =>
      turns.flatMap(({ id: turnId, calls, user }) => {
        const at = messages.find(({ id }) => id === turnId)?.createdAt;
        return at && calls.some(({ outcome }) => outcome === 'unknown')
          ? [{ conversationId, turnId, at, calls: withoutSecrets(calls, messages), user }]
          : [];
      }),
    )
    .filter((turn) => !cursor || rank(turn) < `${cursor.at.toISOString()} ${cursor.id}`)
    .sort(newestFirst);
  const filter: Document = {
    $and: [
      { tenant, _id: { $nin: unsettled.map(turnKey) } },
      HAS_UNKNOWN_OUTCOME.archived,
      cursor ? olderThan('createdAt', cursor) : {},
    ],
  };
  const archived = conversations.archive.collection
    .find(filter, { projection: { conversationId: 1, createdAt: 1, calls: 1, turn: 1, message: 1 } })
    .sort({ createdAt: -1, _id: -1 });
  for await (const { _id, conversationId, createdAt, message, calls = '[]', turn: whole = '{}' } of archived) {
    const turn = {
      conversationId,
      turnId: _id.slice(conversationId.length + 1),
      at: createdAt.toISOString(),
      calls: withoutSecrets(JSON.parse(calls), [JSON.parse(message)]),
      user: JSON.parse(whole).user,
    };
    yield* unsettled.splice(0, unsettled.filter((other) => rank(other) > rank(turn)).length);
    yield turn;
  }
  yield* unsettled;
}

type Ranked = Pick<UncertainTurn, 'conversationId' | 'turnId' | 'at'>;

function rank(turn: Ranked): string {
  return `${turn.at} ${turnKey(turn)}`;
}

function newestFirst(a: Ranked, b: Ranked): number {
  return rank(a) < rank(b) ? 1 : -1;
}

function documentsOf({ collection }: Conversations): Collection<FollowedUp> {
  // The same documents, with one more field.
  return collection as Collection<FollowedUp>;
}
