import { destination, pino } from 'pino';
import { FoyerError } from '../../shared/errors.js';
import { screenUploads } from '../assistant/guardrails/screen-uploads.js';
import { lastChanges } from '../conversations/reading.js';
import { Sessions } from '../management/admin/sessions.js';
import { eraseConversation } from '../management/erasure.js';
import { applyRetention } from '../management/retention.js';
import { operatorApi } from '../management/tenant-api.js';
import { forEvery } from '../platform/database/every.js';
import type { FiledConfigs } from '../tenants/filed-configs.js';
import { adminRoutes } from '../transport/admin-routes.js';
import { admit } from '../transport/admission.js';
import { appearanceRoutes } from '../transport/appearance-routes.js';
import { connectRoutes } from '../transport/connect-routes.js';
import { consoleRoutes } from '../transport/console-routes.js';
import { fileRoutes } from '../transport/file-routes.js';
import { createHandlers } from '../transport/handlers.js';
import { healthRoutes } from '../transport/health-routes.js';
import { serveSockets } from '../transport/sockets.js';
import { widgetRoutes } from '../transport/widget-routes.js';
import { type Assistant, assembleAssistant } from './assistant.js';
import { type Foundations, layFoundations } from './foundations.js';
import type { Foyer } from './foyer.js';
import { Lifetime } from './lifetime.js';
import { checkOptions, type FoyerOptions } from './options.js';
import { openStores, type Stores } from './stores.js';

type Parts = Foundations & Stores & Assistant & { url(): string | undefined };

/** Opens the database and starts everything but a port. See `listen` and `attach`. */
export async function createFoyer(options: FoyerOptions = {}): Promise<Foyer> {
  return (await openFoyer(options)).foyer;
}

/** Also gives what only `foyer serve` needs. */
export async function openFoyer(options: FoyerOptions): Promise<{ foyer: Foyer; filed: FiledConfigs }> {
  checkOptions(options);
  const log = options.logger ?? pino({ level: options.logLevel ?? 'info' }, destination(2));
  const life = new Lifetime(log);
  try {
    const foundations = await layFoundations(options, log, life);
    const stores = await openStores(foundations);
    const assistant = assembleAssistant(foundations, stores);
    const parts = { ...foundations, ...stores, ...assistant, url: () => foundations.transport.mounts.url };
    serveCustomers(parts);
    const sessions = await serveOperators(parts);
    await startWork(parts);
    return { foyer: sdkOf(parts, sessions), filed: stores.tenants.filed };
  } catch (error) {
    await life.close();
    throw error;
  }
}

function serveCustomers(parts: Parts): void {
  const { log, limits, viewers, inbox, files, connections, agentTokens } = parts;
  const { router, io, mounts } = parts.transport;
  const admission = {
    ...parts,
    isOwnOrigin: (origin: string) => mounts.isOwnOrigin(origin),
  };
  const handlers = createHandlers({
    ...parts,
    deleteConversation: (tenant, conversationId) => eraseConversation(parts, tenant, conversationId),
    baseUrlOf: ({ request }) => mounts.baseUrlOf(request),
  });
  serveSockets(io, {
    admit: (socket) => admit(admission, socket),
    handlers,
    limits,
    leave: (socket) => viewers.leave(socket),
    log,
  });
  widgetRoutes(router);
  appearanceRoutes(router, admission);
  fileRoutes(router, { files, screen: screenUploads(parts) });
  connectRoutes(router, {
    connections,
    agentTokens,
    finished: async ({ caller, failure, conversationId, cardId }) => {
      if (failure) viewers.announce({ type: 'connect:failed', failure: { conversationId, cardId, reason: failure } });
      else await inbox.answer(caller, { conversationId, cardId }, { accept: true }, true);
    },
  });
}

/** With no admin key there are only the health checks. */
async function serveOperators(parts: Parts): Promise<Sessions | undefined> {
  const { db, turns, metrics, keys, limits, addresses } = parts;
  const { router, mounts } = parts.transport;
  const { adminKey } = parts.options;
  const checkReady = async (): Promise<void> => {
    if (turns.draining) throw new FoyerError('closed', 'This process is draining.');
    await db.command({ ping: 1 });
  };
  const sessions = adminKey ? await Sessions.open({ db, adminKey, keys, limits }) : undefined;
  if (sessions) {
    adminRoutes(router, {
      sessions,
      addresses,
      sdkFor: ({ scope }) => operatorApi(parts, { byTenant: scope === 'tenant' }),
      baseUrlOf: (request) => mounts.baseUrlOf(request),
    });
    consoleRoutes(router);
  }
  healthRoutes(router, { checkReady, metrics, adminKey });
  return sessions;
}

async function startWork(parts: Parts): Promise<void> {
  const { options, life, transport, viewers, conversations, counters, webhooks, tenants, turns } = parts;
  const reconcile = (busyOnly: boolean) => () => viewers.reconcile((ids) => lastChanges(conversations, ids), busyOnly);
  life.every(1000, 'Sharing counters', () => counters.flush());
  life.every(1000, 'Sending webhooks', () => webhooks.poll());
  life.atClose(() => transport.close());
  life.every(3000, 'Checking running conversations for missed changes', reconcile(true));
  life.every(30_000, 'Checking open conversations for missed changes', reconcile(false));
  life.every(30_000, "Passing templates' changes down", () => tenants.catchUp());
  life.every(10 * 60_000, 'Applying retention', () => applyRetention(parts, tenants));
  life.atClose(() => turns.drain((options.drainSeconds ?? 10) * 1000));
  await turns.start(parts.isAlone);
}

function sdkOf(parts: Parts, sessions: Sessions | undefined): Foyer {
  const { life, events, local, code, guardrails, supervisor } = parts;
  const { mounts } = parts.transport;
  return {
    ...operatorApi(parts),
    on: (type, listener) => events.on(type, listener),
    consoleLink: async () => {
      if (!sessions) throw new FoyerError('invalid_config', 'The console is off. Give createFoyer an "adminKey".');
      if (!mounts.url)
        throw new FoyerError('invalid_config', 'Foyer has no address yet. Listen first, or set "publicUrl".');
      return `${mounts.url}/console/#link=${await sessions.link()}`;
    },
    reseal: async () => {
      const { tenants, agentTokens, registry, connections, webhooks } = parts;
      const holders = Object.entries({ tenants, agentTokens, registry, connections, webhooks });
      await forEvery(
        holders,
        ([name]) => name,
        ([, holder]) => holder.reseal(),
      );
    },
    register: ({ tools = [], ...rest }) => {
      local.register(tools);
      code.register(rest);
      guardrails.register(rest.guardrails);
      supervisor.forgetTeams();
    },
    listen: ({ port = 3000, host } = {}) => mounts.listen(port, host),
    attach: (server, { path } = {}) => mounts.attach(server, path),
    close: () => life.close(),
  };
}
