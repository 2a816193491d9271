import { once } from 'node:events';
import { createServer, request as httpRequest } from 'node:http';
import { connect } from 'node:net';

/**
 * A forward proxy that knows only `hosts`, a map from `name:port` to a port on loopback. Like Squid, it opens tunnels
 * only to port 443. `seen` lists what it was asked for. With `login`, it wants that `user:password`.
 */
export async function startProxy(hosts, { login = undefined } = {}) {
  const seen = [];
  const sockets = new Set();
  const admits = ({ headers }) => !login || headers['proxy-authorization'] === `Basic ${btoa(login)}`;

  const server = createServer((request, response) => {
    seen.push(`${request.method} ${request.url}`);
    if (!admits(request)) return response.writeHead(407).end('Who are you?');
    const url = new URL(request.url);
    const port = hosts[`${url.hostname}:${url.port || 80}`];
    if (!port) return response.writeHead(503).end();
    const { 'proxy-authorization': _, ...headers } = request.headers;
    const onward = { host: '127.0.0.1', port, method: request.method, path: url.pathname + url.search, headers };
    request
      .pipe(httpRequest({ ...onward, agent: false }))
      .on('response', (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers)))
      .on('error', () => response.destroy());
  });
  server.on('connect', (request, socket) => {
    seen.push(`CONNECT ${request.url}`);
    sockets.add(socket.on('error', () => {}));
    const port = request.url.endsWith(':443') && hosts[request.url];
    if (!admits(request) || !port) return socket.end(`HTTP/1.1 ${admits(request) ? 403 : 407} No\r\n\r\n`);
    const onward = connect(port, '127.0.0.1', () => {
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      socket.pipe(onward).pipe(socket);
    });
    sockets.add(onward.on('error', () => socket.destroy()));
  });

  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    seen,
    close() {
      for (const socket of sockets) socket.destroy();
      return new Promise((closed) => server.close(closed).closeAllConnections());
    },
  };
}
