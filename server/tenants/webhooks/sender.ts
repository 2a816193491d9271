import type { Logger } from 'pino';
import { messageOf } from '../../../shared/errors.js';
import type { Keyring } from '../../platform/identity/keyring.js';
import type { Outbound } from '../../platform/outbound/outbound.js';
import { type DeliveryRecord, secretContext, type WebhookStore } from './records.js';
import { signedHeaders } from './signature.js';

const HOUR = 3600;
/** The waits between attempts: ten attempts over about three days. */
const RETRY_SECONDS = [5, 60, 300, HOUR / 2, 2 * HOUR, 5 * HOUR, 12 * HOUR, 24 * HOUR, 24 * HOUR];
const TIMEOUT_MS = 15_000;
const CLAIM_MS = 60_000;
const MAX_IN_FLIGHT = 32;
/** So that one tenant's slow receiver does not hold up the others'. */
const MAX_PER_TENANT = 4;
const GONE = 410;

export interface SenderOptions {
  keyring: Keyring;
  outboundOf(tenant: string): Promise<Outbound>;
  log: Logger;
}

interface Failure {
  error: string;
  isFinal?: boolean;
}

/** Sends the deliveries that are due. Each is claimed first, so one process at a time has it. */
export class Sender {
  readonly #store: WebhookStore;
  readonly #options: SenderOptions;
  readonly #inFlight = new Map<Promise<void>, { tenant: string; controller: AbortController }>();
  #claiming: Promise<void> | undefined;
  #woken = false;
  #closed = false;

  constructor(store: WebhookStore, options: SenderOptions) {
    this.#store = store;
    this.#options = options;
  }

  /** Something may be due. */
  wake(): void {
    this.#woken = true;
    this.#claiming ??= this.#claimDue()
      .catch((error: unknown) => this.#options.log.warn({ err: error }, 'Webhook deliveries could not be read'))
      .finally(() => {
        this.#claiming = undefined;
        if (this.#woken && !this.#closed) this.wake();
      });
  }

  /** Attempts in flight are cut short, and count as failed. */
  async close(): Promise<void> {
    this.#closed = true;
    await this.#claiming;
    for (const { controller } of this.#inFlight.values()) controller.abort(new Error('Foyer was stopped.'));
    await Promise.all(this.#inFlight.keys());
  }

  async #claimDue(): Promise<void> {
    this.#woken = false;
    while (!this.#closed && this.#inFlight.size < MAX_IN_FLIGHT) {
      const tenants = [...this.#inFlight.values()].map(({ tenant }) => tenant);
      const busy = tenants.filter((tenant) => tenants.filter((other) => other === tenant).length >= MAX_PER_TENANT);
      const delivery = await this.#store.deliveries.findOneAndUpdate(
        { dueAt: { $lte: new Date() }, tenant: { $nin: busy } },
        { $set: { dueAt: new Date(Date.now() + CLAIM_MS) }, $inc: { attempts: 1 } },
        { sort: { dueAt: 1 }, returnDocument: 'after' },
      );
      if (!delivery) return;
      const controller = new AbortController();
      const attempt: Promise<void> = this.#send(delivery, controller.signal)
        .catch((error: unknown) => ({ error: messageOf(error) }))
        .then((failure) => this.#record(delivery, failure))
        .catch((error: unknown) => this.#options.log.warn({ err: error }, 'A webhook attempt could not be recorded'))
        .finally(() => {
          this.#inFlight.delete(attempt);
          this.wake();
        });
      this.#inFlight.set(attempt, { tenant: delivery.tenant, controller });
    }
  }

  async #send(
    { tenant, webhook: _id, eventId, payload }: DeliveryRecord,
    signal: AbortSignal,
  ): Promise<Failure | undefined> {
    const { keyring, outboundOf } = this.#options;
    const webhook = await this.#store.webhooks.findOne({ _id });
    if (!webhook?.enabled) return { error: 'The webhook is turned off.', isFinal: true };
    const signature = signedHeaders(keyring.open(webhook.secret, secretContext(webhook)), eventId, payload);
    const response = await (await outboundOf(tenant)).fetch(webhook.url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...signature },
      body: payload,
      redirect: 'manual',
      timeoutMs: TIMEOUT_MS,
      signal,
    });
    await response.body?.cancel().catch(() => {});
    if (response.ok) return undefined;
    if (response.status !== GONE) return { error: `The receiver answered ${response.status}.` };
    await this.#store.webhooks.updateOne({ _id, url: webhook.url }, { $set: { enabled: false } });
    return { error: 'The receiver answered 410, so the webhook was turned off.', isFinal: true };
  }

  async #record({ _id, tenant, webhook, attempts }: DeliveryRecord, failure: Failure | undefined): Promise<void> {
    const { deliveries } = this.#store;
    if (!failure) {
      await deliveries.updateOne({ _id }, { $set: { status: 'delivered' }, $unset: { dueAt: '', error: '' } });
      return;
    }
    const { error, isFinal } = failure;
    const wait = isFinal ? undefined : RETRY_SECONDS[attempts - 1];
    const claimed = { _id, attempts, status: 'pending' } as const;
    if (wait !== undefined) {
      const dueAt = new Date(Date.now() + wait * 1000 * (1 + Math.random() / 10));
      await deliveries.updateOne(claimed, { $set: { dueAt, error } });
      return;
    }
    await deliveries.updateOne(claimed, { $set: { status: 'failed', error }, $unset: { dueAt: '' } });
    this.#options.log.warn({ tenant, webhook, reason: error }, 'A webhook delivery was given up');
  }
}
