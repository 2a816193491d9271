import type { Logger } from 'pino';
import { repeat } from '../platform/repeat.js';

type Stop = () => Promise<unknown> | unknown;

/** What one Foyer has started. Parts stop in the reverse of the order in which they are handed to `atClose`. */
export class Lifetime {
  readonly #log: Logger;
  readonly #stops: Stop[] = [];
  #closing: Promise<void> | undefined;

  constructor(log: Logger) {
    this.#log = log;
  }

  atClose(stop: Stop): void {
    this.#stops.push(stop);
  }

  /** Runs `task` now, and again after each gap, until the close. */
  every(gapMs: number, name: string, task: () => Promise<unknown>): void {
    this.atClose(repeat(name, gapMs, this.#log, task));
  }

  close(): Promise<void> {
    this.#closing ??= this.#stopAll();
    return this.#closing;
  }

  async #stopAll(): Promise<void> {
    for (const stop of this.#stops.toReversed()) {
      try {
        await stop();
      } catch (error) {
        this.#log.warn({ err: error }, 'A part did not stop cleanly');
      }
    }
  }
}
