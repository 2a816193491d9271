import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { openDatabase } from '../../../server/platform/database/database.js';

export const log = pino({ level: 'silent' });

/** Runs `work` on a database of its own, and removes that afterwards. */
export async function withDatabase(work) {
  const dataDir = await mkdtemp(join(tmpdir(), 'foyer-bench-'));
  delete process.env.MONGODB_URI;
  const database = await openDatabase({ dataDir, log });
  try {
    await work(database.db);
  } finally {
    await database.close();
    await rm(dataDir, { recursive: true, force: true });
  }
}
