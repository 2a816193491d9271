import type { StoredTenant, TenantsApi } from '../../shared/admin/tenants.js';
import type { TenantConfig } from '../../shared/config/config.js';
import { differences } from '../../shared/differences.js';
import { FoyerError } from '../../shared/errors.js';
import { merged } from '../../shared/merge.js';
import type { FiledConfigs } from '../tenants/filed-configs.js';

interface Stores {
  tenants: Pick<TenantsApi, 'get' | 'put'>;
  filed: FiledConfigs;
}

/** Applies what has changed in the files since they were last put, and so keeps what staff have changed in the console. */
export async function putFiles({ tenants, filed }: Stores, id: string, config: TenantConfig): Promise<StoredTenant> {
  const base = await filed.read(id);
  const stored = base ? await putOver(tenants, await tenants.get(id), base, config) : await tenants.put(id, config);
  if (!stored) return putFiles({ tenants, filed }, id, config);
  await filed.write(id, config);
  return stored;
}

/** Gives nothing if someone else wrote first. */
async function putOver(
  tenants: Stores['tenants'],
  live: StoredTenant,
  base: TenantConfig,
  config: TenantConfig,
): Promise<StoredTenant | undefined> {
  const { value, overlaps } = merged(base, config, live.config);
  const replaced = `The console's are in version ${live.version}.`;
  try {
    // `put` checks the merge as it does any config.
    const stored = await tenants.put(live.id, value as TenantConfig, { ifVersion: live.version });
    const kept = differences(config, value).map(({ path }) => path.join('.'));
    if (kept.length > 0) console.log(`Changed in the console, and kept: ${kept.join(', ')}.`);
    if (overlaps.length > 0)
      console.error(`Changed in both places, so the files count: ${overlaps.join(', ')}. ${replaced}`);
    return stored;
  } catch (error) {
    if (!(error instanceof FoyerError)) throw error;
    if (error.code === 'conflict') return undefined;
    // Otherwise the server could not start, and with it the console, where the change would have to be mended.
    const stored = await tenants.put(live.id, config);
    console.error(`${error.message}\nThe two do not fit together, so only the files' settings count. ${replaced}`);
    return stored;
  }
}
