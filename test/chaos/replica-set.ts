import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { MongoClient } from 'mongodb';
import { findMongod } from '../../server/platform/database/find-mongod.js';
import { type Children, eventually, exited } from './children.js';
import { freePorts } from './tcp-proxy.js';

/** A killed member replays its journal, which takes minutes on a busy machine. */
const RECOVERY_MS = 600_000;

/** Three mongod processes on loopback, with their files in `folder`. */
export async function startReplicaSet(children: Children, folder: string) {
  const binary = await findMongod({ env: process.env, onProgress: console.log });
  const ports = await freePorts(3);
  const hosts = ports.map((port) => `127.0.0.1:${port}`);
  const start = async (port: number) => {
    const path = join(folder, `mongod-${port}`);
    await mkdir(path, { recursive: true });
    const args = [
      ...['--dbpath', path, '--logpath', `${path}.log`, '--logappend', '--quiet', '--nounixsocket'],
      ...['--bind_ip', '127.0.0.1', '--port', String(port), '--replSet', 'chaos', '--oplogSize', '1024'],
      ...['--wiredTigerCacheSizeGB', '0.25', '--slowOpSampleRate', '0'],
      ...['--setParameter', 'diagnosticDataCollectionEnabled=false'],
    ];
    return children.spawn(binary, args, { stdio: 'ignore' });
  };
  const ask = async (host: string, command: object) => {
    const client = new MongoClient(`mongodb://${host}`, { directConnection: true, serverSelectionTimeoutMS: 2000 });
    return client
      .db('admin')
      .command(command)
      .finally(() => client.close());
  };
  /** The primary's place, once the other two are following it. */
  const whole = async () => {
    const primary = await eventually(
      'the replica set',
      async () => {
        const states = await Promise.all(hosts.map((host) => ask(host, { hello: 1 })));
        const primary = hosts[states.findIndex(({ isWritablePrimary }) => isWritablePrimary)];
        return states.filter(({ secondary }) => secondary).length === 2 && primary;
      },
      RECOVERY_MS,
    );
    return hosts.indexOf(primary);
  };

  const members = await Promise.all(ports.map(start));
  await Promise.all(hosts.map((host) => eventually(`mongod at ${host}`, () => ask(host, { ping: 1 }))));
  const settings = { electionTimeoutMillis: 5000, heartbeatIntervalMillis: 1000 };
  await ask(hosts[0], {
    replSetInitiate: { _id: 'chaos', members: hosts.map((host, _id) => ({ _id, host })), settings },
  });
  await whole();
  return {
    uri: `mongodb://${hosts.join(',')}/chaos?replicaSet=chaos`,
    async stepDown() {
      const command = { replSetStepDown: 5, secondaryCatchUpPeriodSecs: 4 };
      await eventually('a step-down', async () => ask(hosts[await whole()], command));
      await whole();
    },
    async killPrimary() {
      const place = await whole();
      members[place].kill('SIGKILL');
      await exited(members[place]);
      await sleep(3000);
      members[place] = await start(ports[place]);
    },
  };
}
