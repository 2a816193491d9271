import type { Logger } from 'pino';
import { FoyerError } from '../../shared/errors.js';
import { isDatabaseUnavailable } from '../platform/database/errors.js';
import type { Tenants } from '../tenants/tenants.js';
import type { TenantData } from './tenant-data.js';

const DAY_MS = 24 * 60 * 60 * 1000;

/**
 * Removes what is older than each tenant's `retention_days`. That needs none of a tenant's keys. A tenant that fails,
 * or whose keys no longer open, is named in the log at every run, and the others go on.
 */
export async function applyRetention(
  tenants: Pick<Tenants, 'ids' | 'settings' | 'problem'>,
  data: Pick<TenantData, 'eraseBefore'>,
  log: Logger,
): Promise<void> {
  for (const tenant of await tenants.ids()) {
    try {
      const days = (await tenants.settings(tenant)).config.retention_days;
      if (days !== undefined) await data.eraseBefore(tenant, new Date(Date.now() - days * DAY_MS));
      const reason = await tenants.problem(tenant);
      if (reason) log.error({ tenant, reason }, 'A tenant cannot serve its customers');
    } catch (error) {
      if (isDatabaseUnavailable(error)) throw error;
      const isDeleted = error instanceof FoyerError && error.code === 'unknown_tenant';
      if (!isDeleted) log.error({ tenant, err: error }, 'Retention failed for a tenant');
    }
  }
}
