import { once } from 'node:events';
import { createServer, type RequestListener, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';

export const DEFAULT_PORT = 4400;
const NAMES = ['shop', 'foyer', 'rewards', 'calendar', 'courier'] as const;

export type Servers = Record<(typeof NAMES)[number], Server>;
export type Ports = Partial<Record<keyof Servers, number>>;

export function portOf(server: Server): number {
  // A TCP server that is listening always has this form of address.
  return (server.address() as AddressInfo).port;
}

/**
 * Opens the demo's five ports on loopback, counting up from `first`. Unless `first` was asked for, a taken port gives way
 * to the one used last time, and then to any free one. With `first` 0 only those two are tried.
 */
export async function openPorts(first: number | undefined, last: Ports, say: (line: string) => void): Promise<Servers> {
  const servers: Partial<Servers> = {};
  try {
    for (const [index, name] of NAMES.entries()) {
      const usual = first === 0 ? undefined : (first ?? DEFAULT_PORT) + index;
      const server = await listenOnAny(first ? [usual] : [usual, last[name], 0]);
      if (!server) {
        throw new Error(
          `Port ${usual} is taken. The demo needs ${first} to ${Number(first) + 4}: set DEMO_PORT to another number, or unset it.`,
        );
      }
      if (usual && portOf(server) !== usual)
        say(`Port ${usual} is taken; using ${portOf(server)} for the ${name} server.`);
      servers[name] = server;
    }
  } catch (error) {
    await closeServers(Object.values(servers));
    throw error;
  }
  // The loop has filled in every name.
  return servers as Servers;
}

/** A tab left open from the last run asks at once. Until the returned function is called, it is told to try again. */
export function answerStarting(server: Server): () => void {
  const listener: RequestListener = (request, response) => {
    // An error status would end an event stream for good; a dropped connection is retried.
    if (!request.headers.accept?.includes('text/html')) response.destroy();
    else response.writeHead(503, { 'Content-Type': 'text/plain', Refresh: '1' }).end('The demo is starting.');
  };
  server.on('request', listener);
  return () => server.off('request', listener);
}

export async function closeServers(servers: Server[]): Promise<void> {
  await Promise.all(
    servers.map((server) => {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      return closed;
    }),
  );
}

async function listenOnAny(ports: (number | undefined)[]): Promise<Server | undefined> {
  for (const port of ports) {
    if (port === undefined) continue;
    const server = createServer().listen(port, '127.0.0.1');
    try {
      await once(server, 'listening');
      return server;
    } catch (error) {
      if (!(error instanceof Error && 'code' in error && /^(EADDRINUSE|EACCES)$/.test(String(error.code)))) throw error;
    }
  }
  return undefined;
}
