/** Where the page is: `#/tenant/section/item?query`. A fragment needs nothing of the server, or of its prefix. */
export interface Route {
  tenant: string;
  section: string;
  item: string;
  query: URLSearchParams;
}

export function currentRoute(): Route {
  const [, path = '', query] = /^#\/([^?]*)\??(.*)/.exec(location.hash) ?? [];
  const [tenant = '', section = '', item = ''] = path.split('/').map(decoded);
  return { tenant, section: section || 'overview', item, query: new URLSearchParams(query) };
}

export function href(path: string[], query: Record<string, string | undefined> = {}): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return `#/${path.map(encodeURIComponent).join('/')}${given.length > 0 ? `?${new URLSearchParams(given)}` : ''}`;
}

/** Changes this page's query, without a new entry in the history. */
export function setQuery(changes: Record<string, string | undefined>): void {
  const { tenant, section, item, query } = currentRoute();
  location.replace(href([tenant, section, item].filter(Boolean), { ...Object.fromEntries(query), ...changes }));
}

function decoded(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}
