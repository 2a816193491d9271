import { Lessons } from '../assistant/supervisor/lessons.js';
import { Actions } from '../conversations/actions.js';
import { Conversations } from '../conversations/conversations.js';
import { Files } from '../conversations/files/files.js';
import { READER_LIMITS } from '../knowledge/ingest/ingest.js';
import { Knowledge } from '../knowledge/knowledge.js';
import { ReaderPool } from '../knowledge/reading/reader-pool.js';
import { Sources } from '../knowledge/sources/sources.js';
import { SHARED } from '../knowledge/store/records.js';
import { TenantKeys } from '../management/admin/keys.js';
import { SavedReplies } from '../management/inbox/saved-replies.js';
import { Insights } from '../management/insights/insights.js';
import { Stops } from '../management/notices/stops.js';
import { Staff } from '../management/staff/staff.js';
import { StoredTests } from '../management/tests/stored-tests.js';
import { Deliveries } from '../platform/deliveries/deliveries.js';
import { Audit } from '../platform/events/audit.js';
import { AgentTokens } from '../platform/identity/agent-tokens.js';
import { Mailer } from '../platform/mail/mailer.js';
import type { Outbound } from '../platform/outbound/outbound.js';
import type { Draft } from '../tenants/draft.js';
import { Counters } from '../tenants/limits/counters.js';
import { DailyBudgets } from '../tenants/limits/daily-budgets.js';
import { MeteredModels } from '../tenants/limits/metered-models.js';
import { sourcesUnder } from '../tenants/rules/known-tools.js';
import { Tenants, type TenantsOptions } from '../tenants/tenants.js';
import { Webhooks } from '../tenants/webhooks/webhooks.js';
import { Connections } from '../tools/connections/connections.js';
import { Registry } from '../tools/contracts/registry/registry.js';
import type { Foundations } from './foundations.js';

export interface Stores {
  tenants: Tenants;
  keys: TenantKeys;
  staff: Staff;
  conversations: Conversations;
  audit: Audit;
  actions: Actions;
  counters: Counters;
  metered: MeteredModels;
  agentTokens: AgentTokens;
  deliveries: Deliveries;
  webhooks: Webhooks;
  mailer: Mailer;
  stops: Stops;
  registry: Registry;
  connections: Connections;
  knowledge: Knowledge;
  sources: Sources;
  /** For the files and pages that staff bring. */
  readers: ReaderPool;
  outboundOf(tenant: string): Promise<Outbound>;
  files: Files;
  lessons: Lessons;
  tests: StoredTests;
  savedReplies: SavedReplies;
  insights: Insights;
}

/** Every part that owns collections. */
export async function openStores(foundations: Foundations): Promise<Stores> {
  const { options, db, collections, keyring, log, life, events, models, transport, registered, isAlone } = foundations;
  const onInherited = async (id: string): Promise<void> =>
    registry.syncConfigured(id, (await tenants.settings(id)).config);
  const outboundUnder = ({ grants }: Draft): Outbound =>
    foundations.outbounds.allowing(grants?.hosts ?? foundations.allowHosts);
  const outboundOf = async (id: string): Promise<Outbound> => outboundUnder(await tenants.settings(id));
  const foresee: TenantsOptions['foresee'] = (id, draft, agent, entry) =>
    registry.foresee(id, agent, entry, outboundUnder(draft));
  const sourcesOf: TenantsOptions['sourcesOf'] = async (id, draft) =>
    sourcesUnder(draft, foundations.local.contractFor(draft.config), await registry.approved(id, draft.lineage));

  const tenants: Tenants = new Tenants({ collections, keyring, log, registered, sourcesOf, foresee, onInherited });
  const conversations = new Conversations({ collections, replicaSet: foundations.replicaSet, log, events });
  const keys = new TenantKeys(collections);
  const audit = new Audit(collections);
  const actions = new Actions(collections);
  const counters = new Counters(collections);
  const agentTokens = await AgentTokens.open({ db, keyring, issuer: () => transport.mounts.url ?? 'foyer' });
  const deliveries = new Deliveries(collections, log);
  const webhooks = new Webhooks({ collections, deliveries, keyring, outboundOf, isAlone, log });
  const mailer = new Mailer({ email: options.email, deliveries, keyring, log });
  life.atClose(() => counters.flush());
  life.atClose(() => deliveries.close());
  events.addSink((kept) => audit.keep(kept));
  events.addSink((kept) => actions.keep(kept));
  events.addSink((kept) => webhooks.keep(kept));

  const registry: Registry = new Registry({
    collections,
    keyring,
    outboundOf,
    agentTokens,
    log,
    lineageOf: async (id) => (await tenants.settings(id)).lineage,
    objections: (id, candidate) => tenants.rules.brokenBy(id, candidate),
    refreshSeconds: options.contractRefreshSeconds,
    events,
  });
  life.atClose(() => registry.close());
  const connections = new Connections({ collections, keyring, outboundOf, registry, agentTokens, log });

  const metered = new MeteredModels(models, new DailyBudgets(counters, events), log);
  const knowledge = await Knowledge.open({
    db,
    log,
    search: options.search,
    parentsOf: async (id) => (await tenants.recent(id)).lineage.templates,
    embedder: async (id) => {
      if (id === SHARED) return models.localFor();
      const { defaults, providers, limits } = (await tenants.recent(id)).config;
      const model = defaults.rag.embedding_model;
      const payer = { tenant: id, limits, providers };
      if (!model.includes('/')) return models.localFor({ defaults });
      const stallMs = models.stallMs(model, providers);
      return { model, stallMs, embed: (texts, signal) => metered.embed(model, texts, payer, signal) };
    },
  });
  life.atClose(() => knowledge.close());
  // Not awaited: it may take hours, and closing must not wait for it.
  life.every(60_000, 'Embedding stored documents', async () => void knowledge.embedStored());
  const sources = await Sources.open({ db, log, outboundOf, knowledgeOf: (id) => knowledge.forTenant(id) });
  life.atClose(() => sources.close());
  const readers = new ReaderPool(READER_LIMITS);
  life.atClose(() => readers.close());
  const files = new Files({ collections, keyring, knowledge, log });
  life.atClose(() => files.close());
  const lessons = await Lessons.open({ db, log, conversationExists: (id) => conversations.exists(id) });
  life.atClose(() => lessons.close());
  const localModelFor = models.localFor.bind(models);
  const insights = new Insights({ collections, conversations, tenants, localModelFor, log });

  return {
    tenants,
    keys,
    staff: new Staff(collections),
    conversations,
    audit,
    actions,
    counters,
    metered,
    agentTokens,
    deliveries,
    webhooks,
    mailer,
    stops: new Stops(collections),
    registry,
    connections,
    knowledge,
    sources,
    readers,
    outboundOf,
    files,
    lessons,
    tests: new StoredTests(db),
    savedReplies: new SavedReplies(collections),
    insights,
  };
}
