import type { Collection, Filter } from 'mongodb';
import type { Logger } from 'pino';
import type { Collections } from '../database/collections.js';
import type { Carrier, DeliveryRecord } from './delivery.js';
import { Sender } from './sender.js';

const KEPT_SECONDS = 7 * 24 * 60 * 60;

type NewDelivery = Omit<DeliveryRecord, 'status' | 'attempts' | 'createdAt' | 'error'>;

/** The lasting queue that webhooks and mail leave through. Each delivery is sent at least once. */
export class Deliveries {
  readonly #collection: Collection<DeliveryRecord>;
  readonly #sender: Sender;

  constructor(collections: Collections, log: Logger) {
    this.#collection = collections.get('webhook_deliveries', [
      { key: { dueAt: 1 }, sparse: true },
      { key: { webhook: 1, createdAt: -1, _id: -1 } },
      { key: { tenant: 1, userId: 1 } },
      { key: { conversationId: 1 }, sparse: true },
      { key: { createdAt: 1 }, expireAfterSeconds: KEPT_SECONDS },
    ]);
    this.#sender = new Sender(this.#collection, log);
  }

  /** This process will send the carrier's channel. Returns the collection, typed as that channel's records. */
  carry<Carried extends DeliveryRecord>(carrier: Carrier<Carried>): Collection<Carried> {
    this.#sender.add(carrier);
    // A carrier writes and is handed only the records of its own channel.
    return this.#collection as unknown as Collection<Carried>;
  }

  /** Says whether it was new: the same `_id` again, within a week, adds nothing. */
  async add({ _id, dueAt = new Date(), ...delivery }: NewDelivery): Promise<boolean> {
    const record = { ...delivery, status: 'pending' as const, attempts: 0, dueAt, createdAt: new Date() };
    const { upsertedCount } = await this.#collection.updateOne({ _id }, { $setOnInsert: record }, { upsert: true });
    if (dueAt <= new Date()) this.wake();
    return upsertedCount > 0;
  }

  /** Something may be due. */
  wake(): void {
    this.#sender.wake();
  }

  /** A webhook's word of an action or an approval still goes out, as its audit entry stays. */
  async eraseConversation(tenant: string, conversationId: string): Promise<void> {
    const owed: Filter<DeliveryRecord> = { type: { $in: ['side_effect', 'approval'] }, status: 'pending' };
    await this.#collection.deleteMany({ tenant, conversationId, $nor: [owed] });
  }

  async eraseUser(tenant: string, userId: string): Promise<void> {
    await this.#collection.deleteMany({ tenant, userId });
  }

  async moveUser(tenant: string, fromId: string, toId: string): Promise<void> {
    await this.#collection.updateMany({ tenant, userId: fromId }, { $set: { userId: toId } });
  }

  async eraseTenant(tenant: string): Promise<void> {
    await this.#collection.deleteMany({ tenant });
  }

  close(): Promise<void> {
    return this.#sender.close();
  }
}
