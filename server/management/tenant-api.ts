import type { Management, TenantApi } from '../../shared/admin/api.js';
import { statsQuerySchema } from '../../shared/admin/conversations.js';
import { rotateSchema } from '../../shared/admin/tenants.js';
import { HeldConversations } from '../../shared/held-conversations.js';
import { dailyStats } from '../conversations/daily-stats.js';
import { parseInput } from '../platform/schemas/parse-input.js';
import { grantsApi, keysApi } from './access-api.js';
import { approvalsApi } from './approvals-api.js';
import { conversationsApi } from './conversations-api.js';
import { csvApi } from './customers/csv-api.js';
import { usersApi } from './customers/users-api.js';
import { inboxApi } from './inbox/inbox-api.js';
import { gapsApi } from './insights/gaps/gaps-api.js';
import { noticesApi } from './notices/notices-api.js';
import type { SdkServices } from './services.js';
import { setupApi } from './setup/setup-api.js';
import { uploader } from './setup/upload.js';
import { staffApi } from './staff/staff-api.js';
import { tenantsApi } from './tenants-api.js';
import { testsApi } from './tests/tests-api.js';
import { trialsApi } from './trials/trials-api.js';

/** Which methods `services.actor` may call is for the routes to decide. */
export function managementApi(services: SdkServices): Management {
  const byTenant = services.actor !== undefined && services.actor.kind !== 'admin';
  const held = new HeldConversations();
  return {
    tenants: tenantsApi(services, byTenant),
    tenant: (id) => tenantApi(services, id, held, byTenant),
    knowledge: services.knowledge.shared,
  };
}

function tenantApi(services: SdkServices, id: string, held: HeldConversations, byTenant: boolean): TenantApi {
  const { tenants, identity, registry, knowledge, sources, audit, conversations, webhooks } = services;
  const exists = (): Promise<unknown> => tenants.settings(id);
  return {
    id,
    signUser: (user, options) => identity.signUser(id, user, options),
    stats: async (query = {}) => {
      await exists();
      return dailyStats(conversations, id, parseInput('stats', statsQuerySchema, query).days);
    },
    outcomes: (query = {}) => exists().then(() => services.insights.outcomes(id, query)),
    gaps: after(exists, gapsApi(services, id)),
    identity: {
      secret: async () => (await tenants.identity.accepted(id))[0],
      rotate: async (options = {}) => tenants.identity.rotate(id, parseInput('identity.rotate', rotateSchema, options)),
    },
    users: after(exists, usersApi(services, id)),
    csv: after(exists, csvApi(services, id)),
    audit: after<TenantApi['audit']>(exists, { list: (query) => audit.list(id, query) }),
    keys: after(exists, keysApi(services, id)),
    staff: after(exists, staffApi(services, id)),
    grants: grantsApi(services, id),
    conversations: after(exists, held.naming(conversationsApi(services, id))),
    inbox: after(exists, inboxApi(services, id)),
    notices: after(exists, noticesApi(services, id)),
    savedReplies: after(exists, services.savedReplies.forTenant(id)),
    approvals: after(exists, approvalsApi(services, id)),
    tests: after(exists, testsApi(services, id, { byTenant })),
    trials: trialsApi(services.trials, id, { byTenant }),
    webhooks: after(exists, webhooks.forTenant(id)),
    contracts: after(exists, registry.forTenant(id)),
    knowledge: after(exists, {
      ...knowledge.forTenant(id),
      sources: after(exists, sources.forTenant(id)),
      upload: uploader(knowledge.forTenant(id), services.readers, id),
    }),
    setup: after(exists, setupApi(services, id)),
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
