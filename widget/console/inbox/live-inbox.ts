import type { Admin, InboxEntry, InboxEvent, InboxWatch, Typist, WireError } from 'foyer-chat/admin';
import type { ReactiveControllerHost } from 'lit';
import { TYPING_LIFE_MS } from '../../../shared/limits.js';

/** `before` is each entry as it was, for the entries that the event brings. */
type Listener = (event: InboxEvent, before: Map<string, InboxEntry> | undefined) => void;

/** The inbox as the server last told it. One socket serves every part of the console. */
class LiveInbox {
  /** Undefined until the first snapshot. */
  entries: Map<string, InboxEntry> | undefined;
  online = false;
  /** Why the watch has ended. */
  error: WireError | undefined;
  #watch: InboxWatch | undefined;
  #followed: string | undefined;
  readonly #typists = new Map<string, { typist: Typist; timer: ReturnType<typeof setTimeout> }>();
  readonly #listeners = new Set<Listener>();

  open(admin: Admin): void {
    this.#watch?.close();
    this.error = undefined;
    this.#watch = admin.watchInbox((event) => this.#hear(event));
    this.#watch.follow(this.#followed);
  }

  close(): void {
    this.#watch?.close();
    this.entries = undefined;
    this.online = false;
  }

  /** Hears every event for as long as `host` is on the page. */
  listen(host: ReactiveControllerHost, listener: Listener = () => host.requestUpdate()): void {
    host.addController({
      hostConnected: () => this.#listeners.add(listener),
      hostDisconnected: () => this.#listeners.delete(listener),
    });
  }

  /** Calls `reload` whenever the conversation that `host` shows may have changed. */
  follow(host: ReactiveControllerHost, id: () => string, reload: () => unknown): void {
    const follow = (wanted: string | undefined): void => {
      this.#followed = wanted;
      this.#watch?.follow(wanted);
    };
    host.addController({
      hostConnected: () => follow(id()),
      hostDisconnected: () => this.#followed === id() && follow(undefined),
    });
    this.listen(host, (event) => {
      if (event.type === 'snapshot' || (event.type === 'changed' && event.conversationId === id())) reload();
      host.requestUpdate();
    });
  }

  typistsIn(conversationId: string): Typist[] {
    return [...this.#typists.values()].flatMap(({ typist }) =>
      typist.conversationId === conversationId ? typist : [],
    );
  }

  #hear(event: InboxEvent): void {
    const before = this.entries && new Map(this.entries);
    if (event.type === 'snapshot') {
      this.entries = new Map(event.entries.map((entry) => [entry.id, entry]));
      this.online = true;
    } else if (event.type === 'entry') this.#store(event.entry);
    else if (event.type === 'removed') this.entries?.delete(event.conversationId);
    else if (event.type === 'typing') this.#typing(event);
    else if (event.type !== 'changed') this.online = false;
    if (event.type === 'closed') this.error = event.error;
    for (const listener of [...this.#listeners]) listener(event, before);
  }

  /** A message is the end of its writer's typing. */
  #store(entry: InboxEntry): void {
    const hasNewMessage = entry.updatedAt !== this.entries?.get(entry.id)?.updatedAt;
    this.entries?.set(entry.id, entry);
    for (const typist of hasNewMessage ? this.typistsIn(entry.id) : []) {
      if (typist.role === entry.last?.role && !typist.note) this.#typing({ ...typist, typing: false });
    }
  }

  #typing(typist: Typist): void {
    const key = JSON.stringify([typist.conversationId, typist.role, typist.staffId ?? typist.name]);
    clearTimeout(this.#typists.get(key)?.timer);
    this.#typists.delete(key);
    if (!typist.typing) return;
    const timer = setTimeout(() => this.#hear({ ...typist, type: 'typing', typing: false }), TYPING_LIFE_MS);
    this.#typists.set(key, { typist, timer });
  }
}

export const liveInbox = new LiveInbox();
