import { FoyerError } from '../../../shared/errors.js';
import { fingerprint } from '../../platform/text/fingerprint.js';
import type { Counters } from '../../tenants/limits/counters.js';
import type { Whereabouts } from '../../tenants/limits/rate-limits.js';

const WINDOW_MS = 15 * 60_000;

type Allowance = [subject: unknown[], limit: number];

/** How often passwords may be tried and letters asked for, by the quarter of an hour, across all processes. */
export class Attempts {
  readonly #counters: Counters;

  constructor(counters: Counters) {
    this.#counters = counters;
  }

  /**
   * Runs `attempt`, which finds what a password opens. It is counted first, so that a burst cannot outrun the limit,
   * and given back if it was right. One address is stopped long before it could lock the person out of another.
   */
  async guess<Found>(email: string, from: Whereabouts, attempt: () => Promise<Found[]>): Promise<Found[]> {
    const giveBack = await this.#take([
      [['password', email, from.address], 10],
      [['password', email], 50],
      [['passwords from', from.address], 100],
    ]);
    if (!giveBack) throw new FoyerError('rate_limited', `Too many wrong passwords. ${whenAgain()}`);
    const found = await attempt();
    if (found.length > 0) giveBack();
    return found;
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

  async #take(allowances: Allowance[]): Promise<(() => void) | undefined> {
    const until = windowEnd();
    // Hashed, so that no address is stored.
    const counts = allowances.map(([subject, limit]) => ({ key: `${until}/${fingerprint(subject)}`, limit }));
    await Promise.all(counts.map(({ key }) => this.#counters.load(key, until)));
    if (counts.some(({ key, limit }) => this.#counters.add(key, 0, until) >= limit)) return undefined;
    const add = (amount: number): void => {
      for (const { key } of counts) this.#counters.add(key, amount, until);
    };
    add(1);
    return () => add(-1);
  }
}

function windowEnd(): number {
  return (Math.floor(Date.now() / WINDOW_MS) + 1) * WINDOW_MS;
}

function whenAgain(): string {
  const minutes = Math.ceil((windowEnd() - Date.now()) / 60_000);
  return `Try again in ${minutes === 1 ? 'a minute' : `${minutes} minutes`}.`;
}
