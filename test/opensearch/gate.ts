import { once } from 'node:events';
import { createServer, request } from 'node:http';

/** Stands between a Foyer and OpenSearch. `rule` may give a status to answer with, `cut` or `hang`. */
export async function startGate(target: string) {
  const gate = {
    url: '',
    rule: (_request) => undefined,
    /** What has been passed on. */
    bodies: [],
    cutAll: () => server.closeAllConnections(),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
  const server = createServer(async (incoming, outgoing) => {
    const body = Buffer.concat(await incoming.toArray().catch(() => []));
    const { method, url, headers } = incoming;
    const verdict = await gate.rule({ url, headers, body: body.toString() });
    if (verdict === 'hang') return;
    if (verdict === 'cut') return incoming.socket.destroy();
    if (verdict) return outgoing.writeHead(verdict).end();
    gate.bodies.push(body.toString());
    request(target + url, { method, headers }, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)),
    )
      .on('error', () => outgoing.destroy())
      .end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  gate.url = `http://127.0.0.1:${server.address().port}`;
  return gate;
}
