import { setMaxListeners } from 'node:events';

/** Changes come in bursts, and one errand serves them all. */
const GATHER_MS = 1000;
const AT_ONCE = 2;

/** An index's work in the background. Errands start in the order in which they were asked for. */
export class Errands {
  readonly #closing = new AbortController();
  readonly #waiting = new Map<string, () => Promise<void>>();
  readonly #running = new Map<string, Promise<void>>();
  readonly #onError: (error: unknown) => void;
  #timer: NodeJS.Timeout | undefined;

  constructor(onError: (error: unknown) => void) {
    this.#onError = onError;
    setMaxListeners(0, this.signal);
  }

  get signal(): AbortSignal {
    return this.#closing.signal;
  }

  /** `work` starts after this call, once however often its `key` is given until then. */
  soon(key: string, work: () => Promise<void>): void {
    this.#waiting.set(key, work);
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.#start();
    }, GATHER_MS).unref();
  }

  now(key: string, work: () => Promise<void>): void {
    this.#waiting.set(key, work);
    this.#start();
  }

  async close(): Promise<void> {
    this.#closing.abort();
    clearTimeout(this.#timer);
    await Promise.all(this.#running.values());
  }

  #start(justDone?: string): void {
    for (const [key, work] of this.#waiting) {
      if (this.signal.aborted || this.#running.size >= AT_ONCE) return;
      if (this.#running.has(key)) continue;
      if (key === justDone) {
        this.soon(key, work);
        continue;
      }
      this.#waiting.delete(key);
      const running = work()
        .catch((error: unknown) => {
          if (!this.signal.aborted) this.#onError(error);
        })
        .finally(() => {
          this.#running.delete(key);
          this.#start(key);
        });
      this.#running.set(key, running);
    }
  }
}
