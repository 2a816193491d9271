import type { Db } from 'mongodb';
import type { Logger } from 'pino';
import { FoyerError } from '../../../shared/errors.js';
import { takeLease } from './lease.js';

/** One change to the stored format. A crash makes it run again, so it must be safe to repeat. */
export interface Migration {
  description: string;
  run(db: Db): Promise<void>;
}

/** The first entry takes format 1 to 2, the next 2 to 3, and so on. Only ever append. */
export const MIGRATIONS: readonly Migration[] = [];

interface FormatRecord {
  _id: 'format';
  version: number;
}

/** Nothing, for a database that Foyer has never opened. */
export async function storedFormat(db: Db): Promise<number | undefined> {
  return (await db.collection<FormatRecord>('database_meta').findOne({ _id: 'format' }))?.version;
}

/** For a restore, which brings data of its own format. */
export async function setFormat(db: Db, version: number): Promise<void> {
  await db.collection<FormatRecord>('database_meta').replaceOne({ _id: 'format' }, { version }, { upsert: true });
}

/** Brings the data to this release's format, once among all processes, or refuses data that is newer. */
export async function ensureFormat(db: Db, log: Logger, migrations = MIGRATIONS): Promise<void> {
  const meta = db.collection<FormatRecord>('database_meta');
  const latest = migrations.length + 1;
  const storedVersion = async (): Promise<number> => {
    const record =
      (await meta.findOne({ _id: 'format' })) ??
      (await meta.findOneAndUpdate(
        { _id: 'format' },
        { $setOnInsert: { version: latest } },
        { upsert: true, returnDocument: 'after' },
      ));
    const version = record?.version ?? latest;
    if (version <= latest) return version;
    throw new FoyerError(
      'database_unavailable',
      `The database "${db.databaseName}" is in format ${version}, and this release of Foyer reads up to format ${latest}. Upgrade foyer-chat, or restore a backup from before the upgrade. Nothing was changed.`,
    );
  };
  if ((await storedVersion()) === latest) return;

  const lease = await takeLease(db, 'migration');
  try {
    let version = await storedVersion();
    for (const migration of migrations.slice(version - 1)) {
      log.info({ from: version, to: version + 1 }, `Migrating the database: ${migration.description}`);
      await migration.run(db);
      if (!(await lease.held())) {
        throw new FoyerError('conflict', 'Another process took over the migration of the database. Start again.');
      }
      await meta.updateOne({ _id: 'format', version }, { $set: { version: ++version } });
    }
  } finally {
    await lease.release();
  }
}
