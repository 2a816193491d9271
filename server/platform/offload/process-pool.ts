import type { ChildProcess } from 'node:child_process';
import { errorFromWire, FoyerError } from '../../../shared/errors.js';
import { Lines } from '../lines.js';
import type { Answer, Request } from './child.js';
import { forkBeside, IS_SOURCE } from './fork.js';
import { pace } from './pace.js';

const IDLE_MS = 30_000;
const START_TIMEOUT_MS = 120_000;
/** Run from source, a process also holds the compiler and what it has compiled. */
const COMPILER_BYTES = IS_SOURCE ? 200 * 2 ** 20 : 0;

/** A function that the module at this URL exports under its own name. What it takes and gives is cloned. */
export interface Job<Input, Output> {
  module: string;
  run(input: Input): Output | Promise<Output>;
  /** How a message names what is read. Default: "It". */
  subject?: string;
}

/** Whose work it is, and what makes it pointless. */
export interface Lane {
  tenant?: string;
  signal?: AbortSignal;
}

export interface PoolLimits {
  /** Jobs run at once; the rest wait. */
  processes: number;
  /** For one job. */
  timeoutMs: number;
  /** For one process, in bytes. */
  maxMemory: number;
}

/**
 * Runs jobs in child processes, which unlike threads have a CPU clock and memory of their own. So a hostile
 * input costs one process and never a chat.
 */
export class ProcessPool {
  readonly #limits: PoolLimits;
  readonly #children = new Set<ChildProcess>();
  readonly #idle = new Map<ChildProcess, NodeJS.Timeout>();
  readonly #lines = new Lines();
  readonly #waiting: (() => void)[] = [];
  #busy = 0;
  #isClosed = false;

  constructor(limits: PoolLimits) {
    this.#limits = limits;
  }

  /** A tenant's jobs run one at a time, so tenants take turns however many each has. Past a limit, throws `too_large`. */
  run<Input, Output>(job: Job<Input, Output>, input: Input, lane: Lane = {}): Promise<Output> {
    const run = (): Promise<Output> => this.#runInTurn(job, input, lane);
    return lane.tenant === undefined ? run() : this.#lines.join(lane.tenant, run);
  }

  close(): void {
    this.#isClosed = true;
    for (const child of this.#children) this.#end(child);
  }

  async #runInTurn<Input, Output>(job: Job<Input, Output>, input: Input, { tenant, signal }: Lane): Promise<Output> {
    const { processes, timeoutMs } = this.#limits;
    if (this.#busy < processes) this.#busy++;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      this.#throwIfStopped(signal);
      const child = this.#wake() ?? (await this.#start(signal));
      child.send({ module: job.module, name: job.run.name, input } satisfies Request);
      const answer = await this.#next<Answer>(child, timeoutMs, signal);
      if (typeof answer === 'string') {
        const cost = answer === 'timeout' ? `over ${timeoutMs / 1000} seconds` : 'too much memory';
        throw new FoyerError('too_large', `${job.subject ?? 'It'} takes ${cost} to read.`);
      }
      this.#idle.set(child, setTimeout(() => this.#end(child), IDLE_MS).unref());
      if ('error' in answer) throw errorFromWire(answer.error);
      // Taking in a large output has had this lap, and using it gets another.
      await pace(tenant);
      // The child ran this very function.
      return answer.output as Output;
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#busy--;
    }
  }

  #wake(): ChildProcess | undefined {
    const [child] = this.#idle.keys();
    if (!child) return undefined;
    clearTimeout(this.#idle.get(child));
    this.#idle.delete(child);
    return child;
  }

  async #start(signal: Lane['signal']): Promise<ChildProcess> {
    const maxBytes = this.#limits.maxMemory + COMPILER_BYTES;
    // Collecting the garbage of one large answer would otherwise take every core.
    const flags = ['--single-threaded-gc', `--max-old-space-size=${Math.floor(maxBytes / 2 ** 20)}`];
    const child = forkBeside(import.meta.url, 'child', { args: [String(maxBytes)], flags });
    this.#children.add(child);
    child.on('error', () => this.#end(child)).on('exit', () => this.#end(child));
    if ((await this.#next<'ready'>(child, START_TIMEOUT_MS, signal)) === 'ready') return child;
    throw new FoyerError('internal', 'A child process did not start.');
  }

  /** The child's next message. If there is none, the child has been ended. */
  async #next<Message>(child: ChildProcess, ms: number, signal: Lane['signal']): Promise<Message | 'timeout' | 'exit'> {
    const outcome = await new Promise<Message | 'timeout' | 'exit'>((resolve) => {
      const settle = (value: Message | 'timeout' | 'exit'): void => {
        clearTimeout(timer);
        child.off('message', settle).off('exit', stop).off('error', stop);
        signal?.removeEventListener('abort', stop);
        resolve(value);
      };
      const stop = (): void => settle('exit');
      // While a job runs, this timer is also what keeps the server's process alive.
      const timer = setTimeout(settle, ms, 'timeout');
      child.on('message', settle).on('exit', stop).on('error', stop);
      signal?.addEventListener('abort', stop);
    });
    if (outcome === 'timeout' || outcome === 'exit' || signal?.aborted) this.#end(child);
    this.#throwIfStopped(signal);
    return outcome;
  }

  #throwIfStopped(signal: Lane['signal']): void {
    signal?.throwIfAborted();
    if (this.#isClosed) throw new FoyerError('closed', 'Foyer has been closed.');
  }

  #end(child: ChildProcess): void {
    clearTimeout(this.#idle.get(child));
    this.#idle.delete(child);
    if (this.#children.delete(child)) child.kill('SIGKILL');
  }
}
