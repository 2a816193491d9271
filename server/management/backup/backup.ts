import { createWriteStream } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { type ClientSession, type Db, MongoServerError } from 'mongodb';
import { FoyerError } from '../../../shared/errors.js';
import type { Database } from '../../platform/database/database.js';
import { storedFormat } from '../../platform/database/format.js';
import { findPresent, refuseHalfRestored } from '../../platform/database/presence.js';
import { type Heading, lineOf, secretCheckOf } from './backup-file.js';

/** What belongs to running processes, and the format, which is in the heading. */
const LEFT_OUT = /^(?:database_leases|database_meta|socket_notices|system\..*)$/;

/** Writes the database to `file`, as it was at one moment. The file appears only once it is whole. */
export async function backUp({ db, secret, replicaSet, secretIsGenerated }: Database, file: string): Promise<Heading> {
  await refuseHalfRestored(db);
  const format = await storedFormat(db);
  if (format === undefined)
    throw new FoyerError('not_found', `The database "${db.databaseName}" holds no data of Foyer's.`);
  const heading: Heading = {
    kind: 'foyer-backup',
    format,
    createdAt: new Date().toISOString(),
    secretCheck: secretCheckOf(secret),
    secret: secretIsGenerated ? secret : undefined,
  };
  const draft = `${file}.${process.pid}.tmp`;
  const write = (snapshot?: ClientSession): Promise<void> =>
    pipeline(linesOf(db, heading, snapshot), createGzip(), createWriteStream(draft, { mode: 0o600, flush: true }));
  try {
    // A standalone mongod has no snapshots, so it is opened only while Foyer is stopped.
    if (!replicaSet) await write();
    else await db.client.withSession({ snapshot: true }, write).catch((error) => withoutSnapshot(db, error, write));
    await rename(draft, file);
    return heading;
  } finally {
    await rm(draft, { force: true });
  }
}

async function withoutSnapshot(db: Db, error: unknown, write: () => Promise<void>): Promise<void> {
  if (!(error instanceof MongoServerError) || error.codeName !== 'SnapshotTooOld') throw error;
  if (!(await findPresent(db))) return write();
  throw new FoyerError(
    'too_large',
    'The backup took longer than MongoDB keeps a snapshot. Stop Foyer for it, or raise minSnapshotHistoryWindowInSeconds.',
  );
}

async function* linesOf(db: Db, heading: Heading, session?: ClientSession): AsyncGenerator<string> {
  yield lineOf(heading);
  for (const { name } of await db.listCollections({ type: 'collection' }, { nameOnly: true }).toArray()) {
    if (LEFT_OUT.test(name)) continue;
    const collection = db.collection(name);
    const indexes = (await collection.listIndexes().toArray()).filter((index) => index.name !== '_id_');
    yield lineOf({ kind: 'collection', name, indexes });
    const options = { raw: true, ...(session && { session, readConcern: 'snapshot' as const }) };
    for await (const bson of collection.find<Buffer>({}, options)) yield lineOf({ kind: 'document', bson });
  }
  yield lineOf({ kind: 'end' });
}
