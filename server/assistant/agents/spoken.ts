import type { Reply } from '../../conversations/journal/reply.js';

/** What one agent's run has streamed, so that its answer reaches the customer exactly once. */
export class Spoken {
  readonly #texts: { id: string; text: string }[] = [];

  get last(): string {
    return this.#texts.at(-1)?.text ?? '';
  }

  /** `id` is that of the text's part. */
  add(id: string, text: string): void {
    if (text.trim()) this.#texts.push({ id, text });
  }

  /** Whether `answer` is still to be shown. If so, streamed texts that it repeats make way for it. */
  makeWayFor(answer: string, reply: Reply): boolean {
    if (this.#texts.some(({ text }) => text.trim() === answer.trim())) return false;
    for (const { id, text } of this.#texts) {
      if (answer.includes(text.trim())) reply.remove(id);
    }
    return true;
  }
}
