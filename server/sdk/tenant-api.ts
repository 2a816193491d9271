import { z } from 'zod';
import type { Identity } from '../identity/identity.js';
import { OFFLINE_MODEL } from '../models/model.js';
import { parseInput } from '../schemas/parse-input.js';
import type { TenantConfig } from '../tenants/config.js';
import type { StoredTenant, Tenants } from '../tenants/tenants.js';
import { eraseTenant, eraseUser, exportUser, type Holders } from './erasure.js';
import type { TenantApi, TenantsApi } from './operator.js';

export interface SdkServices extends Holders {
  tenants: Tenants;
  identity: Identity;
  mainModel(config: TenantConfig): string;
}

export function tenantsApi(services: SdkServices): TenantsApi {
  const { tenants, registry, identity } = services;
  const withServers = async (stored: StoredTenant): Promise<StoredTenant> => {
    await registry.syncConfigured(stored.id, (await tenants.current(stored.id)).config);
    return stored;
  };
  return {
    put: async (id, config, options) => withServers(await tenants.put(id, config, options)),
    patch: async (id, patch, options) => withServers(await tenants.patch(id, patch, options)),
    get: (id, options) => tenants.get(id, options),
    list: (page) => tenants.list(page),
    versions: (id) => tenants.versions(id),
    delete: async (id) => {
      // The config goes first, so that nothing new arrives. Deleting again finishes an erasure that was cut short.
      const existed = await tenants.delete(id);
      await eraseTenant(services, String(id));
      await identity.eraseTenant(String(id));
      return existed;
    },
    status: async (id) => {
      const model = services.mainModel((await tenants.current(id)).config);
      return { model, offline: model === OFFLINE_MODEL };
    },
  };
}

export function tenantApi(services: SdkServices, id: string): TenantApi {
  const { tenants, identity, registry, knowledge, audit } = services;
  const userIdOf = (given: unknown): string => parseInput('The user id', z.string().min(1), given);
  const exists = (): Promise<unknown> => tenants.current(id);
  return {
    id,
    signUser: (user, options) => identity.signUser(id, user, options),
    identity: {
      secret: async () => (await tenants.identitySecrets(id))[0],
      rotate: (options) => tenants.rotateIdentitySecret(id, options),
    },
    users: after(exists, {
      export: (userId: string) => exportUser(services, id, userIdOf(userId)),
      erase: (userId: string) => eraseUser(services, id, userIdOf(userId)),
    }),
    audit: after<TenantApi['audit']>(exists, { list: (query) => audit.list(id, query) }),
    contracts: after(exists, registry.forTenant(id)),
    knowledge: after(exists, knowledge.forTenant(id)),
  };
}

/** `api`, with `check` passed before each of its methods, all of which are async. */
function after<Api extends object>(check: () => Promise<unknown>, api: Api): Api {
  return new Proxy(api, {
    get: (target, name) => {
      const member: unknown = Reflect.get(target, name);
      if (typeof member !== 'function' || name in Object.prototype) return member;
      return (...args: unknown[]) => check().then(() => member.apply(target, args));
    },
  });
}
