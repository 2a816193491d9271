import { FoyerError } from '../../../shared/errors.js';
import type { Keyring } from '../../platform/identity/keyring.js';
import type { Recipient } from './stops.js';

export const MAIL_PATH = '/mail';
const CONTEXT = 'mail link';

/** What a link in a mail lets its holder do. */
export type MailTicket = { recipient: Recipient; language: string } & (
  | { action: 'stop' }
  /** `until` is in epoch milliseconds. */
  | { action: 'confirm'; conversationId: string; until: number }
);

/** A link carries its ticket sealed, so nothing is stored for it. */
export class MailLinks {
  readonly #keyring: Keyring;
  readonly #url: () => string | undefined;

  constructor(keyring: Keyring, url: () => string | undefined) {
    this.#keyring = keyring;
    this.#url = url;
  }

  make(ticket: MailTicket): string {
    const url = this.#url();
    if (!url) throw new FoyerError('invalid_config', 'Foyer has no address yet. Listen first, or set "publicUrl".');
    return `${url}${MAIL_PATH}/${this.#keyring.seal(JSON.stringify(ticket), CONTEXT)}`;
  }

  read(token: string): MailTicket | undefined {
    return this.#keyring.opens(token, CONTEXT) ? JSON.parse(this.#keyring.open(token, CONTEXT)) : undefined;
  }
}
