import { StepError } from './step-record.js';

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** What a step's work can see of its own limits. */
export interface StepControl {
  signal: AbortSignal;
  /** Stops the clock until `waiting` settles. */
  pause<Value>(waiting: Promise<Value>): Promise<Value>;
}

/** Ends a step at its time limit, or when told to, whether or not the work heeds its signal. */
export class Deadline implements StepControl {
  readonly #controller = new AbortController();
  readonly #limitMs: number;
  #spentMs = 0;
  #since: number | undefined;
  #pauses = 0;
  #timer: NodeJS.Timeout | undefined;
  #reject: ((reason: Error) => void) | undefined;

  constructor(limitMs: number) {
    this.#limitMs = limitMs;
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  get spentMs(): number {
    return Math.round(this.#spentMs);
  }

  run<Value>(work: (control: StepControl) => Promise<Value>): Promise<Value> {
    return new Promise<Value>((resolve, reject) => {
      if (this.#limitMs <= 0) throw timedOut();
      this.#reject = reject;
      this.#start();
      work(this).then(resolve, reject);
    }).finally(() => {
      this.#reject = undefined;
      this.#stop();
    });
  }

  async pause<Value>(waiting: Promise<Value>): Promise<Value> {
    if (this.#pauses++ === 0) this.#stop();
    try {
      return await waiting;
    } finally {
      if (--this.#pauses === 0 && this.#reject) this.#start();
    }
  }

  abort(reason: Error): void {
    this.#reject?.(reason);
    this.#controller.abort(reason);
  }

  #start(): void {
    this.#since = performance.now();
    const remaining = this.#limitMs - this.#spentMs;
    if (remaining < LONGEST_TIMER_MS) this.#timer = setTimeout(() => this.abort(timedOut()), remaining);
  }

  #stop(): void {
    clearTimeout(this.#timer);
    if (this.#since !== undefined) this.#spentMs += performance.now() - this.#since;
    this.#since = undefined;
  }
}

function timedOut(): StepError {
  return new StepError('timed_out', 'It took too long.');
}
