import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { FoyerEvent } from '../../../shared/admin/events.js';
import { idSchema } from '../../../shared/admin/tenants.js';
import type { WebhooksApi } from '../../../shared/admin/webhooks.js';
import {
  type Delivery,
  type DeliveryQuery,
  deliveryQuerySchema,
  type NewWebhook,
  newWebhookSchema,
  type Webhook,
  webhookChangesSchema,
} from '../../../shared/admin/webhooks.js';
import { FoyerError } from '../../../shared/errors.js';
import type { Collections } from '../../platform/database/collections.js';
import { olderThan } from '../../platform/database/cursor.js';
import { forEvery } from '../../platform/database/every.js';
import type { Deliveries } from '../../platform/deliveries/deliveries.js';
import { parseInput } from '../../platform/schemas/parse-input.js';
import { type CarrierOptions, webhookCarrier } from './carrier.js';
import { secretContext, shownDelivery, shownWebhook, type WebhookRecord, type WebhookStore } from './records.js';
import { newSecret } from './signature.js';
import { FRESH_MS, Subscribers } from './subscribers.js';

const MAX_PER_TENANT = 20;

export interface WebhooksOptions extends CarrierOptions {
  deliveries: Deliveries;
  collections: Collections;
  /** No other process uses the database. */
  isAlone: boolean;
}

/** Each tenant's webhooks, and the events on their way to them. Every event is sent at least once. */
export class Webhooks {
  readonly #store: WebhookStore;
  readonly #options: WebhooksOptions;
  readonly #subscribers: Subscribers;

  constructor(options: WebhooksOptions) {
    const webhooks = options.collections.get<WebhookRecord>('webhooks', [{ key: { tenant: 1 } }]);
    this.#store = { webhooks, deliveries: options.deliveries.carry(webhookCarrier(webhooks, options)) };
    this.#options = options;
    this.#subscribers = new Subscribers(this.#store.webhooks);
  }

  forTenant(tenant: string): WebhooksApi {
    const { webhooks, deliveries } = this.#store;
    const keyOf = (id: unknown): { _id: string; tenant: string } => ({
      _id: parseInput("The webhook's id", idSchema, id),
      tenant,
    });
    return {
      create: (webhook) => this.#create(tenant, webhook),
      list: async () => (await webhooks.find({ tenant }, { sort: { createdAt: 1 } }).toArray()).map(shownWebhook),
      update: async (id, changes) => {
        const $set = parseInput('webhooks.update', webhookChangesSchema, changes);
        return shownWebhook(found(await webhooks.findOneAndUpdate(keyOf(id), { $set }, { returnDocument: 'after' })));
      },
      delete: async (id) => {
        const { deletedCount } = await webhooks.deleteOne(keyOf(id));
        await deliveries.deleteMany({ tenant, webhook: id });
        return deletedCount === 1;
      },
      deliveries: async (id, query = {}) => this.#deliveries(found(await webhooks.findOne(keyOf(id)))._id, query),
      redeliver: async (id, deliveryId) => {
        const filter = { _id: parseInput("The delivery's id", idSchema, deliveryId), tenant, webhook: keyOf(id)._id };
        const { matchedCount } = await deliveries.updateOne(filter, { $set: { status: 'pending', dueAt: new Date() } });
        if (matchedCount === 0) throw new FoyerError('not_found', 'This webhook has no such delivery.');
        this.#options.deliveries.wake();
      },
    };
  }

  /** The sink of events. The same event again adds nothing. */
  async keep(events: FoyerEvent[]): Promise<void> {
    const subscribed = await this.#subscribers.tenants();
    const tenants = [...new Set(events.map(({ tenant }) => tenant))].filter((tenant) => subscribed.has(tenant));
    if (tenants.length === 0) return;
    const webhooks = await this.#store.webhooks.find({ tenant: { $in: tenants }, enabled: true }).toArray();
    const writes = events.flatMap((event) => {
      const { id: eventId, tenant, type, at } = event;
      const delivery = {
        tenant,
        eventId,
        type,
        status: 'pending' as const,
        attempts: 0,
        dueAt: new Date(),
        createdAt: new Date(at),
        userId: 'userId' in event ? event.userId : undefined,
        conversationId: 'conversationId' in event ? event.conversationId : undefined,
        payload: JSON.stringify({ type, timestamp: at, data: event }),
      };
      return webhooks
        .filter((webhook) => webhook.tenant === tenant && (webhook.events?.includes(type) ?? true))
        .map(({ _id: webhook }) => ({
          updateOne: {
            filter: { _id: `${webhook}_${eventId}` },
            update: { $setOnInsert: { ...delivery, webhook } },
            upsert: true,
          },
        }));
    });
    if (writes.length === 0) return;
    await this.#store.deliveries.bulkWrite(writes, { ordered: false });
    this.#options.deliveries.wake();
  }

  /** Call it every second: it learns of other processes' webhooks, and starts the retries that are due. */
  async poll(): Promise<void> {
    if ((await this.#subscribers.refresh()).size > 0) this.#options.deliveries.wake();
  }

  async eraseTenant(tenant: string): Promise<void> {
    await this.#store.webhooks.deleteMany({ tenant });
  }

  reseal(): Promise<void> {
    const { webhooks } = this.#store;
    return forEvery(
      webhooks.find(),
      ({ tenant, _id }) => `tenant "${tenant}", webhook ${_id}`,
      async (webhook) => {
        const secret = this.#options.keyring.reseal(webhook.secret, secretContext(webhook));
        await webhooks.updateOne({ _id: webhook._id }, { $set: { secret } });
      },
    );
  }

  async #create(tenant: string, given: NewWebhook): Promise<Webhook & { secret: string }> {
    const { url, events, enabled = true } = parseInput('webhooks.create', newWebhookSchema, given);
    const { keyring, isAlone } = this.#options;
    if ((await this.#store.webhooks.countDocuments({ tenant })) >= MAX_PER_TENANT)
      throw new FoyerError('conflict', `A tenant has at most ${MAX_PER_TENANT} webhooks. Delete one first.`);
    const key = { _id: `wh_${randomBytes(12).toString('hex')}`, tenant };
    const secret = newSecret();
    const record = {
      ...key,
      url,
      events,
      enabled,
      secret: keyring.seal(secret, secretContext(key)),
      createdAt: new Date(),
    };
    await this.#store.webhooks.insertOne(record);
    // After this wait every process knows of the webhook, so no later event misses it.
    await Promise.all([this.#subscribers.refresh(), isAlone || sleep(FRESH_MS)]);
    return { ...shownWebhook(record), secret };
  }

  async #deliveries(webhook: string, query: DeliveryQuery): Promise<Delivery[]> {
    const { status, after, limit } = parseInput('webhooks.deliveries', deliveryQuerySchema, query);
    const { deliveries } = this.#store;
    const last = after === undefined ? undefined : await deliveries.findOne({ _id: after, webhook });
    if (last === null) return [];
    const older = last && olderThan('createdAt', { at: last.createdAt, id: last._id });
    const page = deliveries.find(
      { webhook, ...(status && { status }), ...older },
      { projection: { payload: 0 }, limit },
    );
    return (await page.sort({ createdAt: -1, _id: -1 }).toArray()).map(shownDelivery);
  }
}

function found(webhook: WebhookRecord | null): WebhookRecord {
  if (!webhook) throw new FoyerError('not_found', 'There is no such webhook.');
  return webhook;
}
