import { randomId } from '../client/random-id.js';

// Who has this browser, as `localStorage` records it. An old loader may share it with today's chat, so it only ever grows.

export interface Tenure {
  /** When it was written, in epoch milliseconds. Every tab keeps to the newest. */
  at: number;
  /** Goes up at a logout and at a change of user. Whatever was stored in an earlier era is removed. */
  era: number;
  /** The user who has signed in during this era, if any. */
  user: string;
  /** The secret from which the server names this era's visitor, so that chats which connect at once get the same one. */
  seed: string;
}

/** What one tab tells the others. With no field, it is a logout in a browser that has nothing stored. */
export interface Notice {
  tenure?: Tenure;
  token?: string;
  /** A tab has borrowed a token that has now expired. */
  asks?: boolean;
}

export type Area = 'localStorage' | 'sessionStorage';

export const storageKey = (server: string, tenant?: string): string => `foyer:${tenant}:${server}`;

export const VACANT: Tenure = { at: 0, era: 0, user: '', seed: '' };
const AREAS: Area[] = ['localStorage', 'sessionStorage'];

export function readTenure(key: string): Tenure {
  try {
    return { ...VACANT, ...JSON.parse(localStorage.getItem(`${key}#tenure`) ?? '') };
  } catch {
    return VACANT;
  }
}

/** What follows when this user signs in or, with no user, after a logout. */
export function nextTenure(tenure: Tenure, user: string): Tenure {
  if (user && user === tenure.user) return tenure;
  const at = Math.max(Date.now(), tenure.at + 1);
  const anew = !user || tenure.user;
  return { at, era: anew ? at : tenure.era, user, seed: (!anew && tenure.seed) || randomId() };
}

export function writeTenure(key: string, tenure: Tenure): void {
  // In this order, a full storage has room for the record.
  sweep(key, tenure);
  try {
    localStorage.setItem(`${key}#tenure`, JSON.stringify(tenure));
  } catch {
    // The other tabs still hear of it.
  }
}

/** Back and Forward may build a page, and answer its requests, from a cache that is older than the last logout. */
export function isReplaying(): boolean {
  const [entry] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
  return entry?.type === 'back_forward' && document.readyState !== 'complete';
}

/** Removes what earlier eras stored. Whether this tab's panel is open is nobody's secret, and stays. */
export function sweep(key: string, { era }: Tenure): void {
  for (const area of AREAS) {
    for (const name of keptIn(area, key)) {
      const isOld = Number(/^\S*#(\d+)/.exec(name)?.[1] ?? 0) < era;
      if (isOld && (area === AREAS[0] || name !== key)) window[area].removeItem(name);
    }
  }
}

/** Someone has chatted here, so there may be an open panel to restore, a reply to count or a message to send. */
export function hasChatted(key: string): boolean {
  return AREAS.some((area) => keptIn(area, key).length);
}

/** The keys of this server's tenants that have stored something. */
export function storedTenants(server: string): string[] {
  return [...new Set(keysIn('localStorage').map(ownerOf))].filter(
    (key) => key === storageKey(server, key.split(':')[1]),
  );
}

/** None where storage is blocked. */
export function keysIn(area: Area): string[] {
  try {
    return Object.keys(window[area]);
  } catch {
    return [];
  }
}

const ownerOf = (name: string): string => name.replace(/([ #].*|:visitor|:user)$/, '');

const keptIn = (area: Area, key: string): string[] =>
  keysIn(area).filter((name) => ownerOf(name) === key && name !== `${key}#tenure`);
