import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';

/** Passes connections to these loopback ports in turn. It can cut them, refuse them, and hold back what is sent. */
export async function startTcpProxy(ports: number[]) {
  const clients = new Set<Socket>();
  let count = 0;
  let refusing = false;
  let held: { text: string; reached(): void; released: Promise<void> } | undefined;
  const server = createServer({ noDelay: true }, (client) => {
    if (refusing) return void client.destroy();
    const upstream = connect({ host: '127.0.0.1', port: ports[count++ % ports.length], noDelay: true });
    clients.add(client);
    for (const socket of [client, upstream]) socket.on('error', () => {});
    client.on('close', () => {
      clients.delete(client);
      upstream.end();
    });
    upstream.on('close', () => client.end()).pipe(client);
    client.on('data', (chunk) => {
      if (!held || !chunk.includes(held.text)) return void upstream.write(chunk);
      client.pause();
      held.released.then(() => upstream.write(chunk, () => client.resume()));
      held.reached();
      held = undefined;
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const cut = (chosen = () => true) => {
    for (const client of [...clients]) if (chosen()) client.destroy();
  };
  return {
    port: server.address().port as number,
    cut,
    down() {
      refusing = true;
      cut();
    },
    up() {
      refusing = false;
    },
    /** Holds the next request that has this text until `released`. Resolves when it has come. */
    hold: (text: string, released: Promise<void>) =>
      new Promise<void>((reached) => {
        held = { text, reached, released };
      }),
    close() {
      server.close();
      cut();
    },
  };
}

export type TcpProxy = Awaited<ReturnType<typeof startTcpProxy>>;

/** A proxy in front of one mongod, and the URI that goes through it. */
export async function proxyDatabase(mongoUri: string) {
  const uri = new URL(mongoUri);
  const proxy = await startTcpProxy([Number(uri.port)]);
  uri.port = String(proxy.port);
  return { ...proxy, uri: uri.href };
}

/** Ports below the range that the system hands out by itself, so that one stays free while its process restarts. */
export async function freePorts(count: number): Promise<number[]> {
  const ports = new Set<number>();
  while (ports.size < count) {
    const port = 20_000 + Math.floor(Math.random() * 10_000);
    const server = createServer().listen(port, '127.0.0.1');
    await once(server, 'listening').then(
      () => ports.add(port),
      () => {},
    );
    await new Promise((resolve) => server.close(resolve));
  }
  return [...ports];
}
