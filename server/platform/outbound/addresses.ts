import ipaddr from 'ipaddr.js';
import { FoyerError } from '../../../shared/errors.js';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

export interface Destination {
  /** As the URL names it. */
  host: string;
  /** The IP address that the socket would connect to. Undefined when only a proxy can look the host up. */
  address?: string;
  port: number;
}

const KINDS: Record<string, string> = {
  loopback: 'loopback',
  private: 'private',
  uniqueLocal: 'private',
  carrierGradeNat: 'private',
  linkLocal: 'link-local',
};

/** Azure's platform address, which lies in a public range. */
const PLATFORM_ADDRESS = '168.63.129.16';
/** A single label, or an ending that private networks use and the public DNS does not give out. */
const INTERNAL_NAME = /^[^.]*$|\.(internal|intranet|local|localdomain|localhost|lan|home|corp|private|svc|arpa)$/;

/**
 * Returns a pure function that names the kind of address when a destination is refused. An entry of `allowHosts` is a
 * host name, `*.suffix` or an IP address, each with an optional port, or a CIDR range.
 */
export function addressRules(allowHosts: readonly string[]): (destination: Destination) => string | undefined {
  const allowances = allowHosts.map(allowance);
  return (destination) => {
    const { host, address } = destination;
    if (address !== undefined && !ipaddr.isValid(address)) return 'malformed';
    const kind = address === undefined ? kindOfName(host) : specialKind(ipaddr.process(address));
    return allowances.some((allows) => allows(destination)) ? undefined : kind;
  };
}

function kindOfName(host: string): string | undefined {
  return INTERNAL_NAME.test(plainHost(host)) ? 'private' : undefined;
}

function specialKind(address: Address): string | undefined {
  const range = address.range();
  // On an IPv6-only network, NAT64 reaches every IPv4 host by this prefix.
  if (range === 'rfc6052' && address.match(ipaddr.parseCIDR('64:ff9b::/96'))) {
    return specialKind(ipaddr.fromByteArray(address.toByteArray().slice(12)));
  }
  if (range !== 'unicast') return KINDS[range] ?? 'reserved';
  if (address.kind() === 'ipv6') return address.match(ipaddr.parseCIDR('2000::/3')) ? undefined : 'reserved';
  return address.toString() === PLATFORM_ADDRESS ? 'reserved' : undefined;
}

function allowance(entry: string): (destination: Destination) => boolean {
  const text = entry.trim();
  if (ipaddr.isValidCIDR(text)) {
    const range = ipaddr.parseCIDR(text);
    return ({ address }) => {
      if (address === undefined) return false;
      const parsed = ipaddr.process(address);
      return parsed.kind() === range[0].kind() && parsed.match(range);
    };
  }
  const [, wildcard, written, port] =
    /^(\*\.)?(\[[^\]]+\]|[^\s:/*@?#]+)(?::(\d+))?$/.exec(ipaddr.IPv6.isValid(text) ? `[${text}]` : text) ?? [];
  if (!written || !URL.canParse(`http://${written}`)) {
    throw new FoyerError(
      'invalid_config',
      `allowHosts has "${entry}". Write a host (api.internal, *.internal), an address (127.0.0.1, 127.0.0.1:8080) or a range (10.0.0.0/8).`,
    );
  }
  const name = plainHost(new URL(`http://${written}`).hostname);
  const literal = ipaddr.isValid(name) ? ipaddr.process(name).toString() : undefined;
  return (destination) => {
    if (port && Number(port) !== destination.port) return false;
    if (literal) return destination.address !== undefined && ipaddr.process(destination.address).toString() === literal;
    const host = plainHost(destination.host);
    return wildcard ? host.endsWith(`.${name}`) : host === name;
  };
}

export function portOf({ port, protocol }: { port: string; protocol: string }): number {
  return Number(port) || (protocol === 'https:' ? 443 : 80);
}

export function plainHost(host: string): string {
  return host.toLowerCase().replace(/^\[|\]$|\.$/g, '');
}
