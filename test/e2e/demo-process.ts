import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Runs what `npm start` runs, in a process of its own. */
export function spawnDemo(env) {
  const child = spawn(process.execPath, ['--import', 'tsx', 'scripts/start.ts'], {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let output = '';
  const exited = once(child, 'exit').then(([code]) => code);
  const address = new Promise<string | undefined>((resolve) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (chunk) => {
        output += chunk;
        const url = /Open the shop at (\S+) /.exec(output)?.[1];
        if (url) resolve(url);
      });
    }
    child.on('close', () => resolve(undefined));
  });
  return { child, exited, address, output: () => output };
}

/** The demo on free ports, with a data folder that lasts until `close`. */
export async function runDemo(env = {}) {
  const dataDir = await mkdtemp(join(tmpdir(), 'foyer demo '));
  let running;
  const start = async () => {
    running = spawnDemo({ DEMO_PORT: '0', DEMO_DATA_DIR: dataDir, ...env });
    const url = await running.address;
    if (!url) throw new Error(`The demo did not start:\n${running.output()}`);
    return url;
  };
  const stop = (signal = 'SIGINT') => {
    running.child.kill(signal);
    return running.exited;
  };
  const close = async () => {
    await stop();
    await rm(dataDir, { recursive: true, force: true, maxRetries: 5 });
  };
  return { url: await start(), dataDir, start, stop, close, output: () => running.output() };
}
