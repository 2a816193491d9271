import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { FoyerError } from '../../../shared/errors.js';
import { issueRescue, RESCUE_MINUTES } from '../../management/admin/tokens.js';
import type { Input } from '../command.js';
import { withDatabase } from '../database.js';
import { readEnvironment } from '../environment.js';
import { serverUrl } from '../remote.js';

/** Goes by the database, so it works when every password and key is lost, or the limit on guesses is reached. */
export async function consoleCommand(input: Input): Promise<number> {
  const environment = await readEnvironment(input.get('config'), input);
  const { options } = environment;
  const url = serverUrl(environment, input).replace(/\/+$/, '');
  if (!options.mongoUri && !process.env.MONGODB_URI && !existsSync(join(options.dataDir, 'db'))) {
    const advice = 'Run this where Foyer runs, or set FOYER_DATA_DIR or MONGODB_URI.';
    throw new FoyerError('not_found', `There is no database in ${resolve(options.dataDir)}. ${advice}`);
  }
  const token = await withDatabase(options, { guest: true, asItIs: true }, ({ db }) => issueRescue(db));
  console.log(`${url}/console/#link=${token}`);
  console.error(`It signs in as the administrator, once, within ${RESCUE_MINUTES} minutes.`);
  return 0;
}
