import type { Collection, Document } from 'mongodb';
import type { z } from 'zod';
import type { AgentCall } from './conversation.js';
import type { ConversationDocument } from './conversation-document.js';
import type { Conversations } from './conversations.js';
import { olderThan, readCursor, writeCursor } from './cursor.js';
import type { FollowUp, UnknownOutcome, UnknownOutcomePage, unknownOutcomeQuerySchema } from './operator-shapes.js';
import { HAS_UNKNOWN_OUTCOME, unsettledWith } from './search.js';

/** Follow-ups stand beside a conversation's state, so they need no version and go when it goes. */
type FollowedUp = ConversationDocument & { followUps?: (FollowUp & { turnId: string })[] };

interface UncertainTurn {
  conversationId: string;
  turnId: string;
  at: string;
  calls: AgentCall[];
}

export async function unknownOutcomes(
  conversations: Conversations,
  tenant: string,
  { after, limit, followedUp }: z.output<typeof unknownOutcomeQuerySchema>,
): Promise<UnknownOutcomePage> {
  const outcomes: UnknownOutcome[] = [];
  for await (const { calls, ...turn } of uncertainTurns(conversations, tenant, after)) {
    const projection = { userId: 1, followUps: 1 };
    const owner = await documentsOf(conversations).findOne({ _id: turn.conversationId }, { projection });
    const found = owner?.followUps?.findLast(({ turnId }) => turnId === turn.turnId);
    if (!owner || (followedUp !== undefined && followedUp !== Boolean(found))) continue;
    const last = outcomes[limit - 1];
    if (last) return { outcomes, next: writeCursor({ at: new Date(last.at), id: keyOf(last) }) };
    const actions = calls
      .filter(({ outcome }) => outcome === 'unknown')
      .map((call) => ({ agent: call.agent, tool: call.tool, arguments: call.arguments }));
    outcomes.push({
      ...turn,
      userId: owner.userId,
      actions,
      followUp: found && { at: found.at, by: found.by, note: found.note },
    });
  }
  return { outcomes };
}

export async function followUp(
  conversations: Conversations,
  conversationId: string,
  entry: Omit<FollowUp, 'at'> & { turnId: string },
): Promise<void> {
  const followUps = { $each: [{ ...entry, at: new Date().toISOString() }], $slice: -500 };
  await documentsOf(conversations).updateOne({ _id: conversationId }, { $push: { followUps } });
}

/** The newest first: those of the archive, merged with those that still wait on a card. */
async function* uncertainTurns(
  conversations: Conversations,
  tenant: string,
  after?: string,
): AsyncGenerator<UncertainTurn> {
  const cursor = after === undefined ? undefined : readCursor(after);
  const rank = (turn: UncertainTurn): string => `${turn.at} ${keyOf(turn)}`;
  const unsettled = (await unsettledWith(conversations, tenant, HAS_UNKNOWN_OUTCOME))
    .flatMap(({ id: conversationId, turns, messages }) =>
      turns.flatMap(({ id: turnId, calls }) => {
        const at = messages.find(({ id }) => id === turnId)?.createdAt;
        return at && calls.some(({ outcome }) => outcome === 'unknown') ? [{ conversationId, turnId, at, calls }] : [];
      }),
    )
    .filter((turn) => !cursor || rank(turn) < `${cursor.at.toISOString()} ${cursor.id}`)
    .sort((a, b) => (rank(a) < rank(b) ? 1 : -1));
  const filter: Document = {
    $and: [
      { tenant, _id: { $nin: unsettled.map(keyOf) } },
      HAS_UNKNOWN_OUTCOME.archived,
      cursor ? olderThan('createdAt', cursor) : {},
    ],
  };
  const archived = conversations.archive.collection
    .find(filter, { projection: { conversationId: 1, createdAt: 1, calls: 1 } })
    .sort({ createdAt: -1, _id: -1 });
  for await (const { _id, conversationId, createdAt, calls = '[]' } of archived) {
    const turn = {
      conversationId,
      turnId: _id.slice(conversationId.length + 1),
      at: createdAt.toISOString(),
      calls: JSON.parse(calls),
    };
    yield* unsettled.splice(0, unsettled.filter((other) => rank(other) > rank(turn)).length);
    yield turn;
  }
  yield* unsettled;
}

function keyOf({ conversationId, turnId }: Pick<UncertainTurn, 'conversationId' | 'turnId'>): string {
  return `${conversationId}/${turnId}`;
}

function documentsOf({ collection }: Conversations): Collection<FollowedUp> {
  // The same documents, with one more field.
  return collection as Collection<FollowedUp>;
}
