import { FoyerError } from '../../../shared/errors.js';
import type { Counters } from '../../tenants/limits/counters.js';
import type { Whereabouts } from '../../tenants/limits/rate-limits.js';
import { takeAllowances, windowEnd } from '../allowances.js';
import type { Account } from './accounts.js';
import { withPassword } from './passwords.js';

const WINDOW_MS = 15 * 60_000;

/** How often passwords may be tried and letters asked for, by the quarter of an hour, across all processes. */
export class Attempts {
  readonly #counters: Counters;

  constructor(counters: Counters) {
    this.#counters = counters;
  }

  /**
   * Those of `accounts` that the password opens. The try is counted first, so that a burst cannot outrun the limit.
   * One address is stopped long before it could lock the person out of another.
   */
  async guess(
    { email, password }: { email: string; password: string },
    from: Whereabouts,
    accounts: Account[],
  ): Promise<Account[]> {
    const giveBack = await this.#take([
      [['password', email, from.address], 10],
      [['password', email], 50],
      [['passwords from', from.address], 100],
    ]);
    if (!giveBack) throw new FoyerError('rate_limited', `Too many wrong passwords. ${whenAgain()}`);
    const opened = await withPassword(accounts, password);
    // Any owner can make an account with another's address. Opening that one must not pay for a guess at theirs.
    if (opened.length > 0 && opened.length === accounts.length) giveBack();
    return opened;
  }

  /** Counts the same whether or not the address has an account. */
  async askForReset(email: string, from: Whereabouts): Promise<void> {
    const allowed = await this.#take([
      [['reset', email], 3],
      [['resets from', from.address], 20],
    ]);
    if (!allowed) throw new FoyerError('rate_limited', `Too many links have been asked for. ${whenAgain()}`);
  }

  /** So that no tenant can use the server to flood an inbox, or many. */
  async mayMailLink(tenant: string, email: string): Promise<boolean> {
    const allowed = await this.#take([
      [['link', tenant, email], 5],
      [['links', tenant], 100],
    ]);
    return allowed !== undefined;
  }

  #take(limits: [subject: unknown[], limit: number][]): Promise<(() => void) | undefined> {
    return takeAllowances(
      this.#counters,
      limits.map(([subject, limit]) => [subject, limit, WINDOW_MS]),
    );
  }
}

function whenAgain(): string {
  const minutes = Math.ceil((windowEnd(WINDOW_MS) - Date.now()) / 60_000);
  return `Try again in ${minutes === 1 ? 'a minute' : `${minutes} minutes`}.`;
}
