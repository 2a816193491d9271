import { pace } from './pace.js';
import { type Job, type Lane, ProcessPool } from './process-pool.js';

/** Up to this many bytes or characters, JSON of any shape is read in a few milliseconds. */
export const SMALL_JSON = 64 * 1024;
/** Reading this little costs less than waiting for a turn to. */
export const TINY_JSON = 2048;

// The event loop that this protects belongs to the process, so every Foyer in the process shares it.
const pool = new ProcessPool({ processes: 3, timeoutMs: 120_000, maxMemory: 1536 * 2 ** 20 });

/** Runs a job that a chat may be waiting for. Documents, which take seconds, have pools of their own. */
export function offload<Input, Output>(job: Job<Input, Output>, input: Input, lane: Lane): Promise<Output> {
  return pool.run(job, input, lane);
}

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
