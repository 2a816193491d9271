import { setTimeout as sleep } from 'node:timers/promises';
import { ProviderFailure } from './failure.js';

const ATTEMPTS = 3;
/** A customer is waiting: past this, failing or falling back serves them better than obeying `retry-after`. */
const MAX_WAIT_MS = 15_000;

export interface RetryOptions {
  signal: AbortSignal;
  delayMs: number;
  onRetry(failure: ProviderFailure): void;
}

export async function withRetries<T>(attempt: () => Promise<T>, options: RetryOptions): Promise<T> {
  const { signal, delayMs, onRetry } = options;
  for (let made = 1; ; made++) {
    signal.throwIfAborted();
    try {
      return await attempt();
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof ProviderFailure) || !error.retryable || made === ATTEMPTS) throw error;
      const wait = error.retryAfterMs ?? delayMs * 2 ** (made - 1) * (0.75 + Math.random() / 2);
      if (wait > MAX_WAIT_MS) throw error;
      onRetry(error);
      await sleep(wait, undefined, { signal }).catch(() => signal.throwIfAborted());
    }
  }
}
