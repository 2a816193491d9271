// How a pass travels in an address. Any link can put one there, so that alone takes no visitor along: see `crossing.ts`.

const IN_FRAGMENT = /.foyer-pass-([A-Za-z\d]+)$/;

export interface Carried {
  tenant: string;
  pass: string;
  signedIn: boolean;
  /** On the way back from Foyer's check: the secret that this origin sent there, or empty if the check failed. */
  proof?: string;
}

/** The address with the pass in its fragment, which no server or referrer is sent. A router reads it there as a query. */
export function withPass({ href, hash, origin }: URL | Location, carried: Carried): string {
  const joint = !href.includes('#') ? '#' : hash.includes('?') ? '&' : '?';
  // Letters and digits only, for pages that use their fragment as a selector.
  return `${href}${joint}foyer-pass-${btoa(JSON.stringify({ ...carried, to: origin })).replace(/=+$/, '')}`;
}

/** Removes and gives the pass that was brought for this origin and tenant. */
export function takePass(tenant: string): Carried | undefined {
  const carried = inAddress();
  if (carried?.tenant !== tenant) return undefined;
  const asked = location.href.replace(IN_FRAGMENT, '');
  // A place on the page is gone to as a link would, so that the page scrolls and its router hears.
  if (asked.includes('#')) location.replace(asked);
  else history.replaceState(history.state, '', asked);
  return carried.to === location.origin ? carried : undefined;
}

function inAddress(): (Carried & { to: string }) | undefined {
  try {
    return JSON.parse(atob(IN_FRAGMENT.exec(location.hash)?.[1] ?? ''));
  } catch {
    return undefined;
  }
}
