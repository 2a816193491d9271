import type { TokenSource } from '../api.js';
import { claimsOf, userOf } from '../client/claims.js';
import { randomId } from '../client/random-id.js';
import {
  hasChatted,
  isReplaying,
  type Notice,
  nextTenure,
  readTenure,
  sweep,
  type Tenure,
  VACANT,
  writeTenure,
} from '../loader/tenure.js';

/** The site has named someone, but their token could not be fetched or read. */
export const UNKNOWN = '?';
/** For this long, the token that told who is signing in also serves their connection, which spares the site a call. */
export const FIRST_TOKEN_MS = 5000;
const LENDER_PATIENCE_MS = 3000;

interface Identifying {
  /** What the source has only just given. */
  first?: string | Promise<string>;
  /** The call, or its token, may have come from the browser's cache. */
  replayed?: boolean;
}

/** Who is chatting with one tenant. A page has one, which follows the other tabs, and every chat there follows it. */
export class Presence {
  tenure = VACANT;
  /** Whom this page has a token for. Empty for a visitor. */
  user = '';
  /** Settles when the latest `identify` knows its user. */
  pending: Promise<void> | undefined;
  /** What was asked for at an earlier `turn` than `since` was asked for by someone who has left. */
  turn = 0;
  since = 0;
  /** The browser rebuilt this page as it was for someone who has left. */
  outdated = false;
  readonly listeners = new Set<() => void>();
  /** By who gave them, so that a token goes when its element does. One from another tab is under `this`. */
  readonly #sources = new Map<object, TokenSource>();
  /** The turn of the `identify` that counts. */
  #identified = 0;
  #first: { token: string; at: number } | undefined;
  #last = '';
  readonly #tabs: BroadcastChannel;

