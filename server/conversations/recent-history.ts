import { LRUCache } from 'lru-cache';
import type { Archive, HistoryEntry } from './archive.js';
import type { Conversation } from './conversation.js';

const CACHE_CHARS = 8_000_000;
const IDLE_MS = 15 * 60_000;

/** Every message of a conversation from position `from` on, as of its change `seq`. */
interface Window {
  /** Tells the conversation from a deleted one of the same id. */
  createdAt: string;
  from: number;
  seq: number;
  entries: Map<string, HistoryEntry>;
}

/**
 * Reads messages with their turns' calls, and remembers the latest of each conversation. Changes are numbered without
 * gaps, so a window that has seen every one of them is exact, and one that has missed any is read again.
 */
export class RecentHistory {
  readonly #archive: Pick<Archive, 'between'>;
  readonly #windows = new LRUCache<string, Window>({ maxSize: CACHE_CHARS, ttl: IDLE_MS, sizeCalculation: sizeOf });

  constructor(archive: Pick<Archive, 'between'>) {
    this.#archive = archive;
  }

  /** The history of a turn that is starting. Later turns need nothing before `from`, so that is forgotten. */
  async forTurn(conversation: Conversation, from: number, before: number): Promise<HistoryEntry[]> {
    const { id, createdAt, seq, nextPosition } = conversation;
    const entries = await this.between(conversation, from, nextPosition);
    this.#windows.set(id, {
      createdAt,
      from,
      seq,
      entries: new Map(entries.map((entry) => [entry.message.id, entry])),
    });
    return entries.filter(({ message }) => message.position < before);
  }

  /** In order of position. The entries are shared, so do not change them. */
  async between(conversation: Conversation, from: number, before: number): Promise<HistoryEntry[]> {
    const window = this.#windowAt(conversation, conversation.seq);
    const known = window && window.from <= from ? window.entries.values() : undefined;
    const holdsAll = conversation.messages.length === conversation.nextPosition;
    const stored = known ?? (holdsAll ? [] : await this.#archive.between(conversation.id, from, before));
    const entries = new Map([...stored].map((entry) => [entry.message.id, entry]));
    addHeld(entries, conversation);
    return [...entries.values()]
      .filter(({ message }) => message.position >= from && message.position < before)
      .sort((a, b) => a.message.position - b.message.position);
  }

  /** True only if the conversation certainly has no such message. A short one is remembered whole, which saves a read. */
  lacks(conversation: Conversation, messageId: string): boolean {
    const window = this.#windowAt(conversation, conversation.seq);
    return window?.from === 0 && !window.entries.has(messageId);
  }

  /** This process has just written a change. */
  changed(conversation: Conversation): void {
    const { id, seq } = conversation;
    const window = this.#windowAt(conversation, seq - 1);
    this.forget(id);
    if (!window) return;
    addHeld(window.entries, conversation);
    this.#windows.set(id, { ...window, seq });
  }

  forget(id: string): void {
    this.#windows.delete(id);
  }

  #windowAt({ id, createdAt }: Conversation, seq: number): Window | undefined {
    const window = this.#windows.get(id);
    return window?.seq === seq && window.createdAt === createdAt ? window : undefined;
  }
}

/** Adds the messages that the conversation's own document holds. */
function addHeld(entries: Map<string, HistoryEntry>, { messages, turns }: Conversation): void {
  for (const message of messages) {
    const turn = turns.find(({ id }) => id === message.id);
    // An archived reply comes back without its turn when it gets feedback.
    if (!turn && entries.has(message.id)) continue;
    // A call that still waits on its card has no outcome yet.
    const calls = turn?.calls.filter(({ outcome }) => turn.status === 'ended' || outcome !== 'dismissed') ?? [];
    entries.set(message.id, {
      message,
      agents: turn?.agents ?? [],
      calls,
      chars: JSON.stringify([message, calls]).length,
    });
  }
}

function sizeOf({ entries }: Window): number {
  return [...entries.values()].reduce((sum, { chars }) => sum + chars, 200);
}
