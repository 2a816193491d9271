import type { Collection, Filter } from 'mongodb';
import type { Logger } from 'pino';
import { messageOf } from '../../../shared/errors.js';
import type { Carrier, DeliveryRecord, Failure, Postponement } from './delivery.js';

const HOUR = 3600;
/** The waits between attempts: ten attempts over about three days. */
const RETRY_SECONDS = [5, 60, 300, HOUR / 2, 2 * HOUR, 5 * HOUR, 12 * HOUR, 24 * HOUR, 24 * HOUR];
const CLAIM_MS = 60_000;
const MAX_IN_FLIGHT = 32;
/** So that one slow receiver does not hold up the others. */
const MAX_PER_LANE = 4;

/** The deliveries that share a receiver. */
interface Lane {
  channel: string | null;
  tenant?: string;
}

/** Sends the deliveries that are due. Each is claimed first, so one process at a time has it. */
export class Sender {
  readonly #deliveries: Collection<DeliveryRecord>;
  readonly #log: Logger;
  readonly #carriers = new Map<Lane['channel'], Carrier>();
  readonly #inFlight = new Map<Promise<void>, { lane: Lane; controller: AbortController }>();
  #claiming: Promise<void> | undefined;
  #woken = false;
  #closed = false;

  constructor(deliveries: Collection<DeliveryRecord>, log: Logger) {
    this.#deliveries = deliveries;
    this.#log = log;
  }

  add(carrier: Carrier): void {
    this.#carriers.set(carrier.channel ?? null, carrier);
  }

  /** Something may be due. */
  wake(): void {
    this.#woken = true;
    this.#claiming ??= this.#claimDue()
      .catch((error: unknown) => this.#log.warn({ err: error }, 'Deliveries could not be read'))
      .finally(() => {
        this.#claiming = undefined;
        if (this.#woken && !this.#closed) this.wake();
      });
  }

  /** Attempts in flight are told to stop. One that is cut short counts as failed. */
  async close(): Promise<void> {
    this.#closed = true;
    await this.#claiming;
    for (const { controller } of this.#inFlight.values()) controller.abort(new Error('Foyer was stopped.'));
    await Promise.all(this.#inFlight.keys());
  }

  async #claimDue(): Promise<void> {
    this.#woken = false;
    while (!this.#closed && this.#inFlight.size < MAX_IN_FLIGHT) {
      const delivery = await this.#deliveries.findOneAndUpdate(
        this.#claimable(),
        { $set: { dueAt: new Date(Date.now() + CLAIM_MS) }, $inc: { attempts: 1 } },
        { sort: { dueAt: 1 }, returnDocument: 'after' },
      );
      const channel = delivery?.channel ?? null;
      const carrier = this.#carriers.get(channel);
      if (!delivery || !carrier) return;
      const controller = new AbortController();
      const attempt: Promise<void> = carrier
        .send(delivery, controller.signal)
        .catch((error: unknown) => ({ error: messageOf(error) }))
        .then((failure) => this.#record(carrier, delivery, failure))
        .catch((error: unknown) => this.#log.warn({ err: error }, "A delivery's attempt could not be recorded"))
        .finally(() => {
          this.#inFlight.delete(attempt);
          this.wake();
        });
      const lane = { channel, ...(carrier.isPerTenant && { tenant: delivery.tenant }) };
      this.#inFlight.set(attempt, { lane, controller });
    }
  }

  #claimable(): Filter<DeliveryRecord> {
    const lanes = [...this.#inFlight.values()].map(({ lane }) => lane);
    const full = lanes.filter(
      ({ channel, tenant }) =>
        lanes.filter((other) => other.channel === channel && other.tenant === tenant).length >= MAX_PER_LANE,
    );
    const filter = { dueAt: { $lte: new Date() }, channel: { $in: [...this.#carriers.keys()] } };
    // The driver's types do not know that null matches a field that is absent.
    return { ...filter, ...(full.length > 0 && { $nor: full }) } as Filter<DeliveryRecord>;
  }

  async #record(
    carrier: Carrier,
    delivery: DeliveryRecord,
    failure: Failure | Postponement | undefined,
  ): Promise<void> {
    const { _id, attempts } = delivery;
    const ended = carrier.keepsPayload ? {} : { payload: '' };
    if (!failure) {
      const $set = { status: 'delivered' as const, ...ended };
      await this.#deliveries.updateOne({ _id }, { $set, $unset: { dueAt: '', error: '' } });
      return;
    }
    const claimed = { _id, attempts, status: 'pending' } as const;
    if ('notBefore' in failure) {
      await this.#deliveries.updateOne(claimed, { $set: { dueAt: failure.notBefore, attempts: attempts - 1 } });
      return;
    }
    const { error, isFinal } = failure;
    const wait = isFinal ? undefined : RETRY_SECONDS[attempts - 1];
    if (wait !== undefined) {
      const dueAt = new Date(Date.now() + wait * 1000 * (1 + Math.random() / 10));
      await this.#deliveries.updateOne(claimed, { $set: { dueAt, error } });
      return;
    }
    await this.#deliveries.updateOne(claimed, { $set: { status: 'failed', error, ...ended }, $unset: { dueAt: '' } });
    carrier.gaveUp(delivery, error);
  }
}
