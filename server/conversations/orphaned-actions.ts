import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Collection } from 'mongodb';
import type { FoyerEvents } from '../../shared/admin/events.js';
import type { Collections } from '../platform/database/collections.js';
import type { Events } from '../platform/events/events.js';
import type { EffectOutcome } from './journal/effects.js';
import type { CallStep } from './journal/step-record.js';
import { type KeptOutcomes, type Owner, type TurnHeading, turnKey } from './kept-outcomes.js';

/** How long a process has to report an outcome, once it has it or the action's time is up. */
const REPORT_MS = 10_000;
const SWEEP_BATCH = 100;

export interface SentAction {
  turn: TurnHeading;
  step: CallStep;
}

interface OrphanRecord extends TurnHeading {
  _id: string;
  step: string;
  /** JSON text. */
  call: string;
  /** The same however often the report is begun. */
  eventId: string;
  /** Set by whoever begins the report, and never changed. */
  outcome?: EffectOutcome;
  /** When a sweep takes the report over. */
  dueAt: Date;
}

/**
 * Actions that were under way when their conversation was deleted. The process that sent one reports its outcome
 * through here. If that process dies, a sweep reports it as unknown.
 */
export class OrphanedActions {
  readonly #records: Collection<OrphanRecord>;
  readonly #events: Pick<Events, 'tell' | 'keep'>;
  readonly #kept: KeptOutcomes;
  readonly #exists: (conversationId: string) => Promise<boolean>;

  constructor(
    collections: Collections,
    parts: { events: Pick<Events, 'tell' | 'keep'>; kept: KeptOutcomes; exists(id: string): Promise<boolean> },
  ) {
    this.#records = collections.get('orphaned_actions', [{ key: { dueAt: 1 } }, { key: { tenant: 1, userId: 1 } }]);
    this.#events = parts.events;
    this.#kept = parts.kept;
    this.#exists = parts.exists;
  }

  /** Before a delete. */
  async adopt(actions: SentAction[]): Promise<void> {
    for (const action of actions) {
      const record = recordOf(action);
      await this.#records.updateOne({ _id: record._id }, { $setOnInsert: record }, { upsert: true });
    }
  }

  /** After a delete that did not happen: the conversation goes on speaking for these. */
  async giveBack(actions: SentAction[]): Promise<void> {
    await this.#records.deleteMany({ _id: { $in: actions.map((action) => recordOf(action)._id) } });
  }

  /** For the process that sent the action, when it could not write the outcome to the conversation. */
  async report(action: SentAction, outcome: EffectOutcome): Promise<void> {
    const record = recordOf(action);
    if (await this.#exists(record.conversationId)) return;
    // With no record, the user has been erased or a sweep has spoken. Listeners hear of it, and nothing is stored.
    if (!(await this.#finish({ _id: record._id, outcome: { $exists: false } }, outcome)))
      this.#events.tell(eventOf({ ...record, outcome }));
  }

  /** `all`: no other process can be running, so no report is still to come. */
  async sweep(all = false): Promise<void> {
    const due = await this.#records.find(all ? {} : { dueAt: { $lte: new Date() } }, { limit: SWEEP_BATCH }).toArray();
    for (const { _id, conversationId, dueAt, outcome = 'unknown' } of due) {
      if (await this.#exists(conversationId)) await this.#records.deleteOne({ _id, dueAt });
      else await this.#finish({ _id, dueAt }, outcome);
    }
  }

  async moveUser(tenant: string, fromId: string, toId: string): Promise<void> {
    await this.#records.updateMany({ tenant, userId: fromId }, { $set: { userId: toId } });
  }

  /** Waits for any report that is being written, so that the caller can go on to erase what it wrote. */
  async erase(owner: Owner): Promise<void> {
    for (;;) {
      const isIdle = [{ outcome: { $exists: false } }, { dueAt: { $lte: new Date() } }];
      await this.#records.deleteMany({ ...owner, $or: isIdle });
      if ((await this.#records.countDocuments(owner)) === 0) return;
      await sleep(50);
    }
  }

  async #finish(filter: object, outcome: EffectOutcome): Promise<boolean> {
    const $set = { outcome, dueAt: new Date(Date.now() + REPORT_MS) };
    const record = await this.#records.findOneAndUpdate(filter, { $set }, { returnDocument: 'after' });
    if (!record) return false;
    const { tenant, conversationId, turnId, userId, userName, at } = record;
    const event = eventOf({ ...record, outcome });
    await this.#events.keep([event]);
    if (outcome === 'unknown') await this.#kept.add({ tenant, conversationId, turnId, userId, userName, at }, [event]);
    this.#events.tell(event);
    await this.#records.deleteOne({ _id: record._id });
    return true;
  }
}

function recordOf({ turn, step }: SentAction): OrphanRecord {
  return {
    ...turn,
    _id: `${turnKey(turn)}/${step.key}`,
    step: step.key,
    call: JSON.stringify(step.call),
    eventId: randomUUID(),
    dueAt: new Date(Date.now() + (step.limitMs ?? 0) + REPORT_MS),
  };
}

function eventOf(record: OrphanRecord & { outcome: EffectOutcome }): FoyerEvents['side_effect'] {
  const { eventId: id, tenant, conversationId, userId, turnId, step, call, outcome } = record;
  const at = new Date().toISOString();
  return { id, type: 'side_effect', tenant, at, conversationId, userId, turnId, step, ...JSON.parse(call), outcome };
}
