import { once } from 'node:events';
import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import { errorFromWire, FoyerError } from '../../../shared/errors.js';
import { isRecord } from '../../../shared/json.js';
import { toolsFrom } from '../remote/tool-texts.js';
import type { Reading, Source } from './import/read.js';
import type { Answer } from './import/worker.js';

const TIME_LIMIT_MS = 90_000;
const HEAP_LIMIT_MB = 768;
const IDLE_MS = 15_000;

/** Reads documents in a worker thread, one at a time, so that no document can stall chats or exhaust the process. */
export class Reader {
  private worker?: Worker;
  private idle?: NodeJS.Timeout;
  private queue: Promise<unknown> = Promise.resolve();
  private readonly closing = new AbortController();

  read(source: Source, signal: AbortSignal): Promise<Reading> {
    const reading = this.queue.then(() => this.run(source, signal));
    this.queue = reading.then(
      () => {},
      () => {},
    );
    return reading;
  }

  async close(): Promise<void> {
    this.closing.abort(new FoyerError('closed', 'Foyer is closing.'));
    await this.queue;
    await this.stop();
  }

  private async run(source: Source, signal: AbortSignal): Promise<Reading> {
    const late = new AbortController();
    const ended = AbortSignal.any([signal, this.closing.signal, late.signal]);
    ended.throwIfAborted();
    clearTimeout(this.idle);
    // A failure between documents has nobody to tell; the next one gets a new worker.
    this.worker ??= startWorker().on('error', () => void this.stop());
    const tooLong = new FoyerError('too_large', `${source.label} took more than ${TIME_LIMIT_MS / 1000} s to read.`);
    const timer = setTimeout(() => late.abort(tooLong), TIME_LIMIT_MS);
    let answer: Answer;
    try {
      this.worker.postMessage(source);
      [answer] = await once(this.worker, 'message', { signal: ended });
    } catch (error) {
      await this.stop();
      ended.throwIfAborted();
      if (!isRecord(error) || error.code !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
      throw new FoyerError('too_large', `${source.label} needs more than ${HEAP_LIMIT_MB} MB of memory to read.`);
    } finally {
      clearTimeout(timer);
    }
    this.worker.unref();
    this.idle = setTimeout(() => void this.stop(), IDLE_MS).unref();
    if ('error' in answer) throw errorFromWire(answer.error);
    const reading: Reading = JSON.parse(answer.json);
    if ('contract' in reading) reading.contract.tools = await toolsFrom(answer.tools);
    return reading;
  }

  private async stop(): Promise<void> {
    const { worker } = this;
    this.worker = undefined;
    clearTimeout(this.idle);
    await worker?.terminate();
  }
}

function startWorker(): Worker {
  // The process's own flags, such as --input-type or --inspect, are not for the worker.
  const options = { execArgv: [], resourceLimits: { maxOldGenerationSizeMb: HEAP_LIMIT_MB } };
  if (!new URL(import.meta.url).pathname.endsWith('.ts')) {
    return new Worker(new URL('./import/worker.js', import.meta.url), options);
  }
  // Run from source, the worker has to load TypeScript for itself.
  const loader = JSON.stringify(
    createRequire(import.meta.url)
      .resolve('tsx/esm/api')
      .replace(/\.cjs$/, '.mjs'),
  );
  const entry = JSON.stringify(new URL('./import/worker.ts', import.meta.url).href);
  const code = `import(require('node:url').pathToFileURL(${loader})).then((tsx) => { tsx.register(); return import(${entry}); })`;
  return new Worker(code, { ...options, eval: true });
}
