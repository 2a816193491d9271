import { type Collections, SHARED, type ShelfState, shelfKey, shelfOf } from '../store/records.js';
import type { ShelfInScope } from './knowledge-index.js';

export interface Scope {
  tenant: string;
  /** Tenants whose documents this one inherits, nearest first. */
  parents: string[];
  namespace?: string;
  userId?: string;
  conversationId?: string;
  /** Search the conversation's text in every namespace. */
  wholeConversation?: boolean;
}

/** One read finds the shelves in scope, and tells whether any process has changed them. */
export async function shelvesInScope({ shelves }: Collections, scope: Scope): Promise<ShelfInScope[]> {
  const { tenant, parents, namespace, userId, conversationId, wholeConversation } = scope;
  const lineage = [tenant, ...parents];
  const named =
    namespace === undefined
      ? []
      : [
          ...[...lineage, SHARED].map((owner) => shelfOf(owner, namespace, {})),
          shelfOf(tenant, namespace, { userId }),
          shelfOf(tenant, namespace, { conversationId }),
        ];
  const byName = { _id: { $in: named.map(shelfKey) } };
  const filter = wholeConversation && conversationId ? { $or: [byName, { conversationId, tenant }] } : byName;
  const states = await shelves.find<ShelfState>(filter, { projection: { recent: 0 } }).toArray();

  const distance = (state: ShelfState): number => (state.scope === 'tenant' ? lineage.indexOf(state.tenant) : -1);
  return states.map((state) => ({
    state,
    overriding: states.filter((other) => distance(other) >= 0 && distance(other) < distance(state)),
  }));
}
