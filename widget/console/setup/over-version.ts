import type { Admin, StoredTenant } from 'foyer-chat/admin';
import { differences } from '../../../shared/differences.js';
import { failedWith } from '../ui/action.js';
import { Conflict } from '../ui/conflict.js';

export class ConfigConflict extends Conflict {
  constructor(
    seen: StoredTenant,
    readonly live: StoredTenant,
    advice: string,
  ) {
    const changes = differences(seen.config, live.config);
    const hidden = changes.length === 0 ? ' It differs only in what is not shown, such as a key.' : '';
    super(`Someone else saved version ${live.version} meanwhile.${hidden}`, advice, changes);
  }
}

/** Makes a write that holds only while `seen` is the live version, or throws a conflict that shows what changed. */
export async function overVersion(
  { tenants }: Admin,
  seen: StoredTenant,
  advice: string,
  write: (condition: { ifVersion: number }) => Promise<unknown>,
): Promise<void> {
  try {
    await write({ ifVersion: seen.version });
  } catch (error) {
    throw failedWith(error, 'conflict') ? new ConfigConflict(seen, await tenants.get(seen.id), advice) : error;
  }
}
