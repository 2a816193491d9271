import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { FoyerError, messageOf } from '../../../shared/errors.js';
import { DataDir } from './data-dir.js';
import { findMongod } from './find-mongod.js';
import { embeddedUri, isStillStarting, MongodAdmin } from './mongod-admin.js';
import { KEY_FILE, type MongodProcess, type MongodSettings, spawnMongod } from './mongod-process.js';
import { answers, tryLock } from './process-lock.js';

const START_TIMEOUT_MS = 120_000;
const FOLDER_IN_USE_MS = 30_000;
const POLL_MS = 50;
const RESTART_DELAY_MS = 1000;

export interface EmbeddedOptions {
  dataDir: string;
  log: Logger;
  onProgress?(line: string): void;
  /** Join the mongod of a live owner, where there is one. Default: refuse. */
  guest?: boolean;
  /** mongod's cache in gigabytes. Default 1. */
  cacheGb?: number;
}

export interface EmbeddedMongo {
  uri: string;
  /** Generated once, and kept in the folder. */
  secret: string;
  stop(): Promise<void>;
}

/** Starts a real mongod on loopback, with its data in `dataDir`, and keeps it running until `stop`. */
export async function startEmbedded(options: EmbeddedOptions): Promise<EmbeddedMongo> {
  const { log, onProgress = (line) => log.info(line), cacheGb = 1 } = options;
  const dir = await DataDir.open(options.dataDir);
  const lock = await tryLock(dir.path);
  if (!lock) {
    if (options.guest) return join(dir);
    throw new FoyerError(
      'conflict',
      `${dir.path} is in use by another Foyer (process ${(await dir.read('owner')) ?? 'unknown'}). Stop that one, or give this one another "dataDir" (FOYER_DATA_DIR). Processes that share data need "mongoUri".`,
    );
  }
  try {
    await dir.write('owner', `${process.pid}\n`);
    const [secret, key] = [await dir.key('secret'), await dir.key(KEY_FILE)];
    const binary = await findMongod({ env: process.env, onProgress });
    const { mongod, port } = await takeOver({ binary, dir, cacheGb }, key, log);
    const stop = keepRunning(mongod, { binary, dir, port, cacheGb }, key, log);
    return { uri: embeddedUri(port, key), secret, stop: () => stop().finally(lock.release) };
  } catch (error) {
    await lock.release();
    throw error;
  }
}

async function join(dir: DataDir): Promise<EmbeddedMongo> {
  const [secret, key, port] = [await dir.read('secret'), await dir.read(KEY_FILE), await lastPort(dir)];
  if (secret && key && port) return { uri: embeddedUri(port, key), secret, stop: async () => undefined };
  throw new FoyerError('database_unavailable', `The Foyer that owns ${dir.path} is still starting. Try again shortly.`);
}

async function lastPort(dir: DataDir): Promise<number | undefined> {
  const port = Number(await dir.read('port'));
  return Number.isInteger(port) && port > 0 && port < 65_536 ? port : undefined;
}

/** Stops any mongod that an earlier owner left behind, then starts ours: on the old port if that is free. */
async function takeOver(
  settings: Omit<MongodSettings, 'port'>,
  key: string,
  log: Logger,
): Promise<{ mongod: MongodProcess; port: number }> {
  const { dir } = settings;
  const oldPort = await lastPort(dir);
  const deadline = Date.now() + FOLDER_IN_USE_MS;
  for (;;) {
    const orphan =
      oldPort && (await answers({ host: '127.0.0.1', port: oldPort })) && (await MongodAdmin.reach(dir, oldPort, key));
    if (orphan) {
      log.info('Stopping a mongod that an earlier run left behind');
      await orphan.shutDown();
    }
    const port = await freePort(oldPort);
    try {
      return { mongod: await launch({ ...settings, port }, key), port };
    } catch (error) {
      // The last mongod may still be closing its files, or someone was quicker to the port.
      const passing = /DBPathInUse|mongod\.lock|already in use|setting up (listener|transport)/i.test(messageOf(error));
      if (!passing || Date.now() > deadline) throw error;
      await sleep(250);
    }
  }
}

async function launch(settings: MongodSettings, key: string): Promise<MongodProcess> {
  const { binary, dir, port } = settings;
  const mongod = await spawnMongod(settings);
  const waiting = new AbortController();
  const timer = setTimeout(() => waiting.abort('It did not become ready in time.'), START_TIMEOUT_MS);
  void mongod.ended.then((reason) => waiting.abort(reason || 'It ended without giving a reason.'));
  try {
    while (!(await becameReady(settings, key, waiting.signal))) {
      await sleep(POLL_MS, undefined, { signal: waiting.signal });
    }
    return mongod;
  } catch (error) {
    const reason = waiting.signal.aborted ? String(waiting.signal.reason) : messageOf(error);
    await mongod.stop();
    throw new FoyerError(
      'database_unavailable',
      `${binary} could not start on port ${port} with the data in ${dir.path}:\n${reason}\nIts log is mongod.log in that folder. Set MONGOD_BIN to use another mongod (6.0 or later, and no older than the one that wrote the data), or MONGODB_URI to use a running one.`,
      { cause: error },
    );
  } finally {
    clearTimeout(timer);
  }
}

async function becameReady({ dir, port }: MongodSettings, key: string, signal: AbortSignal): Promise<boolean> {
  const admin = (await answers({ host: '127.0.0.1', port })) && (await MongodAdmin.reach(dir, port, key));
  if (!admin) return false;
  try {
    // Written only now: until this mongod holds the data, the old port is the way to find an orphan.
    await dir.write('port', `${port}\n`);
    await admin.prepare(signal);
    return true;
  } catch (error) {
    if (isStillStarting(error)) return false;
    throw error;
  } finally {
    await admin.close();
  }
}

/** Starts mongod again, on the same port, whenever it dies. Returns the function that stops it for good. */
function keepRunning(first: MongodProcess, settings: MongodSettings, key: string, log: Logger): () => Promise<void> {
  let mongod = first;
  let stopping = false;
  let restarting: Promise<void> = Promise.resolve();

  const restart = async (): Promise<void> => {
    while (!stopping) {
      try {
        mongod = await launch(settings, key);
        return watch();
      } catch (error) {
        log.error({ reason: messageOf(error) }, 'The embedded mongod did not start again');
        await sleep(RESTART_DELAY_MS);
      }
    }
  };
  const watch = (): void => {
    void mongod.ended.then(async (reason) => {
      if (stopping) return;
      log.error({ reason }, 'The embedded mongod ended; starting it again');
      await sleep(RESTART_DELAY_MS);
      restarting = restart();
    });
  };
  watch();

  return async () => {
    stopping = true;
    await restarting;
    // Windows has no signal that lets a process close its files.
    if (process.platform === 'win32') {
      const admin = await MongodAdmin.reach(settings.dir, settings.port, key);
      if (admin) await admin.shutDown().then(() => mongod.ended);
    }
    await mongod.stop();
  };
}

function freePort(preferred = 0): Promise<number> {
  return new Promise((resolve, reject) => {
    const server = createServer();
    server.once('error', (error) => (preferred === 0 ? reject(error) : resolve(freePort())));
    server.listen({ port: preferred, host: '127.0.0.1', exclusive: true }, () => {
      const address = server.address();
      server.close(() => resolve(typeof address === 'object' && address ? address.port : preferred));
    });
  });
}
