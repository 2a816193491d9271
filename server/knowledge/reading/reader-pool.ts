import { FoyerError } from '../../../shared/errors.js';
import { type Lane, ProcessPool } from '../../platform/offload/process-pool.js';
import { MAX_DOCUMENT_BYTES } from '../limits.js';
import { type FileToRead, type Reading, unreadable } from './reading.js';

export type Readers = Pick<ReaderPool, 'read'>;

/** Parses files in child processes. */
export class ReaderPool extends ProcessPool {
  /** Throws `invalid_document`, with the cause as a sentence about the file. */
  read(file: FileToRead, lane?: Lane): Promise<Reading> {
    return this.run({ module: import.meta.url, run: readHere }, file, lane).catch((error: unknown) => {
      throw error instanceof FoyerError && error.code === 'too_large' ? unreadable(error.message) : error;
    });
  }
}

export async function readHere(file: FileToRead): Promise<Reading> {
  const { readFile } = await import('./read-file.js');
  const reading = await readFile(file).catch((error: unknown) => {
    if (error instanceof FoyerError) throw unreadable(error.message);
    throw unreadable(error instanceof RangeError ? 'It is nested too deeply to read.' : 'It is corrupt.');
  });
  if (Buffer.byteLength(reading.text) > MAX_DOCUMENT_BYTES) throw unreadable('Its text is over 50 MB.');
  return reading;
}
