import { destination, type Logger, pino } from 'pino';
import { FoyerError } from '../../shared/errors.js';
import { holdStranded } from '../assistant/turns/stranded-handoffs.js';
import { lastChanges } from '../conversations/reading.js';
import { applyRetention } from '../management/retention.js';
import type { SdkServices } from '../management/services.js';
import { Attempts } from '../management/staff/attempts.js';
import { managementApi } from '../management/tenant-api.js';
import { TenantData } from '../management/tenant-data.js';
import { Identity } from '../platform/identity/identity.js';
import type { FiledConfigs } from '../tenants/filed-configs.js';
import { healthRoutes } from '../transport/health-routes.js';
import { assembleAssistant } from './assistant.js';
import { dataStores } from './data-stores.js';
import { layFoundations } from './foundations.js';
import type { Foyer } from './foyer.js';
import { Lifetime } from './lifetime.js';
import { openLiveInbox } from './live-inbox.js';
import { assembleNotices } from './notices.js';
import { checkOptions, type FoyerOptions } from './options.js';
import { serveCustomers } from './serve-customers.js';
import { consoleLink, consoleUrlOf, serveStaff } from './serve-staff.js';
import { openStores } from './stores.js';
import { assembleTrials } from './trials.js';

interface Opened {
  foyer: Foyer;
  /** Only `foyer serve` needs this. */
  filed: FiledConfigs;
}

/** Opens the database and starts everything but a port. See `listen` and `attach`. */
export async function createFoyer(options: FoyerOptions = {}): Promise<Foyer> {
  return (await openFoyer(options)).foyer;
}

export async function openFoyer(options: FoyerOptions): Promise<Opened> {
  checkOptions(options);
  const log = options.logger ?? pino({ level: options.logLevel ?? 'info' }, destination(2));
  const life = new Lifetime(log);
  try {
    return await start(options, log, life);
  } catch (error) {
    await life.close();
    throw error;
  }
}

/** The one place where the parts meet. Each is handed only what it uses. */
async function start(options: FoyerOptions, log: Logger, life: Lifetime): Promise<Opened> {
  const foundations = await layFoundations(options, log, life);
  const { db, keyring, events, local, code, guardrails, transport, addresses, allowHosts, registered, mainModel } =
    foundations;
  const { collections } = foundations;
  const { router, mounts, viewers } = transport;
  const stores = await openStores(foundations);
  const {
    tenants,
    keys,
    conversations,
    audit,
    counters,
    agentTokens,
    webhooks,
    registry,
    connections,
    knowledge,
    sources,
    files,
  } = stores;
  const { supervisor, turns, inbox, limits, metrics } = assembleAssistant(foundations, stores);
  const trials = assembleTrials(foundations, stores);
  const notices = assembleNotices(foundations, stores);

  const identity: Identity = new Identity({
    db,
    keyring,
    secretsOf: (tenant) => tenants.identity.accepted(tenant),
    move: async (tenant, visitorId, user) => {
      viewers.announce({ type: 'dismissed', tenant, userId: visitorId });
      await inbox.move(tenant, visitorId, user);
      await data.moveUser(tenant, visitorId, user.id);
    },
  });
  const data = new TenantData({
    conversations,
    turns,
    stores: dataStores({ ...stores, identity, notices, trials }),
    announce: (notice) => viewers.announce(notice),
  });

  const deleteConversation = (tenant: string, id: string): Promise<void> => data.eraseConversation(tenant, id);
  serveCustomers(transport, {
    admission: { tenants, identity, limits, addresses, mainModel },
    chat: { tenants, conversations, inbox, registry, connections, files, guardrails, limits, deleteConversation },
    passes: { keyring, identity },
    agentTokens,
    log,
  });

  const sdk: SdkServices = {
    tenants,
    keys,
    identity,
    conversations,
    turns,
    files,
    registry,
    knowledge,
    sources,
    audit,
    webhooks,
    actions: stores.actions,
    connections,
    mailer: stores.mailer,
    stops: stores.stops,
    insights: stores.insights,
    data,
    trials,
    tests: stores.tests,
    savedReplies: stores.savedReplies,
    announce: (notice) => viewers.announce(notice),
    readers: stores.readers,
    outboundOf: stores.outboundOf,
    metered: stores.metered,
    allowHosts,
    registered,
    mainModel,
    url: () => mounts.url,
    staff: stores.staff,
    attempts: new Attempts(counters),
    consoleUrl: () => consoleUrlOf(foundations),
  };
  const { adminKey } = options;
  const sessions = serveStaff(foundations, sdk, limits);
  await collections.createIndexes();
  const inboxFeed = openLiveInbox(foundations, conversations, sessions);
  const checkReady = async (): Promise<void> => {
    if (turns.draining) throw new FoyerError('closed', 'This process is draining.');
    await db.command({ ping: 1 });
  };
  healthRoutes(router, { checkReady, metrics, adminKey });

  const reconcile = (busyOnly: boolean) => () => viewers.reconcile((ids) => lastChanges(conversations, ids), busyOnly);
  life.every(1000, 'Sharing counters', () => counters.flush({ isAlone: !transport.relay.isShared }));
  life.every(1000, 'Sending webhooks', () => webhooks.poll());
  life.every(1000, 'Sending mail', () => stores.mailer.poll());
  life.every(2000, 'Syncing sources', () => sources.poll());
  life.atClose(() => transport.close());
  life.every(3000, 'Checking running conversations for missed changes', reconcile(true));
  life.every(30_000, 'Checking open conversations for missed changes', reconcile(false));
  life.every(30_000, "Passing templates' changes down", () => tenants.catchUp());
  life.every(10 * 60_000, 'Applying retention', () => applyRetention(tenants, data, log));
  life.every(5 * 60_000, 'Working out outcomes and gaps', () => stores.insights.sweep());
  life.atClose(() => stores.insights.close());
  life.every(10 * 60_000, 'Ending old trials', () => trials.endExpired());
  life.atClose(() => turns.drain((options.drainSeconds ?? 10) * 1000));
  await holdStranded(conversations, tenants).catch((err) => log.error({ err }, 'Some hand-offs could not be resumed'));
  await turns.start(foundations.isAlone);

  // Otherwise the first customer's message would start the download.
  const loadModelEarly = async (): Promise<void> => {
    for (const { config } of await tenants.list({ limit: 10 }).catch(() => [])) foundations.models.localFor(config);
  };

  const foyer: Foyer = {
    ...managementApi(sdk),
    on: (type, listener) => events.on(type, listener),
    watchInbox: (listener) => inboxFeed.watch('all', listener),
    consoleLink: () => consoleLink(foundations, sessions),
    reseal: () => data.reseal(),
    register: ({ tools = [], ...rest }) => {
      local.register(tools);
      code.register(rest);
      guardrails.register(rest.guardrails);
      supervisor.forgetTeams();
    },
    listen: ({ port = 3000, host } = {}) => {
      void loadModelEarly();
      return mounts.listen(port, host);
    },
    attach: (server, { path } = {}) => {
      void loadModelEarly();
      return mounts.attach(server, path);
    },
    close: () => life.close(),
  };
  return { foyer, filed: tenants.filed };
}
