import { setTimeout as sleep } from 'node:timers/promises';
import type { Fleet } from './fleet.js';
import type { Random } from './random.js';
import type { TcpProxy } from './tcp-proxy.js';
import type { ToolServer } from './tool-server.js';

export type Faults = Record<string, () => Promise<unknown>>;

interface Targets {
  fleet: Fleet;
  tools: ToolServer;
  door: TcpProxy;
  leaseMs: number;
  random: Random;
}

const PAYMENT_WAIT_MS = 30_000;

/** What can go wrong outside the database. Each resolves when its cause is gone, not when Foyer has recovered. */
export function faultsOf({ fleet, tools, door, leaseMs, random }: Targets): Faults {
  /** Signals a process at the worst moment: its payment has reached the tool, and the answer has not come back. */
  const strike = async (signal: NodeJS.Signals) => {
    let place = random.between(0, fleet.ports.length - 1);
    await tools.duringPayment(PAYMENT_WAIT_MS, (sender) => {
      place = sender ?? place;
      fleet.signal(place, signal);
      return signal === 'SIGKILL' && fleet.exited(place);
    });
    return place;
  };
  const replace = async (signal: NodeJS.Signals) => {
    const place = await strike(signal);
    await fleet.exited(place);
    await fleet.start(place);
  };
  const signalled: Faults = {
    async freeze() {
      const place = await strike('SIGSTOP');
      await sleep(leaseMs * 1.5 + random.between(500, 1500));
      fleet.signal(place, 'SIGCONT');
    },
    drain: () => replace('SIGTERM'),
  };
  return {
    kill: () => replace('SIGKILL'),
    ...(process.platform !== 'win32' && signalled),
    async 'cut sockets'() {
      for (let wave = 0; wave < 3; wave++) {
        door.cut(() => Math.random() < 0.5);
        await sleep(random.between(100, 600));
      }
    },
    'model fails'() {
      const ms = random.between(1000, 2500);
      fleet.failModelFor(ms);
      return sleep(ms);
    },
    'tools fail': () => tools.failFor(random.between(1000, 2500)),
  };
}
