import type { IncomingMessage } from 'node:http';
import ipaddr from 'ipaddr.js';

/**
 * The address to count a request against, given how many proxies stand in front. An IPv6 customer holds a whole /64.
 * A loopback peer is a proxy or a program on this machine, which speaks for many customers, so it gives no address.
 */
export function clientAddress(
  request: { headers: IncomingMessage['headers']; peer: string | undefined },
  trustProxy: number,
): string | undefined {
  const forwarded = String(request.headers['x-forwarded-for'] ?? '')
    .split(',')
    .map((hop) => hop.trim())
    .filter(Boolean);
  // Each trusted proxy appends the address that it saw. Anything further left is the client's own claim.
  const hops = [...forwarded, request.peer ?? ''];
  const text = (hops[Math.max(0, hops.length - 1 - trustProxy)] ?? '').replace(
    /^\[(.*)\](:\d+)?$|^([\d.]+):\d+$/,
    '$1$3',
  );
  if (!ipaddr.isValid(text)) return text || undefined;
  const address = ipaddr.process(text);
  if (address.range() === 'loopback' && (trustProxy === 0 || forwarded.length === 0)) return undefined;
  return address.kind() === 'ipv6' ? address.toNormalizedString().split(':').slice(0, 4).join(':') : address.toString();
}
