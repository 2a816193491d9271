import { parentPort } from 'node:worker_threads';
import { errorToWire, FoyerError, messageOf, type WireError } from '../../../../shared/errors.js';
import { read, type Source } from './read.js';

/** A reading crosses as JSON text, which the main thread takes in far faster than a cloned object. */
export type Answer = { json: string } | { error: WireError };

async function answer(source: Source): Promise<Answer> {
  try {
    return { json: JSON.stringify(await read(source)) };
  } catch (error) {
    if (error instanceof FoyerError) return { error: errorToWire(error) };
    return { error: { code: 'invalid_contract', message: `${source.label} could not be read: ${messageOf(error)}` } };
  }
}

parentPort?.on('message', async (source: Source) => parentPort?.postMessage(await answer(source)));
