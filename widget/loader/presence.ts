import type { TokenSource } from '../api.js';
import { claimsOf } from '../client/claims.js';
import { randomId } from '../client/random-id.js';

/** The site has named someone, but their token could not be fetched or read. */
export const UNKNOWN = '?';

/** Who has this browser. Every tab keeps to the newest record. */
export interface Tenure {
  /** When it was written, in epoch milliseconds. */
  at: number;
  /** Goes up at a logout and at a change of user. Whatever was stored in an earlier era is removed. */
  era: number;
  /** The user who has signed in during this era, if any. */
  user: string;
  /** The secret from which the server names this era's visitor, so that chats which connect at once get the same one. */
  seed: string;
}

/** What one tab tells the others. With no field, it is a logout in a browser that has nothing stored. */
interface Notice {
  tenure?: Tenure;
  token?: string;
  /** A tab has borrowed a token that has now expired. */
  asks?: boolean;
}

/**
 * Who is chatting with one tenant. A page has one, whichever script made it, and every chat there follows it.
 * An old loader's may serve today's chat, so its members only ever grow.
 */
export class Presence {
  tenure: Tenure = { at: 0, era: 0, user: '', seed: '' };
  /** Whom this page has a token for. Empty for a visitor. */
  user = '';
  /** The token that the site's function has only just given. */
  first: { token: string; at: number } | undefined;
  /** Settles when the latest `identify` knows its user. */
  pending: Promise<void> | undefined;
  /** What was asked for at an earlier `turn` than `since` was asked for by someone who has left. */
  turn = 0;
  since = 0;
  readonly listeners = new Set<() => void>();
  /** By who gave them, so that a token goes when its element does. One from another tab is under `this`. */
  readonly #sources = new Map<object, TokenSource>();
  /** The turn of the `identify` that counts. */
  #identified = 0;
  readonly #tabs: BroadcastChannel;

  constructor(readonly key: string) {
    this.#tabs = new BroadcastChannel(key);
    this.#tabs.onmessage = ({ data }) => this.#hear(data);
    // A tab that was frozen, or in the back-forward cache, may have heard nothing.
    for (const type of ['storage', 'pageshow', 'resume', 'visibilitychange'])
      addEventListener(type, () => this.check(), true);
    this.check();
  }

