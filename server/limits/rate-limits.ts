import { FoyerError } from '../../shared/errors.js';
import type { Caller } from '../identity/user.js';
import { fingerprint } from '../journal/fingerprint.js';
import type { TenantConfig } from '../tenants/config.js';
import type { Counters } from './counters.js';

const MINUTE_MS = 60_000;
/** Connections, and requests other than messages, may come this many times as often as messages. */
const CONNECTIONS_PER_MESSAGE = 2;
const REQUESTS_PER_MESSAGE = 20;

type Limits = TenantConfig['limits'];

export interface Sender extends Caller {
  /** Absent where the customer's address cannot be known. */
  address?: string;
}

interface Allowance {
  subject: unknown[];
  limit: number;
  refusal: string;
}

/** How often customers may do things, counted by the minute and apart for each tenant. */
export class RateLimits {
  readonly #counters: Counters;

  constructor(counters: Counters) {
    this.#counters = counters;
  }

  /** For a message, or anything else that starts a turn. Each of these three throws `rate_limited`. */
  admitMessage({ tenant, user, address }: Sender, limits: Limits): void {
    if (this.#counters.shift(`turns/${tenant}`, 0) >= limits.max_concurrent_turns) {
      throw new FoyerError('rate_limited', 'The assistant is very busy. Please try again in a moment.');
    }
    const tooFast = 'You are sending messages too quickly. Please wait a minute.';
    this.take([
      { subject: ['messages', tenant, 'user', user.id], limit: limits.messages_per_minute_per_user, refusal: tooFast },
      ...(address
        ? [
            {
              subject: ['messages', tenant, 'address', address],
              limit: limits.messages_per_minute_per_address,
              refusal: tooFast,
            },
          ]
        : []),
      {
        subject: ['messages', tenant],
        limit: limits.messages_per_minute,
        refusal: 'The assistant is very busy. Please try again in a minute.',
      },
    ]);
  }

  admitConnection(tenant: string, address: string | undefined, limits: Limits): void {
    const limit = limits.messages_per_minute_per_address * CONNECTIONS_PER_MESSAGE;
    if (address)
      this.take([
        {
          subject: ['connections', tenant, address],
          limit,
          refusal: 'Too many connections from this address. Please wait a minute.',
        },
      ]);
  }

  admitRequest({ tenant, user, address }: Sender, limits: Limits): void {
    const refusal = 'Too many requests. Please wait a minute.';
    const { messages_per_minute_per_user: perUser, messages_per_minute_per_address: perAddress } = limits;
    this.take([
      { subject: ['requests', tenant, 'user', user.id], limit: Math.max(perUser, 30) * REQUESTS_PER_MESSAGE, refusal },
      ...(address
        ? [
            {
              subject: ['requests', tenant, 'address', address],
              limit: Math.max(perAddress, 30) * REQUESTS_PER_MESSAGE,
              refusal,
            },
          ]
        : []),
    ]);
  }

  /** A turn has begun (1) or stopped (-1) running on this process. */
  countTurn(tenant: string, change: 1 | -1): void {
    this.#counters.shift(`turns/${tenant}`, change);
  }

  /** Counts one against every allowance, or against none: what one customer is refused costs the others nothing. */
  take(allowances: Allowance[]): void {
    const minute = Math.floor(Date.now() / MINUTE_MS);
    const until = (minute + 1) * MINUTE_MS;
    // Hashed, so that no user id or address is stored.
    const keyed = allowances.map((allowance) => ({ ...allowance, key: `${minute}/${fingerprint(allowance.subject)}` }));
    const spent = keyed.find(({ key, limit }) => this.#counters.add(key, 0, until) >= limit);
    if (spent) throw new FoyerError('rate_limited', spent.refusal);
    for (const { key } of keyed) this.#counters.add(key, 1, until);
  }
}
