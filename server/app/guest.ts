import { destination, pino } from 'pino';
import type { TestsApi } from '../../shared/admin/tests.js';
import type { TenantConfig } from '../../shared/config/config.js';
import { handOffTool } from '../assistant/turns/hand-off-tool.js';
import { testsApi } from '../management/tests/tests-api.js';
import { layFoundations } from './foundations.js';
import { Lifetime } from './lifetime.js';
import { checkOptions, type FoyerOptions } from './options.js';
import { openStores } from './stores.js';
import { assembleTrials } from './trials.js';

/**
 * Opens as much of Foyer as one tenant's tests need, beside any server that holds the database. It takes up no real
 * conversation and sends no webhook. `config` stands for the tenant if that has never been stored.
 */
export async function withTests<Result>(
  options: FoyerOptions,
  { tenant, config }: { tenant: string; config?: TenantConfig },
  work: (tests: TestsApi) => Promise<Result>,
): Promise<Result> {
  checkOptions(options);
  const log = pino({ level: options.logLevel ?? 'error' }, destination(2));
  const life = new Lifetime(log);
  try {
    const foundations = await layFoundations({ ...options, guest: true }, log, life);
    const stores = await openStores(foundations);
    // A trial supplies what it does.
    foundations.local.register([handOffTool(async () => ({}))]);
    await foundations.collections.createIndexes();
    if (config) await stores.tenants.presume(tenant, config);
    await stores.tenants.settings(tenant);
    // A sweep that began before the tenant was known has passed over its documents.
    await stores.knowledge.embedStored();
    await stores.knowledge.embedStored();
    const trials = assembleTrials(foundations, stores);
    return await work(testsApi({ ...stores, trials }, tenant, { byTenant: false }));
  } finally {
    await life.close();
  }
}
