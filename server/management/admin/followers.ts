import { isDeepStrictEqual } from 'node:util';
import type { Caller } from '../../../shared/admin/access.js';

interface Follower {
  caller: Caller;
  /** Resolves to nothing once the session has ended. */
  read(): Promise<Caller | undefined>;
  cut(): void;
}

/** What stays open on the strength of a session, as a socket does, and must close when the session ends or changes. */
export class Followers {
  readonly #all = new Set<Follower>();

  add(follower: Follower): () => void {
    this.#all.add(follower);
    return () => void this.#all.delete(follower);
  }

  async check(): Promise<void> {
    await Promise.all(
      [...this.#all].map(async (follower) => {
        if (!isDeepStrictEqual(await follower.read(), follower.caller) && this.#all.delete(follower)) follower.cut();
      }),
    );
  }
}
