import ipaddr from 'ipaddr.js';
import { FoyerError } from '../../../shared/errors.js';
import { plainHost, portOf } from './addresses.js';

type Variables = Record<string, string | undefined>;

const FOR_HTTP = ['http_proxy', 'HTTP_PROXY'];
const FOR_HTTPS = ['https_proxy', 'HTTPS_PROXY', ...FOR_HTTP];
const THIS_MACHINE = /(^|\.)localhost$|^host\.(docker|containers)\.internal$/;

/** The proxy that the environment names for this address, if any. */
export function proxyFor(url: URL, env: Variables = process.env): URL | undefined {
  const proxy = firstProxy(url.protocol === 'https:' ? FOR_HTTPS : FOR_HTTP, env);
  return proxy && !bypassesProxy(url, env) ? proxy : undefined;
}

/** Throws `invalid_config` for a variable that is set to something else than a proxy's address. */
export function namesProxy(env: Variables = process.env): boolean {
  return [firstProxy(FOR_HTTP, env), firstProxy(FOR_HTTPS, env)].some(Boolean);
}

/** True for what NO_PROXY lists, and for this machine, which a proxy would take to mean its own. */
export function bypassesProxy(url: URL, env: Variables = process.env): boolean {
  const host = plainHost(url.hostname);
  const range = ipaddr.isValid(host) ? ipaddr.process(host).range() : undefined;
  if (range === 'loopback' || range === 'unspecified' || THIS_MACHINE.test(host)) return true;
  const entries = (env.no_proxy || env.NO_PROXY || '').split(/[\s,]+/);
  return entries.some((entry) => entry && covers(entry, host, portOf(url)));
}

function firstProxy(names: string[], env: Variables): URL | undefined {
  for (const name of names) {
    const value = env[name]?.trim();
    if (!value) continue;
    const address = value.includes('://') ? value : `http://${value}`;
    if (/^https?:/i.test(address) && URL.canParse(address)) return new URL(address);
    // The value may hold a password.
    throw new FoyerError('invalid_config', `${name} must be an HTTP proxy, such as http://proxy.example:3128.`);
  }
  return undefined;
}

/** An entry is `*`, a range, or an address or a domain with an optional port. A domain covers its subdomains. */
function covers(entry: string, host: string, port: number): boolean {
  if (entry === '*') return true;
  const address = ipaddr.isValid(host) ? ipaddr.process(host) : undefined;
  if (ipaddr.isValidCIDR(entry)) {
    const range = ipaddr.parseCIDR(entry);
    return address?.kind() === range[0].kind() && address.match(range);
  }
  const [, written = entry, onlyPort] = (ipaddr.IPv6.isValid(entry) ? null : /^(.+):(\d+)$/.exec(entry)) ?? [];
  if (onlyPort && Number(onlyPort) !== port) return false;
  const name = plainHost(written).replace(/^\*?\./, '');
  if (address) return ipaddr.isValid(name) && ipaddr.process(name).toString() === address.toString();
  return host === name || host.endsWith(`.${name}`);
}
