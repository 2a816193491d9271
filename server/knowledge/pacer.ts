import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 8;

/** Lets long work share the event loop: `if (pacer.due) await pacer.pause()`. */
export class Pacer {
  #since = performance.now();

  get due(): boolean {
    return performance.now() - this.#since > SLICE_MS;
  }

  async pause(): Promise<void> {
    await setImmediate();
    this.#since = performance.now();
  }
}
