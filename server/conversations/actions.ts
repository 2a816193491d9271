import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AnyBulkWriteOperation, Collection, IndexDescription } from 'mongodb';
import type { UserAction } from '../../shared/admin/customers.js';
import type { FoyerEvent } from '../../shared/admin/events.js';
import type { RememberedAction } from '../../shared/admin/rules.js';
import type { JsonObject } from '../../shared/json.js';
import { ACTION_DAYS } from '../../shared/limits.js';
import type { Collections } from '../platform/database/collections.js';
import { isDuplicateKey } from '../platform/database/errors.js';
import { argumentsText } from './call-lines.js';
import { callKeyOf } from './journal/effects.js';

const KEPT_MS = ACTION_DAYS * 86_400_000;
const MAX_ACTIONS = 5000;
const MAX_ACTION_CHARS = 4_000_000;
/** How long a claim keeps others waiting while nothing has been sent. */
const CLAIM_MS = 30_000;
/** For the outcome of a call to be written, after its time limit. */
const OUTCOME_MS = 5000;
const POLL_MS = { first: 10, longest: 250 };
const INDEXES: IndexDescription[] = [
  { key: { tenant: 1, userIds: 1, at: 1 } },
  { key: { 'claim.user': 1 }, unique: true, sparse: true },
  { key: { expiresAt: 1 }, expireAfterSeconds: 0 },
];

/** One attempt at a call other than a read. `step` is the position at which it is sent. */
export interface Attempt {
  tenant: string;
  userId: string;
  conversationId: string;
  turnId: string;
  step: string;
  tool: string;
  source?: string;
  arguments: JsonObject;
  /** The names of the arguments that only rules may read. */
  secrets?: string[];
}

/** The right to send a user's next action. */
export interface Claim {
  id: string;
  token: string;
}

interface ActionRecord {
  _id: string;
  tenant: string;
  /** A visitor keeps their id beside the user's, since a turn that began before the sign-in still runs under it. */
  userIds: string[];
  tool: string;
  source?: string;
  arguments: string;
  secrets?: string[];
  at: Date;
  expiresAt: Date;
  /** The attempts that were sent, and those that certainly had no effect. They are sets, so news may come twice or late. */
  sent?: string[];
  refused?: string[];
  claim?: { user: string; token: string; step: string; until: Date };
}

/**
 * What each user has done, for rules to count. The `side_effect` events fill it, so no call waits for it unless a rule does.
 *
 * A call that has rules claims its user first. A unique index allows one claim at a time, across processes, and it lasts
 * until the call's outcome is written. So rules see all that came before, in `actions` and in their facts. A claim counts
 * for nothing until it is sent, and one that has lapsed and been taken over can no longer be sent.
 */
export class Actions {
  readonly #records: Collection<ActionRecord>;

  constructor(collections: Collections) {
    // Whoever holds the claim must see every earlier write. A majority read could miss some just after a failover.
    this.#records = collections.get('actions', INDEXES, { readConcern: 'local' });
  }

