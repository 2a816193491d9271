import type { Page } from '../../shared/admin/access.js';
import type { Management, TenantApi } from '../../shared/admin/api.js';
import type { InboxEvent, InboxWatch } from '../../shared/admin/inbox.js';
import { adminRoutes } from '../../shared/admin/operations.js';
import type { AccountApi, SessionApi } from '../../shared/admin/staff.js';
import type { StoredTenant } from '../../shared/admin/tenants.js';
import { FoyerError } from '../../shared/errors.js';
import { HeldConversations } from '../../shared/held-conversations.js';
import { type AdminOptions, request } from './request.js';
import { watchInbox } from './watch-inbox.js';

const TENANT_PAGE = 100;

export interface Admin extends Management {
  /** Hears of the inbox as it changes, for every tenant that the key or the session covers. */
  watchInbox(listener: (event: InboxEvent) => unknown): InboxWatch;
  readonly session: SessionApi;
  readonly account: AccountApi;
}

/** The SDK of a Foyer that runs elsewhere. Nothing is sent until a method is called. */
export function createAdmin(options: AdminOptions): Admin {
  if (typeof options?.url !== 'string')
    throw new FoyerError('invalid_request', 'createAdmin needs a "url", such as "https://chat.example.com".');
  if (options.key !== undefined && !/^[ -~]+$/.test(options.key))
    throw new FoyerError('invalid_token', 'The key must be one line of printable ASCII.');
  const { session, account, tenants, knowledge } = methods<Admin>(options, '', {});
  const held = new HeldConversations();
  return {
    session,
    watchInbox: (listener) => watchInbox(options.url, session.ticket, listener),
    account,
    knowledge,
    tenants: {
      ...tenants,
      list: (page) => (page?.limit === undefined ? everyPage(tenants, page) : tenants.list(page)),
    },
    tenant: (id) => {
      const api = methods<TenantApi>(options, 'tenant.', { tenant: id });
      return { ...api, id, conversations: held.naming(api.conversations) };
    },
  };
}

/** A method for each operation under `prefix`, nested as its name is. */
function methods<Api>(options: AdminOptions, prefix: string, bound: Record<string, unknown>): Api {
  const api: Record<string, object> = {};
  for (const route of adminRoutes().filter(({ name }) => name.startsWith(prefix))) {
    const call = (...args: unknown[]): Promise<unknown> => {
      const named = route.argumentNames.map((name, index) => [name, args[index]]);
      return request(options, route, { ...bound, ...Object.fromEntries(named) });
    };
    const groups = route.name.slice(prefix.length).split('.');
    const method = groups.pop() ?? '';
    let owner: object = api;
    for (const group of groups) {
      if (!Object.hasOwn(owner, group)) Reflect.set(owner, group, {});
      owner = Reflect.get(owner, group);
    }
    Reflect.set(owner, method, call);
  }
  // The server's table of inputs holds the operations to the SDK's interface, at compile time.
  return api as Api;
}

async function everyPage(tenants: Management['tenants'], start: Page = {}): Promise<StoredTenant[]> {
  const all: StoredTenant[] = [];
  for (;;) {
    const page = await tenants.list({ ...start, after: all.at(-1)?.id ?? start.after, limit: TENANT_PAGE });
    all.push(...page);
    if (page.length < TENANT_PAGE) return all;
  }
}
