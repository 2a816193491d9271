import { BSON, type Collection, type Db, type Document } from 'mongodb';
import type { Logger } from 'pino';
import { FoyerError } from '../../../shared/errors.js';
import { ensureFormat, MIGRATIONS, setFormat } from '../../platform/database/format.js';
import { takeLease } from '../../platform/database/lease.js';
import { findPresent, whileRestoring } from '../../platform/database/presence.js';
import { entriesOf, type Heading } from './backup-file.js';
import { keepingStops, withdrawAccess, withdrawMail } from './people.js';
import { withdrawAll } from './withdraw.js';

const BATCH_BYTES = 4_000_000;

/**
 * Replaces each collection that the backup holds, and withdraws whatever could be sent or used a second time.
 * `collections` are Foyer's own, which go even if the backup is from before they were made. Any other stays.
 * `beforeStart` runs last, before Foyer may start again. Resolves to the number of conversations that were told to check.
 */
export async function restore(
  db: Db,
  { file, heading }: { file: string; heading: Heading },
  { log, collections, beforeStart }: { log: Logger; collections: string[]; beforeStart(): Promise<void> },
): Promise<number> {
  if (heading.format > MIGRATIONS.length + 1)
    throw new FoyerError(
      'invalid_request',
      `${file} is from a newer release. Upgrade foyer-chat. Nothing was changed.`,
    );
  const lease = await takeLease(db, 'restore', refuse);
  try {
    const present = await findPresent(db);
    if (present) refuse(present);
    let told = 0;
    await whileRestoring(db, async () => {
      await keepingStops(db, async () => {
        for (const name of collections) await db.dropCollection(name);
        await load(db, file);
      });
      await setFormat(db, heading.format);
      await ensureFormat(db, log);
      told = await withdrawAll(db);
      await withdrawAccess(db);
      await withdrawMail(db);
      await beforeStart();
    });
    return told;
  } finally {
    await lease.release();
  }
}

function refuse(process: string): never {
  throw new FoyerError('conflict', `Foyer (${process}) is using this database. Stop it first. Nothing was changed.`);
}

async function load(db: Db, file: string): Promise<void> {
  let collection: Collection | undefined;
  let batch: Document[] = [];
  let bytes = 0;
  for await (const entry of entriesOf(file)) {
    if (entry.kind === 'document') {
      batch.push(BSON.deserialize(entry.bson, { promoteValues: false, bsonRegExp: true }));
      bytes += entry.bson.length;
      if (bytes < BATCH_BYTES) continue;
    }
    if (batch.length > 0) await collection?.insertMany(batch);
    [batch, bytes] = [[], 0];
    if (entry.kind !== 'collection') continue;
    const { name, indexes } = entry;
    await db.dropCollection(name);
    collection = await db.createCollection(name);
    if (indexes.length > 0) await db.command({ createIndexes: name, indexes });
  }
}
