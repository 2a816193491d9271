import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { FoyerError, messageOf } from '../../shared/errors.js';

const SOCKET_PATH = '/socket.io/';
const GOODBYE_MS = 1000;
const LOOPBACK = ['localhost', '127.0.0.1', '[::1]'];

interface Mount {
  server: Server;
  prefix: string;
  detach(): Promise<void> | void;
}

/** The HTTP servers that Foyer answers on. Its requests go to `inner`, which never listens, with the prefix taken off. */
export class Mounts {
  readonly #inner: Server;
  readonly #hasRoute: (method: string, path: string) => boolean;
  readonly #publicUrl: string | undefined;
  readonly #mounts: Mount[] = [];
  readonly #prefixes = new WeakMap<IncomingMessage, string>();

  constructor(inner: Server, hasRoute: (method: string, path: string) => boolean, publicUrl: string | undefined) {
    this.#inner = inner;
    this.#hasRoute = hasRoute;
    this.#publicUrl = publicUrl?.replace(/\/+$/, '');
  }

  /** `publicUrl`, or else the first address that Foyer listens on. */
  get url(): string | undefined {
    return this.#publicUrl ?? this.#mounts.flatMap(localUrl)[0];
  }

  isOwnOrigin(origin: string): boolean {
    if (this.#publicUrl && origin === new URL(this.#publicUrl).origin) return true;
    return this.#mounts.some(({ server }) =>
      LOOPBACK.some((host) => origin === `http://${host}:${addressOf(server)?.port}`),
    );
  }

  baseUrlOf(request: IncomingMessage): string {
    const protocol = 'encrypted' in request.socket ? 'https' : 'http';
    return this.#publicUrl ?? `${protocol}://${request.headers.host}${this.#prefixes.get(request) ?? ''}`;
  }

  /** Takes only the requests that are Foyer's. The server's own listeners, whenever they were added, get the rest. */
  attach(server: Server, path = ''): void {
    if (typeof server?.emit !== 'function' || typeof server.address !== 'function') {
      throw new FoyerError(
        'invalid_request',
        'attach takes a Node HTTP server: with Koa or Express, what app.listen() returns.',
      );
    }
    const prefix = `/${path}`.replace(/\/+/g, '/').replace(/\/$/, '');
    const emit = server.emit;
    let attached = true;
    server.emit = (event: string, ...args: unknown[]): boolean => {
      // These two events always carry a request first.
      const isOurs =
        attached &&
        (event === 'request' || event === 'upgrade') &&
        this.#claim(args[0] as IncomingMessage, prefix, event);
      if (isOurs) return this.#inner.emit(event, ...args);
      const isHeard: boolean = Reflect.apply(emit, server, [event, ...args]);
      if (isHeard || event !== 'request' || server.listenerCount(event) > 0) return isHeard;
      // Node leaves a request that has no listener open for good.
      (args[1] as ServerResponse).writeHead(404).end('Not Found');
      return true;
    };
    // Node emits "upgrade" only if it has a listener. With no other, an upgrade that is not ours has nowhere to go.
    const refuseUpgrade = (_request: IncomingMessage, socket: Duplex): void => {
      if (server.listenerCount('upgrade') === 1) socket.destroy();
    };
    server.on('upgrade', refuseUpgrade);
    const detach = (): void => {
      attached = false;
      server.off('upgrade', refuseUpgrade);
    };
    this.#mounts.push({ server, prefix, detach });
  }

  async listen(port: number, host: string | undefined): Promise<{ url: string; port: number }> {
    const server = createServer((request, response) => this.#inner.emit('request', request, response));
    await new Promise<void>((resolve, reject) => server.once('error', reject).listen(port, host, resolve)).catch(
      (error: NodeJS.ErrnoException) => {
        const cause =
          error.code === 'EADDRINUSE'
            ? 'another program is using it. Stop that one, or choose another port'
            : messageOf(error);
        throw new FoyerError('invalid_config', `Foyer cannot listen on port ${port}: ${cause}.`, { cause: error });
      },
    );
    this.attach(server);
    // A WebSocket outlives `closeAllConnections`, and one whose peer is silent would hold the close for half a minute.
    const sockets = new Set<Duplex>();
    server.on('connection', (socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));
    const detach = async (): Promise<void> => {
      const timer = setTimeout(() => {
        for (const socket of sockets) socket.destroy();
      }, GOODBYE_MS);
      await new Promise((resolve) => server.close(resolve).closeAllConnections());
      clearTimeout(timer);
    };
    const mount = { server, prefix: '', detach };
    this.#mounts.push(mount);
    return { url: localUrl(mount).join(), port: addressOf(server)?.port ?? port };
  }

  async close(): Promise<void> {
    await Promise.all(this.#mounts.splice(0).map(({ detach }) => detach()));
  }

  #claim(request: IncomingMessage, prefix: string, event: string): boolean {
    const { url = '', method = 'GET' } = request;
    const rest = url.startsWith(`${prefix}/`) ? url.slice(prefix.length) : '';
    const isOurs =
      rest.startsWith(SOCKET_PATH) ||
      (rest !== '' && event === 'request' && this.#hasRoute(method, rest.replace(/\?.*/s, '')));
    if (!isOurs) return false;
    request.url = rest;
    if (prefix) this.#prefixes.set(request, prefix);
    return true;
  }
}

function addressOf(server: Server): AddressInfo | undefined {
  const address = server.address();
  return address && typeof address === 'object' ? address : undefined;
}

function localUrl({ server, prefix }: Mount): string[] {
  const bound = addressOf(server);
  if (!bound) return [];
  const { address, port } = bound;
  const host =
    address === '::' || address === '0.0.0.0' ? 'localhost' : address.includes(':') ? `[${address}]` : address;
  return [`http://${host}:${port}${prefix}`];
}
