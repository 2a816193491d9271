import { FoyerError, messageOf } from '../../../shared/errors.js';
import { Deadline, type StepControl } from './deadline.js';
import { interrupted, isEffect } from './effects.js';
import { type CallStep, StepError, type StepHead, type StepRecord, suspended } from './step-record.js';

export interface StepLimits {
  timeoutMs: number;
  /** The customer has accepted its card, so it runs even if the turn is ending. */
  confirmed?: boolean;
}

type StepSpec = StepHead & StepLimits & Pick<StepRecord, 'key' | 'branch'>;
type Work = (control: StepControl) => Promise<unknown>;

/**
 * A turn's steps. Results are handed out one at a time, and a replay hands them out in the recorded order, so code
 * that awaits several steps at once takes the same path on every run.
 */
export class Journal {
  /** Resolves when nothing more can happen here: no step is in flight, and a card waits or the turn is ending. */
  readonly quiet: Promise<void>;
  /** Resolves when this run has been sealed or closed, and so will take no more answers. */
  readonly ceased: Promise<void>;
  readonly #records: Map<string, StepRecord>;
  readonly #save: () => Promise<void>;
  /** The stored steps that this run has not come to. */
  readonly #unreached: Set<StepRecord>;
  readonly #ready: { record: StepRecord; resolve(record: StepRecord): void }[] = [];
  readonly #inFlight = new Map<Deadline, StepSpec>();
  #becameQuiet: () => void = () => {};
  #cease: () => void = () => {};
  /** For each side effect in flight, a promise of its end. */
  readonly #sending = new Set<Promise<unknown>>();
  #handedOut: number;
  #writes = 0;
  #waits = 0;
  #pumping = false;
  #halted = false;
  #sealed = false;
  #closed = false;
  #activeAt = Date.now();

  /** `save` writes the records by a majority. If it cannot, it closes the journal. */
  constructor(records: StepRecord[], save: () => Promise<void>) {
    this.#records = new Map(records.map((record) => [record.key, record]));
    this.#handedOut = Math.max(0, ...records.map(({ order }) => order ?? 0));
    this.#save = save;
    this.#unreached = new Set(records);
    this.quiet = new Promise((resolve) => {
      this.#becameQuiet = resolve;
    });
    this.ceased = new Promise((resolve) => {
      this.#cease = resolve;
    });
  }

