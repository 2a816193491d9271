import type { TenantConfig } from '../../../shared/config/config.js';
import { FoyerError } from '../../../shared/errors.js';
import type { Caller } from '../../../shared/user.js';
import { fingerprint } from '../../platform/text/fingerprint.js';
import type { Counters } from './counters.js';

const MINUTE_MS = 60_000;
/** Connections, and requests other than messages, may come this many times as often as messages. */
const CONNECTIONS_PER_MESSAGE = 2;
const REQUESTS_PER_MESSAGE = 20;
const WRONG_KEYS_PER_MINUTE = 10;

type Limits = TenantConfig['limits'];

export interface Whereabouts {
  /** Absent where it cannot be known. */
  address?: string;
  /** Whom that address says that it speaks for. This may be forged, so it can only narrow a limit. */
  claim?: string;
}

export interface Sender extends Caller, Whereabouts {}

interface Allowance {
  subject: unknown[];
  limit: number;
  refusal: string;
}

/** How often people may do things, counted by the minute and apart for each tenant. Each check throws `rate_limited`. */
export class RateLimits {
  readonly #counters: Counters;

  constructor(counters: Counters) {
    this.#counters = counters;
  }

  /** For a message, or anything else that starts a turn. */
  admitMessage(sender: Sender, limits: Limits): void {
    this.#checkTurns(sender, limits);
    this.#take(likeMessages('messages', sender, limits));
  }

  /** For the work that comes before a write, such as a guardrail. It counts whether or not the input then passes. */
  admitScreening(what: 'message' | 'form' | 'file' | 'comment', sender: Sender, limits: Limits): void {
    if (what === 'message') {
      this.#checkTurns(sender, limits);
      this.#check(likeMessages('messages', sender, limits));
    }
    this.#take(likeMessages(`screened ${what}`, sender, limits));
  }

  admitConnection(tenant: string, from: Whereabouts, limits: Limits): void {
    const limit = limits.messages_per_minute_per_address * CONNECTIONS_PER_MESSAGE;
    const refusal = 'Too many connections from this address. Please wait a minute.';
    this.#take(byAddress(from, { subject: ['connections', tenant], limit, refusal }));
  }

  admitRequest(sender: Sender, limits: Limits): void {
    const { tenant, user } = sender;
    const refusal = 'Too many requests. Please wait a minute.';
    const limitFor = (messages: number): number => Math.max(messages, 30) * REQUESTS_PER_MESSAGE;
    const subject = ['requests', tenant];
    this.#take([
      { subject: [...subject, 'user', user.id], limit: limitFor(limits.messages_per_minute_per_user), refusal },
      ...byAddress(sender, { subject, limit: limitFor(limits.messages_per_minute_per_address), refusal }),
    ]);
  }

  /** Only a wrong key is counted, but once the count is full a right one is refused too, or it would tell. */
  admitKey({ address = 'unknown', claim }: Whereabouts, isRight: boolean): void {
    const refusal = 'Too many wrong keys from this address. Wait a minute.';
    const allowances = byAddress(
      { address, claim },
      { subject: ['wrong keys'], limit: WRONG_KEYS_PER_MINUTE, refusal },
    );
    if (isRight) this.#check(allowances);
    else this.#take(allowances);
  }

  /** A turn has begun (1) or stopped (-1) running on this process. */
  countTurn(tenant: string, change: 1 | -1): void {
    this.#counters.shift(`turns/${tenant}`, change);
  }

  #checkTurns({ tenant }: Sender, limits: Limits): void {
    if (this.#counters.shift(`turns/${tenant}`, 0) >= limits.max_concurrent_turns)
      throw new FoyerError('rate_limited', 'The assistant is very busy. Please try again in a moment.');
  }

  /** Counts one against every allowance, or against none: what one customer is refused costs the others nothing. */
  #take(allowances: Allowance[]): void {
    const { keys, until } = this.#check(allowances);
    for (const key of keys) this.#counters.add(key, 1, until);
  }

  #check(allowances: Allowance[]): { keys: string[]; until: number } {
    const minute = Math.floor(Date.now() / MINUTE_MS);
    const until = (minute + 1) * MINUTE_MS;
    const keys = allowances.map(({ subject, limit, refusal }) => {
      // Hashed, so that no user id or address is stored.
      const key = `${minute}/${fingerprint(subject)}`;
      if (this.#counters.add(key, 0, until) >= limit) throw new FoyerError('rate_limited', refusal);
      return key;
    });
    return { keys, until };
  }
}

function likeMessages(what: string, sender: Sender, limits: Limits): Allowance[] {
  const subject = [what, sender.tenant];
  const refusal = 'You are sending messages too quickly. Please wait a minute.';
  return [
    { subject: [...subject, 'user', sender.user.id], limit: limits.messages_per_minute_per_user, refusal },
    ...byAddress(sender, { subject, limit: limits.messages_per_minute_per_address, refusal }),
    {
      subject,
      limit: limits.messages_per_minute,
      refusal: 'The assistant is very busy. Please try again in a minute.',
    },
  ];
}

/** One of those that an address speaks for may use half of its limit, and so cannot lock out the rest. */
function byAddress({ address, claim }: Whereabouts, { subject, limit, refusal }: Allowance): Allowance[] {
  if (!address) return [];
  const whole = { subject: [...subject, 'address', address], limit, refusal };
  return claim ? [whole, { subject: [...whole.subject, claim], limit: Math.ceil(limit / 2), refusal }] : [whole];
}
