import type { InboxEvent } from '../../../shared/admin/inbox.js';
import type { Reach, Reading, Versions } from './entries.js';

/** One watcher of the inbox, with what it has been sent. All that it is sent passes `covers`. */
export class Watcher {
  readonly reach: Reach;
  readonly send: (event: InboxEvent) => unknown;
  /** Of its entries, and of the conversation that it follows. */
  readonly versions: Versions = new Map();
  hasSnapshot = false;
  readonly #entries = new Map<string, { tenant: string; json: string }>();
  #followed: { id: string; mark?: string } | undefined;

  constructor(reach: Reach, send: (event: InboxEvent) => unknown) {
    this.reach = reach;
    this.send = send;
  }

  covers(tenant: string): boolean {
    return this.reach === 'all' || this.reach.includes(tenant);
  }

  /** Before its snapshot, any conversation may be in the one that is being read. */
  has(id: string): boolean {
    return !this.hasSnapshot || this.#entries.has(id) || id === this.#followed?.id;
  }

  follow(id: string | undefined): void {
    if (this.#followed && !this.#entries.has(this.#followed.id)) this.versions.delete(this.#followed.id);
    this.#followed = id === undefined ? undefined : { id };
  }

  begin(readings: Map<string, Reading>): void {
    const entries = [...readings].flatMap(([id, { tenant, version, entry }]) => {
      if (!entry || !this.covers(tenant)) return [];
      this.#entries.set(id, { tenant, json: JSON.stringify(entry) });
      this.versions.set(id, version);
      return entry;
    });
    this.hasSnapshot = true;
    this.send({ type: 'snapshot', entries });
  }

  /** Another tenant's conversation is to it exactly as one that does not exist. */
  update(conversationId: string, given: Reading | undefined): void {
    if (!this.hasSnapshot) return;
    const reading = given && this.covers(given.tenant) ? given : undefined;
    const sent = this.#entries.get(conversationId);
    if (reading?.entry) {
      const json = JSON.stringify(reading.entry);
      this.#entries.set(conversationId, { tenant: reading.tenant, json });
      if (json !== sent?.json) this.send({ type: 'entry', entry: JSON.parse(json) });
    } else if (sent) {
      this.#entries.delete(conversationId);
      this.send({ type: 'removed', tenant: sent.tenant, conversationId });
    }
    if (conversationId === this.#followed?.id && reading?.mark !== this.#followed.mark) {
      this.#followed.mark = reading?.mark;
      this.send({ type: 'changed', conversationId });
    }
    if (reading && this.has(conversationId)) this.versions.set(conversationId, reading.version);
    else this.versions.delete(conversationId);
  }
}
