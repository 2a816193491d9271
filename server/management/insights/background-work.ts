import type { Logger } from 'pino';
import { waitAtMost } from '../../platform/within-time.js';

/** One job for each tenant at a time. A reader waits a moment for it, and then it goes on alone. */
export class BackgroundWork {
  readonly #running = new Map<string, Promise<boolean>>();
  readonly #work: (tenant: string) => Promise<void>;
  readonly #onFailure: (error: unknown) => false;
  isClosed = false;

  constructor(name: string, log: Logger, work: (tenant: string) => Promise<void>) {
    this.#work = work;
    this.#onFailure = (err) => {
      log.warn({ err }, `${name} failed, and will be tried again`);
      return false;
    };
  }

  /** Resolves to whether it worked. */
  run(tenant: string): Promise<boolean> {
    const running =
      this.#running.get(tenant) ??
      this.#work(tenant)
        .then(() => true, this.#onFailure)
        .finally(() => this.#running.delete(tenant));
    this.#running.set(tenant, running);
    return running;
  }

  /** A run that is under way may have begun before what the reader has just done, so another follows it. */
  async catchUp(tenant: string, waitMs: number): Promise<boolean> {
    const caughtUp = Promise.resolve(this.#running.get(tenant)).then(() => !this.isClosed && this.run(tenant));
    return (await waitAtMost(waitMs, caughtUp)) ?? false;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all(this.#running.values());
  }
}
