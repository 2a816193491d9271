import { AsyncLocalStorage } from 'node:async_hooks';
import { destination, type Logger, pino } from 'pino';
import { FoyerError } from '../shared/errors.js';
import { Code } from './agents/code.js';
import { Connections } from './connections/connections.js';
import { LocalTools } from './contracts/local/local-tools.js';
import { createOutbound } from './contracts/outbound/outbound.js';
import { Registry } from './contracts/registry/registry.js';
import { Conversations } from './conversations/conversations.js';
import { lastChanges } from './conversations/reading.js';
import { Summaries } from './conversations/summaries.js';
import { openDatabase } from './database/database.js';
import { Audit } from './events/audit.js';
import { Events } from './events/events.js';
import { Files } from './files/files.js';
import { AccessStages } from './gateway/access-stages.js';
import { Guardrails } from './guardrails/guardrails.js';
import { AgentTokens } from './identity/agent-tokens.js';
import { Identity } from './identity/identity.js';
import { Keyring } from './identity/keyring.js';
import { Knowledge } from './knowledge/knowledge.js';
import { Counters } from './limits/counters.js';
import { MeteredModels } from './limits/metered-models.js';
import { RateLimits } from './limits/rate-limits.js';
import { Models } from './models/models.js';
import { Metrics } from './operations/metrics.js';
import { applyRetention, eraseConversation } from './sdk/erasure.js';
import type { Foyer } from './sdk/foyer.js';
import { checkOptions, type FoyerOptions } from './sdk/options.js';
import { tenantApi, tenantsApi } from './sdk/tenant-api.js';
import { Supervisor } from './supervisor/supervisor.js';
import type { TenantConfig } from './tenants/config.js';
import { Tenants } from './tenants/tenants.js';
import { admit } from './transport/admission.js';
import { appearanceRoutes } from './transport/appearance-routes.js';
import { connectRoutes } from './transport/connect-routes.js';
import { fileRoutes } from './transport/file-routes.js';
import { createHandlers } from './transport/handlers.js';
import { healthRoutes } from './transport/health-routes.js';
import { mongoAdapter } from './transport/relay.js';
import { serveSockets } from './transport/sockets.js';
import { Transport } from './transport/transport.js';
import { widgetRoutes } from './transport/widget-routes.js';
import { handOffTool } from './turns/hand-off-tool.js';
import { Inbox } from './turns/inbox.js';
import { repeat } from './turns/repeat.js';
import { TurnSource } from './turns/turn-source.js';
import { Turns } from './turns/turns.js';

type Stop = () => Promise<unknown> | unknown;

/** Opens the database and starts everything but a port. See `listen` and `attach`. */
export async function createFoyer(options: FoyerOptions = {}): Promise<Foyer> {
  checkOptions(options);
  const log = options.logger ?? pino({ level: options.logLevel ?? 'info' }, destination(2));
  const stops: Stop[] = [];
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => {
    closing ??= stopAll(stops, log);
    return closing;
  };
  try {
    return { ...(await wire(options, log, (stop) => stops.push(stop))), close };
  } catch (error) {
    await close();
    throw error;
  }
}

async function stopAll(stops: Stop[], log: Logger): Promise<void> {
  for (const stop of stops.toReversed()) {
    try {
      await stop();
    } catch (error) {
      log.warn({ err: error }, 'A part did not stop cleanly');
    }
  }
}

