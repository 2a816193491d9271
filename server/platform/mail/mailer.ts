import { createHash, randomUUID } from 'node:crypto';
import type { Collection } from 'mongodb';
import type { Logger } from 'pino';
import { FoyerError } from '../../../shared/errors.js';
import { forEvery } from '../database/every.js';
import type { Deliveries } from '../deliveries/deliveries.js';
import type { DeliveryRecord, Failure } from '../deliveries/delivery.js';
import type { Keyring } from '../identity/keyring.js';
import type { Letter } from './letter.js';
import { type EmailOptions, isAddress } from './options.js';
import { sendOverSmtp } from './smtp.js';

const CHANNEL = 'mail';

export interface Mail extends Letter {
  to: string;
  /** Erasing any of these three erases the mail, if it has not left. */
  tenant?: string;
  userId?: string;
  conversationId?: string;
  /** A second mail with the same key, within a week, is not sent. */
  key?: string;
  /** It is not sent after this time, as when its link has expired. */
  expiresAt?: Date;
}

interface Sealed {
  to: string;
  letter: Letter;
  expiresAt?: number;
}

interface MailerOptions {
  email: EmailOptions | undefined;
  deliveries: Deliveries;
  keyring: Keyring;
  log: Logger;
}

/** Queues mail, and sends it over SMTP. A mail is sealed while it waits, and nothing of it is kept once it has left. */
export class Mailer {
  readonly #options: MailerOptions;
  readonly #queued: Collection<DeliveryRecord> | undefined;

  constructor(options: MailerOptions) {
    const { email, deliveries, log } = options;
    this.#options = options;
    this.#queued =
      email &&
      deliveries.carry({
        channel: CHANNEL,
        isPerTenant: false,
        keepsPayload: false,
        send: (delivery, signal) => this.#attempt(email, delivery, signal),
        gaveUp: ({ tenant }, reason) => log.error({ tenant, reason }, 'An email was given up'),
      });
  }

  /** There is an SMTP server. */
  get isOn(): boolean {
    return this.#options.email !== undefined;
  }

  /** Resolves once the mail is stored, and says whether it was: not without a server, nor for a key that was used. */
  async send({ to, tenant = '', userId, conversationId, key, expiresAt, ...letter }: Mail): Promise<boolean> {
    if (!this.isOn) return false;
    if (!isAddress(to)) throw new FoyerError('invalid_request', 'That is not one email address.');
    const { deliveries, keyring } = this.#options;
    const name = JSON.stringify([tenant, key ?? randomUUID()]);
    const _id = `mail_${createHash('sha256').update(name).digest('hex').slice(0, 32)}`;
    const sealed: Sealed = { to, letter, expiresAt: expiresAt?.getTime() };
    const payload = keyring.seal(JSON.stringify(sealed), _id);
    return deliveries.add({ _id, channel: CHANNEL, tenant, userId, conversationId, payload });
  }

  /** Call it every second: it starts the retries that are due, and what another process left. */
  async poll(): Promise<void> {
    if (this.isOn) this.#options.deliveries.wake();
  }

  async reseal(): Promise<void> {
    const queued = this.#queued;
    if (!queued) return;
    await forEvery(
      queued.find({ channel: CHANNEL, dueAt: { $exists: true } }),
      ({ _id }) => _id,
      ({ _id, payload }) =>
        queued.updateOne({ _id, payload }, { $set: { payload: this.#options.keyring.reseal(payload, _id) } }),
    );
  }

  async #attempt(email: EmailOptions, delivery: DeliveryRecord, signal: AbortSignal): Promise<Failure | undefined> {
    const { _id: id, tenant, payload } = delivery;
    const { keyring, log } = this.#options;
    const { to, letter, expiresAt }: Sealed = JSON.parse(keyring.open(payload, id));
    if (expiresAt !== undefined && expiresAt <= Date.now())
      return { error: 'It expired before it could be sent.', isFinal: true };
    const failure = await sendOverSmtp(email, { id, to, letter }, signal);
    if (failure && !failure.isFinal)
      log.warn({ tenant, reason: failure.error }, 'An email could not be sent, and will be tried again');
    return failure;
  }
}
