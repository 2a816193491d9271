import type { ChildProcess } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { FoyerOptions } from 'foyer-chat';
import { type Children, exited } from './children.js';
import { freePorts } from './tcp-proxy.js';

const ENTRY = fileURLToPath(new URL('./foyer-process.ts', import.meta.url));
const START_ATTEMPTS = 5;

interface FleetSettings {
  count: number;
  seed: number;
  sabotage: boolean;
  folder: string;
  options: FoyerOptions;
}

/** Foyer processes, each on a port that it keeps across restarts. */
export async function startFleet(children: Children, { count, folder, ...settings }: FleetSettings) {
  const ports = await freePorts(count);
  const processes: ChildProcess[] = [];
  const crashes: string[] = [];
  let lives = 0;

  const start = async (place: number, attempt = 1): Promise<void> => {
    const logFile = join(folder, `foyer-${place}.log`);
    const log = openSync(logFile, 'a');
    const env = {
      ...process.env,
      CHAOS_PROCESS: JSON.stringify({ ...settings, place, life: lives++, port: ports[place] }),
    };
    const child = children.spawn(process.execPath, ['--import', 'tsx', ENTRY], {
      env,
      stdio: ['ignore', log, log, 'ipc'],
    });
    closeSync(log);
    const listening = await new Promise((resolve) => child.once('message', resolve).once('exit', () => resolve(false)));
    if (!listening && attempt === START_ATTEMPTS) throw new Error(`Foyer did not start. See ${logFile}.`);
    // Foyer refuses to start while MongoDB has no primary, and a supervisor would try again.
    if (!listening) return start(place, attempt + 1);
    processes[place] = child;
    child.once('exit', (code, signal) => {
      if (code || !child.killed) crashes.push(`Process ${place} ended by itself (${code ?? signal}). See ${logFile}.`);
    });
  };

  await Promise.all(ports.map((_port, place) => start(place)));
  return {
    ports,
    crashes,
    start,
    signal: (place: number, signal: NodeJS.Signals) => processes[place].kill(signal),
    exited: (place: number) => exited(processes[place]),
    failModelFor(ms: number) {
      for (const child of processes) child.send(ms, () => {});
    },
  };
}

export type Fleet = Awaited<ReturnType<typeof startFleet>>;
