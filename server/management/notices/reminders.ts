import type { Logger } from 'pino';
import type { FoyerEvents } from '../../../shared/admin/events.js';
import { messageOf } from '../../../shared/errors.js';
import { unlessGone } from '../../conversations/conversations.js';
import type { Deliveries } from '../../platform/deliveries/deliveries.js';

export type Cause = Pick<FoyerEvents['message'], 'id' | 'tenant' | 'userId' | 'conversationId' | 'at'>;

/** Resolves to the time at which to look again, if there is one. It may be run twice. */
export type Look = (cause: Pick<Cause, 'conversationId'> & { at: Date }) => Promise<Date | undefined>;

/**
 * A lasting note to look at a conversation later. Mail is written only then, from how things stand, so nobody hears
 * of what they have seen or dealt with meanwhile.
 */
export class Reminders {
  readonly #deliveries: Deliveries;
  readonly #channel: string;

  constructor({ deliveries, log }: { deliveries: Deliveries; log: Logger }, channel: string, look: Look) {
    this.#deliveries = deliveries;
    this.#channel = channel;
    deliveries.carry({
      channel,
      isPerTenant: true,
      keepsPayload: false,
      send: async ({ tenant, conversationId = '', payload }) => {
        try {
          const notBefore = await look({ conversationId, at: new Date(payload) }).catch(unlessGone);
          return notBefore && { notBefore };
        } catch (error) {
          log.warn({ err: error, tenant }, 'An email could not be written, and will be tried again');
          return { error: messageOf(error) };
        }
      },
      gaveUp: ({ tenant }, reason) => log.error({ tenant, reason }, 'An email was given up'),
    });
  }

  /** The same cause again adds nothing. */
  async add({ id, tenant, userId, conversationId, at }: Cause, delayMs: number): Promise<void> {
    const channel = this.#channel;
    const dueAt = new Date(Date.now() + delayMs);
    await this.#deliveries.add({
      _id: `${channel}_${id}`,
      channel,
      tenant,
      userId,
      conversationId,
      payload: at,
      dueAt,
    });
  }
}
