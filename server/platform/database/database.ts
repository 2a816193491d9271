import { type Db, MongoClient, type MongoClientOptions, MongoServerError } from 'mongodb';
import type { Logger } from 'pino';
import { FoyerError, messageOf } from '../../../shared/errors.js';
import { ensureFormat } from './format.js';
import { takeLease } from './lease.js';
import { announcePresence, refuseHalfRestored } from './presence.js';

const SHORTEST_GOOD_SECRET = 32;

/** With these an operation fails within seconds when MongoDB is down or frozen. The URI may set its own. */
const PATIENCE = { serverSelectionTimeoutMS: 5000, connectTimeoutMS: 5000, heartbeatFrequencyMS: 2000 };

export interface DatabaseOptions {
  /** Default: MONGODB_URI; without that, a mongod of our own under `dataDir`. */
  mongoUri?: string;
  dataDir: string;
  /** May be omitted only with the embedded database. */
  secret?: string;
  log: Logger;
  /** Told of slow work, such as installing MongoDB. Default: the log. */
  onProgress?(line: string): void;
  /** For a command that serves no customers: work beside a running Foyer, where a second server would be refused. */
  guest?: boolean;
  /** For a backup or a restore: neither check nor migrate the format, and have a standalone mongod to itself. */
  asItIs?: boolean;
}

export interface Database {
  db: Db;
  secret: string;
  /** The secret is the one that the embedded database keeps in its folder. */
  secretIsGenerated: boolean;
  /** Change streams work, so several processes can share it. */
  replicaSet: boolean;
  embedded: boolean;
  close(): Promise<void>;
}

export async function openDatabase(options: DatabaseOptions): Promise<Database> {
  const { log } = options;
  const undo: (() => Promise<void>)[] = [];
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => {
    closing ??= undo.reduceRight((earlier, step) => earlier.finally(step), Promise.resolve());
    return closing;
  };

  try {
    const mongoUri = options.mongoUri || process.env.MONGODB_URI;
    const server = mongoUri
      ? { uri: mongoUri, secret: undefined, stop: async () => undefined }
      : await (await import('./embedded.js')).startEmbedded(options);
    undo.push(server.stop);
    const secret = checkedSecret(options.secret || process.env.FOYER_SECRET || server.secret, log);

    const client = createClient(server.uri);
    undo.push(() => client.close());
    const db = client.db(/^[^/]*\/\/[^/]*\/[^?]/.test(server.uri) ? undefined : 'foyer');
    const replicaSet = await isReplicaSet(client, db);
    if (!replicaSet && (options.asItIs || !options.guest))
      undo.push((await takeLease(db, 'sole-process', refuseSecondProcess)).release);
    else if (!options.asItIs) undo.push((await announcePresence(db)).release);
    if (!options.asItIs) await refuseHalfRestored(db).then(() => ensureFormat(db, log));
    return { db, secret, secretIsGenerated: secret === server.secret, replicaSet, embedded: !mongoUri, close };
  } catch (error) {
    await close();
    if (!(error instanceof MongoServerError)) throw error;
    throw new FoyerError(
      'database_unavailable',
      `MongoDB refused Foyer: ${error.message}. "mongoUri" (MONGODB_URI) needs a user with the readWrite role on its database.`,
      { cause: error },
    );
  }
}

function checkedSecret(secret: string | undefined, log: Logger): string {
  if (!secret) {
    throw new FoyerError(
      'invalid_config',
      `With "mongoUri" (MONGODB_URI), "secret" (FOYER_SECRET) is required: it signs tokens and encrypts credentials. Make one, and keep it: node -p "crypto.randomBytes(32).toString('hex')"`,
    );
  }
  if (secret.length < SHORTEST_GOOD_SECRET) {
    log.warn(`"secret" is short enough to be guessed. Use ${SHORTEST_GOOD_SECRET} random characters or more.`);
  }
  return secret;
}

function createClient(uri: string): MongoClient {
  const patience = Object.entries(PATIENCE).filter(([name]) => !new RegExp(`[?&]${name}=`, 'i').test(uri));
  const settings: MongoClientOptions = {
    ...Object.fromEntries(patience),
    readConcern: { level: 'majority' },
    writeConcern: { w: 'majority' },
    readPreference: 'primary',
    ignoreUndefined: true,
  };
  try {
    return new MongoClient(uri, settings);
  } catch (error) {
    // The driver's message may quote the URI, and with it the password.
    const reason = messageOf(error).replaceAll(uri, '…');
    throw new FoyerError(
      'invalid_config',
      `"mongoUri" (MONGODB_URI) is not a MongoDB connection string: ${reason}. It looks like mongodb://user:password@host:27017/foyer.`,
    );
  }
}

async function isReplicaSet(client: MongoClient, db: Db): Promise<boolean> {
  try {
    await client.connect();
    const hello = await db.command({ hello: 1 });
    return Boolean(hello.setName) || hello.msg === 'isdbgrid';
  } catch (error) {
    const where = client.options.srvHost ?? client.options.hosts.join(', ');
    throw new FoyerError(
      'database_unavailable',
      `Foyer cannot use MongoDB at ${where}: ${messageOf(error).replace(/\.$/, '')}. Check that it runs, and the address, user and password in "mongoUri" (MONGODB_URI).`,
      { cause: error },
    );
  }
}

function refuseSecondProcess(holder: string): never {
  throw new FoyerError(
    'conflict',
    `Another Foyer (${holder}) is using this database, and a standalone mongod serves only one: it has no change streams, so processes could not pass messages to each other. Stop the other one, or run MongoDB as a replica set (one node is enough).`,
  );
}
