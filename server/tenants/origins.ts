const SCHEMES = /^(https?|capacitor|ionic|tauri|app|[a-z-]+-extension)$/;
const DEFAULT_PORTS: Record<string, string> = { http: '80', https: '443' };
/** Stands in for `*` while a pattern goes through the URL parser, which lowers its case and encodes its host. */
const STAR = 'foyer-wildcard';

interface Origin {
  scheme: string;
  host: string;
  /** Empty for the scheme's default. */
  port: string;
}

/** Whether a browser's `Origin` header fits one of a tenant's `origins`. A `*` never spans a dot. */
export function originAllowed(origin: string, patterns: readonly string[]): boolean {
  const actual = origin.includes('*') ? undefined : parse(origin);
  if (!actual) return false;
  return patterns.some((text) => {
    const pattern = parse(text);
    return (
      pattern?.scheme === actual.scheme &&
      (pattern.port === '*' || pattern.port === actual.port) &&
      hostFits(actual.host, pattern.host)
    );
  });
}

/** What is wrong with an entry of `origins`, and the fix; undefined if nothing is. */
export function originProblem(pattern: string): string | undefined {
  if (pattern === '*') {
    return 'would let any site spend your model budget. List each site, such as "https://*.example.com" or "http://localhost:*".';
  }
  if (!pattern.includes('://')) {
    return `has no scheme. Write "${/^(localhost|127\.)/.test(pattern) ? 'http' : 'https'}://${pattern}".`;
  }
  const [, base, rest] = /^([^/]*\/\/[^/?#]*)(.*)$/s.exec(pattern) ?? [];
  if (rest && rest !== '/') return `has a path, and browsers send none. Write "${base}".`;
  const origin = parse(pattern);
  if (!origin)
    return 'is not an origin. Write a scheme, a host and perhaps a port, such as "https://shop.example.com".';
  const [first = '', ...domain] = origin.host.split('.');
  if (pattern.split('*').length > 2 || domain.join('').includes('*')) {
    return 'may have one "*", in the first label or as the port: "https://*.example.com" or "http://localhost:*".';
  }
  if (first.includes('*') && domain.length < 2 && domain[0] !== 'localhost') {
    return 'would admit other people\'s sites. Put your own domain after the "*", as in "https://*.example.com".';
  }
  return undefined;
}

function parse(text: string): Origin | undefined {
  const match = /^([a-z-]+):\/\/(\[[\da-f:.]+\]|[^\s/:@?#\\]+)(?::(\d{1,5}|\*))?\/?$/i.exec(text);
  const [, rawScheme = '', rawHost = '', port = ''] = match ?? [];
  const scheme = rawScheme.toLowerCase();
  const url = `http://${rawHost.replaceAll('*', STAR)}`;
  if (!SCHEMES.test(scheme) || !URL.canParse(url) || Number(port) > 65_535) return undefined;
  const { hostname } = new URL(url);
  const host = rawHost.includes('*') ? hostname.replaceAll(STAR, '*') : hostname;
  return { scheme, host, port: port === DEFAULT_PORTS[scheme] ? '' : port };
}

function hostFits(host: string, pattern: string): boolean {
  const [before = '', after] = pattern.split('*');
  if (after === undefined) return host === pattern;
  const middle = host.slice(before.length, host.length - after.length);
  return host === before + middle + after && /^[\w-]+$/.test(middle);
}
