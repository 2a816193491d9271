import { MongoClient } from 'mongodb';
import { spareDatabases } from '../../support/database.js';
import type { TestFoyer } from '../../support/foyer.js';

/** A server's database, for tests that look at what is stored. `close` ends the server too, and frees the database for the next. */
export function databaseOf(server: TestFoyer) {
  const { mongoUri } = server.options;
  const client = new MongoClient(mongoUri);
  return {
    db: client.db(),
    async close() {
      await Promise.all([server.close(), client.close()]);
      if (!spareDatabases.includes(mongoUri)) spareDatabases.push(mongoUri);
    },
  };
}