  get records(): StepRecord[] {
    return [...this.#records.values()];
  }

  get halted(): boolean {
    return this.#halted;
  }

  /** Milliseconds for which code has run, or hung, outside any step. */
  get idleMs(): number {
    return this.#inFlight.size + this.#writes > 0 ? 0 : Date.now() - this.#activeAt;
  }

  has(key: string): boolean {
    return this.#records.has(key);
  }

  /** Steps of one kind so far, those in flight included. */
  count(kind: StepRecord['kind']): number {
    return new Set(
      [...this.#records.values(), ...this.#inFlight.values()]
        .filter((step) => step.kind === kind)
        .map(({ key }) => key),
    ).size;
  }

  /** For the end of a run: the side effects of earlier runs that it never came to. None of them is in flight any more. */
  settleUnreached(): CallStep[] {
    return [...this.#unreached].filter(isEffect).map(interrupted);
  }

  /** Resolves to the step's record, from the journal if it is there. */
  step(spec: StepSpec, work: Work): Promise<StepRecord> {
    if (this.#closed) return suspended();
    const known = this.#recall(spec);
    if (known) return this.#handOut(interrupted(known));
    return this.#mayStart(spec) ? this.#perform(spec, work) : suspended();
  }

  /** A step that a person finishes. `begin` runs once, before the write; `ended` resolves when they have. */
  async wait(spec: StepSpec, begin: () => unknown, ended: () => Promise<void>): Promise<StepRecord> {
    let record = this.#recall(spec);
    if (!record) {
      if (!this.#mayStart(spec)) return suspended();
      record = Object.assign(this.#begin(spec), { value: begin() });
      this.#records.set(record.key, record);
      await this.#write();
    }
    if (record.state === 'started') {
      this.#waits++;
      this.#pump();
      await ended();
      this.#waits--;
      Object.assign(record, { state: 'done', ms: Date.now() - record.startedAt });
    }
    return this.#handOut(record);
  }

  /** Aborts model calls and reads, and starts nothing more but confirmed calls. A sent side effect finishes. */
  halt(): void {
    this.#halted = true;
    for (const [deadline, spec] of this.#inFlight) {
      if (spec.kind !== 'effect' && !spec.confirmed) deadline.abort(new StepError('stopped', 'The turn was stopped.'));
    }
    this.#pump();
  }

  /**
   * Starts and hands out nothing more, and leaves the turn unfinished for another run. Resolves when each side effect
   * in flight has a result, which is written unless the journal is closed.
   */
  async seal(): Promise<void> {
    this.#sealed = true;
    this.#cease();
    for (const [deadline, spec] of this.#inFlight) {
      if (spec.kind !== 'effect') deadline.abort(new StepError('stopped', 'The process is stopping.'));
    }
    await Promise.all(this.#sending);
  }

  /** Nothing starts, is written or is handed out after this. */
  close(): void {
    this.#closed = true;
    this.#cease();
    this.halt();
    this.#becameQuiet();
  }

  #recall(spec: StepSpec): StepRecord | undefined {
    const known = this.#records.get(spec.key);
    if (known && (known.kind !== spec.kind || known.fingerprint !== spec.fingerprint)) {
      throw new StepError('replay_differs', `Step ${spec.key} is not what it was before the pause, so it was not run.`);
    }
    if (known) this.#unreached.delete(known);
    return known;
  }

  #mayStart(spec: StepSpec): boolean {
    return !this.#sealed && this.#isWanted(spec);
  }

  #isWanted(spec: StepSpec): boolean {
    return !this.#closed && (!this.#halted || spec.confirmed === true);
  }

  #begin({ timeoutMs, confirmed: _, ...head }: StepSpec): StepRecord {
    const limitMs = head.kind === 'effect' ? timeoutMs : undefined;
    return { ...head, state: 'started', after: this.#handedOut, startedAt: Date.now(), limitMs };
  }

  async #perform(spec: StepSpec, work: Work): Promise<StepRecord> {
    const record = this.#begin(spec);
    const deadline = new Deadline(spec.timeoutMs);
    this.#inFlight.set(deadline, spec);
    const run = async (): Promise<void> => {
      const outcome = await deadline.run(work).then(
        (value) => ({ state: 'done', value }),
        (error: unknown) => ({ state: 'failed', error: describe(error) }),
      );
      Object.assign(record, outcome, { ms: deadline.spentMs });
    };
    const running = isEffect(record) ? this.#send(spec, record, run) : run().then(() => this.#mayStart(spec));
    if (isEffect(record)) this.#sending.add(running);
    try {
      if (!(await running)) return suspended();
      this.#records.set(record.key, record);
      return this.#handOut(record);
    } finally {
      this.#sending.delete(running);
      this.#inFlight.delete(deadline);
      this.#pump();
    }
  }

  /** A side effect is written before it runs, and again after. Resolves to whether it ran. */
  async #send(spec: StepSpec, record: StepRecord, run: () => Promise<void>): Promise<boolean> {
    this.#records.set(record.key, record);
    await this.#write();
    if (!this.#isWanted(spec)) {
      this.#records.delete(record.key);
      return false;
    }
    await run();
    if (!this.#closed) await this.#write();
    return true;
  }

  async #write(): Promise<void> {
    this.#writes++;
    await this.#save();
    this.#writes--;
  }

  #handOut(record: StepRecord): Promise<StepRecord> {
    return new Promise((resolve) => {
      this.#ready.push({ record, resolve });
      this.#pump();
    });
  }

  /** One result to a lap of the event loop, so that all which follows from it has run before the next. */
  #pump(): void {
    if (this.#pumping) return;
    this.#pumping = true;
    setImmediate(() => {
      this.#pumping = false;
      if (this.#closed || this.#sealed) return;
      this.#activeAt = Date.now();
      const last = Number.MAX_SAFE_INTEGER;
      const next = this.#ready.sort((a, b) => (a.record.order ?? last) - (b.record.order ?? last)).shift();
      if (next) {
        next.record.order ??= ++this.#handedOut;
        next.resolve(next.record);
        this.#pump();
      } else if (this.#inFlight.size + this.#writes === 0 && (this.#waits > 0 || this.#halted)) {
        this.close();
      }
    });
  }
}

function describe(error: unknown): { code: string; message: string } {
  return {
    code: error instanceof StepError || error instanceof FoyerError ? error.code : 'failed',
    message: messageOf(error),
  };
}
