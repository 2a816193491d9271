import { setTimeout as sleep } from 'node:timers/promises';
import { MongoClient, MongoServerError } from 'mongodb';
import type { DataDir } from './data-dir.js';
import { REPLICA_SET } from './mongod-process.js';

const USER = 'foyer';
const NOT_YET_INITIALIZED = 94;
const POLL_MS = 50;

export function embeddedUri(port: number, key: string): string {
  return `mongodb://${USER}:${key}@127.0.0.1:${port}/foyer?authSource=admin&directConnection=true`;
}

/** Sets up and stops the mongod of one folder. It signs in with the key file, which works before any user exists. */
export class MongodAdmin {
  readonly #client: MongoClient;
  readonly #port: number;
  readonly #key: string;

  private constructor(client: MongoClient, port: number, key: string) {
    this.#client = client;
    this.#port = port;
    this.#key = key;
  }

  /** Undefined unless what listens on `port` knows our key and serves this very folder, not a copy of it. */
  static async reach(dir: DataDir, port: number, key: string): Promise<MongodAdmin | undefined> {
    const client = new MongoClient(`mongodb://127.0.0.1:${port}`, {
      auth: { username: '__system', password: key },
      authSource: 'local',
      directConnection: true,
      serverSelectionTimeoutMS: 2000,
      connectTimeoutMS: 5000,
    });
    try {
      const { parsed } = await client.db('admin').command({ getCmdLineOpts: 1 });
      if (parsed.storage.dbPath === dir.file('db')) return new MongodAdmin(client, port, key);
    } catch {
      // Not up yet, or not ours.
    }
    await client.close();
    return undefined;
  }

  /** Makes it the primary of a one-node replica set on its present port, with Foyer's user. Safe to repeat. */
  async prepare(signal: AbortSignal): Promise<void> {
    const admin = this.#client.db('admin');
    await this.#joinReplicaSet();
    while (!(await admin.command({ hello: 1 })).isWritablePrimary) await sleep(POLL_MS, undefined, { signal });
    const { users } = await admin.command({ usersInfo: USER });
    await admin.command({
      [users.length > 0 ? 'updateUser' : 'createUser']: USER,
      pwd: this.#key,
      roles: ['root'],
      mechanisms: ['SCRAM-SHA-256'],
    });
  }

  async shutDown(): Promise<void> {
    // mongod closes the connection in place of an answer.
    await this.#client
      .db('admin')
      .command({ shutdown: 1, force: true, timeoutSecs: 0 })
      .catch(() => undefined);
    await this.close();
  }

  close(): Promise<void> {
    return this.#client.close();
  }

  async #joinReplicaSet(): Promise<void> {
    const admin = this.#client.db('admin');
    const host = `127.0.0.1:${this.#port}`;
    const members = [{ _id: 0, host }];
    const stored = await this.#client.db('local').collection('system.replset').findOne();
    if (!stored) await admin.command({ replSetInitiate: { _id: REPLICA_SET, members } });
    else if (stored.members[0].host !== host) {
      // The data remembers its old port, and until told otherwise mongod does not recognise itself.
      await admin.command({ replSetReconfig: { ...stored, members }, force: true });
    }
  }
}

/** mongod accepts connections a moment before it can act on its replica set. */
export function isStillStarting(error: unknown): boolean {
  return (
    error instanceof MongoServerError &&
    (error.code === NOT_YET_INITIALIZED || /ConfigurationInProgress|NotWritablePrimary/.test(error.codeName ?? ''))
  );
}
