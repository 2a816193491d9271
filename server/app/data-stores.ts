import type { UserExport } from '../../shared/admin/user-data.js';
import type { DataStore } from '../management/data-store.js';
import type { StaffNotices } from '../management/notices/staff-notices.js';
import type { Trials } from '../management/trials/trials.js';
import type { Identity } from '../platform/identity/identity.js';
import type { Stores } from './stores.js';

/** Collections that hold nobody's data, or only what MongoDB expires within a day. */
export const PASSING_COLLECTIONS = [
  'admin_sessions',
  'counters',
  'database_leases',
  'database_meta',
  'oauth_flows',
  'socket_notices',
];

type Keepers = Omit<Stores, 'counters' | 'metered' | 'readers' | 'outboundOf'> & {
  trials: Trials;
  notices: StaffNotices;
  identity: Pick<Identity, 'eraseTenant'>;
};

type Methods = Omit<DataStore, 'exportUser'>;

/**
 * The one list of what holds a tenant's or a user's data. Export, erasure, retention, sign-in and deleting a tenant go
 * through it from the top, so a store that writes to others stands above them.
 */
const STORES: Record<string, [collections: string[], methods: (keepers: Keepers) => DataStore]> = {
  tenants: [['tenants', 'tenant_versions'], ({ tenants }) => ({ reseal: () => tenants.reseal() })],
  keys: [['tenant_keys'], ({ keys }) => methodsOf(keys)],
  staff: [['staff_teams', 'staff_accounts'], ({ staff }) => methodsOf(staff)],
  // The conversations themselves are handled one at a time, since a turn may be running in each.
  conversations: [
    ['conversations', 'messages', 'kept_outcomes', 'orphaned_actions'],
    ({ conversations: { looseEnds } }) => ({
      eraseUser: (tenant, userId) => looseEnds.erase({ tenant, userId }),
      eraseBefore: (tenant, cutoff) => looseEnds.kept.eraseBefore(tenant, cutoff),
      eraseTenant: (tenant) => looseEnds.erase({ tenant }),
    }),
  ],
  tests: [['tests'], ({ tests }) => ({ ...methodsOf(tests), exportUser: tests.exportUser.bind(tests) })],
  trials: [
    [
      'trials',
      ...['conversations', 'messages', 'kept_outcomes', 'orphaned_actions', 'actions'].map((name) => `trial_${name}`),
    ],
    ({ trials }) => methodsOf(trials),
  ],
  promptParts: [
    ['prompt_parts'],
    ({ conversations }) => ({ eraseTenant: (tenant) => conversations.prompts.eraseTenant(tenant) }),
  ],
  connections: [
    ['installs', 'connections', 'oauth_clients'],
    ({ connections }) => ({ ...methodsOf(connections), exportUser: connections.exportUser.bind(connections) }),
  ],
  registry: [['contract_agents', 'contract_snapshots', 'contract_releases'], ({ registry }) => methodsOf(registry)],
  files: [['files', 'file_contents.files', 'file_contents.chunks'], ({ files }) => exportedAs('files', files)],
  sources: [['knowledge_sources', 'knowledge_source_pages'], ({ sources }) => methodsOf(sources)],
  knowledge: [
    ['shelves', 'documents', 'chunks', 'texts', 'vectors', 'segments', 'writes'].map((name) => `knowledge_${name}`),
    ({ knowledge }) => exportedAs('knowledge', knowledge),
  ],
  audit: [['audit'], ({ audit }) => exportedAs('audit', audit)],
  actions: [['actions'], ({ actions }) => exportedAs('actions', actions)],
  insights: [['gap_questions', 'outcome_days'], ({ insights }) => exportedAs('insights', insights)],
  lessons: [['routing_lessons'], ({ lessons }) => methodsOf(lessons)],
  savedReplies: [['saved_replies'], ({ savedReplies }) => methodsOf(savedReplies)],
  webhooks: [['webhooks'], ({ webhooks }) => methodsOf(webhooks)],
  notices: [['staff_notices'], ({ notices }) => methodsOf(notices)],
  stops: [['mail_stops'], ({ stops }) => methodsOf(stops)],
  mail: [[], ({ mailer }) => methodsOf(mailer)],
  deliveries: [['webhook_deliveries'], ({ deliveries }) => methodsOf(deliveries)],
  identity: [['retired_visitors'], ({ identity }) => methodsOf(identity)],
  agentTokens: [['agent_token_keys'], ({ agentTokens }) => methodsOf(agentTokens)],
};

export const DATA_COLLECTIONS = Object.values(STORES).flatMap(([collections]) => collections);

export function dataStores(keepers: Keepers): Record<string, DataStore> {
  return Object.fromEntries(Object.entries(STORES).map(([name, [, methods]]) => [name, methods(keepers)]));
}

function exportedAs<Kind extends keyof UserExport>(
  kind: Kind,
  store: Methods & { exportUser(tenant: string, userId: string): Promise<UserExport[Kind]> },
): DataStore {
  return { ...methodsOf(store), exportUser: async (tenant, id) => ({ [kind]: await store.exportUser(tenant, id) }) };
}

function methodsOf(store: Methods): Methods {
  return {
    moveUser: store.moveUser?.bind(store),
    eraseConversation: store.eraseConversation?.bind(store),
    eraseUser: store.eraseUser?.bind(store),
    eraseBefore: store.eraseBefore?.bind(store),
    eraseTenant: store.eraseTenant?.bind(store),
    reseal: store.reseal?.bind(store),
  };
}
