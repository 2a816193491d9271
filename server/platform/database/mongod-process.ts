import { spawn } from 'node:child_process';
import { readFile, rm } from 'node:fs/promises';
import { z } from 'zod';
import { parseJson } from '../../../shared/json.js';
import type { DataDir } from './data-dir.js';

export const REPLICA_SET = 'foyer';
export const KEY_FILE = 'mongod.key';
const LOG_FILE = 'mongod.log';

/**
 * Runs between Foyer and mongod, and stops mongod when its input closes: that is, when Foyer asks or dies.
 * It has its own process group, so that Ctrl-C leaves the database up while Foyer finishes its writes.
 */
const KEEPER = `
const [file, ...args] = process.argv.slice(1);
const mongod = require('node:child_process').spawn(file, args, { stdio: ['ignore', 2, 2], windowsHide: true });
mongod.on('error', (error) => { console.error(error.message); process.exit(1); });
mongod.on('exit', (code, signal) => { if (signal) console.error('It was ended by ' + signal + '.'); process.exit(code ?? 1); });
process.stdin.on('close', () => mongod.kill()).resume();
for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => {});
`;

export interface MongodProcess {
  /** Resolves when mongod has ended, with what it said about why. */
  ended: Promise<string>;
  stop(): Promise<void>;
}

export interface MongodSettings {
  binary: string;
  dir: DataDir;
  port: number;
  cacheGb: number;
}

export async function spawnMongod({ binary, dir, port, cacheGb }: MongodSettings): Promise<MongodProcess> {
  // mongod would keep every earlier log under a new name.
  await rm(dir.file(LOG_FILE), { force: true }).catch(() => undefined);
  const args = [
    ...['--dbpath', dir.file('db'), '--logpath', dir.file(LOG_FILE), '--logappend', '--quiet'],
    ...['--bind_ip', '127.0.0.1', '--port', String(port)],
    ...['--replSet', REPLICA_SET, '--oplogSize', '256', '--keyFile', dir.file(KEY_FILE)],
    ...['--wiredTigerCacheSizeGB', String(cacheGb)],
    // A slow operation is logged with its arguments, which may be a customer's words.
    ...['--slowOpSampleRate', '0'],
    ...['--setParameter', 'enableLocalhostAuthBypass=false'],
    ...['--setParameter', 'diagnosticDataCollectionEnabled=false'],
    ...['--setParameter', 'shutdownTimeoutMillisForSignaledShutdown=0'],
    ...(process.platform === 'win32' ? [] : ['--nounixsocket']),
  ];
  const keeper = spawn(process.execPath, ['--eval', KEEPER, '--', binary, ...args], {
    detached: true,
    windowsHide: true,
    stdio: ['pipe', 'ignore', 'pipe'],
    env: { ...process.env, NODE_OPTIONS: '', GLIBC_TUNABLES: withoutPerCpuCaches(process.env.GLIBC_TUNABLES) },
  });
  let output = '';
  keeper.stderr.setEncoding('utf8').on('data', (text: string) => {
    output = (output + text).slice(-1000);
  });
  keeper.stdin.on('error', () => undefined);
  const ended = new Promise<void>((resolve) => {
    keeper.once('close', () => resolve());
    keeper.once('error', (error) => {
      output += error.message;
      resolve();
    });
  }).then(async () => [...(await complaints(dir)), output.trim()].filter(Boolean).join('\n'));

  return {
    ended,
    async stop() {
      keeper.stdin.end();
      await ended;
    },
  };
}

/**
 * mongod 8 crashes on Linux 6.19 to 7.0.13 when its allocator has per-CPU caches, and some builds refuse any later
 * kernel too. It can have them only if glibc leaves restartable sequences to it.
 */
function withoutPerCpuCaches(tunables = ''): string {
  const others = tunables.split(':').filter((tunable) => tunable && !tunable.startsWith('glibc.pthread.rseq='));
  return [...others, 'glibc.pthread.rseq=1'].join(':');
}

const logLine = z.object({ s: z.enum(['E', 'F']), msg: z.string(), attr: z.unknown().optional() });

/** The first errors in mongod's log; the later ones follow from them. */
async function complaints(dir: DataDir): Promise<string[]> {
  const log = await readFile(dir.file(LOG_FILE), 'utf8').catch(() => '');
  return log
    .split('\n')
    .flatMap((line) => {
      const { data } = logLine.safeParse(parseJson(line));
      return data ? [`${data.msg} ${JSON.stringify(data.attr) ?? ''}`.slice(0, 500)] : [];
    })
    .slice(0, 3);
}
