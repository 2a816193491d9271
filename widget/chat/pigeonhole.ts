import type { Unread } from '../../shared/events.js';
import { userOf } from '../client/claims.js';
import { fetchUnread } from '../client/fetch-unread.js';

const POLL_MS = 30_000;

/** What staff have left for one person, in any conversation. It asks over HTTP, so a closed widget holds no socket for it. */
export class Pigeonhole {
  unread: Unread | undefined;
  #asking = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;

  /** `token` gives none for a visitor who has never chatted. It renews an expired one only while something is `awaited`. */
  constructor(
    private readonly at: { server: string; tenant: string },
    private readonly token: (awaited?: boolean) => Promise<string> | string,
    private readonly changed: () => void,
  ) {}

  async check(): Promise<void> {
    const asking = ++this.#asking;
    clearTimeout(this.#timer);
    if (document.hidden) return;
    const token = await Promise.resolve(this.token(this.unread?.awaited)).catch(() => '');
    const unread = userOf(token) && (await fetchUnread(this.at.server, this.at.tenant, token));
    if (asking !== this.#asking) return;
    this.unread = unread || this.unread;
    if (this.unread?.awaited) this.#timer = setTimeout(() => this.check(), POLL_MS);
    if (unread) this.changed();
  }

  /** This conversation has been read. */
  take(conversationId: string): void {
    const { unread } = this;
    if (unread?.conversations[0]?.id === conversationId) unread.latest = undefined;
    if (unread) unread.conversations = unread.conversations.filter(({ id }) => id !== conversationId);
  }

  /** Forgets this person, and whatever is on its way for them. */
  empty(): void {
    this.#asking++;
    clearTimeout(this.#timer);
    this.unread = undefined;
  }
}
