import { newKeySchema, pageSchema } from '../../shared/admin/access.js';
import type { TenantApi } from '../../shared/admin/api.js';
import { idSchema } from '../../shared/admin/tenants.js';
import { grantsSchema } from '../../shared/config/grants.js';
import { FoyerError, type Problem } from '../../shared/errors.js';
import { confined } from '../models/confinement.js';
import { addressRules } from '../platform/outbound/addresses.js';
import { parseInput } from '../platform/schemas/parse-input.js';
import { toProblem } from '../tenants/check/findings.js';
import { checkGranted } from '../tenants/check/granted.js';
import type { Tenant } from '../tenants/tenants.js';
import type { SdkServices } from './services.js';

type ConfiningServices = Pick<SdkServices, 'registry' | 'webhooks' | 'mainModel' | 'allowHosts' | 'registered'>;

export function keysApi(
  services: ConfiningServices & Pick<SdkServices, 'tenants' | 'keys' | 'staff'>,
  id: string,
): TenantApi['keys'] {
  const { tenants, keys } = services;
  return {
    create: async (options) => {
      const { name } = parseInput('keys.create', newKeySchema, options);
      const tenant = await tenants.current(id);
      const problems = tenant.grants ? [] : await harmOfConfining(services, tenant);
      if (problems.length > 0) {
        const heading = `A key confines tenant "${id}" to its grants, and it has none. Call grants.set first:`;
        const lines = problems.map(({ path, message }) => `  ${path}: ${message}`);
        throw new FoyerError('invalid_config', [heading, ...lines].join('\n'), { problems });
      }
      // Grants of its own, however empty, keep it confined if it leaves its template.
      if (!tenant.ownGrants) await tenants.setGrants(id, grantsSchema.parse({}));
      return keys.create(id, name);
    },
    list: async (page = {}) => keys.list(id, parseInput('keys.list', pageSchema, page)),
    revoke: async (keyId) => {
      const found = await keys.revoke(id, parseInput("The key's id", idSchema, keyId));
      await services.staff.withdrawLinks(id, keyId);
      await services.staff.followers.check();
      return found;
    },
  };
}

export function grantsApi({ tenants }: Pick<SdkServices, 'tenants'>, id: string): TenantApi['grants'] {
  return {
    get: async () => structuredClone((await tenants.settings(id)).grants) ?? null,
    set: async (given) => {
      const grants = parseInput('grants.set', grantsSchema, given);
      // Throws for an entry that is no host.
      addressRules(grants.hosts);
      await tenants.setGrants(id, grants);
      return structuredClone((await tenants.current(id)).grants) ?? grants;
    },
  };
}

/** What works today and could stop with no grants. Making a key must not quietly break a live assistant. */
async function harmOfConfining(services: ConfiningServices, { id, config }: Tenant): Promise<Problem[]> {
  const { registry, webhooks, mainModel, allowHosts } = services;
  const none = grantsSchema.parse({});
  const problems = checkGranted(config, services.registered(), none).findings.errors.map(toProblem);
  const model = mainModel(config);
  if (model !== mainModel({ ...config, providers: confined(config.providers, none) }))
    problems.push({
      path: 'defaults.llm.model',
      message: `its default, ${model}, uses the process's key. Grant that provider.`,
    });
  const callsOut = async (): Promise<boolean> =>
    (await registry.approved(id)).length + (await webhooks.forTenant(id).list()).length > 0;
  if (Object.values(config.providers).some(({ base_url }) => base_url) || (allowHosts.length > 0 && (await callsOut())))
    problems.push({
      path: 'hosts',
      message: 'its contracts, webhooks or providers may be on private hosts. Grant those, or an empty list.',
    });
  return problems;
}
