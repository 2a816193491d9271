import { FoyerError } from './errors.js';

const NUMERIC_HOST = /^([\d.]+|\[.*\])$/;
const LOCAL_HOST = /^(127\.|10\.|192\.168\.|172\.(1[6-9]|2\d|3[01])\.)[\d.]+$|^\[::1\]$|(^|\.)localhost$/;
/** `acme.com` or `acme.co.uk`, but not `shop.acme.com`. */
const BARE_DOMAIN = /^[^.]+\.((co|com|org|net|ac|gov|edu|ne|or)\.[a-z]{2}|[^.]+)$/;

/** Whether only machines on the same network can reach it. */
export function isLocalHost(hostname: string): boolean {
  return LOCAL_HOST.test(hostname);
}

/** What someone who typed this may mean, the likeliest first. Throws `invalid_request`, with a problem at `address`. */
export function addressesMeant(typed: string): [URL, ...URL[]] {
  const text = typed.replace(/\p{Cf}/gu, '').replace(/^[\s"'“‘<(]+|[\s"'”’>.,;]+$/g, '');
  const [, scheme, rest = ''] = /^(?:(https?)(?::[/\\]*|;?[/\\]+)|\/\/)?(.*)$/is.exec(text) ?? [];
  const [host = ''] = rest.split(/[/\\?#]/);
  if (text === '') refuse('Give your site’s address, such as acme.com.');
  if (/^[a-z-]+:\/\//i.test(rest)) refuse('Give a web address, such as acme.com or https://acme.com.');
  if (host.includes('@')) refuse('This looks like an email address or a login. Give the site alone, such as acme.com.');
  const under = (protocol: string): URL => {
    const url = URL.canParse(`${protocol}://${rest}`) ? new URL(`${protocol}://${rest}`) : undefined;
    const isWhole = url && /^([\w-]+\.)+[\w-]+$|^localhost$|^\[/.test(url.hostname) && !/^\d+$/.test(host);
    if (!url || !(isWhole || (scheme && /^[\w-]+$/.test(url.hostname))))
      refuse('This is not a whole address. Copy it from your browser’s address bar, or type one such as acme.com.');
    url.hash = '';
    return url;
  };
  if (scheme) return [under(scheme.toLowerCase())];
  const [secure, plain] = [under('https'), under('http')];
  return isLocalHost(plain.hostname) ? [plain, secure] : [secure, plain];
}

/** A site's origin, and its twin with or without `www`, which often serves the same pages. */
export function originsOf({ protocol, host, hostname, origin }: URL): string[] {
  const bare = hostname.replace(/^www\./, '');
  if (NUMERIC_HOST.test(hostname) || isLocalHost(hostname) || !BARE_DOMAIN.test(bare)) return [origin];
  return [origin, `${protocol}//${bare === hostname ? `www.${host}` : host.slice(4)}`];
}

function refuse(message: string): never {
  throw new FoyerError('invalid_request', message, { problems: [{ path: 'address', message }] });
}