  get source(): TokenSource | undefined {
    return [...this.#sources.values()].pop();
  }

  get borrowed(): boolean {
    return this.#sources.has(this);
  }

  /** Starts every storage key of this era. */
  get scope(): string {
    return this.tenure.era ? `${this.key}#${this.tenure.era}` : this.key;
  }

  /** Someone has chatted here, so there may be an open panel to restore, a reply to count or a message to send. */
  get used(): boolean {
    return [...this.#keys('localStorage'), ...this.#keys('sessionStorage')].some((name) => name !== this.#record);
  }

  /** Catches up with the other tabs. */
  check(): void {
    const stored = this.#stored();
    if (!stored) return;
    if (stored.at < this.tenure.at) this.#store();
    else if (stored.seed !== this.tenure.seed || stored.at > this.tenure.at) this.#follow(stored);
  }

  /** Call it before the first connection. */
  begin(): void {
    this.check();
    if (this.tenure.at) return;
    // Any other tab's record outranks this one.
    this.tenure = { ...this.tenure, at: 1, seed: randomId() };
    this.#store();
  }

  identify(source: TokenSource, giver: object): void {
    this.check();
    const turn = ++this.turn;
    this.#identified = turn;
    const adopt = (token: string): void => {
      this.check();
      // A logout or a later call has come between.
      if (turn !== this.#identified && (this.pending || claimsOf(token).user !== (this.tenure.user || UNKNOWN))) return;
      this.pending = undefined;
      this.first = { token, at: Date.now() };
      if (this.user !== claimsOf(token).user) this.#sources.clear();
      for (const earlier of [this, giver]) this.#sources.delete(earlier);
      this.#sources.set(giver, source);
      this.name(token, turn);
    };
    if (typeof source === 'string') adopt(source);
    else this.pending = (async () => source())().then(adopt, () => adopt(''));
  }

  /** The page's source has given this token. A token that cannot be read still goes to the server, which says why. */
  name(token: string, turn: number): void {
    const { user } = claimsOf(token);
    const before = this.tenure.user;
    const replaces = !!user && !!before && user !== before;
    if (replaces || (this.user && this.user !== (user || UNKNOWN))) this.since = Math.max(this.since, turn);
    this.user = user || UNKNOWN;
    if (user && user !== before) this.#write(user, replaces);
    if (user) this.#tabs.postMessage({ tenure: this.tenure, token });
    this.#changed();
  }

  /** The page goes on without this giver's token. Nobody has logged out, so nothing is removed. */
  withdraw(giver: object): void {
    if (!this.#sources.delete(giver)) return;
    if (!this.source) this.user = '';
    this.#changed();
  }

  logout(): void {
    this.check();
    const leftSomething = this.tenure.at || this.used;
    this.#drop();
    if (leftSomething) this.#write('', true);
    this.#tabs.postMessage(leftSomething ? { tenure: this.tenure } : {});
    this.#changed();
  }

  #hear({ tenure, token, asks }: Notice): void {
    this.check();
    const { source } = this;
    if (asks) {
      for (const [giver, own] of this.#sources)
        if (own === source && typeof own !== 'string') this.identify(own, giver);
    } else if (tenure) {
      if (tenure.at > this.tenure.at) this.#follow(tenure);
      if (!token || tenure.era !== this.tenure.era || tenure.user !== this.tenure.user) return;
      if (this.user !== tenure.user) this.#sources.clear();
      // The page's own function is better than a token that will expire.
      if (typeof this.source !== 'function') this.#sources.set(this, token);
      this.user = tenure.user;
      this.#changed();
    } else if (!this.#stored()) {
      if (this.tenure.at) this.logout();
      else this.#drop();
    }
  }

  /** Asks the other tabs for a newer token than the borrowed one. */
  ask(): void {
    this.#tabs.postMessage({ asks: true });
  }

  #follow(tenure: Tenure): void {
    const ended = tenure.era !== this.tenure.era || (this.tenure.user && tenure.user !== this.tenure.user);
    this.tenure = tenure;
    if (ended && (!this.user || this.user !== tenure.user)) this.#drop();
    this.#sweep();
    this.#changed();
  }

  #drop(): void {
    this.#sources.clear();
    this.user = '';
    this.first = this.pending = undefined;
    this.#identified = 0;
    this.since = ++this.turn;
  }

  #write(user: string, anew: boolean): void {
    const { era, seed } = this.tenure;
    const at = Math.max(Date.now(), this.tenure.at + 1);
    this.tenure = { at, era: anew ? at : era, user, seed: (!anew && seed) || randomId() };
    // In this order, a full storage has room for the record.
    this.#sweep();
    this.#store();
  }

  #changed(): void {
    for (const listener of [...this.listeners]) listener();
  }

  get #record(): string {
    return `${this.key}#tenure`;
  }

  #stored(): Tenure | undefined {
    try {
      const stored = JSON.parse(localStorage.getItem(this.#record) ?? '');
      return stored.at > 0 ? stored : undefined;
    } catch {
      return undefined;
    }
  }

  #store(): void {
    try {
      localStorage.setItem(this.#record, JSON.stringify(this.tenure));
    } catch {
      // The other tabs still hear of it.
    }
  }

  #keys(area: Area): string[] {
    return keysIn(area).filter((name) => name.split(/[ #]|:(visitor|user)$/)[0] === this.key);
  }

  #sweep(): void {
    for (const area of ['localStorage', 'sessionStorage'] as const) {
      for (const name of this.#keys(area)) {
        const era = Number(/#(\w+)|$/.exec(name.split(' ')[0] ?? '')?.[1] ?? 0);
        // Whether this tab's panel is open is nobody's secret.
        if (era < this.tenure.era && (area === 'localStorage' || name !== this.key)) window[area].removeItem(name);
      }
    }
  }
}

export function isTokenSource(value: unknown): value is TokenSource {
  return !!value && /string|function/.test(typeof value);
}

export type Area = 'localStorage' | 'sessionStorage';

/** None where storage is blocked. */
export function keysIn(area: Area): string[] {
  try {
    return Object.keys(window[area]);
  } catch {
    return [];
  }
}

const REGISTRY: unique symbol = Symbol.for('foyer.presences');

/** The page's presences, by storage key. They hang on the document, since the loader and the chat share no module. */
export function presences(): Map<string, Presence> {
  const page: Document & { [REGISTRY]?: Map<string, Presence> } = document;
  page[REGISTRY] ??= new Map();
  return page[REGISTRY];
}

export function presenceOf(key: string): Presence {
  const presence = presences().get(key) ?? new Presence(key);
  presences().set(key, presence);
  return presence;
}
