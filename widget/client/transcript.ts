import type { Change, Delta, Handoff, Snapshot } from '../../shared/events.js';
import type { Message } from '../../shared/messages.js';

/**
 * One conversation as a client knows it: stored messages, the reply being written, and messages not yet stored.
 * A message object is replaced when it changes and only then, so a view can skip the ones that it has drawn.
 */
export class Transcript {
  seq = 0;
  busy = false;
  hasOlder = false;
  handoff: Handoff | undefined;
  unread = 0;
  readonly #stored = new Map<string, Message>();
  #outbox = new Map<string, Message>();
  #draft: Message | undefined;
  #sorted: Message[] | undefined;
  #messages: Message[] | undefined;

  get messages(): Message[] {
    this.#sorted ??= [...this.#stored.values()].sort((a, b) => a.position - b.position);
    if (!this.#messages) {
      const draft = this.#draft;
      const stored = this.#sorted.map((message) => (message.id === draft?.id ? draft : message));
      this.#messages = [...stored, ...this.#outbox.values()];
    }
    return this.#messages;
  }

  get sending(): boolean {
    return [...this.#outbox.values()].some((message) => message.status === 'sending');
  }

  applySnapshot(snapshot: Snapshot): void {
    if (snapshot.reset) {
      this.#stored.clear();
      this.hasOlder = snapshot.hasOlder;
      this.#draft = undefined;
    }
    this.#advance(snapshot);
  }

  /** False when an earlier change is missing. */
  applyChange(change: Change): boolean {
    if (change.seq === this.seq + 1) this.#advance(change);
    return change.seq <= this.seq;
  }

  applyOlder(messages: Message[], hasOlder: boolean): void {
    this.hasOlder = hasOlder;
    this.#store(messages);
  }

  applyDraft(draft: Message): void {
    const stored = this.#stored.get(draft.id);
    this.#draft = stored?.status === 'working' ? withStoredCards(draft, stored) : this.#draft;
    this.#messages = undefined;
  }

  /** False when earlier text is missing. */
  applyDelta({ messageId, partId, offset, text }: Delta): boolean {
    const draft = this.#draft;
    // With no draft yet, one is on its way, and it will hold this text.
    if (draft?.id !== messageId) return true;
    const part = draft.parts.find(({ id }) => id === partId);
    if (part?.type !== 'text' || offset > part.text.length) return false;
    const grown = { ...part, text: part.text + text.slice(part.text.length - offset) };
    this.#draft = { ...draft, parts: draft.parts.map((other) => (other === part ? grown : other)) };
    this.#messages = undefined;
    return true;
  }

  /** Shows the customer's messages that are not stored yet, in place of the ones shown before. */
  hold(messages: Message[]): void {
    if (messages.length + this.#outbox.size === 0) return;
    const held = messages
      .filter(({ id }) => !this.#stored.has(id))
      .map((message) => {
        const shown = this.#outbox.get(message.id);
        return shown?.status === message.status ? shown : message;
      });
    this.#outbox = new Map(held.map((message) => [message.id, message]));
    this.#messages = undefined;
  }

  #advance({ seq, busy, handoff, messages, unread = 0 }: Change): void {
    this.seq = seq;
    this.busy = busy;
    this.handoff = handoff;
    this.unread = unread;
    // A change to a message above the loaded pages would leave a hole; that message arrives with its own page.
    let first = Number.POSITIVE_INFINITY;
    for (const { position } of this.#stored.values()) first = Math.min(first, position);
    this.#store(
      this.hasOlder && this.#stored.size > 0 ? messages.filter(({ position }) => position >= first) : messages,
    );
    for (const { id } of messages) this.#outbox.delete(id);
  }

  #store(messages: Message[]): void {
    for (const message of messages) {
      if (message.seq <= (this.#stored.get(message.id)?.seq ?? -1)) continue;
      this.#stored.set(message.id, message);
      if (message.id === this.#draft?.id) {
        this.#draft = message.status === 'working' ? withStoredCards(this.#draft, message) : undefined;
      }
    }
    this.#sorted = undefined;
    this.#messages = undefined;
  }
}

/** A card can be answered on another process than the one that writes the draft, so the stored card wins. */
function withStoredCards(draft: Message, stored: Message): Message {
  const cards = new Map(stored.parts.filter(({ type }) => type === 'card').map((card) => [card.id, card]));
  return { ...draft, parts: draft.parts.map((part) => cards.get(part.id) ?? part) };
}
