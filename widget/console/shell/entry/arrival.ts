import type { Admin } from 'foyer-chat/admin';

const FLOW = 'foyer-console:sso';

/** What the page was opened with, other than a place in the console. */
export type Arrival =
  | { kind: 'link' | 'invitation' | 'reset'; token: string }
  | { kind: 'sso'; flow: string; query: string; invitation?: string };

/** Goes to the OpenID Connect provider, which sends the browser back to this page. */
export async function leaveForProvider(
  admin: Admin,
  purpose: { invitation?: string; connect?: boolean },
): Promise<void> {
  const { url, flow } = await admin.session.startSso(purpose);
  const hash = purpose.invitation ? '' : location.hash;
  sessionStorage.setItem(FLOW, JSON.stringify({ flow, hash, invitation: purpose.invitation }));
  location.assign(url);
}

/** An invitation or a reset stays in the address until it is used, so that a reload does not lose it. */
export function takeArrival(): Arrival | undefined {
  const query = location.search;
  if (new URLSearchParams(query).has('state')) {
    const { flow = '', hash = '', invitation } = JSON.parse(sessionStorage.getItem(FLOW) ?? '{}');
    sessionStorage.removeItem(FLOW);
    showAddress(hash);
    return { kind: 'sso', flow, query, invitation };
  }
  const given = new URLSearchParams(location.hash.slice(1));
  const kind = (['link', 'invitation', 'reset'] as const).find((name) => given.has(name));
  if (kind === 'link') showAddress('');
  return kind && { kind, token: given.get(kind) ?? '' };
}

export function showAddress(hash: string): void {
  history.replaceState(null, '', location.pathname + hash);
}
