import { z } from 'zod';
import { pageSchema } from './access.js';
import { EVENT_TYPES, type FoyerEvent } from './events.js';

const fields = {
  url: z
    .url({ protocol: /^https?$/, error: 'must be an http or https URL' })
    .max(2048)
    .refine((url) => !/^[^/]*\/\/[^/?#]*@/.test(url), 'must not hold a user name or password'),
  events: z.array(z.enum(EVENT_TYPES)).min(1).max(100),
  enabled: z.boolean(),
};

/** Default for `events`: all of them. */
export const newWebhookSchema = z.strictObject(fields).partial({ events: true, enabled: true });
export const webhookChangesSchema = z.strictObject(fields).partial();
export const deliveryQuerySchema = pageSchema.extend({ status: z.enum(['pending', 'delivered', 'failed']).optional() });

export type NewWebhook = z.input<typeof newWebhookSchema>;
export type DeliveryQuery = z.input<typeof deliveryQuerySchema>;

/** Times in these shapes are ISO 8601. */
export interface Webhook {
  id: string;
  url: string;
  /** Absent: every event. */
  events?: FoyerEvent['type'][];
  enabled: boolean;
  createdAt: string;
}

export interface Delivery {
  id: string;
  /** Sent as `webhook-id`. */
  eventId: string;
  type: FoyerEvent['type'];
  status: 'pending' | 'delivered' | 'failed';
  attempts: number;
  createdAt: string;
  nextAttemptAt?: string;
  /** Why the last attempt failed. */
  error?: string;
}

export interface WebhooksApi {
  /** `secret` is shown only here. */
  create(webhook: NewWebhook): Promise<Webhook & { secret: string }>;
  /** A tenant has at most 20. */
  list(): Promise<Webhook[]>;
  update(id: string, changes: Partial<NewWebhook>): Promise<Webhook>;
  delete(id: string): Promise<boolean>;
  /** The newest first. They are kept for a week. */
  deliveries(id: string, query?: DeliveryQuery): Promise<Delivery[]>;
  /** Tries a delivery again now. */
  redeliver(id: string, deliveryId: string): Promise<void>;
}
