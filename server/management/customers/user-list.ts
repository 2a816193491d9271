import type { Collection, Document } from 'mongodb';
import type { UserFilter, UserSummary } from '../../../shared/admin/customers.js';
import { ANONYMOUS_PREFIX } from '../../../shared/user.js';
import type { ConversationDocument } from '../../conversations/conversation-document.js';
import { BY_TIME, BY_USER, following, holding } from '../../conversations/search/filters.js';
import { scan } from '../../conversations/search/scan.js';
import type { Cursor } from '../../platform/database/cursor.js';

type Stored = Collection<ConversationDocument>;

/** A user, at their latest conversation that matches. */
export interface Listed {
  userId: string;
  place: Cursor;
}

interface Tally {
  _id: string;
  conversations: number;
  firstAt: Date;
  lastAt: Date;
  names?: { name?: string; email?: string };
  left?: { email: string };
}

/** Users have no record of their own: they are whoever has a conversation. This gives them in batches, the latest to write first. */
export async function* usersMatching(
  collection: Stored,
  tenant: string,
  {
    search = '',
    signedIn,
    after,
    batchSize,
    whole,
  }: UserFilter & { after?: Cursor; batchSize: number; whole?: boolean },
): AsyncGenerator<Listed[]> {
  const visitor = { $regex: `^${ANONYMOUS_PREFIX}` };
  const matching: Document[] = [
    { tenant, seq: { $gt: 0 } },
    ...(signedIn === undefined ? [] : [{ userId: signedIn ? { $not: visitor } : visitor }]),
    ...holding('who', search),
  ];
  const onEarlierPages = async (ids: string[]): Promise<string[]> =>
    after
      ? collection.distinct(
          'userId',
          { $and: [...matching, { userId: { $in: ids }, updatedAt: { $gte: after.at }, $nor: [following(after)] }] },
          { hint: BY_USER },
        )
      : [];
  const options = { projection: { userId: 1, updatedAt: 1 }, hint: BY_TIME, once: 'userId', batchSize, whole } as const;
  for await (const fresh of scan(collection, after ? [...matching, following(after)] : matching, options)) {
    const earlier = new Set(await onEarlierPages(fresh.map(({ userId }) => userId)));
    yield fresh
      .filter(({ userId }) => !earlier.has(userId))
      .map(({ userId, updatedAt, _id }) => ({ userId, place: { at: updatedAt, id: _id } }));
  }
}

/** In the order given. A name or an address is that of the latest conversation that has one. */
export async function summariesOf(collection: Stored, tenant: string, ids: string[]): Promise<UserSummary[]> {
  const latest = (known: unknown, fields: Document): Document => ({
    $max: { $cond: [known, { at: '$updatedAt', ...fields }, null] },
  });
  const $group = {
    _id: '$userId',
    conversations: { $sum: 1 },
    firstAt: { $min: '$createdAt' },
    lastAt: { $max: '$updatedAt' },
    names: latest({ $or: ['$search.name', '$search.email'] }, { name: '$search.name', email: '$search.email' }),
    left: latest('$search.leftEmail', { email: '$search.leftEmail' }),
  };
  const $match = { tenant, userId: { $in: ids }, seq: { $gt: 0 } };
  const found = await collection.aggregate<Tally>([{ $match }, { $group }], { hint: BY_USER }).toArray();
  const tallies = new Map(found.map((tally) => [tally._id, tally]));
  return ids.map((id) => {
    const tally = tallies.get(id);
    return {
      id,
      signedIn: !id.startsWith(ANONYMOUS_PREFIX),
      name: tally?.names?.name,
      email: tally?.names?.email,
      leftEmail: tally?.left?.email,
      conversations: tally?.conversations ?? 0,
      firstAt: tally?.firstAt.toISOString(),
      lastAt: tally?.lastAt.toISOString(),
    };
  });
}