  constructor(readonly key: string) {
    this.#tabs = new BroadcastChannel(key);
    this.#tabs.onmessage = ({ data }) => this.hear(data);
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

  /** Catches up with the other tabs. */
  check(): void {
    const stored = readTenure(this.key);
    if (!stored.at) return;
    if (stored.at < this.tenure.at) writeTenure(this.key, this.tenure);
    else if (stored.seed !== this.tenure.seed || stored.at > this.tenure.at) this.#follow(stored);
  }

  /** Call it before the first connection. */
  begin(): void {
    this.check();
    if (this.tenure.at) return;
    // Any other tab's record outranks this one.
    this.tenure = { ...VACANT, at: 1, seed: randomId() };
    writeTenure(this.key, this.tenure);
  }

  identify(source: TokenSource, giver: object, { first, replayed = isReplaying() }: Identifying = {}): void {
    this.check();
    const turn = ++this.turn;
    this.#identified = turn;
    const adopt = (token: string): void => {
      this.check();
      const user = userOf(token);
      // After a logout or a later call, the token counts only if its user is the one who is there now.
      if (turn !== this.#identified && (this.pending || !user || user !== this.tenure.user)) return;
      if (replayed && this.#isOutdated(token)) {
        this.outdated = true;
        this.#drop();
        this.#changed();
        return;
      }
      this.pending = undefined;
      this.#first = { token, at: Date.now() };
      this.#last = token;
      if (this.user !== user) this.#sources.clear();
      for (const earlier of [this, giver]) this.#sources.delete(earlier);
      this.#sources.set(giver, source);
      this.#name(token, turn);
    };
    if (typeof source === 'string') adopt(source);
    else this.pending = (async () => first ?? source())().then(adopt, () => adopt(''));
  }

  /** The page goes on without this giver's token. Nobody has logged out, so nothing is removed. */
  withdraw(giver: object): void {
    if (!this.#sources.delete(giver)) return;
    if (!this.source) this.user = '';
    this.#changed();
  }

  /** A browser in which nothing was stored stays so. */
  logout(): void {
    this.check();
    this.#drop();
    if (this.tenure.at || hasChatted(this.key)) this.#pass('');
    this.#tell({ tenure: this.tenure.at ? this.tenure : undefined });
    this.#changed();
  }

  /** The token for one connection. If it turns out to be someone else's, the page's chats close before it is used. */
  readonly token = async (): Promise<string> => {
    if (this.borrowed && Number(claimsOf(`${this.source}`).exp) * 1000 < Date.now()) {
      this.#tell({ asks: true });
      await this.changeOr(new Promise((resolve) => setTimeout(resolve, LENDER_PATIENCE_MS)));
    }
    const [source = '', first] = [this.source, this.#first];
    this.#first = undefined;
    if (typeof source === 'string') return source;
    if (first?.token && first.at > Date.now() - FIRST_TOKEN_MS) return first.token;
    const token = await source();
    this.#last = token;
    this.check();
    // What was asked for while the user was unknown was asked for by this one.
    if ((userOf(token) || UNKNOWN) !== this.user && source === this.source)
      this.#name(token, this.user === UNKNOWN ? this.since : ++this.turn);
    return token;
  };

  /** The token that the site last gave, for a request that is not worth a call of its function. Empty once it has expired. */
  get recentToken(): string {
    const token = typeof this.source === 'string' ? this.source : this.#last;
    return userOf(token) === this.user && Number(claimsOf(token).exp) * 1000 > Date.now() ? token : '';
  }

  /** Resolves at the next change, or when `limit` does. */
  changeOr(limit: Promise<unknown>): Promise<void> {
    return new Promise((resolve) => {
      const done = (): void => {
        this.listeners.delete(done);
        resolve();
      };
      this.listeners.add(done);
      void limit.then(done);
    });
  }

  hear({ tenure, token, asks }: Notice): void {
    this.check();
    if (asks) {
      const [giver, source] = [...this.#sources].pop() ?? [];
      if (giver && typeof source === 'function') this.identify(source, giver);
    } else if (tenure) {
      if (tenure.at > this.tenure.at) this.#follow(tenure);
      if (token && tenure.era === this.tenure.era && tenure.user === this.tenure.user) this.#borrow(token);
    } else if (!readTenure(this.key).at) {
      if (this.tenure.at) this.logout();
      else this.#drop();
    }
  }

  /** It is not the present user's, and nothing shows that it was signed after the last person left. */
  #isOutdated(token: string): boolean {
    const { era, user } = this.tenure;
    return era > 0 && userOf(token) !== user && !(Number(claimsOf(token).iat) * 1000 > era);
  }

  /** A token that cannot be read still goes to the server, which says what is wrong with it. */
  #name(token: string, turn: number): void {
    const user = userOf(token);
    const { era } = this.tenure;
    if (user) {
      this.#pass(user);
      this.#tell({ tenure: this.tenure, token });
    }
    const someoneLeft = era !== this.tenure.era || (this.user && this.user !== (user || UNKNOWN));
    if (someoneLeft) this.since = Math.max(this.since, turn);
    this.user = user || UNKNOWN;
    this.#changed();
  }

  #borrow(token: string): void {
    if (this.user !== this.tenure.user) this.#sources.clear();
    // The page's own function is better than a token that will expire.
    if (typeof this.source !== 'function') this.#sources.set(this, token);
    this.user = this.tenure.user;
    this.#changed();
  }

  #follow(tenure: Tenure): void {
    const ended = tenure.era !== this.tenure.era || (this.tenure.user && tenure.user !== this.tenure.user);
    this.tenure = tenure;
    if (ended && (!this.user || this.user !== tenure.user)) this.#drop();
    sweep(this.key, tenure);
    this.#changed();
  }

  #drop(): void {
    this.#sources.clear();
    this.user = '';
    this.#first = this.pending = undefined;
    this.#identified = 0;
    this.since = ++this.turn;
  }

  #pass(user: string): void {
    this.tenure = nextTenure(this.tenure, user);
    writeTenure(this.key, this.tenure);
  }

  #tell(notice: Notice): void {
    this.#tabs.postMessage(notice);
  }

  #changed(): void {
    for (const listener of [...this.listeners]) listener();
  }
}

export function isTokenSource(value: unknown): value is TokenSource {
  return !!value && /string|function/.test(typeof value);
}

/** The page's presences, by storage key. */
export const presences = new Map<string, Presence>();

export function presenceOf(key: string): Presence {
  const presence = presences.get(key) ?? new Presence(key);
  presences.set(key, presence);
  return presence;
}
