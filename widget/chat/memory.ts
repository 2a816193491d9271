import type { Chat } from '../client/chat.js';
import { keysIn } from '../loader/tenure.js';
import { Desk } from './desk.js';
import type { Presence } from './presence.js';
import { Stored } from './storage.js';

const HOUR_MS = 3_600_000;
const BLANK = { anonymousToken: '', signIns: 0, user: '', seenIn: '', seen: 0, listenUntil: 0 };

/** What the widget keeps between pages for one era of a `Presence`. A signed token is never part of it. */
export class Memory {
  /** Shared by every tab. `listenUntil` is how long a closed widget still connects, to count replies. */
  readonly browser: Stored<typeof BLANK>;
  // A page often starts anonymous and identifies its user a moment later, so each has a desk of their own.
  readonly visitorDesk: Desk;
  readonly userDesk: Desk;

  readonly scope: string;
  /** Tells this tab's things from those of the same era before the site cleared `localStorage`, as many do at a logout. */
  readonly #stamp: Stored<{ seed: string }>;

  constructor({ scope, tenure }: Presence, seat: string) {
    this.scope = scope;
    this.#stamp = new Stored('sessionStorage', `${scope} stamp`, { seed: '' });
    if (!tenure.seed.startsWith(this.#stamp.read().seed)) {
      for (const name of keysIn('sessionStorage')) if (name.startsWith(`${scope} `)) sessionStorage.removeItem(name);
    }
    this.browser = new Stored('localStorage', scope, BLANK);
    this.visitorDesk = new Desk(`${scope} visitor`, seat);
    this.userDesk = new Desk(`${scope} user`, seat);
  }

  /** Only the start of the seed is kept, since the whole is a secret and a sleeping tab cannot be made to forget. */
  stamp(seed: string): void {
    this.#stamp.write({ seed: seed.slice(0, 6) });
  }

  /** What a visitor presents. A visitor who has signed in is retired, so each sign-in makes the seed name another. */
  visitorToken(seed: string): string {
    return this.browser.read().anonymousToken || this.seedAfter(seed, 0);
  }

  /** Names the browser's visitor after this many more sign-ins. */
  seedAfter(seed: string, signIns: number): string {
    return `seed:${seed}:${this.browser.read().signIns + signIns}`;
  }

  /** The server has moved this visitor's conversations to the user. */
  retire(visitorToken: string): void {
    const { anonymousToken, signIns } = this.browser.read();
    if (visitorToken && anonymousToken === visitorToken)
      this.browser.write({ anonymousToken: '', signIns: signIns + 1 });
  }

  listen({ session, messages, handoff }: Chat, user: string): void {
    const last = messages.at(-1);
    if (session && last)
      this.browser.write({ user, listenUntil: Date.parse(last.createdAt) + (handoff ? 24 * HOUR_MS : HOUR_MS) });
  }

  /** Counts the replies that came after the last one seen in any tab. */
  unread({ conversationId, messages }: Chat, looking: boolean): number {
    if (!conversationId) return 0;
    const replies = messages.filter(({ role, status }) => role !== 'user' && status !== 'working');
    if (looking || !this.browser.read().seenIn) {
      this.browser.write({ seenIn: conversationId, seen: replies.at(-1)?.seq ?? 0 });
    }
    const { seenIn, seen } = this.browser.read();
    return seenIn === conversationId ? replies.filter(({ seq, feedback }) => seq > seen && !feedback).length : 0;
  }
}
