import { pageSchema } from '../../shared/admin/access.js';
import type { StoredTenant, TenantsApi } from '../../shared/admin/tenants.js';
import {
  getOptionsSchema,
  putOptionsSchema,
  versionPageSchema,
  versionSchema,
  withTextSchema,
} from '../../shared/admin/tenants.js';
import { FoyerError, type Problem } from '../../shared/errors.js';
import { OFFLINE_MODEL } from '../models/model.js';
import { parseInput } from '../platform/schemas/parse-input.js';
import { available } from '../tenants/check/granted.js';
import type { SdkServices } from './services.js';

type Services = Pick<SdkServices, 'tenants' | 'registry' | 'keys' | 'data' | 'mainModel' | 'url' | 'registered'>;

/** `byTenant`: it serves a tenant's own key. */
export function tenantsApi(services: Services, byTenant: boolean): TenantsApi {
  const { tenants, registry, keys, data } = services;
  const conditions = (method: string, options: unknown = {}): { ifVersion?: number; byTenant: boolean } => ({
    ...parseInput(`tenants.${method}`, putOptionsSchema, options),
    byTenant,
  });
  const withServers = async (stored: StoredTenant): Promise<StoredTenant> => {
    await registry.syncConfigured(stored.id, (await tenants.settings(stored.id)).config);
    const { warnings: earlier = [], ...saved } = stored;
    if (!earlier.some(isOfRule)) return stored;
    // The rules could not be checked against an MCP server's new settings before they were stored.
    const warnings = [
      ...earlier.filter((warning) => !isOfRule(warning)),
      ...(await tenants.rules.status(stored.id)).problems,
    ];
    return warnings.length > 0 ? { ...saved, warnings } : saved;
  };
  return {
    put: async (id, config, options) => withServers(await tenants.put(id, config, conditions('put', options))),
    putWithText: async (id, written, options) => {
      const { config, text } = parseInput('tenants.putWithText', withTextSchema, written);
      return withServers(await tenants.put(id, config, { ...conditions('putWithText', options), text }));
    },
    text: async (id) => (await tenants.settings(id)).text ?? '',
    patch: async (id, patch, options) => withServers(await tenants.patch(id, patch, conditions('patch', options))),
    check: (id, config) =>
      tenants.check(id, config, { byTenant }).catch((error: unknown) => {
        if (error instanceof FoyerError && error.problems.length > 0) return { problems: error.problems, warnings: [] };
        throw error;
      }),
    get: async (id, options = {}) => tenants.get(id, parseInput('tenants.get', getOptionsSchema, options)),
    list: async (page = {}) => {
      parseInput('tenants.list', pageSchema, page);
      return tenants.list(page);
    },
    versions: async (id, page = {}) => {
      const versions = await tenants.versions(id, parseInput('tenants.versions', versionPageSchema, page));
      return versions.map(({ version, createdAt }) => ({ version, createdAt: createdAt.toISOString() }));
    },
    rollback: async (id, version, options) => {
      const earlier = parseInput('The version', versionSchema, version);
      return withServers(await tenants.rollback(id, earlier, conditions('rollback', options)));
    },
    delete: async (id) => {
      await tenants.assertNoHeirs(id);
      // The keys and the config go first, so that nothing new arrives. Deleting again finishes an erasure that was cut short.
      await keys.eraseTenant(String(id));
      const existed = await tenants.delete(id);
      await data.eraseTenant(String(id));
      return existed;
    },
    status: async (id) => {
      const problem = await tenants.problem(id);
      const { config, grants } = await (problem ? tenants.settings(id) : tenants.current(id));
      const model = services.mainModel(config);
      return {
        model,
        offlineModel: model === OFFLINE_MODEL,
        url: services.url(),
        available: available(services.registered(), grants),
        rules: await tenants.rules.status(id),
        problem,
      };
    },
  };
}

function isOfRule({ path }: Problem): boolean {
  return path.startsWith('rules.');
}
