// The entry point of a pool's process. Its one argument is the most memory that it may take, in bytes.
import { Worker } from 'node:worker_threads';
import { errorToWire, FoyerError, messageOf, type WireError } from '../../../shared/errors.js';

export interface Request {
  module: string;
  name: string;
  input: unknown;
}

export type Answer = { output: unknown } | { error: WireError };

// V8's heap limit does not count buffers, which is where a compression bomb goes. A thread of its own can watch the
// whole process while a job holds the main one, and also ends a process whose parent has died.
const WATCHDOG = `
  const { workerData } = require('node:worker_threads');
  setInterval(() => {
    if (process.memoryUsage.rss() > workerData.maxBytes || process.ppid !== workerData.parent) {
      process.kill(process.pid, 'SIGKILL');
    }
  }, 50);
`;

async function answer({ module, name, input }: Request): Promise<Answer> {
  try {
    return { output: await (await import(module))[name](input) };
  } catch (error) {
    return {
      error: error instanceof FoyerError ? errorToWire(error) : { code: 'internal', message: messageOf(error) },
    };
  }
}

const workerData = { maxBytes: Number(process.argv[2]), parent: process.ppid };
new Worker(WATCHDOG, { eval: true, execArgv: [], workerData }).unref();
process.on('message', async (request: Request) => process.send?.(await answer(request)));
process.on('disconnect', () => process.exit());
// A terminal signals the whole group, and the server may still need this process while it drains.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});
process.send?.('ready');
