import type { Logger } from 'pino';
import type { InboxEvent, InboxWatch, Typist } from '../../../shared/admin/inbox.js';
import type { Conversations } from '../../conversations/conversations.js';
import { inboxVersions, type Reach, readEntries, type Versions } from './entries.js';
import { Watcher } from './watcher.js';

/**
 * Keeps this process's watchers of the inbox up to date. A notice only says which conversation to read again, and one
 * loop does all the reading, so nobody is sent an older state after a newer one.
 */
export class InboxFeed {
  readonly #conversations: Conversations;
  readonly #log: Logger;
  readonly #watchers = new Set<Watcher>();
  readonly #stale = new Set<string>();
  #isReading = false;

  constructor(conversations: Conversations, log: Logger) {
    this.#conversations = conversations;
    this.#log = log;
  }

  watch(reach: Reach, listener: (event: InboxEvent) => unknown): InboxWatch {
    const watcher = new Watcher(reach, async (event) => {
      try {
        if (this.#watchers.has(watcher)) await listener(event);
      } catch (error) {
        this.#log.error({ err: error }, 'A watcher of the inbox failed');
      }
    });
    this.#watchers.add(watcher);
    void this.#catchUp();
    return {
      follow: (conversationId) => {
        watcher.follow(conversationId);
        if (conversationId) this.changed(conversationId);
      },
      close: () => void this.#watchers.delete(watcher),
    };
  }

  /** With its `tenant`, it may be new to the inbox. Without, it matters only to those who have it already. */
  changed(conversationId: string, tenant?: string): void {
    for (const watcher of this.#watchers) {
      if (!watcher.has(conversationId) && !(tenant && watcher.covers(tenant))) continue;
      this.#stale.add(conversationId);
      void this.#catchUp();
      return;
    }
  }

  typing(typist: Typist): void {
    for (const watcher of this.#watchers)
      if (watcher.covers(typist.tenant)) watcher.send({ type: 'typing', ...typist });
  }

  /** Finds the changes that no notice told of, and takes up a read that failed. */
  async reconcile(): Promise<void> {
    const watchers = [...this.#watchers];
    const byReach = new Map<string, Versions>();
    for (const watcher of watchers) {
      const key = JSON.stringify(watcher.reach);
      const listed = byReach.get(key) ?? (await inboxVersions(this.#conversations, watcher.reach));
      byReach.set(key, listed);
      const others = [...watcher.versions.keys()].filter((id) => !listed.has(id));
      const current = new Map([...listed, ...(await this.#versionsOf(others))]);
      for (const id of [...listed.keys(), ...others])
        if (current.get(id) !== watcher.versions.get(id)) this.#stale.add(id);
    }
    await this.#catchUp();
  }

  close(): void {
    this.#watchers.clear();
    this.#stale.clear();
  }

  async #versionsOf(ids: string[]): Promise<Versions> {
    if (ids.length === 0) return new Map();
    const query = this.#conversations.collection.find({ _id: { $in: ids } }, { projection: { version: 1 } });
    return new Map((await query.toArray()).map(({ _id, version }) => [_id, version]));
  }

  async #catchUp(): Promise<void> {
    if (this.#isReading) return;
    this.#isReading = true;
    try {
      for (;;) {
        const newcomer = [...this.#watchers].find(({ hasSnapshot }) => !hasSnapshot);
        if (newcomer) await this.#sendSnapshot(newcomer);
        else if (this.#stale.size > 0) await this.#sendStale();
        else return;
      }
    } catch (error) {
      if (this.#watchers.size > 0) this.#log.warn({ err: error }, 'Reading the inbox failed, and will be tried again');
    } finally {
      this.#isReading = false;
    }
  }

  async #sendSnapshot(watcher: Watcher): Promise<void> {
    const listed = await inboxVersions(this.#conversations, watcher.reach);
    watcher.begin(await readEntries(this.#conversations, [...listed.keys()]));
  }

  async #sendStale(): Promise<void> {
    const ids = [...this.#stale];
    this.#stale.clear();
    const readings = await readEntries(this.#conversations, ids);
    for (const watcher of this.#watchers) for (const id of ids) watcher.update(id, readings.get(id));
  }
}
