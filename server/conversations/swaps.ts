import type { Collection, MongoServerError, UpdateOneModel } from 'mongodb';
import { batched } from '../platform/database/batched.js';
import { refusalsOf } from '../platform/database/errors.js';
import type { ConversationDocument } from './conversation-document.js';

/** A longer state goes by itself, so that it can neither slow nor fail the writes of other conversations. */
const MAX_SHARED_CHARS = 100_000;
const IMMUTABLE_FIELD = 66;

type Write = UpdateOneModel<ConversationDocument>;

/** Stores `after` in place of `before`. Resolves to false, with nothing stored, if someone else has written since. */
export type Swap = (before: ConversationDocument, after: ConversationDocument) => Promise<boolean>;

/** Swaps that come at the same time share one command and one wait for the disk. Each still succeeds or fails alone. */
export function swapsIn(collection: Collection<ConversationDocument>): Swap {
  const send = async (writes: Write[]): Promise<Map<Write, MongoServerError | undefined>> => {
    const operations = writes.map((updateOne) => ({ updateOne }));
    const refusals = await refusalsOf(collection.bulkWrite(operations, { ordered: false }));
    return new Map(writes.map((write, place) => [write, refusals.get(place)]));
  };
  const together = batched(send);
  return async (before, after) => {
    const write = writeOf(before, after);
    const refusal = (await (after.state.length > MAX_SHARED_CHARS ? send([write]) : together(write))).get(write);
    if (refusal && refusal.code !== IMMUTABLE_FIELD) throw refusal;
    return !refusal;
  };
}

function writeOf(before: ConversationDocument, after: ConversationDocument): Write {
  const { _id, lease, ...fields } = after;
  // A renewal leaves the version as it was. So a lease is written only when its owner changes, and taken over only if unrenewed.
  const changesOwner = lease?.owner !== before.lease?.owner;
  const hasLapsed = before.lease && before.lease.until <= Date.now();
  const takesOver = changesOwner && (lease || hasLapsed) && before.lease;
  const entries = Object.entries(changesOwner ? { ...fields, lease } : fields);
  // A client names its conversations, so a deleted one's id and versions may come again.
  const { version, createdAt } = before;
  return {
    filter: { _id, version, createdAt, ...(takesOver && { 'lease.until': takesOver.until }) },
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
