import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cp, mkdir, mkdtemp, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MongoClient } from 'mongodb';
import { pino } from 'pino';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { DataDir } from '../../../server/platform/database/data-dir.js';
import { openDatabase } from '../../../server/platform/database/database.js';
import { isDatabaseUnavailable } from '../../../server/platform/database/errors.js';
import { findMongod } from '../../../server/platform/database/find-mongod.js';
import { MongodAdmin } from '../../../server/platform/database/mongod-admin.js';
import { spawnMongod } from '../../../server/platform/database/mongod-process.js';
import { LONG } from '../../support/long.js';
import { programArgs } from './program.js';

const posix = process.platform !== 'win32';
const PATIENT = { timeout: 100_000, interval: 100 };
vi.setConfig({ testTimeout: 180_000 });

let root;
let dataDir;
beforeAll(async () => {
  root = await mkdtemp(join(tmpdir(), 'foyer data '));
  dataDir = join(root, 'with spaces');
});
afterAll(() => rm(root, { recursive: true, force: true }));

async function open(options = {}) {
  const database = await openDatabase({ dataDir, log: pino({ level: 'silent' }), ...options });
  onTestFinished(database.close);
  return database;
}
const read = async (name) => (await readFile(join(dataDir, name), 'utf8')).trim();
const has = async ({ db }, text) => (await db.collection('notes').countDocuments({ text })) > 0;
const pidOf = async ({ db }) => Number((await db.admin().serverStatus()).pid);
function alive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

test('is a private, locked replica set that needs credentials and admits a guest', async () => {
  const database = await open();
  expect(database).toMatchObject({ embedded: true, replicaSet: true, secret: expect.stringMatching(/^\w{64}$/) });
  expect(await read('.gitignore')).toBe('*');
  if (posix) {
    expect((await stat(dataDir)).mode & 0o777).toBe(0o700);
    expect((await stat(join(dataDir, 'secret'))).mode & 0o777).toBe(0o600);
  }
  const { parsed } = await database.db.admin().command({ getCmdLineOpts: 1 });
  expect(parsed.net.bindIp).toBe('127.0.0.1');

  const stranger = new MongoClient(`mongodb://127.0.0.1:${await read('port')}/foyer?directConnection=true`);
  onTestFinished(() => stranger.close());
  await expect(stranger.db().collection('notes').findOne()).rejects.toThrow('requires authentication');

  await expect(open()).rejects.toThrow(`in use by another Foyer (process ${process.pid})`);
  const guest = await open({ guest: true });
  await guest.db.collection('notes').insertOne({ text: 'from a guest' });
  await guest.close();
  expect([guest.secret, await has(database, 'from a guest')]).toEqual([database.secret, true]);
});

test.runIf(LONG)(
  'keeps its data and secret when its old port is taken, and a copy of the folder is left alone',
  async () => {
    const first = await open();
    await first.db.collection('notes').insertOne({ text: 'before the move' });
    const pid = await pidOf(first);
    await first.close();
    expect(alive(pid)).toBe(false);

    const port = Number(await read('port'));
    const squatter = createServer((socket) => socket.destroy()).listen(port, '127.0.0.1');
    onTestFinished(() => void squatter.close());
    await once(squatter, 'listening');
    await cp(dataDir, join(root, 'copy'), { recursive: true });
    const second = await open();
    expect(Number(await read('port'))).not.toBe(port);
    expect([second.secret, await has(second, 'before the move')]).toEqual([first.secret, true]);

    // The copy has the same key and is told the same port, so only the path tells the two apart.
    const original = await pidOf(second);
    await writeFile(join(root, 'copy', 'port'), await read('port'));
    const copy = await open({ dataDir: join(root, 'copy') });
    await copy.db.collection('notes').insertOne({ text: 'only in the copy' });
    expect([await pidOf(second), await has(second, 'only in the copy')]).toEqual([original, false]);
  },
);

test('after kill -9 of its owner, mongod ends and the next start has the data', async () => {
  const owner = spawn(process.execPath, [...programArgs('owner.js'), dataDir], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => void owner.kill('SIGKILL'));
  const mongod = Number.parseInt(await once(owner.stdout, 'data'), 10);
  expect(alive(mongod)).toBe(true);
  owner.kill('SIGKILL');
  await once(owner, 'exit');

  expect(await has(await open(), 'acknowledged')).toBe(true);
  await vi.waitUntil(() => !alive(mongod), PATIENT);
});

test.runIf(LONG)('stops an orphan that serves its folder', async () => {
  await (await open()).close();
  const [dir, port, key] = [await DataDir.open(dataDir), Number(await read('port')), await read('mongod.key')];
  const binary = await findMongod({ env: process.env, onProgress: console.log });
  const orphan = await spawnMongod({ binary, dir, port, cacheGb: 0.25 });
  onTestFinished(orphan.stop);
  await (await vi.waitUntil(() => MongodAdmin.reach(dir, port, key), PATIENT)).close();

  const database = await open();
  await orphan.ended;
  expect(await database.db.command({ hello: 1 })).toMatchObject({ isWritablePrimary: true });
});

test.runIf(posix && LONG)(
  'while mongod is frozen an operation fails, and after kill -9 it comes back by itself',
  async () => {
    const database = await open();
    await database.db.collection('notes').insertOne({ text: 'before the crash' });
    const pid = await pidOf(database);
    process.kill(pid, 'SIGSTOP');
    const failure = await has(database, 'x').catch((error) => error);
    process.kill(pid, 'SIGKILL');
    expect(isDatabaseUnavailable(failure)).toBe(true);
    await vi.waitFor(async () => expect(await has(database, 'before the crash')).toBe(true), PATIENT);
  },
);

test('a mongod that cannot read the data is reported with its own words, and the folder is unlocked', async () => {
  const broken = join(root, 'broken');
  await mkdir(join(broken, 'db'), { recursive: true });
  await writeFile(join(broken, 'db', 'storage.bson'), 'not BSON');
  for (let attempt = 0; attempt < 2; attempt++) {
    await expect(open({ dataDir: broken })).rejects.toThrow(/could not start[\s\S]*metadata[\s\S]*MONGOD_BIN/i);
  }
});

test("refuses a file, or a project's own folder, as dataDir", async () => {
  await writeFile(join(root, 'package.json'), '{}');
  await expect(open({ dataDir: root })).rejects.toThrow("it holds package.json, so it is a project's folder");
  await expect(open({ dataDir: join(root, 'package.json') })).rejects.toThrow('Set "dataDir"');
});
