/** The longest id that a document can have. */
export const MAX_URL_CHARS = 2048;
const TRACKING = /^(utm_\w+|gclid|fbclid|msclkid|mc_[ce]id|_ga|_gl|phpsessid|jsessionid)=/i;
/** A link with one of these is a search, another view of a list, or something that a visit would do. */
const NOT_A_PAGE =
  /^(q|s|query|search|sort\w*|order(_?by)?|filter\w*|action|do|add[-_]to[-_]\w+|remove\w*|delete\w*|log_?out|unsubscribe|replytocom|share|print|redirect\w*|return_?(to|url)|\w*nonce|\w*token|[CO])$/i;
const ASSET =
  /\.(png|jpe?g|gif|webp|avif|svg|ico|css|json|woff2?|ttf|mp[34]|webm|mov|wav|zip|gz|tgz|xz|bz2|7z|tar|exe|msi|dmg|pkg|deb|rpm|apk|iso)$/i;

/** The link as a whole URL without its fragment, if it stays on the site. */
export function onSite(link: string, base: string): string | undefined {
  if (link.length > MAX_URL_CHARS || !URL.canParse(link, base)) return undefined;
  const url = new URL(link, base);
  url.hash = '';
  const siteOf = ({ host }: URL): string => host.replace(/^www\./, '');
  const isOnSite = /^https?:$/.test(url.protocol) && siteOf(url) === siteOf(new URL(base));
  return isOnSite && url.href.length <= MAX_URL_CHARS ? url.href : undefined;
}

export function withoutTracking(address: string): string {
  const url = new URL(address);
  url.search = url.search
    .slice(1)
    .split('&')
    .filter((part) => !TRACKING.test(part))
    .join('&');
  return url.href;
}

export function mayBeDocument(url: string): boolean {
  const { pathname, searchParams } = new URL(url);
  // Sphinx publishes each page's source beside it.
  if (ASSET.test(pathname) || /\/_sources\/.*\.txt$/.test(pathname)) return false;
  return ![...searchParams.keys()].some((name) => NOT_A_PAGE.test(name));
}

/** The same for the spellings of an address that every server takes as one. */
export function pageKey(url: string): string {
  const { host, pathname, search } = new URL(url);
  return `${host.replace(/^www\./, '')}${unescaped(pathname).replace(/\/(index\.html?)?$/, '')}${search}`;
}

/** The same for addresses that some servers take as one: they differ in letter case or in their query. */
export function looseKey(url: string): string {
  return pageKey(url.replace(/\?.*/, '')).toLowerCase();
}

/** `section` is a path that ends in `/`. */
export function isUnder(url: string, section: string): boolean {
  return `${unescaped(new URL(url).pathname)}/`.toLowerCase().startsWith(unescaped(section).toLowerCase());
}

function unescaped(path: string): string {
  try {
    return decodeURI(path);
  } catch {
    return path;
  }
}
