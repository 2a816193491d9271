import type { WebhookStore } from './records.js';

/** No process goes by a reading that is older than this. */
export const FRESH_MS = 1500;

/** Which tenants have a webhook. A timer keeps this fresh, so that the others' turns ask the database nothing. */
export class Subscribers {
  readonly #webhooks: WebhookStore['webhooks'];
  #reading: { askedAt: number; tenants: Promise<Set<string>> } | undefined;

  constructor(webhooks: WebhookStore['webhooks']) {
    this.#webhooks = webhooks;
  }

  tenants(): Promise<Set<string>> {
    const reading = this.#reading;
    return reading && performance.now() - reading.askedAt < FRESH_MS ? reading.tenants : this.refresh();
  }

  refresh(): Promise<Set<string>> {
    const askedAt = performance.now();
    const tenants = this.#webhooks.distinct('tenant').then((ids) => new Set(ids));
    this.#reading = { askedAt, tenants };
    return tenants;
  }
}
