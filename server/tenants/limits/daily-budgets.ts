import { setTimeout as sleep } from 'node:timers/promises';
import type { TenantConfig } from '../../../shared/config/config.js';
import type { Events } from '../../platform/events/events.js';
import type { Counters } from './counters.js';

const DAY_MS = 24 * 60 * 60 * 1000;
const RECHECK_MS = 25;

export interface Budget {
  tenant: string;
  limits: Pick<TenantConfig['limits'], 'tokens_per_day' | 'token_warning_fraction'>;
  /** Embedding is counted apart, so that a large ingest cannot shut the chat. */
  of: 'tokens' | 'embedding';
}

/** Ends a reservation, with the tokens that the call really cost. */
export type Settle = (tokens: number) => void;

/** What each tenant may spend in a day, which runs from midnight UTC. */
export class DailyBudgets {
  readonly #counters: Counters;
  readonly #events: Pick<Events, 'raise'>;

  constructor(counters: Counters, events: Pick<Events, 'raise'>) {
    this.#counters = counters;
    this.#events = events;
  }

  /**
   * Sets tokens aside for one call, or gives nothing if the day's are spent. While running calls could spend the rest,
   * it waits for them, or a burst would all pass before the first was counted.
   */
  async reserve(budget: Budget, estimate: number, signal: AbortSignal): Promise<Settle | undefined> {
    const day = Math.floor(Date.now() / DAY_MS);
    const [key, until] = [`${budget.of}/${budget.tenant}/${day}`, (day + 1) * DAY_MS];
    const running = `running ${budget.of}/${budget.tenant}`;
    await this.#counters.load(key, until);
    for (;;) {
      const left = budget.limits.tokens_per_day - this.#counters.add(key, 0, until);
      if (left <= 0) return undefined;
      if (this.#counters.shift(running, 0) < left) break;
      await sleep(RECHECK_MS);
      signal.throwIfAborted();
    }
    signal.throwIfAborted();
    this.#counters.shift(running, estimate);
    let reserved = estimate;
    const release = (): void => {
      this.#counters.shift(running, -reserved);
      reserved = 0;
      signal.removeEventListener('abort', release);
    };
    // A provider that ignores its signal may never return, and must not keep the others waiting.
    signal.addEventListener('abort', release);
    return (tokens) => {
      release();
      const used = this.#counters.add(key, tokens, until);
      if (budget.of === 'tokens') this.#announce(budget, used, key, until);
    };
  }

  #announce({ tenant, limits }: Budget, used: number, key: string, until: number): void {
    const limit = limits.tokens_per_day;
    for (const [level, threshold] of [
      ['warning', limit * limits.token_warning_fraction],
      ['exceeded', limit],
    ] as const) {
      const mark = `${key}/${level}/${limit}`;
      if (used < threshold || this.#counters.add(`${mark}/seen`, 0, until) > 0) continue;
      this.#counters.add(`${mark}/seen`, 1, until);
      void this.#counters.once(mark, until).then(
        (isFirst) => (isFirst ? this.#events.raise(tenant, 'budget', { level, used, limit }) : undefined),
        () => this.#counters.add(`${mark}/seen`, -1, until),
      );
    }
  }
}
