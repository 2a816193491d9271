import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Collection, Db } from 'mongodb';
import { isDuplicateKey } from './errors.js';

const LEASE_MS = 8000;
const RENEW_MS = 1000;
const POLL_MS = 200;

interface LeaseRecord {
  _id: string;
  owner: string;
  process: string;
  until: Date;
}

export interface Lease {
  /** Renews the lease, and says whether it is still ours. */
  held(): Promise<boolean>;
  release(): Promise<void>;
}

/**
 * Takes a database-wide lease and renews it until released. A dead holder's lease is waited out.
 * `whenHeld` is called each time that the holder shows itself alive, and may throw to give up.
 */
export async function takeLease(db: Db, name: string, whenHeld?: (process: string) => void): Promise<Lease> {
  const leases = db.collection<LeaseRecord>('database_leases');
  const owner = randomUUID();
  let seen: LeaseRecord | null = null;
  while (!(await claim(leases, name, owner))) {
    const holder = await leases.findOne({ _id: name });
    if (holder && seen && holder.until > seen.until) whenHeld?.(holder.process);
    seen = holder;
    await sleep(POLL_MS);
  }

  const held = async (): Promise<boolean> =>
    (await leases.updateOne({ _id: name, owner }, [{ $set: { until: expiry() } }])).matchedCount === 1;
  const timer = setInterval(() => held().catch(() => undefined), RENEW_MS).unref();
  return {
    held,
    async release() {
      clearInterval(timer);
      // If MongoDB is down, the lease runs out by itself.
      await leases.deleteOne({ _id: name, owner }).catch(() => undefined);
    },
  };
}

export function leaseNames(db: Db, prefix: string): Promise<string[]> {
  return db.collection<LeaseRecord>('database_leases').distinct('_id', { _id: { $regex: `^${prefix}` } });
}

/** By the database's clock, since the processes' clocks may differ. */
function expiry(): object {
  return { $add: ['$$NOW', LEASE_MS] };
}

async function claim(leases: Collection<LeaseRecord>, name: string, owner: string): Promise<boolean> {
  const label = `process ${process.pid} on ${hostname()}`;
  await leases.deleteOne({ _id: name, $expr: { $lt: ['$until', '$$NOW'] } });
  try {
    const mine = { owner, process: { $literal: label }, until: expiry() };
    await leases.updateOne({ _id: name, owner }, [{ $set: mine }], { upsert: true });
    return true;
  } catch (error) {
    if (isDuplicateKey(error)) return false;
    throw error;
  }
}
