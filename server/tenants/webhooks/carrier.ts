import type { Logger } from 'pino';
import type { Carrier } from '../../platform/deliveries/delivery.js';
import type { Keyring } from '../../platform/identity/keyring.js';
import type { Outbound } from '../../platform/outbound/outbound.js';
import { secretContext, type WebhookDelivery, type WebhookStore } from './records.js';
import { signedHeaders } from './signature.js';

const TIMEOUT_MS = 15_000;
const GONE = 410;

export interface CarrierOptions {
  keyring: Keyring;
  outboundOf(tenant: string): Promise<Outbound>;
  log: Logger;
}

/** Posts an event, signed, to its webhook. */
export function webhookCarrier(
  webhooks: WebhookStore['webhooks'],
  { keyring, outboundOf, log }: CarrierOptions,
): Carrier<WebhookDelivery> {
  return {
    channel: undefined,
    isPerTenant: true,
    keepsPayload: true,
    send: async ({ tenant, webhook: _id, eventId, payload }, signal) => {
      const webhook = await webhooks.findOne({ _id });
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
      await webhooks.updateOne({ _id, url: webhook.url }, { $set: { enabled: false } });
      return { error: 'The receiver answered 410, so the webhook was turned off.', isFinal: true };
    },
    gaveUp: ({ tenant, webhook }, reason) => log.warn({ tenant, webhook, reason }, 'A webhook delivery was given up'),
  };
}
