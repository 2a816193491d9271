import dns from 'node:dns/promises';
import { isIP } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { addressRules, plainHost, portOf } from './addresses.js';
import { forbidden } from './failure.js';

/** Where only the proxy can look up outside names, a query from here may never be answered. */
const LOOKUP_WAIT_MS = 2000;

/**
 * The address rules for a request that a proxy will carry. The proxy makes the connection, so the host is judged
 * beforehand: by every address that it has here, since the proxy may pick any, or else by its name.
 */
export function proxiedHostCheck(allowHosts: readonly string[]): (url: URL) => Promise<void> {
  const refusal = addressRules(allowHosts);
  const known = new LRUCache<string, string[]>({ max: 1000, ttl: 30_000, fetchMethod: addressesOf });
  return async (url) => {
    const host = plainHost(url.hostname);
    const addresses = isIP(host) ? [host] : await known.forceFetch(host);
    for (const address of addresses.length > 0 ? addresses : [undefined]) {
      const kind = refusal({ host, address, port: portOf(url) });
      if (kind) throw forbidden(host, kind);
    }
  };
}

async function addressesOf(host: string): Promise<string[]> {
  const found = dns.lookup(host, { all: true }).catch(() => []);
  return (await Promise.race([found, delay(LOOKUP_WAIT_MS, [], { ref: false })])).map(({ address }) => address);
}
