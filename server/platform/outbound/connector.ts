import { lookup } from 'node:dns';
import { isIP, type LookupFunction } from 'node:net';
import { buildConnector } from 'undici';
import { addressRules, plainHost, portOf } from './addresses.js';
import { forbidden, OutboundError } from './failure.js';

const CONNECT_TIMEOUT_MS = 10_000;

const REASONS: Record<string, string> = {
  ECONNREFUSED: 'the connection was refused',
  ENOTFOUND: 'there is no such host',
  EAI_AGAIN: 'its name could not be looked up',
  UND_ERR_CONNECT_TIMEOUT: 'the connection timed out',
  ERR_SSL_WRONG_VERSION_NUMBER: 'it does not speak HTTPS',
};

export function reasonOf(error: Error): string {
  return REASONS['code' in error ? String(error.code) : ''] ?? error.message;
}

/** Opens sockets only to permitted addresses. The check is in the socket's own lookup, so DNS cannot change after it. */
export function guardedConnector(allowHosts: readonly string[]): buildConnector.connector {
  const refusal = addressRules(allowHosts);
  return (options, callback) => {
    const host = plainHost(options.hostname);
    const port = portOf(options);
    const refused = (address: string): OutboundError | undefined => {
      const kind = refusal({ host, address, port });
      return kind ? forbidden(host, kind) : undefined;
    };

    const permittedLookup: LookupFunction = (name, lookupOptions, done) => {
      lookup(name, { ...lookupOptions, all: true }, (error, addresses) => {
        if (error) return done(error, []);
        const permitted = addresses.filter(({ address }) => !refused(address));
        const [first] = permitted;
        if (!first) return done(refused(addresses[0]?.address ?? '') ?? null, []);
        return lookupOptions.all ? done(null, permitted) : done(null, first.address, first.family);
      });
    };

    // A socket does not look up an IP address.
    const early = isIP(host) ? refused(host) : undefined;
    if (early) return queueMicrotask(() => callback(early, null));
    buildConnector({ lookup: permittedLookup, timeout: CONNECT_TIMEOUT_MS })(options, (error, socket) => {
      if (!error) return callback(null, socket);
      if (error instanceof OutboundError) return callback(error, null);
      const message = `Could not reach ${host}:${port}: ${reasonOf(error)}.`;
      callback(new OutboundError('unreachable', message, { sent: false, cause: error }), null);
    });
  };
}
