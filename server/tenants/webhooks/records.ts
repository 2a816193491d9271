import type { Collection } from 'mongodb';
import type { FoyerEvent } from '../../../shared/admin/events.js';
import type { Delivery, Webhook } from '../../../shared/admin/webhooks.js';
import type { Collections } from '../../platform/database/collections.js';

const KEPT_SECONDS = 7 * 24 * 60 * 60;

export interface WebhookRecord {
  _id: string;
  tenant: string;
  url: string;
  events?: FoyerEvent['type'][];
  enabled: boolean;
  /** Sealed. */
  secret: string;
  createdAt: Date;
}

/** One event on its way to one webhook. */
export interface DeliveryRecord {
  _id: string;
  tenant: string;
  webhook: string;
  eventId: string;
  type: FoyerEvent['type'];
  userId?: string;
  conversationId?: string;
  /** The body, exactly as it is signed and sent. */
  payload: string;
  status: Delivery['status'];
  /** Goes up when a process claims the delivery, and so fences one whose claim ran out. */
  attempts: number;
  /** While pending: the next attempt, or the end of a claim. */
  dueAt?: Date;
  error?: string;
  createdAt: Date;
}

export interface WebhookStore {
  webhooks: Collection<WebhookRecord>;
  deliveries: Collection<DeliveryRecord>;
}

export function webhookStore(collections: Collections): WebhookStore {
  return {
    webhooks: collections.get('webhooks', [{ key: { tenant: 1 } }]),
    deliveries: collections.get('webhook_deliveries', [
      { key: { dueAt: 1 }, sparse: true },
      { key: { webhook: 1, createdAt: -1, _id: -1 } },
      { key: { tenant: 1, userId: 1 } },
      { key: { conversationId: 1 }, sparse: true },
      { key: { createdAt: 1 }, expireAfterSeconds: KEPT_SECONDS },
    ]),
  };
}

export function secretContext({ tenant, _id }: Pick<WebhookRecord, 'tenant' | '_id'>): string {
  return `tenant/${tenant}/webhook/${_id}`;
}

export function shownWebhook({ _id: id, url, events, enabled, createdAt }: WebhookRecord): Webhook {
  return { id, url, ...(events && { events }), enabled, createdAt: createdAt.toISOString() };
}

export function shownDelivery({
  _id: id,
  eventId,
  type,
  status,
  attempts,
  createdAt,
  dueAt,
  error,
}: DeliveryRecord): Delivery {
  return {
    id,
    eventId,
    type,
    status,
    attempts,
    createdAt: createdAt.toISOString(),
    nextAttemptAt: dueAt?.toISOString(),
    error,
  };
}
