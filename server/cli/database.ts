import { destination, type Logger, pino } from 'pino';
import { type Database, type DatabaseOptions, openDatabase } from '../platform/database/database.js';
import type { Environment } from './environment.js';

/** Opens the database for a command that serves no customers. */
export async function withDatabase<Result>(
  options: Environment['options'],
  terms: Pick<DatabaseOptions, 'guest' | 'asItIs'>,
  work: (database: Database, log: Logger) => Promise<Result>,
): Promise<Result> {
  const log = pino({ level: options.logLevel ?? 'warn' }, destination(2));
  const database = await openDatabase({ ...options, ...terms, log, onProgress: (line) => console.error(line) });
  return work(database, log).finally(database.close);
}
