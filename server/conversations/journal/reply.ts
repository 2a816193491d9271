import type { Part, TextPart } from '../../../shared/messages.js';

const BATCH_MS = 40;

export interface ReplyViewer {
  draft(parts: Part[]): void;
  delta(partId: string, offset: number, text: string): void;
}

/** The parts of the reply being written. A part's id is its position, so a replay puts each one back where it was. */
export class Reply {
  readonly #parts: Map<string, Part>;
  /** Stored parts that this run has not shown again. They belong to steps that were never written. */
  readonly #stale: Set<string>;
  /** For each text part with text that viewers lack, the length that they have. */
  readonly #unsent = new Map<string, number>();
  readonly #viewer: ReplyViewer;
  #reshaped = false;
  #closed = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(stored: Part[], viewer: ReplyViewer) {
    this.#parts = new Map(stored.map((part) => [part.id, part]));
    this.#stale = new Set(stored.filter(({ type }) => type !== 'card').map(({ id }) => id));
    this.#viewer = viewer;
  }

  get parts(): Part[] {
    return [...this.#parts.values()];
  }

  /** The parts to keep when the run stops. */
  get settledParts(): Part[] {
    return this.parts.filter((part) => !this.#stale.has(part.id) && (part.type !== 'text' || part.text.trim() !== ''));
  }

  show(part: Part): void {
    const before = this.#parts.get(part.id);
    this.#stale.delete(part.id);
    if (before?.type === 'text' && part.type === 'text' && before.text === part.text) return;
    this.#parts.set(part.id, part);
    this.#reshape();
  }

  remove(id: string): void {
    if (this.#parts.delete(id)) this.#reshape();
  }

  /** The first text of a part goes out at once, and the rest in batches. */
  append(id: string, text: string): void {
    const before = this.#parts.get(id);
    const isFirst = before?.type !== 'text' || this.#stale.has(id);
    const part: TextPart = { type: 'text', id, text: isFirst ? text : before.text + text };
    if (isFirst) {
      this.show(part);
      this.publish();
      return;
    }
    this.#parts.set(id, part);
    if (!this.#unsent.has(id)) this.#unsent.set(id, before.text.length);
    this.#flushSoon();
  }

  /** Sends the whole draft now. */
  publish(): void {
    this.#reshaped = true;
    this.#flush();
  }

  /** The last words go out now, and do not wait for the write that stores them. */
  finish(): void {
    if (!this.#reshaped) this.#flush();
    this.close();
  }

  close(): void {
    this.#closed = true;
    clearTimeout(this.#timer);
  }

  #reshape(): void {
    this.#reshaped = true;
    this.#flushSoon();
  }

  #flushSoon(): void {
    if (!this.#closed) this.#timer ??= setTimeout(() => this.#flush(), BATCH_MS);
  }

  #flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#closed) return;
    if (this.#reshaped) this.#viewer.draft(this.parts);
    else {
      for (const [id, offset] of this.#unsent) {
        const part = this.#parts.get(id);
        if (part?.type === 'text') this.#viewer.delta(id, offset, part.text.slice(offset));
      }
    }
    this.#reshaped = false;
    this.#unsent.clear();
  }
}
