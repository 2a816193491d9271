import { FoyerError } from '../../../../shared/errors.js';
import { type ApiDocument, fieldsOf, listOf, textOf, textsOf, Unusable } from './document.js';
import type { Operation } from './operations.js';

export function webUrl(text: string, base?: string): URL | undefined {
  const url = URL.canParse(text, base) ? new URL(text, base) : undefined;
  return url && /^https?:$/.test(url.protocol) && !url.username && !url.password ? url : undefined;
}

/** Where a contract's calls go: the document's server, or that of its first operation when it has none of its own. */
export function locate(document: ApiDocument, operations: Operation[], where: { url?: string; baseUrl?: string }): URL {
  const { root, version } = document;
  let servers = version === '2.0' ? swaggerServers(document, where.url) : serverUrls(root.servers);
  if (servers.length === 0 && operations.every((operation) => ownServers(operation).length > 0)) {
    servers = operations.flatMap(ownServers);
  }
  if (where.baseUrl) servers = [where.baseUrl];
  const urls = (servers.length > 0 ? servers : ['/']).flatMap((server) => usable(server, where.url) ?? []);
  const home = where.url && new URL(where.url).origin;
  const chosen = urls.find(({ origin }) => origin === home) ?? urls[0];
  if (chosen) return chosen;
  const found = servers[0]?.replace(/\/\/[^/]*@/, '//…@');
  const problem = found
    ? `The server address "${found}" is not a full http or https URL without a password.`
    : 'The document names no server.';
  throw new FoyerError('invalid_contract', `${problem} Give base_url, such as https://api.example.com/v1.`);
}

/** The path of an operation's own server. It must share the contract's origin, which is what a reviewer approves. */
export function basePathOf(operation: Operation, locator: URL, documentUrl?: string): string | undefined {
  const servers = ownServers(operation);
  if (servers.length === 0) return undefined;
  const url = servers
    .map((server) => usable(server, documentUrl ?? locator.href))
    .find((candidate) => candidate?.origin === locator.origin);
  if (url) return url.pathname === locator.pathname ? undefined : url.pathname;
  const reason = `it is served by ${servers[0]}, and this contract calls only ${locator.origin}`;
  throw new Unusable(`${reason}. Submit the document again with that base_url to use it`, 'other_server');
}

function usable(server: string, base?: string): URL | undefined {
  // Without a scheme, `api.example.com/v1` would be read as a path.
  const full = /^([\w-]+\.)+[a-z]{2,}(:\d+)?(\/|$)/i.test(server) ? `https://${server}` : server;
  const url = /[{}]/.test(full) ? undefined : webUrl(full, base);
  if (url) url.hash = '';
  return url;
}

function ownServers({ fields, pathItem }: Operation): string[] {
  const own = serverUrls(fields.servers);
  return own.length > 0 ? own : serverUrls(pathItem.servers);
}

function serverUrls(servers: unknown): string[] {
  return listOf(servers).flatMap((server) => {
    const { url, variables } = fieldsOf(server);
    const filled = textOf(url)?.replace(/\{([^{}]+)\}/g, (placeholder, name: string) => {
      const variable = fieldsOf(fieldsOf(variables)[name]);
      return String(variable.default ?? listOf(variable.enum)[0] ?? placeholder);
    });
    return filled ?? [];
  });
}

function swaggerServers({ root }: ApiDocument, documentUrl?: string): string[] {
  const home = documentUrl ? new URL(documentUrl) : undefined;
  const host = textOf(root.host);
  const basePath = `/${textOf(root.basePath) ?? ''}`.replace(/^\/+/, '/');
  if (!host) return home ? [basePath] : [];
  const declared = textsOf(root.schemes);
  const schemes = ['https', 'http'].filter((scheme) => declared.includes(scheme));
  const fallback = home?.protocol.slice(0, -1) ?? 'https';
  return (schemes.length > 0 ? schemes : [fallback]).map((scheme) => `${scheme}://${host}${basePath}`);
}
