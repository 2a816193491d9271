// A pass travels beside the address, so that it is in no link, history entry or referrer, and no router sees it.

const KEY = 'foyer-pass=';
/** As long as the server waits for the page. */
const LIFE_SECONDS = 20;

export interface Carried {
  pass: string;
  signedIn: boolean;
}

const setCookie = (value: string, domain: string, seconds: number): void => {
  const secure = location.protocol === 'https:' ? ';secure' : '';
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs TLS, and a newer browser than the widget does.
  document.cookie = `${KEY}${value};domain=${domain};path=/;max-age=${seconds};samesite=lax${secure}`;
};

/**
 * Leaves a pass for the next page: in a cookie where the browser lets the two hosts share one, or else as the name of
 * the tab, unless the site uses that. False if neither can be done.
 */
export function leavePass(tenant: string, to: URL, { pass, signedIn }: Carried): boolean {
  let domain = location.hostname;
  while (domain && !`.${to.hostname}`.endsWith(`.${domain}`)) domain = domain.replace(/^[^.]*\.?/, '');
  const value = [to.origin, tenant, domain, signedIn || '', pass].join('|');
  if (domain) setCookie(value, domain, LIFE_SECONDS);
  if (document.cookie.includes(pass)) return true;
  if (window !== top || (window.name && !window.name.startsWith(KEY))) return false;
  window.name = KEY + value;
  return true;
}

/** Removes and gives the pass that was left for this origin and tenant. */
export function takePass(tenant: string): Carried | undefined {
  const { name } = window;
  for (const entry of [...document.cookie.split('; '), name]) {
    const [to, owner, domain = '', signedIn, pass] = entry.split('|');
    if (!to?.startsWith(KEY) || owner !== tenant) continue;
    // A name stays with its tab, so one that was meant for another origin must not travel on.
    if (entry === name) window.name = '';
    if (to !== KEY + location.origin || !pass) continue;
    if (entry !== name) setCookie('', domain, 0);
    return { pass, signedIn: !!signedIn };
  }
  return undefined;
}
