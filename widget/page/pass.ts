// How a pass reaches the next page. No link can set a cookie, or make a browser come from Foyer's relay page.

const KEY = 'foyer-pass';
/** As long as the server waits for the page. */
const LIFE_SECONDS = 20;
const IN_COOKIE = /^foyer-pass=(.+)/;
const IN_FRAGMENT = /.foyer-pass-([A-Za-z\d]+)$/;

export interface Carried {
  tenant: string;
  pass: string;
  signedIn: boolean;
}

interface Packed extends Carried {
  to: string;
  /** Of the cookie, if it is in one. */
  domain?: string;
}

/** Letters and digits only, for pages that use their fragment as a selector. */
const pack = (packed: Packed): string => btoa(JSON.stringify(packed)).replace(/=+$/, '');

function unpack(text: string, place: RegExp): Packed | undefined {
  try {
    return JSON.parse(atob(place.exec(text)?.[1] ?? ''));
  } catch {
    return undefined;
  }
}

function setCookie(value: string, domain: string | undefined, seconds: number): void {
  const secure = location.protocol === 'https:' ? ';secure' : '';
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs TLS, and a newer browser than the widget does.
  document.cookie = `${KEY}=${value};domain=${domain};path=/;max-age=${seconds};samesite=lax${secure}`;
}

/** Leaves the pass in a cookie, and says whether the browser lets the two hosts share one. */
export function leaveInCookie(to: URL, carried: Carried): boolean {
  let domain = location.hostname;
  while (domain && !`.${to.hostname}`.endsWith(`.${domain}`)) domain = domain.replace(/^[^.]*\.?/, '');
  const value = pack({ ...carried, to: to.origin, domain });
  if (domain.includes('.') || to.hostname === location.hostname) setCookie(value, domain, LIFE_SECONDS);
  return document.cookie.includes(value);
}

/** The address with the pass in its fragment, which no server or referrer is sent. A router reads it there as a query. */
export function withPass({ href, hash, origin }: URL, carried: Carried): string {
  const joint = !href.includes('#') ? '#' : hash.includes('?') ? '&' : '?';
  return `${href}${joint}${KEY}-${pack({ ...carried, to: origin })}`;
}

/** Removes and gives the pass that was left for this origin and tenant. */
export function takePass(tenant: string): (Carried & { inAddress: boolean }) | undefined {
  const inAddress = unpack(location.hash, IN_FRAGMENT);
  if (inAddress?.tenant === tenant) {
    const asked = location.href.replace(IN_FRAGMENT, '');
    // A place on the page is gone to as a link would, so that the page scrolls and its router hears.
    if (asked.includes('#')) location.replace(asked);
    else history.replaceState(history.state, '', asked);
    return inAddress.to === location.origin ? { ...inAddress, inAddress: true } : undefined;
  }
  const inCookie = document.cookie
    .split('; ')
    .map((entry) => unpack(entry, IN_COOKIE))
    .find((packed) => packed?.tenant === tenant && packed.to === location.origin);
  if (inCookie) setCookie('', inCookie.domain, 0);
  return inCookie && { ...inCookie, inAddress: false };
}
