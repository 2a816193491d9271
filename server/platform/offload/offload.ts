import { type ChildProcess, fork } from 'node:child_process';
import { createRequire } from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { errorFromWire, FoyerError } from '../../../shared/errors.js';
import type { Answer, Request } from './child.js';
import { pace } from './pace.js';

const MAX_PROCESSES = 3;
const HEAP_MB = 1024;
const TIME_LIMIT_MS = 120_000;
const IDLE_MS = 60_000;
/** Up to this many bytes or characters, JSON of any shape is read in a few milliseconds. */
export const SMALL_JSON = 64 * 1024;
/** Reading this little costs less than waiting for a turn to. */
export const TINY_JSON = 2048;

/** A function that the module at this URL exports under its own name. What it takes and gives is cloned. */
export interface Job<Input, Output> {
  module: string;
  run(input: Input): Output;
}

/** Whose work it is, and what makes it pointless. */
export interface Lane {
  tenant?: string;
  signal?: AbortSignal;
}

// The event loop that these protect belongs to the process, so every Foyer in the process shares them.
const lanes = new Map<string | undefined, Promise<unknown>>();
const idle = new Map<ChildProcess, NodeJS.Timeout>();
const waiting: (() => void)[] = [];
let busy = 0;

/** Runs a job that reads `size` bytes of JSON: here if that is little, and otherwise in another process. */
export async function runBySize<Input, Output>(
  job: Job<Input, Output>,
  input: Input,
  size: number,
  lane: Lane,
): Promise<Output> {
  if (size > SMALL_JSON) return offload(job, input, lane);
  if (size > TINY_JSON) await pace(lane.tenant);
  return job.run(input);
}

/**
 * Runs a job in a child process, which unlike a thread has a CPU clock and a heap of its own. A tenant's jobs run one
 * at a time, so tenants take turns however many each has.
 */
export function offload<Input, Output>(job: Job<Input, Output>, input: Input, lane: Lane): Promise<Output> {
  const { tenant, signal } = lane;
  const result = (lanes.get(tenant) ?? Promise.resolve()).then(async () => {
    if (busy < MAX_PROCESSES) busy++;
    else await new Promise<void>((resolve) => waiting.push(resolve));
    try {
      signal?.throwIfAborted();
      const output = await ask({ module: job.module, name: job.run.name, input });
      // Taking in a large output has had this lap, and using it gets another.
      await pace(tenant);
      // The child ran this very function.
      return output as Output;
    } finally {
      const next = waiting.shift();
      if (next) next();
      else busy--;
    }
  });
  const over: Promise<unknown> = result.catch(() => {}).then(() => lanes.get(tenant) === over && lanes.delete(tenant));
  lanes.set(tenant, over);
  return result;
}

async function ask(request: Request): Promise<unknown> {
  const child = wake() ?? start();
  const answer = await new Promise<Answer | undefined>((resolve) => {
    const settle = (message?: Answer): void => {
      clearTimeout(timer);
      child.off('message', settle).off('exit', fail).off('error', fail);
      resolve(message);
    };
    const fail = (): void => settle();
    // While the job runs, this timer is also what keeps the server's process alive.
    const timer = setTimeout(fail, TIME_LIMIT_MS);
    child.on('message', settle).on('exit', fail).on('error', fail);
    child.send?.(request);
  });
  if (!answer) {
    end(child);
    throw new FoyerError('too_large', 'It takes too much time or memory to read.');
  }
  idle.set(child, setTimeout(end, IDLE_MS, child).unref());
  if ('error' in answer) throw errorFromWire(answer.error);
  return answer.output;
}

function wake(): ChildProcess | undefined {
  const [child] = idle.keys();
  if (child) forget(child);
  return child;
}

function start(): ChildProcess {
  const isSource = import.meta.url.endsWith('.ts');
  const loader = isSource ? ['--import', pathToFileURL(createRequire(import.meta.url).resolve('tsx')).href] : [];
  const child = fork(fileURLToPath(new URL(isSource ? './child.ts' : './child.js', import.meta.url)), {
    execArgv: [...loader, `--max-old-space-size=${HEAP_MB}`],
    // It has no use for the server's secrets.
    env: { PATH: process.env.PATH, SystemRoot: process.env.SystemRoot, LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH },
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  child.on('error', () => end(child)).on('exit', () => forget(child));
  child.unref();
  child.channel?.unref();
  return child;
}

function forget(child: ChildProcess): void {
  clearTimeout(idle.get(child));
  idle.delete(child);
}

function end(child: ChildProcess): void {
  forget(child);
  child.kill('SIGKILL');
}
