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

/**
 * The one list of what holds a tenant's or a user's data. Export, erasure, retention, sign-in and deleting a tenant go
 * through it from the top, so a store that writes to others stands above them.
 */
export function dataStores(keepers: Keepers): Record<string, DataStore> {
  const {
    tenants,
    keys,
    conversations,
    audit,
    actions,
    agentTokens,
    webhooks,
    registry,
    connections,
    knowledge,
    sources,
    files,
    lessons,
    identity,
  } = keepers;
  const { looseEnds } = conversations;
  return {
    tenants: { collections: ['tenants', 'tenant_versions'], reseal: () => tenants.reseal() },
    keys: { collections: ['tenant_keys'], ...methodsOf(keys) },
    staff: { collections: ['staff_teams', 'staff_accounts'], ...methodsOf(keepers.staff) },
    // The conversations themselves are handled one at a time, since a turn may be running in each.
    conversations: {
      collections: ['conversations', 'messages', 'kept_outcomes', 'orphaned_actions'],
      eraseUser: (tenant, userId) => looseEnds.erase({ tenant, userId }),
      eraseBefore: (tenant, cutoff) => looseEnds.kept.eraseBefore(tenant, cutoff),
      eraseTenant: (tenant) => looseEnds.erase({ tenant }),
    },
    tests: {
      collections: ['tests'],
      ...methodsOf(keepers.tests),
      exportUser: (tenant, userId) => keepers.tests.exportUser(tenant, userId),
    },
    trials: {
      collections: [
        'trials',
        ...['conversations', 'messages', 'kept_outcomes', 'orphaned_actions', 'actions'].map((name) => `trial_${name}`),
      ],
      ...methodsOf(keepers.trials),
    },
    promptParts: {
      collections: ['prompt_parts'],
      eraseTenant: (tenant) => conversations.prompts.eraseTenant(tenant),
    },
    connections: {
      collections: ['installs', 'connections', 'oauth_clients'],
      ...methodsOf(connections),
      exportUser: (tenant, userId) => connections.exportUser(tenant, userId),
    },
    registry: { collections: ['contract_agents', 'contract_snapshots', 'contract_releases'], ...methodsOf(registry) },
    files: {
      collections: ['files', 'file_contents.files', 'file_contents.chunks'],
      ...methodsOf(files),
      exportUser: async (tenant, userId) => ({ files: await files.exportUser(tenant, userId) }),
    },
    sources: { collections: ['knowledge_sources', 'knowledge_source_pages'], ...methodsOf(sources) },
    knowledge: {
      collections: ['shelves', 'documents', 'chunks', 'texts', 'vectors', 'segments', 'writes'].map(
        (name) => `knowledge_${name}`,
      ),
      ...methodsOf(knowledge),
      exportUser: async (tenant, userId) => ({ knowledge: await knowledge.exportUser(tenant, userId) }),
    },
    audit: {
      collections: ['audit'],
      ...methodsOf(audit),
      exportUser: async (tenant, userId) => ({ audit: await audit.exportUser(tenant, userId) }),
    },
    actions: {
      collections: ['actions'],
      ...methodsOf(actions),
      exportUser: async (tenant, userId) => ({ actions: await actions.exportUser(tenant, userId) }),
    },
    insights: {
      collections: ['gap_questions', 'outcome_days'],
      ...methodsOf(keepers.insights),
      exportUser: async (tenant, userId) => ({ insights: await keepers.insights.exportUser(tenant, userId) }),
    },
    lessons: { collections: ['routing_lessons'], ...methodsOf(lessons) },
    savedReplies: { collections: ['saved_replies'], ...methodsOf(keepers.savedReplies) },
    webhooks: { collections: ['webhooks'], ...methodsOf(webhooks) },
    notices: { collections: ['staff_notices'], ...methodsOf(keepers.notices) },
    stops: { collections: ['mail_stops'], ...methodsOf(keepers.stops) },
    mail: { collections: [], ...methodsOf(keepers.mailer) },
    deliveries: { collections: ['webhook_deliveries'], ...methodsOf(keepers.deliveries) },
    identity: { collections: ['retired_visitors'], ...methodsOf(identity) },
    agentTokens: { collections: ['agent_token_keys'], ...methodsOf(agentTokens) },
  };
}

type Methods = Omit<DataStore, 'collections' | 'exportUser'>;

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
