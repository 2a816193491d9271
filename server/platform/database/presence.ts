import { randomUUID } from 'node:crypto';
import type { Db } from 'mongodb';
import { FoyerError } from '../../../shared/errors.js';
import { type Lease, leaseNames, takeLease } from './lease.js';

// How a restore and the processes that use a database keep out of each other's way.

const PREFIX = 'process/';
const RESTORING = { _id: 'restoring' };

/** Shows that this process uses the database, until the lease is released. */
export function announcePresence(db: Db): Promise<Lease> {
  return takeLease(db, `${PREFIX}${randomUUID()}`);
}

/** Resolves to a process that is using the database, if there is one. A dead one's lease is waited out, and removed. */
export async function findPresent(db: Db): Promise<string | undefined> {
  let present: string | undefined;
  const giveUp = (process: string): never => {
    present = process;
    throw new FoyerError('conflict', `${process} is running.`);
  };
  for (const name of await leaseNames(db, PREFIX)) {
    const lease = await takeLease(db, name, giveUp).catch((error: unknown) => {
      if (!present) throw error;
    });
    if (!lease) break;
    await lease.release();
  }
  return present;
}

/** From here until `work` has ended well, even across a crash, Foyer does not start on this database. */
export async function whileRestoring(db: Db, work: () => Promise<void>): Promise<void> {
  const meta = db.collection<typeof RESTORING>('database_meta');
  await meta.replaceOne(RESTORING, {}, { upsert: true });
  await work();
  await meta.deleteOne(RESTORING);
}

export async function refuseHalfRestored(db: Db): Promise<void> {
  if (!(await db.collection<typeof RESTORING>('database_meta').findOne(RESTORING))) return;
  throw new FoyerError(
    'database_unavailable',
    `A restore of the database "${db.databaseName}" has not finished. Wait for it, or run "foyer restore" again.`,
  );
}
