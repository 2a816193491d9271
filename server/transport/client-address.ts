import type { IncomingMessage } from 'node:http';
import ipaddr from 'ipaddr.js';
import type { Logger } from 'pino';
import type { Whereabouts } from '../tenants/limits/rate-limits.js';

const OWN_NETWORK = ['loopback', 'private', 'uniqueLocal', 'linkLocal', 'carrierGradeNat'];
const PROXY_HEADERS = ['x-forwarded-for', 'x-real-ip', 'forwarded', 'x-forwarded-proto', 'x-forwarded-host'];
const PROXY_NOTICE =
  'Requests arrive through a proxy that Foyer has not been told of, so its limits by address rest on a guess. If the proxy is yours, set "trustProxy" (FOYER_TRUST_PROXY) to the number of proxies in front of Foyer.';

interface Arrival {
  headers: IncomingMessage['headers'];
  peer: string | undefined;
}

/** Says which address a request is counted against. An IPv6 customer holds a whole /64. */
export class ClientAddresses {
  readonly #trustProxy: number | undefined;
  readonly #log: Pick<Logger, 'warn'>;
  #notice: string | undefined;

  constructor(trustProxy: number | undefined, log: Pick<Logger, 'warn'>) {
    this.#trustProxy = trustProxy;
    this.#log = log;
  }

  /** Set once a request has come through a proxy while `trustProxy` is unset. */
  get notice(): string | undefined {
    return this.#notice;
  }

  /** With no `trustProxy`, a peer on Foyer's own network that forwards is taken for one proxy, and others' word is a claim. */
  ofCustomer(arrival: Arrival): Whereabouts {
    if (this.#trustProxy !== undefined) return { address: declared(arrival, this.#trustProxy) };
    const hops = this.#undeclaredHops(arrival);
    const address = isOwnNetwork(arrival.peer ?? '') && hops.length > 0 ? countable(hops.pop()) : declared(arrival, 0);
    // The nearest public hop, since a visitor can write any hop before their own, and so could pass for many.
    return { address, claim: countable(hops.findLast((hop) => !isOwnNetwork(hop)) ?? hops[0]) };
  }

  /** Nothing is taken on trust here, or a forged header would buy more guesses at the admin key. */
  ofKeyHolder(arrival: Arrival): Whereabouts {
    if (this.#trustProxy !== undefined) return { address: declared(arrival, this.#trustProxy) };
    return { address: declared(arrival, 0), claim: countable(this.#undeclaredHops(arrival).at(-1)) };
  }

  #undeclaredHops({ headers }: Arrival): string[] {
    if (!this.#notice && PROXY_HEADERS.some((name) => headers[name])) {
      this.#notice = PROXY_NOTICE;
      this.#log.warn(PROXY_NOTICE);
    }
    return hopsIn(headers);
  }
}

/** A loopback peer is a proxy or a program on this machine, which speaks for many customers, so it gives no address. */
function declared({ headers, peer = '' }: Arrival, proxies: number): string | undefined {
  const forwarded = proxies > 0 ? hopsIn(headers) : [];
  // Each trusted proxy appends the address that it saw. Anything further left is the client's own claim.
  if (forwarded.length > 0) return countable(forwarded[Math.max(0, forwarded.length - proxies)]);
  return rangeOf(peer) === 'loopback' ? undefined : countable(peer);
}

/** The addresses that proxies say they saw, without ports, the nearest last. */
function hopsIn(headers: Arrival['headers']): string[] {
  const standard = [...(headers.forwarded ?? '').matchAll(/\bfor="?([^";,]+)/gi)].map(([, hop]) => hop);
  return String(headers['x-forwarded-for'] ?? headers['x-real-ip'] ?? standard)
    .split(',')
    .map((hop) => hop.trim().replace(/^\[(.*)\](:\d+)?$|^([\d.]+):\d+$/, '$1$3'))
    .filter(Boolean);
}

function countable(hop = ''): string | undefined {
  if (!ipaddr.isValid(hop)) return hop || undefined;
  const address = ipaddr.process(hop);
  return address.kind() === 'ipv6' ? address.toNormalizedString().split(':').slice(0, 4).join(':') : address.toString();
}

function isOwnNetwork(peer: string): boolean {
  return OWN_NETWORK.includes(rangeOf(peer));
}

function rangeOf(peer: string): string {
  return ipaddr.isValid(peer) ? ipaddr.process(peer).range() : '';
}
