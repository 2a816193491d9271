import { randomBytes } from 'node:crypto';
import { type Db, MongoClient } from 'mongodb';
import { pino } from 'pino';
import { openDatabase } from '../../server/platform/database/database.js';

export const TEST_SECRET = 'a secret for tests, long enough to draw no warning';

/** A new, empty database on the run's mongod. Its time-outs are long, since a test machine may be very busy. */
export function testMongoUri(): string {
  const shared = process.env.FOYER_TEST_MONGO_URI;
  if (!shared) throw new Error('No test database is running. Run this through vitest, from the root of the project.');
  const uri = new URL(shared);
  uri.pathname = `/test_${randomBytes(8).toString('hex')}`;
  uri.searchParams.set('serverSelectionTimeoutMS', '60000');
  uri.searchParams.set('connectTimeoutMS', '60000');
  return uri.href;
}

/** Databases that their servers are done with. Emptying one costs a sixth of making its collections and indexes anew. */
export const spareDatabases: string[] = [];

export async function emptyDatabase(): Promise<string> {
  const uri = spareDatabases.pop();
  if (!uri) return testMongoUri();
  const client = new MongoClient(uri, { maxPoolSize: 2, writeConcern: { w: 'majority' } });
  const collections = await client.db().collections();
  await Promise.all(collections.map((collection) => collection.deleteMany({}))).finally(() => client.close());
  return uri;
}

/** A new database, opened as the product opens it. `close` drops it. */
export async function testDb(): Promise<{ db: Db; close(): Promise<void> }> {
  const log = pino({ level: 'silent' });
  const database = await openDatabase({ mongoUri: testMongoUri(), dataDir: '', secret: TEST_SECRET, log });
  return {
    db: database.db,
    close: async () => {
      await database.db.dropDatabase().finally(database.close);
    },
  };
}
