import { createHash } from 'node:crypto';
import { realpath, rm } from 'node:fs/promises';
import { connect, createServer, type NetConnectOpts, type Server } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export interface ProcessLock {
  release(): Promise<void>;
}

/**
 * Locks an existing folder for as long as this process lives, or returns undefined if it is locked already.
 * The lock is a local socket, which the system closes however the process ends: no stale lock, no reused pid.
 */
export async function tryLock(folder: string): Promise<ProcessLock | undefined> {
  const name = `foyer-${createHash('sha256')
    .update(await realpath(folder))
    .digest('hex')
    .slice(0, 32)}`;
  const server = await claim(name);
  return server && { release: () => new Promise((resolve) => server.close(() => resolve())) };
}

/** `onWait` is called once, if another process has the lock. */
export async function waitForLock(folder: string, onWait?: () => void): Promise<ProcessLock> {
  for (let attempt = 0; ; attempt++) {
    const lock = await tryLock(folder);
    if (lock) return lock;
    if (attempt === 0) onWait?.();
    await sleep(250);
  }
}

async function claim(name: string): Promise<Server | undefined> {
  if (process.platform === 'win32') return listen(`\\\\.\\pipe\\${name}`);
  if (process.platform === 'linux') return listen(`\0${name}`);
  // Elsewhere a socket is a file that outlives a killed process. Its path must be short, and the same for every shell.
  const file = join('/tmp', `${name}.sock`);
  const server = await listen(file);
  if (server || (await answers({ path: file }))) return server;
  await rm(file, { force: true });
  return listen(file);
}

function listen(path: string): Promise<Server | undefined> {
  return new Promise((resolve, reject) => {
    const server = createServer((socket) => socket.destroy()).unref();
    server.once('error', (error: NodeJS.ErrnoException) =>
      error.code === 'EADDRINUSE' ? resolve(undefined) : reject(error),
    );
    // Without `exclusive`, the workers of a Node cluster would all share the one socket.
    server.listen({ path, exclusive: true }, () => resolve(server));
  });
}

/** Whether anything listens there. */
export function answers(address: NetConnectOpts): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(address, () => {
      socket.destroy();
      resolve(true);
    }).once('error', () => resolve(false));
  });
}
