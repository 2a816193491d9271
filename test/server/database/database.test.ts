import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openDatabase } from '../../../server/platform/database/database.js';
import { findMongod } from '../../../server/platform/database/find-mongod.js';
import { ensureFormat, MIGRATIONS } from '../../../server/platform/database/format.js';
import { TEST_SECRET, testMongoUri } from '../../support/database.js';

const log = pino({ level: 'silent' });

async function open(mongoUri, options = {}) {
  const database = await openDatabase({ mongoUri, dataDir: '', secret: TEST_SECRET, log, ...options });
  onTestFinished(database.close);
  return database;
}

async function unusedPort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

test('MONGODB_URI is used, with majority reads and writes', async () => {
  const uri = testMongoUri();
  vi.stubEnv('MONGODB_URI', uri);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { db, embedded } = await open(undefined);
  expect([embedded, `/${db.databaseName}`]).toEqual([false, new URL(uri).pathname]);
  expect([db.writeConcern.w, db.readConcern.level]).toEqual(['majority', 'majority']);
});

test('a missing secret, a bad URI, a wrong password and a server that is down each say what to do', async () => {
  await expect(open(testMongoUri(), { secret: undefined })).rejects.toThrow('"secret" (FOYER_SECRET) is required');
  const wrongPassword = Object.assign(new URL(testMongoUri()), { password: 'hunter2' }).href;
  const down = `mongodb://u:hunter2@127.0.0.1:${await unusedPort()}/?serverSelectionTimeoutMS=100`;
  for (const [uri, code, words] of [
    ['postgres://u:hunter2@127.0.0.1/db', 'invalid_config', 'is not a MongoDB connection string'],
    [wrongPassword, 'database_unavailable', 'Authentication failed'],
    [down, 'database_unavailable', 'ECONNREFUSED'],
  ]) {
    const error = await open(uri).catch((failure) => failure);
    expect(error).toMatchObject({ code, message: expect.stringContaining(words) });
    expect(error.message).not.toContain('hunter2');
  }
});

test('migrations run once and in order among several processes, and then the older release refuses the data', async () => {
  const uri = testMongoUri();
  const processes = await Promise.all([open(uri), open(uri), open(uri)]);
  const ran = [];
  const migration = (description) => ({
    description,
    run: async (db) => {
      ran.push(description);
      await db.collection('notes').insertOne({ description });
    },
  });
  const newer = [...MIGRATIONS, migration('first'), migration('second')];
  await Promise.all(processes.map(({ db }) => ensureFormat(db, log, newer)));
  expect(ran).toEqual(['first', 'second']);
  await expect(open(uri)).rejects.toThrow(`is in format ${newer.length + 1}, and this release of Foyer reads up to`);
});

test('a failed migration is where the next start goes on', async () => {
  const { db } = await open(testMongoUri());
  const done = vi.fn(async () => undefined);
  const flaky = vi.fn().mockRejectedValueOnce(new Error('disk full'));
  const newer = [...MIGRATIONS, { description: 'a', run: done }, { description: 'b', run: flaky }];
  await expect(ensureFormat(db, log, newer)).rejects.toThrow('disk full');
  await ensureFormat(db, log, newer);
  expect([done.mock.calls.length, flaky.mock.calls.length]).toEqual([1, 2]);
});

test('a standalone mongod serves one process at a time, and a dead one does not block the next', async () => {
  const [folder, port] = [await mkdtemp(join(tmpdir(), 'foyer standalone ')), await unusedPort()];
  const binary = await findMongod({ env: process.env, onProgress: console.log });
  const settings = ['--dbpath', folder, '--bind_ip', '127.0.0.1', '--port', `${port}`];
  const mongod = spawn(binary, [...settings, '--wiredTigerCacheSizeGB', '0.25'], { stdio: 'ignore' });
  onTestFinished(async () => {
    mongod.kill();
    await once(mongod, 'exit');
    await rm(folder, { recursive: true, force: true });
  });
  const uri = `mongodb://127.0.0.1:${port}/?serverSelectionTimeoutMS=60000`;

  const first = await open(uri);
  expect([first.replicaSet, first.db.databaseName]).toEqual([false, 'foyer']);
  await expect(open(uri)).rejects.toThrow(/Another Foyer \(process \d+ .*standalone mongod serves only one/);
  const guest = await open(uri, { guest: true });
  await first.close();

  const left = { _id: 'sole-process', owner: 'dead', process: 'dead', until: new Date(Date.now() + 700) };
  await guest.db.collection('database_leases').insertOne(left);
  expect((await open(uri)).replicaSet).toBe(false);
});
