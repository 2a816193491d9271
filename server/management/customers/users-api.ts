import type { TenantApi } from '../../../shared/admin/api.js';
import { userQuerySchema } from '../../../shared/admin/customers.js';
import { idSchema } from '../../../shared/admin/tenants.js';
import { FoyerError } from '../../../shared/errors.js';
import type { Actions } from '../../conversations/actions.js';
import { fromDocument } from '../../conversations/conversation-document.js';
import type { Conversations } from '../../conversations/conversations.js';
import { NEWEST_FIRST } from '../../conversations/search/filters.js';
import { userOf } from '../../conversations/search.js';
import { readCursor, writeCursor } from '../../platform/database/cursor.js';
import type { Audit } from '../../platform/events/audit.js';
import { parseInput } from '../../platform/schemas/parse-input.js';
import type { Connections } from '../../tools/connections/connections.js';
import type { Insights } from '../insights/insights.js';
import type { TenantData } from '../tenant-data.js';
import { type Listed, summariesOf, usersMatching } from './user-list.js';

const SHOWN_ACTIONS = 100;

export interface UserServices {
  conversations: Conversations;
  insights: Pick<Insights, 'catchUp'>;
  actions: Pick<Actions, 'latest'>;
  connections: Pick<Connections, 'describeUser'>;
  audit: Pick<Audit, 'list'>;
  data: Pick<TenantData, 'exportUser' | 'eraseUser'>;
}

export function usersApi(services: UserServices, tenant: string): TenantApi['users'] {
  const { conversations, insights, data } = services;
  const { collection, archive } = conversations;
  const idOf = (given: unknown): string => parseInput('The user id', idSchema, given);

  return {
    list: async (given = {}) => {
      const { limit, after, ...filter } = parseInput('users.list', userQuerySchema, given);
      const from = { after: after === undefined ? undefined : readCursor(after), batchSize: 2 * limit };
      const pending = await insights.catchUp(tenant);
      const found: Listed[] = [];
      for await (const batch of usersMatching(collection, tenant, { ...filter, ...from })) {
        if (found.push(...batch) > limit) break;
      }
      const ids = found.slice(0, limit).map(({ userId }) => userId);
      const last = found.length > limit ? found[limit - 1] : undefined;
      return {
        users: await summariesOf(collection, tenant, ids),
        next: last && writeCursor(last.place),
        pending: pending || undefined,
      };
    },

    get: async (given) => {
      const userId = idOf(given);
      await insights.catchUp(tenant);
      const [[summary], latest, actions, connections, audited] = await Promise.all([
        summariesOf(collection, tenant, [userId]),
        collection.findOne({ tenant, userId, seq: { $gt: 0 } }, { sort: NEWEST_FIRST }),
        services.actions.latest(tenant, userId, SHOWN_ACTIONS),
        services.connections.describeUser(tenant, userId),
        services.audit.list(tenant, { userId, limit: 1 }),
      ]);
      if (!summary || summary.conversations + actions.length + connections.length + audited.length === 0)
        throw new FoyerError('not_found', `There is no user with the id "${userId}".`);
      const user = latest ? await userOf(archive, fromDocument(latest)) : undefined;
      return {
        ...summary,
        name: user?.name ?? summary.name,
        email: user?.email ?? summary.email,
        attributes: user?.attributes ?? {},
        actions,
        connections,
      };
    },

    export: async (userId) => data.exportUser(tenant, idOf(userId)),
    erase: async (userId) => data.eraseUser(tenant, idOf(userId)),
  };
}
