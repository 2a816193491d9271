/** About 20 ms of work. It is counted, not timed, so a busy server gives the same verdict as an idle one. */
const MAX_STEPS = 250_000;
const CHARS_PER_STEP = 16;
export const STEPS_PER_ERROR = 400;

/** An expression has no value. `a || b` and `exists` still have one if another part settles them, as CEL has it. */
export class NoValue extends Error {
  /** The part of the expression that failed. */
  part?: string;
}

/** Counts the work of one evaluation, and ends it past the limit. */
export class Meter {
  #left = MAX_STEPS;
  readonly #paidFor = new Set<string>();

  get isSpent(): boolean {
    return this.#left < 0;
  }

  spend(steps: number): void {
    this.#left -= steps;
    if (this.#left < 0) throw new Error(`it takes more than ${MAX_STEPS} steps`);
  }

  /** For work whose result is kept. It is paid for even if an earlier evaluation did it, so that the count is the same. */
  spendOnce(name: string, steps: number): void {
    if (!this.#paidFor.has(name)) this.spend(steps);
    this.#paidFor.add(name);
  }

  /** For work that reads or makes this much text. */
  spendOnText(chars: number): void {
    this.spend(chars / CHARS_PER_STEP);
  }
}
