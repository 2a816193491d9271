/** What a page's Content Security Policies lack for the tag to load and connect, such as `script-src https://…`. */
export function lackingIn(policies: string[], page: URL, script: URL, nonce: string | undefined): string[] {
  const socket = new URL(script.origin.replace(/^http/, 'ws'));
  const lacking = policies.flatMap((policy) => {
    const directives = policy.split(';').map((directive) => directive.trim().split(/\s+/));
    const governing = (...names: string[]): string[] =>
      names.flatMap((name) => directives.filter(([first]) => first?.toLowerCase() === name))[0] ?? [];
    const allows = (sources: string[], url: URL): boolean => sources.some((source) => fits(source, url, page));

    const [scripts, ...sources] = governing('script-src-elem', 'script-src', 'default-src');
    const hasNonce = sources.includes(`'nonce-${nonce}'`);
    const needsNonce = sources.includes("'strict-dynamic'");
    const loads = !scripts || hasNonce || (!needsNonce && allows(sources, script));
    const [connections, ...hosts] = governing('connect-src', 'default-src');
    const closed = connections ? [new URL(script.origin), socket].filter((url) => !allows(hosts, url)) : [];
    return [
      ...(loads ? [] : [needsNonce ? 'the page’s nonce on the tag' : `${scripts} ${script.origin}`]),
      ...(closed.length > 0 ? [`connect-src ${closed.map(({ origin }) => origin).join(' ')}`] : []),
    ];
  });
  return [...new Set(lacking)];
}

function fits(source: string, url: URL, page: URL): boolean {
  if (source === '*') return true;
  if (source.toLowerCase() === "'self'") return url.host === page.host;
  const allowsScheme = (scheme: string): boolean => [`${scheme}:`, `${scheme}s:`].includes(url.protocol);
  if (/^[a-z]+:$/i.test(source)) return allowsScheme(source.toLowerCase().slice(0, -1));
  const [, scheme = page.protocol.slice(0, -1), host = '', port = ''] =
    /^(?:([a-z]+):\/\/)?([^/:']+)(?::(\d+|\*))?/.exec(source.toLowerCase()) ?? [];
  const hostFits = host.startsWith('*') ? url.hostname.endsWith(host.slice(1)) : url.hostname === host;
  const usualPort = url.protocol.endsWith('s:') ? '443' : '80';
  return allowsScheme(scheme) && hostFits && (port === '*' || (port || usualPort) === (url.port || usualPort));
}
