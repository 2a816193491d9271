import { LRUCache } from 'lru-cache';
import type { Session } from './session.js';

const IDLE_MS = 5 * 60_000;

/**
 * Keeps one idle session for each key. A call has its session to itself, because a question in the older era does not
 * say which call it belongs to; a second call under the same key at the same time opens another.
 */
export class SessionPool {
  readonly #idle: LRUCache<string, Session>;
  readonly #closing = new Set<Promise<unknown>>();
  #closed = false;

  constructor(maxIdle: number) {
    this.#idle = new LRUCache({
      max: maxIdle,
      ttl: IDLE_MS,
      ttlAutopurge: true,
      dispose: (session, _key, reason) => {
        if (reason !== 'delete') this.discard(session);
      },
    });
  }

  take(key: string): Session | undefined {
    const session = this.#idle.get(key);
    if (!session) return undefined;
    this.#idle.delete(key);
    if (session.line.sound) return session;
    this.discard(session);
    return undefined;
  }

  give(key: string, session: Session): void {
    if (this.#closed || this.#idle.has(key) || !session.line.sound) this.discard(session);
    else this.#idle.set(key, session);
  }

  discard(session: Session): void {
    const closing = session
      .close()
      .catch(() => undefined)
      .finally(() => this.#closing.delete(closing));
    this.#closing.add(closing);
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#idle.purgeStale();
    for (const session of this.#idle.values()) this.discard(session);
    this.#idle.clear();
    await Promise.all(this.#closing);
  }
}
