import { FoyerError } from '../../shared/errors.js';
import type { Snapshot } from '../../shared/events.js';
import type { Link } from './link.js';
import { randomId } from './random-id.js';
import { Transcript } from './transcript.js';

export interface Target {
  conversationId?: string;
  fresh?: boolean;
}

/** Where a message is written. */
export interface Place {
  /** Empty while the latest conversation is loading. */
  conversationId: string;
  /** The client has named it, and the server may not have it yet. */
  fresh?: boolean;
}

/** Keeps a transcript equal to the server's. Whatever was missed, and however, it asks for what came after its number. */
export class Follower {
  conversationId: string | undefined;
  transcript = new Transcript();
  /** A snapshot is on its way. Events wait for it. */
  syncing = true;
  #target: Target;
  #backlog: (() => void)[] = [];
  #generation = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;
  readonly #link: Link;
  readonly #changed: (error?: FoyerError) => void;

  constructor(link: Link, target: Target, changed: (error?: FoyerError) => void) {
    this.#link = link;
    this.#target = named(target);
    this.#changed = changed;
    link.socket.on('change', (change) => this.#receive(change, () => this.transcript.applyChange(change)));
    link.socket.on('delta', (delta) => this.#receive(delta, () => this.transcript.applyDelta(delta)));
    link.socket.on('draft', (draft) =>
      this.#receive(draft, () => {
        this.transcript.applyDraft(draft.message);
        return draft.message.seq <= this.transcript.seq;
      }),
    );
    link.socket.on('behind', (event) => this.#receive(event, () => event.seq <= this.transcript.seq));
    link.socket.on('deleted', ({ conversationId }) => {
      if (conversationId === this.conversationId) this.follow({ fresh: true });
    });
  }

  get place(): Place {
    const conversationId = this.conversationId ?? this.#target.conversationId ?? '';
    return { conversationId, fresh: (this.#target.fresh && this.transcript.seq === 0) || undefined };
  }

  follow(target: Target): void {
    this.#target = named(target);
    this.conversationId = undefined;
    this.transcript = new Transcript();
    this.sync();
    this.#changed();
  }

  sync(): void {
    const generation = ++this.#generation;
    this.syncing = true;
    clearTimeout(this.#timer);
    if (this.#link.connection !== 'online') return;
    const { conversationId } = this;
    this.#link
      .request('conversation:open', conversationId ? { ...this.place, after: this.transcript.seq } : this.#target)
      .then(
        (snapshot) => generation === this.#generation && this.#catchUp(snapshot),
        (error: FoyerError) => generation === this.#generation && this.#recover(error),
      );
  }

  stop(): void {
    this.#generation++;
    clearTimeout(this.#timer);
  }

  #catchUp(snapshot: Snapshot): void {
    this.conversationId = snapshot.conversationId;
    this.transcript.applySnapshot(snapshot);
    this.syncing = false;
    for (const replay of this.#backlog.splice(0)) replay();
    this.#changed();
  }

  #recover(error: FoyerError): void {
    if (this.#link.connection === 'closed') return;
    const gone = this.place.conversationId && (error.code === 'not_found' || error.code === 'invalid_request');
    if (gone) this.follow({});
    else this.#timer = setTimeout(() => this.sync(), 2000);
    this.#changed(error instanceof FoyerError ? error : undefined);
  }

  #receive(event: { conversationId: string }, apply: () => boolean): void {
    if (this.syncing) this.#backlog.push(() => this.#receive(event, apply));
    else if (event.conversationId !== this.conversationId) return;
    else if (apply()) this.#changed();
    else this.sync();
  }
}

function named({ conversationId, fresh }: Target): Target {
  return { conversationId: conversationId ?? (fresh ? randomId() : undefined), fresh };
}
