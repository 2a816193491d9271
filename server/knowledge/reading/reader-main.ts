// The entry point of a reader's process. Its one argument is the most memory that it may take, in bytes.
import { Worker } from 'node:worker_threads';
import { FoyerError } from '../../../shared/errors.js';
import { MAX_DOCUMENT_BYTES } from '../limits.js';
import { readFile } from './read-file.js';
import type { FileToRead, ReaderAnswer } from './reading.js';

// V8's heap limit does not count buffers, which is where a compression bomb goes. A thread of its own can watch the
// whole process while a parser holds the main one, and also ends a process whose parent has died.
const WATCHDOG = `
  const { workerData } = require('node:worker_threads');
  setInterval(() => {
    if (process.memoryUsage.rss() > workerData.maxBytes || process.ppid !== workerData.parent) {
      process.kill(process.pid, 'SIGKILL');
    }
  }, 50);
`;

async function answer(file: FileToRead): Promise<ReaderAnswer> {
  try {
    const reading = await readFile(file);
    return Buffer.byteLength(reading.text) > MAX_DOCUMENT_BYTES ? { failure: 'Its text is over 50 MB.' } : { reading };
  } catch (error) {
    if (error instanceof FoyerError) return { failure: error.message };
    return { failure: error instanceof RangeError ? 'It is nested too deeply to read.' : 'It is corrupt.' };
  }
}

const workerData = { maxBytes: Number(process.argv[2]), parent: process.ppid };
new Worker(WATCHDOG, { eval: true, execArgv: [], workerData }).unref();
process.on('message', async (file: FileToRead) => process.send?.(await answer(file)));
process.on('disconnect', () => process.exit());
process.send?.('ready');
