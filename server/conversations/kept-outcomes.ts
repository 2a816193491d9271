import type { Collection } from 'mongodb';
import type { FollowUp, UnknownOutcome } from '../../shared/admin/conversations.js';
import type { Collections } from '../platform/database/collections.js';
import { type Cursor, olderThan } from '../platform/database/cursor.js';
import type { StepCall } from './journal/step-record.js';

export const MAX_MARKS = 500;

/** Which turn an action belongs to, and whose it was. */
export type TurnHeading = Pick<UnknownOutcome, 'conversationId' | 'turnId' | 'userId' | 'userName' | 'at'> & {
  tenant: string;
};

interface KeptRecord extends Omit<TurnHeading, 'at'> {
  _id: string;
  at: Date;
  /** JSON text, since the keys of arguments come from tools. */
  actions: string[];
  followUps: FollowUp[];
}

export type Owner = { tenant: string; userId?: string };

/** The unknown outcomes of deleted conversations. Someone still has to check them, so they outlive the delete. */
export class KeptOutcomes {
  readonly #records: Collection<KeptRecord>;

  constructor(collections: Collections) {
    this.#records = collections.get('kept_outcomes', [
      { key: { tenant: 1, at: -1, _id: -1 } },
      { key: { tenant: 1, userId: 1 } },
    ]);
  }

  /** Harmless when repeated. */
  async add({ at, ...heading }: TurnHeading, calls: StepCall[]): Promise<void> {
    const actions = calls.map(({ agent, tool, arguments: args }) => JSON.stringify({ agent, tool, arguments: args }));
    await this.#records.updateOne(
      { _id: turnKey(heading) },
      { $setOnInsert: { ...heading, at: new Date(at), followUps: [] }, $addToSet: { actions: { $each: actions } } },
      { upsert: true },
    );
  }

  /** The newest first. */
  async list(
    tenant: string,
    { cursor, limit, followedUp }: { cursor?: Cursor; limit: number; followedUp?: boolean },
  ): Promise<UnknownOutcome[]> {
    const filter = {
      tenant,
      ...(cursor && olderThan('at', cursor)),
      ...(followedUp !== undefined && { 'followUps.0': { $exists: followedUp } }),
    };
    const found = await this.#records.find(filter, { sort: { at: -1, _id: -1 }, limit }).toArray();
    return found.map(({ conversationId, turnId, userId, userName, at, actions, followUps }) => ({
      conversationId,
      turnId,
      userId,
      userName,
      at: at.toISOString(),
      actions: actions.map((action) => JSON.parse(action)),
      conversationDeleted: true,
      ...shownMarks(followUps),
    }));
  }

  /** With `ifOpen`, one that has a mark is left as it is. */
  async mark(
    turn: Pick<TurnHeading, 'tenant' | 'conversationId' | 'turnId'>,
    mark: FollowUp,
    ifOpen: boolean,
  ): Promise<'marked' | 'taken' | 'missing'> {
    const key = { _id: turnKey(turn), tenant: turn.tenant };
    const { matchedCount } = await this.#records.updateOne(
      { ...key, ...(ifOpen && { followUps: { $size: 0 } }) },
      { $push: { followUps: { $each: [mark], $slice: -MAX_MARKS } } },
    );
    if (matchedCount > 0) return 'marked';
    return (await this.#records.countDocuments(key)) > 0 ? 'taken' : 'missing';
  }

  async moveUser(tenant: string, fromId: string, toId: string): Promise<void> {
    await this.#records.updateMany({ tenant, userId: fromId }, { $set: { userId: toId } });
  }

  async erase(owner: Owner): Promise<void> {
    await this.#records.deleteMany(owner);
  }

  /** Retention takes only those that someone has checked. */
  async eraseBefore(tenant: string, cutoff: Date): Promise<void> {
    await this.#records.deleteMany({ tenant, at: { $lt: cutoff }, 'followUps.0': { $exists: true } });
  }
}

export function turnKey({ conversationId, turnId }: Pick<TurnHeading, 'conversationId' | 'turnId'>): string {
  return `${conversationId}/${turnId}`;
}

export function shownMarks(marks: FollowUp[]): Pick<UnknownOutcome, 'followUp' | 'earlier'> {
  const all = marks.map(({ at, by, note }) => ({ at, by, note }));
  return { followUp: all.at(-1), earlier: all.length > 1 ? all.slice(0, -1) : undefined };
}
