import type { Db } from 'mongodb';
import type { Logger } from 'pino';
import type { TenantConfig } from '../../shared/config/config.js';
import { Code } from '../assistant/agents/code.js';
import { Guardrails } from '../assistant/guardrails/guardrails.js';
import { LocalModel } from '../models/local/local-model.js';
import { Models } from '../models/models.js';
import { Collections } from '../platform/database/collections.js';
import { type DatabaseOptions, openDatabase } from '../platform/database/database.js';
import { Events } from '../platform/events/events.js';
import { Keyring } from '../platform/identity/keyring.js';
import { Outbounds } from '../platform/outbound/outbounds.js';
import type { Registered } from '../tenants/check/references.js';
import { LocalTools } from '../tools/local/local-tools.js';
import { ClientAddresses } from '../transport/client-address.js';
import { mongoAdapter } from '../transport/relay.js';
import { Transport } from '../transport/transport.js';
import type { Lifetime } from './lifetime.js';
import type { FoyerOptions } from './options.js';

export interface Foundations {
  options: FoyerOptions;
  log: Logger;
  life: Lifetime;
  events: Events;
  local: LocalTools;
  code: Code;
  guardrails: Guardrails;
  db: Db;
  collections: Collections;
  /** No other process can be using the database. */
  isAlone: boolean;
  replicaSet: boolean;
  keyring: Keyring;
  transport: Transport;
  addresses: ClientAddresses;
  models: Models;
  outbounds: Outbounds;
  allowHosts: string[];
  registered(): Registered;
  mainModel(config: TenantConfig): string;
}

/** What belongs to the process and to no tenant: its code, its database, its sockets and its ways out. */
export async function layFoundations(
  options: FoyerOptions & Pick<DatabaseOptions, 'guest'>,
  log: Logger,
  life: Lifetime,
): Promise<Foundations> {
  const { mongoUri, dataDir = '.foyer', secret, onProgress, publicUrl, allowHosts = [] } = options;
  const local = new LocalTools();
  const code = new Code();
  const events = new Events(log);
  const guardrails = new Guardrails(events, log);
  local.register(options.tools ?? []);
  guardrails.register(options.guardrails);
  code.register(options);
  const outbounds = new Outbounds();
  life.atClose(() => outbounds.close());
  // A malformed entry fails the start, and not the first call.
  outbounds.allowing(allowHosts);

  const localModel = localModelOf({ ...options, dataDir }, log);
  life.atClose(async () => localModel?.close());

  const database = await openDatabase({ mongoUri, dataDir, secret, onProgress, log, guest: options.guest });
  life.atClose(database.close);
  const { db } = database;
  const isAlone = database.embedded || !database.replicaSet;
  const adapter = options.adapter ?? (isAlone ? undefined : await mongoAdapter(db));
  const transport = new Transport({ publicUrl, adapter, log });
  life.atClose(() => transport.io.close());
  const models = new Models({ providers: options.providers, env: process.env, log, local: localModel, allowHosts });
  life.atClose(() => models.close());

  return {
    options,
    log,
    life,
    events,
    local,
    code,
    guardrails,
    db,
    collections: new Collections(db),
    isAlone,
    replicaSet: database.replicaSet,
    transport,
    addresses: new ClientAddresses(options.trustProxy, log),
    models,
    outbounds,
    allowHosts,
    keyring: new Keyring(database.secret, options.previousSecrets),
    mainModel: ({ defaults, providers }) => defaults.llm.model ?? models.defaultModel(providers),
    registered: () => ({
      tools: local.names,
      agents: [...code.agents.keys()],
      strategies: [...code.strategies.keys()],
      providers: models.providerNames(),
      guardrails: guardrails.names,
    }),
  };
}

function localModelOf(
  { localModel, dataDir, onProgress }: FoyerOptions & { dataDir: string },
  log: Logger,
): LocalModel | undefined {
  const model = localModel ?? (process.env.FOYER_LOCAL_MODEL || undefined);
  return model === 'none'
    ? undefined
    : new LocalModel({ model, dataDir, endpoint: process.env.HF_ENDPOINT, log, onProgress });
}