  /** Waits for the user's other actions to end. A call that is run again after a crash takes its own claim back. */
  async claim(attempt: Attempt, signal: AbortSignal): Promise<Claim> {
    const claim = { id: idOf(attempt), token: randomUUID() };
    const user = JSON.stringify([attempt.tenant, attempt.userId]);
    for (let restMs = POLL_MS.first; ; restMs = Math.min(2 * restMs, POLL_MS.longest)) {
      const held = { user, token: claim.token, step: attempt.step, until: new Date(Date.now() + CLAIM_MS) };
      const update = { $set: { claim: held }, $setOnInsert: recordOf(attempt), $addToSet: { userIds: attempt.userId } };
      try {
        await this.#records.updateOne({ _id: claim.id }, update, { upsert: true });
        return claim;
      } catch (error) {
        if (!isDuplicateKey(error)) throw error;
      }
      await this.#records.updateOne(
        { 'claim.user': user, 'claim.until': { $lte: new Date() } },
        { $unset: { claim: '' } },
      );
      await sleep(restMs, undefined, { signal });
    }
  }

  /** For a claim that will not be sent. */
  async release({ id, token }: Claim): Promise<void> {
    const filter = { _id: id, 'claim.token': token };
    const { deletedCount } = await this.#records.deleteOne({ ...filter, sent: { $exists: false } });
    if (deletedCount === 0) await this.#records.updateOne(filter, { $unset: { claim: '' } });
  }

  /** Counts the attempt from now on. False if its claim has been taken over: it must then not be sent. */
  async spend(attempt: Attempt, { id, token }: Claim, limitMs: number): Promise<boolean> {
    const at = new Date();
    const $set = { at, 'claim.until': new Date(+at + limitMs + OUTCOME_MS) };
    const update = { $set, $addToSet: { sent: attempt.step } };
    return (await this.#records.updateOne({ _id: id, 'claim.token': token }, update)).matchedCount > 0;
  }

  /** Counts an attempt that needs no claim, without waiting for its event. That may have come first, with its secrets hidden. */
  async note(attempt: Attempt): Promise<void> {
    const $set = { arguments: JSON.stringify(attempt.arguments), secrets: attempt.secrets };
    const whole = { updateOne: { filter: { _id: idOf(attempt) }, update: { $set } } };
    await this.#records.bulkWrite([sentWrite(attempt, new Date()), whole]);
  }

  async keep(events: FoyerEvent[]): Promise<void> {
    const writes = events.flatMap((event): AnyBulkWriteOperation<ActionRecord>[] => {
      if (event.type !== 'side_effect') return [];
      const sent = sentWrite(event, new Date(event.at), event.outcome === 'refused');
      const filter = { _id: idOf(event), 'claim.step': event.step };
      return event.outcome === 'started'
        ? [sent]
        : [sent, { updateOne: { filter, update: { $unset: { claim: '' } } } }];
    });
    if (writes.length > 0) await this.#records.bulkWrite(writes);
  }

  /** What a rule on `attempt` counts, the oldest first. Throws rather than give a part. */
  async before(attempt: Attempt): Promise<RememberedAction[]> {
    const { tenant, userId } = attempt;
    const filter = {
      tenant,
      userIds: userId,
      at: { $gt: new Date(Date.now() - KEPT_MS) },
      _id: { $ne: idOf(attempt) },
    };
    const actions: RememberedAction[] = [];
    let chars = 0;
    for await (const record of this.#records.find({ ...filter, ...MAY_HAVE_RUN }, { sort: { at: 1 } })) {
      chars += record.arguments.length;
      if (actions.push(actionOf(record)) > MAX_ACTIONS || chars > MAX_ACTION_CHARS)
        throw new Error('this user has more actions than a rule can read');
    }
    return actions;
  }

  async exportUser(tenant: string, userId: string): Promise<RememberedAction[]> {
    const found = this.#records.find({ tenant, userIds: userId, ...MAY_HAVE_RUN }, { sort: { at: 1 } });
    return (await found.toArray()).map(shownAction);
  }

  /** For staff, the newest first. */
  async latest(tenant: string, userId: string, limit: number): Promise<UserAction[]> {
    const found = this.#records.find({ tenant, userIds: userId, ...MAY_HAVE_RUN }, { sort: { at: -1 }, limit });
    return (await found.toArray()).map((record) => {
      const [conversationId = '', turnId = ''] = record._id.split('/');
      return { ...shownAction(record), conversationId, turnId };
    });
  }

  async moveUser(tenant: string, visitorId: string, userId: string): Promise<void> {
    await this.#records.updateMany({ tenant, userIds: visitorId }, { $addToSet: { userIds: userId } });
  }

  async eraseUser(tenant: string, userId: string): Promise<void> {
    await this.#records.deleteMany({ tenant, userIds: userId });
  }

  async eraseBefore(tenant: string, cutoff: Date): Promise<void> {
    await this.#records.deleteMany({ tenant, at: { $lt: cutoff } });
  }

  async eraseTenant(tenant: string): Promise<void> {
    await this.#records.deleteMany({ tenant });
  }
}

const MAY_HAVE_RUN = { $expr: { $not: { $setIsSubset: [{ $ifNull: ['$sent', []] }, { $ifNull: ['$refused', []] }] } } };

/** All attempts at one call are one action. */
function idOf({ conversationId, turnId, step }: Attempt): string {
  return `${conversationId}/${turnId}/${callKeyOf(step)}`;
}

function recordOf(attempt: Attempt, at = new Date()): Omit<ActionRecord, '_id' | 'userIds'> {
  const { tenant, tool, source, secrets } = attempt;
  return {
    tenant,
    tool,
    source,
    secrets,
    arguments: JSON.stringify(attempt.arguments),
    at,
    expiresAt: new Date(+at + KEPT_MS),
  };
}

function sentWrite(attempt: Attempt, at: Date, isRefused = false): AnyBulkWriteOperation<ActionRecord> {
  const { userId, step } = attempt;
  const $addToSet = { userIds: userId, sent: step, ...(isRefused && { refused: step }) };
  const update = { $setOnInsert: recordOf(attempt, at), $addToSet };
  return { updateOne: { filter: { _id: idOf(attempt) }, update, upsert: true } };
}

/** An action outlives its form, so its record says which arguments are secret. */
function shownAction(record: ActionRecord): RememberedAction {
  const action = actionOf(record);
  return { ...action, arguments: JSON.parse(argumentsText(action.arguments, record.secrets)) };
}

function actionOf({ tool, source, arguments: args, at }: ActionRecord): RememberedAction {
  return { tool, source, arguments: JSON.parse(args), at: at.toISOString() };
}
