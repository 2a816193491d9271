import { type ChildProcess, fork } from 'node:child_process';
import { createRequire } from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { FoyerError } from '../../../shared/errors.js';
import { type FileToRead, type ReaderAnswer, type Reading, unreadable } from './reading.js';

const IDLE_MS = 10_000;
const START_TIMEOUT_MS = 120_000;
/** Run from source, a reader also holds the compiler and its copy of PDF.js. */
const COMPILER_BYTES = 200 * 1024 * 1024;
/** A parser has no use for the server's secrets. */
const PASSED_VARIABLES = /^(path|systemroot|tmpdir|temp|tmp|node_icu_data|ld_library_path)$/i;

export interface ReaderLimits {
  /** Files read at once; the rest wait. */
  processes: number;
  /** For one file. */
  timeoutMs: number;
  /** For one process, in bytes. */
  maxMemory: number;
}

/** Parses files in child processes, so that a hostile file costs one process and never a chat. */
export class ReaderPool {
  readonly #limits: ReaderLimits;
  readonly #children = new Set<ChildProcess>();
  readonly #idle = new Map<ChildProcess, NodeJS.Timeout>();
  readonly #waiting: (() => void)[] = [];
  #busy = 0;
  #closed = false;

  constructor(limits: ReaderLimits) {
    this.#limits = limits;
  }

  /** Throws `invalid_document`, with the cause as a sentence about the file. */
  async read(file: FileToRead): Promise<Reading> {
    if (this.#busy < this.#limits.processes) this.#busy += 1;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      const child = this.#wake() ?? (await this.#start());
      child.send(file);
      const answer = await this.#next<ReaderAnswer>(child, this.#limits.timeoutMs);
      if (answer === 'timeout') throw unreadable(`It takes over ${this.#limits.timeoutMs / 1000} seconds to read.`);
      if (answer === 'exit') throw unreadable('It takes too much memory to read.');
      this.#idle.set(
        child,
        setTimeout(() => this.#end(child), IDLE_MS),
      );
      if ('failure' in answer) throw unreadable(answer.failure);
      return answer.reading;
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#busy -= 1;
    }
  }

  close(): void {
    this.#closed = true;
    for (const child of this.#children) this.#end(child);
  }

  #wake(): ChildProcess | undefined {
    const [child] = this.#idle.keys();
    if (!child) return undefined;
    clearTimeout(this.#idle.get(child));
    this.#idle.delete(child);
    return child;
  }

  async #start(): Promise<ChildProcess> {
    if (this.#closed) throw closed();
    const isSource = import.meta.url.endsWith('.ts');
    const main = fileURLToPath(new URL(`./reader-main.${isSource ? 'ts' : 'js'}`, import.meta.url));
    const child = fork(main, [String(this.#limits.maxMemory + (isSource ? COMPILER_BYTES : 0))], {
      execArgv: isSource ? ['--import', pathToFileURL(createRequire(import.meta.url).resolve('tsx')).href] : [],
      env: Object.fromEntries(Object.entries(process.env).filter(([name]) => PASSED_VARIABLES.test(name))),
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    this.#children.add(child);
    child.on('error', () => this.#end(child)).on('exit', () => this.#end(child));
    if ((await this.#next<'ready'>(child, START_TIMEOUT_MS)) !== 'ready') {
      throw new FoyerError('internal', `The process that reads files did not start: ${main}`);
    }
    return child;
  }

  /** The child's next message. If there is none, the child has been ended. */
  async #next<Message>(child: ChildProcess, timeoutMs: number): Promise<Message | 'timeout' | 'exit'> {
    const outcome = await new Promise<Message | 'timeout' | 'exit'>((resolve) => {
      const settle = (value: Message | 'timeout' | 'exit'): void => {
        clearTimeout(timer);
        child.off('message', settle).off('exit', onExit).off('error', onExit);
        resolve(value);
      };
      const onExit = (): void => settle('exit');
      const timer = setTimeout(settle, timeoutMs, 'timeout');
      child.on('message', settle).on('exit', onExit).on('error', onExit);
    });
    if (outcome === 'timeout' || outcome === 'exit') this.#end(child);
    if (this.#closed) throw closed();
    return outcome;
  }

  #end(child: ChildProcess): void {
    clearTimeout(this.#idle.get(child));
    this.#idle.delete(child);
    if (this.#children.delete(child)) child.kill('SIGKILL');
  }
}

function closed(): FoyerError {
  return new FoyerError('closed', 'Foyer has been closed.');
}