/** The one place where the parts meet. They stop in the reverse of the order in which they are handed to `atClose`. */
async function wire(options: FoyerOptions, log: Logger, atClose: (stop: Stop) => void): Promise<Omit<Foyer, 'close'>> {
  const local = new LocalTools();
  const code = new Code();
  const events = new Events(log);
  const guardrails = new Guardrails(events, log);
  local.register(options.tools ?? []);
  guardrails.register(options.guardrails);
  code.register(options);

  const { mongoUri, dataDir = '.foyer', secret, onProgress, publicUrl } = options;
  const database = await openDatabase({ mongoUri, dataDir, secret, onProgress, log });
  atClose(database.close);
  const { db } = database;
  const keyring = new Keyring(database.secret, options.previousSecrets);
  const isAlone = database.embedded || !database.replicaSet;
  const adapter = options.adapter ?? (isAlone ? undefined : await mongoAdapter(db));
  const transport = new Transport({ publicUrl, adapter, log });
  const { router, io, mounts, viewers } = transport;
  atClose(() => io.close());

  const models = new Models({ providers: options.providers, env: process.env, log });
  atClose(() => models.close());
  const mainModel = ({ defaults, providers }: TenantConfig): string =>
    defaults.llm.model ?? models.defaultModel(providers);
  const outbound = createOutbound({ allowHosts: options.allowHosts ?? [] });
  atClose(() => outbound.close());

  const registered = () => ({
    tools: local.names,
    agents: [...code.agents.keys()],
    strategies: [...code.strategies.keys()],
    providers: models.providerNames(),
    guardrails: guardrails.names,
  });
  const [tenants, conversations, audit, counters, agentTokens] = await Promise.all([
    Tenants.open({ db, keyring, log, registered }),
    Conversations.open({ db, log, events }),
    Audit.open({ db }),
    Counters.open({ db }),
    AgentTokens.open({ db, keyring, issuer: () => mounts.url ?? 'foyer' }),
  ]);
  events.addSink((kept) => audit.keep(kept));
  atClose(() => counters.flush());
  atClose(repeat('Sharing counters', 1000, log, () => counters.flush()));
  const limits = new RateLimits(counters);
  const metered = new MeteredModels(models, counters, events);
  const metrics = new Metrics(events, { sockets: () => io.of('/').sockets.size, turns: () => turns.running });
  const registry = await Registry.open({
    db,
    keyring,
    outbound,
    agentTokens,
    log,
    refreshSeconds: options.contractRefreshSeconds,
    onAudit: ({ tenant, id, at: _, ...decision }) =>
      events.raise(tenant, 'contract_reviewed', { ...decision, contractId: id }),
    onDrift: ({ tenant, id, ...drift }) => events.raise(tenant, 'contract_drift', { ...drift, contractId: id }),
  });
  atClose(() => registry.close());
  const connections = await Connections.open({ db, keyring, outbound, registry, agentTokens, log });
  const knowledge = await Knowledge.open({
    db,
    log,
    embedder: async (tenant) => {
      const { defaults, providers } = (await tenants.current(tenant)).config;
      const model = defaults.rag.embedding_model;
      return model ? { model, embed: (texts, signal) => models.embed(model, texts, { providers, signal }) } : undefined;
    },
  });
  atClose(() => knowledge.close());
  const files = await Files.open({ db, keyring, knowledge, log });
  atClose(() => files.close());

  const gateway = { local, registry, connections };
  const supervisor = new Supervisor({
    ...gateway,
    access: new AccessStages(gateway),
    models: metered,
    guardrails,
    files,
    knowledge,
    code,
    insideStep: new AsyncLocalStorage(),
    onGuess: (tenant, wasted) => metrics.guessed(tenant, wasted),
  });
  const summaries = new Summaries(conversations, metered, log);
  atClose(() => summaries.close());
  conversations.onCommit((commit) => viewers.committed(commit));
  const source = new TurnSource({ conversations, tenants, registry, supervisor, summaries });
  const turns: Turns = new Turns({
    countTurn: (tenant, change) => limits.countTurn(tenant, change),
    conversations,
    source,
    audience: viewers,
    leaseMs: (options.leaseSeconds ?? 10) * 1000,
    log,
  });
  const inbox = new Inbox({ turns, conversations, limits, summaries });
  local.register([
    handOffTool(async (caller, conversationId, summary) =>
      inbox.requestHandoff(caller, await tenants.current(caller.tenant), conversationId, { summary }),
    ),
  ]);
  viewers.serve(turns);

  const identity = new Identity({
    db,
    keyring,
    secretsOf: (tenant) => tenants.identitySecrets(tenant),
    move: async (tenant, visitorId, user) => {
      viewers.announce({ type: 'dismissed', tenant, userId: visitorId });
      await inbox.move(tenant, visitorId, user);
      await Promise.all(
        [connections, knowledge, files, audit].map((holder) => holder.moveUser(tenant, visitorId, user.id)),
      );
    },
  });
  const services = {
    tenants,
    identity,
    conversations,
    connections,
    registry,
    knowledge,
    files,
    audit,
    viewers,
    inbox,
    limits,
    guardrails,
    mainModel,
  };

  const admission = {
    ...services,
    trustProxy: options.trustProxy ?? 0,
    isOwnOrigin: (origin: string) => mounts.isOwnOrigin(origin),
  };
  const handlers = createHandlers({
    ...services,
    deleteConversation: (tenant, conversationId) => eraseConversation(services, tenant, conversationId),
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
  const checkReady = async (): Promise<void> => {
    if (turns.draining) throw new FoyerError('closed', 'This process is draining.');
    await db.command({ ping: 1 });
  };
  healthRoutes(router, { checkReady, metrics, adminKey: options.adminKey });
  appearanceRoutes(router, admission);
  fileRoutes(router, { files });
  connectRoutes(router, {
    connections,
    agentTokens,
    finished: async ({ caller, failure, conversationId, cardId }) => {
      if (failure) viewers.announce({ type: 'connect:failed', failure: { conversationId, cardId, reason: failure } });
      else await inbox.answer(caller, { conversationId, cardId }, { accept: true }, true);
    },
  });

  atClose(() => transport.close());
  const reconcile = (busyOnly: boolean) => () => viewers.reconcile((ids) => lastChanges(conversations, ids), busyOnly);
  atClose(repeat('Checking running conversations for missed changes', 3000, log, reconcile(true)));
  atClose(repeat('Checking open conversations for missed changes', 30_000, log, reconcile(false)));
  atClose(repeat('Applying retention', 10 * 60_000, log, () => applyRetention(services, tenants)));
  atClose(() => turns.drain((options.drainSeconds ?? 10) * 1000));
  await turns.start(isAlone);

  return {
    tenants: tenantsApi(services),
    tenant: (id) => tenantApi(services, id),
    knowledge: knowledge.shared,
    on: (type, listener) => events.on(type, listener),
    reseal: async () => {
      for (const holder of [tenants, agentTokens, registry, connections]) await holder.reseal();
    },
    register: ({ tools = [], ...rest }) => {
      local.register(tools);
      code.register(rest);
      guardrails.register(rest.guardrails);
      supervisor.forgetTeams();
    },
    listen: ({ port = 3000, host } = {}) => mounts.listen(port, host),
    attach: (server, { path } = {}) => mounts.attach(server, path),
  };
}
