import type { Collection } from 'mongodb';
import type { FoyerEvent } from '../../../shared/admin/events.js';
import type { Delivery, Webhook } from '../../../shared/admin/webhooks.js';
import type { DeliveryRecord } from '../../platform/deliveries/delivery.js';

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

/** One event on its way to one webhook. Its payload is the body, exactly as it is signed and sent. */
export interface WebhookDelivery extends DeliveryRecord {
  webhook: string;
  eventId: string;
  type: FoyerEvent['type'];
}

export interface WebhookStore {
  webhooks: Collection<WebhookRecord>;
  deliveries: Collection<WebhookDelivery>;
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
}: WebhookDelivery): Delivery {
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
