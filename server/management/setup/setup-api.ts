import { addressSchema, type SetupApi } from '../../../shared/admin/setup.js';
import { parseInput } from '../../platform/schemas/parse-input.js';
import { configJsonSchema } from '../../tenants/json-schema.js';
import type { SdkServices } from '../services.js';
import { checkModel } from './check-model.js';
import { checkTag } from './check-tag.js';
import { siteOf } from './find-site.js';
import { type OpenedPage, openPage } from './open-page.js';
import { toolChoices } from './tool-choices.js';

type Services = Pick<SdkServices, 'actor' | 'identity' | 'tenants' | 'outboundOf' | 'readers' | 'metered' | 'url'>;

export function setupApi(services: Services, tenant: string): SetupApi {
  const { actor, tenants, readers } = services;
  const open = async (method: string, given: unknown): Promise<OpenedPage> => {
    const { address } = parseInput(`setup.${method}`, addressSchema, given);
    return openPage(address, { tenant, readers, outbound: await services.outboundOf(tenant) });
  };
  return {
    findSite: async (site) => siteOf(await open('findSite', site)),
    checkTag: async (given) => {
      const page = await open('checkTag', given);
      const [{ config }, sightings] = await Promise.all([tenants.settings(tenant), tenants.sightings.list(tenant)]);
      return checkTag(page, { tenant, origins: config.origins, server: services.url(), sightings });
    },
    previewToken: () => services.identity.signUser(tenant, { id: 'console-preview', name: 'Console preview' }),
    sightings: () => tenants.sightings.list(tenant),
    choices: async () => ({ schema: configJsonSchema(), tools: toolChoices(await tenants.rules.sources(tenant)) }),
    checkModel: async (config) => {
      const byTenant = actor !== undefined && actor.kind !== 'admin';
      const [live, tried] = await Promise.all([tenants.settings(tenant), tenants.draft(tenant, config, { byTenant })]);
      return checkModel(services.metered, tried, { tenant, limits: live.config.limits });
    },
  };
}
