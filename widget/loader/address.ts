import type { Appearance, PageOpening } from '../../shared/session.js';

const POLL_MS = 400;

/** What the tenant says at this address: the first of its `pages` that matches. */
export function openingHere(appearance: Appearance | undefined): PageOpening | undefined {
  return appearance?.pages?.find(({ match }) => RegExp(match, 'i').test(location.href));
}

/** Calls `listener` after a single-page app may have moved on. The page's `history` is left as it is. */
export function followAddress(listener: () => void, signal: AbortSignal): void {
  let { href } = location;
  const check = (): void => {
    if (signal.aborted) clearInterval(poll);
    else if (href !== location.href) {
      href = location.href;
      listener();
    }
  };
  // Not every browser has the Navigation API. Its event comes from inside the router's own call, so that may finish first.
  const { navigation } = window as { navigation?: Partial<EventTarget> };
  const poll = navigation?.addEventListener ? undefined : setInterval(check, POLL_MS);
  navigation?.addEventListener?.('currententrychange', () => setTimeout(check), { signal });
}
