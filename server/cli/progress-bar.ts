const WIDTH = 24;
const LINE_EVERY_MS = 5000;

/** A bar that redraws in place on a terminal. In a log it is a line every few seconds. */
export class ProgressBar {
  readonly #out: NodeJS.WriteStream;
  #lastLineAt = Date.now();

  constructor(out: NodeJS.WriteStream) {
    this.#out = out;
  }

  show({ done, total, name }: { done: number; total: number; name: string }): void {
    const filled = Math.round((WIDTH * done) / Math.max(total, done, 1));
    const line = `[${'#'.repeat(filled).padEnd(WIDTH, '-')}] ${done}/${total} ${printable(name)}`;
    if (this.#out.isTTY) {
      this.clear();
      this.#out.write(line.slice(0, (this.#out.columns || 80) - 1));
    } else if (Date.now() - this.#lastLineAt >= LINE_EVERY_MS) {
      this.#lastLineAt = Date.now();
      this.#out.write(`${line}\n`);
    }
  }

  clear(): void {
    if (!this.#out.isTTY) return;
    this.#out.cursorTo(0);
    this.#out.clearLine(0);
  }
}

/** Names and causes can come from a website, and must not steer the terminal. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, ' ');
}
