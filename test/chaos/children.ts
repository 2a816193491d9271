import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';

/** The processes of one run. They are ended by their own ids, however the run ends. */
export class Children {
  readonly #running = new Map<ChildProcess, NodeJS.Signals>();
  readonly #signalAll = () => {
    for (const [child, signal] of this.#running) child.kill(signal);
  };
  #closed = false;

  constructor() {
    process.on('exit', this.#signalAll);
  }

  spawn(file: string, args: string[], options: SpawnOptions, endWith: NodeJS.Signals = 'SIGKILL') {
    if (this.#closed) throw new Error('The run is over.');
    const child = spawn(file, args, options);
    this.#running.set(child, endWith);
    return child.on('exit', () => this.#running.delete(child));
  }

  async close() {
    this.#closed = true;
    this.#signalAll();
    await Promise.all([...this.#running.keys()].map(exited));
    process.off('exit', this.#signalAll);
  }
}

export function exited(child: ChildProcess): Promise<unknown> {
  const isOver = child.exitCode !== null || child.signalCode !== null;
  return isOver ? Promise.resolve() : new Promise((resolve) => child.once('exit', resolve));
}

/** Tries until `attempt` gives a truthy value. */
export async function eventually<Value>(what: string, attempt: () => Promise<Value>, limitMs = 120_000) {
  const deadline = Date.now() + limitMs;
  for (let cause: unknown; ; await sleep(200)) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}.`, { cause });
    try {
      const value = await attempt();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
  }
}
