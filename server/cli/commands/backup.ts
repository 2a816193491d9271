import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { FoyerError, messageOf } from '../../../shared/errors.js';
import { DATA_COLLECTIONS } from '../../app/data-stores.js';
import { backUp } from '../../management/backup/backup.js';
import { checkedHeading, type Heading, secretCheckOf } from '../../management/backup/backup-file.js';
import { restore } from '../../management/backup/restore.js';
import { DataDir } from '../../platform/database/data-dir.js';
import { storedFormat } from '../../platform/database/format.js';
import type { Input } from '../command.js';
import { withDatabase } from '../database.js';
import { readEnvironment } from '../environment.js';
import { counted } from '../report.js';

export async function backupCommand(input: Input): Promise<number> {
  const [file = ''] = input.operands;
  const { options } = await readEnvironment(input.get('config'), input);
  if (existsSync(file)) throw new FoyerError('conflict', `${file} exists already. Give the backup a new name.`);
  if (!options.mongoUri && !process.env.MONGODB_URI && !existsSync(join(options.dataDir, 'db'))) {
    const advice = 'Run this where Foyer runs, or set FOYER_DATA_DIR or MONGODB_URI.';
    throw new FoyerError('not_found', `There is no database in ${resolve(options.dataDir)}. ${advice}`);
  }
  const { secret } = await withDatabase(options, { guest: true, asItIs: true }, (database) =>
    backUp(database, file).catch((error: unknown) => {
      const isFileError = error instanceof Error && 'syscall' in error && 'path' in error;
      throw isFileError ? new FoyerError('invalid_request', `${file} cannot be written: ${messageOf(error)}`) : error;
    }),
  );
  const advice = secret
    ? 'It holds the generated secret too, so keep it private.'
    : 'A restore needs FOYER_SECRET too.';
  console.log(`Wrote ${file}. ${advice}`);
  return 0;
}

export async function restoreCommand(input: Input): Promise<number> {
  const [file = ''] = input.operands;
  const { options } = await readEnvironment(input.get('config'), input);
  const heading = await checkedHeading(file);
  const told = await withDatabase(options, { asItIs: true }, async (database, log) => {
    const secret = database.secretIsGenerated ? heading.secret : undefined;
    if (!secret && !input.has('lost-secret'))
      checkSecret(heading, [database.secret, ...(options.previousSecrets ?? [])]);
    if (!input.has('yes') && (await storedFormat(database.db)) !== undefined) {
      const loss = `This replaces the database "${database.db.databaseName}" with the backup of ${heading.createdAt}`;
      throw new FoyerError('conflict', `${loss}, and all that came after it is lost. To go ahead, add --yes.`);
    }
    const beforeStart = async (): Promise<void> => {
      if (secret) await (await DataDir.open(options.dataDir)).write('secret', `${secret}\n`);
    };
    return restore(database.db, { file, heading }, { log, collections: DATA_COLLECTIONS, beforeStart });
  });
  console.log(`Restored the backup of ${heading.createdAt}.`);
  if (told > 0)
    console.log(
      `Unfinished requests were withdrawn in ${counted(told, 'conversation')}, whose customers are told to check.`,
    );
  return 0;
}

function checkSecret({ secretCheck, secret }: Heading, known: string[]): void {
  if (known.map(secretCheckOf).includes(secretCheck)) return;
  const where = secret ? ' It is "secret" in the first line of the unzipped file.' : '';
  throw new FoyerError(
    'invalid_config',
    `The backup was made under another secret, without which its credentials cannot be read. Put that one in FOYER_SECRET or FOYER_PREVIOUS_SECRETS.${where} If it is lost, add --lost-secret. Nothing was changed.`,
  );
}
