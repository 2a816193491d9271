import type { Collection, UpdateOneModel } from 'mongodb';
import { batched } from '../platform/database/batched.js';
import { IMMUTABLE_FIELD, refusedWith } from '../platform/database/errors.js';
import type { ConversationDocument } from './conversation-document.js';

/** A longer state goes by itself, so that it can neither slow nor fail the writes of other conversations. */
const MAX_SHARED_CHARS = 100_000;

type Write = UpdateOneModel<ConversationDocument>;

/** Stores `after` in place of `before`. Resolves to false, with nothing stored, if someone else has written since. */
export type Swap = (before: ConversationDocument, after: ConversationDocument) => Promise<boolean>;

/** Swaps that come at the same time share one command and one wait for the disk. Each still succeeds or fails alone. */
export function swapsIn(collection: Collection<ConversationDocument>): Swap {
  const lostAmong = async (writes: Write[]): Promise<Write[]> => {
    const writing = collection.bulkWrite(
      writes.map((updateOne) => ({ updateOne })),
      { ordered: false },
    );
    const lost = await refusedWith(IMMUTABLE_FIELD, writing);
    return writes.filter((_, place) => lost.includes(place));
  };
  const together = batched(lostAmong);
  return async (before, after) => {
    const write = writeOf(before, after);
    const lost = await (after.state.length > MAX_SHARED_CHARS ? lostAmong([write]) : together(write));
    return !lost.includes(write);
  };
}

function writeOf(before: ConversationDocument, after: ConversationDocument): Write {
  const { _id, lease, ...fields } = after;
  // A renewal leaves the version as it was. So a lease is written only when its owner changes, and taken over only if unrenewed.
  const changesOwner = lease?.owner !== before.lease?.owner;
  const hasLapsed = before.lease && before.lease.until <= Date.now();
  const takesOver = changesOwner && (lease || hasLapsed) && before.lease;
  const entries = Object.entries(changesOwner ? { ...fields, lease } : fields);
  return {
    filter: { _id, version: before.version, ...(takesOver && { 'lease.until': takesOver.until }) },
    update: {
      $set: Object.fromEntries(entries.filter(([, value]) => value !== undefined)),
      $unset: Object.fromEntries(entries.flatMap(([key, value]) => (value === undefined ? [[key, '']] : []))),
      // A bulk write names its errors, but only counts its matches. So a swap that matches nothing is made an error: it
      // turns into an insert that contradicts the filter's `_id`, which MongoDB always refuses.
      $setOnInsert: { _id: `not ${_id}` },
    },
    upsert: true,
  };
}
