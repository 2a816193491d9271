import { FoyerError, messageOf } from '../../shared/errors.js';
import { Deadline, type StepControl } from './deadline.js';
import { interrupted } from './effects.js';
import { StepError, type StepRecord, suspended } from './step-record.js';

export interface StepSpec extends Pick<StepRecord, 'key' | 'kind' | 'branch' | 'label' | 'fingerprint' | 'call'> {
  timeoutMs: number;
  /** The customer has accepted its card, so it runs even if the turn is ending. */
  confirmed?: boolean;
}

/**
 * A turn's steps. Results are handed out one at a time, and a replay hands them out in the recorded order, so code
 * that awaits several steps at once takes the same path on every run.
 */
export class Journal {
  /** Resolves when nothing more can happen here: no step is in flight, and a card waits or the turn is ending. */
  readonly quiet: Promise<void>;
  readonly #records: Map<string, StepRecord>;
  readonly #save: () => Promise<void>;
  /** The stored steps that this run has not come to. */
  readonly #unreached: Set<StepRecord>;
  readonly #ready: { record: StepRecord; resolve(record: StepRecord): void }[] = [];
  readonly #inFlight = new Map<Deadline, StepSpec>();
  #becameQuiet: () => void = () => {};
  #handedOut: number;
  #writes = 0;
  #waits = 0;
  #pumping = false;
  #halted = false;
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
  settleUnreached(): StepRecord[] {
    return [...this.#unreached].filter(({ kind }) => kind === 'effect').map(interrupted);
  }

  /** Resolves to the step's record, from the journal if it is there. */
  step(spec: StepSpec, work: (control: StepControl) => Promise<unknown>): Promise<StepRecord> {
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
      record = { ...this.#begin(spec), value: begin() };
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

  /** Nothing starts, finishes or is handed out after this. */
  close(): void {
    this.#closed = true;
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
    return !this.#closed && (!this.#halted || spec.confirmed === true);
  }

  #begin({ key, kind, branch, label, fingerprint, call }: StepSpec): StepRecord {
    return {
      key,
      kind,
      branch,
      label,
      fingerprint,
      call,
      state: 'started',
      after: this.#handedOut,
      startedAt: Date.now(),
    };
  }

  async #perform(spec: StepSpec, work: (control: StepControl) => Promise<unknown>): Promise<StepRecord> {
    const record = this.#begin(spec);
    const deadline = new Deadline(spec.timeoutMs);
    const isEffect = spec.kind === 'effect';
    this.#inFlight.set(deadline, spec);
    try {
      if (isEffect) {
        this.#records.set(record.key, record);
        await this.#write();
        if (!this.#mayStart(spec)) {
          this.#records.delete(record.key);
          return suspended();
        }
      }
      const outcome = await deadline.run(work).then(
        (value) => ({ state: 'done', value }),
        (error: unknown) => ({ state: 'failed', error: describe(error) }),
      );
      if (this.#closed || (!isEffect && !this.#mayStart(spec))) return suspended();
      this.#records.set(record.key, Object.assign(record, outcome, { ms: deadline.spentMs }));
      if (isEffect) await this.#write();
      return this.#handOut(record);
    } finally {
      this.#inFlight.delete(deadline);
      this.#pump();
    }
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
      if (this.#closed) return;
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
